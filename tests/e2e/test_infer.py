"""`shoal infer` and `shoal check`, on a model that real server processes solve."""
import csv
import json
import os
import signal
import statistics
import sys

import pytest

from balancing import wait_for
from studying import PARAMETERS, RIDGE, SERVE


def expect_posterior(summary, truth):
    assert summary["converged"]
    for name, (mean, sd) in truth.items():
        found = summary["parameters"][name]
        assert found["r_hat"] <= 1.01 and found["ess_bulk"] >= 400
        assert found["mean"] == pytest.approx(mean, abs=4 * found["mcse"])
        assert found["sd"] == pytest.approx(sd, rel=0.15)


def test_defaults_find_the_ridge_and_account_for_every_solve(study):
    done = study.infer(RIDGE)
    summary = study.summary()
    expect_posterior(summary, {"x": (1.283, 19.767), "y": (6.353, 50.475)})
    levels = [solve[1] for solve in study.solves()]
    assert [each["evaluations"] for each in summary["levels"][1:]] == [levels.count("1"), levels.count("2")]
    assert "Level 1 was skipped" in done.stdout and "training the surrogate" in done.stderr

    rows = list(csv.DictReader(study.draws().splitlines()))
    assert list(rows[0]) == ["chain", "draw", "x", "y"] and len(rows) == 4 * summary["draws"]
    mean = statistics.mean(float(row["y"]) for row in rows)
    assert mean == pytest.approx(summary["parameters"]["y"]["mean"])


def test_a_model_may_return_a_log_likelihood(study):
    study.infer(PARAMETERS + f'[model]\nserve = "{SERVE}"\nname = "density"\nreturns = "log_likelihood"')
    expect_posterior(study.summary(), {"x": (30, 10), "y": (-5, 20)})


def test_draws_depend_on_the_seed_and_not_on_the_servers(study, balance):
    short = "\n[sampler]\ndraws = 20\n"
    study.infer(RIDGE + short + "[pool]\nservers = 1", out="one", status=3)
    study.infer(RIDGE + short + "[pool]\nservers = 5", out="five", status=3)
    balancer = balance("--servers", 3, "--", sys.executable, study.folder / "ridge_server.py")
    by_url = RIDGE.replace(f'serve = "{SERVE}"', f'url = "{balancer.url}"')
    study.infer(by_url + short, out="url", status=3)
    study.infer(by_url + short, "--seed", 1, out="other", status=3)
    assert study.draws("one") == study.draws("five") == study.draws("url") != study.draws("other")
    assert not study.summary("one")["converged"]


def test_a_level_may_have_a_pool_of_its_own_that_grows_and_is_traced(study, shoal):
    own = "config = { level = 2, sleep = 0.1 }\npool = { max_servers = 2 }"
    text = RIDGE.replace("config = { level = 2 }", own)
    text += "\n[sampler]\ndraws = 10\nwarmup = 10\n[pool]\nservers = 1\ntrace = 'trace'"
    study.infer(text, status=3)
    coarse, fine = ({pid for pid, level, *_ in study.solves() if level == wanted} for wanted in "12")
    assert (len(coarse), len(fine), len(coarse | fine)) == (1, 2, 3)
    traced = json.loads(shoal("trace", study.folder / "trace", "--json").stdout)
    assert (traced["servers"], traced["points"]) == (3, len(study.solves()))


def test_a_killed_server_changes_no_draw(study):
    text = RIDGE + "config = { sleep = 0.002 }\n[sampler]\ndraws = 30"
    process = study.start(text)
    wait_for(lambda: len(study.solves()) >= 160)
    os.kill(int(study.solves()[-1][0]), signal.SIGKILL)
    process.communicate(timeout=60)
    assert process.returncode == 3
    study.infer(text, out="calm", status=3)
    assert study.draws() == study.draws("calm")


def test_a_folder_has_one_study_at_a_time(study):
    text = RIDGE + "config = { sleep = 0.2 }"
    process = study.start(text)
    try:
        wait_for(study.solves)
        assert "in use by another process" in study.infer(text, status=1).stderr
    finally:
        process.terminate()
        process.communicate(timeout=30)


def test_a_failing_fine_model_stops_the_study_with_its_words(study):
    assert "the mesh is tangled" in study.infer(RIDGE + "config = { fails_above = 40 }", status=1).stderr


@pytest.mark.parametrize("old, new, message", [
    ("variance =", "varaince =",
     'problem.toml:8: unknown key "varaince"; the nearest known key is "variance"'),
    ("[parameters]", "[parameters]\nz = { normal = [0, 1] }", "it takes 2 numbers, but [parameters] has 3"),
    (", 0.64]\nvariance = [0.25,", "]\nvariance = [", "it returns 4 numbers, but [data] has 3 values"),
    ("[model]", '[model]\nname = "backward"', "no model backward"),
    (SERVE, "echo the licence has expired >&2; exit 1", "the licence has expired"),
])
def test_bad_input_gets_one_message_before_any_solve(study, old, new, message):
    done = study.infer(RIDGE.replace(old, new), status=2)
    assert message in done.stderr and done.stderr.count("shoal:") == 1
    assert not study.solves()


def test_check_solves_each_level_once(study, shoal):
    study.problem.write_text(RIDGE)
    done = shoal("check", study.problem)
    assert [solve[1:] for solve in study.solves()] == [["1", "0.0", "0.0"], ["2", "0.0", "0.0"]]
    assert "30.5415" in done.stdout and "chi-square" in done.stdout and "Likely cost" in done.stdout


@pytest.mark.system
def test_the_report_draws_in_chromium_and_keeps_text_as_text(study):
    study.infer(RIDGE + 'config = { fails_above = 120 }\noutputs = ["<i>a", "b", "c", "d"]\n'
                '[sampler]\non_failure = "reject"')
    page = study.page()
    assert 'id="posterior"' in page
    assert "&lt;i&gt;a" in page and "&lt;/script&gt;&lt;b&gt;the mesh is tangled" in page
