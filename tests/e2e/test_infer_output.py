"""What a study writes for other programs and for the report."""
import csv
import json
import re
import subprocess

import netCDF4
import numpy as np
import pytest

from scripting import ARVIZ_PYTHON, needs_arviz
from studying import RIDGE

VECTOR = RIDGE.replace("x = { uniform = [-200, 200] }\ny = { uniform = [-200, 200] }",
                       "shift = { uniform = [-200, 200], size = 2 }")
SERIES = """
[[series]]
title = "Wave"
config = { samples = 61 }
points = 48
x = [0, 60]
record = "record.csv"
"""
ARVIZ = """
import json, sys, arviz
data = arviz.from_netcdf(sys.argv[1])
found = {"r_hat": arviz.rhat(data), "ess_bulk": arviz.ess(data, method="bulk"),
         "ess_tail": arviz.ess(data, method="tail", prob=(0.05, 0.95)), "mcse": arviz.mcse(data)}
print(json.dumps({key: values["shift"].values.tolist() for key, values in found.items()}))
"""


def report_data(study):
    page = (study.root / "out/report.html").read_text()
    return json.loads(re.search(r'id="report-data" type="application/json">(.*?)</script>', page, re.S)[1])


def test_posterior_nc_holds_the_draws_of_every_level_and_simulated_data(study):
    text = VECTOR.replace("level = 1 }", "level = 1 }\nsubchain = 2")
    study.infer(text + '[sampler]\ndraws = 600\nchains = 2\ncorrection = "none"\nwarmup = 5', status=3)
    rows = list(csv.reader(study.draws().splitlines()))[1:]
    with netCDF4.Dataset(study.root / "out/posterior.nc") as file:
        shift = file["posterior/shift"]
        assert shift.dimensions == ("chain", "draw", "shift_dim_0") and shift.shape == (2, 600, 2)
        assert shift[:].reshape(-1, 2).tolist() == [[float(cell) for cell in row[2:]] for row in rows]
        assert file["posterior/draw"][:].tolist() == list(range(600))
        moved = (np.diff(shift[:], axis=1) != 0).any(axis=2)
        assert (file["sample_stats/accepted"][:, 1:] == moved).all()
        assert ((np.diff(file["sample_stats/lp"][:], axis=1) != 0) == moved).all()
        for level in ("level_0", "level_1"):
            states = file[f"{level}/shift"][:]
            assert states.shape[1] >= 600 and not np.ma.is_masked(states) and abs(states).max() <= 200
        assert file["observed_data/y"][:].tolist() == [30.7, 91.2, 1.92, 0.64]
        assert file["posterior_predictive/y"].shape == (2, 600, 4)


def test_the_predictive_check_tells_a_fair_noise_from_an_understated_one(study):
    text = RIDGE + "[sampler]\ndraws = 50"
    study.infer(text, status=3)
    assert 0.2 < study.summary()["predictive_p_value"] < 0.95
    simulated = [pair[1] for pair in report_data(study)["predictive"]["chi_squares"]]
    assert np.mean(simulated) == pytest.approx(4, abs=0.8)
    study.infer(text.replace("0.64]", "1.3]"), status=3)
    assert study.summary()["predictive_p_value"] < 0.01


def test_a_series_is_drawn_from_prior_and_posterior_and_solved_once(study):
    (study.folder / "record.csv").write_text("time,height\n31,0.9\n-5,0\n30,1\n")
    text = RIDGE + SERIES + "[sampler]\nsolve_ahead = false\ndraws = 20"
    study.infer(text, status=3)
    (series,) = report_data(study)["series"]
    prior, posterior = (np.argmax(series[kind], axis=1) for kind in ("prior", "posterior"))
    assert prior.std() > 5 and abs(posterior - 30.7).max() < 2.5
    assert series["record"] == [[30, 1], [31, 0.9]] and series["error"] < 0.1 * series["spread"]
    before = len(study.solves())
    study.infer(text.replace("draws = 20", "draws = 21"), status=3)
    assert len(study.solves()) - before <= 4


def test_a_series_that_the_model_refuses_is_reported_before_any_solve(study):
    text = RIDGE + '[[series]]\ntitle = "Wave"\nname = "waves"'
    assert "the model of this series" in study.infer(text, status=2).stderr
    assert not study.solves()


@needs_arviz
def test_arviz_opens_posterior_nc_and_gives_the_same_diagnostics(study):
    study.infer(VECTOR)
    found = json.loads(subprocess.check_output([ARVIZ_PYTHON, "-c", ARVIZ, study.root / "out/posterior.nc"]))
    parameters = study.summary()["parameters"].values()
    for key, values in found.items():
        assert values == pytest.approx([parameter[key] for parameter in parameters], rel=1e-9), key
