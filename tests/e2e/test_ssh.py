"""Pools that a laptop reaches through a real sshd, with no route of its own to the servers."""
import os
import signal
import subprocess
from pathlib import Path

import pytest

from balancing import DOUBLED, SERVER, wait_for
from conftest import PROGRAM

pytestmark = pytest.mark.system

OWN_SERVER = PROGRAM.parent / "tests" / "own_server"


@pytest.fixture
def remote(testbed, start_on, tmp_path):
    def start(host, *arguments, **options):
        return start_on(testbed.laptop, PROGRAM, "balance", "--port", 0, "--host", host,
                        "--remote-directory", tmp_path, *arguments, **options)
    return start


def logins(testbed):
    return (testbed.folder / "sshd-login.log").read_text().count("Accepted publickey")


def running(event):
    return Path(f"/proc/{event['pid']}/cwd").exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_laptop_uses_slurm_through_one_login_and_leaves_nothing(remote, testbed, tmp_path, ending):
    before, sockets = logins(testbed), set(Path("/tmp").glob("shoal-ssh-*"))
    pool = remote("cluster", "--scheduler", "slurm", "--servers", 3, "--option=--exclusive", "--", OWN_SERVER)
    assert [pool.evaluate() for _ in range(3)] == [DOUBLED] * 3
    assert testbed.laptop.run("ip", "route", "show", "match", testbed.nodes[0].address) == ""
    assert len(testbed.laptop.run("ss", "-Hltn").splitlines()) == 1  # The tunnels open no port.
    assert len(testbed.jobs()) == 3
    [own_sockets] = set(Path("/tmp").glob("shoal-ssh-*")) - sockets

    pool.process.send_signal(ending)
    wait_for(lambda: not (testbed.jobs() or list(tmp_path.glob(".shoal-pool-*")) or own_sockets.exists()))
    wait_for(lambda: not testbed.laptop.run("ss", "-Htn", "state", "established"))
    assert logins(testbed) == before + 1


def test_a_broken_connection_costs_no_job(remote, testbed):
    pool = remote("cluster", "--scheduler", "slurm", "--", *SERVER)
    jobs = testbed.jobs()
    sshd = testbed.daemons["sshd", testbed.login].pid
    connections = Path(f"/proc/{sshd}/task/{sshd}/children").read_text().split()
    testbed.stop_daemon(testbed.login, "sshd")
    try:
        for connection in connections:
            os.kill(int(connection), signal.SIGKILL)
        wait_for(lambda: "cannot reach cluster" in pool.log.read_text())
    finally:
        testbed.start_sshd(testbed.login)
    assert pool.evaluate() == DOUBLED
    assert testbed.jobs() == jobs


def test_the_users_own_shared_connection_is_used_and_left_open(remote, testbed, start_on):
    master = start_on(testbed.laptop, "ssh", "-M", "-N", "cluster", wait=False)
    wait_for((testbed.folder / "master-cluster").exists)
    before = logins(testbed)
    pool = remote("cluster", "--", *SERVER)
    assert pool.evaluate() == DOUBLED
    pool.process.terminate()
    assert pool.process.wait(timeout=30) == 0
    assert (logins(testbed), master.process.poll()) == (before, None)


def test_a_plain_host_behind_a_jump_host_runs_servers_on_its_loopback(remote, testbed):
    odd = ["two words", "$(touch oops) 'größe'\n"]
    pool = remote("node1", "--servers", 2, "--threads", 3, "--", *SERVER, *odd)
    assert pool.evaluate(crash_once=True) == DOUBLED
    described = pool.evaluate(describe=True)[1]
    assert (described["words"], described["threads"]) == (odd, "3")
    servers = pool.wait_for_events("listen", 3)
    assert f"127.0.0.1:{servers[-1]['tag']}" in testbed.nodes[0].run("ss", "-Hltn")
    pool.process.kill()
    wait_for(lambda: not any(map(running, servers)))


def test_ctrl_c_at_a_terminal_spares_the_connection_until_the_jobs_are_released(testbed, start_on, tmp_path):
    keyboard, terminal = os.openpty()
    command = [PROGRAM, "balance", "--port", 0, "--host", "node1", "--remote-directory", tmp_path,
               "--", *SERVER]
    with open(keyboard, "r+b", 0) as keys, open(terminal) as screen:
        with subprocess.Popen(testbed.laptop.command("setsid", "--ctty", *command), stdin=screen,
                              stderr=subprocess.PIPE, text=True) as balancer:
            first_line = balancer.stderr.readline()
            keys.write(b"\x03")
            assert " at http://" in first_line
            assert (balancer.stderr.read(), balancer.wait()) == ("", 0)
    assert not list(tmp_path.glob(".shoal-pool-*"))


def test_a_host_that_forbids_tunnels_is_reported(remote):
    pool = remote("strict", "--", *SERVER, wait=False)
    assert pool.process.wait(timeout=30) == 2
    assert "strict forbids the forwarding of ports" in pool.log.read_text()


@pytest.mark.parametrize("host, directory, words", [
    ("10.77.2.1", "/no/such/folder", "/no/such/folder: No such file or directory"),
    ("10.77.1.2", "/", "connect to host 10.77.1.2 port 22: Network is unreachable"),
])
def test_a_host_that_cannot_be_used_is_reported_at_once(testbed, start_on, host, directory, words):
    pool = start_on(testbed.laptop, PROGRAM, "balance", "--port", 0, "--host", host,
                    "--remote-directory", directory, "--", *SERVER, wait=False)
    assert pool.process.wait(timeout=30) == 2
    assert words in pool.log.read_text() and "main: line" not in pool.log.read_text()
