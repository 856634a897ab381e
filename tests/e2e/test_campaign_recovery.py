"""Campaigns on this machine that meet a killed owner, a full disk or a hostile archive."""
import io
import os
import shutil
import signal
import tarfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

from balancing import wait_for
from conftest import PROGRAM
from namespaces import Network
from tally import THIRD_HANGS, Tally, kill_at_random, workspace_on


@pytest.mark.parametrize("kills", [8, pytest.param(100, marks=pytest.mark.long)])
def test_each_run_ends_once_whenever_the_owner_is_killed(workspace, kills):
    workspace.add("host", name="apart", ssh="", work_base_dir=str(workspace.folder / "work"))
    tally = Tally(workspace, "sleep 0.02")
    tally.check(kill_at_random(workspace, kills, ["localhost", "apart"]))
    assert list((workspace.folder / "work").glob("[0-9a-f]*")) == []


def test_runs_go_on_while_no_process_owns_the_workspace(workspace):
    tally = Tally(workspace, f"until [ -e {workspace.folder}/go ]; do sleep 0.02; done")
    workspace("sweep", "sim", "x=1:4:1", "--jobs", 2, "--detach")
    wait_for(lambda: len(tally.begun()) == 2)
    assert workspace.kill_owner()
    workspace.release()
    wait_for(lambda: len(list(workspace.path.rglob("_status.json"))) == 4)
    assert not workspace.owner()
    tally.check(4)


def processes_marked(mark):
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if f"MARK={mark}".encode() in environment.read_bytes().split(b"\0"):
                found.append(int(environment.parent.name))
    return found


def test_only_the_run_in_progress_is_repeated_when_all_processes_die_at_once(workspace):
    workspace.environment["MARK"] = str(workspace.path)  # The owner, its workers and their runs inherit it.
    tally = Tally(workspace, THIRD_HANGS)
    workspace("sweep", "sim", "x=1:8:1", "--jobs", 1, "--detach")
    wait_for(lambda: len(tally.begun()) == 3)
    for ending in (signal.SIGSTOP, signal.SIGSTOP, signal.SIGKILL):
        for process in processes_marked(workspace.path):
            with suppress(ProcessLookupError):
                os.kill(process, ending)
    wait_for(lambda: not workspace.owner())
    tally.check(8, repeated=[list(tally.begun())[2]])


def test_an_archive_from_a_host_writes_nothing_outside_its_folder(workspace):
    folder = workspace.folder
    with tarfile.open(folder / "odd.tar", "w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(folder)
        archive.addfile(link)
        for name in ["link/escaped", f"{folder}/escaped", *("../" * up + "escaped" for up in range(1, 5))]:
            archive.addfile(tarfile.TarInfo(name), io.BytesIO())
    (folder / "bin").mkdir()
    (folder / "bin/tar").touch(0o755)
    (folder / "bin/tar").write_text(f"""#!/bin/sh
case "$*" in -cf*/dev/null*) cat {folder}/odd.tar 2>/dev/null && exit; esac
exec {shutil.which("tar")} "$@"\n""")
    workspace.environment["PATH"] = f"{folder}/bin:{workspace.environment['PATH']}"
    workspace.add("host", name="apart", ssh="", work_base_dir=str(folder / "work"))
    tally = Tally(workspace)
    workspace("sweep", "sim", "--host", "apart", "--detach")
    wait_for(lambda: "tar" in str(workspace.json("status")["troubles"]))
    (folder / "odd.tar").unlink()
    tally.check(1)
    assert list(folder.rglob("escaped")) == []


class SmallDisk:
    """A file system of 16 MB at `path`, which only `machine` sees."""

    def __init__(self, machine, path):
        self.machine, self.path = machine, path
        path.mkdir()
        machine.run("mount", "-t", "tmpfs", "-o", "size=16m", "none", path)

    def fill(self):
        self.machine.run("sh", "-c", f"! cat /dev/zero >> {self.path}/filler")

    def free(self):
        self.machine.run("rm", self.path / "filler")


@pytest.fixture
def disk(tmp_path):
    with Network(tmp_path) as network:
        yield SmallDisk(network.machine("laptop"), tmp_path / "disk")


@pytest.mark.system
@pytest.mark.parametrize("full", ["workspace", "host", "both"])
def test_work_resumes_after_a_full_disk(disk, tmp_path, full):
    with workspace_on(disk.machine, PROGRAM, tmp_path) as workspace:
        if full != "host":
            workspace.path = disk.path / "shoal-data"
        work = {"workspace": tmp_path / "work", "host": disk.path / "work", "both": ""}[full]
        workspace.add("host", name="small", ssh="", work_base_dir=str(work), max_num_jobs=2)
        tally = Tally(workspace, f"until [ -e {tmp_path}/go ]; do sleep 0.02; done")
        workspace("sweep", "sim", "x=1:20:1", "--host", "small", "--detach")
        workspace.wait_for_state("running", 2)
        interrupted = list(tally.begun())
        disk.fill()
        workspace.release()
        wait_for(lambda: workspace.json("status")["troubles"])
        time.sleep(1)
        assert workspace.json("status")["failed"] == 0
        disk.free()
        # Where they work on the full disk, the two that could not write their result have none to lose.
        tally.check(20, repeated=[] if full == "workspace" else interrupted)
        workspace("stop")
