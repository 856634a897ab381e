"""Times each page and plot in Chromium until it is usable, on a million runs, while a sweep runs.

Usage: web_pages.py PATH_TO_SHOAL. It needs `chromium`, and `npm ci` in web/.
"""
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from campaign_store import Workspace

TIMER = Path(__file__).resolve().parents[1] / "web" / "scripts" / "time-pages.js"


def time_pages(workspace: Workspace, url: str) -> None:
    def get(call: str) -> Any:
        with urlopen(f"{url}api/{call}") as response:
            return json.load(response)

    run = get("runs?limit=1")["items"][0]
    workspace.seconds("host edit localhost --status enabled")
    workspace.seconds("sweep sim x=0:0.099:0.001 n=1:20 --runs 150 --detach")
    start, before = time.perf_counter(), get("status")["finished"]
    subprocess.run(["node", TIMER, url, run["set_id"], run["id"]], check=True)
    status = get("status")
    assert status["created"] > 0, "the sweep ended too soon"
    print(f"  {(status['finished'] - before) / (time.perf_counter() - start):6.0f} runs/s meanwhile")


def main(program: str) -> None:
    print("Pages on a million runs in 20,000 sets", flush=True)
    with tempfile.TemporaryDirectory() as name:
        workspace = Workspace(program, Path(name).resolve() / "large")
        workspace.seconds("sweep sim x=0:0.999:0.001 n=1:20 --runs 50 --detach")
        workspace.fill_with_results()
        command = [program, "serve", "--port", "0", "--workspace", str(workspace.folder)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            assert server.stderr
            try:
                time_pages(workspace, server.stderr.readline().split()[-1])
            finally:
                workspace.seconds("cancel sim")
                workspace.seconds("wait sim", check=False)
                server.terminate()


if __name__ == "__main__":
    main(sys.argv[1])
