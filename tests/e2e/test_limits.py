"""Each limit of docs/limits.md is tried just past it and far past it, under caps on memory and CPU time."""
import json
import re
import resource
import shlex
import shutil
import struct
import threading
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from balancing import Service
from campaigns import Workspace
from conftest import PROGRAM, ROOT
from serving import serve

MIB = 1 << 20
HUGE = 10**15
IS_SANITIZED = re.search(rb"__[at]san_init", PROGRAM.read_bytes())
# Sanitizers reserve terabytes.
CAPS = ["prlimit", "--cpu=200"] if IS_SANITIZED else ["prlimit", "--cpu=20", f"--data={1536 * MIB}"]

PROBLEM = {"parameters": {"x": {"uniform": [0, 1]}}, "model": {"serve": "false"},
           "data": {"values": [1], "sd": 1}}
SCENARIO = {"domain": {"x": [-1e3, 1e3], "y": [-1e3, 1e3], "origin": [0, 0], "end_time": 1},
            "bathymetry": {"file": "sea.asc", "coordinates": "xy"}, "source": {"file": "faults.csv"},
            "gauge": [{"name": "a", "xy": [0, 0]}], "level": [{"cells": 4}]}
GRID_HEAD = "ncols 2\nnrows 2\nxll -1e3\nyll -1e3\ncellsize 2e3\n"
FAULTS = "lon,lat,depth_km,strike,dip,rake,slip_m,length_km,width_km,reference\n"
FAULT = "0,0,1,0,45,90,1,1,1,top\n"


def nested(levels):
    return "[" * levels + "]" * levels


def names(count):
    return [f"n{i}" for i in range(count)]


class Sizes(BaseHTTPRequestHandler):
    """A model that claims as many outputs as its URL says."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.dumps({"protocolVersion": 1.0, "models": ["forward"], "support": {"Evaluate": True},
                           "inputSizes": [1], "outputSizes": [int(self.path.split("/")[1])]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class User:
    """Each method tries something, and returns the words of the refusal."""

    def __init__(self, workspace, balancer, model_port):
        self.workspace, self.balancer, self.model_port = workspace, balancer, model_port

    def file(self, name, content):
        """A number stands for so many zero bytes, which take no room."""
        with (self.workspace.folder / name).open("wb") as file:
            if isinstance(content, int):
                file.truncate(content)
            else:
                file.write(content if isinstance(content, bytes) else content.encode())
        return name

    def run(self, *arguments, status=2):
        return self.workspace(*arguments, status=status).stderr

    def study(self, command="infer", *flags, status=2, **tables):
        problem = self.file("problem.json", json.dumps({**PROBLEM, **tables}))
        return self.run(command, problem, "--out", "out", *flags, status=status)

    def study_of(self, outputs, command, *flags, **tables):
        shutil.rmtree(self.workspace.folder / "out", ignore_errors=True)
        model = {"url": f"http://127.0.0.1:{self.model_port}/{outputs}"}
        return self.study(command, *flags, model=model, data=None, **tables)

    def tsunami(self, *flags, nodes=(2, 2), faults=1, **tables):
        head = f"ncols {nodes[0]}\nnrows {nodes[1]}\nxll -1e3\nyll -1e3\n"
        steps = f"dx {2e3 / (nodes[0] - 1)}\ndy {2e3 / (nodes[1] - 1)}\n"
        self.file("sea.asc", head + steps + ("-9 " * min(nodes[0], 10**5) + "\n") * 2)
        self.file("faults.csv", FAULTS + FAULT * faults)
        scenario = self.file("scenario.json", json.dumps({**SCENARIO, **tables}))
        return self.run("tsunami", "run", scenario, *flags)

    def uplift(self, metres):
        self.file("uplift.asc", f"{GRID_HEAD}0 0\n0 {metres}\n")
        return self.tsunami(source={"file": "uplift.asc", "coordinates": "xy"})

    def long_line(self, name, start, length):
        self.file(name, start)
        with (self.workspace.folder / name).open("ab") as file:
            for done in range(0, length, MIB):
                file.write(b"1" * min(MIB, length - done))
        return name

    def job_script(self, size):
        (self.workspace.folder / "slurm_scripts").mkdir(exist_ok=True)
        self.file("slurm_scripts/job.sh", size)
        return self.run("load-balancer", "--port", 0)

    def series(self, samples):
        shutil.rmtree(self.workspace.folder / "out", ignore_errors=True)
        command = [PROGRAM, "tsunami", "serve", ROOT / "examples/tohoku/scenario.toml"]
        model = {"serve": shlex.join(map(str, command)), "config": {"gauge": "21418", "samples": samples}}
        return self.study("propagate", model=model, parameters=prior(2), data=None, pool={"servers": 1})

    def filters(self, count):
        for name in names(count):
            status, reply = self.workspace.api("POST", "/api/filters",
                                               {"simulator": "sim", "name": name, "where": "x>0"})
            if status != 200:
                return reply["error"]["message"]

    def columns(self, count):
        self.output(json.dumps(dict.fromkeys(names(count), 1)))
        return self.run("results", "copy")

    def export(self, jobs):
        self.workspace.simulator("true", f"many{jobs}")
        reply = self.workspace.api("POST", "/api/sweeps",
                                   {"simulator": f"many{jobs}", "runs": jobs, "host": "far"})
        assert reply[0] == 200, reply
        return self.run("export", "site", "--simulator", f"many{jobs}")

    def visit(self, **keys):
        return serve(self.workspace, "--read-only").fetch("GET", "api/runs", keys).body.decode()

    def fit(self, points=2, inputs=1):
        table = ",".join(names(inputs + 1)) + "\n" + "".join(f"{i}," * inputs + "1\n" for i in range(points))
        flags = [word for name in names(inputs) for word in ("--input", name)]
        return self.run("surrogate", "fit", self.file("points.csv", table), *flags, "--out", "fitted")

    def api(self, method, path, **body):
        status, reply = self.workspace.api(method, "/api/" + path, body)
        assert status == 400, reply
        return reply["error"]["message"]

    def sweep(self, simulator="sim", **keys):
        return self.api("POST", "sweeps", simulator=simulator, **keys)

    def query(self, path="runs", **keys):
        return self.api("GET", path, simulator="sim", **keys)

    def define(self, kind="simulators", **fields):
        parameters = [{"key": "x", "type": "Float"}]
        return self.api("POST", kind, **{"name": "a", "command": "true", "parameter_definitions": parameters,
                                         **fields})

    def analyzer(self, pattern):
        return self.define("analyzers", simulator="sim", type="on_run", files_to_copy=pattern)

    def output(self, text):
        """A run fails that leaves this _output.json."""
        path = self.workspace.folder / self.file("_output.json", text)
        self.run("sweep", "copy", "--set", f"s={path}", "--seeds", path.stat().st_size % 2**31, status=None)
        return self.workspace.runs("copy")[-1]["error"]

    def dump(self, name, content):
        shutil.rmtree(self.workspace.folder / "dump", ignore_errors=True)
        (self.workspace.folder / "dump").mkdir()
        (self.workspace.folder / "Result_development").mkdir(exist_ok=True)
        self.file("dump/" + name, content)
        return self.run("import", "Result_development", "--dump", "dump")

    def http(self, path="/Evaluate", body="", **headers):
        """Reads the refusal even if that comes before all is sent."""
        with closing(self.balancer.socket()) as connection:
            fields = {"Host": "127.0.0.1", "Connection": "close", "Content-Length": len(body), **headers}
            head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
            connection.sendall(f"POST {path} HTTP/1.1\r\n{head}\r\n{body}".encode())
            return connection.makefile().read().partition("\n\n")[2]


def bson(levels):
    """Documents within documents."""
    heads = b"".join(struct.pack("<i", 5 + 8 * level) + b"\x03a\0" for level in range(levels - 1, 0, -1))
    return heads + struct.pack("<i", 5) + b"\0" * levels


def prior(size):
    return {"x": {"uniform": [0, 1], "size": size}}


# The start of the row in the docs; the limit as the row states it; an amount far past it; and an attempt.
LIMITS = [
    ("Nesting of JSON", "64", 10**6, lambda u, n: u.run("check", u.file("deep.json", nested(n)))),
    ("Nesting of JSON", "64", 10**6, lambda u, n: u.http(body='{"input": ' + nested(n - 1) + "}")),
    ("Nesting of JSON", "64", 10**6, lambda u, n: u.output(nested(n))),
    ("Nesting of JSON", "64", 10**6,
     lambda u, n: u.run("check", u.file("deep.toml", "a." * (n - 1) + "a=1"))),
    ("Values in one JSON", "50,000,000", 10**8,
     lambda u, n: u.run("surrogate", "serve", u.file("many.json", b"[" + b"," * (n - 1) + b"]"))),
    ("A problem, scenario", "64 MiB", 1 << 40, lambda u, n: u.run("check", u.file("large.toml", n))),
    ("A table", "256 MiB", 1 << 40, lambda u, n: u.run("sweep", "sim", "--table", u.file("large.csv", n))),
    ("A definition file", "16 MiB", 1 << 40, lambda u, n: u.run("simulator", "add", u.file("large", n))),
    ("A surrogate's file", "640 MiB", 1 << 40, lambda u, n: u.run("surrogate", "serve", u.file("large", n))),
    ("A job script", "4 MiB", 1 << 40, lambda u, n: u.job_script(n)),
    ("A line of a trace", "1 MiB", 64 * MIB,
     lambda u, n: u.run("trace", u.long_line("trace.jsonl", '{"began": "now"}\n', n))),

    ("Header", "32 KiB", MIB, lambda u, n: u.http(Long="a" * n)),
    ("Body", "256 MiB", HUGE, lambda u, n: u.http(**{"Content-Length": n})),
    ("Points in a batch", "100,000", 10**6, lambda u, n: u.http("/EvaluateBatch", json.dumps([{}] * n))),
    ("Inputs or outputs", "20,000,000", HUGE, lambda u, n: u.study_of(n, "propagate", status=1)),
    ("Servers of a pool", "10,000", HUGE, lambda u, n: u.run("balance", "--servers", n, "--", "false")),
    ("Pools of a balancer", "64", 10**4,
     lambda u, n: u.run("balance", "--pools", u.file("pools.toml", "[[pool]]\n" * n))),

    ("Parameters of a study", "1,000", HUGE, lambda u, n: u.study(parameters=prior(n))),
    ("Parameters of a study", "1,000", 10**4,
     lambda u, n: u.study(parameters={name: {"uniform": [0, 1]} for name in names(n)})),
    ("Levels of a study", "16", 10**5, lambda u, n: u.study(level=[{}] * n)),
    ("Series", "32", 10**5, lambda u, n: u.study(series=[{}] * n)),
    ("Data values", "100,000", 10**6, lambda u, n: u.study(data={"values": [1] * n, "sd": 1})),
    ("Data values with", "4,000", 10**5, lambda u, n: u.study(data={"values": [1] * n, "covariance": []})),
    ("Chains", "1,024", HUGE, lambda u, n: u.study(sampler={"chains": n})),
    ("Chains × draws", "100,000,000", 10**11,
     lambda u, n: u.study(sampler={"chains": 1000, "draws": -(-n // 1000)})),
    ("Solves of", "10,000,000", HUGE, lambda u, n: u.study("propagate", "--samples", n)),
    ("Solves × outputs", "100,000,000", 10**11,
     lambda u, n: u.study_of(10**4, "propagate", "--samples", -(-n // 10**4))),
    ("Outputs × parameters", "1,000,000", 2 * 10**6,
     lambda u, n: u.study_of(n, "sensitivity", "--samples", 4, "--method", "morris")),
    ("Quantiles", "100", 10**5, lambda u, n: u.study("propagate", propagate={"quantiles": [0.5] * n})),
    ("Budget", "1,000,000", HUGE, lambda u, n: u.study("optimize", "--budget", n)),
    ("Parameters of Bayesian", "100", 1000,
     lambda u, n: u.study("optimize", "--method", "bayesian", parameters=prior(n))),
    ("Points of a surrogate", "4,096", 10**5, lambda u, n: u.fit(points=n)),
    ("Points of a surrogate", "4,096", HUGE,
     lambda u, n: u.study(level=[{"surrogate": {"of": 1, "points": n}}, {}])),
    ("Inputs of a surrogate", "1,000", 3000, lambda u, n: u.fit(inputs=n)),

    ("Parameters of a simulator", "1,000", 10**5,
     lambda u, n: u.define(parameter_definitions=[{"key": key, "type": "Float"} for key in names(n)])),
    ("A command or a script", "1 MiB", 10 * MIB, lambda u, n: u.define(command="a" * n)),
    ("A parameter's value", "1 MiB", 10 * MIB, lambda u, n: u.sweep(fixed={"s": "a" * n})),
    ("Sets of a sweep", "2,000,000", HUGE, lambda u, n: u.sweep(ranges={"x": f"1:{n}"})),
    ("Sets of a sweep", "2,000,000", 10**10,
     lambda u, n: u.sweep(ranges={"x": f"0:{int(n**0.5)}", "y": f"0:{int(n**0.5)}"})),
    ("Sets of a sweep", "2,000,000", HUGE,
     lambda u, n: u.sweep(ranges={"x": "0:1"}, design="lhs", samples=n)),
    ("Runs of a sweep", "5,000,000", HUGE, lambda u, n: u.sweep(runs=n)),
    ("Runs of a sweep", "5,000,000", 10**9, lambda u, n: u.sweep(ranges={"x": "1:1000"}, runs=-(-n // 1000))),
    ("Values of all sets", "2 GiB", 1 << 36,
     lambda u, n: u.sweep(ranges={"x": f"0:{n // MIB}"}, fixed={"s": "a" * MIB})),
    ("Values of all sets", "2 GiB", 1 << 36,
     lambda u, n: u.sweep("wide", points=[{"long": "a"}] + [{}] * (n // MIB + 1))),
    ("Samples × parameters", "50,000,000", 2 * 10**8,
     lambda u, n: u.sweep("wide", ranges=dict.fromkeys(names(100), "0:1"),
                          design="lhs", samples=-(-n // 100))),
    ("Choices in", "2,000,000", 10**8,
     lambda u, n: u.sweep("wide", design="lhs", samples=2,
                          ranges=dict.fromkeys(names(100), f"0:{n // 100}:1"))),
    ("`_output.json`", "16 MiB", 64 * MIB, lambda u, n: u.output(n)),
    ("Keys of a result", "100,000", 300_000, lambda u, n: u.output(json.dumps(dict.fromkeys(names(n), 1)))),
    ("Numbers that a simulator", "1,000,000", HUGE,
     lambda u, n: u.study(model={"simulator": "sim", "outputs": [f"e[{n}]"]})),
    ("A pattern of `files_to_copy`", "1,000", 10**6,
     lambda u, n: u.analyzer("{a}" * (n // 3) + "a" * (n % 3))),
    ("Patterns of `files_to_copy`", "10,000", 2**60, lambda u, n: u.analyzer("{a,b}" * n.bit_length())),
    ("A host parameter", "2,000", 10**6,
     lambda u, n: u.sweep(host="far", host_parameters={"options": "a" * n})),
    ("Conditions", "100", 10**5, lambda u, n: u.query(where=["x>0"] * n)),
    ("A condition", "100,000", 10**7, lambda u, n: u.query(where="s=" + "a" * (n - 2))),
    ("A regular expression", "1,000", 90_000, lambda u, n: u.query(where="s~" + "a" * n)),
    ("A regular expression", "1,000", 30_000, lambda u, n: u.query(where=f"s~((a{{{n}}}){{{n}}}){{{n}}}")),
    ("A regular expression", "1,000", 30_000, lambda u, n: u.query(where=f"s~){{0,{n}}}")),
    ("Saved filters", "1,000", 10**5, lambda u, n: u.filters(n)),
    ("Result columns", "10,000", 90_000, lambda u, n: u.columns(n)),
    ("Items of a page", "10,000", HUGE, lambda u, n: u.query(limit=n)),
    ("Groups", "100,000", HUGE, lambda u, n: u.query("aggregates", limit=n)),
    ("Bins", "1,000", HUGE, lambda u, n: u.query("histogram", value="real_time", bins=n)),
    ("A record of OACIS", "64 MiB", 2**32 - 2, lambda u, n: u.dump("simulators.bson", struct.pack("<I", n))),
    ("Nesting of such", "200", 10**5, lambda u, n: u.dump("simulators.bson", bson(n + 1))),

    ("A visitor's", "200", 90_000, lambda u, n: u.visit(simulator="sim", where="s~" + "a" * n)),
    ("Jobs of a static", "100,000", 200_000, lambda u, n: u.export(n)),

    ("Cells along", "16,384", HUGE, lambda u, n: u.tsunami(level=[{"cells": n}])),
    ("Cells of a level", "67,108,864", 2**28 - 1, lambda u, n: u.tsunami(level=[{"cells": int(n**0.5) + 1}])),
    ("Cells of a level", "67,108,864", 2**35,
     lambda u, n: u.tsunami(level=[{"scheme": "ader-dg", "degree": 7, "cells": int(n**0.5) // 15 + 1}])),
    ("Time steps", "1,000,000", HUGE,
     lambda u, n: u.tsunami(domain={**SCENARIO["domain"], "end_time": 60 * n})),
    ("Nodes along", "4,194,304", HUGE, lambda u, n: u.tsunami(nodes=(2, n))),
    ("Nodes that are read", "268,435,456", 10**11, lambda u, n: u.tsunami(nodes=(10**5, n // 10**5 + 1))),
    ("A line of a text grid", "256 MiB", 320 * MIB,
     lambda u, n: u.tsunami(bathymetry={"file": u.long_line("line.asc", GRID_HEAD, n), "coordinates": "xy"})),
    ("Displacement", "500", 10**4, lambda u, n: u.uplift(n)),
    ("Samples of a gauge", "100,000", HUGE, lambda u, n: u.series(n)),
    ("Subfaults", "10,000", 10**5, lambda u, n: u.tsunami(faults=n)),
    ("Gauges", "1,000", 10**5, lambda u, n: u.tsunami(gauge=[{}] * n)),
    ("Levels of a scenario", "32", 10**5, lambda u, n: u.tsunami(level=[{}] * n)),
    ("Snapshots", "10,000", HUGE, lambda u, n: u.tsunami("--out", "waves", "--snapshots", n)),
    ("Threads", "1,024", HUGE, lambda u, n: u.tsunami("--threads", n)),
]


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    with closing(Workspace(PROGRAM, folder, CAPS)) as workspace, HTTPServer(("127.0.0.1", 0), Sizes) as model:
        threading.Thread(target=model.serve_forever).start()
        try:
            assert " at http://" in workspace.start("serve", "--port", 0).stderr.readline()
            workspace.simulator("true", parameters={"x": 1, "y": 1, "s": "a"})
            workspace("sweep", "sim")
            workspace.simulator("true", "wide", {**dict.fromkeys(names(100), 0.5), "long": "a" * MIB})
            workspace.simulator("cp -t .", "copy", {"s": "a"}, support_input_json=False)
            workspace.add("host", name="far", ssh="", scheduler="slurm", status="disabled")
            balancer = Service([*CAPS, PROGRAM, "balance", "--port", "0", "--url",
                                f"http://127.0.0.1:{model.server_port}/1"], folder)
            workspace.started.append(balancer.process)
            balancer.wait_until_ready()
            yield User(workspace, balancer, model.server_port)
        finally:
            model.shutdown()


@pytest.mark.parametrize("row, stated, far, attempt", LIMITS, ids=[limit[0] for limit in LIMITS])
def test_a_stated_limit_refuses_at_little_cost_and_names_itself(user, row, stated, far, attempt):
    assert re.search(rf"^\| {re.escape(row)}[^|]*\| {stated}\b", (ROOT / "docs/limits.md").read_text(), re.M)
    figure = stated.replace(",", "")
    number, _, unit = figure.partition(" ")
    limit = int(number) << {"": 0, "KiB": 10, "MiB": 20, "GiB": 30}[unit]
    for amount in limit + 1, far:
        assert re.search(rf"\b{figure}\b", attempt(user, amount))


@pytest.mark.parametrize("outputs", [5001, 10**6])
def test_a_surrogate_of_too_many_values_is_refused_before_its_solves(user, outputs):
    model = {"url": f"http://127.0.0.1:{user.model_port}/{outputs}"}
    problem = user.file("problem.json", json.dumps({"parameters": prior(1), "model": model}))
    refusal = user.run("surrogate", "fit", problem, "--points", 4000, "--out", "fitted")
    assert "4000 points takes from 1 to 5000 outputs" in refusal


def test_pages_past_the_limit_cannot_follow_events(user):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    client = serve(user.workspace, "--read-only")
    with ExitStack() as pages:
        replies = [pages.enter_context(client.send("GET", "api/events").getresponse()) for _ in range(2001)]
        assert [reply.status for reply in replies] == [200] * 2000 + [503]
        assert b"2000 clients" in replies[-1].read()


def test_operations_past_the_limit_are_refused_while_downloads_stall(workspace):
    client = serve(workspace, "--access", "run")
    workspace.simulator("truncate -s 1G huge")
    workspace("sweep", "sim")
    path = f"api/runs/{workspace.runs()[0]['id']}/files/huge"
    with ExitStack() as downloads:
        replies = [downloads.enter_context(client.send("GET", path).getresponse()) for _ in range(257)]
        assert [reply.status for reply in replies] == [200] * 256 + [503]
        assert b"256 operations" in replies[-1].read()
