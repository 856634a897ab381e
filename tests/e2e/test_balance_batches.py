"""Batches through `shoal balance`."""
import os
import signal
import time

import pytest

from balancing import DOUBLED, SERVER, reply_to, wait_for
from conftest import OWN_SERVER


def points(count, **config):
    """The last input is never 13, on which shoal's own test server fails."""
    return [{"name": "double", "input": [[n, 0.1], [-n]], "config": config} for n in range(count)]


def doubled(count):
    return [{"output": [[2 * n, 0.2], [-2 * n]]} for n in range(count)]


def is_stuck(pool):
    """Whether its work has stood still for much longer than a sub-batch's budget."""
    before = pool.status()["answered"]
    time.sleep(0.3)
    return pool.status()["answered"] == before > 900


def test_stock_servers_share_a_batch_as_single_calls_with_a_result_or_an_error_for_each(balance, tmp_path):
    pool = balance("--servers", 3, "--", *SERVER)
    batch = points(30, until="go")
    for at, config in enumerate([{"refuse": 1}, {"raise": 1}, {"crash": 1}, {"output": "[[inf]]"}], 4):
        batch[at]["config"] = config
    waiting = pool.batch(batch)
    assert len({event["pid"] for event in pool.wait_for_events("start", 3)}) == 3
    (tmp_path / "go").touch()
    status, entries = reply_to(waiting)
    assert status == 200 and entries[:4] + entries[8:] == doubled(30)[:4] + doubled(30)[8:]
    assert [entry["error"]["type"] for entry in entries[4:7]] == ["InvalidInput", "ModelFailed", "WorkerLost"]
    assert entries[7] == {"output": [[float("inf")]]}
    assert reply_to(pool.batch([])) == (200, [])
    assert pool.call("/EvaluateBatch", "[1]")[0] == 400


@pytest.mark.parametrize("nested", [False, True])
def test_own_servers_get_quick_points_in_sub_batches(balance, nested):
    servers = ["--servers", 2, "--", OWN_SERVER]
    pool = balance("--trace", "trace", *(["--url", balance(*servers).url] if nested else servers))
    batch, expected = points(20_000), doubled(20_000)
    batch[9000]["input"][1] = [13]
    entries = reply_to(pool.batch(batch))[1]
    assert "the mesh is tangled" in entries.pop(9000)["error"]["message"]
    assert entries == expected[:9000] + expected[9001:]
    assert (pool.status()["answered"], pool.status()["errors"]) == (19_999, 1)
    wait_for(lambda: sum(line["points"] for line in pool.traced()) == 20_000)
    assert len(pool.traced()) < 5000


def test_a_single_request_waits_for_two_turns_and_not_for_the_batch(balance, tmp_path):
    pool = balance("--servers", 1, "--", *SERVER)
    batch = pool.batch(points(50, until="go"))
    pool.wait_for_events("start", 1)
    single = pool.begin(tag="single")
    wait_for(lambda: pool.status()["waiting"] == 2)
    (tmp_path / "go").touch()
    assert (reply_to(single), reply_to(batch)) == (DOUBLED, (200, doubled(50)))
    assert [event["tag"] for event in pool.events("start")].index("single") == 2


def test_points_that_turn_slow_are_handed_back_and_give_up_their_places(balance, tmp_path):
    pool = balance("--servers", 1, "--", OWN_SERVER)
    batch = points(4000)
    for at, point in enumerate(batch[2000:]):
        point["config"] = {"until": f"go{min(at, 1)}"}
    waiting = pool.batch(batch)
    wait_for(lambda: is_stuck(pool))
    (tmp_path / "go0").touch()
    wait_for(lambda: pool.status()["answered"] == 2001)
    assert pool.status()["waiting"] < 200
    (tmp_path / "go1").touch()
    assert reply_to(waiting) == (200, doubled(4000))


def test_a_sub_batch_outlives_its_server(balance, tmp_path):
    pool = balance("--servers", 1, "--", "sh", "-c", f'echo $$ > pid; exec "{OWN_SERVER}"')
    batch = points(3000)
    batch[2000]["config"] = {"until": "go"}
    waiting = pool.batch(batch)
    wait_for(lambda: is_stuck(pool))
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    (tmp_path / "go").touch()
    assert reply_to(waiting) == (200, doubled(3000))
    assert pool.status()["retries"] >= 1


def test_a_batch_whose_client_has_left_is_dropped(balance, tmp_path):
    pool = balance("--servers", 1, "--", *SERVER)
    waiting = pool.batch(points(50, until="go"))
    pool.wait_for_events("start", 1)
    waiting.close()
    wait_for(lambda: pool.status()["dropped"])
    (tmp_path / "go").touch()
    assert (pool.evaluate(), len(pool.events("start"))) == (DOUBLED, 2)


def test_a_batch_makes_its_pool_grow(balance, tmp_path):
    pool = balance("--max-servers", 4, "--", *SERVER)
    waiting = pool.batch(points(20, until="go"))
    wait_for(lambda: pool.states() == ["busy"] * 4)
    (tmp_path / "go").touch()
    assert reply_to(waiting) == (200, doubled(20))
