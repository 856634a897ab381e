"""Times the calls behind the pages, on a million runs, while a sweep runs at full speed.

Usage: campaign_queries.py PATH_TO_SHOAL. The workspaces are those of campaign_store.py.
"""
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from campaign_store import Workspace

CALLS = """runs?count=true runs?sort=-r.energy runs?sort=p.x&offset=500000 runs?sort=-finished_at
    runs?sort=-id runs?where=binder<0.00001 runs?where=model~^is&where=heat>0.5&sort=seed
    runs?status=running&count=true
    sets?count=true&means=energy&means=heat sets?sort=-r.energy sets?where=binder<0.3&sort=p.n sets?sort=-runs
    columns aggregates?by=x&values=energy aggregates?by=x&by=n&values=energy
    aggregates?by=set&values=energy&values=heat&limit=2000 histogram?value=energy""".split()


def time_calls(workspace: Workspace) -> None:
    command = [workspace.program, "serve", "--port", "0", "--workspace", str(workspace.folder)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        url = next(word for word in server.stderr.readline().split() if word.startswith("http"))

        def fetch(call: str) -> tuple[float, Any]:
            start = time.perf_counter()
            with urlopen(f"{url}api/{call}") as response:
                body = response.read()
            return 1e3 * (time.perf_counter() - start), json.loads(body)

        try:
            print(f"  {fetch(CALLS[0])[0]:6.0f} ms for the first call, right after the start")
            workspace.seconds("host edit localhost --status enabled")
            workspace.seconds("sweep sim x=2:2.99:0.01 n=1:400 --detach")
            start, before = time.perf_counter(), fetch("status")[1]["finished"]
            print("  median  worst of 9")
            for call in CALLS:
                times = [fetch(call)[0] for _ in range(9)]
                print(f"  {statistics.median(times):6.0f} {max(times):6.0f} ms  {call}", flush=True)
            status = fetch("status")[1]
            assert status["created"] > 0, "the sweep ended too soon"
            print(f"  {(status['finished'] - before) / (time.perf_counter() - start):6.0f} runs/s meanwhile")
            print(f"  {workspace.owner_peak_megabytes():6.0f} MB at most in the owner")
        finally:
            workspace.seconds("cancel sim")
            workspace.seconds("wait sim", check=False)
            server.terminate()


def main(program: str) -> None:
    for sets in (20_000, 1_000_000):
        print(f"A million runs in {sets:,} sets")
        with tempfile.TemporaryDirectory() as name:
            workspace = Workspace(program, Path(name).resolve() / "large")
            workspace.seconds(f"sweep sim x=0:0.999:0.001 n=1:{sets // 1000} --runs {10**6 // sets} --detach")
            workspace.fill_with_results()
            time_calls(workspace)


if __name__ == "__main__":
    main(sys.argv[1])
