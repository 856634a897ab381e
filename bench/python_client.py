"""Times the Python package: making sets, reading results, and evaluating an array.

Usage: python_client.py PATH_TO_SHOAL. The results are written straight into the database, as in
campaign_store.py. If UM-Bridge's Python package can be imported, its client and its server are timed too.
"""
import importlib.util
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from campaign_store import Workspace
from rig.programs import Rig, free_ports

PACKAGE = Path(__file__).resolve().parents[1] / "clients" / "python"
sys.path.insert(0, str(PACKAGE))

import shoal  # noqa: E402

ROUNDS = 9
SERVERS = {
    "shoal.serve": "import shoal; shoal.serve(shoal.Model(lambda x: 2 * x, 2, 2))",
    "umbridge.serve_models": """if True:
        import functools, os, aiohttp.web, umbridge
        aiohttp.web.run_app = functools.partial(aiohttp.web.run_app, host="127.0.0.1", print=None)
        class Double(umbridge.Model):
            def get_input_sizes(self, config): return [2]
            def get_output_sizes(self, config): return [2]
            def supports_evaluate(self): return True
            def __call__(self, inputs, config): return [[2 * x for x in inputs[0]]]
        umbridge.serve_models([Double("forward")], int(os.environ["PORT"]))"""}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_campaign(program: str, folder: Path) -> None:
    points = [{"x": i / 100, "n": n} for i in range(200) for n in range(100)]
    times = []
    for attempt in range(3):
        workspace = Workspace(program, folder / f"sets-{attempt}")
        workspace.seconds("stop")
        with shoal.Workspace(workspace.folder) as space:
            find = space.simulators.find
            times.append(seconds(lambda: find("sim").find_or_create_parameter_sets(points, runs=1)))
        workspace.seconds("stop")
    print(f"{min(times):7.3f} s  20,000 sets with a run each, from a list of dicts, with the owner's start")

    with shoal.Workspace(workspace.folder) as space:
        sim = space.simulators.find("sim")
        sim.find_or_create_parameter_sets(points, runs=5)
        workspace.fill_with_results()
        assert sim.results().shape == (100_000, 12)
        print(f"{min(seconds(sim.results) for _ in range(3)):7.3f} s  100,000 runs in a DataFrame")
        print(f"{seconds(sim.parameter_sets.where({'v.x': 0.3}).first):7.3f} s  a query over 20,000 sets")
    workspace.seconds("stop")


def official_loop(url: str, points: Any) -> tuple[Callable[[], object], int]:
    import umbridge
    model, rows = umbridge.HTTPModel(url, "forward"), points[:300].tolist()
    return lambda: [model([row]) for row in rows], len(rows)


def time_evaluation(program: str, name: str, has_official: bool) -> None:
    with Rig(Path(program)) as rig:
        variables = [f"SHOAL_PROGRAM={program}", f"PYTHONPATH={PACKAGE}:{os.environ.get('PYTHONPATH', '')}"]
        ports = free_ports(2)
        command = ["env", *variables, sys.executable, "-c", SERVERS[name]]
        servers = [rig.start(command, port) for port in ports]
        balancer = rig.balancer(ports)
        url = f"http://127.0.0.1:{balancer.port}"
        points = np.random.default_rng(1).random((5000, 2))
        assert np.array_equal(shoal.evaluate(url, points[:100]), 2 * points[:100])
        works: dict[str, tuple[Callable[[], object], int]] = {
            "shoal.evaluate": (lambda: shoal.evaluate(url, points), len(points))}
        if has_official:
            works["the official client"] = official_loop(url, points)
            works["the same, to one server"] = official_loop(f"http://127.0.0.1:{ports[0]}", points)
        before = [each.cpu_ns() for each in (balancer, *servers)]
        shoal.evaluate(url, points)
        spent = [(each.cpu_ns() - ns) / 1e3 / len(points) for each, ns in zip((balancer, *servers), before)]
        times = np.array([[seconds(work) / count for work, count in works.values()] for _ in range(ROUNDS)])
    print(f"A point, through a balancer over two of {name}; medians of {ROUNDS} paired rounds")
    for way, each, ratios in zip(works, times.T, (times / times[:, :1]).T):
        print(f"{1e6 * np.median(each):7.1f} µs by {way}: {np.median(ratios):.1f} times "
              f"({min(ratios):.1f} to {max(ratios):.1f})")
    print(f"{sum(spent[1:]):7.1f} µs of CPU in the servers' Python, {spent[0]:.1f} in the balancer")


def main(program: str) -> None:
    os.environ["SHOAL_PROGRAM"] = program
    print("The Python package, best of three")
    with tempfile.TemporaryDirectory() as name:
        time_campaign(program, Path(name).resolve())
    has_official = importlib.util.find_spec("umbridge") is not None
    for name in SERVERS if has_official else ["shoal.serve"]:
        time_evaluation(program, name, has_official)
    if not has_official:
        print("To compare with the official client, install umbridge or put it on the PYTHONPATH.")


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
