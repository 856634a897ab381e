"""Copies for other people: `shoal sync` and `shoal export`."""
import json
from pathlib import Path

import pytest

from campaigns import Workspace
from serving import first, serve


@pytest.fixture
def secretive(workspace):
    workspace.add("host", name="far", ssh="SECRET", scheduler="slurm", setup="SECRET", status="disabled",
                  work_base_dir="/SECRET", host_parameters={"account": "SECRET"})
    (workspace.folder / "key").write_text("SECRET")
    workspace.simulator(f"echo SECRET >&2; cp _input.json _output.json; ln -s {workspace.folder}/key link; "
                        "echo public > page.php; ! grep -q 2, _input.json; exit $?",
                        pre_process_script="true SECRET", print_version_command="true SECRET",
                        sequential_seed=True)
    workspace.add("analyzer", name="ana", simulator="sim", type="on_run", command="echo 1 > a.txt # SECRET")
    workspace("sweep", "sim", "x=1,2,3", status=None)
    workspace("analyze", "ana")
    workspace("sweep", "sim", "x=4", "--host", "far", "--host-parameter", "qos=SECRET", "--detach")
    return workspace


def filled(members):
    return {key: value for key, value in members.items() if value not in ("", None)}


@pytest.mark.parametrize("command", ["sync", "export"])
def test_a_copy_holds_no_secret_and_follows_the_workspace(secretive, command):
    copy = secretive.folder / "copy"
    assert secretive.json(command, copy)["jobs"] == 6
    files = [each for each in copy.rglob("*") if not each.is_dir()]
    assert not any(each.is_symlink() for each in files)
    held = b"".join(each.read_bytes() for each in files)
    assert b"public\n" in held and b"SECRET" not in held and bytes(secretive.folder) not in held

    (copy / "CNAME").write_text("mine")
    assert secretive.json(command, copy) == {"directory": str(copy), "jobs": 6, "copied": 0, "removed": 0}
    gone = secretive.runs()[0]["id"]
    assert list(copy.rglob(gone))
    secretive("run", "remove", gone, "--yes")
    assert secretive.json(command, copy)["jobs"] == 4
    assert not list(copy.rglob(gone)) and (copy / "CNAME").exists()


def test_a_synced_copy_is_served_as_its_original_is_and_can_run_nothing(secretive):
    copy = Workspace(secretive.program, secretive.folder)
    copy.path, copy.started = secretive.folder / "copy", secretive.started
    secretive("sync", copy.path)
    original, client = (serve(each, "--read-only", env={"TMPDIR": str(each.folder)})
                        for each in (secretive, copy))
    run = secretive.runs()[0]["id"]
    for path in ["status", "simulators", "analyzers", "hosts", "runs", "analyses?analyzer=ana", "sets",
                 f"runs/{run}/files", "aggregates?by=p.x&values=r.x"]:
        ours, theirs = (json.loads(each.fetch("GET", "api/" + path).body, object_hook=filled)
                        for each in (client, original))
        assert ours == theirs and "error" not in ours, path
    assert "read-only copy" in copy("serve", "--port", 0, status=2).stderr

    events = client.events()
    secretive("sweep", "sim", "x=5")
    secretive("sync", copy.path)
    first(events, "status", lambda status: status["total"] == 5)


def test_an_export_names_no_file_that_a_web_server_would_run(secretive):
    secretive.simulator("true", name="other")
    secretive("sweep", "other")
    Path(secretive.runs("sim")[0]["directory"], ".htaccess").write_text("AddHandler cgi-script .txt")
    site = secretive.folder / "site"
    assert secretive.json("export", site, "--simulator", "sim")["jobs"] == 6
    assert {each.suffix for each in site.glob("*/**/*") if each.is_file()} == {".txt", ".json", ".csv"}
    assert '"other"' not in (site / "data.json").read_text()


@pytest.mark.parametrize("command, other", [("sync", "export"), ("export", "backup")])
def test_a_folder_that_is_in_use_for_something_else_is_left_alone(workspace, command, other):
    workspace.simulator("true")
    workspace(other, "taken")
    for folder in "taken", ".", "shoal-data/inner":
        workspace(command, folder, status=2)
