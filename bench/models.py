"""What an evaluation costs with a simulator as a model, and with a UM-Bridge model as a simulator.

The solves themselves take next to nothing. Each way is set beside the same work without the other half.
"""
import json
import statistics
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

RUNS = 1000
ROUND_TRIPS = 100
PROBLEM = """
[parameters]
x = { uniform = [0, 1] }
[model]
simulator = "echo"
outputs = ["result"]
"""


def main(program: str, folder: Path) -> None:
    def seconds(*arguments: object) -> float:
        start = time.perf_counter()
        subprocess.run([program, *map(str, arguments)], cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start

    def report(name: str, each: float) -> None:
        print(f"{name:<58} {1000 * each:6.2f} ms each", flush=True)

    def add(**definition: object) -> None:
        parameters = [{"key": "x", "type": "Float"}]
        (folder / "sim.json").write_text(json.dumps({"parameter_definitions": parameters, **definition}))
        seconds("simulator", "add", "sim.json")

    def sweep(name: str) -> float:
        return seconds("sweep", name, "x=0:1", "--design", "random", "--samples", RUNS) / RUNS

    def study(out: str) -> float:
        return seconds("propagate", "problem.toml", "--out", out, "--samples", RUNS) / RUNS

    def round_trip() -> float:
        command = [program, "simulator", "serve", "echo", "--output", "result", "--port", "0"]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr
                client = HTTPConnection("127.0.0.1", urlsplit(server.stderr.readline().split()[-1]).port)
                times = []
                for x in range(2, 2 + ROUND_TRIPS):
                    start = time.perf_counter()
                    client.request("POST", "/Evaluate", json.dumps({"name": "forward", "input": [[x]]}))
                    assert json.load(client.getresponse()) == {"output": [[x]]}
                    times.append(time.perf_counter() - start)
                return statistics.median(times)
            finally:
                server.terminate()

    try:
        add(name="echo", command="printf '%s%.0s' >_output.json", support_input_json=False,
            deterministic=True)
        (folder / "problem.toml").write_text(PROBLEM)
        report("A command in a sweep", sweep("echo"))
        report("The command in a study", study("first"))
        report("The same study anew, from the stored runs", study("second"))
        report("The command for a UM-Bridge client, one at a time (median)", round_trip())

        (folder / "line.csv").write_text("x,y\n0,0\n0.5,1\n1,2\n")
        seconds("surrogate", "fit", "line.csv", "--input", "x", "--out", "fit.json")
        serve = "shoal surrogate serve fit.json"
        add(name="served", command=serve, umbridge={"inputs": ["x"], "outputs": ["y"]})
        (folder / "problem.toml").write_text(PROBLEM.replace('simulator = "echo"', f'serve = "{serve}"'))
        report("A UM-Bridge model in a study", study("third"))
        report("The model in a sweep", sweep("served"))
    finally:
        seconds("stop")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(str(Path(sys.argv[1]).resolve()), Path(directory))
