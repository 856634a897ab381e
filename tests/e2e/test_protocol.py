"""The habits of UM-Bridge's clients and stock servers, against shoal's own server and through the balancer.

The headers and bodies of the Python, C++ and R clients are as captured from them. Those of MATLAB and Julia
follow their sources.
"""
import json
import math
import sys
import time
from http.client import HTTPResponse
from pathlib import Path

import pytest

from balancing import DOUBLED, evaluation
from conftest import OWN_SERVER

STOCK = [sys.executable, Path(__file__).with_name("stock_server.py")]
PYTHON = ("Host: {host}", "User-Agent: python-requests/2.28.1", "Accept-Encoding: gzip, deflate",
          "Accept: */*", "Connection: keep-alive", "Content-Length: {length}",
          "Content-Type: application/json")
CPP = ("Accept: */*", "Connection: close", "Content-Length: {length}", "Content-Type: application/json",
       "Host: {host}", "User-Agent: cpp-httplib/0.9")
R = ("Host: {host}", "User-Agent: httr2/0.2.2 r-curl/5.0.0 libcurl/7.88.1", "Accept: */*",
     "Accept-Encoding: deflate, gzip, br, zstd", "Content-Length: {length}")
MATLAB = ("Host: {host}", "Content-Type: text/plain; charset=utf-8",
          "User-Agent: MATLAB/9.2.0.512567 (R2017b)", "Connection: close", "Content-Length: {length}")
JULIA = ("Host: {host}", "Accept: */*", "User-Agent: HTTP.jl/1.11.5", "Content-Length: {length}",
         "Accept-Encoding: gzip")
CURL = ("Host: {host}", "User-Agent: curl/7.88.1", "Accept: */*", "Content-Length: {length}",
        "Content-Type: application/x-www-form-urlencoded")
OVERFLOWING = '{"name":"double","input":[[1e308,-1e308],[1]],"config":{}}'


@pytest.fixture
def start(launch, balance):
    def start(kind):
        if kind == "own":
            return launch("env", "PORT=0", OWN_SERVER)
        return balance("--servers", 1, "--", *STOCK, kind)
    return start


@pytest.fixture(params=["own", "python", "cpp"])
def target(request, start):
    return start(request.param)


@pytest.fixture(params=["own", "python"])
def nan_target(request, start):
    """The C++ server takes no NaN, and gives every non-finite number as null."""
    return start(request.param)


def head(target, client, path, length, *more):
    fields = "".join(f"{field}\r\n" for field in (*client, *more))
    fields = fields.format(host=f"127.0.0.1:{target.port}", length=length)
    return f"POST {path} HTTP/1.1\r\n{fields}\r\n".encode()


def read_reply(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, json.loads(response.read())


def exchange(connection, target, client, path, body):
    connection.sendall(head(target, client, path, len(body)))  # In two writes, with Nagle's algorithm on.
    connection.sendall(body.encode())
    return read_reply(connection)


def post(target, client, path, body):
    with target.socket() as connection:
        return exchange(connection, target, client, path, body)


def error_of(reply):
    status, body = reply
    assert list(body) == ["error"] and sorted(body["error"]) == ["message", "type"]
    return status, body["error"]["type"], body["error"]["message"]


def quicker_calls(action):
    """The seconds within which the quicker calls end, once the kernel has begun to delay its ACKs."""
    times = []
    for _ in range(40):
        begun = time.monotonic()
        assert action() == DOUBLED
        times.append(time.monotonic() - begun)
    return sorted(times[20:])[7]


def test_python_starts_up_and_calls_everything_with_a_url_that_ends_in_a_slash(target):
    def call(path, **members):
        return post(target, PYTHON, "/" + path, json.dumps({"name": "double", **members}))[1]
    info = target.call("//Info")[1]
    assert sorted(info) == ["models", "protocolVersion"] and "double" in info["models"]
    assert list(call("/ModelInfo")["support"].values()) == [True] * 4
    assert call("/TestShMem", tid="27954") == {}
    assert call("/InputSizes", config={}) == {"inputSizes": [2, 1]}
    assert call("/OutputSizes", config={}) == {"outputSizes": [2, 1]}
    point = {"input": [[1, 2.5], [3]], "config": {}}
    assert call("/Evaluate", **point) == {"output": [[2, 5], [6]]}
    assert call("/Gradient", outWrt=0, inWrt=0, sens=[1, 2], **point) == {"output": [2, 4]}
    assert call("/ApplyJacobian", outWrt=1, inWrt=1, vec=[4], **point) == {"output": [8]}
    assert call("/ApplyHessian", outWrt=1, inWrt1=0, inWrt2=1, sens=[1], vec=[1], **point)["output"] == [0, 0]
    for operation in ("Evaluate", "Gradient", "ApplyJacobian", "ApplyHessian"):
        assert call(f"/{operation}ShMem", tid="27954")["error"]["type"] == "UnsupportedFeature"
    assert not [event for event in target.events("post") if "ShMem" in event["call"]]


def test_each_client_gets_the_text_of_an_exception_under_the_status_that_it_reads(target):
    for client, status in [(PYTHON, 500), (CPP, 500), (R, 500), (MATLAB, 400), (JULIA, 200)]:
        got, kind, message = error_of(post(target, client, "/Evaluate", evaluation(**{"raise": True})))
        assert (got, kind) == (status, "ModelFailed") and "the mesh is tangled" in message
        unknown = post(target, client, "/InputSizes", '{"name":"x"}')
        assert error_of(unknown)[:2] == (min(status, 400), "ModelNotFound")
    assert target.evaluate() == DOUBLED


def test_each_client_gets_infinity_in_a_spelling_that_it_reads(nan_target):
    for client in (PYTHON, MATLAB, JULIA):
        assert post(nan_target, client, "/Evaluate", OVERFLOWING)[1]["output"][0] == [math.inf, -math.inf]
    assert post(nan_target, R, "/Evaluate", OVERFLOWING) == (200, {"output": [["Inf", "-Inf"], [2]]})
    assert error_of(post(nan_target, CPP, "/Evaluate", OVERFLOWING))[1] == "InvalidOutput"


@pytest.mark.parametrize("client, inputs", [(CPP, "[[null,null],[1.0]]"), (MATLAB, "[[null,null],1]"),
                                            (R, '[["NaN","NA"],[1]]'), (JULIA, "[[NaN,NaN],[1.0]]")],
                         ids=["cpp", "matlab", "r", "julia"])
def test_each_clients_nan_reaches_the_model(nan_target, client, inputs):
    status, body = post(nan_target, client, "/Evaluate", '{"config":{},"input":%s,"name":"double"}' % inputs)
    if client is CPP:
        assert "holds NaN" in body["error"]["message"]
    else:
        assert [math.isnan(float(value)) for value in sum(body["output"], [])] == [True, True, False]


def test_cpp_may_omit_its_config_or_send_null(target):
    assert post(target, CPP, "/InputSizes", '{"name":"double"}') == (200, {"inputSizes": [2, 1]})
    relayed = '{"config":null,"input":[[1.0,2.0],[3.0]],"name":"double"}'
    assert post(target, CPP, "/Evaluate", relayed) == DOUBLED


def test_split_writes_never_wait_for_a_delayed_acknowledgement(target):
    assert quicker_calls(lambda: post(target, CPP, "/Evaluate", evaluation())) < 0.035
    with target.socket() as kept:
        assert quicker_calls(lambda: exchange(kept, target, R, "/Evaluate", evaluation())) < 0.035


def test_a_large_body_is_taken_while_the_server_is_busy(target, tmp_path):
    # The C++ client gives up on a write that blocks for 5 s.
    busy = target.begin(until="go")
    body = (evaluation() + " " * 30_000_000).encode()
    with target.socket() as connection:
        connection.sendall(head(target, CPP, "/Evaluate", len(body)) + body)
        (tmp_path / "go").touch()
        assert read_reply(connection) == DOUBLED
    busy.close()


def test_r_boxes_its_numbers_and_reuses_its_connection(target):
    with target.socket() as kept:
        def call(path, members):
            return exchange(kept, target, R, path, '{"name":"double",%s}' % members)
        assert call("/Evaluate", '"input":[[[1],[2]],[[3]]],"config":[]') == DOUBLED
        assert call("/Evaluate", '"input":[[1,2],[3]],"config":{"level":[1]}') == DOUBLED
        assert call("/Gradient", '"outWrt":0,"inWrt":0,"input":[[1,2],[3]],"sens":[[1],[2]],"config":{}') == (
            200, {"output": [2, 4]})
        assert call("/InputSizes", '"config":[]') == (200, {"inputSizes": [2, 1]})


def test_a_config_with_a_list_of_one_is_not_second_guessed(start):
    target = start("python")
    body = '{"name":"double","input":[[1,2],[3]],"config":{"level":[1]}}'
    assert post(target, R, "/Evaluate", body) == DOUBLED
    assert target.events("post")[-1]["body"] == body


def test_libcurl_is_told_to_continue_and_may_send_chunks_or_call_its_body_a_form(target):
    body = (evaluation() + " " * 10_000).encode()
    with target.socket() as connection:
        connection.sendall(head(target, R, "/Evaluate", len(body), "Expect: 100-continue"))
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(body)
        assert read_reply(connection) == DOUBLED
    assert target.call("/Evaluate", iter([body[:9], body[9:]])) == DOUBLED
    assert post(target, CURL, "/Evaluate", body.decode()) == DOUBLED


def test_matlab_sends_a_bare_number_for_a_vector_of_one(target):
    def call(path, members):
        return post(target, MATLAB, path, '{"input":[[1,2],3],"name":"double",%s"config":{}}' % members)
    assert call("/Evaluate", "") == DOUBLED
    assert call("/Gradient", '"sens":5,"inWrt":1,"outWrt":1,') == (200, {"output": [10]})
    assert call("/ApplyJacobian", '"vec":5,"inWrt":1,"outWrt":1,') == (200, {"output": [10]})
    assert call("/ApplyHessian", '"vec":5,"sens":5,"inWrt1":1,"inWrt2":1,"outWrt":1,')[1]["output"] == [0]
    assert error_of(call("/Gradient", '"sens":5,"inWrt":2,"outWrt":1,'))[:2] == (400, "InvalidInput")


def test_julia_needs_no_start_up_and_orders_its_keys_freely(target):
    with target.socket() as kept:
        for _ in range(2):
            body = '{"config":{},"name":"double","input":[[1.0,2],[3]]}'
            assert exchange(kept, target, JULIA, "/Evaluate", body) == DOUBLED


def test_the_conformity_suite_begins_with_head_and_indents(target):
    connection = target.connect()
    connection.request("HEAD", "/")
    assert connection.getresponse().read() == b""
    connection.request("POST", "/Evaluate", json.dumps(json.loads(evaluation()), indent=4))
    assert json.load(connection.getresponse()) == DOUBLED[1]
    connection.close()


def test_a_body_that_is_no_request_is_refused_in_the_protocols_form(target):
    deep = '{"name":"double","input":[[1,2],[3]],"config":%s}' % ("[" * 100_000 + "]" * 100_000)
    for body, words in [("", "object"), ("[1]", "object"), ('{"name":"double",', "JSON"), (deep, "nested")]:
        status, kind, message = error_of(post(target, PYTHON, "/Evaluate", body))
        assert (status, kind) == (400, "InvalidInput") and words in message


def test_the_cpp_server_may_close_connections_and_write_null(start):
    target = start("cpp")
    assert [target.evaluate() for _ in range(12)] == [DOUBLED] * 12
    target.wait_for_events("close", len(target.events("open")))
    assert target.evaluate() == DOUBLED
    assert len([event for event in target.events("post") if event["call"] == "Evaluate"]) == 13
    assert math.isnan(post(target, PYTHON, "/Evaluate", OVERFLOWING)[1]["output"][0][0])
    assert "parse error" in error_of(post(target, R, "/Evaluate", OVERFLOWING.replace("1e308,", '"Inf",')))[2]


def test_an_error_of_a_type_that_only_julias_server_has_passes_through(start):
    assert error_of(start("python").evaluate(julia=True)) == (500, "InvalidEvaluation", "DomainError")
