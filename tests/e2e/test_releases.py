"""What each release stored (see releases/save.py) opens whole in another folder, and goes on."""
import csv
import json
import shlex
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parent / "releases").glob("[0-9]*"))


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def shown(request, tmp_path):
    """Unpacks the release's project, and gives what the release printed of it."""
    with tarfile.open(request.param / "project.tar.xz") as archive:
        archive.extractall(tmp_path)
    text = (request.param / "shown.json").read_text()
    return json.loads(text.replace(json.loads(text)["folder"] + "/shoal-data", str(tmp_path / "shoal-data")))


def as_far_as(new, old):
    """The new value without the keys that were added since the old one."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: as_far_as(new[key], old[key]) for key in new if key in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(as_far_as, new, old))
    return new


def stories(workspace, runs):
    folders = [workspace.json("run", "show", run["id"])["directory"] for run in runs]
    return [Path(folder, "story.txt").read_text() for folder in folders]


def logged(study):
    with closing(sqlite3.connect(study / "solves.sqlite")) as database:
        return set(database.execute("SELECT inputs, seed, outputs FROM solves"))


def test_this_version_has_kept_what_it_stores(shoal):
    assert shoal("--version").stdout.split()[-1] in [release.name for release in RELEASES]


def test_a_released_workspace_keeps_its_records_files_and_waiting_run(workspace, shown):
    for command, old in shown["workspace"].items():
        assert as_far_as(json.loads(workspace(*shlex.split(command)).stdout), old) == old, command

    workspace("host", "edit", "localhost", "--status", "enabled")
    workspace("wait", status=None)
    runs = workspace.runs("square", "--where", "y>1", "--sort", "y")
    assert [run["result"]["y"] for run in runs] == [4, 4, 9, 9, 16]
    assert stories(workspace, runs) == [f"{x} × {x}\n" for x in (2, 2, 3, 3, 4)]


def test_a_released_backup_is_restored_with_every_run_that_had_ended(workspace, shown):
    shutil.rmtree(workspace.path)
    workspace("restore", "backup")

    old = shown["workspace"]["results square --json"]
    assert as_far_as(workspace.results("square"), old) == [*old[:-1], {**old[-1], "status": "cancelled"}]
    assert stories(workspace, workspace.runs("square", "--where", "x=2")) == ["2 × 2\n"] * 2


def test_a_released_study_keeps_its_solves_and_resumes_from_them(shoal, shown, tmp_path):
    studies = [summary.parent for summary in tmp_path.glob("*/summary.json")]
    assert studies
    for study in studies:
        solves, summary = logged(study), (study / "summary.json").read_text()

        # The model's interpreter differs between machines.
        shoal(study.name, "problem.toml", "--out", study, "--same-model", "--workspace", "none",
              status=0 if json.loads(summary)["converged"] else 3)

        assert solves and logged(study) >= solves
        assert json.loads((study / "summary.json").read_text())["reused_solves"] > 0
        assert (study / "previous/summary.json").read_text() == summary


def test_a_released_surrogate_predicts_what_it_did(shoal, shown):
    (command, old), = shown["surrogate"].items()
    new, old = [{name: float(value) for name, value in next(csv.DictReader(text.splitlines())).items()}
                for text in (shoal(*shlex.split(command)).stdout, old)]
    assert new == pytest.approx(old, rel=1e-5)
