"""The shipped example, from `shoal example` to its posterior."""
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from quadrature import Quadrature


def test_the_example_is_copied_out_and_checks(shoal):
    assert "tohoku" in shoal("example").stdout
    shoal("example", "tohoku")
    for problem in ("problem.toml", "paper-method.toml"):
        assert shoal("check", f"tohoku/{problem}").stdout.count("chi-square") == 2


def test_a_gauge_series_peaks_where_the_peak_is_reported(shoal, service):
    shoal("example", "tohoku")
    server = service("tsunami", "serve", "tohoku/scenario.toml", "--port", 0)

    def solve(**config):
        done = shoal("eval", server.url, "forward", 0, 0, "--config", json.dumps({"level": 0, **config}))
        return json.loads(done.stdout)[0]
    peaks, series = solve(), solve(gauge="21419", samples=701)
    assert 10 * np.argmax(series) == pytest.approx(60 * peaks[1], abs=20)
    assert (len(series), max(series)) == (701, pytest.approx(peaks[3], rel=0.01))


def test_the_example_never_overwrites_an_edited_file(shoal, tmp_path):
    shoal("example", "tohoku")
    (tmp_path / "tohoku/problem.toml").write_text("mine")
    assert "nothing was copied" in shoal("example", "tohoku", status=2).stderr
    assert (tmp_path / "tohoku/problem.toml").read_text() == "mine"


def test_a_gauge_on_land_is_reported_before_the_study_starts(shoal, tmp_path):
    shoal("example", "tohoku")
    scenario = tmp_path / "tohoku/scenario.toml"
    inland = scenario.read_text().replace("xy = [545735.266, 62716.474]", "lonlat = [140.7, 39.5]")
    scenario.write_text(inland)
    errors = shoal("infer", "tohoku/problem.toml", "--out", "out", status=2).stderr
    assert "on land" in errors and "training" not in errors


@pytest.mark.long
def test_both_methods_agree_with_quadrature_of_the_finest_model(shoal, balance, tmp_path):
    shoal("example", "tohoku")
    server = balance("--", "shoal", "tsunami", "serve", "tohoku/scenario.toml")

    def solve(point):
        _, reply = server.call("/Evaluate", json.dumps({"name": "forward", "input": [list(point)]}))
        return reply["output"][0]
    with ThreadPoolExecutor(16) as threads:
        means, sds = Quadrature(lambda points: np.array(list(threads.map(solve, points)))).means_and_sds()
    for problem in ("problem", "paper-method"):
        shoal("infer", f"tohoku/{problem}.toml", "--out", problem, timeout=3600)
        summary = json.loads((tmp_path / problem / "summary.json").read_text())
        for name, mean, sd in zip("xy", means, sds):
            found = summary["parameters"][name]
            assert found["mean"] == pytest.approx(mean, abs=4 * found["mcse"])
            assert found["sd"] == pytest.approx(sd, rel=0.15)
    assert not any(level["skipped"] for level in summary["levels"])
