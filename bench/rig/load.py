"""Puts load on a program with wrk."""
import resource
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from .programs import Program

POINT = '{"name":"forward","input":[[1500.25,-2000.5]],"config":{}}'
SCRIPT = """
wrk.method = "POST"
wrk.body = '%s'
wrk.headers["Content-Type"] = "application/json"
function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.duration, latency:percentile(50), e.connect + e.read + e.write + e.status)
end
"""


class Figures(NamedTuple):
    """For one evaluation, but the round trip is that of a request."""
    per_second: float
    round_trip_us: float
    cpu_us: float
    load_cores: float  # Near 1, wrk is the bottleneck.

    def __str__(self) -> str:
        return (f"{self.per_second:8.0f} evaluations/s   round trip {self.round_trip_us:6.0f} us"
                f"   CPU each {self.cpu_us:5.1f} us   wrk busy {self.load_cores:4.0%}")


def batch_of(points: int) -> str:
    return f"[{','.join([POINT] * points)}]"


def children_cpu_us() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1e6 * (usage.ru_utime + usage.ru_stime)


def load(program: Program, clients: int, keep: bool = True, points: int = 1,
         seconds: float = 0.38) -> Figures:
    with tempfile.NamedTemporaryFile("w") as script:
        script.write(SCRIPT % (POINT if points == 1 else batch_of(points)))
        script.flush()
        command = ["wrk", "-t1", f"-c{clients}", "-d60s", "--timeout=30s", "-s", script.name]
        command += [] if keep else ["-H", "Connection: close"]
        command += [f"http://127.0.0.1:{program.port}/Evaluate{'' if points == 1 else 'Batch'}"]
        before, wrk_before = program.cpu_ns(), children_cpu_us()
        # Its own limit is in whole seconds, and many short rounds cancel a machine's drift better.
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            time.sleep(seconds)
            wrk.send_signal(signal.SIGINT)
            report = wrk.communicate()[0]
        cpu_us = (program.cpu_ns() - before) / 1e3
    requests, duration_us, median_us, errors = map(float, report.splitlines()[-1].split())
    if errors:
        raise SystemExit(f"requests failed:\n{report}")
    return Figures(points * requests / duration_us * 1e6, median_us, cpu_us / requests / points,
                   (children_cpu_us() - wrk_before) / duration_us)


def take_turns(runs: Mapping[str, Callable[[], Figures]], rounds: int) -> dict[str, list[Figures]]:
    """Prints the median of each figure. The order is reversed in every other round."""
    results: dict[str, list[Figures]] = {name: [] for name in runs}
    for turn in range(rounds):
        for name in list(runs)[::-1 if turn % 2 else 1]:
            results[name].append(runs[name]())
    for name, own in results.items():
        print(f"  {name:34}{Figures(*(statistics.median(column) for column in zip(*own)))}")
    return results


def median_ratio(ours: list[Figures], theirs: list[Figures], figure: str = "per_second") -> float:
    """Over the rounds, each of which compares two runs that were neighbours in time."""
    ratios: list[float] = [getattr(one, figure) / getattr(other, figure) for one, other in zip(ours, theirs)]
    return statistics.median(ratios)
