"""A campaign with 40 parameters of all types, and results that are nested, lists and text."""
import os
import random
import sys
from pathlib import Path
from typing import Any, NamedTuple

from .floors import Floor
from .stage import Stage

SETS = 5000
RUNS_OF_SET = 4
SET_BYTES, RUN_BYTES = 400, 800


def point(number: int) -> dict[str, Any]:
    return {"n": number, "x": number % 50 / 8, "label": f"case-{number % 7}",
            "mesh": {"cells": [number % 3, 64], "kind": "uniform"},
            **{f"a{i}": (number * i) % 11 / 4 for i in range(28)},
            **{f"s{i}": f"option-{(number + i) % 3}" for i in range(8)}}


def result(draw: random.Random) -> dict[str, Any]:
    return {"energy": draw.random(), "phase": draw.choice(["solid", "liquid", "gas"]),
            "message": f"converged after {draw.randrange(10**6)} iterations",
            "curve": [draw.random() for _ in range(20)],
            **{f"probe{i}": {"mean": draw.random(), "fit": {"slope": draw.random(), "n": i}}
               for i in range(12)}}


def dump(stage: Stage) -> Path:
    """Made once for each size, beside the stage's folder."""
    tree = stage.folder.with_name(f"wide-{stage.shrink}")
    if not tree.exists():
        sys.path.append(str(Path(__file__).resolve().parents[2] / "tests" / "e2e"))
        from oacis_source import Oacis
        oacis, draw = Oacis(tree), random.Random(1)
        simulator = oacis.simulator("wide", point(0))
        analyzer = oacis.analyzer(simulator, "fit", "on_run")
        for number in range(stage.size(SETS)):
            of = oacis.set(simulator, point(number))
            status = "finished" if number % 10 else "failed"
            for _ in range(RUNS_OF_SET):
                run = oacis.run(of, files=False, result=result(draw), status=status)
            if status == "finished":
                oacis.job("analyses", run, False, analyzer_id=analyzer["_id"], analyzable_id=run["_id"],
                          parameters={"k": 1}, analyzable_type="Run", result=result(draw))
        oacis.dump()
    return tree / "db_dump"


class Wide(NamedTuple):
    sets: int
    runs: int
    scan: Floor  # One pass over a file that has all its values.


def load(stage: Stage, through: str = "") -> Wide:
    stage.open_workspace()
    stage.hold_runs()
    source, sets = dump(stage), stage.size(SETS)
    floor = stage.floors.commit(sets * (RUNS_OF_SET + 2), RUN_BYTES)
    if through == "cli":
        stage.cli(f"shoal import {source}", floor)
    elif through == "api":
        stage.api("import", floor, **{"from": str(source)})
    else:
        stage.call("import", **{"from": str(source)})
    os.sync()  # Or the next commit would wait for all that was written so far.
    return Wide(sets, sets * RUNS_OF_SET, stage.floors.shell("scan", f"wc -l {source}", 2))
