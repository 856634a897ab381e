"""Every command of a campaign, on localhost."""
import csv
import json
import math
import os
import pty
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from balancing import wait_for
from campaigns import HELD

ECHO = "cp _input.json _output.json"
SQUARE = """f() { echo "{\\"y\\": $(($1 * $1))}" > _output.json; }; f"""


def on_terminal(workspace, *arguments, typed=""):
    """The exit status, and all that the command wrote to its terminal."""
    ours, theirs = pty.openpty()
    process = workspace.start(*arguments, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as screen:
        while piece := screen.read(4096):
            shown += piece
    return process.wait(), shown.decode()


def test_the_templates_make_a_campaign_that_runs(workspace):
    for kind in ["simulator", "analyzer", "group"]:
        (workspace.folder / f"{kind}.json").write_text(workspace(kind, "template").stdout)
        workspace(kind, "add", f"{kind}.json")
    workspace("host", "add", "-", "--status", "disabled", input=workspace("host", "template").stdout)

    workspace("sweep", "my_simulator", "size=1,2", "rate=0:0.3:0.1", "--host", "everywhere")
    workspace("analyze", "my_analyzer", "--where", "size=2")

    rows = list(csv.DictReader(workspace("results").stdout.splitlines()))
    assert [(row["r.size"], float(row["r.rate"])) for row in rows] == [
        (size, rate) for size in "12" for rate in [0, 0.1, 0.2, 0.3]]
    assert all(row["seed"] == row["r.seed"] for row in rows)
    assert [row["status"] for row in workspace.results("--analyzer", "my_analyzer")] == ["finished"] * 4


def test_definitions_are_made_from_flags_shown_changed_and_removed(workspace):
    workspace("simulator", "add", "sim", "--command", ECHO, "--parameter", "n:Integer=3",
              "--parameter", "mode:Selection=fast,slow")
    workspace("analyzer", "add", "look", "--type", "on_run", "--command", "true")
    workspace("host", "add", "spare", "--ssh", "", "--max-num-jobs", 3)
    workspace("group", "add", "both", "--host", "spare", "--host", "localhost")
    workspace("simulator", "edit", "sim", "--parameter", "n:Integer=4", "--parameter", "rate:Float=0.5")
    workspace("analyzer", "edit", "look", "--auto-run", "yes")
    workspace("host", "edit", "spare", "--reset", "max-num-jobs")
    workspace("group", "edit", "both", "--name", "pair")

    parameters = workspace.json("simulator", "show", "sim")["parameter_definitions"]
    assert [each["default"] for each in parameters] == [4, "fast", 0.5]
    assert workspace.json("analyzer", "show", "look")["auto_run"] == "yes"
    assert workspace.json("host", "show", "spare")["max_num_jobs"] is None
    assert workspace.json("host", "check", "spare")["ok"]
    for kind, name in [("group", "pair"), ("host", "spare"), ("analyzer", "look"), ("simulator", "sim")]:
        assert f"\n{name} " in workspace(kind, "list").stdout
        assert name in workspace(kind, "show", name).stdout
        shown = workspace.json(kind, "show", name)
        again = workspace.json(kind, "edit", name, "-", input=json.dumps(shown))
        assert {**again, "updated_at": 0, "versions": 0} == {**shown, "updated_at": 0, "versions": 0}
        workspace(kind, "remove", name)
        workspace(kind, "show", name, status=2)


def test_a_script_in_the_working_folder_is_registered_from_flags_with_advice_at_each_slip(workspace):
    (workspace.folder / "sim.sh").write_text('echo "[$1, $2]" > _output.json')
    added = workspace("simulator", "add", "sim", "--command", "sh ./sim.sh", "--parameter", "x:Float=1")
    assert '"$SHOAL_SOURCE_DIR/sim.sh"' in added.stderr and "--support-input-json false" in added.stderr
    assert workspace("simulator", "edit", "sim", "--command", 'sh "$SHOAL_SOURCE_DIR/sim.sh"',
                     "--support-input-json", "false").stderr == ""
    assert "start:stop:step" in workspace("sweep", "sim", "x=0.1:0.5", status=2).stderr
    workspace("sweep", "sim", "x=1:2", "--seeds", 7)
    assert [run["result"]["result"] for run in workspace.runs()] == [[1, 7], [2, 7]]

    assert "argument 3, not 2" in workspace("simulator", "edit", "sim", "--parameter", "n:Integer=1").stderr
    assert "on_parameter_set" in workspace("analyzer", "add", "a", "--command", "true", status=2).stderr
    below = workspace("status", "--workspace", "plots/shoal-data", status=2)
    assert f"There is one at {workspace.path};" in below.stderr
    workspace("backup", "saved")
    assert "shoal restore" in workspace("status", "--workspace", "saved", status=2).stderr


def test_a_definition_file_may_have_comments_a_byte_order_mark_and_crlf(workspace):
    text = workspace("simulator", "template").stdout.replace("{\n", "{ // mine\n", 1).replace("\n", "\r\n")
    (workspace.folder / "my sim").write_bytes(text.encode("utf-8-sig"))
    assert workspace.json("simulator", "add", "my sim")["name"] == "my_simulator"


@pytest.mark.parametrize("old, new, told", [
    ('"support_mpi"', '"suport_mpi"', 'sim.json:11: unknown key "suport_mpi"; the nearest known key'),
    ('"default": 0.5', '"defualt": 0.5', "sim.json:8: "),
    ("10,", "10", "sim.json:7: invalid JSON")])
def test_a_fault_in_a_definition_file_comes_with_its_line(workspace, old, new, told):
    (workspace.folder / "sim.json").write_text(workspace("simulator", "template").stdout.replace(old, new))
    assert told in workspace("simulator", "add", "sim.json", status=2).stderr


def test_a_host_that_cannot_work_fails_its_check(workspace):
    workspace("host", "add", "odd", "--ssh", "", "--work-base-dir", "/dev/null/work")
    assert "FAULT" in workspace("host", "check", "odd", status=1).stdout


WRONG_CALLS = [
    (["sweep", "sim", "y=1"], '"x"'),
    (["sweep", "sim", "x=one"], "one"),
    (["sweep", "sim", "x"], "KEY=VALUES"),
    (["sweep", "sim", "x=1", "x=2"], "twice"),
    (["sweep", "sim", "--seeds", "1;2"], "--seeds"),
    (["sweep", "sim", "--values", "x=[1"], "--values x"),
    (["sweep", "sim", "--host", "nowhere"], "nowhere"),
    (["sweep", "other"], "other"),
    (["simulator", "add", "missing.json"], "missing.json"),
    (["simulator", "add", "new", "--command", "true", "--parameter", "x=1"], "KEY:TYPE"),
    (["simulator", "edit", "sim"], "nothing to change"),
    (["simulator", "show", "../status"], "../status"),
    (["run", "remove", "--yes"], "say which"),
    (["run", "remove", "", "--yes"], "empty"),
    (["redo", "--simulator", "", "--yes"], "simulator"),
    (["sweep", "sim", "--run", "3"], "--runs"),
    (["swep", "sim"], "sweep"),
    (["run", "remove", "sim", "x=1", "--yes"], "--where"),
    (["analysis", "remove", "--simulator", "sim", "--yes"], "analyzer"),
    (["results", "--format", "xml"], "xml"),
    (["results", "--format", "csv", "--json"], "disagree"),
]


def test_a_wrong_call_names_its_cause_and_makes_no_run(workspace):
    workspace.simulator(ECHO)
    for arguments, cause in WRONG_CALLS:
        refused = workspace(*arguments, status=2)
        assert cause in refused.stderr and refused.stdout == "", arguments
    assert workspace.json("status")["total"] == 0


def test_a_sweep_adds_only_what_is_missing(workspace):
    workspace.simulator(ECHO)
    assert "3 sets (3 new) and 6 runs (6 new)" in workspace("sweep", "sim", "x=1:3:1", "--runs", 2,
                                                            "--dry-run").stdout
    assert workspace.json("status")["total"] == 0
    workspace("sweep", "sim", "x=1,2")
    second = workspace.json("sweep", "sim", "x=-1,1,2", "--runs", 2)
    assert (second["new_sets"], second["new_runs"], second["outcome"]["runs"]["finished"]) == (1, 4, 6)
    assert workspace("status").stdout.split()[8:] == ["sim", "3", "0", "0", "0", "6", "0", "0"]


def test_values_come_verbatim_from_json_and_from_a_table(workspace):
    workspace.simulator(ECHO, parameters={"x": 1, "text": "a", "shape": {}})
    (workspace.folder / "points.csv").write_text("x\n7\n9\n")
    text = "[a,b]=0:1:2 '$(x)'\né"
    workspace("sweep", "sim", "--table", "points.csv", "--set", f"text={text}",
              "--values", 'shape=[{"k": [1]}]')
    assert [{**run["result"], "_seed": 0} for run in workspace.runs()] == [
        {"x": x, "text": text, "shape": {"k": [1]}, "_seed": 0} for x in [7, 9]]


def test_sets_share_seeds_on_request(workspace):
    workspace.simulator(ECHO)
    workspace("sweep", "sim", "x=1,2", "--runs", 2, "--same-seeds")
    workspace("sweep", "sim", "x=3", "--seeds", "11,12")
    seeds = [[run["seed"] for run in workspace.runs("--where", f"x={x}")] for x in [1, 2, 3]]
    assert seeds[0] == seeds[1] and len(set(seeds[0])) == 2 and seeds[2] == [11, 12]


def test_results_are_filtered_and_averaged(workspace):
    workspace.simulator(ECHO)
    workspace("sweep", "sim", "x=1,2", "--seeds", "1,2,6")
    assert [row["seed"] for row in workspace.results("--where", "x=2", "--where", "r._seed>1")] == [2, 6]
    mean = workspace.results("sim", "--mean")[0]
    assert (mean["r._seed"], mean["stderr._seed"]) == (3, pytest.approx(math.sqrt(7 / 3)))
    narrow = workspace.results("--column", "x", "--provenance")[0]
    assert "r._seed" not in narrow and (narrow["r.x"], narrow["host"]) == (1, "localhost")


def test_whole_sets_are_chosen_by_their_means_and_keep_all_their_runs(workspace):
    workspace.simulator(ECHO)
    workspace("sweep", "sim", "x=1", "--seeds", "1,2,6")
    workspace("sweep", "sim", "x=2", "--seeds", "3,5,10")
    rows = workspace.results("--mean", "--whole-sets", "--where", "r._seed>4")
    assert [(row["p.x"], row["runs"], row["r._seed"]) for row in rows] == [(2, 3, 6)]
    assert [row["seed"] for row in workspace.results("--whole-sets", "--where", "r._seed>4")] == [3, 5, 10]
    assert workspace.results("--whole-sets", "--where", "r._seed>7") == []


def test_a_result_that_is_no_number_survives_json(workspace):
    workspace.simulator("""echo '{"y": NaN}' > _output.json""")
    workspace("sweep", "sim")
    assert math.isnan(workspace.runs()[0]["result"]["y"])


def test_lists_come_in_pages_and_records_name_their_folders(workspace):
    workspace.simulator(SQUARE, support_input_json=False)
    workspace("sweep", "sim", "x=1,2,3")
    first = workspace("run", "list", "--limit", 2)
    cursor = first.stderr.split("--after ")[1].split(",")[0]
    assert "y=4" in first.stdout and "y=9" not in first.stdout
    (last,) = workspace.json("run", "list", "--after", cursor)["items"]
    assert "y=9" in workspace("run", "show", last["id"]).stdout
    assert json.loads(Path(last["directory"], "_output.json").read_text()) == {"y": 9}
    listed = workspace("set", "list", "--where", "x>2").stdout
    assert listed.split()[3:] == [last["set_id"], "3", "1", "finished"]
    assert last["id"] in workspace("set", "show", last["set_id"]).stdout


def test_a_failure_gives_its_cause_and_can_be_retried(workspace):
    workspace.simulator('echo out; [ -e "$SHOAL_SOURCE_DIR/go" ] || { echo no licence >&2; exit 7; }')
    told = workspace("sweep", "sim", status=1).stderr
    (failed,) = workspace.runs("--status", "failed")
    assert failed["id"] in told and "no licence" in told
    assert "no licence" in workspace("wait", status=1).stderr
    logs = workspace("logs", failed["id"])
    assert (logs.stdout, logs.stderr) == ("out\n", "no licence\n")

    workspace.release()
    workspace("retry", failed["id"])
    assert [(run["status"], run["seed"]) for run in workspace.runs()] == [("finished", failed["seed"])]


def test_a_failed_analysis_fails_the_command_that_waits_for_it(workspace):
    workspace.simulator(ECHO)
    workspace.add("analyzer", name="look", type="on_run", auto_run="yes", command="echo blind >&2; false")
    assert "blind" in workspace("sweep", "sim", status=1).stderr
    workspace("analyzer", "edit", "look", "--command", "echo 5 > _output.json")
    workspace("retry", "--analyzer", "look")

    (analysis,) = workspace.json("analysis", "list", "look")["items"]
    assert workspace.json("analysis", "show", analysis["id"])["result"] == {"result": 5}
    assert workspace.json("analysis", "edit", "look", "--priority", "low")["edited"] == 0
    assert workspace("analysis", "remove", "look", "--yes").stdout == "1 analysis removed.\n"
    assert len(workspace.runs()) == 1


def test_ctrl_c_leaves_the_runs_going_and_says_so(workspace):
    workspace.simulator(HELD)
    sweep = workspace.start("sweep", "sim")
    assert "1 run" in sweep.stderr.readline()
    workspace.wait_for_state("running", 1)
    sweep.send_signal(signal.SIGINT)
    assert "the work goes on" in sweep.communicate()[1] and sweep.returncode == 1
    workspace.release()
    assert workspace.json("wait")["runs"]["finished"] == 1


def test_pending_runs_are_read_changed_and_cancelled(workspace):
    workspace.simulator("echo begun; " + HELD)
    sweep = workspace.start("sweep", "sim", "x=1,2,3", "--jobs", 1)
    workspace.wait_for_state("running", 1)
    (running,) = workspace.runs("--status", "running")
    wait_for(lambda: workspace("logs", running["id"]).stdout == "begun\n")
    workspace("run", "edit", "--where", "x=3", "--time-limit", "2h")
    assert workspace.runs("--where", "x=3")[0]["time_limit"] == 7200

    assert workspace("cancel", "sim").stdout == "3 runs cancelled.\n"
    assert "3 cancelled" in sweep.communicate()[0] and sweep.returncode == 1


def test_a_sweep_says_what_holds_it_up(workspace):
    workspace.simulator(ECHO)
    workspace("host", "edit", "localhost", "--status", "disabled")
    sweep = workspace.start("sweep", "sim")
    sweep.stderr.readline()
    trouble = sweep.stderr.readline()
    assert trouble.startswith("Held up: ") and "disabled" in trouble
    assert trouble in workspace("status").stdout
    workspace("host", "edit", "localhost", "--status", "enabled")
    assert sweep.wait(timeout=60) == 0


def test_runs_of_an_old_version_are_redone(workspace):
    workspace.simulator(ECHO, print_version_command="echo old")
    workspace("sweep", "sim", "x=1")
    workspace("simulator", "edit", "sim", "--print-version-command", "echo new")
    workspace("sweep", "sim", "x=2")
    old, new = workspace.runs()
    assert workspace.json("redo", "--outdated", "--keep-seeds", "--yes")["redone"] == 1
    assert {(run["version"], run["seed"]) for run in workspace.runs()} == {
        ("new", old["seed"]), ("new", new["seed"])}


@pytest.mark.parametrize("erasing", [["run", "remove", "sim"], ["set", "remove", "--all"], ["redo"],
                                     ["simulator", "remove", "sim"]])
def test_results_are_erased_only_with_consent(workspace, erasing):
    workspace.simulator(ECHO)
    workspace("sweep", "sim")
    (run,) = workspace.runs()
    assert "--yes" in workspace(*erasing, status=2, input="y\n").stderr
    status, shown = on_terminal(workspace, *erasing, typed="\n")
    assert status == 1 and "[y/N]" in shown
    assert workspace.runs() == [run]

    assert on_terminal(workspace, *erasing, typed="y\n")[0] == 0
    wait_for(lambda: not Path(run["directory"]).exists())


def test_no_text_of_a_user_acts_on_the_terminal(workspace):
    escape = "\x1b]0;title\x07\x9b2J"
    workspace.simulator(f"{ECHO}; echo '{escape}' >&2; false", parameters={"x": "a"}, description=escape)
    commands = [["sweep", "sim", "--set", f"x={escape}"], ["sweep", escape], ["simulator", "show", "sim"],
                ["simulator", "list"], ["set", "list"], ["run", "list"], ["run", "list", "--json"],
                ["results"]]
    shown = [on_terminal(workspace, *command)[1] for command in commands]
    (run,) = workspace.runs()
    shown += [on_terminal(workspace, *command, run["id"])[1] for command in [["logs"], ["run", "show"]]]
    for text in shown:
        assert "]0;title" in text and not any(part in text for part in ["\x1b]", "\x07", "\x9b"])
    assert workspace("logs", run["id"]).stderr == escape + "\n"


def test_a_backup_restores_into_a_workspace_with_the_same_results(workspace):
    workspace.simulator(ECHO)
    workspace("sweep", "sim", "x=1,2")
    before = workspace.results()
    workspace("backup", "saved")
    workspace("restore", "saved", status=2)
    workspace("stop")

    workspace.path = workspace.folder / "restored"
    workspace("restore", "saved")
    assert workspace.results() == before
    assert all(Path(run["directory"], "_output.json").is_file() and "/restored/" in run["directory"]
               for run in workspace.runs())


def test_the_traffic_example_matches_its_exact_solution(workspace):
    workspace("example", "traffic")
    workspace("simulator", "add", "traffic/simulator.json")
    workspace("analyzer", "add", "traffic/jams.json")
    workspace("analyzer", "add", "traffic/gaps.json")
    workspace("sweep", "traffic", "density=0.3,0.6", "top_speed=1", "dawdling=0.25", "length=2000",
              "--seeds", "1,2")
    assert len(workspace.results("--analyzer=jams")) == 2  # Of whichever run of each set finished first.
    workspace("analyze", "jams")
    workspace("analyze", "gaps")

    tables = [workspace.results(flag) for flag in ["--mean", "--analyzer=jams", "--analyzer=gaps"]]
    for density in [0.3, 0.6]:
        (mean,), jams, (gaps,) = ([row for row in rows if row["p.density"] == density] for rows in tables)
        flow = (1 - math.sqrt(1 - 4 * 0.75 * density * (1 - density))) / 2
        assert mean["r.flow"] == pytest.approx(flow, rel=0.015)
        assert [run["r.standing"] for run in jams] == pytest.approx([1 - flow / density] * 2, abs=0.02)
        assert (gaps["r.close"], gaps["r.runs"]) == (pytest.approx(1 - flow / density / 0.75, abs=0.02), 2)


def test_lists_sort_by_results_and_take_saved_filters(workspace):
    workspace.simulator(SQUARE, support_input_json=False)
    workspace("sweep", "sim", "x=-3,1,2")
    workspace("filter", "save", "large y", "--where", "y>1")

    assert "y>1" in workspace("filter", "list").stdout
    assert [run["result"]["y"] for run in workspace.runs("--sort", "y")] == [1, 4, 9]
    sets = workspace.json("set", "list", "--sort=-r.y", "--filter", "large y")["items"]
    assert [one["parameters"]["x"] for one in sets] == [-3, 2]
    workspace("filter", "remove", "large y")
    assert "no filter named" in workspace("results", "--filter", "large y", status=2).stderr
