"""Where a source, an origin and gauges may lie, on an ocean across the date line with a coast in the east."""
import json
import math
import re

import numpy as np
import pytest

from conftest import PROGRAM

SPEED, METRES_PER_DEGREE = (9.81 * 4000) ** 0.5, math.radians(6371008.8)
SCENARIO = """
[domain]
x = {x}
y = {y}
origin = {origin}
end_time = {end_time}
boundary = {boundary}
[bathymetry]
file = "ocean.asc"
[source]
file = "fault.csv"
reference = "centroid"
[[gauge]]
name = "buoy"
lonlat = {gauge}
[[level]]
cells = {cells}
"""
USUAL = dict(x=[-900e3, 900e3], y=[-900e3, 900e3], origin=[-179, -30], end_time=4000, boundary='"open"',
             gauge=[176, -30], cells=90)


@pytest.fixture
def event(tmp_path):
    """Gives a function that writes the scenario with some changes. The coast is at 174 degrees west."""
    row = np.where(np.arange(120, 240.1, 0.5) < 186, -4000, 500)
    np.savetxt(tmp_path / "ocean.asc", [row] * 161, fmt="%d", comments="",
               header="ncols 241\nnrows 161\nxllcenter 120\nyllcenter -65\ncellsize 0.5")
    (tmp_path / "fault.csv").write_text(
        "lon,lat,depth_km,strike,dip,rake,slip_m,length_km,width_km\n-179,-30,25,0,15,90,5,200,100\n")

    def write(**changes):
        (tmp_path / "event.toml").write_text(SCENARIO.format(**USUAL | changes))
        return "event.toml"
    return write


@pytest.fixture
def run(shoal, event):
    def solve(*options, status=0, **changes):
        return shoal("tsunami", "run", event(**changes), "--threads", 1, *options, status=status)
    return solve


def test_a_wave_crosses_the_date_line_on_time_and_the_run_shows_its_inputs(run):
    done = run()
    # The crest starts above the fault's top edge, which lies west of its centre.
    distance = 5 * METRES_PER_DEGREE * math.cos(math.radians(30)) - 50e3 * math.cos(math.radians(15))
    assert float(re.findall(r"at (\S+) s", done.stdout)[0]) == pytest.approx(distance / SPEED, rel=0.02)
    # The moment is 40 GPa x 200 km x 100 km x 5 m.
    assert "Mw 8.3" in done.stderr and "up to 4000 m deep" in done.stderr and "Gauge" not in done.stderr


def test_a_source_that_an_open_boundary_cuts_is_refused(run):
    assert "50% of the source lies beyond" in run(y=[0, 900e3], gauge=[176, -28], status=2).stderr
    assert "of the source lies beyond" in run("--shift=0,900e3", status=2).stderr


def test_a_wall_or_land_may_cut_a_source(run):
    assert "peak of" in run(y=[0, 900e3], gauge=[176, -28], boundary='{ south = "wall" }').stdout
    assert "buoy" in run("--shift=900e3,0").stdout


def test_the_model_has_no_answer_where_a_shift_cuts_the_source(shoal, balance, event, tmp_path):
    url = balance("--servers", 1, "--", PROGRAM, "tsunami", "serve", tmp_path / event(end_time=7000)).url
    whole, cut = (json.loads(shoal("eval", url, "forward", 0, north).stdout)[0] for north in (700e3, 900e3))
    assert all(map(math.isfinite, whole)) and len(cut) == 2 and all(map(math.isnan, cut))


def test_an_origin_far_from_the_source_is_refused_with_a_better_one(run):
    message = run(origin=[-179, 0], y=[-4200e3, -2400e3], status=2).stderr
    assert json.loads(re.findall(r"origin = (\[.*?\])", message)[0]) == pytest.approx([-179, -30], abs=0.3)


def test_a_gauge_beside_a_boundary_or_far_away_gets_a_note(run, tmp_path):
    assert "km from an open boundary" in run(x=[-500e3, 900e3]).stderr
    far = run("--json", "--out", "out", x=[-5000e3, 900e3], y=[-2000e3, 900e3], gauge=[135, -30], cells=40)
    note = json.loads(far.stdout)["notes"][-1]
    assert "lowers a wave by about 4%" in note
    assert "lowers a wave" in (tmp_path / "out/report.html").read_text()


def test_cells_too_coarse_for_the_source_get_a_note_with_a_size_that_does(run):
    most = float(re.findall(r"Cells of 60 km .* use (\S+) km", run(cells=30).stderr)[0])
    assert "Cells of" not in run(cells=math.ceil(1800 / most) + 1).stderr


def test_a_gauge_on_the_coast_is_told_where_the_sea_is(run):
    message = run(gauge=[-173.9, -30], status=2).stderr
    assert "on land" in message and "negate" not in message
    assert "buoy" in run(gauge=re.findall(r"lonlat = (\[.*?\])", message)[0]).stdout


def test_depths_for_heights_are_named_as_the_cause(run, tmp_path):
    (tmp_path / "ocean.asc").write_text((tmp_path / "ocean.asc").read_text().replace("-4000", "4000"))
    assert "negate them" in run(status=2).stderr


def test_a_misplaced_gauge_or_grid_is_described_in_the_degrees_of_the_user(run):
    assert "at longitude -30.000 and latitude -76.000" in run(gauge=[-30, -76], status=2).stderr
    assert "it spans [120, 240] x [-65, 15]" in run(y=[-5000e3, 900e3], status=2).stderr
