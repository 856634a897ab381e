"""Times shoal's Gaussian process and scikit-learn's in one run: one core, one shared Matern 5/2 kernel.

Usage: surrogate.py PATH_TO_SHOAL, with an interpreter that has scikit-learn; without, it does nothing.
Both fit the same table. Predictions and fit steps of shoal come from surrogate_bench, at the same sizes.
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
OUTPUTS = 4


def best_seconds(work: Callable[[], object], rounds: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start
    return min(once() for _ in range(rounds))


def noisy_waves(points: int, inputs: int) -> tuple[Any, Any]:
    import numpy as np
    random = np.random.default_rng(0)
    x = random.random((points, inputs))
    y = np.sin(5 * x[:, :1] + np.arange(1, OUTPUTS + 1)) * np.cos(3 * x[:, -1:])
    y += 0.01 * random.standard_normal(y.shape)
    return x, (y - y.mean(axis=0)) / y.std(axis=0)  # So that both likelihoods are in one unit.


def regressor(inputs: int, **options: object) -> Any:
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels
    kernel = kernels.ConstantKernel() * kernels.Matern([0.5] * inputs, nu=2.5) + kernels.WhiteKernel(1e-3)
    return GaussianProcessRegressor(kernel, **options)


def shoal_fit(program: Path, x: Any, y: Any) -> tuple[float, float]:
    """The seconds of the whole command, and the log likelihood."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "waves.csv")
        rows = (",".join(map(repr, [*point, *values])) for point, values in zip(x.tolist(), y.tolist()))
        table.write_text("a,b,p,q,r,s\n" + "\n".join(rows))
        command = [str(program), "surrogate", "fit", str(table), "--input=a", "--input=b", "--shared-kernel",
                   "--json", "--out", f"{folder}/waves.json"]

        def fit() -> bytes:
            return subprocess.run(command, capture_output=True, check=True).stdout
        return best_seconds(fit, 3), json.loads(fit())["log_likelihood"]


def shoal_seconds(program: Path, name: str) -> float:
    command = [str(program.parent / "bench" / "surrogate_bench"), f"--benchmark_filter=^{name}$",
               "--benchmark_format=json"]
    found = json.loads(subprocess.check_output(command))["benchmarks"][0]
    return float(found["real_time"]) * {"us": 1e-6, "ms": 1e-3}[found["time_unit"]]


def compare(work: str, peer: float, own: float) -> None:
    print(f"{work:<44} scikit-learn {peer:9.3g} s   shoal {own:9.3g} s   {peer / own:5.0f} times")


def main(program: Path) -> None:
    x, y = noisy_waves(512, 2)
    peer = regressor(2)
    seconds, likelihood = shoal_fit(program, x, y)
    compare("Fit 512 points, 2 inputs, 4 outputs", best_seconds(lambda: peer.fit(x, y), 2), seconds)
    print(f"{'  its log likelihood':<44} scikit-learn {peer.log_marginal_likelihood_value_:9.2f}     "
          f"shoal {likelihood:9.2f}")
    compare("Predict one point", best_seconds(lambda: peer.predict(x[:1]), 1000),
            shoal_seconds(program, "predict/512/2/4/1"))
    compare("  with its sd", best_seconds(lambda: peer.predict(x[:1], return_std=True), 1000),
            shoal_seconds(program, "predict_with_variance/512/2/4"))
    large = regressor(8, optimizer=None).fit(*noisy_waves(2048, 8))
    compare("One step of a fit, 2,048 points, 8 inputs",
            best_seconds(lambda: large.log_marginal_likelihood(large.kernel_.theta, eval_gradient=True), 2),
            shoal_seconds(program, "fit_step/2048/8/4"))


if __name__ == "__main__":
    if importlib.util.find_spec("sklearn"):
        main(Path(sys.argv[1]))
    else:
        print("surrogate.py: skipped, since this interpreter has no scikit-learn")
