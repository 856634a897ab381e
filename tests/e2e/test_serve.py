"""The page, the events and the files that `shoal serve` sends."""
import gzip
import io
import os
import tarfile
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import quote

import pytest

from balancing import wait_for
from campaigns import HELD
from serving import first, serve

SECRET = "not for the web"


@pytest.fixture
def run(workspace):
    """A served workspace with one finished run: the client, the run's path in the API, and its directory."""
    (workspace.folder / "secret.txt").write_text(SECRET)
    workspace.simulator("echo out; mkdir sub; echo 12345 > sub/a.txt")
    client = serve(workspace)
    workspace("sweep", "sim")
    (record,) = workspace.runs()
    return client, f"api/runs/{record['id']}", Path(record["directory"])


def members(response):
    with tarfile.open(fileobj=io.BytesIO(response.body), mode="r:gz") as archive:
        return {each.name.partition("/")[2]: archive.extractfile(each).read()
                for each in archive if not each.isdir()}


def test_the_url_opens_the_page_which_keeps_its_token_to_itself(workspace):
    client = serve(workspace)
    page = client.fetch("GET", "")
    assert page.body.startswith(b"<!doctype html>")
    assert b"default-src 'none'; script-src 'sha256-" in page.body
    assert page.getheader("Referrer-Policy") == "no-referrer"
    assert page.getheader("Content-Security-Policy") == "frame-ancestors 'none'"
    packed = client.fetch("GET", "", headers={"Accept-Encoding": "gzip, br"})
    assert gzip.decompress(packed.body) == page.body
    assert client.status("GET", "", headers={"If-None-Match": page.getheader("ETag")}) == 304
    moved = client.fetch("GET", client.prefix[:-1])
    assert (moved.status, moved.getheader("Location")) == (307, f"./{client.prefix.split('/')[2]}/")


def test_events_follow_a_sweep_and_cost_no_thread_each(workspace):
    workspace.simulator(HELD)
    client = serve(workspace)
    events = client.events()
    before = first(events, "status")
    threads = len(os.listdir(f"/proc/{client.process.pid}/task"))
    others = [client.events() for _ in range(40)]
    assert all(first(each, "status")["total"] == 0 for each in others)
    assert len(os.listdir(f"/proc/{client.process.pid}/task")) < threads + 10

    workspace("sweep", "sim", "--detach")
    assert first(events, "status", lambda status: status["running"] == 1)["revision"] > before["revision"]
    workspace.release()
    assert all(first(each, "notification")["text"] == "sim is done: 1 finished." for each in others)
    workspace("stop")
    assert client.process.wait(timeout=30) == 0


def test_a_shared_reply_goes_only_to_who_takes_a_stale_one_and_never_past_a_change(workspace):
    workspace.simulator("true")
    client = serve(workspace, "--access", "run")
    stale = {"Cache-Control": "max-stale"}
    assert client.get("api/status", headers=stale)["total"] == 0
    client("POST", "api/sweeps", {"simulator": "sim"})
    assert client.get("api/status", headers=stale)["total"] == 1
    workspace("sweep", "sim", "x=2")
    assert client.get("api/status")["total"] == 2
    first(client.events(), "status", lambda status: status["total"] == 2)
    assert client.get("api/status", headers=stale)["total"] == 2


def test_files_are_listed_in_pages_and_come_singly_in_part_or_as_an_archive(run):
    client, path, directory = run
    large = os.urandom(3 << 20)
    (directory / "sub" / 'é "#?%\n.bin').write_bytes(large)
    (directory / "sub.txt").symlink_to("sub/../sub/a.txt")
    listed, after = [], ""
    while after is not None:
        page = client.get(f"{path}/files?limit=2&after={quote(after)}")
        listed, after = listed + page["items"], page["next"]
    on_disk = {str(each.relative_to(directory)): each for each in directory.rglob("*")}
    assert sorted(each["path"] for each in listed) == sorted(on_disk)
    contents = {name: file.read_bytes() for name, file in on_disk.items() if file.is_file()}
    assert {each["path"]: each["size"] for each in listed if not each["directory"]} == {
        name: len(content) for name, content in contents.items()}
    assert {name: client.fetch("GET", f"{path}/files/{quote(name)}").body for name in contents} == contents
    assert members(client.fetch("GET", path + "/archive")) == contents

    for wanted, part in [("1-2", b"23"), ("4-", b"5\n"), ("-3", b"45\n"), ("2-99", b"345\n")]:
        response = client.fetch("GET", path + "/files/sub/a.txt", headers={"Range": "bytes=" + wanted})
        assert (response.status, response.body) == (206, part)
    known = {"If-None-Match": response.getheader("ETag")}
    assert client.status("GET", path + "/files/sub/a.txt", headers=known) == 304
    (directory / "sub" / "a.txt").write_text("changed")
    assert client.fetch("GET", path + "/files/sub/a.txt", headers=known).body == b"changed"


def test_one_file_of_each_run_of_a_set_comes_as_an_archive(run, workspace):
    client, _, directory = run
    workspace("sweep", "sim", "--runs", 3)
    path = f"api/sets/{directory.parent.name}/archive?file="
    assert members(client.fetch("GET", path + "sub/a.txt")) == {
        each["id"] + "/a.txt": b"12345\n" for each in workspace.runs()}
    assert client.status("GET", path + "nothing") == client.status("GET", path + "../_parameters.json") == 404


def test_a_running_job_shows_its_files_and_its_host_its_queue(workspace):
    workspace.simulator("echo so far | tee progress.txt; " + HELD)
    client = serve(workspace)
    workspace("sweep", "sim", "--detach")
    path = "api/runs/" + workspace.runs()[0]["id"]
    wait_for(lambda: client.fetch("GET", path + "/files/progress.txt").body == b"so far\n")
    wait_for(lambda: client.get(path + "/log")["stdout"] == "so far\n")
    assert "bash" in client.get("api/hosts/localhost/queue")["text"]
    assert f"process {client.process.pid} owns" in client.get("api/log")["text"]


def test_no_path_or_link_leads_out_of_a_runs_directory(run, workspace):
    client, path, directory = run
    secret = workspace.folder / "secret.txt"
    climb = os.path.relpath(secret, directory)
    (directory / "_stdout.txt").unlink()
    for name, target in {"absolute": secret, "relative": climb, "folder": secret.parent, "loop": "loop",
                         "_stdout.txt": secret}.items():
        (directory / name).symlink_to(target)
    os.mkfifo(directory / "pipe")
    for name in [climb, quote(climb, safe=""), climb.replace(".", "%2e"), quote(str(secret), safe=""),
                 "sub/../" + climb, "absolute", "relative", "folder/secret.txt", "loop", "pipe", "sub",
                 "sub/a.txt%00", "../_parameters.json", "a" * 5000]:
        assert client.status("GET", f"{path}/files/{name}") in (400, 404), name
    assert client.get(path + "/log")["stdout"] == ""
    assert SECRET.encode() not in members(client.fetch("GET", path + "/archive")).values()
    listed = {each["path"] for each in client.get(path + "/files")["items"]}
    assert not listed & {"absolute", "folder", "pipe"}

    directory.rename(directory.with_name("gone"))
    directory.symlink_to(secret.parent)
    assert client.status("GET", path + "/files/secret.txt") == 404
    assert client.get(path + "/files")["items"] == []


def test_a_folder_that_keeps_turning_into_a_link_leaks_nothing(run, workspace):
    client, path, directory = run
    (directory / "sub" / "secret.txt").write_text("harmless")
    (directory / "link").symlink_to(workspace.folder)
    done = threading.Event()

    def swap():
        while not done.is_set():
            for name in "sub", "link":
                os.rename(directory / name, directory / "turning")
                os.rename(directory / "turning", directory / name)
    swapper = threading.Thread(target=swap)
    with ExitStack() as stack:
        swapper.start()
        stack.callback(swapper.join)
        stack.callback(done.set)
        bodies = {client.fetch("GET", path + "/files/turning/secret.txt").body for _ in range(100)}
    assert SECRET.encode() not in bodies


def test_what_a_browser_could_run_is_sandboxed_or_only_saved(run):
    client, path, directory = run
    for name, shown in [("a.html", True), ("a.SVG", True), ("a.png", True), ("a.pdf", False), ("a.js", False),
                        ("a.xhtml", False), ("a", False)]:
        (directory / name).write_text("<script>fetch('../../../status')</script>")
        response = client.fetch("GET", f"{path}/files/{name}")
        assert response.getheader("Content-Security-Policy").startswith("sandbox; default-src 'none';")
        assert response.getheader("X-Content-Type-Options") == "nosniff"
        assert (response.getheader("Content-Disposition") is None) == shown


def test_a_stalled_download_holds_up_nothing(run):
    client, path, directory = run
    with open(directory / "huge", "wb") as huge:
        huge.truncate(1 << 36)
    with closing(client.send("GET", path + "/files/huge")) as stalled:
        assert stalled.getresponse().getheader("Content-Length") == str(1 << 36)
        assert client.get("api/status")["finished"] == 1


def test_no_cell_of_a_table_is_a_formula(workspace):
    workspace.simulator("""echo '{"=key": "@SUM(A1)", "n": -1}' > _output.json""",
                        parameters={"text": "=1+1"},
                        print_version_command="echo +cmd")
    client = serve(workspace)
    workspace("sweep", "sim")
    header, row = client.fetch("GET", "api/results?provenance").body.decode().splitlines()
    assert all(f'"\'{text}"' in row.split(",") for text in ["=1+1", "@SUM(A1)", "+cmd"])
    assert "-1" in row.split(",") and "r.=key" in header
