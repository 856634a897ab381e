"""Times the commands of a large workspace, as whole processes with the owner running.

Usage: campaign_store.py PATH_TO_SHOAL. A million real runs would take a quarter of an hour, so the runs
are made by `shoal sweep` and their results, five random numbers each, are written straight into the database.
"""
import json
import os
import random
import re
import sqlite3
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RESULTS = ["energy", "magnetisation", "heat", "susceptibility", "binder"]
SIMULATOR = {"name": "sim", "command": "true", "parameter_definitions": [
    {"key": "x", "type": "Float", "default": 0}, {"key": "n", "type": "Integer", "default": 1},
    {"key": "model", "type": "String", "default": "ising"}]}


class Workspace:
    def __init__(self, program: str, folder: Path) -> None:
        self.program, self.folder = program, folder
        definition = folder.with_suffix(".json")
        definition.write_text(json.dumps(SIMULATOR))
        self.seconds(f"simulator add {definition}")
        self.seconds("host edit localhost --status disabled")

    def seconds(self, command: str, check: bool = True) -> float:
        start = time.perf_counter()
        subprocess.run([self.program, *command.split()], check=check, stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL, env={**os.environ, "SHOAL_WORKSPACE": str(self.folder)})
        return time.perf_counter() - start

    def report(self, command: str, repeats: int = 3) -> None:
        print(f"  {min(self.seconds(command) for _ in range(repeats)):7.3f} s  shoal {command}", flush=True)

    def fill_with_results(self) -> None:
        self.seconds("stop")
        draw = random.Random(1).random
        heads = [4 * column + 1 for column in range(len(RESULTS))]
        database = sqlite3.connect(self.folder / "workspace.sqlite")
        database.create_function("cells", 0, lambda: b"".join(struct.pack("<Bd", h, draw()) for h in heads))
        with database:
            database.execute("""UPDATE jobs SET status = 3, result = cells(), version = 'v1.4', exit_code = 0,
                hostname = 'node17', real_time = 1.5, cpu_time = 1.4, submitted_at = created_at,
                started_at = created_at, finished_at = created_at, included_at = created_at""")
            database.execute("UPDATE tallies SET status = 3")
            database.executemany("INSERT INTO result_columns SELECT executable, ?, ?, ?, 1 FROM orders",
                                 [(column, json.dumps([name]), name) for column, name in enumerate(RESULTS)])
        database.close()

    def owner_peak_megabytes(self) -> float:
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if (process / "cwd").resolve() == self.folder:
                    return int(re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0]) / 1e3
            except OSError:
                continue
        sys.exit("found no owner")


def time_creation(program: str, folder: Path) -> None:
    print("20,000 new sets, best of three workspaces")
    for runs in (0, 1):
        command = f"sweep sim x=0:1.99:0.01 n=1:100 --runs {runs} --detach"
        times = []
        for attempt in range(3):
            workspace = Workspace(program, folder / f"new-{runs}-{attempt}")
            times.append(workspace.seconds(command))
            workspace.seconds("stop")
        print(f"  {min(times):7.3f} s  shoal {command}")


def time_queries(program: str, folder: Path, sets: int) -> None:
    print(f"A million runs in {sets:,} sets, best of three")
    workspace = Workspace(program, folder / f"large-{sets}")
    try:
        workspace.report(f"sweep sim x=0:0.999:0.001 n=1:{sets // 1000} --runs {10**6 // sets} --detach", 1)
        workspace.fill_with_results()
        print(f"  {workspace.seconds('status'):7.3f} s  shoal status, starting the owner")
        for command in ("status --json", "results sim --where x=0.3", "results sim --where binder<0.01",
                        "results sim --mean", "results sim --format csv", "results sim --format json"):
            workspace.report(command)
        print(f"  {workspace.owner_peak_megabytes():7.0f} MB at most in the owner")
    finally:
        workspace.seconds("stop")


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        time_creation(program, folder)
        for sets in (20_000, 200_000, 1_000_000):
            time_queries(program, folder, sets)


if __name__ == "__main__":
    main(sys.argv[1])
