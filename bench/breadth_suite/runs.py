"""Runs that really execute: in sweeps, analyses and studies, and one at a time for a client."""
import json
import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

from .floors import Floor
from .stage import Stage

ECHO = {"name": "echo", "command": "printf '%s%.0s' >_output.json", "support_input_json": False,
        "parameter_definitions": [{"key": "x", "type": "Float", "default": 0}]}
PROBLEM = '[parameters]\nx = { uniform = [0, 1] }\n[model]\nsimulator = "echo"\noutputs = ["result"]\n'


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b"HTTP/1.1 204 No Content\r\n\r\n")


def xargs(stage: Stage, count: int, script: str, jobs: int = 2) -> Floor:
    """Gives each a directory, and keeps its output."""
    return stage.floors.shell("xargs", f"cd $(mktemp -d -p .) && seq {count} | xargs -P{jobs} -n1 sh -c "
                                       f"'mkdir $0 && cd $0 && {script} >_output.json 2>_stderr.txt'")


def one_at_a_time(url: str, count: int) -> None:
    with closing(HTTPConnection(urlsplit(url).netloc)) as client:
        for x in range(count):
            client.request("POST", "/Evaluate", json.dumps({"name": "forward", "input": [[x]]}))
            assert json.load(client.getresponse()) == {"output": [[x]]}


def evaluators(stage: Stage, one: Floor) -> None:
    login = stage.floors.login()
    evaluator = stage.api("open_evaluator", login, simulator="echo")["evaluator"]
    stage.api("order_evaluations", stage.floors.commit(), evaluator=evaluator,
              add=[{"tag": 0, "key": "key", "parameters": {"x": -5}}])
    stage.api("await_evaluations", one, evaluator=evaluator, milliseconds=10_000)
    stage.api("ordered_runs", prefix="key")
    stage.api("outdated_runs", login, simulator="echo")


def notifications(stage: Stage) -> None:
    stage.api("list_notifications")
    stage.api("read_notifications", stage.floors.commit())
    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        stage.call("edit_settings", webhook_url=f"http://127.0.0.1:{server.server_port}/")
        stage.api("test_webhook", stage.floors.shell("curl's start", "curl --version"))


def sweeps(stage: Stage) -> None:
    stage.open_workspace()
    stage.call("add_simulator", **ECHO)
    stage.call("edit_settings", notification_level=3)
    count, few = stage.size(200), stage.size(60)
    one = xargs(stage, 1, "echo 1") + stage.floors.commit().times(2)
    many, serial = xargs(stage, count, "echo 1"), xargs(stage, few, "echo 1", jobs=1)
    serial += stage.floors.commit().times(2 * few)
    stage.cli("shoal sweep echo x=-1", one + stage.floors.login(), "an owner's first run")
    stage.cli("shoal sweep echo x=-2", one, "one run")
    stage.cli(f"shoal sweep echo x=1:{count}:1", many)
    stage.call("add_analyzer", name="copy", simulator="echo", type="on_run",
               command="cat _input/_output.json >_output.json")
    stage.cli("shoal analyze copy", many)
    stage.cli(f"shoal sweep echo x=0.5:{few // 3}.5:1 --runs 3 --target-se result=1", serial, "to a target")

    keys = range(stage.size(4000))
    stage.write("output.json", {f"key{i}": {"mean": i / 7, "curve": [i / 3] * 5} for i in keys})
    stage.call("add_simulator", name="keys", command=f"cp {stage.folder}/output.json _output.json",
               parameter_definitions=ECHO["parameter_definitions"])
    parse = stage.floors.shell("cat", "for i in $(seq 10); do cat output.json; done >copy && sync copy")
    stage.cli("shoal sweep keys x=1:10:1", xargs(stage, 10, "cat ../../output.json") + parse, "many results")
    for flags in ("", "--mean", "--format json"):
        stage.cli(f"shoal results keys {flags}", parse, f"many results {flags}", repeat=True)
    stage.api("list_columns", parse, "first", simulator="keys")
    stage.api("list_runs", parse, "many results", simulator="keys")

    stage.write("problem.toml", PROBLEM + "[data]\nvalues = [0.5]\nsd = 1")
    stage.cli(f"shoal propagate problem.toml --out spread --samples {max(count, 16)}", many, "a simulator")
    stage.cli("shoal check problem.toml", one, "a simulator")
    stage.cli("shoal surrogate fit echo --where 'x>=1' --where 'x<=10' --out fit.json", note="a simulator")
    server, url = stage.serve("shoal simulator serve echo --output result", Floor())
    stage.time("shoal simulator serve, one at a time", lambda: one_at_a_time(url, few), lambda _: serial)
    server.terminate()
    evaluators(stage, one)
    notifications(stage)
