"""A set's runs must not silently come from two editions of its simulator."""
import shutil

import pytest

from balancing import wait_for
from campaigns import Workspace


def write_script(workspace, value):
    (workspace.folder / "sim.sh").write_text(f"""echo '{{"y": {value}}}' > _output.json\n""")


def values(workspace):
    return sorted(row["r.y"] for row in workspace.results())


def refusal(workspace, *arguments):
    before = workspace.runs()
    message = workspace("sweep", "sim", *arguments, status=2).stderr
    assert workspace.runs() == before
    assert "shoal redo sim --outdated" in message and "--same-model" in message
    return message


def sweep_and_note(workspace, *arguments):
    """Checksums are noted beside the runs, so this waits until they are in the database."""
    workspace("sweep", "sim", *arguments)
    files = workspace.path.glob
    wait_for(lambda: any(b'sim.sh":"' in file.read_bytes() for file in files("workspace.sqlite*")))


@pytest.fixture
def scripted(workspace):
    write_script(workspace, 1)
    workspace.simulator('bash "$SHOAL_SOURCE_DIR/sim.sh"')
    sweep_and_note(workspace, "x=1,2", "--runs", 2)
    return workspace


def test_a_sweep_adds_no_runs_beside_those_of_an_older_script(scripted):
    write_script(scripted, 2)
    message = refusal(scripted, "x=1,3", "--runs", 3)
    assert "2 finished runs" in message and "Changed: $SHOAL_SOURCE_DIR/sim.sh." in message
    refusal(scripted, "x=1", "--runs", 3, "--detach")

    assert scripted.json("sweep", "sim", "x=1:3:1", "--runs", 2)["new_runs"] == 2
    assert "sim.sh" in scripted("redo", "sim", "--outdated", status=2).stderr
    assert scripted.json("redo", "sim", "--outdated", "--yes")["redone"] == 4
    scripted("sweep", "sim", "x=1:3:1", "--runs", 3)
    assert values(scripted) == [2] * 9
    assert scripted.json("redo", "sim", "--outdated", "--yes")["redone"] == 0


def test_a_target_adds_no_runs_beside_those_of_an_older_script(workspace):
    script = workspace.folder / "sim.sh"
    script.write_text("""echo "{\\"y\\": $2}" > _output.json\n""")
    workspace.simulator('bash "$SHOAL_SOURCE_DIR/sim.sh"', support_input_json=False)
    workspace("sweep", "sim", "--seeds", "1,9")
    write_script(workspace, 2)
    refusal(workspace, "--runs", 2, "--target-se", "y=0.1")
    assert workspace.json("sweep", "sim", "--runs", 2, "--target-se", "y=100")["new_runs"] == 0


def test_same_model_holds_for_all_sets_until_the_next_edit(scripted):
    write_script(scripted, 2)
    scripted("sweep", "sim", "x=1", "--runs", 3, "--same-model")
    scripted("stop")
    scripted("sweep", "sim", "x=1,2", "--runs", 4)
    assert scripted.json("redo", "--outdated", "--yes")["redone"] == 0
    write_script(scripted, 3)
    assert "8 finished runs" in refusal(scripted, "x=1,2", "--runs", 5)


def test_a_script_that_is_written_again_or_moved_is_not_edited(scripted, tmp_path_factory):
    write_script(scripted, 2)
    write_script(scripted, 1)
    scripted("sweep", "sim", "x=1", "--runs", 3)
    scripted("stop")
    copy = Workspace(scripted.program, tmp_path_factory.mktemp("moved") / "project")
    shutil.copytree(scripted.folder, copy.folder, ignore=shutil.ignore_patterns(".owner"))
    try:
        copy("sweep", "sim", "x=2", "--runs", 3)
        assert values(copy) == [1] * 6
    finally:
        copy.close()


def test_a_new_command_counts_while_its_host_is_disabled(scripted):
    scripted("host", "edit", "localhost", "--status", "disabled")
    scripted("sweep", "sim", "x=1", "--runs", 3, "--detach")
    scripted("simulator", "edit", "sim", "--command", "true")
    assert "its command" in refusal(scripted, "x=2", "--runs", 3, "--detach")


def test_a_new_version_counts_unless_each_is_new(workspace):
    workspace.simulator("true", print_version_command='cat "$SHOAL_SOURCE_DIR/version"')
    (workspace.folder / "version").write_text("one\n")
    workspace("sweep", "sim")
    (workspace.folder / "version").write_text("two\n")
    assert 'its version from "one" to "two"' in refusal(workspace, "--runs", 2)
    assert workspace.json("redo", "--outdated", "--yes")["redone"] == 1
    workspace("sweep", "sim", "--runs", 2)
    workspace("simulator", "edit", "sim", "--print-version-command", "pwd")
    workspace("sweep", "sim", "--runs", 3)


def test_the_api_checks_only_when_asked(scripted):
    write_script(scripted, 2)
    request = {"fixed": {"x": 1}, "runs": 3}
    scripted("status")
    assert scripted.api("POST", "/api/sweeps", {**request, "check_model": True})[0] == 400
    assert scripted.api("POST", "/api/sweeps", request)[1]["new_runs"] == 1
