"""`shoal surrogate fit`, `predict` and `serve`."""
import csv
import json
import math
import random
import urllib.error
import urllib.request

import pytest

from studying import PARAMETERS, SERVE
from ridge_server import ridge


def decay(rate, depth):
    return math.sin(3 * depth) + math.log(rate), math.exp(-25 * depth)


@pytest.fixture
def table(tmp_path):
    """Runs as a campaign lists them, with a column of text and a failed run."""
    draw = random.Random(0)
    lines = ["status,Rate (1/s),depth,level,flux", "failed,0.5,0.5,,"]
    for _ in range(120):
        rate, depth = 10**draw.uniform(-4, 0), draw.random()
        lines.append(",".join(map(str, ["finished", rate, depth, *decay(rate, depth)])))
    (tmp_path / "runs.csv").write_text("\n".join(lines))
    return ["runs.csv", "--input", "Rate (1/s)", "--input", "depth", "--out", "fit.json"]


def rows(done):
    found = csv.DictReader(done.stdout.splitlines())
    return [{name: float(cell) for name, cell in row.items()} for row in found]


@pytest.mark.parametrize("kernel", ["matern32", "matern52", "rbf"])
def test_a_table_gives_predictions_with_errors_and_gradients(shoal, table, kernel):
    done = shoal("surrogate", "fit", *table, "--kernel", kernel, "--json")
    assert "1 of 121 rows lack an output" in done.stderr and "left out: status" in done.stderr
    level, flux = json.loads(done.stdout)["outputs"]
    assert level["leave_one_out_error"] < 0.01 * level["sd"] and flux["logarithmic"]

    (found,) = rows(shoal("surrogate", "predict", "fit.json", 0.002, 0.7, "--sd", "--gradient"))
    assert (found["level"], found["flux"]) == pytest.approx(decay(0.002, 0.7), rel=2e-3)
    assert abs(found["level"] - decay(0.002, 0.7)[0]) < 4 * found["level_sd"] < 0.1
    assert found["d_level_d_Rate (1/s)"] == pytest.approx(500, rel=0.02)
    assert found["d_flux_d_depth"] == pytest.approx(-25 * found["flux"], rel=0.02)


def test_a_spreadsheet_error_in_the_first_column_is_no_comment(shoal, tmp_path):
    (tmp_path / "runs.csv").write_text("x,y\n1,2\n#DIV/0!,3\n2,4\n")
    done = shoal("surrogate", "fit", "runs.csv", "--input", "x", "--out", "fit.json", status=2)
    assert 'runs.csv:3: x: "#DIV/0!" is not a number' in done.stderr


def test_a_table_of_points_is_read_by_name_and_extrapolation_is_called_out(shoal, table, tmp_path):
    shoal("surrogate", "fit", *table, "--output", "level")
    (tmp_path / "points.csv").write_text("depth;rate 1/s\n0,25;0,01\n3;0,01\n")
    done = shoal("surrogate", "predict", "fit.json", "--points", "points.csv", "--sd")
    near, far = rows(done)
    assert near["level"] == pytest.approx(decay(0.01, 0.25)[0], abs=1e-3)
    assert far["level_sd"] > 100 * near["level_sd"] and "1 of 2 points lie outside" in done.stderr


def test_a_model_is_solved_once_and_its_surrogate_serves_in_its_place(shoal, study, service):
    study.problem.write_text(PARAMETERS + f'[model]\nserve = "{SERVE}"\nconfig = {{ level = 2 }}')
    for kernel in ("rbf", "matern52"):
        shoal("surrogate", "fit", study.problem, "--points", 80, "--kernel", kernel, "--out", "fit.json")
    assert len(study.solves()) == 80
    server = service("surrogate", "serve", "fit.json", "--port", 0)

    def ask(path, config=None, **fields):
        body = {"name": "forward", "input": [[10], [-20]], "config": config or {"level": 2}, **fields}
        request = urllib.request.Request(f"{server.url}/{path}", json.dumps(body).encode(),
                                         {"Content-Type": "application/json"})
        with urllib.request.urlopen(request, timeout=30) as reply:
            return json.load(reply)["output"]
    times, heights, variances = ask("Evaluate", {"variance": True})
    assert times + heights == pytest.approx(sum(ridge(10, -20, 2), []), rel=1e-3)
    assert len(variances) == 4 and 0 < max(variances) < 1e-3
    slope = -120 / math.hypot(390, 120) / 13.5
    assert ask("Gradient", outWrt=0, inWrt=1, sens=[2, 0]) == pytest.approx([2 * slope], rel=0.01)
    assert ask("ApplyJacobian", outWrt=0, inWrt=1, vec=[3])[0] == pytest.approx(3 * slope, rel=0.01)
    with pytest.raises(urllib.error.HTTPError) as refusal:
        ask("Evaluate", {"level": 1})
    assert "was trained with the config" in refusal.value.read().decode()


def test_a_study_converges_behind_a_surrogate_of_outputs_that_span_many_orders_of_magnitude(study):
    study.infer(PARAMETERS + f"""
        [model]
        serve = "{SERVE}"
        config = {{ steep = true }}
        [data]
        values = [7.4, 3.2, 7.4, 40]
        sd = [0.5, 0.3, 0.5, 10]
        [[level]]
        surrogate = {{ of = 1, points = 100 }}
        [[level]]""")
    assert study.summary()["levels"][1]["acceptance"] > 0.9
    assert study.summary()["parameters"]["x"]["mean"] == pytest.approx(20, abs=0.3)


FORMAT_ONE = {"shoal_surrogate": 1, "input_names": ["x"], "output_names": ["=y"], "input_sizes": [1],
              "output_sizes": [1], "config": {}, "logarithmic_inputs": [], "points": [[0], [1]],
              "values": [[4], [6]],
              "kernels": [{"family": "rbf", "length_scales": [1], "nugget": 0.1,
                           "outputs": [0], "knees": [0]}]}


def test_a_file_of_format_one_predicts_as_the_formulas_say(shoal, tmp_path):
    (tmp_path / "fit.json").write_text(json.dumps(FORMAT_ONE))
    (found,) = rows(shoal("surrogate", "predict", "fit.json", 0, "--sd"))
    r = math.exp(-0.5)
    explained = (1.1 * (1 + r * r) - 2 * r * r) / (1.21 - r * r)
    assert found["'=y"] == pytest.approx(5 - (1 - r) / (1.1 - r))
    assert found["'=y_sd"]**2 == pytest.approx((1.1 - explained) / (1.1 - r))


@pytest.mark.parametrize("change, message", [
    ({"shoal_surrogate": 2}, "it has format 2"),
    ({"points": [[0], []]}, "each point needs a finite number"),
    ({"output_sizes": [-1, 2]}, "each point needs a finite number"),
    ({"logarithmic_inputs": [1]}, "an input that it does not have"),
    ({"kernels": []}, "each output that varies needs"),
    ({"kernels": [{**FORMAT_ONE["kernels"][0], "length_scales": []}]}, "a kernel needs"),
])
def test_a_damaged_file_is_refused(shoal, tmp_path, change, message):
    (tmp_path / "fit.json").write_text(json.dumps({**FORMAT_ONE, **change}))
    assert message in shoal("surrogate", "predict", "fit.json", 0, status=2).stderr


@pytest.mark.parametrize("more, message", [
    (["--kernel", "cubic"], "the kernels are matern32, matern52, rbf"),
    (["--output", "mass"], "there is no column named mass"),
    (["--output", "depth"], "name a column twice"),
    (["--output", "status"], 'status: "failed" is not a number'),
    (["--points", "9"], "for a problem file"),
])
def test_a_wrong_call_says_why_and_writes_nothing(shoal, table, tmp_path, more, message):
    assert message in shoal("surrogate", "fit", *table, *more, status=2).stderr
    assert not (tmp_path / "fit.json").exists()
