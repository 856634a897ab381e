"""`shoal balance` and `shoal eval` when all goes well, or the call is wrong."""
import json
import math
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from balancing import DOUBLED, SERVER, evaluation, reply_to, wait_for
from conftest import PROGRAM, ROOT


def test_eval_splits_its_numbers_over_the_inputs(balance, shoal):
    url = balance("--servers", 1, "--", *SERVER).url
    assert json.loads(shoal("eval", url + "/", "double", "-.5", "-2e3", "1").stdout) == [[-1, -4000], [2]]
    assert "takes 3 numbers" in shoal("eval", url, "double", 1, 2, status=2).stderr
    assert "is no number" in shoal("eval", url, "double", 1, 2, "3x", status=2).stderr
    assert "no such model" in shoal("eval", url, "triple", 1, status=2).stderr
    assert "ZeroDivision" in shoal("eval", url, "double", 1, 2, 3, "--config", '{"raise":1}', status=1).stderr


def test_shoals_own_server_gives_the_same_answer_alone_and_behind_the_balancer(service, balance, shoal):
    serve = ["tsunami", "serve", ROOT / "examples" / "tohoku" / "scenario.toml"]
    point = ["forward", "-20e3", "15e3", "--config", '{"level": 0}']
    alone = json.loads(shoal("eval", service(*serve, "--port", 0).url, *point).stdout)
    pool = balance("--servers", 2, "--", "shoal", *serve)
    assert json.loads(shoal("eval", pool.url, *point).stdout) == alone
    assert len(alone[0]) == 4 and min(alone[0]) > 0
    assert "level" in shoal("eval", pool.url, "forward", 0, 0, "--config", '{"level": 99}', status=2).stderr


def test_a_server_gets_its_arguments_threads_and_this_very_shoal(balance):
    words = ["[1,2]", "", "a b;$c", "eval", "--port", "-1"]
    seen = balance("--servers", 1, "--threads", 3, "--", *SERVER, "--", *words).evaluate(describe=True)[1]
    assert (seen["words"], seen["threads"]) == (words, "3")
    assert Path(seen["path"].split(":")[0]) == PROGRAM.resolve().parent


@pytest.mark.parametrize("habit", [[], ["--close"], ["--forget"], ["--single-thread"]])
def test_each_client_gets_its_own_answer_and_each_server_one_request_at_a_time(balance, tmp_path, habit):
    pool = balance("--servers", 3, "--", *SERVER, *habit)

    def ask(n):
        return pool.call("/Evaluate", json.dumps({"name": "double", "input": [[n, 0.1], [-n]]}))
    with ThreadPoolExecutor(16) as clients:
        replies = list(clients.map(ask, range(200)))
    assert replies == [(200, {"output": [[2 * n, 0.2], [-2 * n]]}) for n in range(200)]
    events = [json.loads(line) for line in (tmp_path / "events.log").read_text().splitlines()]
    for pid in {event["pid"] for event in events}:
        own = [event["event"] for event in events if event["pid"] == pid][1:]
        assert own == ["start", "end"] * (len(own) // 2)
    assert len(pool.events("start")) == 200 and "shoal:" not in pool.log.read_text()


def test_first_come_is_first_served_but_the_departed_are_dropped_and_questions_do_not_wait(balance, tmp_path):
    pool = balance("--servers", 1, "--", *SERVER)
    waiting = []
    for tag in range(5):
        waiting.append(pool.begin(tag=tag, until="go"))
        question = json.dumps({"name": "double", "config": {"new": tag}})
        assert pool.call("/InputSizes", question) == (200, {"inputSizes": [2, 1]})
    waiting.pop(2).close()
    wait_for(lambda: pool.status()["dropped"] == 1)
    (tmp_path / "go").touch()
    assert [reply_to(connection) for connection in waiting] == [DOUBLED] * 4
    assert [event["tag"] for event in pool.events("start")] == [0, 1, 3, 4]


def test_a_server_with_one_thread_delays_only_a_question_that_is_new_and_only_by_its_solve(balance, tmp_path):
    pool = balance("--servers", 1, "--", *SERVER, "--single-thread")
    sizes = (200, {"inputSizes": [2, 1]})
    assert pool.call("/InputSizes", '{"name": "double", "config": {"level": 1}}') == sizes
    solve = pool.begin(until="go")
    pool.wait_for_events("start", 1)
    endless = pool.begin(until="never")
    assert pool.call("/Info") == (200, {"protocolVersion": 1.0, "models": ["double"]})
    assert pool.call("/ModelInfo", '{"name": "double"}')[1]["support"]["Evaluate"]
    assert pool.call("/OutputSizes", '{"name": "double", "config": {}}') == (200, {"outputSizes": [2, 1]})
    assert pool.call("/InputSizes", '{"config":{"level":1},"name":"double"}') == sizes
    new = pool.send("/InputSizes", '{"name": "double", "config": {"level": 2}}')
    wait_for(lambda: pool.status()["waiting"] == 2)
    (tmp_path / "go").touch()
    assert (reply_to(new), reply_to(solve)) == (sizes, DOUBLED)
    endless.close()


def test_kept_sizes_follow_a_model_that_changes_with_a_restart(balance, tmp_path):
    pool = balance("--servers", 1, "--", *SERVER)
    assert pool.call("/InputSizes", '{"name": "double"}')[1] == {"inputSizes": [2, 1]}
    (tmp_path / "sizes.json").write_text("[9]")
    assert pool.evaluate(crash_once=True) == DOUBLED
    assert pool.call("/InputSizes", '{"name": "double"}')[1] == {"inputSizes": [9]}


def test_a_balancer_over_a_balancer_keeps_every_server_busy(balance, tmp_path):
    outer = balance("--url", balance("--servers", 3, "--", *SERVER).url)
    waiting = [outer.begin(until="go") for _ in range(4)]
    assert len({event["pid"] for event in outer.wait_for_events("start", 3)}) == 3
    (tmp_path / "go").touch()
    assert [reply_to(connection) for connection in waiting] == [DOUBLED] * 4


def test_shared_memory_is_declined_and_never_forwarded(balance):
    pool = balance("--servers", 1, "--", *SERVER)
    assert pool.call("/TestShMem", evaluation()) == (200, {})
    assert pool.call("/EvaluateShMem", evaluation())[1]["error"]["type"] == "UnsupportedFeature"
    assert pool.events("start") == []


def test_finite_output_passes_untouched_and_other_output_is_made_readable(balance):
    pool = balance("--servers", 1, "--", *SERVER)
    assert pool.begin(output="[[1.50, 1e0]]").getresponse().read() == b'{"output": [[1.50, 1e0]]}'
    [[nan, null], [inf]] = pool.evaluate(output="[[nan, null], [-inf]]")[1]["output"]
    assert math.isnan(nan) and math.isnan(null) and inf == -math.inf
    status, body = pool.call("/Evaluate", evaluation(output="[[nan]]"), {"User-Agent": "cpp-httplib/0.9"})
    assert (status, body["error"]["type"]) == (500, "InvalidOutput")


def test_large_chunked_expected_and_pipelined_requests(balance):
    pool = balance("--servers", 1, "--", *SERVER)
    numbers = [n / 7 for n in range(500_000)]
    large = json.dumps({"name": "double", "input": [numbers]}).encode()
    pieces = (large[at:at + 70_000] for at in range(0, len(large), 70_000))
    assert pool.call("/Evaluate", pieces) == (200, {"output": [[2 * n for n in numbers]]})

    body = evaluation().encode()
    head = b"POST /Evaluate HTTP/1.1\r\nContent-Length: %d\r\n" % len(body)
    with pool.socket() as client, client.makefile("rb") as replies:
        client.sendall(head + b"Expect: 100-continue\r\n\r\n")
        assert replies.readline() == b"HTTP/1.1 100 Continue\r\n"
        client.sendall(body + b"HEAD / HTTP/1.1\r\n\r\n" * 2000 + head + b"Connection: close\r\n\r\n" + body)
        text = replies.read()
    assert (text.count(b"[[2, 4], [6]]"), text.count(b" 404 "), text.count(b"error")) == (2, 2000, 0)


def test_what_is_over_a_limit_or_from_another_site_is_refused(balance):
    pool = balance("--servers", 1, "--", *SERVER)
    for headers, status in [({"Content-Length": str(2**30)}, 413), ({"Padding": "x" * 40_000}, 431),
                            ({"Origin": "http://site.example"}, 403), ({"Host": "site.example"}, 403)]:
        assert pool.call("/Evaluate", evaluation(), headers)[0] == status
    assert pool.events("start") == []
    assert pool.evaluate() == DOUBLED


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_is_refused_even_after_leaving_at_once(balance):
    pool = balance("--servers", 1, "--", *SERVER)
    os.seteuid(65534)
    try:
        refusal = pool.evaluate()
        for _ in range(50):
            pool.begin().close()
    finally:
        os.seteuid(0)
    assert refusal[0] == 403 and "another user" in refusal[1]["error"]["message"]
    assert pool.evaluate() == DOUBLED
    assert len(pool.events("start")) == 1


@pytest.mark.parametrize("arguments, message", [
    ([], "give the server's command"),
    (["--servers", "0", "--", "true"], "--servers must be from 1"),
    (["--min-servers", "3", "--max-servers", "2", "--", "true"], "above the maximum"),
    (["--timeout", "0", "--", "true"], "--timeout must be above 0"),
    (["--pools", "pools.toml", "--servers", "2"], "the file says everything"),
    (["--trace", "absent/trace", "--", "true"], "cannot write the trace"),
    (["--url", "localhost:4242"], "is no URL"),
    (["--", "no-such-server"], "no such program on the PATH"),
    (["--", "sh", "-c", "echo libmesh.so is missing >&2; exit 127"], "libmesh.so is missing"),
    (["--start-timeout", "1", "--", "sleep", "60"], "did not answer within 1 s on $PORT"),
])
def test_a_pool_that_cannot_start_says_why_once(shoal, arguments, message):
    said = shoal("balance", "--port", 0, *arguments, status=2).stderr
    assert message in said and said.count("shoal:") == 1


def test_a_silent_url_and_a_taken_port_are_named(shoal):
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        url = f"http://127.0.0.1:{port}"
        assert f"{url} does not answer" in shoal("balance", "--port", 0, "--url", url, status=2).stderr
        assert f"no answer from {url}" in shoal("eval", url, "double", status=1).stderr
        assert f"listen on port {port}" in shoal("balance", "--port", port, "--", "true", status=1).stderr
