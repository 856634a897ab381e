"""shoal sensitivity and shoal propagate, and what they share with every study."""
import json
import math
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

MODEL = {"serve": f"'{sys.executable}' formula_server.py", "outputs": ["ishigami", "sum"]}
ANGLES = {name: {"uniform": [-math.pi, math.pi]} for name in ("c", "a", "b")}  # Not in alphabetical order.
LEVELS = [{"config": {"level": level}} for level in (3, 5, 7)]
FIRST, TOTAL = {"c": 0.3139, "a": 0.4424, "b": 0}, {"c": 0.5576, "a": 0.4424, "b": 0.2437}


@pytest.fixture
def explore(study):
    """Runs a method on a problem in JSON, and returns its summary, or else its message."""
    shutil.copy(Path(__file__).with_name("formula_server.py"), study.folder)

    def run(method, *arguments, config=None, out="out", status=0, **tables):
        problem = {"folder": study.folder.name, "parameters": ANGLES, "model": MODEL | {"config": config},
                   "pool": {"servers": 1}}
        (study.root / "problem.json").write_text(json.dumps(problem | tables))
        done = study.shoal(method, "problem.json", "--out", out, *arguments, status=status)
        return study.summary(out) if status in (0, 3) else done.stderr
    return run


def holds(interval, exact):
    return interval[0] <= exact <= interval[1]


def test_indices_are_found_and_more_samples_reuse_the_solves(explore, study):
    few = explore("sensitivity", "--samples", 64)
    summary = explore("sensitivity", "--samples", 256)
    ishigami, total = summary["sobol"]
    for name in ANGLES:
        assert holds(ishigami["first_interval"][name], FIRST[name])
        assert holds(ishigami["total_interval"][name], TOTAL[name])
        assert total["total"][name] == pytest.approx(1 / 3, abs=0.06)
    assert summary["reused_solves"] == few["evaluations"] == 64 * 5 + 16
    assert len(study.solves()) == len(study.rows()) == summary["evaluations"]
    assert ishigami["noise"] is None


def test_a_surrogate_gives_the_indices_from_300_solves(explore, study):
    ishigami = explore("sensitivity", sensitivity={"method": "surrogate", "samples": 300})["sobol"][0]
    assert ishigami["first"] == pytest.approx(FIRST, abs=0.02)
    assert ishigami["total"] == pytest.approx(TOTAL, abs=0.02)
    assert len(study.solves()) == 300 and ishigami["surrogate_error"] < 0.1
    poor = explore("sensitivity", "--method", "surrogate", "--samples", 40, status=3)
    assert "For ishigami, the surrogate misses" in "".join(poor["notes"])


def test_only_the_random_output_gets_a_share_of_noise(explore):
    summary = explore("sensitivity", "--samples", 128, config={"noise": 30})
    assert summary["sobol"][0]["noise"]["value"] > 0.5 and summary["sobol"][1]["noise"] is None
    assert summary["evaluations"] == 128 * 6 and "For ishigami, the model is random" in summary["notes"][0]


def test_screening_measures_effects_per_range_of_quantiles(explore):
    total = explore("sensitivity", "--method", "morris", sensitivity={"method": "sobol", "samples": 999})
    assert total["samples"] == 20
    assert total["morris"][1]["mu_star"] == pytest.approx(dict.fromkeys(ANGLES, 2 * math.pi))


@pytest.mark.parametrize("mean, priors", [
    (5 + math.exp(0.125) + math.sqrt(0.5 / math.pi),
     {"x": {"normal": [5, 2]}, "y": {"lognormal": [0, 0.5]}, "z": {"half_normal": 0.5}}),
    (math.log(2) * 2 / math.pi + 1,
     {"x": {"half_cauchy": 1, "bounds": [0, 1]}, "y": {"uniform": [0, 1], "size": 2}})])
def test_every_kind_of_prior_is_propagated(explore, mean, priors):
    total = explore("propagate", "--samples", 512, parameters=priors)["outputs"][1]
    assert holds(total["mean_interval"], mean) and total["mean"] == pytest.approx(mean, rel=0.01)


@pytest.mark.parametrize("method", [["sensitivity", "--samples", 32], ["propagate", "--method", "mlmc"]])
def test_results_do_not_depend_on_the_number_of_servers(explore, study, method):
    table = {"tolerance": {"sum": 0.4}, "costs": [1, 4, 16], "thresholds": 1}
    one, three = (explore(*method, level=LEVELS, propagate=table, pool={"servers": count}, out=f"on{count}")
                  for count in (1, 3))
    assert study.rows("on1") == study.rows("on3")
    assert one.get("sobol") == three.get("sobol") and one.get("outputs") == three.get("outputs")


def test_a_killed_multilevel_study_repeats_no_solve_although_it_times_its_levels(explore, study):
    tables = {"level": LEVELS, "propagate": {"method": "mlmc", "tolerance": {"sum": 0.2}},
              "config": {"sleep": 2e-4}}
    explore("propagate", "--samples", 1, status=2, **tables)  # Writes the file.
    with subprocess.Popen([study.program, "propagate", "problem.json", "--out", "out"], cwd=study.root,
                          stderr=subprocess.DEVNULL) as running:
        while len(study.solves()) < 250 and running.poll() is None:
            time.sleep(0.002)
        running.kill()
    summary = explore("propagate", **tables)
    total = summary["outputs"][1]
    assert summary["reused_solves"] >= 200 and len(study.repeats()) <= 2  # Those under way.
    assert total["mean_interval"][1] - total["mean"] <= 0.2 and abs(total["mean"]) < 0.4
    assert [term["samples"] > 100 for term in total["terms"]] == [True, False, False]
    solved = len(study.solves())
    assert explore("propagate", **tables)["outputs"] == summary["outputs"] and len(study.solves()) == solved


def test_failures_are_counted_listed_and_bound_the_probabilities(explore, study):
    config = {"fails_above": 0.75 * math.pi, "nan_above": 0.75 * math.pi}
    table = {"samples": 256, "thresholds": {"sum": 0}}
    summary = explore("propagate", config=config, propagate=table, status=3)
    assert [output["failures"] for output in summary["outputs"]] == [32, summary["failures"]]
    assert summary["failures"] > 50 and f"{summary['failures']} of 256 solves failed" in summary["notes"][0]
    assert holds(summary["outputs"][1]["exceedances"][0]["interval"], 0.5)
    failed = [row for row in study.rows() if row["status"] == "failed"]
    assert len(failed) == 32
    assert all(float(row["p.c"]) > 2.35 and "the mesh, " in row["error"] for row in failed)
    assert not any(row["error"].startswith("=") for row in failed)
    assert explore("propagate", config=config, propagate=table | {"on_failure": "omit"})["failures"] > 50


def test_a_model_that_always_fails_is_stopped_early(explore, study):
    message = explore("sensitivity", config={"fails_above": -9}, status=1)
    assert "the first 100 solves" in message and "the mesh" in message and len(study.solves()) < 1000


def test_a_study_stops_as_soon_as_its_solves_cannot_be_logged(explore, study):
    explore("sensitivity", "--samples", 32, config={"sleep": 0.002}, out="first")
    small_files = ["bash", "-c", 'trap "" XFSZ; ulimit -f 400; exec "$@"', "bash"]
    done = subprocess.run([*small_files, study.program, "sensitivity", "problem.json", "--out", "out",
                           "--samples", "512"], cwd=study.root, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "solves.sqlite" in done.stderr
    assert len(study.solves()) < 1500  # Of 2,768.


def test_an_error_that_no_terminal_is_left_to_show_is_no_crash(study):
    with open("/dev/full", "w") as gone:
        command = [study.program, "sensitivity", "absent.toml", "--out", "out"]
        assert subprocess.run(command, cwd=study.root, stderr=gone, timeout=60).returncode == 2


def test_an_unmet_tolerance_is_no_success(explore):
    summary = explore("propagate", propagate={"method": "mc", "tolerance": 1e-6, "max_solves": 300}, status=3)
    assert summary["evaluations"] == 300 and "tolerance is not met" in summary["notes"][0]


def test_a_method_reads_only_its_own_tables_and_keeps_to_its_own_folder(explore, study):
    broken = {"data": {"file": "missing.csv"}, "sampler": {"chains": 0}, "sensitivity": {"sample": 1}}
    before = explore("propagate", "--samples", 32, level=[{"model": {"serve": "false"}}, {}], **broken)
    assert 'nearest known key is "samples"' in explore("sensitivity", status=2, **broken)
    assert "out holds a study of shoal propagate" in explore("sensitivity", status=2)
    assert "a study of shoal propagate" in explore("infer", status=2, data={"values": [1, 2], "sd": 1})
    assert study.summary() == before


@pytest.mark.parametrize("arguments, tables, message", [
    (["sensitivity", "--samples", 10**9], {}, "--samples must be from 32 to"),
    (["sensitivity", "--method", "fast"], {}, '--method must be "sobol" or'),
    (["sensitivity", "--level", 0], {"level": [{"surrogate": {"of": 1}}, {}]}, "level 0 is a surrogate"),
    (["propagate", "--method", "mlmc"], {"level": LEVELS}, "mlmc needs --tolerance"),
    (["propagate", "--method", "mlmc", "--tolerance", 1], {}, "two or more"),
    (["propagate", "--tolerance", "nan"], {}, "must be above 0"),
    (["propagate"], {"propagate": {"quantiles": [95]}}, "problem.json: propagate: quantiles: each must lie"),
    (["propagate"], {"propagate": {"thresholds": {"summ": 1}}}, 'nearest known key is "sum"'),
    (["propagate"], {"level": {"config": {}}}, "must be a list of objects"),
    (["propagate"], {"folder": "nowhere"}, "there is no folder"),
])
def test_wrong_input_is_named_before_any_solve(explore, study, arguments, tables, message):
    assert message in explore(*arguments, status=2, **tables)
    assert study.solves() == []


@pytest.mark.system
@pytest.mark.parametrize("method, heading", [
    (["sensitivity", "--samples", 32], "Sobol indices"),
    (["sensitivity", "--method", "morris"], "Morris screening"),
    (["propagate", "--samples", 64], "Distributions"),
    (["propagate", "--method", "mlmc", "--tolerance", 1], "Levels")])
def test_the_report_draws_in_a_browser(explore, study, method, heading):
    explore(*method, level=LEVELS, config={"fails_above": 2.5, "nan_above": -9}, status=3)
    page = study.page().split("<main class")[-1]
    assert f"<h2>{heading}</h2>" in page and "Do not rely on these estimates" in page and "NaN" not in page
