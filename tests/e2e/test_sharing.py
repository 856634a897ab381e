"""The access levels of `shoal serve`."""
import io
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from balancing import wait_for
from campaigns import HELD, Workspace
from serving import first, path_of, serve


def fingerprint(folder):
    return {each: (each.lstat().st_mtime_ns, each.lstat().st_size) for each in [folder, *folder.rglob("*")]}


def refused(client):
    """The names of the routes that it may not call. The others get a key that they refuse."""
    return {route["name"] for route in client.get("api")["routes"]
            if client.status(route["method"], path_of(route) + "?no_such_key") == 403}


@pytest.fixture
def share(workspace):
    """Serves read-only, with the private copies in the test's own folder."""
    scratch = workspace.folder / "scratch"
    scratch.mkdir()
    return lambda *flags, of=workspace: serve(of, "--read-only", *flags, env={"TMPDIR": str(scratch)})


def test_a_read_only_server_refuses_every_change_and_touches_nothing(workspace, share):
    workspace.simulator("true")
    workspace("sweep", "sim")
    workspace("host", "edit", "localhost", "--status", "disabled")
    workspace("sweep", "sim", "x=2", "--detach")
    workspace.kill_owner()  # The last changes are now only in SQLite's log.
    wait_for(lambda: not any(workspace.path.glob("hosts/*/lanes/*")))  # An idle lane tidies up as it ends.
    before = fingerprint(workspace.path)
    client = share("--public")
    assert client.prefix == "/" and client.get("api")["access"] == "read"
    status = client.get("api/status")
    assert (status["finished"], status["created"]) == (1, 1)
    routes = client.get("api")["routes"]
    assert refused(client) == {each["name"] for each in routes if each["privilege"] != "read"}
    assert refused(client) >= {each["name"] for each in routes if each["method"] != "GET"} | {
        "host_queue", "owner_log", "show_settings"}
    assert subprocess.run(["pgrep", "-P", str(client.process.pid)]).returncode == 1
    client.process.terminate()
    assert client.process.wait(timeout=30) == 0
    assert fingerprint(workspace.path) == before and not os.listdir(workspace.folder / "scratch")


def test_a_read_only_server_follows_the_work_as_owners_come_and_go(workspace, share):
    workspace.environment["SHOAL_IDLE_SECONDS"] = "0.3"
    workspace.simulator("echo so far; " + HELD)
    workspace("stop")
    client = share()
    events = client.events()
    assert first(events, "status")["total"] == 0
    workspace("sweep", "sim", "--detach")
    first(events, "status", lambda status: status["running"] == 1)
    (run,) = client.get("api/runs")["items"]
    wait_for(lambda: client.get(f"api/runs/{run['id']}/log")["stdout"] == "so far\n")
    assert b",running," in client.fetch("GET", "api/results").body
    workspace.release()
    wait_for(lambda: not workspace.owner())  # An open page does not keep it.
    wait_for(lambda: client.get("api/status")["finished"] == 1)
    assert client.status("GET", "/api/status") == 403


def test_a_copy_and_a_backup_are_served_with_their_own_files(workspace, share):
    workspace.simulator("echo original > note.txt")
    workspace("sweep", "sim")
    (run,) = workspace.runs()
    workspace("backup", "backup")
    workspace("stop")
    shutil.copytree(workspace.path, workspace.folder / "copy", symlinks=True)
    Path(run["directory"], "note.txt").write_text("changed since")
    for name in "copy", "backup":
        other = Workspace(workspace.program, workspace.folder)
        other.path, other.started = workspace.folder / name, workspace.started
        assert share(of=other).fetch("GET", f"api/runs/{run['id']}/files/note.txt").body == b"original\n"


@pytest.mark.parametrize("beside_owner", [True, False])
def test_a_reader_sees_no_secret(workspace, share, beside_owner):
    workspace.add("host", name="far", ssh="SECRET", scheduler="slurm", setup="SECRET", status="disabled",
                  work_base_dir="/SECRET", host_parameters={"account": "SECRET"})
    workspace.simulator("echo SECRET >&2; echo public; test $(grep -c 2, _input.json) = 0; exit $?",
                        pre_process_script="true SECRET", local_pre_process_script="true SECRET",
                        print_version_command="true SECRET")
    workspace.add("analyzer", name="ana", simulator="sim", type="on_run", command="false SECRET")
    workspace("sweep", "sim", "x=1,2", status=None)
    workspace("analyze", "ana", status=None)
    workspace("sweep", "sim", "x=3", "--host", "far", "--detach")
    workspace("settings", "--notification-level", 0, "--webhook-url", "http://127.0.0.1:1/SECRET")
    secrets = ["SECRET", str(workspace.folder), workspace.owner()["token"],
               '"hostname":"' + os.uname().nodename]
    runs = workspace.runs()
    records = {"runs": [run["id"] for run in runs], "sets": [run["set_id"] for run in runs],
               "analyses": [each["id"] for each in workspace.json("analysis", "list", "ana")["items"]],
               "simulators": ["sim"], "analyzers": ["ana"], "hosts": ["far", "localhost"]}
    if not beside_owner:
        workspace("stop")
    client = share()
    files = {each.name for each in Path(runs[0]["directory"]).iterdir()}
    seen = b""
    for route in client.get("api")["routes"]:
        if route["method"] != "GET" or route["name"] in ("events", "page"):
            continue
        query = {"list_analyses": "?analyzer=ana", "set_archive": "?file=_stderr.txt"}.get(route["name"], "")
        for record in records.get((route["path"] + "//").split("/")[2], ["x"]):
            for file in files if "{path}" in route["path"] else [""]:
                response = client.fetch("GET", path_of(route, id=record, name=record, path=file) + query)
                assert response.status < 500, route
                if response.getheader("Content-Type") == "application/gzip":
                    with tarfile.open(fileobj=io.BytesIO(response.body)) as archive:
                        seen += b"".join(archive.extractfile(each).read() for each in archive
                                         if each.isfile())
                seen += response.body
    assert b'"stdout":"public' in seen and b'"name":"far"' in seen
    assert [secret for secret in secrets if secret.encode() in seen] == []
    assert first(client.events(), "status")["troubles"] == []
    assert client.status("GET", "api/results?provenance") == 403


def test_the_middle_level_runs_work_but_changes_no_command(workspace):
    workspace.simulator("true", parameters={"text": "a"}, support_input_json=False)
    workspace.add("host", name="far", scheduler="slurm", status="disabled", setup="export KEY=SECRET")
    client = serve(workspace, "--access", "run")
    assert client.get("api")["access"] == "run" and workspace.owner()["token"] not in client.url
    denied = refused(client)
    assert denied == {each["name"] for each in client.get("api")["routes"] if each["privilege"] == "manage"}
    assert denied >= {f"{verb}_{noun}" for verb in ["add", "edit", "remove"]
                      for noun in ["simulator", "analyzer", "host", "group"]} | {"back_up", "edit_settings"}
    assert b"SECRET" not in client.fetch("GET", "api/hosts").body

    planted = workspace.folder / "planted"
    client("POST", "api/sweeps", {"values": {"text": [f"$(touch {planted})", f"'; touch {planted} #"]}})
    client("POST", "api/filters", {"name": "mine", "where": ["p.text=a"]})
    workspace("wait")
    assert client.get("api/status")["finished"] == 2 and not planted.exists()
    for path in "sweeps", "analyses", "runs/edit", "runs/retry", "runs/redo":
        for given in [{"options": "--wrap=id"}, {"options": "script.sh"}, {"partition": "a;id"},
                      {"account": "$(id)"}, {"qos": "-x"}]:
            assert client.status("POST", "api/" + path, {"host": "far", "host_parameters": given}) == 403
    client("POST", "api/sweeps",
           {"host": "far", "host_parameters": {"partition": "short", "walltime": "1:00:00"}})

    assert "sweep, through the shared URL" in (workspace.path / "owner.log").read_text()
    workspace("simulator", "edit", "sim", "--command", "false")  # The owner's commands keep all rights.
    assert client.get("api/simulators/sim")["command"] == "false"


def test_a_guest_searches_text_only_with_cheap_patterns(workspace, share):
    workspace.simulator("true", parameters={"text": "f(x)"})
    workspace("sweep", "sim")
    client = share()
    assert len(client("GET", "api/runs", {"where": [r"text~^f\(.+\)$|^g"]})["items"]) == 1
    for pattern in ["(a{9}){9}", "a+++", r"\b\b", "^" * 9, "a" * 201]:
        assert b"shared URL" in client.fetch("GET", "api/runs", {"where": "text~" + pattern}).body


def test_without_a_token_other_sites_and_names_are_still_refused(workspace, share):
    workspace.simulator("true")
    client = share("--public", "--public-url", "https://Lab.example:443/shoal/")
    for headers in [{}, {"Host": "localhost:8000", "Origin": "http://localhost:8000"},  # As through a tunnel.
                    {"Host": "lab.example"}, {"Origin": "https://lab.example"},
                    {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}]:
        assert client.status("GET", "api/status", headers=headers) == 200, headers
        assert client.status("GET", "/shoal/api/status", headers=headers) == 200, headers
    for headers in [{"Host": "site.example"}, {"Host": "site.example", "Origin": "http://site.example"},
                    {"Host": "lab.example.site.example"}, {"X-Forwarded-Host": "site.example"},
                    {"Origin": "https://site.example"}, {"Origin": "https://lab.example:8443"},
                    {"Origin": "null"},
                    {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}]:
        assert client.status("GET", "api/status", headers=headers) == 403, headers


def test_a_token_of_your_own_outlasts_a_restart_and_reaches_no_run(workspace):
    workspace.simulator("env > environment.txt")
    token = "my-own-token-for-this-test"
    client = serve(workspace, env={"SHOAL_SERVE_TOKEN": token})
    assert client.prefix == "/t/$SHOAL_SERVE_TOKEN/"
    assert "differs" not in workspace("sweep", "sim").stderr
    response = client.fetch("GET", f"/t/{token}/api/runs/{workspace.runs()[0]['id']}/files/environment.txt")
    assert b"PATH=" in response.body and token.encode() not in response.body


@pytest.mark.parametrize("flags, cause", [
    (["--public"], "--public needs --read-only"),
    (["--public", "--access", "run"], "--public needs --read-only"),
    (["--access", "all"], "read, run or manage"),
    (["--read-only", "--access", "run"], "either"),
    (["--read-only"], "no workspace"),
    (["--public-url", "lab.example"], "--public-url must be like")])
def test_a_wrong_offer_is_refused(workspace, flags, cause):
    assert cause in workspace("serve", "--port", 0, *flags, status=2).stderr
