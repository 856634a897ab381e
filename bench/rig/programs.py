"""Starts the servers and the proxies, and ends them."""
import multiprocessing
import os
import select
import socket
import subprocess
import tempfile
import time
from collections import deque
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

PATH = os.environ.get("PATH", "") + ":/usr/sbin"
INFO = '{"protocolVersion":1.0,"models":["forward"]}'
OUTPUT = '{"output":[[30.232,87.982,1.907,0.6368]]}'
HAPROXY_DEFAULTS = """
global
  nbthread 1
  maxconn 400
defaults
  mode http
  timeout connect 5s
  timeout client 60s
  timeout server 60s
"""
FIXED_REPLIES = f"""
  http-request return content-type application/json string '{INFO}' if {{ path /Info }}
  http-request return content-type application/json string '{OUTPUT}'
"""


class Program(NamedTuple):
    port: int
    pid: int

    def cpu_ns(self) -> int:
        tasks = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(task.read_text().split()[0]) for task in tasks)

    def peak_megabytes(self) -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6

    def call(self, path: str, body: bytes | None = None) -> bytes:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request("GET" if body is None else "POST", path, body)
            response = connection.getresponse()
            if response.status != 200:
                raise SystemExit(f"{path} failed: {response.read()!r}")
            return response.read()
        finally:
            connection.close()


def listening_sockets(count: int) -> list[socket.socket]:
    return [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        ports = [stack.enter_context(each).getsockname()[1] for each in listening_sockets(count)]
    return ports


def as_reply(body: str) -> bytes:
    return f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


def serve_slowly(listeners: list[socket.socket], seconds: float) -> None:
    """Answers each POST after a delay. GET /gaps gives, and forgets, the microseconds from the start of
    each reply to the arrival of the next request on that connection."""
    poller = select.epoll()
    sockets = {each.fileno(): each for each in listeners}
    accepting = set(sockets)
    for number in sockets:
        poller.register(number, select.EPOLLIN)
    due: deque[tuple[float, socket.socket]] = deque()
    replied: dict[socket.socket, float] = {}
    gaps: list[float] = []
    output = as_reply(OUTPUT)
    while True:
        # Only select waits for less than a millisecond.
        if due:
            select.select([poller], [], [], max(0, due[0][0] - time.perf_counter()))
        events = poller.poll(0 if due else -1)
        now = time.perf_counter()
        for number, _ in events:
            connection = sockets[number]
            if number in accepting:
                connection = connection.accept()[0]
                sockets[connection.fileno()] = connection
                poller.register(connection, select.EPOLLIN)
            elif not (request := receive(connection)):
                sockets.pop(number).close()
            elif request.startswith(b"GET"):
                connection.sendall(as_reply(str(gaps) if b"/gaps" in request else INFO))
                gaps = [] if b"/gaps" in request else gaps
            elif request.endswith(b"}"):
                gaps += [round(1e6 * (now - replied[connection]), 1)] if connection in replied else []
                due.append((now + seconds, connection))
        while due and due[0][0] <= now:
            connection = due.popleft()[1]
            replied[connection] = time.perf_counter()
            if connection.fileno() >= 0:
                connection.send(output)


def receive(connection: socket.socket) -> bytes:
    try:
        return connection.recv(4096)
    except ConnectionResetError:
        return b""


class Rig(ExitStack):
    def __init__(self, shoal: Path) -> None:
        super().__init__()
        self.shoal = shoal
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))

    def start(self, command: list[str], port: int) -> Program:
        environment = {"PATH": PATH, "PORT": str(port)}
        process = self.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))
        self.callback(process.terminate)
        program = Program(port, process.pid)
        for _ in range(1000):
            try:
                program.call("/Info")
                return program
            except ConnectionError:
                time.sleep(0.01)
        raise SystemExit(f"{command[0]} did not start")

    def start_haproxy(self, ports: list[int], rules: str) -> Program:
        config = self.folder / f"{ports[0]}.cfg"
        binds = "".join(f"  bind 127.0.0.1:{port}\n" for port in ports)
        config.write_text(f"{HAPROXY_DEFAULTS}listen main\n{binds}{rules}")
        return self.start(["haproxy", "-db", "-f", str(config)], ports[0])

    def fixed_servers(self, count: int) -> list[int]:
        ports = free_ports(count)
        self.start_haproxy(ports, FIXED_REPLIES)
        return ports

    def own_servers(self, count: int) -> list[Program]:
        command = [str(self.shoal.parent / "tests" / "own_server")]
        return [self.start(command, port) for port in free_ports(count)]

    def slow_servers(self, count: int, seconds: float) -> list[Program]:
        """They share one process."""
        listeners = listening_sockets(count)
        process = multiprocessing.get_context("fork").Process(target=serve_slowly, args=(listeners, seconds))
        process.start()
        self.callback(process.join)
        self.callback(process.terminate)
        servers = [Program(each.getsockname()[1], process.pid or 0) for each in listeners]
        for each in listeners:
            each.close()
        return servers

    def balancer(self, ports: list[int]) -> Program:
        [port] = free_ports(1)
        urls = [f"--url=http://127.0.0.1:{each}" for each in ports]
        return self.start([str(self.shoal), "balance", f"--port={port}", *urls], port)

    def proxies(self, ports: list[int]) -> dict[str, Program]:
        servers = "".join(f"  server s{port} 127.0.0.1:{port} maxconn 1\n" for port in ports)
        return {"shoal": self.balancer(ports),
                "HAProxy": self.start_haproxy(free_ports(1), "  http-reuse always\n" + servers)}
