"""Keeps what a release stores, for every later release to open.

Usage: save.py PATH_TO_SHOAL. It makes a project with a workspace, its backup, studies and a surrogate, and
writes <version>/project.tar.xz beside this file, with what the release printed of it in <version>/shown.json.
"""
import json
import os
import shlex
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent

PROBLEM = """
[parameters]
x = { uniform = [-200, 200] }
y = { uniform = [-200, 200] }
[model]
serve = "python3 model.py"
config = { fails_above = 180 }
[pool]
servers = 1
[data]
values = [30.5, 91.5, 1.9, 0.63]
variance = [0.25, 0.25, 0.015, 0.015]
[[level]]
config = { level = 1 }
subchain = 2
[[level]]
config = { level = 2 }
[sampler]
chains = 2
warmup = 20
draws = 20
[sensitivity]
samples = 32
on_failure = "omit"
[propagate]
samples = 64
on_failure = "omit"
[optimize]
budget = 12
minimize = 0
"""

SQUARE = {
    "name": "square",
    "command": """f() { echo "{\\"y\\": $(($1 * $1)), \\"about\\": {\\"word\\": \\"$2\\"}}" >_output.json;"""
               """ echo "$1 × $1" >story.txt; [ $1 != 3 ]; }; f""",
    "support_input_json": False,
    "print_version_command": "echo v1",
    "parameter_definitions": [{"key": "x", "type": "Integer", "default": 1},
                              {"key": "word", "type": "String", "default": "déjà vu"},
                              {"key": "rate", "type": "Float", "default": 0.1},
                              {"key": "shape", "type": "Object", "default": {"r": [1, 2]}}]}

# The runs of x = 3 fail, and that of x = 4 is left waiting. Studies this short do not converge.
MAKING = [
    "simulator add square.json",
    "analyzer add copy --simulator square --type on_run --command 'cp _input/_output.json .'",
    "host add cluster --ssh me@login.example.org --scheduler slurm --status disabled",
    "sweep square x=1,2,3 --runs 2",
    "analyze copy",
    "host edit localhost --status disabled",
    "sweep square x=4 --detach",
    "filter save large --where y>1",
    "backup backup",
    "stop",
    "infer problem.toml --out infer --workspace none",
    "sensitivity problem.toml --out sensitivity --workspace none",
    "propagate problem.toml --out propagate --workspace none",
    "optimize problem.toml --out optimize --workspace none",
    "surrogate fit problem.toml --points 24 --out fit.json"]

SHOWING = [
    "results square --json",
    "results square --mean --json",
    "results square --analyzer copy --json",
    "results square --filter large --json",
    "run list square --json",
    "simulator show square --json",
    "host show cluster --json"]

PREDICTING = "surrogate predict fit.json 10 -20 --sd --gradient"


def save(program):
    version = subprocess.check_output([program, "--version"], text=True).split()[-1]
    with tempfile.TemporaryDirectory(prefix="project-") as name:
        project = Path(name)
        (project / "problem.toml").write_text(PROBLEM)
        (project / "square.json").write_text(json.dumps(SQUARE))
        (project / "model.py").write_bytes((HERE.parent / "ridge_server.py").read_bytes())

        def run(command):
            done = subprocess.run([program, *shlex.split(command)], cwd=project, capture_output=True,
                                  text=True, env={"PATH": os.defpath, "HOME": name})
            assert done.returncode in (0, 3) or command.startswith("sweep"), f"{command}: {done.stderr}"
            return done.stdout

        for command in MAKING:
            run(command)
        shown = {"folder": name, "workspace": {command: json.loads(run(command)) for command in SHOWING},
                 "surrogate": {PREDICTING: run(PREDICTING)}}
        run("stop")
        (project / "solves.log").unlink()

        release = HERE / version
        release.mkdir()  # What a release stored never changes.
        (release / "shown.json").write_text(json.dumps(shown, ensure_ascii=False) + "\n")
        with tarfile.open(release / "project.tar.xz", "w:xz") as archive:
            # Reports are made again by each run, and would be most of the bytes.
            archive.add(project, ".", filter=lambda file: None if file.name.endswith(".html") else file)


if __name__ == "__main__":
    save(os.path.abspath(sys.argv[1]))
