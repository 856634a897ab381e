"""`shoal balance` when models fail, servers die and signals arrive."""
import os
import shlex
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from balancing import DOUBLED, SERVER, Service, reply_to, wait_for
from conftest import PROGRAM


def living(pids):
    alive = []
    for pid in pids:
        with suppress(OSError):
            if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z":
                alive.append(pid)
    return alive


def descendants(root):
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(")")[2].split()[1])
    family = [root]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    return family[1:]


def test_a_models_error_costs_no_server_and_is_not_retried(balance):
    pool = balance("--servers", 1, "--", *SERVER)
    assert pool.evaluate(refuse=True) == (400, {"error": {"type": "InvalidInput", "message": "out of range"}})
    status, body = pool.evaluate(**{"raise": True})
    assert (status, body["error"]["type"]) == (500, "ModelFailed")
    assert "ZeroDivisionError in step 3" in body["error"]["message"]
    assert pool.evaluate() == DOUBLED
    assert (len(pool.events("listen")), len(pool.events("start"))) == (1, 3)


def test_a_talkative_server_neither_blocks_nor_floods(balance):
    pool = balance("--servers", 1, "--", *SERVER)
    assert pool.evaluate(chatter=1_000_000) == DOUBLED
    assert "chatter" not in pool.log.read_text()


@pytest.mark.parametrize("wrapper", ["exec {}", "{}; sleep 600"])
def test_a_request_outlives_its_server(balance, wrapper):
    pool = balance("--servers", 1, "--", "sh", "-c", wrapper.format(shlex.join(SERVER)))
    assert pool.evaluate(crash_once=True) == DOUBLED
    assert "the mesh is tangled" in pool.log.read_text()


def test_a_poisonous_request_is_tried_three_times_and_the_pool_recovers(balance):
    pool = balance("--servers", 2, "--", *SERVER)
    status, body = pool.evaluate(crash=True)
    assert (status, body["error"]["type"], len(pool.events("start"))) == (503, "WorkerLost", 3)
    assert pool.evaluate() == DOUBLED
    pool.wait_for_events("listen", 5)


def test_an_idle_server_that_dies_is_replaced(balance):
    pool = balance("--servers", 1, "--", *SERVER)
    os.kill(pool.events("listen")[0]["pid"], signal.SIGKILL)
    pool.wait_for_events("listen", 2)
    assert pool.evaluate() == DOUBLED


def test_more_clients_than_open_files_wait_their_turn(tmp_path):
    command = ["sh", "-c", 'ulimit -n 100 && exec "$@"', "sh", PROGRAM, "balance", "--port=0", "--servers=1"]
    pool = Service([*command, "--", *SERVER, "--close"], tmp_path)
    try:
        pool.wait_until_ready()
        waiting = [pool.begin(until="go") for _ in range(200)]
        (tmp_path / "go").touch()
        assert [reply_to(connection) for connection in waiting] == [DOUBLED] * 200
        assert len(pool.events("listen")) == 1
    finally:
        pool.process.terminate()
        pool.process.wait(timeout=30)


def test_work_moves_on_when_a_url_dies(balance, tmp_path):
    first, second = (balance("--servers", 1, "--", *SERVER) for _ in range(2))
    pool = balance("--url", first.url, "--url", second.url)
    waiting = [pool.begin(until="go") for _ in range(2)]
    pool.wait_for_events("start", 2)
    first.process.kill()
    first.process.wait()
    (tmp_path / "go").touch()
    assert [reply_to(connection) for connection in waiting] == [DOUBLED] * 2


@pytest.mark.long
def test_requests_fail_when_no_server_comes_back_and_succeed_once_one_does(balance, tmp_path):
    script = f"test -e broken && echo disk full && exit 1; exec {shlex.join(SERVER)}"
    pool = balance("--servers", 1, "--", "sh", "-c", script)
    (tmp_path / "broken").touch()
    status, body = pool.evaluate(crash_once=True)
    assert status == 503 and "no server is left" in body["error"]["message"]
    assert "disk full" in body["error"]["message"]
    (tmp_path / "broken").unlink()
    wait_for(lambda: pool.evaluate() == DOUBLED)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_is_left_behind(balance, ending):
    # One grandchild ignores SIGTERM, and timeout moves another to a process group of its own.
    script = f"(trap '' TERM; sleep 600) & timeout 600 sleep 600 & {shlex.join(SERVER)}; true"
    pool = balance("--servers", 2, "--", "sh", "-c", script)
    pool.wait_for_events("listen", 2)
    busy = pool.begin(until="never")
    pool.wait_for_events("start", 1)
    family = descendants(pool.process.pid)
    assert len(living(family)) >= 10

    pool.process.send_signal(ending)
    status = pool.process.wait(timeout=30)
    busy.close()
    if ending == signal.SIGKILL:
        wait_for(lambda: not living(family))
    else:
        assert (status, living(family)) == (0, [])


@pytest.mark.long
def test_every_request_is_answered_while_servers_keep_dying(balance):
    pool = balance("--servers", 3, "--", *SERVER)
    over = threading.Event()

    def kill_servers():
        while not over.wait(0.5):
            for pid in living([event["pid"] for event in pool.events("listen")])[:1]:
                os.kill(pid, signal.SIGKILL)

    def ask_until(deadline):
        answered = 0
        while time.monotonic() < deadline:
            assert pool.evaluate(output=f"[[{answered}]]") == (200, {"output": [[answered]]})
            answered += 1
        return answered
    with ThreadPoolExecutor(9) as threads:
        killer = threads.submit(kill_servers)
        try:
            assert min(threads.map(ask_until, [time.monotonic() + 15] * 8)) > 0
        finally:
            over.set()
    killer.result()
    assert len(pool.events("listen")) > 10
