"""Counts the solves that shoal and SALib need for Ishigami's three first-order and three total indices.

Usage: sensitivity.py PATH_TO_SHOAL. SALib's rows need an interpreter that has it.
A row is the first size at which all six indices are within 0.02 for at least 18 of 20 seeds.
"""
import importlib.util
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from rig.functions import serve_functions

os.environ["OMP_NUM_THREADS"] = "1"
SEEDS, ENOUGH, ERROR = 20, 18, 0.02
NAMES = ["a", "b", "c"]
PROBLEM = {"num_vars": 3, "names": NAMES, "bounds": [[-math.pi, math.pi]] * 3}
ALONE, JOINT = [(1 + 0.1 * math.pi**4 / 5)**2 / 2, 49 / 8, 0], 0.01 * math.pi**8 * 8 / 225
EXACT = [part / (sum(ALONE) + JOINT) for part in (*ALONE, ALONE[0] + JOINT, ALONE[1], JOINT)]
Result = tuple[int, list[float]]  # The solves, and the six indices.


def ishigami(a: float, b: float, c: float) -> float:
    return math.sin(a) * (1 + 0.1 * c**4) + 7 * math.sin(b)**2


def shoal(program: Path, url: str, method: str, samples: int, seed: int) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        problem = {"parameters": {name: {"uniform": [-math.pi, math.pi]} for name in NAMES},
                   "model": {"url": url},
                   "sensitivity": {"method": method, "samples": samples}}
        Path(folder, "problem.json").write_text(json.dumps(problem))
        done = subprocess.run([program, "sensitivity", "problem.json", "--out", "out", "--seed", str(seed)],
                              cwd=folder, capture_output=True, text=True)
        if done.returncode not in (0, 3):
            sys.exit(done.stderr)
        summary = json.loads(Path(folder, "out", "summary.json").read_text())
    found = summary["sobol"][0]
    return summary["evaluations"], [*found["first"].values(), *found["total"].values()]


def solved(points: Any) -> Any:
    from SALib.test_functions import Ishigami
    return Ishigami.evaluate(points, 7, 0.1)


def salib_sobol(samples: int, seed: int) -> Result:
    from SALib.analyze import sobol
    from SALib.sample.sobol import sample
    points = sample(PROBLEM, samples, calc_second_order=False, seed=seed)
    found = sobol.analyze(PROBLEM, solved(points), calc_second_order=False, num_resamples=2)
    return len(points), [*found["S1"], *found["ST"]]


def salib_hdmr(samples: int, seed: int) -> Result:
    """Its own surrogate: B-splines of one and two parameters."""
    from SALib.analyze import hdmr
    from SALib.sample.latin import sample
    points = sample(PROBLEM, samples, seed=seed)
    found = hdmr.analyze(PROBLEM, points, solved(points), K=1, R=samples, m=5, seed=seed)
    return len(points), [*found["Sa"][:3], *found["ST"][:3]]


def report(name: str, run: Callable[[int, int], Result], sizes: Iterable[int]) -> None:
    for size in sizes:
        errors: list[float] = []
        while len(errors) < SEEDS and sum(error > ERROR for error in errors) <= SEEDS - ENOUGH:
            solves, indices = run(size, len(errors) + 1)
            errors.append(max(abs(index - exact) for index, exact in zip(indices, EXACT)))
        if sum(error <= ERROR for error in errors) >= ENOUGH:
            print(f"{name:<20} {solves:>7} solves; the worst index is off by {statistics.median(errors):.4f} "
                  f"for the median seed, and at most {max(errors):.4f}", flush=True)
            return
    print(f"{name:<20} not within {solves} solves", flush=True)


def main(program: Path) -> None:
    url = serve_functions({"forward": (3, lambda point: ishigami(*point))})
    for sizes in ([100, 125, 150, 175, 200, 250, 300], [300]):
        report("shoal, surrogate", partial(shoal, program, url, "surrogate"), sizes)
    if not importlib.util.find_spec("SALib"):
        print("sensitivity.py: SALib is skipped, since this interpreter does not have it")
        return
    warnings.simplefilter("ignore")
    report("SALib, Sobol", salib_sobol, (2**power for power in range(6, 16)))
    report("SALib, HDMR", salib_hdmr, (300 * 2**power for power in range(6)))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
