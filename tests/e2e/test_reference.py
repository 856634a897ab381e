"""The reference pages list the keys that the program takes and writes, and no others."""
import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from conftest import ROOT

# A key that is far from every known one makes the message list them all.
STRAY = {"q" * 40: 1}
PARAMETER = {"key": "x", "type": "Float"}
SIMULATOR = {"name": "sim", "command": "true", "parameter_definitions": [PARAMETER]}
ANALYZER = {"name": "look", "command": "true", "type": "on_run"}
CALL = {"url": "http://localhost:1", "inputs": ["x"], "outputs": ["y"]}
PROBLEM = {"parameters": {name: {"uniform": [0, 1]} for name in "abc"},
           "model": {"serve": f"'{sys.executable}' formula_server.py"}, "pool": {"servers": 1},
           "data": {"values": [2, 1.5], "sd": 1}}
SCENARIO = {"domain": {"x": [0, 1], "y": [0, 1], "end_time": 1, "origin": [0, 0]},
            "bathymetry": {"file": "file.json"}, "source": {"file": "file.json"},
            "gauge": [{"name": "g", "xy": [0.5, 0.5]}], "level": [{"cells": 2}]}
EXECUTABLE = ["Simulators and analyzers", "Ignored keys"]

# For each table of each file: the command that reads it, the file, and the sections that describe it.
PROBLEM_TABLES = [
    ("infer", STRAY, "The problem file"),
    ("infer", {"parameters": {"a": STRAY}}, "[parameters]"),
    ("infer", {"model": STRAY}, "[model]"),
    ("infer", {"model": {"simulator": "sim", "outputs": ["y[2]"]}, "pool": STRAY}, "The pool of a simulator"),
    ("infer", {"level": [STRAY]}, "[[level]]"),
    ("infer", {"level": [{"surrogate": STRAY}, {}]}, "A surrogate level"),
    ("infer", {"data": STRAY}, "[data]"),
    ("infer", {"sampler": STRAY}, "[sampler]"),
    ("infer", {"series": [STRAY]}, "[[series]]"),
    *((method, {method: STRAY}, f"[{method}]") for method in ("sensitivity", "propagate", "optimize"))]
SCENARIO_TABLES = [
    (STRAY, "The scenario file"),
    *(({name: STRAY}, f"[{name}]") for name in ("domain", "bathymetry", "source")),
    *(({name: [STRAY]}, f"[[{name}]]") for name in ("gauge", "level"))]
TABLES = [
    *((f"{method} --out out", PROBLEM | tables, "problem-file", [title])
      for method, tables, title in PROBLEM_TABLES),
    *(("tsunami run", SCENARIO | tables, "scenario-file", [title]) for tables, title in SCENARIO_TABLES),
    ("check", PROBLEM | {"pool": STRAY}, "pool-file", ["Every pool", "In a problem file"]),
    ("balance --pools", {"pool": [STRAY]}, "pool-file", ["Every pool", "In a file of pools"]),
    ("simulator add", STRAY, "definitions", ["Simulators", *EXECUTABLE]),
    ("simulator add", SIMULATOR | {"parameter_definitions": [STRAY]}, "definitions", ["A parameter"]),
    ("simulator add", SIMULATOR | {"umbridge": STRAY}, "definitions", ["A UM-Bridge model"]),
    ("analyzer add", STRAY, "definitions", ["Analyzers", *EXECUTABLE]),
    ("host add", STRAY, "definitions", ["Hosts", "Ignored keys"]),
    ("group add", STRAY, "definitions", ["Groups", "Ignored keys"])]
# The parsers know these, but only to say that they belong to the other kind.
REFUSED = {"Simulators": {"files_to_copy"}, "Analyzers": {"umbridge"}}


def section(page, title):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    return re.search(rf"^#+ {re.escape(title)}\n(.*?)(?=^#|\Z)", text, re.M | re.S)[1]


def rows(page, titles):
    """The cells of each key's row."""
    lines = [line for title in titles for line in section(page, title).splitlines() if line.startswith("|")]
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    return {key: row for row in cells for key in re.findall(r"`(\w+)`", row[0])}


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_each_table_takes_the_keys_that_its_reference_lists(workspace):
    workspace.add("simulator", **SIMULATOR)
    faults = []
    for command, content, page, titles in TABLES:
        (workspace.folder / "file.json").write_text(json.dumps(content))
        message = workspace(*command.split(), "file.json", status=2).stderr
        taken = set(message.strip().partition(", of: ")[2].split(", ")) - REFUSED.get(titles[0], set())
        if differing := taken ^ rows(page, titles).keys():
            faults.append(f"{page}.md, {titles[0]}: {sorted(differing)} in {message}")
    assert not faults, "\n".join(faults)


def test_a_definition_has_the_defaults_that_its_reference_gives(workspace):
    simulator = workspace.add("simulator", **SIMULATOR)
    served = workspace.add("simulator", name="served", parameter_definitions=[PARAMETER], umbridge=CALL)
    records = [(simulator, ["Simulators and analyzers", "Simulators"]),
               (served["umbridge"], ["A UM-Bridge model"]),
               (workspace.add("analyzer", simulator="sim", **ANALYZER), ["Analyzers"]),
               (workspace.add("host", name="here", ssh=""), ["Hosts"])]
    for record, titles in records:
        defaults = {key: json.loads(row[2].strip("`")) for key, row in rows("definitions", titles).items()
                    if re.fullmatch(r"`[^`]+`", row[2])}
        assert defaults and {key: record[key] for key in defaults} == defaults


@pytest.mark.parametrize("command, tables, title", [
    ("infer", {"sampler": {"draws": 4, "warmup": 4, "proposal": "random_walk"}}, "Inference"),
    ("sensitivity --samples 32", {}, "Sensitivity"),
    ("sensitivity --method morris --samples 4", {}, "Sensitivity"),
    ("propagate --method mlmc --tolerance 1",
     {"level": [{"config": {"level": 3}}, {}], "propagate": {"thresholds": 1}}, "Propagation"),
    ("optimize --budget 12", {}, "Optimisation")])
def test_every_field_of_a_summary_is_described(workspace, command, tables, title):
    for server in ("formula_server.py", "ridge_server.py"):
        shutil.copy(Path(__file__).with_name(server), workspace.folder)
    (workspace.folder / "file.json").write_text(json.dumps(PROBLEM | tables))
    done = workspace(*command.split(), "file.json", "--out", "out", status=None)
    assert done.returncode in (0, 3), done.stderr

    code = re.findall(r"`([^`]+)`", section("study-output", "Every study") + section("study-output", title))
    described = set(re.findall(r"[\w%]+(?:\.5%)?", " ".join(code)))
    written = keys_in(json.loads((workspace.folder / "out/summary.json").read_text()))
    assert written - PROBLEM["parameters"].keys() - described == set()
