"""The process that owns a workspace."""
import fcntl
import json
import os
import shutil
import socket
import stat
import subprocess
from contextlib import closing

import pytest

from balancing import wait_for
from campaigns import HELD, Workspace, is_alive
from namespaces import Network

REPORT = """echo "{\\"path\\": \\"$PATH\\", \\"flavour\\": \\"$FLAVOUR\\"}" > _output.json"""


def other_path(workspace):
    return {"PATH": workspace.environment["PATH"] + ":/opt/other"}


def leave_marker(workspace, **changes):
    """Kills the owner, and has its marker tell another story."""
    workspace.simulator("true")
    owner = workspace.owner()
    workspace.kill_owner()
    workspace.marker().write_text(json.dumps({**owner, **changes}))


@pytest.mark.parametrize("command", [["status"], ["results"], ["host", "list"], ["wait"], ["sweep", "sim"],
                                     ["backup", "saved"]])
def test_a_command_that_needs_a_workspace_makes_none(workspace, command):
    assert "there is no workspace" in workspace(*command, status=2).stderr
    workspace("stop")
    assert list(workspace.folder.iterdir()) == []


def test_the_flag_names_the_workspace_before_or_after_the_command(workspace):
    workspace.simulator("true")
    elsewhere = {"SHOAL_WORKSPACE": "elsewhere"}
    workspace("--workspace", "shoal-data/", "status", env=elsewhere)
    workspace("status", "--workspace", workspace.path, env=elsewhere)
    workspace("status", env={"SHOAL_WORKSPACE": ""})
    workspace("status", env=elsewhere, status=2)


def test_many_commands_at_once_end_up_with_one_owner(workspace):
    for round in range(3):  # First with no marker, then with a dead one.
        commands = [workspace.start("group", "add", f"g{round}_{i}", "--host=localhost") for i in range(12)]
        assert [(each.communicate()[1], each.returncode) for each in commands] == [("", 0)] * 12
        assert (workspace.path / "owner.log").read_text().count("owns the workspace") == round + 1
        assert len(workspace.json("group", "list")["items"]) == 12 * (round + 1)
        assert workspace.kill_owner()


def test_two_processes_cannot_own_one_workspace(workspace):
    workspace.simulator("true")
    on_demand = workspace.owner()["pid"]
    rivals = [workspace.start("serve", "--port", 0) for _ in range(4)]
    wait_for(lambda: sum(each.poll() is None for each in rivals) == 1)
    (winner,) = [each for each in rivals if each.poll() is None]
    for each in set(rivals) - {winner}:
        assert each.returncode == 1 and f"process {winner.pid} already serves" in each.stderr.read()

    owner = workspace.owner()
    assert owner["pid"] == winner.pid and not is_alive(on_demand)
    assert winner.stderr.readline().endswith(f" at http://127.0.0.1:{owner['port']}/t/{owner['token']}/\n")
    workspace("sweep", "sim")
    workspace("stop")
    assert winner.wait(timeout=30) == 0 and workspace.marker() is None


def test_the_token_is_private(workspace):
    workspace.simulator("env > environment")
    workspace("sweep", "sim")
    assert stat.S_IMODE(workspace.marker().stat().st_mode) == 0o600
    assert stat.S_IMODE((workspace.path / ".owner").stat().st_mode) == 0o700
    token = workspace.owner()["token"].encode()
    workspace("stop")
    assert not any(file.is_file() and token in file.read_bytes() for file in workspace.path.rglob("*"))


def test_an_owner_stays_while_it_has_work_and_then_leaves(workspace):
    workspace.environment["SHOAL_IDLE_SECONDS"] = "0.1"
    workspace.simulator("sleep 0.5")
    workspace("sweep", "sim", "x=1,2", "--jobs", 1, "--detach")
    wait_for(lambda: workspace.marker() is None)
    assert len(list(workspace.path.rglob("_status.json"))) == 2


def test_an_owner_keeps_no_pipe_of_the_command_that_started_it(workspace):
    reading, writing = os.pipe()
    assert workspace.start("group", "add", "all", "--host", "localhost", pass_fds=[writing]).wait() == 0
    os.close(writing)
    with open(reading) as pipe:
        assert pipe.read() == "" and workspace.owner()


def test_a_waiting_command_outlives_the_owner(workspace):
    workspace.simulator(HELD)
    sweep = workspace.start("sweep", "sim", "x=1,2")
    sweep.stderr.readline()
    for _ in range(3):
        wait_for(workspace.kill_owner)
    workspace.release()
    assert sweep.communicate(timeout=60)[0] == "Done; runs: 2 finished.\n"


def test_stopping_the_owner_ends_a_waiting_command_and_loses_no_run(workspace):
    workspace.simulator(HELD)
    sweep = workspace.start("sweep", "sim")
    sweep.stderr.readline()
    workspace("stop")
    assert "was stopped" in sweep.communicate(timeout=60)[1] and workspace.owner() is None
    workspace.release()
    assert workspace.json("wait")["runs"]["finished"] == 1


@pytest.mark.parametrize("changes", [{"boot": "before"}, {"pid": os.getpid()}, {"processes": "pid:[1]"}],
                         ids=["rebooted", "number reused", "container ended"])
def test_an_owner_that_is_proved_dead_is_replaced(workspace, changes):
    leave_marker(workspace, **changes)
    workspace("status")


def test_a_marker_that_a_crash_left_empty_is_replaced(workspace):
    leave_marker(workspace)
    workspace.marker().write_text("")
    workspace("status")


@pytest.mark.parametrize("changes", [{"boot": "other", "host": "login2"},
                                     {"boot": "other", "host": socket.gethostname(), "machine": "other"}],
                         ids=["another node", "a namesake"])
def test_an_owner_on_another_machine_is_named_and_replaced_only_by_force(workspace, changes):
    leave_marker(workspace, **changes)
    for command in [["status"], ["serve", "--port", 0], ["stop"]]:
        assert f"on {changes['host']}. Run the command there" in workspace(*command, status=1).stderr
    workspace("stop", "--force")
    workspace("status")


@pytest.mark.system
def test_a_command_with_another_host_name_and_network_is_told_where_the_owner_is(workspace):
    with Network(workspace.folder) as network:
        there = Workspace(workspace.program, workspace.folder, prefix=network.machine("login2").command())
        there.simulator("true")
        assert "on login2. Run the command there" in workspace("status", status=1).stderr
        there("stop")
        workspace("status")


def test_an_owner_in_another_container_lives_while_it_holds_its_lock(workspace):
    leave_marker(workspace, processes="pid:[1]")
    with workspace.marker().open() as marker:
        fcntl.flock(marker, fcntl.LOCK_EX)
        assert "Run the command there" in workspace("status", status=1).stderr


def test_an_owner_ends_when_its_workspace_is_taken_by_force(workspace):
    workspace.simulator("true")
    owner = workspace.owner()
    workspace.marker().write_text(json.dumps({**owner, "boot": "other", "host": "login2"}))
    workspace("stop", "--force")
    wait_for(lambda: not is_alive(owner["pid"]), seconds=5)
    assert "taken by force" in (workspace.path / "owner.log").read_text()


def test_a_copy_of_a_workspace_gets_an_owner_of_its_own(workspace):
    workspace.simulator("true")
    copy = Workspace(workspace.program, workspace.folder / "copy")
    shutil.copytree(workspace.path, copy.path, symlinks=True)
    with closing(copy):
        copy("sweep", "sim")
        assert copy.owner()["pid"] != workspace.owner()["pid"]
        assert workspace.json("status")["total"] == 0


def test_a_workspace_may_be_moved_or_deleted_under_its_owner(workspace):
    workspace.simulator("true")
    old = workspace.path
    workspace.path = old.rename(workspace.folder / "moved")
    workspace("sweep", "sim")
    assert "/moved/" in workspace.runs()[0]["directory"] and not old.exists()

    owner = workspace.owner()["pid"]
    wait_for(lambda: shutil.rmtree(workspace.path, ignore_errors=True) or not workspace.path.exists())
    wait_for(lambda: not is_alive(owner), seconds=5)


def test_a_newer_build_replaces_the_owner_and_an_older_one_does_not(workspace):
    older = Workspace(shutil.copy(workspace.program, workspace.folder), workspace.folder)
    os.utime(older.program, (1, 1))
    older.simulator(HELD)
    older("sweep", "sim", "--detach")
    first = workspace.owner()["pid"]
    workspace("status")
    second = workspace.owner()["pid"]
    older.release()
    assert older.json("wait")["runs"]["finished"] == 1
    assert first != second == workspace.owner()["pid"]


def test_runs_get_the_environment_of_the_command_that_orders_them(workspace):
    workspace.simulator(REPORT)
    workspace("sweep", "sim", "x=1", env={"FLAVOUR": "up"})
    workspace("sweep", "sim", "x=2", env=other_path(workspace))
    first, second = workspace.results()
    assert first["r.flavour"] == "up" and "/opt/other" not in first["r.path"]
    assert not second["r.flavour"] and "/opt/other" in second["r.path"]


def test_a_busy_owner_never_silently_gives_runs_another_environment(workspace):
    workspace.simulator(HELD)
    workspace("sweep", "sim", "x=1", "--detach")
    assert "in PATH." in workspace("sweep", "sim", "x=2", env=other_path(workspace), status=2).stderr
    assert workspace.json("status")["total"] == 1
    workspace("sweep", "sim", "x=2", "--detach", "--keep-environment", env=other_path(workspace))
    assert "in FLAVOUR." in workspace("sweep", "sim", "x=3", "--detach", env={"FLAVOUR": "up"}).stderr
    assert not workspace("sweep", "sim", "x=4", "--detach", env={"TERM": "other", "SSH_TTY": "other"}).stderr


def test_waiting_runs_keep_their_path_through_a_crash(workspace):
    workspace.simulator(f"{HELD}; {REPORT}")
    workspace("sweep", "sim", "x=1,2,3,4", "--jobs", 1, "--detach", env=other_path(workspace))
    workspace.kill_owner()
    workspace.release()
    workspace("wait")
    assert ["/opt/other" in row["r.path"] for row in workspace.results()] == [True] * 4


def test_runs_reach_the_ssh_agent_of_a_later_login(workspace, monkeypatch):
    monkeypatch.chdir(workspace.folder)  # A socket's path must be short.
    workspace.simulator(f'{HELD}; readlink -f "$SSH_AUTH_SOCK"')
    with socket.socket(socket.AF_UNIX) as first, socket.socket(socket.AF_UNIX) as second:
        first.bind("first")
        second.bind("second")
        workspace("sweep", "sim", "--detach", env={"SSH_AUTH_SOCK": "first"})
        os.unlink("first")
        workspace("status", env={"SSH_AUTH_SOCK": "second"})
        workspace.release()
        workspace("wait")
    assert workspace("logs", workspace.runs()[0]["id"]).stdout == f"{workspace.folder / 'second'}\n"


def test_an_owner_that_cannot_open_the_workspace_says_why(workspace):
    workspace.simulator("true")
    workspace("stop")
    for file in workspace.path.glob("*.sqlite*"):
        file.write_text("damaged " * 1000)
    assert "not a database" in workspace("status", status=1).stderr
    assert workspace.marker() is None


@pytest.mark.system
def test_a_full_disk_is_named_and_does_no_harm(workspace):
    workspace.path.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "small", workspace.path]).returncode != 0:
        pytest.skip("mounting needs root")
    try:
        workspace.simulator("true")
        workspace("stop")
        subprocess.run(["cp", "/dev/zero", workspace.path / "filler"], capture_output=True)
        assert "No space left" in workspace("status", status=1).stderr
        (workspace.path / "filler").unlink()
        workspace("sweep", "sim")

        subprocess.run(["cp", "/dev/zero", workspace.path / "filler"], capture_output=True)
        assert workspace.json("status")["finished"] == 1
        workspace("stop")
        assert workspace.marker() is None
    finally:
        workspace("stop", "--force")
        subprocess.run(["umount", "--lazy", workspace.path], check=True)
