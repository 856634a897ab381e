"""Packs and their recovery, from a laptop through a real sshd and a real Slurm."""
import json
import os
import re
import shutil
import signal
import time
from collections import Counter
from contextlib import suppress

import pytest

from balancing import wait_for
from conftest import PROGRAM
from tally import THIRD_HANGS, Tally, kill_at_random, workspace_on

pytestmark = pytest.mark.system


@pytest.fixture
def laptop(testbed, tmp_path):
    with workspace_on(testbed.laptop, PROGRAM, tmp_path) as workspace:
        workspace.add("host", name="cluster", scheduler="slurm", work_base_dir=str(tmp_path / "work"))
        yield workspace
    testbed.clear_queue()


def held(laptop):
    return f"until [ -e {laptop.folder}/go ]; do sleep 0.05; done"


def sweep(laptop, runs, *options, **parameters):
    if parameters:
        laptop("host", "edit", "cluster", "-", input=json.dumps({"host_parameters": parameters}))
    laptop("sweep", "sim", "--runs", runs, "--host", "cluster", "--detach", *options)


def cut_ssh(testbed):
    """Stops the server, and breaks the connections that it has made."""
    testbed.stop_daemon(testbed.login, "sshd")
    for session in re.findall(r'"sshd[^"]*",pid=(\d+)', testbed.login.run("ss", "-Htnp", "sport = 22")):
        with suppress(ProcessLookupError):
            os.kill(int(session), signal.SIGKILL)


def packs_of(runs):
    return sorted(Counter(run["job_id"] for run in runs).values())


def test_short_runs_share_few_jobs_and_leave_nothing_behind(laptop):
    tally = Tally(laptop)
    sweep(laptop, 160)
    assert len(packs_of(tally.check(160))) <= 16
    sweep(laptop, 400)
    assert packs_of(tally.check(400))[-1] >= 120
    wait_for(lambda: laptop("status") and not list((laptop.folder / "work").glob(".shoal-*/*/*")))
    assert list((laptop.folder / "work").glob("[0-9a-f]*")) == []


def test_a_pack_uses_its_cores_and_goes_on_while_the_laptop_is_away(laptop, testbed):
    tally = Tally(laptop, held(laptop))
    sweep(laptop, 12, "--pack", 12, cores="3")
    wait_for(lambda: len(tally.begun()) == 3)
    assert testbed.login.run("squeue", "-h", "-o", "%C") == "3\n"
    assert laptop.kill_owner()
    laptop.release()
    wait_for(lambda: not testbed.jobs())
    assert len(tally.begun()) == 12
    assert packs_of(tally.check(12)) == [12]


def test_a_pack_begins_no_run_that_would_meet_its_wall_time(laptop):
    tally = Tally(laptop, "sleep 1")
    sweep(laptop, 3, "--pack", 3, walltime="0:00:04")
    assert len(packs_of(tally.check(3))) > 1


def test_an_allocation_that_is_ended_costs_only_the_run_in_progress(laptop, testbed):
    tally = Tally(laptop, THIRD_HANGS)
    sweep(laptop, 6, "--pack", 6)
    wait_for(lambda: len(tally.begun()) == 3)
    interrupted = list(tally.begun())[2]
    testbed.login.run("scancel", *testbed.jobs())
    assert len(packs_of(tally.check(6, repeated=[interrupted]))) > 1


def test_a_job_that_is_submitted_twice_runs_nothing_twice(laptop, testbed):
    tally = Tally(laptop, held(laptop))
    sweep(laptop, 6, "--pack", 6)
    wait_for(tally.begun)
    (script,) = (laptop.folder / "work").glob(".shoal-*/queue/*.job")
    testbed.login.run("sbatch", "--array=1", "--output=/dev/null", script)
    wait_for(lambda: len(tally.begun()) == 2)
    laptop.release()
    tally.check(6)


def test_a_run_goes_on_although_the_scheduler_says_that_its_job_has_ended(laptop, testbed):
    liar = laptop.folder / "bin/squeue"
    liar.parent.mkdir()
    liar.touch(0o755)
    liar.write_text(f'#!/bin/sh\n[ -e {laptop.folder}/lie ] || exec {shutil.which("squeue")} "$@"\n')
    testbed.add_to_profile(liar.parent)
    tally = Tally(laptop, f"[ $(wc -l < $tally) != 1 ] || {held(laptop)}")
    sweep(laptop, 2, "--pack", 2)
    laptop.wait_for_state("running", 1)
    (laptop.folder / "lie").touch()
    laptop.wait_for_state("finished", 1)  # The one that had not begun has moved to another job.
    (laptop.folder / "lie").unlink()
    assert laptop.json("status")["running"] == 1
    laptop.release()
    tally.check(2)


def test_the_pre_process_script_runs_on_the_login_node(laptop):
    laptop.simulator("hostname", pre_process_script="hostname; ! grep -q '\"x\": *2' _input.json")
    laptop("sweep", "sim", "x=1,2", "--host", "cluster", "--pack", 2, status=1)
    good, bad = sorted(laptop.runs(), key=lambda run: run["parameters"]["x"])
    assert laptop("logs", good["id"]).stdout.split() == ["login", good["hostname"]]
    assert good["hostname"].startswith("node")
    assert bad["status"] == "failed" and "pre-process" in bad["error"]


def test_a_refusal_fails_the_runs_in_the_schedulers_words(laptop):
    Tally(laptop)
    sweep(laptop, 2, partition="nowhere")
    laptop("wait", status=None)
    assert [(run["status"], "nowhere" in run["error"]) for run in laptop.runs()] == [("failed", True)] * 2
    assert "\n" not in laptop.runs()[0]["error"]


@pytest.mark.parametrize("partition, begun", [("main", 1), ("closed", 0)])
def test_cancelling_empties_the_queue(laptop, testbed, partition, begun):
    tally = Tally(laptop, held(laptop))
    sweep(laptop, 4, "--pack", 4, partition=partition)
    wait_for(lambda: testbed.jobs() and len(tally.begun()) == begun)
    if not begun:
        wait_for(lambda: "waits: PartitionDown" in str(laptop.json("status")["troubles"]))
    laptop("cancel", "sim")
    wait_for(lambda: not testbed.jobs())
    laptop.wait_for_state("cancelled", 4)
    assert len(tally.begun()) == begun


def test_runs_outlast_a_cut_connection_and_a_silent_controller(laptop, testbed):
    tally = Tally(laptop, held(laptop))
    sweep(laptop, 8, "--pack", 4)
    laptop.wait_for_state("running", 2)
    cut_ssh(testbed)
    testbed.stop_daemon(testbed.login, "slurmctld")
    try:
        wait_for(lambda: laptop.json("status")["troubles"])
        laptop.release()
        wait_for(lambda: len(tally.begun()) == 8)
        sweep(laptop, 12, "--pack", 4)
        assert laptop.json("status")["failed"] == 0
    finally:
        testbed.start_sshd(testbed.login)
        try:
            laptop.wait_for_state("finished", 8)
        finally:
            testbed.start_controller()
    assert packs_of(tally.check(12)) == [4, 4, 4]


@pytest.mark.long
def test_each_run_ends_once_through_kills_and_cuts(laptop, testbed):
    laptop.add("host", name="plain", ssh="cluster", work_base_dir=str(laptop.folder / "work"))
    tally = Tally(laptop, "sleep 0.02")
    events = {20: lambda: cut_ssh(testbed),
              26: lambda: testbed.start_sshd(testbed.login),
              50: lambda: testbed.stop_daemon(testbed.login, "slurmctld"),
              58: testbed.start_controller}

    def meanwhile(kill):
        if kill in events:
            time.sleep(0.3)
            events[kill]()
    tally.check(kill_at_random(laptop, 100, ["cluster", "plain", "localhost"], meanwhile))
