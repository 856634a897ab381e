"""A UM-Bridge server for tests. Its model doubles a vector of two and one of one, and misbehaves on request.

It prints numbers in Python's notation and reports an exception as plain text, as the stock server does.
"""
import argparse
import json
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer
from pathlib import Path
from typing import Any

parser = argparse.ArgumentParser()
parser.add_argument("--single-thread", action="store_true")
parser.add_argument("--close", action="store_true", help="close every connection after one reply")
parser.add_argument("--forget", action="store_true", help="drop a kept connection at its second request")
parser.add_argument("--model", default="double")
parser.add_argument("words", nargs="*")
options = parser.parse_args()


def record(event: str, tag: object) -> None:
    with open("events.log", "a") as log:
        log.write(json.dumps({"event": event, "tag": tag, "pid": os.getpid()}) + "\n")


def claim(name: str) -> bool:
    """True for the first server that asks."""
    try:
        os.mkdir(name)
    except FileExistsError:
        return False
    return True


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.0" if options.close else "HTTP/1.1"
    replies = 0

    def log_message(self, *arguments: Any) -> None:
        pass

    def reply(self, status: int, text: str) -> None:
        # Header and body leave in two writes with Nagle's algorithm on, as from the stock C++ server.
        self.replies += 1
        self.send_response(status)
        if not options.close:
            self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def refuse(self, kind: str, message: str) -> None:
        self.reply(400, json.dumps({"error": {"type": kind, "message": message}}))

    def do_GET(self) -> None:
        self.reply(200, json.dumps({"protocolVersion": 1.0, "models": [options.model]}))

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if options.forget and self.replies:
            self.close_connection = True
        elif request["name"] != options.model:
            self.refuse("ModelNotFound", "no such model")
        elif self.path == "/ModelInfo":
            self.reply(200, '{"support": {"Evaluate": true}}')
        elif self.path == "/InputSizes" and os.path.exists("sizes.json"):
            self.reply(200, '{"inputSizes": %s}' % Path("sizes.json").read_text())
        elif self.path == "/InputSizes":
            self.reply(200, '{"inputSizes": [2, 1]}')
        elif self.path == "/OutputSizes":
            self.reply(200, '{"outputSizes": [2, 1]}')
        else:
            self.evaluate(request["input"], request.get("config", {}))

    def evaluate(self, inputs: list[list[float]], config: dict[str, Any]) -> None:
        record("start", config.get("tag", self.path))
        while "until" in config and not os.path.exists(config["until"]):
            time.sleep(0.005)
        sys.stderr.write("chatter\n" * config.get("chatter", 0))
        if config.get("crash") or (config.get("crash_once") and claim("crashed")):
            print("the mesh is tangled", file=sys.stderr, flush=True)
            os._exit(7)
        record("end", config.get("tag"))
        if config.get("raise"):
            print("ZeroDivisionError in step 3", file=sys.stderr, flush=True)
            self.reply(500, "Internal Server Error")
        elif config.get("refuse"):
            self.refuse("InvalidInput", "out of range")
        elif config.get("describe"):
            self.reply(200, json.dumps({"words": options.words, "threads": os.environ["OMP_NUM_THREADS"],
                                        "path": os.environ["PATH"], "output": []}))
        else:
            doubled = [[2 * value for value in vector] for vector in inputs]
            self.reply(200, '{"output": %s}' % config.get("output", doubled))


kind = HTTPServer if options.single_thread else ThreadingHTTPServer
server = kind((os.environ.get("SHOAL_LISTEN", "127.0.0.1"), int(os.environ["PORT"])), Handler)
record("listen", server.server_port)
server.serve_forever()
