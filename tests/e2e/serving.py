"""What the tests of `shoal serve` share."""
import json
import re
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Client:
    """Calls a server at a URL that ends with a slash."""

    def __init__(self, url):
        self.url = url
        self.port = urlsplit(url).port
        self.prefix = urlsplit(url).path

    def send(self, method, path, body=None, headers={}):
        """A path that begins with a slash goes without the URL's own."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path if path.startswith("/") else self.prefix + path,
                           None if body is None else json.dumps(body), headers)
        return connection

    def fetch(self, *request, **options):
        """The response, with its bytes as `body`."""
        with closing(self.send(*request, **options)) as connection:
            response = connection.getresponse()
            response.body = response.read()
            return response

    def status(self, *request, **options):
        with closing(self.send(*request, **options)) as connection:
            return connection.getresponse().status

    def __call__(self, *request, **options):
        response = self.fetch(*request, **options)
        assert response.status == 200, response.body
        return json.loads(response.body)

    def get(self, path, **options):
        return self("GET", path, **options)

    @contextmanager
    def session(self):
        """For many requests on one connection. Each gives its status and its bytes."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            def send(method, path, body):
                connection.request(method, self.prefix + path, json.dumps(body).encode())
                response = connection.getresponse()
                return response.status, response.read()
            yield send

    def events(self):
        """Yields each event's name and data."""
        with closing(self.send("GET", "api/events")) as connection:
            response = connection.getresponse()
            assert response.getheader("Content-Type") == "text/event-stream"
            for line in response:
                if line.startswith(b"event: "):
                    yield line[7:].decode().strip(), json.loads(response.readline()[6:])


class Webhook(ThreadingHTTPServer):
    """Keeps the JSON that is posted to it."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(self.server.status)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), self.Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}/hook/key"
        self.messages = []
        self.status = 200
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def serve(workspace, *flags, **options):
    """Starts `shoal serve`, which ends with the test, and returns a client of the URL that it prints."""
    process = workspace.start("serve", "--port", 0, *flags, **options)
    line = process.stderr.readline()
    assert line.startswith("Serving"), line
    client = Client(re.search(r" at (http\S+)", line)[1])
    client.process = process
    return client


def first(events, name, condition=lambda data: True):
    return next(data for kind, data in events if kind == name and condition(data))


def path_of(route, **values):
    """The route's path without its first slash, and with these values or else a stand-in for its keys."""
    return re.sub("{(.*?)}", lambda key: values.get(key[1], "x"), route["path"][1:])
