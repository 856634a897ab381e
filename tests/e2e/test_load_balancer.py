"""The stand-in for UM-Bridge's balancer, with job scripts in that one's style."""
import shlex
import subprocess

import pytest

from balancing import DOUBLED, SERVER, reply_to, wait_for
from conftest import PROGRAM

LOAD_BALANCER = PROGRAM.with_name("load-balancer")

JOB_SCRIPT = """#! /bin/bash -e

# What the job needs:
#SBATCH --cpus-per-task=2
#SBATCH --comment={comment}
PORT=$((15000 + SLURM_JOB_ID % 1000))
#SBATCH --partition=this-comes-too-late-to-count
export PORT
{server} &
until (: </dev/tcp/127.0.0.1/$PORT) 2>/dev/null; do sleep 0.1; done
mkdir -p "$UMBRIDGE_LOADBALANCER_COMM_FILEDIR"
{{ printf http://$(hostname -I | cut -d' ' -f1); sleep 0.3; echo :$PORT; }} >"urls/url-{job}.txt"
sleep infinity
"""


def write_script(folder, name="job.sh", job="${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"):
    (folder / "slurm_scripts").mkdir(exist_ok=True)
    text = JOB_SCRIPT.format(comment=name, server=shlex.join(SERVER), job=job)
    (folder / "slurm_scripts" / name).write_text(text)


@pytest.mark.system
def test_a_job_script_runs_unchanged_and_again_when_its_model_has_crashed(testbed, start_on, tmp_path):
    write_script(tmp_path)
    pool = start_on(testbed.login, LOAD_BALANCER, "--port=0", "--num-server=2", "--delay-ms=100",
                    "--idle-timeout=0", "--unheard-of=1")
    assert "ignoring --unheard-of=1" in pool.log.read_text()
    assert testbed.login.run("squeue", "-h", "-o", "%c %k").splitlines() == ["2 job.sh"] * 2
    jobs = testbed.jobs()
    assert pool.evaluate(crash_once=True) == DOUBLED

    calls = [pool.begin(until="go", tag="held") for _ in range(2)]
    wait_for(lambda: [event["tag"] for event in pool.events("start")].count("held") == 2)
    (tmp_path / "go").touch()
    assert [reply_to(call) for call in calls] == [DOUBLED] * 2
    assert testbed.jobs() == jobs and not list((tmp_path / "urls").iterdir())
    assert testbed.login.run("ss", "-Hltn", f"sport = {pool.port}").split()[3] == f"127.0.0.1:{pool.port}"
    pool.process.kill()
    wait_for(lambda: not testbed.jobs())


@pytest.mark.system
def test_a_script_that_is_slow_to_report_is_named_and_not_replaced(testbed, start_on, tmp_path):
    write_script(tmp_path)
    script = tmp_path / "slurm_scripts/job.sh"
    slow = "#SBATCH --time=5\nmkdir first || sleep 600\nPORT=$(("
    script.write_text(script.read_text().replace("PORT=$((", slow))
    pool = start_on(testbed.login, LOAD_BALANCER, "--port=0", "--num-server=2")
    wait_for(lambda: "to write its URL" in pool.log.read_text(), 60)
    assert len(testbed.jobs()) == 2 and "time limit" not in pool.log.read_text()


@pytest.mark.system
def test_jobs_per_request_become_a_pool_per_script_that_follows_the_queue(testbed, start_on, tmp_path):
    for name in ("job.sh", "job_double.sh"):
        write_script(tmp_path, name, job="$SLURM_JOB_ID")
    pool = start_on(testbed.login, LOAD_BALANCER, "--port=0", "--scheduler=slurm", "--idle-timeout=3")
    calls = [pool.begin(until="go") for _ in range(2)]
    pool.wait_for_events("start", 2)
    assert testbed.login.run("squeue", "-h", "-o", "%k").split().count("job_double.sh") >= 2
    (tmp_path / "go").touch()
    assert [reply_to(call) for call in calls] == [DOUBLED] * 2
    wait_for(lambda: not testbed.jobs())


@pytest.mark.parametrize("script, arguments, words", [
    (None, [], "there is no slurm_scripts/job.sh"),
    ("./model\n", [], "must begin with #!"),
    ("#!/bin/bash\n", ["--scheduler=hyperqueue"], "--scheduler=hyperqueue is not supported"),
    ("#!/bin/bash\n", ["--num-server=0"], "--num-server must be from 1"),
])
def test_a_wrong_call_is_explained(tmp_path, script, arguments, words):
    (tmp_path / "slurm_scripts").mkdir()
    if script:
        (tmp_path / "slurm_scripts/job.sh").write_text(script)
    done = subprocess.run([LOAD_BALANCER, *arguments], cwd=tmp_path, capture_output=True, text=True,
                          timeout=60)
    assert done.returncode == 2 and words in done.stderr
