"""Pools on a real Slurm, with the balancer on the login node or in a job."""
import json
import os
import shlex
import shutil
import signal
import stat
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest

from balancing import DOUBLED, SERVER, evaluation, reply_to, wait_for
from conftest import PROGRAM

pytestmark = pytest.mark.system

BALANCE = [PROGRAM, "balance", "--port", 0, "--scheduler", "slurm"]
OWN_SERVER = PROGRAM.parent / "tests" / "own_server"


@pytest.fixture
def slurm(testbed, start_on):
    return lambda *arguments, **options: start_on(testbed.login, *BALANCE, *arguments, **options)


def environment_of(pid):
    entries = Path(f"/proc/{pid}/environ").read_text().split("\0")
    return dict(entry.split("=", 1) for entry in entries if "=" in entry)


def job_of(event):
    return "{SLURM_ARRAY_JOB_ID}_{SLURM_ARRAY_TASK_ID}".format(**environment_of(event["pid"]))


def failure_of(pool):
    assert pool.process.wait(timeout=30) == 2
    return pool.log.read_text()


def use_at_once(pool, count):
    """Returns the servers that held `count` requests at the same time."""
    calls = [pool.begin(until="go") for _ in range(count)]
    busy = pool.wait_for_events("start", count)
    (pool.folder / "go").touch()
    assert [reply_to(call) for call in calls] == [DOUBLED] * count
    return busy


def test_twelve_servers_are_one_array_that_is_asked_about_as_one(slurm, testbed, tmp_path, monkeypatch):
    spy = tmp_path / "spy" / "squeue"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho >>{tmp_path}/polls\nexec {shutil.which("squeue")} "$@"\n')
    spy.chmod(0o755)
    began = time.monotonic()
    with monkeypatch.context() as patch:
        patch.setenv("PATH", f"{spy.parent}:{os.environ['PATH']}")
        patch.setenv("SQUEUE_PARTITION", "closed")
        pool = slurm("--servers", 12, "--threads", 2, "--", *SERVER)
    jobs = {job_of(event) for event in use_at_once(pool, 12)}
    assert len(jobs) == 12 and len({job.split("_")[0] for job in jobs}) == 1
    assert testbed.login.run("squeue", "-h", "-o", "%N").split().count("node1") in range(4, 9)
    assert pool.evaluate(describe=True)[1]["threads"] == "2"

    wait_for((tmp_path / "polls").exists)
    assert len((tmp_path / "polls").read_text()) <= (time.monotonic() - began) / 2
    assert testbed.jobs() == sorted(jobs)
    assert {log.stem for log in (tmp_path / "shoal-logs").iterdir()} == jobs


def test_a_task_that_never_starts_holds_up_no_other(slurm, testbed):
    pool = slurm("--servers", 3, "--option=--hold", "--", *SERVER, wait=False)
    wait_for(lambda: "3 jobs wait in the queue of Slurm (JobHeldUser)" in pool.log.read_text())
    first, *others = testbed.jobs()
    testbed.login.run("scontrol", "release", ",".join(others))
    pool.wait_until_ready()
    assert sorted(map(job_of, use_at_once(pool, 2))) == others
    assert testbed.jobs("PENDING") == [first]


def test_a_refusal_is_reported_in_slurms_words(slurm, tmp_path):
    pool = slurm("--option=--partition=nonesuch", "--", *SERVER, wait=False)
    assert "sbatch: error: invalid partition specified: nonesuch" in failure_of(pool)
    assert not list(tmp_path.glob(".shoal-pool-*"))


def test_options_that_were_joined_are_pointed_out(slurm):
    pool = slurm("--option=-p main", "--", *SERVER, wait=False)
    assert '"-p main" is passed as one argument' in failure_of(pool)


def test_a_models_exception_comes_from_the_jobs_log(slurm):
    message = slurm("--", *SERVER).evaluate(**{"raise": True})[1]["error"]["message"]
    assert "shoal-logs/" in message and message.endswith("ZeroDivisionError in step 3")


@pytest.mark.long
def test_a_server_on_the_nodes_loopback_is_told_why_it_is_not_heard(slurm):
    pool = slurm("--start-timeout", 9, "--", "env", "SHOAL_LISTEN=127.0.0.1", *SERVER, wait=False)
    assert "only on 127.0.0.1; make it listen on 0.0.0.0" in failure_of(pool)


def test_a_failed_setup_is_reported_with_its_output_and_frees_the_job(slurm, testbed):
    said = failure_of(slurm("--setup", "echo no such module >&2; exit 4", "--", *SERVER, wait=False))
    assert "exited with status 4 in Slurm job" in said and "no such module" in said
    wait_for(lambda: not testbed.jobs())


def test_a_node_address_that_is_unknown_is_reported(slurm):
    pool = slurm("--node-address", "echo nowhere.invalid", "--", *SERVER, wait=False)
    assert "the name nowhere.invalid is unknown" in failure_of(pool)


def test_a_job_that_dies_before_it_can_report_is_not_awaited(slurm):
    pool = slurm("--option=--output=/no/such/folder/log", "--", *SERVER, wait=False)
    assert "ended as FAILED before it reported" in failure_of(pool)


def test_a_crashed_server_is_restarted_inside_its_job_after_its_setup(slurm, testbed, tmp_path):
    pool = slurm("--setup", "echo set up >>setups", "--", *SERVER)
    jobs = testbed.jobs()
    assert pool.evaluate(crash_once=True) == DOUBLED
    assert (testbed.jobs(), (tmp_path / "setups").read_text()) == (jobs, "set up\n" * 2)
    wait_for(lambda: "is back" in pool.log.read_text())


@pytest.mark.parametrize("how", ["cancelled", "killed"])
def test_a_dead_job_is_replaced_and_its_request_retried(slurm, testbed, tmp_path, how):
    pool = slurm("--", *SERVER)
    call = pool.begin(until="go")
    [first] = pool.wait_for_events("start", 1)
    job = job_of(first)
    if how == "cancelled":
        testbed.login.run("scancel", job)
    else:  # So the agent can tell nobody.
        os.kill(int(environment_of(first["pid"])["SLURM_TASK_PID"]), signal.SIGKILL)
    assert job_of(pool.wait_for_events("start", 2)[1]) != job
    (tmp_path / "go").touch()
    assert reply_to(call) == DOUBLED
    assert not Path(f"/proc/{first['pid']}/cwd").exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_releases_running_and_waiting_jobs(slurm, testbed, tmp_path, ending):
    pool = slurm("--servers", 3, "--option=--exclusive", "--", *SERVER)
    pool.wait_for_events("listen", 2)
    assert len(testbed.jobs("PENDING")) == 1
    pool.process.send_signal(ending)
    pool.process.wait(timeout=30)
    if ending != signal.SIGKILL:
        assert not testbed.jobs("PENDING,RUNNING")
    wait_for(lambda: not testbed.jobs() and not list(tmp_path.glob(".shoal-pool-*")))
    assert len(pool.events("listen")) == 2


def test_jobs_leave_a_balancer_that_shows_no_sign_of_life(slurm, testbed):
    pool = slurm("--lease", 5, "--", *SERVER)
    pool.process.send_signal(signal.SIGSTOP)
    try:
        wait_for(lambda: not testbed.jobs())
    finally:
        pool.process.send_signal(signal.SIGCONT)
    assert pool.evaluate() == DOUBLED


@pytest.mark.long
def test_a_pool_recovers_from_the_removal_of_its_folder(slurm, testbed, tmp_path):
    pool = slurm("--", *SERVER)
    [job] = testbed.jobs()
    shutil.rmtree(*tmp_path.glob(".shoal-pool-*"))
    wait_for(lambda: job not in testbed.jobs())
    assert pool.evaluate() == DOUBLED


@pytest.mark.long
def test_an_unreachable_scheduler_changes_nothing(slurm, testbed):
    pool = slurm("--lease", 5, "--", *SERVER)
    jobs = testbed.jobs()
    testbed.stop_daemon(testbed.login, "slurmctld")
    try:
        wait_for(lambda: "Unable to contact slurm controller" in pool.log.read_text(), 90)
        assert pool.evaluate(crash_once=True) == DOUBLED
    finally:
        testbed.start_controller()
    wait_for(lambda: "in touch with the jobs again" in pool.log.read_text(), 90)
    assert (testbed.jobs(), len(pool.events("listen"))) == (jobs, 2)


@pytest.mark.long
def test_a_job_is_replaced_before_its_time_limit_and_no_solve_is_cut(slurm, testbed):
    pool = slurm("--option=--time=1", "--", *SERVER)
    [job] = testbed.jobs()
    solves = 0
    while job in testbed.jobs():
        assert pool.evaluate(tag=solves) == DOUBLED
        solves += 1
        time.sleep(0.2)
    assert job in testbed.jobs("CANCELLED,COMPLETED")
    assert pool.evaluate() == DOUBLED
    assert (len(pool.events("start")), len(pool.events("listen"))) == (solves + 1, 2)


def test_the_status_shows_each_servers_job_time_and_usage(slurm, testbed):
    pool = slurm("--option=--time=30", "--", "srun", *SERVER)

    def measured():
        [server] = json.loads(testbed.login.run(PROGRAM, "pool", "status", pool.url))["pools"][0]["servers"]
        return server["cpu_seconds"] and server["seconds_left"] and server
    server = wait_for(measured)
    assert server["place"].startswith(f"Slurm job {testbed.jobs()[0]} on node")
    assert 1700 < server["seconds_left"] <= 1802
    [listening] = pool.events("listen")
    pages = int(Path(f"/proc/{listening['pid']}/statm").read_text().split()[1])
    assert server["resident_bytes"] > pages * os.sysconf("SC_PAGESIZE")  # That and srun's.


def test_users_text_stays_text(slurm, testbed, tmp_path):
    odd = ["two words", "$(touch oops)", "`touch oops`", "it's \"so\"\\", "line\n#SBATCH --hold",
           "größe", "", "*"]
    folder = tmp_path / "50%A of $(touch oops) 'ü'"
    folder.mkdir()
    pool = slurm(f"--option=--comment={odd[1]}", "--", *SERVER, *odd, folder=folder)
    assert pool.evaluate(describe=True)[1]["words"] == odd
    assert testbed.login.run("squeue", "-h", "-o", "%k") == odd[1] + "\n"
    assert len(list((folder / "shoal-logs").iterdir())) == 1 and not list(tmp_path.rglob("oops"))


def test_our_own_server_demands_a_token_that_others_cannot_read(slurm, testbed, tmp_path):
    pool = slurm("--", OWN_SERVER)
    assert pool.evaluate() == DOUBLED
    [folder] = tmp_path.glob(".shoal-pool-*")
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    lines = (folder / "1").read_text().partition("\nend ")[0].splitlines()
    report = dict(line.split(" ", 1) for line in lines)
    [node] = [node for node in testbed.nodes if node.name == report["node"]]

    for prefix, status in (("", 403), ("/t/" + report["token"], 200)):
        direct = HTTPConnection(node.address, int(report["port"]))
        direct.request("POST", prefix + "/Evaluate", evaluation())
        assert reply_to(direct)[0] == status

    [job] = testbed.jobs()
    public = [testbed.login.run("scontrol", "show", "job", job), pool.log.read_text(),
              testbed.login.run("scontrol", "write", "batch_script", job, "-"),
              Path(report["log"]).read_text()]
    for arguments in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            public.append(arguments.read_text(errors="replace"))
    assert not any(report["token"] in text for text in public)


def test_a_balancer_in_a_job_starts_servers_that_span_nodes(testbed, start_on, tmp_path):
    rank = f'hostname >>ranks; [ "$SLURM_PROCID" != 0 ] || exec {shlex.join(SERVER)}; exec sleep 600'
    balance = [PROGRAM, "balance", "--scheduler", "slurm", "--option=--nodes=2",
               "--", "srun", "--kill-on-bad-exit", "sh", "-c", rank]
    # Inherited, these three would give the servers' srun the wrong tasks, CPUs and memory.
    outer = ["--ntasks=3", "--cpus-per-task=4", "--mem-per-cpu=100", "--nodelist=node1"]
    job = testbed.login.run("sbatch", "--parsable", *outer, "--wrap", "exec " + shlex.join(map(str, balance)),
                            cwd=tmp_path).strip()
    ask = [PROGRAM, "eval", "http://localhost:4242", "double", 1, 2, 3]
    log = tmp_path / f"slurm-{job}.out"
    wait_for(lambda: log.exists() and " at http://" in log.read_text())
    assert json.loads(testbed.nodes[0].run(*ask)) == DOUBLED[1]["output"]
    assert json.loads(testbed.nodes[0].run(*ask, "--config", '{"crash_once": true}')) == DOUBLED[1]["output"]
    wait_for(lambda: sorted((tmp_path / "ranks").read_text().split()) == ["node1", "node1", "node2", "node2"])
    testbed.login.run("scancel", job)
    wait_for(lambda: not testbed.jobs())
