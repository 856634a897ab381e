"""A user's own event, from the files they bring to the series, maps and report that they get."""
import csv
import json
import signal
import subprocess
import sys
import time

import netCDF4
import numpy as np
import pytest

from conftest import PROGRAM

DEPTH, SPEED, WIDTH = 4000, (9.81 * 4000) ** 0.5, 20e3
SCENARIO = """
[domain]
x = [-100e3, 400e3]
y = [-20e3, 20e3]
origin = [179, 10]
start_time = "2020-01-01T09:00:00+09:00"
end_time = 1500
boundary = { north = "wall", south = "wall" }
[bathymetry]
file = "bed"
[source]
file = "uplift.asc"
[[gauge]]
name = "buoy"
xy = [200e3, 0]
observed = "buoy.csv"
[[level]]
cells = [250, 8]
"""


def ridge(x):
    return np.exp(-(x / WIDTH) ** 2)


def write_esri(path, x, heights):
    header = f"ncols {len(x)}\nnrows 2\nxllcenter {x[0]}\nyllcenter -50e3\ndx {x[1] - x[0]}\ndy 100e3"
    np.savetxt(path, [heights, heights], header=header, comments="")


@pytest.fixture
def event(tmp_path):
    """A ridge of water 1 m high splits in a channel. Gives a function that edits the scenario."""
    x = np.arange(-100e3, 401e3, 1e3)
    write_esri(tmp_path / "bed", x, np.where(x < 380e3, -DEPTH, 50))
    write_esri(tmp_path / "uplift.asc", x, ridge(x))
    seconds = np.arange(0, 1500, 30)
    np.savetxt(tmp_path / "buoy.csv", np.c_[seconds, ridge(200e3 - SPEED * seconds) / 2], delimiter=",")

    def edit(old="", new=""):
        assert old in SCENARIO
        (tmp_path / "event.toml").write_text(SCENARIO.replace(old, new))
        return "event.toml"
    return edit


@pytest.fixture
def solve(shoal):
    def run(path, *arguments):
        return json.loads(shoal("tsunami", "run", path, "--threads", 1, "--json", *arguments).stdout)
    return run


def test_maps_and_series_show_the_exact_wave(solve, event, tmp_path):
    result = solve(event(), "--out", "out", "--snapshots", 5, "--arrival-height", 0.1)
    assert result["gauges"] == solve(event())["gauges"]
    assert json.loads((tmp_path / "out/summary.json").read_text()) == result

    series = np.genfromtxt(tmp_path / "out/gauges.csv", delimiter=",", names=True)
    assert len(series) == result["steps"] + 1 and series["time_s"][-1] == 1500
    assert series["buoy"] == pytest.approx(ridge(200e3 - SPEED * series["time_s"]) / 2, abs=0.01)

    with netCDF4.Dataset(tmp_path / "out/snapshots.nc") as file:
        x, times = file["x"][:].data, file["time"][:].data
        assert file["time"].units == "seconds since 2020-01-01 00:00:00"
        assert file[file["surface"].grid_mapping].longitude_of_projection_origin == 179
        assert times == pytest.approx(np.arange(0, 1501, 300) + 5, abs=5)
        assert (file["surface"][:, 3].mask == (file["bed"][3] > 0)).all() and file["bed"][3, -1] > 0
        for surface, moment in zip(file["surface"][:, 3], times):
            exact = (ridge(x - SPEED * moment) + ridge(x + SPEED * moment)) / 2
            assert abs(surface - exact).max() < 0.01
        assert not file["limited"][:].any()

    with netCDF4.Dataset(tmp_path / "out/maxima.nc") as file:
        passed = (x > 80e3) & (x < 280e3)
        assert file["max_height"][3, passed].data == pytest.approx(0.5, abs=0.01)
        front = (x[passed] - WIDTH * np.log(5) ** 0.5) / SPEED
        assert file["arrival_time"][3, passed].data == pytest.approx(front + 5, abs=8)
        assert file["arrival_time"][3, x > 340e3].mask.all()
        assert 182 < file["lon"][3, -1] < 183


def test_observed_peaks_come_ready_for_a_problem_file(shoal, solve, event, tmp_path):
    path = event()
    values = json.loads(shoal("tsunami", "observed", path, "--json").stdout)["values"]
    assert values == pytest.approx([17, 0.5], abs=0.01)
    assert "values = [17.0000, 0.49" in shoal("tsunami", "observed", path).stdout
    assert solve(path, "--out", "out")["gauges"][0]["observed"]["peak_time_s"] == 1020
    assert len((tmp_path / "out/observed.csv").read_text().splitlines()) == 51
    assert "names a record" in shoal("tsunami", "observed", event("observed", "#"), status=2).stderr


def test_a_name_is_no_formula_in_a_spreadsheet(solve, event, tmp_path):
    solve(event('"buoy"', """'=1+1,"x"'"""), "--out", "out")
    with open(tmp_path / "out/gauges.csv") as file:
        assert next(csv.reader(file)) == ["time_s", 'gauge =1+1,"x"']


def test_a_run_replaces_only_the_files_of_an_earlier_run(shoal, solve, event, tmp_path):
    solve(event(), "--out", "out")
    solve(event("observed", "#"), "--out", "out")
    assert not (tmp_path / "out/observed.csv").exists()
    (tmp_path / "gauges.csv").write_text("mine")
    assert "another folder" in shoal("tsunami", "run", event(), "--out", ".", status=2).stderr
    assert (tmp_path / "gauges.csv").read_text() == "mine"


def test_an_interrupted_run_leaves_no_files(event, tmp_path):
    command = [PROGRAM, "tsunami", "run", event("= 1500", "= 9e6"), "--threads", "1", "--out", "out"]
    with subprocess.Popen(command, cwd=tmp_path) as run:
        while run.poll() is None and not list(tmp_path.glob("out/*")):
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
    assert run.returncode != 0 and not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize("options, message", [
    (["--snapshots", 3], "need --out"), (["--out", "out", "--snapshots", 0], "from 1 to"),
    (["--out", "out", "--arrival-height", 0], "above 0"), (["--out", "bed/out"], "cannot make the folder"),
])
def test_a_bad_output_option_gets_one_message(shoal, event, options, message):
    assert message in shoal("tsunami", "run", event(), *options, status=2).stderr


def test_a_global_grid_of_15_seconds_costs_only_the_domain(solve, event, tmp_path):
    """Its 3.7 billion nodes are never written, but for packed ones on both sides of the date line."""
    expected = solve(event())["gauges"][0]["peak_time_s"]
    with netCDF4.Dataset(tmp_path / "bed", "w") as file:
        file.createDimension("time", 1)
        for name, half in ("lat", 90), ("lon", 180):
            file.createDimension(name, 480 * half)
            file.createVariable(name, "f8", name)[:] = (np.arange(480 * half) + 0.5) / 240 - half
        heights = file.createVariable("elevation", "i2", ("time", "lat", "lon"), chunksizes=(1, 240, 240))
        heights.scale_factor = 0.5
        heights[0, 99 * 240:101 * 240, :4 * 240] = heights[0, 99 * 240:101 * 240, -3 * 240:] = -DEPTH
    measure = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
               "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
    command = [sys.executable, "-c", measure, PROGRAM, "tsunami", "run", event(), "--json", "--threads", "1"]
    result, kilobytes = subprocess.check_output(command, cwd=tmp_path).splitlines()
    assert json.loads(result)["gauges"][0]["peak_time_s"] == pytest.approx(expected, abs=0.1)
    assert int(kilobytes) < 500e3


@pytest.mark.parametrize("cell_centres", [0, 1])
def test_the_flat_layout_of_gmt_runs_from_the_north_west(shoal, event, tmp_path, cell_centres):
    edge = cell_centres / 2
    with netCDF4.Dataset(tmp_path / "bed", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("side", 2)
        file.createDimension("xysize", 12 * 5)
        for name, values in dict(x_range=[175 - edge, 186 + edge], y_range=[7 - edge, 11 + edge],
                                 spacing=[1, 1], dimension=[12, 5]).items():
            file.createVariable(name, "f8", "side")[:] = values
        heights = file.createVariable("z", "i4", "xysize")
        heights[:] = np.arange(60)
        heights.node_offset = cell_centres
    path = event("xy = [200e3, 0]", "lonlat = [181, 10]")
    assert "on land, 18 m above" in shoal("tsunami", "run", path, status=2).stderr


@pytest.mark.system
def test_the_report_draws_its_maps_in_chromium(solve, event, tmp_path):
    solve(event('"buoy"', '"<img src=x>"'), "--out", "out")
    page = subprocess.check_output(
        ["chromium", "--headless", "--no-sandbox", "--disable-background-networking",
         f"--user-data-dir={tmp_path / 'profile'}", "--virtual-time-budget=5000", "--dump-dom",
         (tmp_path / "out/report.html").as_uri()], text=True, timeout=120)
    drawn = page[page.index("<main"):]
    assert drawn.count('<g class="map"><image href="data:image/png') == 5
    assert '<path class="record"' in drawn and "<td>1,020</td>" in drawn
    assert '<th class="text" scope="row">&lt;img src=x&gt;</th>' in drawn


def test_ader_dg_is_mapped_on_its_subcells_with_the_limiter_on_land(solve, event, tmp_path):
    solve(event("cells = [250, 8]", 'cells = [50, 5]\nscheme = "ader-dg"\ndegree = 3'), "--out", "out")
    with netCDF4.Dataset(tmp_path / "out/snapshots.nc") as file:
        x, moment = file["x"][:].data, float(file["time"][10])
        assert file["surface"].shape == (21, 5 * 7, 50 * 7)
        assert abs(file["surface"][10, 17] - ridge(x - SPEED * moment) / 2).max() < 0.01
        limited = file["limited"][10, 17]
        assert limited[x > 380e3].all() and not limited[(x > 250e3) & (x < 350e3)].any()
    with netCDF4.Dataset(tmp_path / "out/maxima.nc") as file:
        assert file["max_height"][17, (x > 80e3) & (x < 280e3)].data == pytest.approx(0.5, abs=0.01)


def test_the_set_up_of_the_paper_gives_the_peaks_of_geoclaw(shoal, reference, tmp_path):
    shoal("example", "tohoku")
    source = "tohoku_gebco_ucsb3_2000m_hawaii_displ.nc"
    command = "tsunami", "run", "tohoku/paper-scenario.toml", "--level", 0, "--threads", 1, "--json"
    assert source in shoal(*command, status=2).stderr
    (tmp_path / "tohoku" / source).symlink_to(reference / "tohoku" / source)
    gauges = json.loads(shoal(*command).stdout)["gauges"]
    assert [gauge["peak_time_s"] for gauge in gauges] == pytest.approx([1793.7, 5232.7], abs=20)
    assert [gauge["peak_height_m"] for gauge in gauges] == pytest.approx([2.087, 0.577], rel=0.03)
