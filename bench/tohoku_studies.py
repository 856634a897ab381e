"""The studies of the Tohoku example: the demo, what moves its answer, the paper's set-up, and the hazard.

Usage: tohoku_studies.py PATH_TO_SHOAL. The paper's level 1 needs SHOAL_REFERENCE_DIR.
"""
import json
import os
import re
import sys
from functools import partial
from pathlib import Path
from typing import Any

from rig.example import UCSB_GRID, Example, outside_data, tohoku
from rig.programs import Rig, free_ports

ROOT = Path(__file__).resolve().parents[1]
sys.path += [str(ROOT / "clients" / "python"), str(ROOT / "tests" / "e2e")]

import shoal  # noqa: E402
from quadrature import OBSERVED, Quadrature  # noqa: E402


def study(example: Example, method: str, problem: str) -> Any:
    example.run(method, problem, "--out", f"{problem}.out")
    return json.loads((example.folder / f"{problem}.out" / "summary.json").read_text())


def invert(example: Example, name: str, problem: str) -> None:
    summary = study(example, "infer", problem)
    found = summary["parameters"].values()
    report = (example.folder / f"{problem}.out" / "report.html").read_text()
    print(f"{name:<24}",
          *(f"{each['mean'] / 1e3:5.1f} ± {each['sd'] / 1e3:4.1f} (MCSE {each['mcse'] / 1e3:.1f}, "
            f"ESS {each['ess_bulk']:.0f})" for each in found),
          f"R-hat {max(each['r_hat'] for each in found):.3f}",
          *(f"least χ² {float(least):.1f}" for least in re.findall(r'"least_chi_square":([\d.]+)', report)),
          f"solves {[level['evaluations'] for level in summary['levels'][1:]]}",
          f"{summary['wall_seconds']:.0f} s", sep="  ", flush=True)


def integrate(example: Example) -> None:
    with Rig(Path(example.program)) as rig:
        port, = free_ports(1)
        rig.start([example.program, "balance", f"--port={port}", "--", example.program, "tsunami", "serve",
                   str(example.folder / "scenario.toml")], port)
        quadrature = Quadrature(partial(shoal.evaluate, f"http://127.0.0.1:{port}"))
    for name, observed in ("Quadrature", OBSERVED), ("  21419 peaks 10 s later", OBSERVED + [0, 1 / 6, 0, 0]):
        moments = zip(*quadrature.means_and_sds(observed))
        print(f"{name:<24}", *(f"{mean / 1e3:5.1f} ± {sd / 1e3:4.1f}" for mean, sd in moments),
              f"{quadrature.solves} solves", sep="  ", flush=True)


def propagate(example: Example) -> None:
    summary = study(example, "propagate", "hazard.toml")
    times = summary["outputs"][:2]
    plain = max((1.96 * each["sd"] / each["tolerance"])**2 for each in times)
    print(f"Hazard: solves {[level['evaluations'] for level in summary['levels']]}; plain Monte Carlo needs "
          f"{plain:.0f} of the finest, and {summary['saving']:.0f} times as long; "
          f"likely bias {[round(each['bias'], 2) for each in times]} minutes")


def main(example: Example) -> None:
    os.environ["SHOAL_PROGRAM"] = example.program
    print("The source's shift in km, x and y")
    invert(example, "The demo", "problem.toml")
    integrate(example)
    invert(example, "The paper's method", "paper-method.toml")
    for smoothing in "0", "15e3":
        scenario = example.variant("scenario.toml", {"7.5e3": smoothing})
        problem = example.variant("problem.toml", {"scenario.toml": scenario})
        invert(example, f"smoothing = {smoothing}", problem)
    problem = example.variant("problem.toml", {"30.232, 87.982": "32.599, 90.349"})
    invert(example, "The earthquake's clock", problem)
    propagate(example)
    if data := outside_data():
        (example.folder / UCSB_GRID).symlink_to(data / UCSB_GRID)
        invert(example, "The paper's level 1", "paper-level1.toml")


if __name__ == "__main__":
    with tohoku(sys.argv[1]) as copy:
        main(copy)
