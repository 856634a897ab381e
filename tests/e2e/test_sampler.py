"""The sampler's settings, on a model that real server processes solve."""
import shutil
from pathlib import Path

import pytest

from studying import PARAMETERS, RIDGE, SERVE
from test_infer import expect_posterior

TRUTH = {"x": (1.283, 19.767), "y": (6.353, 50.475)}
WITH_GRADIENTS = PARAMETERS + f"""
[data]
file = "buoys.csv"
values = ["time", "height"]
variance = ["time variance", "height variance"]

[model]
serve = "{SERVE.replace("ridge_server", "gradient_server")}"
"""


@pytest.fixture
def study(study):
    shutil.copy(Path(__file__).with_name("gradient_server.py"), study.folder)
    (study.folder / "buoys.csv").write_text("buoy,time,height,time variance,height variance\n"
                                            "near,30.7,1.92,0.25,0.015\nfar,91.2,0.64,0.25,0.015\n")
    return study


def test_mala_adds_up_the_gradients_of_every_input_and_output(study):
    sampler = '[sampler]\nproposal = "mala"\nchains = 2\nwarmup = 100\ndraws = 150'
    study.infer(WITH_GRADIENTS + sampler, status=3)
    for name, (mean, _) in TRUTH.items():
        found = study.summary()["parameters"][name]
        assert found["mean"] == pytest.approx(mean, abs=4 * found["mcse"])
        assert found["ess_bulk"] > 60  # A random walk gets about 25.


def test_a_model_without_gradients_is_refused_before_any_solve(study):
    done = study.infer(WITH_GRADIENTS + 'config = { plain = true }\n[sampler]\nproposal = "nuts"', status=2)
    assert "needs gradients" in done.stderr and not study.solves()


def test_nuts_takes_its_gradients_from_the_surrogate(study):
    study.infer(RIDGE + '[sampler]\nproposal = "nuts"')
    expect_posterior(study.summary(), TRUTH)


def test_one_chain_uses_many_servers_for_the_same_draws(study):
    sampler = "[sampler]\nchains = 1\ndraws = 60\n[pool]\nservers = "
    study.infer(RIDGE + sampler + "1", out="one", status=3)
    # A solve must outlast the guessing of the next ones, also under a sanitizer on a busy machine.
    study.infer(RIDGE + "config = { sleep = 0.1 }\n" + sampler + "6", out="six", status=3)
    assert study.draws("one") == study.draws("six")
    assert len({pid for pid, *_ in study.solves()[-30:]}) > 3
