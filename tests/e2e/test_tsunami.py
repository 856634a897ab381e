"""`shoal tsunami run` and `serve` on the shipped Tohoku scenario."""
import json
import math
import shutil

import pytest

from conftest import PROGRAM, ROOT

GAUGE = "xy = [545735.266, 62716.474]"


@pytest.fixture
def scenario(tmp_path):
    """Copies the example, and gives the path of its scenario after some replacements."""
    folder = shutil.copytree(ROOT / "examples" / "tohoku", tmp_path / "my event")
    original = (folder / "scenario.toml").read_text()

    def edit(*replacements):
        text = original
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new, 1)
        (folder / "scenario.toml").write_text(text)
        return folder / "scenario.toml"
    return edit


@pytest.fixture
def gauges(shoal):
    """The gauges of a coarse run."""
    def run(path, *arguments):
        return json.loads(shoal("tsunami", "run", path, "--level", 0, "--json", *arguments).stdout)["gauges"]
    return run


def test_run_reports_the_last_level_by_default(shoal, scenario):
    result = json.loads(shoal("tsunami", "run", scenario(), "--json", "--threads", 1).stdout)
    assert (result["level"], [gauge["name"] for gauge in result["gauges"]]) == (1, ["21418", "21419"])
    assert 500 < result["steps"] < 550 and result["cpu_s"] > 0
    # The DART buoy recorded 1.907 m at 1814 s.
    assert result["gauges"][0]["peak_time_s"] == pytest.approx(1814, abs=60)
    assert result["gauges"][0]["peak_height_m"] == pytest.approx(1.907, rel=0.1)


def test_threads_change_nothing_and_a_source_further_west_arrives_later(gauges, scenario):
    centred = gauges(scenario(), "--threads", 1)
    assert gauges(scenario(), "--threads", 2) == centred
    assert gauges(scenario(), "--shift=-20e3,0")[0]["peak_time_s"] > centred[0]["peak_time_s"] + 60


def test_a_run_that_ends_too_early_has_no_peaks(shoal, gauges, scenario):
    path = scenario(("7000", "1650"))
    assert [(each["flag"], each["peak_time_s"], each["peak_height_m"]) for each in gauges(path)] == [
        ("last_step", None, None), ("no_wave", None, None)]
    text = shoal("tsunami", "run", path, "--level", 0).stdout
    assert "21418: no peak: the surface is highest on the last step" in text and "21419: no peak" in text


def test_a_gauge_by_longitude_and_latitude_is_the_same_gauge(gauges, scenario):
    north = 0.5 * math.pi / 180 * 6371008.8
    by_xy = gauges(scenario((GAUGE, f"xy = [0, {north}]")))[0]
    assert gauges(scenario((GAUGE, "lonlat = [142.372, 38.797]")))[0] == pytest.approx(by_xy)


def test_a_wall_beside_a_gauge_raises_its_peak(gauges, scenario):
    walled = gauges(scenario(("end_time", 'boundary = { north = "wall" }\nend_time')))
    assert walled[1]["peak_height_m"] > 1.3 * gauges(scenario())[1]["peak_height_m"]


@pytest.mark.parametrize("old, new, message", [
    ("etopo5-japan.nc", "gebco.nc", "there is no file"),
    ("etopo5-japan.nc", "sift-2011.csv", "sift-2011.csv: it is neither netCDF nor"),
    ("sift-2011.csv", "cut_etopo5.py", "cut_etopo5.py"),
    ("sift-2011.csv", "etopo5-japan.nc", "so it is no displacement"),
    ("smoothing", "smothing", 'unknown key "smothing"; the nearest known key is "smoothing"'),
    ("7.5e3", "-1", "smoothing: must be from 0"),
    (GAUGE, "lonlat = [140.5, 38]", 'gauge "21418" is on land'),
    (GAUGE, "xy = [2e6, 0]", "outside the domain"),
    (GAUGE, "lonlat = [38, 148]", "[longitude, latitude]"),
    (GAUGE, "", "either xy or lonlat"),
    ('"21419"', "21418", 'two gauges are named "21418"'),
    ("1299e3", "2500e3", "does not cover the domain"),
    ("7.5e3", "7.5", "smoothing is in metres"),
    ("smoothing", "margin = 300\nsmoothing", "would cut off the uplift"),
    ("origin =", "# origin =", "needs an origin"),
    ("cells = 405", "cells = 1000000", "cells: must be from 2 to 16384"),
    ("cells = 405", "cells = [16000, 16000]", "at most 67108864 cells"),
    ("7000", "7e9", "time steps, above the limit"),
    ('"fv"', '"ader-dg"\ndegree = 8', "degree: must be from 1 to 7"),
    ("cells = 405", 'cells = 405\nprecision = "half"', 'must be "float" or "double"'),
])
def test_a_bad_scenario_gets_one_message(shoal, scenario, old, new, message):
    done = shoal("tsunami", "run", scenario((old, new)), status=2, timeout=10)
    assert message in done.stderr and done.stderr.count("\n") == 1 and not done.stdout


@pytest.mark.parametrize("option, message", [
    ("--shift=nan,0", "two finite numbers"), ("--shift=5", "two finite numbers"),
    ("--shift=1km,2km", "two finite numbers"), ("--level=2", "levels 0 to 1"), ("--threads=0", "from 1 to"),
])
def test_a_bad_option_gets_one_message(shoal, scenario, option, message):
    assert message in shoal("tsunami", "run", scenario(), option, status=2).stderr


def test_a_server_checks_its_scenario_before_it_listens(shoal, scenario):
    path = scenario((GAUGE, "lonlat = [140.5, 38]"))
    assert "on land" in shoal("tsunami", "serve", path, "--port", 0, status=2).stderr


def test_a_pool_of_servers_answers_as_run_does(shoal, balance, gauges, scenario):
    path = scenario()
    url = balance("--servers", 1, "--", PROGRAM, "tsunami", "serve", path).url

    def ask(*arguments, status=0):
        return shoal("eval", url, "forward", *arguments, status=status)
    expected = gauges(path, "--shift=5e3,-8e3")
    assert json.loads(ask(5e3, -8e3, "--config", '{"level": 0}').stdout) == [
        [each["peak_time_s"] / 60 for each in expected] + [each["peak_height_m"] for each in expected]]
    assert all(map(math.isnan, json.loads(ask(9e6, 0).stdout)[0]))
    assert "levels 0 to 1" in ask(0, 0, "--config", '{"level": 7}', status=2).stderr
