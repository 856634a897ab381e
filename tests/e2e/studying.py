"""A study of ridge_server.py, for the tests of inference."""
import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

SERVE = f"'{sys.executable}' ridge_server.py"
PARAMETERS = """
[parameters]
x = { uniform = [-200, 200] }
y = { uniform = [-200, 200] }
"""
RIDGE = PARAMETERS + f"""
[data]
values = [30.7, 91.2, 1.92, 0.64]
variance = [0.25, 0.25, 0.015, 0.015]

[[level]]
surrogate = {{ of = 1, points = 64 }}
[[level]]
config = {{ level = 1 }}
[[level]]
config = {{ level = 2 }}

[model]
serve = "{SERVE}"
"""


class Study:
    """A problem in a folder of its own, which is not the one that shoal runs in."""

    def __init__(self, shoal, program, root):
        self.shoal, self.program, self.root = shoal, program, root
        self.folder = root / "my études"
        self.folder.mkdir()
        self.problem = self.folder / "problem.toml"
        shutil.copy(Path(__file__).with_name("ridge_server.py"), self.folder)

    def infer(self, text, *arguments, out="out", status=0):
        self.problem.write_text(text)
        return self.shoal("infer", self.problem, "--out", out, *arguments, status=status)

    def start(self, text):
        self.problem.write_text(text)
        return subprocess.Popen([self.program, "infer", self.problem, "--out", "out"], cwd=self.root,
                                stderr=subprocess.PIPE, text=True)

    def summary(self, out="out"):
        return json.loads((self.root / out / "summary.json").read_text())

    def page(self):
        """The report, as Chromium has drawn it."""
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                 "--disable-background-networking", "--disable-component-update",
                 f"--user-data-dir={self.root / 'browser'}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        return subprocess.run(["chromium", *flags, "--dump-dom", (self.root / "out/report.html").as_uri()],
                              capture_output=True, text=True, check=True, timeout=120).stdout

    def draws(self, out="out"):
        return (self.root / out / "draws.csv").read_text()

    def rows(self, out="out"):
        """Those of solves.csv."""
        with open(self.root / out / "solves.csv") as table:
            return list(csv.DictReader(table))

    def solves(self):
        """The process id, level, x and y of each solve so far."""
        log = self.folder / "solves.log"
        return [line.split() for line in log.read_text().splitlines()] if log.exists() else []

    def repeats(self):
        """The level of each solve that was made before."""
        solved = [tuple(solve[1:]) for solve in self.solves()]
        return sorted(solve[0] for place, solve in enumerate(solved) if solve in solved[:place])
