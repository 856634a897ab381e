"""A strict server with the habits of UM-Bridge's stock servers: `stock_server.py python` or `cpp`.

Its model is own_server's "double". Like them, it takes no bare number, boxed number or string for a vector.
"""
import json
import math
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

CPP = sys.argv[1] == "cpp"
SIZES = [2, 1]
OPERATIONS = ["Evaluate", "Gradient", "ApplyJacobian", "ApplyHessian"]


class Refusal(Exception):
    pass


def record(event: str, **details: object) -> None:
    with open("events.log", "a") as log:
        log.write(json.dumps({"event": event, **details}) + "\n")


def twice(vector: Any, size: int) -> list[float]:
    if len(vector) != size:
        raise Refusal("InvalidInput", f"expected {size} numbers")
    return [2.0 * value for value in vector]


def compute(operation: str, request: dict[str, Any]) -> list[Any]:
    config = request.get("config", {})
    while config.get("until") and not os.path.exists(config["until"]):
        time.sleep(0.005)
    if len(request["input"]) != len(SIZES):
        raise Refusal("InvalidInput", "expected 2 inputs")
    doubled = [twice(vector, size) for vector, size in zip(request["input"], SIZES)]
    if config.get("raise") or doubled[1] == [26]:
        raise RuntimeError("the mesh is tangled")
    if config.get("julia"):
        raise Refusal("InvalidEvaluation", "DomainError")
    if operation == "Evaluate":
        return doubled
    out_wrt, in_wrt = request["outWrt"], request.get("inWrt", request.get("inWrt1"))
    if max(out_wrt, in_wrt) >= len(SIZES):
        raise Refusal("InvalidInput", "an index is out of range")
    sens = operation != "ApplyJacobian" and twice(request["sens"], SIZES[out_wrt])
    vec = operation != "Gradient" and twice(request["vec"], SIZES[request.get("inWrt2", in_wrt)])
    return [0.0] * SIZES[in_wrt] if sens and vec else sens or vec or []


def nulled(value: Any) -> Any:
    if isinstance(value, list):
        return [nulled(item) for item in value]
    return value if math.isfinite(value) else None


def refuse_word(word: str) -> None:
    raise ValueError(f"parse error at {word}")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = not CPP  # Header and body leave in two writes.
    timeout = 0.3 if CPP else None  # The real one closes an idle connection after 5 s.
    served = 0

    def log_message(self, *arguments: Any) -> None:
        pass

    def handle(self) -> None:
        record("open")
        super().handle()

    def finish(self) -> None:
        super().finish()
        record("close")

    def reply(self, status: int, text: str, headers: dict[str, str] = {}) -> None:
        self.served += 1
        self.send_response(status)
        self.send_header("Content-Type", "text/plain")
        for name, value in {"Content-Length": str(len(text)), **headers}.items():
            self.send_header(name, value)
        self.close_connection |= CPP and self.served == 5  # Without a word, which is the harder case.
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self) -> None:
        if self.requestline.split()[1] != "/Info":
            return self.reply(404, "")
        self.reply(200, json.dumps({"protocolVersion": 1.0, "models": ["double"]}))

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        call = self.requestline.split()[1][1:]
        record("post", call=call, body=body[:1000].decode())
        if CPP and len(body) > 8192 and "form" in self.headers.get("Content-Type", ""):
            return self.reply(413, "")
        try:
            self.answer(call, json.loads(body, parse_constant=refuse_word if CPP else float))
        except Refusal as refusal:
            kind, message = refusal.args
            status = 500 if kind == "InvalidEvaluation" else 400
            self.reply(status, json.dumps({"error": {"type": kind, "message": message}}))
        except Exception as error:
            if CPP:
                return self.reply(500, "", {"EXCEPTION_WHAT": str(error)})
            print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
            self.reply(500, "500 Internal Server Error\n\nServer got itself in trouble")

    def answer(self, call: str, request: dict[str, Any]) -> None:
        if request["name"] != "double":
            raise Refusal("ModelNotFound", "no such model")
        if call == "ModelInfo":
            self.reply(200, json.dumps({"support": dict.fromkeys(OPERATIONS, True)}))
        elif call in ("InputSizes", "OutputSizes"):
            self.reply(200, json.dumps({call[0].lower() + call[1:]: SIZES}))
        elif call in OPERATIONS:
            output = compute(call, request)
            self.reply(200, json.dumps({"output": nulled(output)}) if CPP else '{"output": %s }' % output)
        else:
            self.reply(404, "")


server = ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler)
record("listen", port=server.server_port)
server.serve_forever()
