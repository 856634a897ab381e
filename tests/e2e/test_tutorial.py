"""The commands of docs/tutorial.md, from a laptop that reaches the testbed's Slurm only by ssh."""
import json
import math
import re
import shlex
import subprocess
import tomllib

import pytest

from conftest import ROOT
from test_campaign_hosts import NODES, laptop  # noqa: F401

TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
EXAMPLE = ROOT / "examples/cooling"
PROBLEM = tomllib.loads((EXAMPLE / "problem.toml").read_text())
ROOM = PROBLEM["model"]["config"]["room"]
MINUTES = [10, 20, 30, 40]


def readings(start, rate):
    return [ROOM + (start - ROOM) * math.exp(-rate * t) for t in MINUTES]


def midpoints(name, count=400):
    low, high = PROBLEM["parameters"][name]["uniform"]
    return [low + (high - low) * (i + 0.5) / count for i in range(count)]


def moments(values, weights=None):
    """The mean and the variance."""
    weights = weights or [1] * len(values)
    mean = math.fsum(w * x for w, x in zip(weights, values)) / math.fsum(weights)
    return mean, math.fsum(w * (x - mean) ** 2 for w, x in zip(weights, values)) / math.fsum(weights)


def exact_posterior():
    data = PROBLEM["data"]
    points = [(start, rate) for start in midpoints("start") for rate in midpoints("rate")]
    weights = [math.exp(-math.dist(readings(*point), data["values"]) ** 2 / (2 * data["sd"] ** 2))
               for point in points]
    return {name: moments(values, weights) for name, values in zip(["start", "rate"], zip(*points))}


def exact_indices(minutes):
    """First-order and total. A reading, less the room's, is a product of two independent factors."""
    a, a_variance = moments([start - ROOM for start in midpoints("start")])
    b, b_variance = moments([math.exp(-rate * minutes) for rate in midpoints("rate")])
    alone = {"start": a_variance * b * b, "rate": b_variance * a * a}
    shared = a_variance * b_variance
    variance = sum(alone.values()) + shared
    return {name: (part / variance, (part + shared) / variance) for name, part in alone.items()}


def test_the_tutorial_shows_the_examples_files_and_the_exact_answers():
    for name in "cooling.sh", "simulator.json", "problem.toml":
        assert (EXAMPLE / name).read_text() in TUTORIAL
    for name, (mean, variance) in exact_posterior().items():
        assert f"| `{name}` | {mean:.4g} | {math.sqrt(variance):.3g} |" in TUTORIAL
    for minutes in 10, 40:
        indices = exact_indices(minutes)
        assert f"| {minutes} minutes | {indices['start'][0]:.3f} | {indices['rate'][0]:.3f} |" in TUTORIAL


@pytest.mark.system
def test_the_tutorial_finds_the_exact_answers_on_slurm(laptop):  # noqa: F811
    for line in re.findall(r"^    ((?:shoal|cd|ssh) .*)", TUTORIAL, re.MULTILINE):
        program, *arguments = shlex.split(line)
        if program == "cd":
            laptop.folder /= arguments[0]
        elif program == "ssh":
            subprocess.run([*laptop.prefix, "sh", "-c", line], cwd=laptop.folder, check=True, timeout=60)
        else:
            laptop(*arguments, timeout=600)

    runs = laptop.results("cooling", "--status", "finished", "--provenance")
    assert {run["hostname"] for run in runs} <= NODES
    assert laptop.json("status")["failed"] == 0
    for run in runs:
        assert run["r.readings"] == pytest.approx(readings(run["p.start"], run["p.rate"]), rel=1e-4)

    found = json.loads((laptop.folder / "posterior/summary.json").read_text())
    assert found["converged"]
    for name, (mean, variance) in exact_posterior().items():
        parameter = found["parameters"][name]
        assert parameter["mean"] == pytest.approx(mean, abs=4 * parameter["mcse"])
        assert parameter["sd"] == pytest.approx(math.sqrt(variance), rel=0.15)

    outputs = json.loads((laptop.folder / "indices/summary.json").read_text())["sobol"]
    for minutes, output in zip(MINUTES, outputs, strict=True):
        for name, indices in exact_indices(minutes).items():
            assert (output["first"][name], output["total"][name]) == pytest.approx(indices, abs=0.05)
