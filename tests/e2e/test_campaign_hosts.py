"""Campaigns on every kind of host, from a laptop that reaches the testbed only by ssh."""
import json
from pathlib import Path

import pytest

from balancing import wait_for
from campaigns import Workspace
from conftest import PROGRAM
from test_ssh import logins

pytestmark = pytest.mark.system

NODES = {"node1", "node2"}
# Each kind's definition, and the machines that its jobs run on.
KINDS = {
    "local": ({"ssh": ""}, {"laptop"}),
    "ssh": ({"ssh": "node1"}, {"node1"}),
    "slurm-plain": ({"scheduler": "slurm", "pack": 1}, NODES),
    "slurm-packed": ({"scheduler": "slurm", "pack": 50, "host_parameters": {"cores": "2"}}, NODES),
    "gridengine": ({"scheduler": "gridengine", "pack": 50, "host_parameters": {"cores": "2"}}, NODES),
    "xsub": ({"scheduler": "xsub", "pack": 50}, NODES),
}

# Whole numbers, so that Python can say exactly what each host must find.
SIMULATOR = r"""awk 'BEGIN { x = ARGV[3] * 48271 % 2147483647 % 1000 * ARGV[1] + ARGV[2]
  print x >"x.txt"; print "{\"x\": " x "}" >"_output.json" }'"""
TWICE = r"""echo "{\"twice\": $((2 * $(cat _input/x.txt)))}" >_output.json"""
TOTAL = r"""awk '{ sum += $1 } END { print "{\"total\": " sum "}" }' _input/*/x.txt >_output.json"""
SEEDS = [11, 222, 3333, 44444, 555555]

AWKWARD = ["two  words ", "it's \"quoted\"", "$(touch oops) `touch oops` $HOME ~ * {a,b} !! ; & | #",
           "lines\n\nand an end\n", "größe 波 🌊", "back\\slash \\n \\", "-n", "%s %0A %j", "\t\r\n\x01\x7f",
           "\n#SBATCH --partition=closed\n#$ -q nonesuch\n"]


@pytest.fixture
def laptop(testbed, tmp_path):
    made = Workspace(PROGRAM, tmp_path, prefix=testbed.laptop.command())
    yield made
    made.close()
    testbed.clear_queue()


@pytest.fixture
def add_host(laptop, testbed, tmp_path):
    def add(kind, name="there", **fields):
        if kind in ("gridengine", "xsub"):
            assert testbed.grid_engine if kind == "gridengine" else testbed.xsub
        folder = tmp_path / (name if kind == "xsub" else f"{name}'s $(work) 100%j: größe")
        definition = {"ssh": "cluster", "work_base_dir": str(folder), **KINDS[kind][0], **fields}
        return laptop.add("host", name=name, **definition)
    return add


def findings(laptop, host, status=0):
    found = laptop.json("host", "check", host, status=status)["findings"]
    return {each["subject"]: each["message"] for each in found if each["fault"] == bool(status)}


@pytest.mark.parametrize("kind", KINDS)
def test_the_papers_sweep_and_both_analyzers_give_the_same_results_everywhere(laptop, add_host, kind):
    add_host(kind)
    laptop.simulator(SIMULATOR, parameters={"p1": 0.0, "p2": 0.0}, support_input_json=False)
    laptop.add("analyzer", simulator="sim", name="twice", type="on_run", command=TWICE,
               auto_run="first_run_only" if kind == "slurm-plain" else "yes")
    laptop.add("analyzer", simulator="sim", name="total", type="on_parameter_set", command=TOTAL,
               auto_run="yes")
    laptop("sweep", "sim", "p1=1:5:1", "p2=2:10:2", "--seeds", ",".join(map(str, SEEDS)), "--host", "there")
    laptop("wait")

    sets = [(p1, p2) for p1 in range(1, 6) for p2 in range(2, 11, 2)]
    expected = {(p1, p2, seed): seed * 48271 % 2147483647 % 1000 * p1 + p2
                for p1, p2 in sets for seed in SEEDS}
    runs = laptop.results("sim")
    assert len(runs) == 125
    assert {(run["p.p1"], run["p.p2"], run["seed"]): run["r.x"] for run in runs} == expected
    x_of = {run["run_id"]: run["r.x"] for run in runs}
    doubled = laptop.results("--analyzer", "twice")
    assert len(doubled) == (25 if kind == "slurm-plain" else 125)
    assert all(each["r.twice"] == 2 * x_of[each["run_id"]] for each in doubled)
    totals = laptop.results("--analyzer", "total")
    assert sorted((each["p.p1"], each["p.p2"], each["r.total"]) for each in totals) == [
        (p1, p2, sum(expected[p1, p2, seed] for seed in SEEDS)) for p1, p2 in sets]

    records = laptop.runs()
    analyses = laptop.results("--analyzer", "total", "--provenance")
    assert {job["hostname"] for job in records + analyses} <= KINDS[kind][1]
    if "scheduler" in KINDS[kind][0]:
        assert len({run["job_id"] for run in records}) == (125 if kind == "slurm-plain" else 3)


@pytest.mark.parametrize("kind", KINDS)
def test_awkward_values_arrive_byte_for_byte_in_both_styles(laptop, add_host, tmp_path, kind):
    add_host(kind)
    laptop.simulator(r"printf '%s\0' >seen", "arguments", {"text": "x"}, support_input_json=False,
                     pre_process_script=r"""printf '%s\0' "$@" >hook""")
    laptop.simulator("cp _input.json seen", "file", {"text": "x"}, pre_process_script="cp _input.json hook")
    for name in ("arguments", "file"):
        laptop("sweep", name, "--values", "text=" + json.dumps(AWKWARD), "--seeds", 7, "--host", "there",
               "--detach")
    laptop("wait")

    def seen(name, file):
        return sorted((Path(run["directory"]) / file).read_bytes() for run in laptop.runs(name))
    for file in ("seen", "hook"):
        assert seen("arguments", file) == sorted(f"{text}\0{7}\0".encode() for text in AWKWARD)
        inputs = sorted(map(json.loads, seen("file", file)), key=lambda each: each["text"])
        assert inputs == [{"text": text, "_seed": 7} for text in sorted(AWKWARD)]
    assert not list(tmp_path.rglob("oops"))


def test_a_group_shares_a_sweep_among_its_enabled_hosts(laptop, add_host, tmp_path):
    add_host("ssh", "box", max_num_jobs=1)
    add_host("slurm-plain", "cluster", max_num_jobs=1)
    add_host("local", "off", status="disabled")
    laptop.add("group", name="anywhere", hosts=["off", "box", "cluster"])
    laptop.simulator(f"until [ -e {tmp_path}/go ]; do sleep 0.05; done")
    laptop("sweep", "sim", "x=1:4:1", "--host", "anywhere", "--detach")
    laptop.wait_for_state("running", 2)
    laptop.release()
    laptop("wait")
    assert {run["host"] for run in laptop.runs("--status", "finished")} == {"box", "cluster"}


@pytest.mark.parametrize("kind, parameters, question, answers", [
    ("slurm-plain", ["partition=main", "memory=300M", "options=--comment='two words'"],
     "scontrol show job $SLURM_JOB_ID",
     ["TimeLimit=1-02:00:00", "NumTasks=3", "CPUs/Task=2", "MinMemoryNode=300M", "Comment=two words"]),
    ("gridengine", ["queue=all.q", "memory=6G", "account=physics"], "qstat -j $JOB_ID",
     ["h_rt=93600", "h_vmem=1024M", "across range: 6", "physics"]),
])
def test_parameters_and_counts_reach_the_scheduler(laptop, add_host, kind, parameters, question, answers):
    add_host(kind)
    laptop.simulator(question, support_mpi=True, support_omp=True)
    flags = [word for each in [*parameters, "walltime=1-02:00:00"] for word in ("--host-parameter", each)]
    laptop("sweep", "sim", "--host", "there", "--mpi-procs", 3, "--omp-threads", 2, *flags)
    said = (Path(laptop.runs()[0]["directory"]) / "_stdout.txt").read_text()
    assert [answer for answer in answers if answer not in said] == [], said


@pytest.mark.parametrize("kind, parameter", [("slurm-plain", "partition"), ("gridengine", "queue"),
                                             ("xsub", "partition")])
def test_a_refusal_fails_the_run_in_the_schedulers_words(laptop, add_host, kind, parameter):
    add_host(kind)
    laptop.simulator("true")
    laptop("sweep", "sim", "--host", "there", "--host-parameter", f"{parameter}=nonesuch", status=1)
    assert "nonesuch" in laptop.runs()[0]["error"]


@pytest.mark.parametrize("kind", ["gridengine", "xsub"])
def test_cancelling_takes_a_waiting_job_out_of_the_queue(laptop, add_host, testbed, kind):
    add_host(kind, host_parameters={"partition": "closed"} if kind == "xsub" else {"options": "-h"})
    queue = testbed if kind == "xsub" else testbed.grid_engine
    laptop.simulator("true")
    laptop("sweep", "sim", "--host", "there", "--detach")
    wait_for(queue.jobs)
    laptop("cancel", "sim")
    wait_for(lambda: not queue.jobs())


def test_an_xstat_that_calls_jobs_finished_while_slurm_is_away_is_not_believed(laptop, add_host, testbed):
    add_host("xsub", host_parameters={"partition": "closed"}, polling_interval=1)
    laptop.simulator("true")
    laptop("sweep", "sim", "--host", "there", "--detach")
    job = wait_for(lambda: laptop.runs()[0]["job_id"])
    testbed.stop_daemon(testbed.login, "slurmctld")
    try:
        assert "Unable to contact" in findings(laptop, "there", status=1)["scheduler"]
        wait_for(lambda: "Unable to contact" in str(laptop.json("status")["troubles"]))
    finally:
        testbed.start_controller()
    testbed.login.run("scontrol", "update", f"job={job}", "partition=main")
    laptop("wait")
    assert [(run["status"], run["job_id"]) for run in laptop.runs()] == [("finished", job)]


@pytest.mark.parametrize("kind", ["ssh", "slurm-plain", "gridengine", "xsub"])
def test_a_sound_host_passes_its_check(laptop, add_host, kind):
    add_host(kind, setup="export A=b")
    found = findings(laptop, "there")
    assert list(found) == ["login", "bash", "tools", "transfer", "work_base_dir", "setup", "scheduler"]
    assert "without a prompt" in found["login"]


@pytest.mark.parametrize("fields, subject, words", [
    ({"ssh": "10.77.1.2"}, "login", "Network is unreachable"),
    ({"work_base_dir": "/dev/null/work"}, "work_base_dir", "choose another work_base_dir"),
    ({"setup": "module load gcc"}, "setup", "module: command not found"),
    ({"scheduler": "xsub", "work_base_dir": "my work"}, "work_base_dir", "unquoted"),
])
def test_a_check_says_what_is_wrong(laptop, testbed, fields, subject, words):
    assert testbed.xsub
    laptop.add("host", name="there", **{"ssh": "cluster", **fields})
    faults = findings(laptop, "there", status=1)
    assert list(faults) == [subject] and words in faults[subject]


def test_a_login_that_needs_a_person_fails_at_once_and_works_through_their_connection(
        laptop, add_host, testbed, start_on, tmp_path, monkeypatch):
    (tmp_path / "ask").write_text(f"#!/bin/sh\necho >>{tmp_path}/prompts\necho secret\n")
    (tmp_path / "ask").chmod(0o755)
    for name, value in (("SSH_ASKPASS", str(tmp_path / "ask")), ("SSH_ASKPASS_REQUIRE", "force")):
        monkeypatch.setenv(name, value)
        laptop.environment[name] = value
    add_host("ssh", ssh="guarded")
    assert "ssh -MNf guarded" in findings(laptop, "there", status=1)["login"]
    laptop.simulator("true")
    laptop("sweep", "sim", "--host", "there", "--detach")
    wait_for(lambda: "ControlMaster" in str(laptop.json("status")["troubles"]))
    assert not (tmp_path / "prompts").exists()

    before = logins(testbed)
    start_on(testbed.laptop, "ssh", "-M", "-N", "guarded", wait=False)
    laptop("wait")
    assert "through your shared connection" in findings(laptop, "there")["login"]
    assert (logins(testbed), (tmp_path / "prompts").read_text()) == (before + 1, "\n")


@pytest.mark.parametrize("kind, command", [("slurm-plain", "sbatch"), ("gridengine", "qsub")])
def test_a_job_whose_submission_seemed_to_fail_is_found_by_its_name(laptop, add_host, testbed, tmp_path, kind,
                                                                    command):
    add_host(kind)
    wrapper = tmp_path / "bin" / command
    wrapper.parent.mkdir()
    wrapper.touch(0o755)
    wrapper.write_text(f'#!/bin/bash\nPATH=${{PATH#*:}} {command} "$@" >>{tmp_path}/accepted\nexit 1\n')
    testbed.add_to_profile(wrapper.parent)
    try:
        laptop.simulator(f"until [ -e {tmp_path}/go ]; do sleep 0.05; done")
        laptop("sweep", "sim", "--host", "there", "--detach")
        job = wait_for(lambda: laptop.runs()[0]["job_id"])
        laptop.release()
        laptop("wait")
    finally:
        wrapper.unlink()
    [accepted] = (tmp_path / "accepted").read_text().split()
    assert job == (f"{accepted}_1" if command == "sbatch" else accepted.removesuffix("-1:1"))


def test_an_edit_is_seen_over_ssh_but_only_by_a_sweep_that_logs_in_anyway(laptop, add_host, testbed):
    script = laptop.folder / "sim.sh"
    script.write_text("true\n")
    add_host("ssh")
    laptop.simulator(f"bash {script}")
    laptop("sweep", "sim", "--host", "there")
    # A host can be moved only once it is tidied, which the next owner would otherwise log in to do.
    wait_for(lambda: laptop("host", "edit", "there", "--ssh", "cluster", status=None).returncode == 0)
    laptop("stop")
    script.write_text("true again\n")
    before = logins(testbed)
    laptop("sweep", "sim", "--runs", 2)
    assert logins(testbed) == before
    assert "sim.sh" in laptop("sweep", "sim", "--runs", 3, "--host", "there", status=2).stderr

    laptop("host", "edit", "there", "--status", "disabled")
    laptop("sweep", "sim", "--runs", 3, "--host", "there", "--detach")
    laptop("host", "edit", "there", "--status", "enabled", "--ssh", "guarded")
    assert "did not tell" in laptop("sweep", "sim", "--runs", 4, "--host", "there", "--detach").stderr
