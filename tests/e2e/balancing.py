"""What the tests of `shoal balance` share."""
import json
import socket
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

SERVER = [sys.executable, str(Path(__file__).with_name("model_server.py"))]
DOUBLED = (200, {"output": [[2, 4], [6]]})


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def evaluation(**config):
    return json.dumps({"name": "double", "input": [[1, 2], [3]], "config": config})


class Service:
    """A running shoal that prints its URL, and the log of the test servers in its folder."""

    def __init__(self, command, folder):
        self.folder = folder
        self.log = folder / f"stderr-{time.monotonic_ns()}"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, stderr=log)

    def wait_until_ready(self):
        def announcement():
            assert self.process.poll() is None, self.log.read_text()
            return self.log.read_text().partition(" at http://")[2].partition("\n")[0]
        self.url = "http://" + wait_for(announcement)
        self.port = urlsplit(self.url).port

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=60)

    def socket(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def send(self, path, body=None, headers={}):
        """Sends a request without waiting for the reply."""
        connection = self.connect()
        connection.request("GET" if body is None else "POST", path, body, headers)
        return connection

    def call(self, path, body=None, headers={}):
        return reply_to(self.send(path, body, headers))

    def evaluate(self, **config):
        return self.call("/Evaluate", evaluation(**config))

    def begin(self, **config):
        return self.send("/Evaluate", evaluation(**config))

    def batch(self, points):
        return self.send("/EvaluateBatch", json.dumps(points))

    def status(self, pool=0):
        return self.call("/Status")[1]["pools"][pool]

    def states(self, pool=0):
        return [server["state"] for server in self.status(pool)["servers"]]

    def traced(self):
        lines = map(json.loads, (self.folder / "trace").read_text().split("\n")[:-1])
        return [line for line in lines if "arrival" in line]

    def events(self, kind):
        log = self.folder / "events.log"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [event for event in map(json.loads, lines) if event["event"] == kind]

    def wait_for_events(self, kind, count):
        wait_for(lambda: len(self.events(kind)) >= count)
        return self.events(kind)


def reply_to(connection):
    with closing(connection):
        response = connection.getresponse()
        return response.status, json.loads(response.read())
