"""A UM-Bridge model as a simulator."""
import json
import shlex
from pathlib import Path

import pytest

from balancing import SERVER, wait_for
from campaigns import is_alive
from test_campaign_hosts import laptop  # noqa: F401

CALL = {"model": "double", "inputs": [["x", "y"], ["z"]], "outputs": ["a", "rest[2]"]}


def add_model(workspace, command=shlex.join(SERVER), parameters={}, **call):
    workspace.simulator(command, parameters={"x": 1.0, "y": 2.0, "z": 3, "tag": "none", **parameters},
                        umbridge={**CALL, **call})


def events(workspace, kind):
    log = workspace.folder / "events.log"
    lines = log.read_text().splitlines() if log.exists() else []
    return [event for event in map(json.loads, lines) if event["event"] == kind]


def test_a_few_servers_answer_all_runs_which_have_files_and_can_be_analysed(workspace):
    add_model(workspace)
    workspace.add("analyzer", name="copy", type="on_run", auto_run="first_run_only",
                  command="cp _input/_output.json .")
    workspace("sweep", "sim", "x=1:20:1", "tag=one,two", "--jobs", 2)
    runs = workspace.runs()
    assert len(runs) == 40
    for run in runs:
        assert run["result"] == {"a": 2 * run["parameters"]["x"], "rest": [4, 6]}
        assert json.loads((Path(run["directory"]) / "_input.json").read_text())["_seed"] == run["seed"]
    assert sorted(event["tag"] for event in events(workspace, "start")) == 20 * ["one"] + 20 * ["two"]
    assert len(events(workspace, "listen")) <= 2
    assert all(row["r.a"] == 2 * row["p.x"] for row in workspace.results("--analyzer", "copy"))
    workspace("stop")
    wait_for(lambda: not any(is_alive(event["pid"]) for event in events(workspace, "listen")))


def test_a_refusal_fails_its_run_alone_and_a_retry_keeps_the_seed(workspace):
    workspace.simulator(shlex.join(SERVER), parameters={"x": 1.0, "y": 2.0, "z": 3, "refuse": 0},
                        umbridge={**CALL, "seed_key": "tag"})
    assert "out of range" in workspace("sweep", "sim", "refuse=0,1", status=1).stderr
    good, bad = workspace.runs()
    assert (good["status"], bad["status"]) == ("finished", "failed")
    workspace("retry", "sim", status=1)
    seeds = [event["tag"] for event in events(workspace, "start")]
    assert sorted(seeds) == sorted([good["seed"]] + 2 * [bad["seed"]])


def test_cancelling_ends_the_server_and_a_new_owner_repeats_what_was_under_way(workspace):
    add_model(workspace, config={"until": "go"})
    workspace("sweep", "sim", "x=1:5:1", "--jobs", 1, "--detach")
    workspace.wait_for_state("running", 1)
    workspace("cancel", "sim")
    wait_for(lambda: not is_alive(events(workspace, "listen")[0]["pid"]))
    assert workspace.json("status")["cancelled"] == 5
    workspace("retry", "sim", "--detach")
    workspace.wait_for_state("running", 1)
    workspace.kill_owner()
    workspace.release()
    workspace("wait")
    assert sorted(run["result"]["a"] for run in workspace.runs()) == [2, 4, 6, 8, 10]


def test_a_server_that_cannot_start_fails_the_runs_with_its_output(workspace):
    add_model(workspace, command="echo no licence >&2; exit 3")
    assert "no licence" in workspace("sweep", "sim", "x=1,2", status=1).stderr


def test_idle_servers_do_not_answer_for_a_script_that_has_changed(workspace):
    script = workspace.folder / "start.sh"
    add_model(workspace, command="sh $SHOAL_SOURCE_DIR/start.sh")
    script.write_text(f"exec {shlex.join(SERVER)}")
    workspace("sweep", "sim", "x=1", "--jobs", 1)
    script.write_text(f"exec {shlex.join(SERVER)} --model other")
    assert "ModelNotFound" in workspace("sweep", "sim", "x=2", "--jobs", 1, status=1).stderr


def test_runs_wait_while_the_server_at_a_url_is_away(workspace, balance, service):
    server = balance("--servers", 1, "--", *SERVER)
    add_model(workspace, command=None, url=server.url, outputs=["pair", "single"])
    workspace("sweep", "sim", "x=5")
    assert workspace.runs()[0]["result"] == {"pair": [10, 4], "single": 6}
    workspace("stop")
    server.process.terminate()
    server.process.wait(30)
    workspace("sweep", "sim", "x=6", "--detach")
    assert str(server.port) in wait_for(lambda: workspace.json("status")["troubles"])[0]
    service("balance", "--port", server.port, "--servers", 1, "--", *SERVER)
    workspace("wait")
    assert workspace.json("status")["finished"] == 2


def test_a_definition_that_cannot_work_is_refused(workspace):
    for changes, complaint in [({"url": "http://127.0.0.1:1"}, "either a command"),
                               ({"inputs": ["x", "w"]}, 'unknown parameter "w"'),
                               ({"inputs": ["tag"]}, "must be a Float"),
                               ({"config": {"tag": 1}}, "has that key already"),
                               ({"outputs": ["a[0]"]}, "length of the list")]:
        with pytest.raises(AssertionError, match=complaint):
            add_model(workspace, **changes)


@pytest.mark.system
def test_servers_are_jobs_of_the_hosts_scheduler_with_its_parameters(laptop, testbed):  # noqa: F811
    laptop.add("host", name="cluster", scheduler="slurm", host_parameters={"walltime": "0:17:00"})
    add_model(laptop, command=f"cd $SHOAL_SOURCE_DIR && {shlex.join(SERVER)}", config={"until": "go"})
    laptop("sweep", "sim", "x=1:10:1", "--host", "cluster", "--jobs", 2, "--detach")
    wait_for(lambda: len(events(laptop, "start")) == 2, seconds=90)
    assert testbed.login.run("squeue", "-h", "--array", "-o", "%l").split() == 2 * ["17:00"]
    laptop.release()
    laptop("wait")
    assert [run["result"]["a"] for run in laptop.runs()] == list(range(2, 21, 2))
    wait_for(lambda: not testbed.jobs())
