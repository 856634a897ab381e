"""What each release stored, as it dumped and exported it, opens whole and goes on."""
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())


@pytest.mark.parametrize("release", RELEASES, ids=lambda one: one.name)
def test_a_released_workspace_keeps_its_results_and_its_waiting_run(workspace, release):
    workspace.path.mkdir()
    with closing(sqlite3.connect(workspace.path / "workspace.sqlite")) as database:
        database.executescript((release / "workspace.sql").read_text())

    assert workspace.results("square") == json.loads((release / "results.json").read_text())
    assert workspace.results("--analyzer", "copy") == json.loads((release / "analyses.json").read_text())

    workspace("filter", "save", "large", "--where", "y>1")
    workspace("host", "edit", "localhost", "--status", "enabled")
    workspace("wait", status=None)
    large = workspace.runs("--filter", "large", "--sort", "y")
    assert [run["result"]["y"] for run in large] == [4, 4, 9, 9, 16]
