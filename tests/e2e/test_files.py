"""Each kind of file that users bring, in each form that they save it in, gives the same values."""
import csv
import json
import math
import re
import shutil

import pytest

from campaigns import Workspace
from conftest import OWN_SERVER, PROGRAM, ROOT

FOLDER = "l'été \"2\" $x (a&b) #1"


def joined(rows, delimiter=",", end="\n", cell=str):
    return "".join(delimiter.join(map(cell, row)) + end for row in rows)


def with_comma(value):
    return str(value).replace(".", ",")


def spreadsheet(rows):
    """As German Excel saves a sheet with a title and an empty row."""
    blank = [""] * len(rows[0])
    header = [name.upper() for name in rows[0]]
    return "\ufeff" + joined([["Series of 3 March", *blank[1:]], blank, header, rows[1], blank, *rows[2:]],
                             ";", "\r\n", with_comma)


TABLE_FORMS = {
    "plain": joined,
    "spreadsheet": spreadsheet,
    "tabs": lambda rows: "Measured by us\r" + joined(rows, "\t", "\r", with_comma),
    "quoted": lambda rows: joined(rows, cell=lambda value: f'"{value}"').rstrip(),
    "numpy": lambda rows: "# " + joined(rows, "  ") + "\n",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / FOLDER).mkdir()
    return tmp_path / FOLDER


@pytest.fixture
def forms(folder):
    """Saves the rows in each form in turn. Where columns count by name, they also come in reverse."""
    def each(rows, by_name, name="table.CSV"):
        texts = [form(rows) for form in TABLE_FORMS.values()]
        texts += [spreadsheet([row[::-1] for row in rows])] if by_name else []
        for text in texts:
            (folder / name).write_bytes(text.encode())
            print(repr(text))
            yield folder / name
    return each


def numbers(done):
    return [[float(cell) for cell in row if cell] for row in list(csv.reader(done.stdout.splitlines()))[1:]]


def test_points_to_evaluate(shoal, launch, forms):
    url = launch("env", "PORT=0", OWN_SERVER).url
    for file in forms([["a", "b", "c"], [0.5, -1.25, 3], [1250.5, 2, 0.125]], by_name=False):
        assert numbers(shoal("eval", url, "double", "--points", file)) == [[1, -2.5, 6], [2501, 4, 0.25]]


def test_a_surrogate_learns_and_predicts(shoal, folder, forms):
    points = [[k / 4, (k * 7 % 12) / 2] for k in range(12)]
    for file in forms([["rate", "depth", "level"], *([x, y, x - 2 * y] for x, y in points)], by_name=True):
        shoal("surrogate", "fit", file, "--input", "rate", "--input", "depth", "--out", folder / "fit.json")
        predicted = numbers(shoal("surrogate", "predict", folder / "fit.json", "--points", file))
        assert [value for value, in predicted] == pytest.approx([x - 2 * y for x, y in points], abs=0.01)


def test_points_to_sweep(workspace, forms):
    workspace("simulator", "add", "sim", "--command", "true", "--parameter", "rate:Float", "--parameter",
              "steps:Integer", "--parameter", "fast:Selection=true,false")
    for file in forms([["rate", "steps", "fast"], [0.5, 1000, "TRUE"], [-1.25, 3, "false"]], by_name=True):
        assert len(workspace.json("sweep", "sim", "--table", file, "--runs", 0)["sets"]) == 2
    assert [each["parameters"] for each in workspace.json("set", "list", "sim")["items"]] == [
        {"rate": 0.5, "steps": 1000, "fast": "true"}, {"rate": -1.25, "steps": 3, "fast": "false"}]


@pytest.fixture
def chi_square(shoal, launch, folder):
    """Of some [data], against a model that returns 2 and 2."""
    url = launch("env", "PORT=0", OWN_SERVER).url

    def check(data, name="problem.toml", form=str):
        text = ('[parameters]\nT = { uniform = [1, 3] }\nt = { uniform = [0, 4] }\n'
                f'[model]\nurl = "{url}"\nreturns = "outputs"\nconfig = {{ size = 2 }}\n[data]\n{data}\n')
        (folder / name).write_bytes(form(text).encode())
        return float(re.search(r"chi-square (\S+)", shoal("check", folder / name).stdout)[1])
    check.url = url
    return check


def test_data_and_their_covariance(chi_square, forms):
    for _ in forms([["height", "error"], [3.5, 0.5], [-0.5, 1.25]], by_name=True):
        assert chi_square("file = 'table.CSV'\nvalues = 'height'\nsd = 'error'") == 13
    for _ in forms([["height"], [3.5], [-0.5]], by_name=False):
        assert chi_square("file = 'table.CSV'\nsd = 0.5") == 34
    for _ in forms([["north", "south"], [2.5, 1.5], [1.5, 2.5]], by_name=False):
        assert chi_square("values = [4, 0]\ncovariance = 'table.CSV'") == 8


def test_problem_files(chi_square):
    def from_windows(text):
        for word in ["[parameters]", "[data]", "uniform", "returns", "outputs", "sd"]:
            text = text.replace(word, word.upper())
        return "\ufeff" + text.replace("\n", "\r\n\r\n")
    assert chi_square("values = [3.5, -0.5]\nsd = 0.5", "P.TOML", from_windows) == 34
    typed = ('\ufeff// Mine\r\n{"Data": {"Values": [3.5, -0.5,], "SD": 0.5},\r\n'
             '"Parameters": {"x": {"Uniform": [1, 3], "Size": 2}},\r\n'
             '"Model": {"URL": "%s", "Config": {"size": 2}},}' % chi_square.url)
    assert chi_square("", "P.JSON", lambda _: typed) == 34


SCENARIO = """
[Domain]
x = [-100e3, 100e3]
y = [-100e3, 100e3]
origin = [143, 38]
start_time = 2011-03-11T14:46:24+09:00
end_time = 900
[Bathymetry]
file = "floor.xyz"
[Source]
file = "fault.csv"
[[Gauge]]
name = "buoy"
xy = [60e3, 0]
observed = "record.txt"
[[Level]]
cells = 16
"""
FLOOR = [["lon", "lat", "z"], *([141.5 + i, 36.5 + j, -3000.5 - 400 * i - 90 * j]
                                for j in range(4) for i in range(4))]
FAULT = [["lon", "lat", "depth_km", "strike", "dip", "rake", "slip_m", "length_km", "width_km", "reference"],
         [143.1, 38.1, 5.5, 185, 19, 90, 4.5, 60, 30, "top"]]
RECORD = [["time", "height"], *([30.0 * k, round(1.5 * math.exp(-(k - 15)**2 / 30), 4)] for k in range(30))]


@pytest.fixture
def event(folder):
    for name, rows in {"floor.xyz": FLOOR[1:], "fault.csv": FAULT, "record.txt": RECORD[1:]}.items():
        (folder / name).write_text(joined(rows, " "))
    (folder / "event.toml").write_text(SCENARIO, newline="\r\n")
    return folder / "event.toml"


def test_subfaults_and_the_sea_floor(shoal, event, forms):
    def peak():
        return json.loads(shoal("tsunami", "run", event, "--threads", 1, "--json").stdout)["gauges"][0]
    clean = peak()
    assert 0.1 < clean["peak_height_m"] < 4.5
    for _ in forms(FAULT, by_name=True, name="fault.csv"):
        assert peak() == clean
    by_columns = [["lat", "lon", "z"], *([y, x, z] for x, y, z in sorted(FLOOR[1:]))]
    for _ in forms(by_columns, by_name=False, name="floor.xyz"):
        assert peak() == clean


def test_a_buoys_record(shoal, event, forms):
    in_other_units = [["time (min)", "height (cm)"], *([t / 60, round(100 * h, 2)] for t, h in RECORD[1:])]
    dated = [["year", "month", "day", "hour", "minute", "second", "column", "tide", "residual"],
             *([2011, 3, 11, 5, *divmod(46 * 60 + 24 + t, 60), 5000.5, 5000.5, h] for t, h in RECORD[1:27])]
    for rows, by_name in [(RECORD, False), (in_other_units, True), (dated, False)]:
        for _ in forms(rows, by_name, name="record.txt"):
            printed = shoal("tsunami", "observed", event, "--json").stdout
            assert json.loads(printed)["values"] == [7.5, 1.5]


def test_definitions(workspace, folder):
    (folder / "SIM.JSON").write_bytes(
        '\ufeff{"Name": "Sim", "Command": "a\\r\\nb", // Mine\r\n "Parameter_Definitions": [\r\n'
        '{"Key": "T", "Type": "object", "Default": {"Hot": 1}},\r\n],}'.encode())
    added = workspace.json("simulator", "add", folder / "SIM.JSON")
    assert (added["name"], added["command"]) == ("Sim", "a\nb")
    assert added["parameter_definitions"] == [
        {"key": "T", "type": "Object", "default": {"Hot": 1}, "description": ""}]


@pytest.mark.parametrize("shell, body", [
    ("", "true"), ("sh", "if true; then\r\n:\r\nfi"), ("bash", "echo 1 >_output.json")])
def test_a_script_with_windows_line_ends_fails_with_that_cause(workspace, shell, body):
    script = workspace.folder / "my run.sh"
    script.write_bytes(f"#!/bin/sh\r\n{body}\r\n".encode())
    script.chmod(0o755)
    workspace.simulator(f'{shell} "$SHOAL_SOURCE_DIR/my run.sh"')
    workspace("sweep", "sim", "x=1", status=1)
    assert "has Windows line ends" in workspace.runs("sim")[0]["error"]


def test_folders_may_have_any_name(folder):
    """Those of the program, the workspace, a host, a simulator, a study and its results."""
    workspace = Workspace(shutil.copy(PROGRAM, folder), folder)
    workspace.environment["PATH"] = f"{folder}:{workspace.environment['PATH']}"
    shutil.copy(ROOT / "examples" / "cooling" / "cooling.sh", folder)
    (folder / "problem.toml").write_text(
        "[parameters]\nstart = { uniform = [60, 90] }\n[pool]\nhost = 'other'\n"
        "[model]\nsimulator = 'cooling'\noutputs = ['last']\nconfig = { rate = 0 }\n")
    (folder / "served.toml").write_text(
        "[parameters]\nstart = { uniform = [60, 90] }\n[pool]\nservers = 1\n"
        "[model]\nserve = 'shoal surrogate serve fit.json'\n")
    try:
        workspace("host", "add", "other", "--ssh", "", "--work-base-dir", folder / "work")
        workspace.simulator('sh "$SHOAL_SOURCE_DIR/cooling.sh"', "cooling",
                            {"start": 1.0, "rate": 1.0, "room": 1.0}, support_input_json=False)
        workspace("surrogate", "fit", folder / "problem.toml", "--points", 8, "--out", folder / "fit.json")
        workspace("propagate", folder / "served.toml", "--out", folder / FOLDER, "--samples", 256)
    finally:
        workspace.close()
    summary = json.loads((folder / FOLDER / "summary.json").read_text())
    assert summary["outputs"][0]["mean"] == pytest.approx(75, abs=0.5)
