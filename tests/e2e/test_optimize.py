"""`shoal optimize`, on a model that real server processes solve."""
import math
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from balancing import wait_for

BOX = "x = { uniform = [-5, 5] }\ny = { uniform = [-5, 5] }"
DATA = "[data]\nvalues = [3, 3, -2]\nsd = [1e6, 1, 2]\n"


def problem(rest='[optimize]\nminimize = "bowl"\n', parameters=BOX, config="", servers=2):
    return f"""[parameters]\n{parameters}
[model]
serve = "exec '{sys.executable}' landscape_server.py"
outputs = ["bowl", "first", "second"]
config = {{ {config} }}
[pool]
servers = {servers}
{rest}"""


@pytest.fixture
def optimize(study):
    shutil.copy(Path(__file__).with_name("landscape_server.py"), study.folder)

    def run(text, *arguments, status=0):
        study.problem.write_text(text)
        return study.shoal("optimize", study.problem, "--out", "out", *arguments, status=status)
    return run


def points(study):
    return [tuple(solve[2:]) for solve in study.solves()]


@pytest.mark.parametrize("method", ["auto", "bayesian", "evolution"])
def test_it_stops_by_itself_at_the_minimum_and_accounts_for_every_solve(study, optimize, method):
    done = optimize(problem(), "--method", method)
    summary = study.summary()
    assert summary["best"]["parameters"] == pytest.approx({"x": 1, "y": 2}, abs=0.01)
    assert summary["best"]["value"] == summary["best"]["outputs"][0] == pytest.approx(3, abs=1e-4)
    assert summary["stopped_by"] == "stall" and not summary["noisy"] and "Minimum of bowl: 3" in done.stdout
    assert summary["evaluations"] == len(study.rows()) == len(study.solves())
    assert min(float(row["r.bowl"]) for row in study.rows()) == summary["best"]["value"]

    optimize(problem(), "--method", method)
    assert len(study.solves()) == summary["evaluations"] and study.summary()["best"] == summary["best"]


def test_a_maximum_may_lie_at_a_bound_and_a_target_ends_the_search(study, optimize):
    optimize(problem("[optimize]\nmaximize = 0\ntarget = 87.99\nbudget = 200"))
    summary = study.summary()
    assert summary["best"]["parameters"] == pytest.approx({"x": -5, "y": -5}, abs=1e-3)
    assert summary["stopped_by"] == "target" and summary["evaluations"] < 50


def test_with_data_it_finds_the_posterior_mode(study, optimize):
    optimize(problem(DATA, "x = { normal = [0, 1] }\ny = { lognormal = [0, 1] }"), "--budget", 60)
    x, y = study.summary()["best"]["parameters"].values()
    assert x == pytest.approx(1.5, abs=0.03)
    assert (y + 2) / 4 + (math.log(y) + 1) / y == pytest.approx(0, abs=0.3)


def test_the_mode_of_an_inferred_noise_scale_follows_from_the_misfit(study, optimize):
    parameters = "x = { uniform = [-1, 0] }\ny = { uniform = [6, 7] }"
    optimize(problem(DATA + "noise_scale = { uniform = [0, 100] }", parameters), "--budget", 40)
    expected = {"x": 0, "y": 6, "noise_scale": math.sqrt((3**2 + 4**2) / 3)}
    assert study.summary()["best"]["parameters"] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("prior", ["normal = [0, 2]", "lognormal = [1, 2]", "half_normal = 3",
                                   "half_cauchy = 1", "normal = [9, 1], bounds = [0, inf]"])
def test_every_prior_gives_a_region(study, optimize, prior):
    optimize(problem(parameters=f"x = {{ {prior} }}\ny = {{ {prior} }}", servers=1), "--budget", 70)
    assert study.summary()["best"]["parameters"] == pytest.approx({"x": 1, "y": 2}, abs=0.02)


def test_a_best_point_where_a_tail_was_cut_is_not_converged(study, optimize):
    far = BOX.replace("uniform = [-5, 5]", "normal = [9, 1]", 1)
    done = optimize(problem(parameters=far), "--budget", 30, status=3)
    assert "For x, the best point lies where" in done.stdout and not study.summary()["converged"]


def test_failures_are_counted_shown_and_avoided(study, optimize):
    wide = BOX.replace("5]", "15]", 1)
    done = optimize(problem(config="nan_above = 1.5, error_above = 3", parameters=wide), "--budget", 100)
    summary, statuses = study.summary(), [row["status"] for row in study.rows()]
    assert summary["best"]["value"] == pytest.approx(3, abs=1e-3)
    assert summary["failures"] == 100 - statuses.count("finished") and "failed" in statuses
    assert summary["failures"] < 50, "two thirds of the region fail"
    assert f"{summary['failures']} of 100 solves failed" in done.stdout


def test_a_point_that_kills_its_server_is_a_failure(study, optimize):
    optimize(problem(config="dies_above = 3.7"), "--budget", 24)
    assert study.summary()["failures"] > 0 and study.summary()["best"]["value"] < 3.5


def test_a_model_that_always_fails_ends_with_its_words(study, optimize):
    assert "the mesh is tangled" in optimize(problem(config="error_above = -9"), status=1).stderr
    assert not (study.root / "out/summary.json").exists()


def test_a_noisy_best_is_the_mean_of_fresh_solves(study, optimize):
    optimize(problem(config="noise = 0.5"), "--budget", 200)
    best = study.summary()["best"]
    fresh = [row for row in study.rows() if row["role"] == "confirm"]
    assert len(fresh) == best["confirmations"] == 20
    assert {(float(row["p.x"]), float(row["p.y"])) for row in fresh} == {tuple(best["parameters"].values())}
    assert best["value"] == pytest.approx(sum(float(row["r.bowl"]) for row in fresh) / 20)
    assert best["value_interval"][0] < best["value"] < best["value_interval"][1]
    optimize(problem(config="noise = 0.5"), "--budget", 200)
    assert len(study.solves()) == 200 and study.summary()["best"]["value"] == pytest.approx(best["value"])


def test_a_killed_search_repeats_no_solve_and_a_larger_budget_goes_on(study, optimize):
    text = problem(config="sleep = 0.01", servers=3)
    study.problem.write_text(text)
    process = subprocess.Popen([study.program, "optimize", study.problem, "--out", "out", "--budget", "90"],
                               cwd=study.root, stderr=subprocess.DEVNULL)
    wait_for(lambda: len(study.solves()) >= 25)
    process.kill()
    process.wait()
    optimize(text, "--budget", 90)
    assert study.summary()["reused_solves"] >= 22 and 90 <= len(study.solves()) <= 93
    before = points(study)
    optimize(text, "--budget", 110)
    assert (study.summary()["reused_solves"], len(study.rows())) == (90, 110)
    assert len(study.solves()) == len(before) + 20 and not set(before) & set(points(study)[len(before):])


def test_another_goal_starts_afresh(study, optimize):
    optimize(problem(), "--budget", 20)
    assert "starts afresh" in optimize(problem(), "--budget", 20, "--maximize", "first").stderr
    assert study.summary()["best"]["value"] == pytest.approx(5, abs=0.01) and len(study.solves()) == 40


def test_a_server_gets_its_next_point_while_the_others_still_solve(study, optimize):
    optimize(problem(config="sleep = 0.15", servers=4), "--budget", 40)
    spans = [(float(began), float(ended)) for began, ended, *_ in study.solves()]
    others = [sum(start < began < end for start, end in spans) for began, _ in spans]
    assert others.count(3) > 20, "in rounds of four, only every fourth would find three others at work"


@pytest.mark.parametrize("rest, arguments, words", [
    ("", [], 'has 3 outputs; choose one with --minimize or --maximize'),
    ('[optimize]\nminimize = "bawl"', [], 'problem.toml:11: minimize: there is no output "bawl"'),
    ("[optimize]\nminimize = 0\nmaximize = 1", [], "not both"),
    ("[optimize]\nminimise = 0", [], "minimize"),
    ("[optimize]\nsamples = 9", [], "samples"),
    ("[optimize]\nnoisy = 1", [], "must be true or false"),
    ("", ["--minimize", 3], "give a number from 0 to 2"),
    ("", ["--budget", 0], "--budget must be from 4"),
    ("", ["--method", "newton"], '"bayesian" or "evolution"'),
])
def test_wrong_input_is_refused_before_anything_starts(study, optimize, rest, arguments, words):
    assert words in optimize(problem(rest), *arguments, status=2).stderr
    assert not (study.root / "out").exists()


@pytest.mark.system
@pytest.mark.parametrize("config", ["error_above = 2", "error_above = 2, noise = 1"])
def test_the_report_draws_in_chromium_and_keeps_text_as_text(study, optimize, config):
    optimize(problem(config=config), "--budget", 60)
    page = study.page().split("<main class")[-1]
    assert "Minimum of bowl" in page and "The value of each solve against y" in page and "NaN" not in page
    assert "&lt;b&gt;the mesh is tangled" in page
