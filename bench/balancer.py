"""Measures `shoal balance` beside HAProxy, on loopback, over the same five fixed-reply servers.

Usage: balancer.py PATH_TO_SHOAL. Needs haproxy and wrk. Each proxy has one thread and gives a server one
request at a time. The proxies take turns, and each figure is the median of the rounds.
"""
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

SERVERS = 5
ROUNDS = 5
PATH = os.environ.get("PATH", "") + ":/usr/sbin"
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
FIXED_REPLIES = """
  http-request return content-type application/json string '{"protocolVersion":1.0}' if { path /Info }
  http-request return content-type application/json string '{"output":[[30.232,87.982,1.907,0.6368]]}'
"""
WRK_SCRIPT = """
wrk.method = "POST"
wrk.body = '{"name":"forward","input":[[1500.25,-2000.5]],"config":{}}'
wrk.headers["Content-Type"] = "application/json"
function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.duration, latency:percentile(50), e.connect + e.read + e.write + e.status)
end
"""


class Proxy(NamedTuple):
    port: int
    pid: int


class Figures(NamedTuple):
    per_second: float
    median_us: float
    cpu_us: float


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        ports = [each.getsockname()[1] for each in held]
    return ports


def start(stack: ExitStack, command: list[str], port: int) -> Proxy:
    process = stack.enter_context(subprocess.Popen(command, env={"PATH": PATH}, stderr=subprocess.DEVNULL))
    stack.callback(process.terminate)
    for _ in range(500):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return Proxy(port, process.pid)
        time.sleep(0.01)
    raise SystemExit(f"{command[0]} did not start")


def start_haproxy(stack: ExitStack, folder: Path, ports: list[int], rules: str) -> Proxy:
    config = folder / f"{ports[0]}.cfg"
    binds = "".join(f"  bind 127.0.0.1:{port}\n" for port in ports)
    config.write_text(f"{HAPROXY_DEFAULTS}listen main\n{binds}{rules}")
    return start(stack, ["haproxy", "-db", "-f", str(config)], ports[0])


def cpu_ns(pid: int) -> int:
    return sum(int(task.read_text().split()[0]) for task in Path(f"/proc/{pid}/task").glob("*/schedstat"))


def load(proxy: Proxy, script: Path, clients: int, keep: bool) -> Figures:
    before = cpu_ns(proxy.pid)
    command = ["wrk", "-t1", f"-c{clients}", "-d1s", "-s", str(script)]
    command += [] if keep else ["-H", "Connection: close"]
    report = subprocess.check_output([*command, f"http://127.0.0.1:{proxy.port}/Evaluate"], text=True)
    requests, duration_us, median_us, errors = map(float, report.splitlines()[-1].split())
    if errors:
        raise SystemExit(f"requests failed:\n{report}")
    return Figures(requests / duration_us * 1e6, median_us, (cpu_ns(proxy.pid) - before) / requests / 1e3)


def compare(proxies: dict[str, Proxy], script: Path, clients: int, keep: bool, rounds: int) -> None:
    runs = [[load(proxy, script, clients, keep) for proxy in proxies.values()] for _ in range(rounds)]
    medians = [Figures(*(statistics.median(column) for column in zip(*own))) for own in zip(*runs)]
    print(f"{clients} client(s), {'kept' if keep else 'new'} connections")
    for name, figures in zip(proxies, medians):
        print(f"  {name:8}{figures.per_second:8.0f} requests/s   round trip {figures.median_us:5.0f} us"
              f"   CPU per request {figures.cpu_us:5.1f} us")
    print(f"  shoal / HAProxy: {medians[0].per_second / medians[1].per_second:.2f} times the requests/s")


def main(shoal: str) -> None:
    for tool in ("haproxy", "wrk"):
        if not shutil.which(tool, path=PATH):
            raise SystemExit(f"this benchmark needs {tool}")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        script = folder / "evaluate.lua"
        script.write_text(WRK_SCRIPT)
        shoal_port, haproxy_port, *ports = free_ports(2 + SERVERS)
        start_haproxy(stack, folder, ports, FIXED_REPLIES)
        urls = [f"--url=http://127.0.0.1:{port}" for port in ports]
        servers = "".join(f"  server s{port} 127.0.0.1:{port} maxconn 1\n" for port in ports)
        proxies = {
            "shoal": start(stack, [shoal, "balance", f"--port={shoal_port}", *urls], shoal_port),
            "HAProxy": start_haproxy(stack, folder, [haproxy_port], "  http-reuse always\n" + servers),
        }
        for clients, rounds in ((64, ROUNDS), (1, 3)):
            for keep in (True, False):
                compare(proxies, script, clients, keep, rounds)


if __name__ == "__main__":
    main(sys.argv[1])
