"""Python functions as UM-Bridge models, for benchmarks that count solves and do not time them."""
import json
import threading
from collections.abc import Callable, Mapping, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def serve_functions(models: Mapping[str, tuple[int, Callable[[Sequence[float]], float]]]) -> str:
    """Each model is its number of inputs and its function. Returns a URL that lasts as long as we do."""
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        wbufsize = -1

        def log_message(self, *arguments: object) -> None:
            pass

        def send(self, **body: object) -> None:
            self.send_response(200)
            self.send_header("Content-Length", str(len(text := json.dumps(body).encode())))
            self.end_headers()
            self.wfile.write(text)

        def do_GET(self) -> None:
            self.send(protocolVersion=1.0, models=list(models))

        def do_POST(self) -> None:
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            inputs, function = models[asked["name"]]
            if "input" in asked:
                self.send(output=[[function(asked["input"][0])]])
            else:
                self.send(inputSizes=[inputs], outputSizes=[1])

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
