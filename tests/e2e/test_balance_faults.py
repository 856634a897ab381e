"""`shoal balance` when models fail, servers die and signals arrive."""
import os
import shlex
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from balancing import DOUBLED, SERVER, Service, reply_to, wait_for
from campaigns import is_alive
from conftest import PROGRAM


def living(pids):
    return [pid for pid in pids if is_alive(pid)]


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
    assert str(pool.evaluate(output="[[nan]]")) == "(200, {'output': [[nan]]})"
    assert pool.call("/Evaluate", "{no JSON")[1]["error"]["type"] == "InvalidInput"
    assert pool.evaluate() == DOUBLED
    assert (len(pool.events("listen")), len(pool.events("start"))) == (1, 4)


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


def test_a_server_that_never_starts_holds_up_no_other_and_all_twelve_are_used(balance, tmp_path):
    script = f"mkdir first 2> /dev/null && exec sleep 600; exec {shlex.join(SERVER)}"
    pool = balance("--servers", 13, "--", "sh", "-c", script)
    waiting = [pool.begin(until="go") for _ in range(12)]
    assert len({event["pid"] for event in pool.wait_for_events("start", 12)}) == 12
    assert sorted(pool.states()) == ["busy"] * 12 + ["starting"]
    (tmp_path / "go").touch()
    assert [reply_to(connection) for connection in waiting] == [DOUBLED] * 12


def test_five_hundred_clients_all_get_their_answer(balance, tmp_path):
    pool = balance("--servers", 2, "--", *SERVER)
    waiting = [pool.begin(until="go", output=f"[[{n}]]") for n in range(500)]
    wait_for(lambda: pool.status()["waiting"] == 498)
    (tmp_path / "go").touch()
    assert [reply_to(connection)[1]["output"] for connection in waiting] == [[[n]] for n in range(500)]


def test_past_the_timeout_a_frozen_server_is_replaced_and_its_request_runs_again(balance):
    pool = balance("--servers", 1, "--timeout", 1, "--", *SERVER)
    assert pool.evaluate() == DOUBLED
    frozen = pool.events("listen")[0]["pid"]
    os.kill(frozen, signal.SIGSTOP)
    assert pool.evaluate() == DOUBLED
    assert not living([frozen]) and "within the timeout of 1 s" in pool.log.read_text()


@pytest.mark.parametrize("started", [True, False])
def test_a_solve_that_always_hangs_ends_as_an_error_and_the_pool_goes_on(balance, started):
    servers = ["--servers", 1, "--", *SERVER]
    pool = balance("--timeout", 0.5, *(servers if started else ["--url", balance(*servers).url]))
    status, body = pool.evaluate(until="go")
    assert (status, body["error"]["type"]) == (503, "WorkerLost") and "timeout" in body["error"]["message"]
    (pool.folder / "go").touch()
    assert pool.evaluate() == DOUBLED


@pytest.mark.parametrize("limit, padding", [("--max-queue=2", 0), ("--max-queue-mib=1", 400_000)])
def test_a_full_queue_refuses_at_once_and_takes_requests_again_later(balance, tmp_path, limit, padding):
    pool = balance("--servers", 1, limit, "--", *SERVER)
    config = {"until": "go", "padding": "x" * padding}
    waiting = [pool.begin(**config)]
    pool.wait_for_events("start", 1)
    waiting += [pool.begin(**config) for _ in range(2)]
    wait_for(lambda: pool.status()["waiting"] == 2)
    status, body = pool.evaluate(**config)
    assert status == 503 and "the queue is full" in body["error"]["message"]
    assert pool.call("/InputSizes", '{"name": "double", "config": {"new": 1}}')[0] == 200
    (tmp_path / "go").touch()
    assert [reply_to(connection) for connection in waiting] == [DOUBLED] * 3
    assert pool.evaluate(**config) == DOUBLED


def test_a_waiting_question_takes_no_place_in_the_queue(balance, tmp_path):
    pool = balance("--servers", 1, "--max-queue=1", "--", *SERVER, "--single-thread")
    running = pool.begin(until="go")
    pool.wait_for_events("start", 1)
    question = pool.send("/InputSizes", '{"name": "double", "config": {"new": 1}}')
    wait_for(lambda: pool.status()["waiting"] == 1)
    waiting = pool.begin()
    wait_for(lambda: pool.status()["waiting"] + pool.status()["refused"] == 2)
    assert pool.evaluate()[0] == 503
    (tmp_path / "go").touch()
    assert [reply_to(running), reply_to(waiting), reply_to(question)[0]] == [DOUBLED, DOUBLED, 200]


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
