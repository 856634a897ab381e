"""Measures `shoal balance` beside HAProxy, on loopback. It needs haproxy, wrk and the target own_server.

Each proxy has one thread and gives a server one request at a time. Nothing is pinned to a core. The proxies
take turns over the same servers, and each figure is the median of the rounds.
"""
import argparse
import json
import resource
import shutil
import statistics
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rig.load import batch_of, load, median_ratio, take_turns
from rig.programs import OUTPUT, PATH, Program, Rig

SERVERS = 5
CLIENTS = 64


def verdict(label: str, value: float, least: float = 0, most: float = float("inf")) -> None:
    target = f"at least {least}" if least else f"at most {most}"
    print(f"  {label}: {value:.3f} (target: {target}{'' if least <= value <= most else ', MISSED'})")


def requests(rig: Rig, keep: bool) -> None:
    print(f"{CLIENTS} clients on {'kept' if keep else 'new'} connections, {SERVERS} fixed-reply servers")
    proxies = rig.proxies(rig.fixed_servers(SERVERS))
    runs = {name: partial(load, proxy, CLIENTS, keep) for name, proxy in proxies.items()}
    got = take_turns(runs, rounds=25)
    ratio = median_ratio(got["shoal"], got["HAProxy"])
    verdict("shoal / HAProxy", ratio, least=1.2 if keep else 1.0)


def latency(rig: Rig) -> None:
    print(f"One client, {SERVERS} fixed-reply servers")
    proxies = rig.proxies(rig.fixed_servers(SERVERS))
    take_turns({f"{name}, {'kept' if keep else 'new'} connections": partial(load, proxy, 1, keep)
                for keep in (True, False) for name, proxy in proxies.items()}, rounds=5)


def batches(rig: Rig) -> None:
    points = 100
    print(f"{CLIENTS} clients, batches of {points} points to {SERVERS} of shoal's own servers")
    own = rig.proxies([server.port for server in rig.own_servers(SERVERS)])
    fixed = rig.proxies(rig.fixed_servers(SERVERS))
    answers = json.loads(own["shoal"].call("/EvaluateBatch", batch_of(points).encode()))
    if answers != [json.loads(OUTPUT)] * points:
        raise SystemExit("a batch got wrong answers")
    runs = {"shoal": partial(load, own["shoal"], CLIENTS, points=points),
            "HAProxy, singly": partial(load, own["HAProxy"], CLIENTS),
            "HAProxy, singly to fixed replies": partial(load, fixed["HAProxy"], CLIENTS)}
    shoal, *others = take_turns(runs, rounds=7).values()
    verdict("shoal / HAProxy's best", min(median_ratio(shoal, each) for each in others), least=3)


def gaps(rig: Rig) -> None:
    print(f"Idle gaps with a full queue, as {SERVERS} servers see them whose solves take 2 ms")
    servers = [rig.slow_servers(1, 0.002)[0] for _ in range(SERVERS)]
    proxies = rig.proxies([server.port for server in servers])
    seen: dict[str, list[float]] = {name: [] for name in proxies}
    for _ in range(3):
        for name, proxy in proxies.items():
            load(proxy, CLIENTS, seconds=1)
            time.sleep(0.1)
            seen[name] += [gap for server in servers for gap in json.loads(server.call("/gaps"))]
    for name, own in seen.items():
        print(f"  {name:10}median {statistics.median(own):4.0f} us"
              f"   99th percentile {statistics.quantiles(own, n=100)[-1]:5.0f} us")
    verdict("shoal's median in us", statistics.median(seen["shoal"]), most=100)


def large(rig: Rig) -> None:
    size = 1_000_000
    print("A million doubles to one of shoal's own servers and back, without the client's work on JSON")
    numbers = [n / 7 for n in range(size)]
    body = json.dumps({"name": "forward", "input": [numbers], "config": {"size": size}}).encode()
    [server] = rig.own_servers(1)
    paths = {"direct": server, **rig.proxies([server.port])}
    if json.loads(paths["shoal"].call("/Evaluate", body)) != {"output": [numbers]}:
        raise SystemExit("the numbers changed on the way")

    def seconds(program: Program) -> float:
        begun = time.perf_counter()
        program.call("/Evaluate", body)
        return time.perf_counter() - begun
    rounds = [[seconds(program) for program in paths.values()] for _ in range(11)]
    times = {name: statistics.median(own) for name, own in zip(paths, zip(*rounds))}
    print("".join(f"  {name} {1e3 * taken:.0f} ms" for name, taken in times.items()))
    verdict("shoal / direct", times["shoal"] / times["direct"], most=1.1)


def scale(rig: Rig) -> None:
    servers, waiting, seconds = 1000, 10_000, 5
    print(f"{servers} servers whose solves take 50 ms, and {waiting} more clients than servers")
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if limit < 1.5 * (servers + waiting):
        return print(f"  skipped: only {limit} files may be open")
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(limit, 65536), limit))
    many = rig.balancer([server.port for server in rig.slow_servers(servers, 0.05)])
    few = rig.balancer(rig.fixed_servers(SERVERS))
    queued: list[int] = []

    def look_at_queue() -> None:
        queued.append(json.loads(many.call("/Status"))["pools"][0]["waiting"])
    look = threading.Timer(seconds / 2, look_at_queue)
    look.start()
    got = take_turns({f"{servers} servers": partial(load, many, servers + waiting, seconds=seconds),
                      f"{SERVERS} fixed-reply servers, {CLIENTS} clients": partial(load, few, CLIENTS)},
                     rounds=3)
    look.join()
    print(f"  requests in the queue, halfway through a round: {queued[0]}")
    at_scale, base = got.values()
    verdict(f"CPU per request, to that with {SERVERS}", median_ratio(at_scale, base, "cpu_us"), most=2)
    verdict("peak memory in MB", many.peak_megabytes(), most=200)


PARTS: dict[str, Callable[[Rig], None]] = {
    "kept": partial(requests, keep=True), "new": partial(requests, keep=False), "latency": latency,
    "batches": batches, "gaps": gaps, "large": large, "scale": scale}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shoal", type=Path, help="the program")
    parser.add_argument("--only", action="append", choices=PARTS, help="run this part; may be repeated")
    options = parser.parse_args()
    for tool in ("haproxy", "wrk"):
        if not shutil.which(tool, path=PATH):
            raise SystemExit(f"this benchmark needs {tool}")
    for name in options.only or PARTS:
        with Rig(options.shoal.resolve()) as rig:
            PARTS[name](rig)


if __name__ == "__main__":
    main()
