"""Times shoal's Gaussian process and scikit-learn's in one run: one core, one shared Matern 5/2 kernel.

Usage: surrogate.py PATH_TO_SHOAL. Under an interpreter without scikit-learn, it times shoal alone.
Both fit the same table. In the other rows both have the same data, hyperparameters and points, and their
predictions must agree. Each time is that of the best round.
"""
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # Before a BLAS counts the cores.

import numpy as np  # noqa: E402

HAS_PEER = importlib.util.find_spec("sklearn") is not None
OUTPUTS = 4


def best_seconds(work: Callable[[], object], rounds: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start
    return min(once() for _ in range(rounds))


def waves(points: int, inputs: int, noise: float = 0.01) -> tuple[Any, Any]:
    random = np.random.default_rng(0)
    x = random.random((points, inputs))
    y = np.sin(5 * x[:, :1] + np.arange(1, OUTPUTS + 1)) * np.cos(3 * x[:, -1:])
    y += noise * random.standard_normal(y.shape)
    return x, (y - y.mean(axis=0)) / y.std(axis=0)  # So that both likelihoods are in one unit.


def regressor(length_scales: list[float], nugget: float, **options: object) -> Any:
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels
    kernel = kernels.ConstantKernel() * kernels.Matern(length_scales, nu=2.5) + kernels.WhiteKernel(nugget)
    return GaussianProcessRegressor(kernel, **options)


def write_table(file: Path, header: str, rows: Any) -> str:
    file.write_text("\n".join([header, *(",".join(map(repr, row)) for row in rows.tolist())]))
    return str(file)


def shoal_seconds(program: Path, name: str, content: dict[str, Any], folder: Path) -> float:
    (folder / "timed.json").write_text(json.dumps(content))
    command = [str(program.parent / "bench" / "surrogate_bench"), f"--benchmark_filter=^{name}$",
               "--benchmark_format=json", "--benchmark_min_time=0.02", "--benchmark_repetitions=8"]
    environment = {**os.environ, "SHOAL_BENCH_SURROGATE": f"{folder}/timed.json"}
    report = subprocess.check_output(command, env=environment)
    rounds = [each for each in json.loads(report)["benchmarks"] if each["run_type"] == "iteration"]
    return min(float(each["real_time"]) for each in rounds) * 1e-9


def show(work: str, own: float, peer: float | None) -> None:
    beside = f"   scikit-learn {peer:9.3g} s   {peer / own:5.1f} times" if peer else ""
    print(f"{work:<48} shoal {own:9.3g} s{beside}", flush=True)


def compare_fits(program: Path, folder: Path, case: str, x: Any, y: Any) -> Any:
    """Leaves the fit in waves.json, and gives it."""
    table = write_table(folder / "waves.csv", "a,b,p,q,r,s", np.hstack([x, y]))
    flags = [] if case == "4 kernels" else ["--shared-kernel"]
    command = [str(program), "surrogate", "fit", table, "--input=a", "--input=b", *flags, "--json",
               "--out", f"{folder}/waves.json"]

    def fit() -> bytes:
        return subprocess.run(command, capture_output=True, check=True).stdout
    peer = regressor([0.5, 0.5], 1e-3) if HAS_PEER and case == "noisy" else None
    show(f"Fit 512 points, 2 inputs, 4 outputs: {case}", best_seconds(fit, 3),
         peer and best_seconds(lambda: peer.fit(x, y), 2))
    print(f"{'  its log likelihood':<48} shoal {json.loads(fit())['log_likelihood']:9.2f}"
          + (f"     scikit-learn {peer.log_marginal_likelihood_value_:9.2f}" if peer else ""))
    return json.loads((folder / "waves.json").read_text())


def check_agreement(program: Path, folder: Path, peer: Any, saved: Any) -> None:
    x, y, questions = (np.array(saved[key]) for key in ("points", "values", "questions"))
    # scikit-learn has neither shoal's constant mean nor its signal variance per output, so they go around it.
    weights = peer.fit(x, np.ones(len(x))).alpha_
    centres = weights @ y / weights.sum()
    units = np.sqrt((peer.fit(x, y - centres).alpha_ * (y - centres)).mean(axis=0))

    table = write_table(folder / "questions.csv", "a,b", questions)
    printed = subprocess.check_output([program, "surrogate", "predict", folder / "waves.json",
                                       "--points", table, "--sd"])
    own = np.loadtxt(printed.splitlines(), delimiter=",", skiprows=1)
    means, sds = peer.predict(questions, return_std=True)
    mean_gap = abs(own[:, :OUTPUTS] - means - centres).max()
    sd_gap = abs(own[:, OUTPUTS:] / (sds * units) - 1).max()
    if not (mean_gap < 1e-8 and sd_gap < 1e-5):
        sys.exit(f"The predictions differ by {mean_gap:.2g}, and their sds by a share of {sd_gap:.2g}")
    print(f"  means agree within {mean_gap:.1g}, and sds within a share of {sd_gap:.1g}")


def compare_predictions(program: Path, folder: Path, saved: Any, is_noisy: bool) -> None:
    questions = np.random.default_rng(1).random((200, 2))
    saved["questions"] = questions.tolist()
    peer = None
    if HAS_PEER and len(saved["kernels"]) == 1:
        kernel, = saved["kernels"]
        peer = regressor(kernel["length_scales"], kernel["nugget"], optimizer=None, alpha=0)
        peer.fit(saved["points"], saved["values"])
        if is_noisy:  # Without noise the matrix is nearly singular, and round-off parts the two.
            check_agreement(program, folder, peer, saved)
    for with_sd, work in enumerate(["  predict one point", "  with its sd"]):
        def predict() -> object:
            return peer and [peer.predict(one, bool(with_sd)) for one in questions[:, None]]
        show(work, shoal_seconds(program, f"saved_predict/{with_sd}", saved, folder),
             peer and best_seconds(predict, 8) / len(questions))


def compare_fit_steps(program: Path, folder: Path) -> None:
    x, y = waves(2048, 8)
    peer = regressor([0.5] * 8, 1e-3, optimizer=None).fit(x, y) if HAS_PEER else None
    content = {"points": x.tolist(), "values": y.tolist(), "questions": [],
               "kernels": [{"length_scales": [0.5] * 8, "nugget": 1e-3}]}
    own = shoal_seconds(program, "saved_fit_step", content, folder)
    show("One step of a fit, 2,048 points, 8 inputs", own, peer and best_seconds(
        lambda: peer.log_marginal_likelihood(peer.kernel_.theta, eval_gradient=True), 2))


def main(program: Path, folder: Path) -> None:
    for case, noise in ("noisy", 0.01), ("no noise", 0), ("4 kernels", 0.01):
        saved = compare_fits(program, folder, case, *waves(512, 2, noise))
        compare_predictions(program, folder, saved, noise > 0)
    compare_fit_steps(program, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
