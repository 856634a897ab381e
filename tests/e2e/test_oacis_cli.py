"""oacis_cli, called as OACIS's scripts call it."""
import json
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

from campaigns import HELD, Workspace
from oacis_source import many_runs

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "from-oacis.md"
JOB = '{"submitted_to": "localhost", "host_parameters": {}, "mpi_procs": 4, "omp_threads": 1, "priority": 1}'


class Cli(Workspace):
    def make(self, *arguments):
        """What a command writes to its output."""
        self(*arguments, "-y", "-o", "made.json")
        return json.loads((self.folder / "made.json").read_text())

    def ids(self, *arguments):
        return [value for item in self.make(*arguments) for value in item.values()]


def listed(key, ids):
    return json.dumps([{key: each} for each in ids])


@pytest.fixture
def cli(workspace):
    return Cli(workspace.program.parent / "bin" / "oacis_cli", workspace.folder)


def run_script(workspace, script):
    root = workspace.program.parent
    environment = {**workspace.environment, "OACIS_ROOT": str(root), "HOME": str(workspace.folder),
                   "SHOAL_WORKSPACE": str(workspace.path), "PATH": f"{root}:{workspace.environment['PATH']}"}
    done = subprocess.run(["bash", "-eu", "-c", script], cwd=workspace.folder, env=environment, input="",
                          capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_walkthrough_runs_as_it_is_printed(workspace, cli):
    assert json.loads(run_script(workspace, cli("usage").stdout))["total"] == 1
    workspace("wait")
    run, = workspace.runs()
    assert run["result"] == {"p1": 0, "p2": 5.0, "seed": run["seed"]}


def test_the_examples_of_the_manual_run(workspace, tmp_path):
    many_runs(tmp_path / "oacis" / "public" / "Result_development", 20).dump()
    blocks = re.findall(r"```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    printed = run_script(workspace, "\n".join(map(textwrap.dedent, blocks)))
    assert '"finished": 12' in printed
    assert len(workspace.runs("sim")) == 20 and len(workspace.runs("echo", "--status", "finished")) == 12


def test_lists_multiply_with_the_first_key_slowest_and_sets_are_reused(workspace, cli):
    simulator = workspace.simulator("true", parameters={"a": 1, "b": 0.5, "o": {}})["id"]
    create = ("create_parameter_sets", "-s", simulator, "-i")
    old, = cli.ids(*create, '{"a": 2, "b": 1, "o": [[1, 2]]}')
    sets = cli.ids(*create, '[{"b": [1.0, 2], "a": [1, 2], "o": [[1, 2]]}, {"a": 0, "b": 0, "o": {"k": 1}}]')
    values = [list(workspace.json("set", "show", each)["parameters"].values()) for each in sets]
    assert values == [[1, 1, [1, 2]], [2, 1, [1, 2]], [1, 2, [1, 2]], [2, 2, [1, 2]], [0, 0, {"k": 1}]]
    assert sets[1] == old and workspace.runs() == []

    for given, cause in {'{"a": [7, 7.0], "b": 1, "o": 1}': "twice", '{"a": 7, "o": 1}': "no defaults",
                         '{"a": "7", "b": 1, "o": 1}': "a number", '{"a": 7.5, "b": 1, "o": 1}': "a:",
                         '{"a": 7, "b": 1, "o": 1, "c": 1}': '"c"', "[7]": "object", "typo.json": "typo.json",
                         '{"a": 7': "invalid JSON"}.items():
        assert cause in cli(*create, given, "-o", "new.json", status=2).stderr
    assert "cannot write" in cli(*create, '{"a": 7, "b": 1, "o": 1}', "-o", "no/new.json", status=2).stderr
    assert workspace.json("simulator", "show", "sim")["sets"] == 5

    cli("append_parameter_definition", "-s", simulator, "-n", "c", "-t", "Float", "-e", "-1.5")
    assert workspace.json("set", "show", old)["parameters"]["c"] == -1.5
    assert cli.make("parameter_sets_template", "-s", simulator) == [{"a": 1, "b": 0.5, "o": {}, "c": -1.5}]
    for answer, left in (("", 5), ("n\n", 5), ("y\n", 0)):
        cli("destroy_parameter_sets", "-s", simulator, input=answer)
        assert workspace.json("simulator", "show", "sim")["sets"] == left


def test_runs_are_topped_up_across_simulators_and_those_that_wait_stay_as_they_are(workspace, cli):
    workspace.simulator("true")
    workspace("host", "edit", "localhost", "--status", "disabled")
    workspace.simulator("true", name="other")
    sets = [cli.ids("create_parameter_sets", "-s", name, "-i", '{"x": 1}', "-r",
                    '{"num_runs": 1, "priority": 2.0}')[0] for name in ("other", "sim")]
    job = {**json.loads(JOB), "host_parameters": {"ppn": "4"}}
    create = ("create_runs", "-p", listed("parameter_set_id", sets), "-j", json.dumps(job))
    runs = cli.ids(*create, "-n", 3)
    shown = [workspace.json("run", "show", run) for run in runs]
    assert [(run["set_id"], run["priority"]) for run in shown] == [(s, p) for s in sets for p in (2, 1, 1)]
    assert cli.ids(*create) == runs[::3]
    assert json.loads(cli("run_status", "-r", listed("run_id", runs)).stdout) == {
        "total": 6, "created": 6, "submitted": 0, "running": 0, "failed": 0, "finished": 0}
    assert "0" * 24 in cli("run_status", "-r", listed("run_id", [*runs, "0" * 24]), status=2).stderr


def test_runs_are_replaced_and_destroyed_by_query_and_by_id(workspace, cli):
    workspace.simulator("grep -v '\"x\":2' _input.json", sequential_seed=True)
    workspace("sweep", "sim", "x=1,2", status=1)
    workspace("simulator", "edit", "sim", "--print-version-command", "echo 'v 2:0'")
    good, bad = workspace.runs()
    cli("replace_runs", "-s", "sim", "-q", "status:failed", "simulator_version:", "-y")
    workspace("wait", status=1)
    kept, new = workspace.runs()
    assert kept == good and (new["set_id"], new["seed"], new["version"]) == (bad["set_id"], 2, "v 2:0")

    assert "No runs" in cli("destroy_runs", "-s", "sim", "-q", "simulator_version:v1", "-y").stdout
    for query in (["status:"], ["status:failed", "version:1"], ["status:failed", "simulator_version=1"]):
        cli("destroy_runs", "-s", "sim", "-y", "-q", *query, status=2)
    assert "1 runs are not found" in cli("destroy_runs_by_ids", good["id"], bad["id"]).stdout
    cli("destroy_analyses_by_ids", good["id"], "-y")
    cli("destroy_runs_by_ids", "-y")
    assert len(workspace.runs()) == 2
    cli("destroy_runs", "-s", "sim", "--query=simulator_version:v 2:0", "-y")
    assert workspace.runs() == [good]
    cli("destroy_runs_by_ids", good["id"], bad["id"], input="y\n")
    assert workspace.runs() == []


def test_a_run_in_progress_can_be_replaced(workspace, cli):
    workspace.simulator(HELD, source_dir=str(workspace.folder))
    workspace("sweep", "sim", "--detach")
    workspace.wait_for_state("running", 1)
    old, = workspace.runs()
    cli("replace_runs_by_ids", old["id"])
    workspace.release()
    workspace("wait")
    new, = workspace.runs()
    assert new["status"] == "finished" and new["seed"] != old["seed"]


def test_analyses_are_made_once_for_each_target(workspace, cli):
    workspace.simulator("true")
    sets = workspace.json("sweep", "sim", "x=1,2", "--runs", 2)["sets"]
    runs = [run["id"] for run in workspace.runs()]
    definition = cli.make("analyzer_template")
    cli("show_host", "-o", "hosts.json")
    of_runs, of_sets = (cli.make("create_analyzer", "-s", "sim", "-h", "hosts.json", "-i", json.dumps(
        {**definition, "name": kind, "type": kind}))["analyzer_id"]
        for kind in ("on_run", "on_parameter_set"))
    assert workspace.json("analyzer", "show", of_runs)["auto_run_host"] == "localhost"
    assert cli.make("analyses_template", "-a", of_runs) == [{"p1": 0, "p2": 5.0}]

    def create(analyzer, *more):
        return cli.ids("create_analyses", "-a", analyzer, "-j", JOB, *more)

    def shown(key, ids):
        return [workspace.json("analysis", "show", each)[key] for each in ids]

    firsts = create(of_runs, "--first_run_only")
    assert shown("run_id", firsts) == runs[::2]
    assert create(of_runs, "-t", "[]") == []
    chosen = create(of_runs, "-t", listed("run_id", runs[1:3]), "-i", '[{"p2": 5}, {"p1": 1}]')
    assert shown("run_id", chosen) == runs[1:3] * 2 and chosen[1] == firsts[1]
    assert shown("run_id", create(of_runs)) == runs
    made = create(of_sets, "-t", listed("parameter_set_id", sets[1:]))
    assert shown("set_id", made) == sets[1:]
    workspace("wait")
    assert json.loads(cli("analysis_status", "-a", listed("analysis_id", chosen + made)).stdout) == {
        "total": 5, "created": 0, "running": 0, "failed": 0, "finished": 5}

    cli("replace_analyses", "-a", of_sets, "-q", "status:finished", "-y")
    cli("replace_analyses_by_ids", firsts[0])
    workspace("wait")
    assert not {*made, firsts[0]} & {*create(of_sets, "-t", listed("parameter_set_id", sets[1:])),
                                     *create(of_runs)}
    cli("destroy_analyses_by_ids", firsts[1])
    cli("destroy_analyses", "-a", of_sets, "-q", "analyzer_version:", "-y")
    cli("destroy_analyses", "-a", of_sets, "-q", "analyzer_version:", "-y", status=1)
    assert workspace.json("status")["analyses"]["total"] == 5


def test_an_output_is_overwritten_only_on_a_yes(workspace, cli):
    definition = json.dumps(cli.make("simulator_template"))
    (workspace.folder / "id.json").write_text("mine")
    cli("show_host", "-o", "/dev/null")
    cli("create-sim", f"--input={definition}", "-o", "id.json")
    assert (workspace.folder / "id.json").read_text() == "mine"
    assert workspace.json("simulator", "list")["items"] == []
    cli("create_simulator", "-i", definition, "-o", "id.json", input="yes\n")
    made, = workspace.json("simulator", "list")["items"]
    assert json.loads((workspace.folder / "id.json").read_text()) == {"simulator_id": made["id"]}


def test_help_names_each_command_and_its_flags(cli):
    commands = re.findall(r"^  ([a-z_]+)  ", cli().stdout, re.MULTILINE)
    assert len(commands) == 24 and all(f"`{command}`" in MANUAL.read_text() for command in commands)
    assert "-n, --number_of_runs" in cli("help", "create_runs").stdout
    assert "may mean" in cli("create", status=2).stderr
    assert "needs --output" in cli("show_host", status=2).stderr
