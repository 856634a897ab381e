"""The studies of the Tohoku example: the demo, what moves its answer, the paper's set-up, and the hazard.

Usage: tohoku_studies.py PATH_TO_SHOAL [STUDY...]. The paper's level 1 needs SHOAL_REFERENCE_DIR.
"""
import json
import os
import re
import sys
from collections.abc import Callable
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


def invert_smoothed(example: Example) -> None:
    for smoothing in "0", "15e3":
        scenario = example.variant("scenario.toml", {"7.5e3": smoothing})
        problem = example.variant("problem.toml", {"scenario.toml": scenario})
        invert(example, f"smoothing = {smoothing}", problem)


def invert_on_other_clock(example: Example) -> None:
    problem = example.variant("problem.toml", {"30.232, 87.982": "32.599, 90.349"})
    invert(example, "The earthquake's clock", problem)


def invert_level_1(example: Example) -> None:
    if data := outside_data():
        (example.folder / UCSB_GRID).symlink_to(data / UCSB_GRID)
        invert(example, "The paper's level 1", "paper-level1.toml")
    else:
        print("The paper's level 1 is skipped: it needs SHOAL_REFERENCE_DIR.")


STUDIES: dict[str, Callable[[Example], None]] = {
    "demo": partial(invert, name="The demo", problem="problem.toml"),
    "quadrature": integrate,
    "method": partial(invert, name="The paper's method", problem="paper-method.toml"),
    "smoothing": invert_smoothed,
    "clock": invert_on_other_clock,
    "hazard": propagate,
    "level1": invert_level_1}


def main(program: str, names: list[str]) -> None:
    if not set(names) <= set(STUDIES):
        sys.exit(f"The studies are: {' '.join(STUDIES)}")
    with tohoku(program) as example:
        os.environ["SHOAL_PROGRAM"] = example.program
        print("The source's shift in km, x and y")
        for name in names or STUDIES:
            STUDIES[name](example)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
