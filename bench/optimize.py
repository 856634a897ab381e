"""How near `shoal optimize` and Optuna come to known minima within a budget, over 20 seeds.

Usage: optimize.py PATH_TO_SHOAL. Optuna's rows need an interpreter that has it. They use its default
sampler, TPE, and the multivariate form of that; its Gaussian process needs PyTorch and is left out.
"""
import importlib.util
import json
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from math import cos, exp, pi, sin
from pathlib import Path
from typing import NamedTuple

from rig.functions import serve_functions

SEEDS = 20
Point = Sequence[float]


def branin(x: Point) -> float:
    valley = x[1] - 5.1 * x[0]**2 / (4 * pi**2) + 5 * x[0] / pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * pi)) * cos(x[0]) + 10


def hartmann(x: Point) -> float:
    wells = [(1.0, (10, 3, 17, 3.5, 1.7, 8), (1312, 1696, 5569, 124, 8283, 5886)),
             (1.2, (0.05, 10, 17, 0.1, 8, 14), (2329, 4135, 8307, 3736, 1004, 9991)),
             (3.0, (3, 3.5, 1.7, 10, 17, 8), (2348, 1451, 3522, 2883, 3047, 6650)),
             (3.2, (17, 8, 0.05, 10, 0.1, 14), (4047, 8828, 8732, 5743, 1091, 381))]
    return -sum(depth * exp(-sum(a * (at - p / 1e4)**2 for a, at, p in zip(steepness, x, centre)))
                for depth, steepness, centre in wells)


def levy(x: Point) -> float:
    w = [1 + (at - 1) / 4 for at in x]
    return (sin(pi * w[0])**2 + sum((at - 1)**2 * (1 + 10 * sin(pi * at + 1)**2) for at in w[:-1])
            + (w[-1] - 1)**2 * (1 + sin(2 * pi * w[-1])**2))


def styblinski_tang(x: Point) -> float:
    return sum(at**4 - 16 * at**2 + 5 * at for at in x) / 2


def michalewicz(x: Point) -> float:
    return -sum(sin(at) * sin(i * at**2 / pi)**20 for i, at in enumerate(x, 1))


def shekel(x: Point) -> float:
    wells = [(0.1, (4, 4, 4, 4)), (0.2, (1, 1, 1, 1)), (0.2, (8, 8, 8, 8)), (0.4, (6, 6, 6, 6)),
             (0.4, (3, 7, 3, 7))]
    return -sum(1 / (width + sum((at - p)**2 for at, p in zip(x, centre))) for width, centre in wells)


class Case(NamedTuple):
    function: Callable[[Point], float]
    box: Sequence[tuple[float, float]]
    least: float
    budget: int
    near: float


# The method's constants were chosen without the last four.
CASES = {
    "Branin": Case(branin, [(-5, 10), (0, 15)], 0.39788735772974, 40, 0.01),
    "Hartmann-6": Case(hartmann, [(0, 1)] * 6, -3.32236801141551, 200, 0.05),
    "Levy-5": Case(levy, [(-10, 10)] * 5, 0, 150, 0.05),
    "Styblinski-Tang-4": Case(styblinski_tang, [(-5, 5)] * 4, 4 * -39.16616570377142, 120, 0.05),
    "Michalewicz-5": Case(michalewicz, [(0, pi)] * 5, -4.687658179, 200, 0.05),
    "Shekel-5": Case(shekel, [(0, 10)] * 4, -10.153199679, 200, 0.05),
}


def start_server() -> str:
    return serve_functions({name: (len(case.box), case.function) for name, case in CASES.items()})


def by_shoal(program: str, urls: list[str], name: str, seed: int) -> float:
    parameters = {f"x{i}": {"uniform": side} for i, side in enumerate(CASES[name].box)}
    with tempfile.TemporaryDirectory() as folder:
        problem = Path(folder, "problem.json")
        problem.write_text(json.dumps({"parameters": parameters, "model": {"url": urls, "name": name}}))
        subprocess.run([program, "optimize", problem, "--out", f"{folder}/out", f"--seed={seed}",
                        f"--budget={CASES[name].budget}"], capture_output=True, check=True)
        return float(json.loads(Path(folder, "out/summary.json").read_text())["best"]["value"])


def by_optuna(multivariate: bool, name: str, seed: int) -> float:
    import optuna
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    function, box, _, budget, _ = CASES[name]
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, multivariate=multivariate))
    study.optimize(lambda each: function([each.suggest_float(f"x{i}", *side) for i, side in enumerate(box)]),
                   n_trials=budget)
    return float(study.best_value)


def main(program: str) -> None:
    urls = [start_server() for _ in range(8)]
    searches: dict[str, Callable[[str, int], float]] = {
        "shoal": partial(by_shoal, program, urls[:1]), "shoal, 8 servers": partial(by_shoal, program, urls)}
    if importlib.util.find_spec("optuna"):
        searches |= {"Optuna": partial(by_optuna, False), "Optuna, multivariate": partial(by_optuna, True)}
    else:
        print("optimize.py: this interpreter has no Optuna")
    for name, case in CASES.items():
        print(f"{name}, {case.budget} solves")
        for label, search in searches.items():
            began = time.perf_counter()
            gaps = [search(name, seed) - case.least for seed in range(SEEDS)]
            each = (time.perf_counter() - began) / SEEDS / case.budget
            near = sum(gap < case.near for gap in gaps)
            print(f"  {label:<21} median gap {statistics.median(gaps):<8.2g} worst {max(gaps):<8.2g} "
                  f"{near:2} of {SEEDS} within {case.near}   {1e3 * each:.1f} ms a solve", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
