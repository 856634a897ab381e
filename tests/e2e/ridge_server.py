"""A UM-Bridge server of a curved ridge on three levels, and of a log-likelihood. It logs every solve.

The file `offset`, if there is one, moves the finest level's times, and while there is a file `outage` that
level fails. The config `samples` asks for a wave instead, whose crest comes at the first time.
"""
import json
import math
import os
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

OFFSET = float(Path("offset").read_text()) if Path("offset").exists() else 0


def ridge(x, y, level):
    near, far = math.hypot(x - 400, y - 100), math.hypot(x - 1150, y - 450)
    times = [near / 13.5, far / 13.5]
    heights = [38.6 * (1 + 0.15 * math.sin(y / 110)) / near**0.5,
               22 * (1 + 0.2 * math.sin(y / 150)) / far**0.5]
    if level == 2:
        return [[t + OFFSET for t in times], heights]
    return [[times[0] + 0.8 + 0.6 * math.sin(y / 40), times[1] + 1.2 + 0.8 * math.cos((x + y) / 45)],
            [heights[0] - 0.2 + 0.08 * math.sin(x / 30 + y / 35), heights[1] - 0.06]]


def evaluate(name, x, y, config):
    time.sleep(config.get("sleep", 0))
    with open("solves.log", "a") as log:
        log.write(f"{os.getpid()} {config.get('level')} {x!r} {y!r}\n")
    if y > config.get("fails_above", math.inf):
        raise ValueError("</script><b>the mesh is tangled")
    if config.get("level") == 2 and Path("outage").exists():
        raise ValueError("the licence server is down")
    if "journal" in config:
        with open(config["journal"], "a") as journal:
            journal.write("solved\n")
    if "samples" in config:
        crest = ridge(x, y, 2)[0][0]
        return [[math.exp(-((t - crest) / 8)**2) for t in range(config["samples"])]]
    if config.get("steep"):
        return [[math.exp(x / 10), math.exp(y / 12 - x / 40)], [math.exp((x + y) / 20), x + y]]
    if name == "density":
        return [[-0.5 * ((x - 30) / 10)**2 - 0.5 * ((y + 5) / 20)**2]]
    return ridge(x, y, config.get("level", 2))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    @classmethod
    def serve(cls):
        ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), cls).serve_forever()

    def log_message(self, *arguments):
        pass

    def question(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def reply(self, status, body):
        text = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    def do_GET(self):
        self.reply(200, {"protocolVersion": 1.0, "models": ["forward", "density"]})

    def do_POST(self):
        request = self.question()
        name = request["name"]
        if name not in ("forward", "density"):
            self.reply(400, {"error": {"type": "ModelNotFound", "message": f"no model {name}"}})
        elif self.path == "/InputSizes":
            self.reply(200, {"inputSizes": [1, 1]})
        elif self.path == "/OutputSizes":
            samples = request.get("config", {}).get("samples")
            self.reply(200, {"outputSizes": [samples] if samples else [2, 2] if name == "forward" else [1]})
        else:
            try:
                (x,), (y,) = request["input"]
                self.reply(200, {"output": evaluate(name, x, y, request["config"])})
            except ValueError as error:
                self.reply(500, {"error": {"type": "InvalidEvaluation", "message": str(error)}})


if __name__ == "__main__":
    Handler.serve()
