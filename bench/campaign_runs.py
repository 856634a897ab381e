"""Measures what shoal adds to trivial runs: here beside xargs, and packed over SSH and Slurm.

Each time is that of a whole `shoal sweep` in a new workspace. The part on Slurm needs root, and what
`./run test --system` installs.
"""
import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

RUNS = 2000
SIMULATOR = """#!/bin/sh
echo "{\\"x\\": $1}" > _output.json
"""
# The least that gives each run a directory and keeps its output.
BY_HAND = 'mkdir "$1" && cd "$1" && exec "$0" "$1" 1 >_stdout.txt 2>_stderr.txt'


class Campaign:
    """A workspace with the simulator. `prefix` goes before each command."""

    def __init__(self, program: Path, folder: Path, simulator: Path, prefix: Sequence[str]) -> None:
        self.command = [*prefix, str(program), "--workspace", str(folder / "shoal-data")]
        self.add("simulator", name="trivial", command=str(simulator), support_input_json=False,
                 parameter_definitions=[{"key": "x", "type": "Integer", "default": 0}])

    def shoal(self, *arguments: str, text: str = "") -> str:
        done = subprocess.run([*self.command, *arguments], input=text, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stdout + done.stderr)
        return done.stdout

    def add(self, kind: str, **definition: object) -> None:
        self.shoal(kind, "add", "-", text=json.dumps(definition))

    def sweep(self, values: str, *options: str) -> float:
        start = time.perf_counter()
        self.shoal("sweep", "trivial", f"x={values}", *options)
        return time.perf_counter() - start

    def check(self, runs: int) -> None:
        rows = json.loads(self.shoal("results", "trivial", "--format", "json"))
        if sorted(row["r.x"] for row in rows) != list(range(1, runs + 1)):
            raise SystemExit("the results are wrong")


@contextmanager
def campaign(program: Path, simulator: Path, prefix: Sequence[str] = ()) -> Iterator[Campaign]:
    made = Campaign(program, Path(tempfile.mkdtemp(dir=simulator.parent)), simulator, prefix)
    try:
        yield made
    finally:
        made.shoal("stop")


def xargs(simulator: Path) -> float:
    folder = tempfile.mkdtemp(dir=simulator.parent)
    numbers = "\n".join(map(str, range(1, RUNS + 1)))
    start = time.perf_counter()
    subprocess.run(["xargs", "-P2", "-n1", "sh", "-c", BY_HAND, simulator], input=numbers, text=True,
                   cwd=folder, check=True)
    return time.perf_counter() - start


def local(program: Path, simulator: Path, rounds: int) -> None:
    print(f"{RUNS} trivial runs, two at a time; the medians of {rounds} rounds")
    floor, ours = [], []
    for _ in range(rounds):
        os.sync()
        floor.append(xargs(simulator))
        with campaign(program, simulator) as made:
            os.sync()
            ours.append(made.sweep(f"1:{RUNS}:1", "--jobs", "2"))
            made.check(RUNS)
    ratio = statistics.median(mine / theirs for mine, theirs in zip(ours, floor))
    print(f"  xargs -P2: {statistics.median(floor):.2f} s\n  shoal: {statistics.median(ours):.2f} s")
    print(f"  shoal / xargs: {ratio:.2f} (target: at most 1.3{'' if ratio <= 1.3 else ', MISSED'})")


def single(program: Path, simulator: Path) -> None:
    print("A sweep of one run")
    with campaign(program, simulator) as made:
        first, *later = (made.sweep(str(x)) for x in range(1, 22))
        made.check(21)
    print(f"  the first, with its login shell: {first * 1e3:.0f} ms")
    print(f"  the median of the next 20: {statistics.median(later) * 1e3:.0f} ms")


def cluster(program: Path, simulator: Path) -> None:
    print(f"{RUNS} trivial runs, packed, over SSH and Slurm")
    sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "e2e"))
    import pytest
    from testbed import Testbed
    try:
        with Testbed() as bed:
            bed.start()
            with campaign(program, simulator, bed.laptop.command()) as made:
                made.add("host", name="cluster", scheduler="slurm")
                seconds = made.sweep(f"1:{RUNS}:1", "--host", "cluster")
                made.check(RUNS)
            jobs = len(bed.jobs("all"))
    except pytest.skip.Exception as reason:
        print(f"  skipped: {reason}")
        return
    print(f"  {seconds:.1f} s in {jobs} Slurm jobs (target: under 30 s{'' if seconds < 30 else ', MISSED'})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--only", choices=["local", "single", "cluster"])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    with tempfile.TemporaryDirectory(prefix="shoal-bench-") as folder:
        simulator = Path(folder) / "simulate"
        simulator.write_text(SIMULATOR)
        simulator.chmod(0o755)
        if arguments.only in (None, "local"):
            local(program, simulator, arguments.rounds)
        if arguments.only in (None, "single"):
            single(program, simulator)
        if arguments.only in (None, "cluster"):
            cluster(program, simulator)


if __name__ == "__main__":
    main()
