"""Pools that servers join and leave, that grow and shrink, and that share one balancer."""
import json
import os
import select
import shlex
import subprocess
from contextlib import ExitStack

import pytest

from balancing import DOUBLED, SERVER, evaluation, reply_to, wait_for
from conftest import OWN_SERVER, PROGRAM
from namespaces import Network

SERVE = json.dumps(shlex.join(SERVER))


@pytest.fixture
def server(tmp_path):
    """Starts a server outside any pool, and gives its URL and its process."""
    started = []

    def start(*options):
        started.append(subprocess.Popen([*SERVER, *options], cwd=tmp_path, env={**os.environ, "PORT": "0"}))

        def port():
            log = tmp_path / "events.log"
            events = map(json.loads, log.read_text().split("\n")[:-1] if log.exists() else [])
            return [event["tag"] for event in events if event["pid"] == started[-1].pid]
        return f"http://127.0.0.1:{wait_for(port)[0]}", started[-1]
    yield start
    for process in started:
        process.kill()
        process.wait()


def is_answered(connection):
    return bool(select.select([connection.sock], [], [], 0)[0])


def test_an_empty_balancer_keeps_its_clients_until_a_server_joins(balance, server, shoal):
    pool = balance("--empty")
    info, solve = pool.send("/Info"), pool.begin()
    wait_for(lambda: pool.status()["waiting"] == 2)
    url, _ = server()
    shoal("pool", "join", pool.url, url)
    assert (reply_to(info)[1]["models"], reply_to(solve)) == (["double"], DOUBLED)
    shoal("pool", "join", pool.url, url)
    [listed] = json.loads(shoal("pool", "status", pool.url).stdout)["pools"][0]["servers"]
    assert (listed["name"], listed["state"], listed["answered"]) == (url, "idle", 1)


def test_a_leaving_server_finishes_its_solve_and_gets_no_other(balance, server, tmp_path):
    (first, _), (second, stayer) = server(), server()
    pool = balance("--url", first)
    running = pool.begin(until="go")
    pool.wait_for_events("start", 1)
    queued = pool.begin()
    leaving = pool.send("/Leave", json.dumps({"url": first}))
    wait_for(lambda: pool.states() == ["draining"])
    assert not is_answered(leaving)
    (tmp_path / "go").touch()
    assert (reply_to(running), reply_to(leaving)) == (DOUBLED, (200, {}))
    assert pool.states() == []
    assert pool.call("/Join", json.dumps({"url": second})) == (200, {})
    assert reply_to(queued) == DOUBLED
    assert [event["pid"] == stayer.pid for event in pool.events("start")] == [False, True]


def test_a_server_that_dies_while_it_leaves_loses_no_request(balance, server, tmp_path):
    url, process = server()
    pool = balance("--url", url)
    running = pool.begin(until="go")
    pool.wait_for_events("start", 1)
    leaving = pool.send("/Leave", json.dumps({"url": url}))
    wait_for(lambda: pool.states() == ["draining"])
    process.kill()
    assert reply_to(leaving) == (200, {})
    (tmp_path / "go").touch()
    pool.call("/Join", json.dumps({"url": server()[0]}))
    assert reply_to(running) == DOUBLED


def test_a_server_that_cannot_serve_is_not_let_in(balance, server, shoal):
    pool = balance("--servers", 1, "--", *SERVER)
    dead, process = server()
    process.kill()
    process.wait()
    for url, status, cause in [(server("--model", "triple")[0], 1, 'lacks the pool\'s model "double"'),
                               (pool.url, 1, "cannot join itself"), (dead, 1, "does not answer"),
                               ("node7", 2, "is no URL")]:
        assert cause in shoal("pool", "join", pool.url, url, status=status).stderr
    assert "no server has joined" in shoal("pool", "leave", pool.url, dead, status=2).stderr
    assert pool.call("/Join", "[]")[0] == 400
    assert (pool.states(), pool.evaluate()) == (["idle"], DOUBLED)


@pytest.mark.long
def test_a_joined_server_that_dies_while_idle_is_noticed_and_forgotten(balance, server):
    url, process = server()
    pool = balance("--empty")
    pool.call("/Join", json.dumps({"url": url}))
    process.kill()
    process.wait()
    wait_for(lambda: pool.states() == ["down"])
    waiting = pool.begin()
    wait_for(lambda: pool.states() == [])
    pool.call("/Join", json.dumps({"url": server()[0]}))
    assert reply_to(waiting) == DOUBLED


@pytest.mark.system
def test_a_server_on_another_machine_joins_and_leaves_only_with_the_token(tmp_path):
    token, servers_token = "b" * 32, "s" * 32
    with Network(tmp_path) as network, ExitStack() as cleanup:
        login, node = network.machine("login"), network.machine("node")
        network.connect(login, node)

        def start(machine, words, **variables):
            process = cleanup.enter_context(subprocess.Popen(
                machine.command(*words), env={**os.environ, **variables}, stderr=subprocess.PIPE, text=True))
            cleanup.callback(process.terminate)
            assert " at http://" in process.stderr.readline()

        def refusal(*words):
            done = subprocess.run(node.command(PROGRAM, "pool", *words), capture_output=True, text=True)
            assert done.returncode == 2
            return done.stderr
        access = ["--listen", login.address, "--allow", node.address + "/32"]
        start(login, [PROGRAM, "balance", "--empty", *access], SHOAL_TOKEN=token)
        start(node, [OWN_SERVER], PORT="5000", SHOAL_LISTEN=node.address, SHOAL_TOKEN=servers_token)
        public, own = f"http://{login.address}:4242", f"http://node:5000/t/{servers_token}"
        private = f"{public}/t/{token}"

        assert "needs its token" in refusal("join", public, own)
        node.run(PROGRAM, "pool", "join", private, own)
        assert json.loads(node.run(PROGRAM, "eval", public, "double", 1, 2, 3)) == [[2, 4], [6]]
        status = node.run(PROGRAM, "pool", "status", private)
        assert "node:5000" in status and servers_token not in status
        assert "needs its token" in refusal("leave", public, own)
        node.run(PROGRAM, "pool", "leave", private, own)
        assert json.loads(node.run(PROGRAM, "pool", "status", private))["pools"][0]["servers"] == []


def test_a_pool_grows_with_its_queue_shrinks_to_nothing_and_comes_back(balance, tmp_path):
    pool = balance("--min-servers", 0, "--max-servers", 3, "--idle-timeout", 1, "--", *SERVER)
    waiting = [pool.begin(until="go") for _ in range(6)]
    wait_for(lambda: pool.states() == ["busy"] * 3)
    (tmp_path / "go").touch()
    assert [reply_to(connection) for connection in waiting] == [DOUBLED] * 6
    wait_for(lambda: pool.states() == [])
    wait_for(lambda: not any(os.path.exists(f"/proc/{event['pid']}") for event in pool.events("listen")))
    assert pool.call("/InputSizes", '{"name": "double"}')[0] == 200 and pool.states() == []
    assert pool.evaluate() == DOUBLED
    assert pool.status()["server_losses"] == 0


def test_a_long_solve_is_not_taken_for_idleness(balance, tmp_path):
    pool = balance("--servers", 2, "--min-servers", 0, "--idle-timeout", 0.5, "--", *SERVER)
    running = pool.begin(until="go")
    wait_for(lambda: pool.states() == ["busy"] and pool.events("start"))
    (tmp_path / "go").touch()
    assert (reply_to(running), len(pool.events("start"))) == (DOUBLED, 1)


def test_each_request_goes_to_the_pool_of_its_model_and_config(balance, tmp_path):
    (tmp_path / "pools.toml").write_text(f"""
        [[pool]]
        name = "fine"
        serve = {SERVE}
        config = {{ level = 2 }}
        servers = 1
        threads = 5
        [[pool]]
        name = "coarse"
        serve = {SERVE}
        servers = 1
        threads = 1
        [[pool]]
        serve = {json.dumps(shlex.join([*SERVER, "--model", "other"]))}
        servers = 1
        """)
    pool = balance("--pools", "pools.toml")
    assert pool.call("/Info")[1]["models"] == ["double", "other"]
    levels = [2, 2.0, [2], 1, "2"]
    assert [pool.evaluate(level=level, describe=True)[1]["threads"] for level in levels] == list("55511")
    slow = [pool.begin(level=2, until="go") for _ in range(2)]
    wait_for(lambda: pool.status(0)["waiting"] == 1)
    assert pool.evaluate(level=1) == DOUBLED
    assert pool.call("/Evaluate", evaluation().replace("double", "other")) == DOUBLED
    (tmp_path / "go").touch()
    assert [reply_to(connection) for connection in slow] == [DOUBLED] * 2

    names = "other", "absent", "double"
    points = [{"name": name, "input": [[1]], "config": {"level": 2}} for name in names]
    first, absent, last = reply_to(pool.batch(points))[1]
    assert first == last == {"output": [[2]]} and absent["error"]["type"] == "ModelNotFound"
    assert [pool.status(index)["answered"] for index in range(3)] == [6, 3, 2]
    assert "fine, coarse, 2" in pool.call("/Join", '{"url": "http://127.0.0.1:1"}')[1]["error"]["message"]


@pytest.mark.parametrize("text, message", [
    ("[[pool]]\nserve = 'true'\nmax_server = 2", 'pools.toml:3: unknown key "max_server"'),
    ("[[pool]]\nservers = 2", "it needs serve"),
    ("[[pool]]\nname = 'a'\n[[pool]]\nname = 'a'", 'another pool is named "a"'),
    (f"[[pool]]\nserve = {SERVE}\n[[pool]]\nserve = 'echo no licence; false'", "no licence"),
])
def test_a_wrong_pool_is_named(shoal, tmp_path, text, message):
    (tmp_path / "pools.toml").write_text(text)
    assert message in shoal("balance", "--port", 0, "--pools", "pools.toml", status=2).stderr
