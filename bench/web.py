"""Measures how much fifty open pages slow a sweep of trivial runs, in a workspace that holds a million.

Each page holds an event stream, and reads all that it shows again on every `status` event, as soon as that
comes. The real pages ask less often. They are on this machine here, and so take their own share of its cores.
"""
import argparse
import asyncio
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

from campaign_store import Workspace

PAGES = 50
COMMAND = """echo '{"energy": 1, "heat": 2}' > _output.json"""
VIEWS = [["simulators", "notifications"],
         ["simulators/sim?versions=false", "runs?simulator=sim&limit=50&sort=-id"],
         ["simulators/sim?versions=false", "runs?simulator=sim&limit=50&sort=-r.energy"],
         ["simulators/sim?versions=false", "sets?simulator=sim&limit=50&sort=p.x&means=r.energy"],
         ["columns?simulator=sim", "aggregates?simulator=sim&by=p.x&values=r.energy"],
         ["columns?simulator=sim", "aggregates?simulator=sim&by=p.n"],
         ["columns?simulator=sim", "histogram?simulator=sim&value=r.heat"]]


class Pages:
    """Most show one of the VIEWS, and every third a run of its own."""

    def __init__(self, url: str) -> None:
        self.url = urlsplit(url)
        with urllib.request.urlopen(f"{url}api/runs?limit={PAGES}") as reply:
            runs = [run["id"] for run in json.load(reply)["items"]]
        self.views = [[f"runs/{run}", f"runs/{run}/files"] if i % 3 == 0 else VIEWS[i % len(VIEWS)]
                      for i, run in enumerate(runs)]
        self.requests = 0

    def request(self, path: str) -> bytes:
        return (f"GET {self.url.path}api/{path} HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip\r\n"
                "Cache-Control: max-stale\r\n\r\n").encode()

    async def show(self, paths: list[str]) -> None:
        events, listening = await asyncio.open_connection(self.url.hostname, self.url.port)
        replies, asking = await asyncio.open_connection(self.url.hostname, self.url.port)
        try:
            listening.write(self.request("events"))
            while await events.readuntil(b"event: status"):
                for path in paths:
                    asking.write(self.request(path))
                    head = await replies.readuntil(b"\r\n\r\n")
                    body = await replies.readexactly(int(re.findall(rb"Content-Length: (\d+)", head)[0]))
                    if not head.startswith(b"HTTP/1.1 200"):
                        raise RuntimeError(f"{path}: {body!r}")
                    self.requests += 1
        finally:
            listening.close()
            asking.close()


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def sweep(workspace: Workspace, command: str, owner: int, pages: Pages | None) -> tuple[float, float]:
    """Its time, and the CPU time of the owner and the pages."""
    tasks = [asyncio.create_task(pages.show(view)) for view in pages.views] if pages else []
    await asyncio.to_thread(os.sync)
    await asyncio.sleep(1)  # Opening the pages is not what is measured.
    before = cpu_seconds(owner) + time.process_time()
    seconds = await asyncio.to_thread(workspace.seconds, command)
    cpu = cpu_seconds(owner) + time.process_time() - before
    for task in tasks:
        if not task.cancel():
            task.result()
    return seconds, cpu


def measure(workspace: Workspace, owner: int, pages: Pages, runs: int, rounds: int) -> None:
    results: dict[bool, list[tuple[float, float]]] = {False: [], True: []}
    for number in range(2 * rounds):
        watched = number % 4 in (1, 2)  # Neither kind is always first.
        command = f"sweep sim x={-1 - number} n=1:{runs}"
        results[watched].append(asyncio.run(sweep(workspace, command, owner, pages if watched else None)))
    for watched, name in [(False, "alone"), (True, f"with {PAGES} pages")]:
        seconds, cpu = (statistics.median(column) for column in zip(*results[watched]))
        print(f"  {name}: {seconds:.2f} s, in which the owner and the pages used {cpu:.2f} s of CPU")
    slowing = statistics.median(mine[0] / bare[0] for mine, bare in zip(results[True], results[False])) - 1
    print(f"  the pages made {pages.requests} requests, and slowed the sweep by {slowing:.1%} "
          f"(target: under 10%{'' if slowing < 0.1 else ', MISSED'})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--stored", type=int, default=1_000_000, help="a multiple of 10,000")
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="shoal-bench-") as folder:
        workspace = Workspace(str(arguments.program.resolve()), Path(folder).resolve() / "data")
        workspace.seconds(f"sweep sim x=1:100 n=1:100 --runs {arguments.stored // 10_000} --detach")
        workspace.fill_with_results()
        shoal = [workspace.program, "--workspace", str(workspace.folder)]
        with subprocess.Popen([*shoal, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as owner:
            try:
                assert owner.stderr
                pages = Pages(owner.stderr.readline().split()[-1])
                subprocess.run([*shoal, "simulator", "edit", "sim", "--command", COMMAND], check=True,
                               capture_output=True)
                workspace.seconds("host edit localhost --status enabled")
                asyncio.run(sweep(workspace, "sweep sim x=0 n=1:100", owner.pid, pages))  # To warm up.
                pages.requests = 0
                print(f"{arguments.runs:,} trivial runs beside {arguments.stored:,} stored; "
                      f"the medians of {arguments.rounds} rounds")
                measure(workspace, owner.pid, pages, arguments.runs, arguments.rounds)
            finally:
                owner.terminate()


if __name__ == "__main__":
    main()
