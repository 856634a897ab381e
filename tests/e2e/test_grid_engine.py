"""Pools on a real Grid Engine."""
import signal

import pytest

from balancing import DOUBLED, SERVER, wait_for
from conftest import PROGRAM
from test_slurm import environment_of, failure_of, use_at_once
from test_ssh import running

pytestmark = pytest.mark.system

BALANCE = [PROGRAM, "balance", "--port", 0, "--scheduler", "gridengine"]


@pytest.fixture
def engine(testbed):
    return testbed.grid_engine


@pytest.fixture
def balance(engine, testbed, start_on):
    return lambda *arguments, before=(), **options: start_on(
        testbed.login, *engine.environment, *before, *BALANCE, *arguments, **options)


def job_of(event):
    return "{JOB_ID}.{SGE_TASK_ID}".format(**environment_of(event["pid"]))


def test_servers_are_one_array_with_the_users_environment_kept_private(balance, engine, tmp_path):
    variables = ["KEY=s3cret,\n'too'", "BASH_FUNC_module%%=() { export LOADED=$1\n}"]
    pool = balance("--servers", 3, "--threads", 2, "--option=-l", "--option=h_rt=1:00:00",
                   "--setup", "module x", "--", *SERVER, before=variables)
    servers = use_at_once(pool, 3)
    jobs = sorted(map(job_of, servers))
    array = jobs[0].split(".")[0]
    assert jobs == engine.jobs() == [f"{array}.{task}" for task in (1, 2, 3)]
    assert {log.stem for log in (tmp_path / "shoal-logs").iterdir()} == set(jobs)
    found = environment_of(servers[0]["pid"])
    assert [found[name] for name in ("KEY", "LOADED", "PE", "NSLOTS", "OMP_NUM_THREADS")] == [
        "s3cret,\n'too'", "x", "within", "2", "2"]
    assert "s3cret" not in engine.run("qstat", "-j", array)
    wait_for(lambda: 3500 < (pool.status()["servers"][0].get("seconds_left") or 0) <= 3600)
    pool.process.send_signal(signal.SIGKILL)
    wait_for(lambda: not engine.jobs())


def test_a_refusal_is_reported_in_grid_engines_words(balance):
    pool = balance("--option=-q", "--option=nonesuch", "--", *SERVER, wait=False)
    assert 'unknown queue "nonesuch"' in failure_of(pool)


# The nodes take half a minute to find the master again, so this comes last.
def test_a_deleted_job_is_replaced_and_a_missing_master_ends_none(balance, engine):
    pool = balance("--", *SERVER)
    first = engine.jobs()
    engine.run("qdel", *first)
    wait_for(lambda: engine.jobs() not in ([], first))
    assert pool.evaluate() == DOUBLED
    second = engine.jobs()

    engine.stop_master()
    try:
        wait_for(lambda: "out of touch with the jobs" in pool.log.read_text())
        assert pool.evaluate() == DOUBLED
    finally:
        engine.start_master()
    assert engine.jobs() == second and pool.log.read_text().count("lost Grid Engine job") == 1
    pool.process.terminate()
    wait_for(lambda: not any(map(running, pool.events("listen"))))
