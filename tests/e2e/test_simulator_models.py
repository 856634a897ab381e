"""A workspace's simulator as the model of a study, and of a UM-Bridge client."""
import csv
import json
import signal

import pytest

from balancing import Service, reply_to, wait_for
from campaigns import HELD
from conftest import PROGRAM

LINE = """awk 'BEGIN { printf "{\\"y\\": %.17g, \\"fit\\": {\\"curve\\": [%.17g, %d]}}", \\
  ARGV[1] * ARGV[2], ARGV[1], ARGV[3] >"_output.json" }' "$@"
"""
PROBLEM = """
[parameters]
x = {{ uniform = [0, 1] }}
[model]
simulator = "sim"
outputs = {outputs}
{more}
"""


def add_line(workspace, before="", **fields):
    """y is x times n, and the curve holds x and the seed."""
    (workspace.folder / "line.sh").write_text(before + "\n" + LINE)
    workspace.simulator('sh "$SHOAL_SOURCE_DIR/line.sh"', parameters={"x": 0.5, "n": 1},
                        support_input_json=False, **fields)


def write_problem(workspace, outputs=("y", "fit.curve[2]"), more=""):
    (workspace.folder / "p.toml").write_text(PROBLEM.format(outputs=json.dumps(outputs), more=more))


def fitting(out, points=6):
    """A study whose questions are known in advance."""
    return "surrogate", "fit", "p.toml", "--points", points, "--out", out


def solves_in(workspace, out):
    fit = json.loads((workspace.folder / out).read_text())
    return sorted(zip(fit["points"], fit["values"]))


def total(workspace):
    return workspace.json("status")["total"]


def test_each_evaluation_is_a_run_with_the_configs_parameters_and_a_seed_of_its_own(workspace):
    add_line(workspace)
    write_problem(workspace, more="config = { n = 3 }")
    workspace(*fitting("a.json"))
    runs = workspace.runs()
    assert solves_in(workspace, "a.json") == sorted(
        ([x := run["parameters"]["x"]], [3 * x, x, run["seed"]]) for run in runs)
    assert len({run["seed"] for run in runs}) == 6


def test_another_study_gets_runs_of_its_own_unless_the_simulator_is_deterministic(workspace):
    add_line(workspace)
    write_problem(workspace, ["y"])
    workspace(*fitting("a.json"))
    workspace(*fitting("b.json"))
    assert total(workspace) == 12
    assert solves_in(workspace, "a.json") == solves_in(workspace, "b.json")
    workspace("simulator", "edit", "sim", "--deterministic", "true")
    for out in "c.json", "d.json":
        workspace(*fitting(out))
        assert total(workspace) == 12 + 2  # These check the declaration.


@pytest.mark.parametrize("study", [("sensitivity", "--samples", 64),
                                   ("optimize", "--maximize", "fit.curve[1]")])
def test_a_noisy_simulator_that_is_declared_deterministic_is_refused_after_two_runs(workspace, study):
    add_line(workspace, deterministic=True)
    write_problem(workspace)
    assert "sim is declared deterministic" in workspace(*study, "p.toml", "--out", "out", status=2).stderr
    assert total(workspace) == 2


def test_a_surrogate_leaves_out_the_runs_from_before_an_edit_unless_told_to_take_them(workspace):
    add_line(workspace)
    workspace("sweep", "sim", "x=1,2,3")
    (workspace.folder / "line.sh").write_text("# Anew\n" + LINE)
    fit = "surrogate", "fit", "sim", "--out", "a.json"
    assert "all 3 runs are left out" in workspace(*fit, status=2).stderr
    workspace("sweep", "sim", "x=4,5")
    assert "3 runs are left out" in workspace(*fit).stderr
    assert [point for point, _ in solves_in(workspace, "a.json")] == [[4], [5]]
    assert workspace.json(*fit, "--same-model")["runs"]["used"] == 5


@pytest.mark.parametrize("change", ["script", "command", "version"])
def test_a_changed_simulator_answers_from_neither_the_log_nor_stored_runs(workspace, change):
    (workspace.folder / "version").write_text("1")
    add_line(workspace, deterministic=True, print_version_command='cat "$SHOAL_SOURCE_DIR/version"')
    write_problem(workspace, ["y"])
    workspace(*fitting("a.json"))
    if change == "script":
        (workspace.folder / "line.sh").write_text("# Anew\n" + LINE)
    elif change == "command":
        workspace("simulator", "edit", "sim", "--command", 'bash "$SHOAL_SOURCE_DIR/line.sh"')
    else:
        (workspace.folder / "version").write_text("2")
    assert "starts afresh" in workspace(*fitting("a.json")).stderr
    assert total(workspace) == 2 * (6 + 2)


@pytest.mark.parametrize("study, remedy, runs", [
    (fitting("out"), ["--same-model"], 6),
    (("optimize", "p.toml", "--out", "out", "--maximize", "y", "--budget", 6), [], 12)])
def test_a_script_that_is_edited_during_a_study_gives_no_results_even_once_it_is_restored(
        workspace, study, remedy, runs):
    add_line(workspace, before=HELD)
    write_problem(workspace, more="[pool]\nservers = 1")
    script = workspace.folder / "line.sh"
    original = script.read_text()
    started = workspace.start(*study)
    workspace.wait_for_state("running", 1)
    script.with_suffix(".new").write_text("# Anew\n" + LINE)
    script.with_suffix(".new").replace(script)
    workspace.release()
    assert started.wait(60) == 1
    assert "line.sh changed during the study" in started.stderr.read()
    assert not (workspace.folder / "out").is_file() and not (workspace.folder / "out/summary.json").exists()
    script.write_text(original)
    assert ("line.sh has changed" in workspace(*study, *remedy).stderr) == (not remedy)
    assert total(workspace) == runs


def test_a_killed_study_takes_up_its_runs_whether_they_have_ended_or_not(workspace):
    add_line(workspace, before=HELD)
    write_problem(workspace, more="[pool]\nservers = 3")
    for _ in range(2):
        study = workspace.start(*fitting("a.json"))
        workspace.wait_for_state("running", 3)
        study.kill()
    study = workspace.start(*fitting("a.json"))
    workspace.kill_owner()
    workspace.release()
    assert study.wait(60) == 0, study.stderr.read()
    assert total(workspace) == workspace.json("status")["finished"] == 6


def test_an_interrupted_study_cancels_the_runs_that_wait_and_keeps_those_that_run(workspace):
    add_line(workspace, before=HELD)
    write_problem(workspace, more="[pool]\nservers = 2")
    study = workspace.start(*fitting("a.json"))
    workspace.wait_for_state("running", 2)
    study.send_signal(signal.SIGINT)
    assert study.wait(60) == 1
    status = workspace.json("status")
    assert (status["running"], status["cancelled"]) == (2, 4)
    workspace.release()
    workspace(*fitting("a.json"))
    assert workspace.json("status")["finished"] == 6

    workspace("retry")  # The study has made these again, and a twin would pass for a replicate.
    assert len({(run["set_id"], run["seed"]) for run in workspace.runs("--status", "finished")}) == 10


def test_cancelling_its_runs_stops_a_study(workspace):
    add_line(workspace, before=HELD)
    write_problem(workspace)
    study = workspace.start(*fitting("a.json"))
    wait_for(lambda: total(workspace) == 6)
    workspace("cancel", "sim")
    assert study.wait(60) == 1
    assert "was cancelled" in study.stderr.read()


def test_a_failed_run_is_an_error_that_names_it_and_quotes_its_stderr(workspace):
    add_line(workspace, before="echo the mesh is tangled >&2; exit 7")
    write_problem(workspace, ["y"], "[data]\nvalues = [1]\nsd = 1")
    said = workspace("check", "p.toml", status=1).stdout
    assert f"run {workspace.runs()[0]['id']} failed" in said
    assert "status 7" in said and "the mesh is tangled" in said


def test_levels_differ_by_their_config_and_the_data_give_a_list_its_length(workspace):
    add_line(workspace)
    write_problem(workspace, ["fit.curve"], "[data]\nvalues = [1, 2]\nsd = 1\n"
                  "[[level]]\nconfig = { n = 2 }\n[[level]]\nconfig = { n = 4 }")
    assert "fit.curve[1]" in workspace("check", "p.toml").stdout
    assert [run["parameters"] for run in workspace.runs()] == [{"x": 0.5, "n": 2}, {"x": 0.5, "n": 4}]


def test_a_problem_that_does_not_fit_the_simulator_is_refused_before_any_run(workspace):
    add_line(workspace)
    for more, complaint in [("config = { m = 1 }", 'unknown parameter "m"'),
                            ("config = { n = 1.5 }", "n: "),
                            ("config = { x = 1 }", "x is an input"),
                            ("[parameters.n]\nuniform = [1, 9]", "n is an Integer; add integer = true"),
                            ("[parameters.n]\nuniform = [1.2, 2.9]\ninteger = true", "two whole numbers"),
                            ('[pool]\nhost = "nowhere"', "nowhere"),
                            ('[pool]\nscheduler = "slurm"', "shoal host add"),
                            ("[pool]\nthreads = 2", "support_omp"),
                            ("[data]\nvalues = [1, 2]\nsd = 1", "names 3 numbers for 2 values")]:
        write_problem(workspace, more=more)
        assert complaint in workspace(*fitting("a.json"), status=2).stderr
    assert total(workspace) == 0


def test_a_study_varies_an_integer_evenly_over_its_range_with_both_ends(workspace):
    add_line(workspace)
    write_problem(workspace, outputs=["y"], more="[parameters.n]\nuniform = [-1, 2]\ninteger = true")
    workspace(*fitting("a.json", points=16))
    assert sorted(run["parameters"]["n"] for run in workspace.runs()) == sorted([-1, 0, 1, 2] * 4)
    assert all(y == x * n for (x, n), (y,) in solves_in(workspace, "a.json"))

    workspace("optimize", "p.toml", "--out", "best", "--maximize", "y", "--budget", 20)
    summary = json.loads((workspace.folder / "best" / "summary.json").read_text())
    assert (summary["best"]["parameters"]["n"], summary["region"]["n"]) == (2, [-1, 2])


def test_a_misnamed_output_stops_a_study_early(workspace):
    add_line(workspace)
    write_problem(workspace, ["fit.curve"])
    assert 'name it "fit.curve[2]"' in workspace(*fitting("a.json", 2000), status=1).stderr
    assert workspace.json("status")["cancelled"] > 1000


@pytest.fixture
def serve(workspace):
    started = []

    def start(*flags):
        command = [PROGRAM, "simulator", "serve", "sim", "--port", "0", "--workspace", workspace.path, *flags]
        started.append(Service(list(map(str, command)), workspace.folder))
        started[-1].wait_until_ready()
        return started[-1]
    yield start
    for server in started:
        server.process.terminate()
        assert server.process.wait(60) == 0


def evaluation(x, **config):
    return json.dumps({"name": "forward", "input": [[x]], "config": config})


def test_served_evaluations_run_side_by_side_and_each_is_fresh(workspace, serve):
    add_line(workspace, before=HELD)
    server = serve("--output", "y", "--output", "fit.curve[2]", "--jobs", 3)
    assert server.call("/OutputSizes", '{"name": "forward"}') == (200, {"outputSizes": [3]})
    requests = [server.send("/Evaluate", evaluation(0.25, n=2)) for _ in range(3)]
    workspace.wait_for_state("running", 3)
    workspace.release()
    outputs = sorted(reply_to(request)[1]["output"][0] for request in requests)
    assert outputs == sorted([0.5, 0.25, run["seed"]] for run in workspace.runs())
    assert len({output[2] for output in outputs}) == 3
    for wrong in evaluation(0.25, m=1), '{"name": "forward", "input": [[1, 2]]}':
        assert server.call("/Evaluate", wrong)[1]["error"]["type"] == "InvalidInput"


def test_a_deterministic_simulator_is_served_from_a_sweeps_runs_and_outlasts_the_owner(workspace, serve):
    add_line(workspace, deterministic=True)
    workspace("sweep", "sim", "x=0.25")
    server = serve("--output", "y")
    assert server.call("/Evaluate", evaluation(0.25)) == (200, {"output": [[0.25]]})
    assert total(workspace) == 1
    workspace.kill_owner()
    assert server.call("/Evaluate", evaluation(0.75)) == (200, {"output": [[0.75]]})


def test_the_official_client_can_use_a_served_simulator(workspace, serve):
    umbridge = pytest.importorskip("umbridge")
    add_line(workspace)
    model = umbridge.HTTPModel(serve("--output", "y").url.rstrip("/"), "forward")
    assert (model.get_input_sizes(), model.supports_gradient()) == ([1], False)
    assert model([[0.25]], {"n": 8}) == [[2]]


def test_a_surrogate_learns_from_stored_runs_with_their_noise_and_counts_the_failures(workspace):
    noisy = """awk 'BEGIN { if (ARGV[1] == 1) exit 1
      noise = 0.1 * sqrt(12) * (ARGV[3] % 1000 / 1000 - 0.5)
      print "{\\"y\\": " ARGV[2] * sin(3 * ARGV[1]) + noise "}" }' >_output.json"""
    workspace.simulator(noisy, parameters={"x": 0.5, "n": 1}, support_input_json=False)
    workspace("sweep", "sim", "x=0:1:0.1", "--runs", 12, status=1)
    workspace("sweep", "sim", "n=2")
    refused = workspace("surrogate", "fit", "sim", "--input", "x", "--out", "a.json", status=2)
    assert "n varies but is no input" in refused.stderr
    runs = workspace.json("surrogate", "fit", "sim", "--where", "n=1", "--out", "a.json")["runs"]
    assert (runs["sets"], runs["used"], runs["failed"]) == (10, 120, 12)
    assert runs["replicate_sd"] == [pytest.approx(0.1, rel=0.3)]
    predicted = workspace("surrogate", "predict", "a.json", 0.55, "--sd").stdout.split()[1]
    mean, sd = map(float, predicted.split(","))
    assert (mean, sd) == (pytest.approx(0.9969, abs=0.12), pytest.approx(0.1, rel=0.4))


def test_an_optimisation_makes_a_run_for_each_solve_and_a_larger_budget_only_the_rest(workspace):
    add_line(workspace)
    write_problem(workspace, more="config = { n = 3 }")
    for budget in 10, 14:
        workspace("optimize", "p.toml", "--out", "best", "--maximize", "y", "--budget", budget)
        assert total(workspace) == budget
    best = json.loads((workspace.folder / "best/summary.json").read_text())["best"]
    assert best["value"] == pytest.approx(3, abs=1e-3)


def test_a_killed_optimisation_takes_up_the_runs_that_were_under_way(workspace):
    add_line(workspace, before='[ -e "$SHOAL_SOURCE_DIR/first" ] && { ' + HELD + '\n}')
    write_problem(workspace, more="[pool]\nservers = 3")
    command = "optimize", "p.toml", "--out", "best", "--maximize", "y", "--budget"
    workspace(*command, 8)
    (workspace.folder / "first").touch()
    study = workspace.start(*command, 14)
    workspace.wait_for_state("running", 3)
    study.kill()
    workspace.release()
    workspace(*command, 9)  # So that it cannot come upon all three by asking anew.
    rows = csv.DictReader((workspace.folder / "best/solves.csv").read_text().splitlines())
    assert sorted(int(row["seed"]) for row in rows) == sorted(run["seed"] for run in workspace.runs())
    assert total(workspace) == 11


def test_multilevel_monte_carlo_gives_both_runs_of_a_change_one_seed_and_lists_it(workspace):
    add_line(workspace)
    write_problem(workspace, ["y"], "[[level]]\nconfig = { n = 2 }\n[[level]]\nconfig = { n = 3 }")
    workspace("propagate", "p.toml", "--out", "out", "--method", "mlmc", "--tolerance", 1, "--samples", 16)
    low, high = json.loads((workspace.folder / "out/summary.json").read_text())["outputs"][0]["mean_interval"]
    assert low < 1.5 < high < low + 2
    rows = list(csv.DictReader((workspace.folder / "out/solves.csv").read_text().splitlines()))
    assert sorted((int(row["level"]) + 2, float(row["p.x"]), int(row["seed"])) for row in rows) == sorted(
        (run["parameters"]["n"], run["parameters"]["x"], run["seed"]) for run in workspace.runs())
    fine, coarse = ({(row["p.x"], row["seed"]) for row in rows if row["role"] == role}
                    for role in ("fine", "coarse"))
    assert fine == coarse and len(fine) == 16


def test_studies_with_one_seed_leave_no_twins_and_their_levels_still_share_seeds(workspace):
    add_line(workspace)

    def study(out, finer):
        write_problem(workspace, ["y"],
                      f"[[level]]\nconfig = {{ n = 2 }}\n[[level]]\nconfig = {{ n = {finer} }}")
        workspace("propagate", "p.toml", "--out", out, "--method", "mlmc", "--tolerance", 9, "--samples", 16)
        rows = list(csv.DictReader((workspace.folder / out / "solves.csv").read_text().splitlines()))
        fine, coarse = ({(row["p.x"], row["seed"]) for row in rows if row["role"] == role}
                        for role in ("fine", "coarse"))
        assert fine == coarse and fine
        return [(finer if row["level"] == "1" else 2, float(row["p.x"]), int(row["seed"])) for row in rows]

    first, second = study("a", 3), study("b", 4)
    assert study("b", 4) == second
    runs = [(run["parameters"]["n"], run["parameters"]["x"], run["seed"]) for run in workspace.runs()]
    assert sorted(runs) == sorted(set(runs)) == sorted(first + second)


def test_the_runs_of_two_studies_are_replicates_to_a_surrogate(workspace):
    add_line(workspace)
    write_problem(workspace)
    for out in "a.json", "b.json":
        workspace(*fitting(out))
    assert workspace.json("surrogate", "fit", "sim", "--out", "c.json")["runs"]["replicate_sd"][2] > 0
    assert len(solves_in(workspace, "c.json")) == 12
