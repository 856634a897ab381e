"""shoal import, on dumps that another library writes and reads."""
import gzip
import json
import math
import os
import random
import shutil
import time
from datetime import datetime, timezone
from pathlib import Path

import bson
import pytest

from balancing import wait_for
from oacis_source import Oacis, job_script, many_runs, usual_files

TIMES = ("created_at", "submitted_at", "started_at", "finished_at", "included_at")


@pytest.fixture
def oacis(tmp_path):
    return Oacis(tmp_path / "Result_development")


def contents(folder):
    return {str(path.relative_to(folder)): os.readlink(path) if path.is_symlink() else path.read_bytes()
            for path in folder.rglob("*") if path.is_symlink() or path.is_file()}


def items(report, key):
    """The causes by item."""
    return {item: finding["cause"] for finding in report[key] for item in finding["items"]}


def name(record):
    return str(record["_id"])


def assert_matches(shown, record):
    version = record.get("simulator_version", record.get("analyzer_version"))
    assert (shown["id"], shown["version"], shown.get("seed")) == (name(record), version, record.get("seed"))
    for key in ("status", "hostname", "job_id", "real_time", "cpu_time", "priority", "mpi_procs",
                "host_parameters"):
        assert shown[key] == record[key], key
    assert json.dumps(shown["result"]) == json.dumps(record["result"])  # It tells 2 from 2.0, and NaN is NaN.
    assert [shown[key] for key in TIMES] == [record[key].isoformat()[:19] + "Z" for key in TIMES]


@pytest.mark.parametrize("form", ["archive", "archive.gz", "bson", "bson.gz", "relaxed", "canonical", "list"])
def test_every_form_of_dump_gives_the_same_records_and_files(workspace, oacis, form):
    simulator = oacis.simulator(parameters={"n": 1, "t": 0.5, "s": "a", "o": {"k": 1}}, description="é")
    values = {"n": 2**40, "t": 0.1 + 0.2, "s": "日本 \"x\"", "o": {"b": [1, 2.0], "a": None}}
    of = oacis.set(simulator, values)
    run = oacis.run(of, seed=2**31 + 5, simulator_version="v1\nv2", priority=2,
                    result={"<N>": math.nan, "z": 2.0, "deep": {"n": 5 * 10**9, "inf": -math.inf}, "l": []})
    (oacis.directory(run) / "inner").mkdir()
    (oacis.directory(run) / "inner" / "large").write_bytes(random.Random(1).randbytes(200_000))
    analysis = oacis.analysis(oacis.analyzer(simulator, "look", "on_run"), run, analyzer_version="a1")
    oacis.collections["host_groups"] = []
    report = workspace.json("import", oacis.dump(form))
    assert report["left_out"] == report["notes"] == []

    shown, = workspace.runs()
    assert_matches(shown, run)
    assert json.dumps(shown["parameters"]) == json.dumps(values) and shown["set_id"] == name(of)
    assert contents(Path(shown["directory"])) == contents(oacis.directory(run))
    assert_matches(workspace.json("analysis", "show", name(analysis)), analysis)
    definition = workspace.json("simulator", "show", "sim")
    assert (definition["id"], definition["description"]) == (name(simulator), "é")


@pytest.mark.parametrize("dump", ["db_dump", "dump", "runs.relaxed.json", "runs.canonical.json"])
def test_what_mongodb_wrote_is_read(workspace, reference, tmp_path, dump):
    source = reference / "oacis-dump" / dump
    if dump.endswith(".json"):
        (tmp_path / "export").mkdir()
        for file in [source, *source.parent.glob("dump/*/[ps]*.bson")]:
            shutil.copy(file, tmp_path / "export")
        source = tmp_path / "export"
    workspace("import", source)
    run, = workspace.runs()
    assert (run["id"], run["seed"], run["finished_at"], run["parameters"]) == (
        "5805c089b93f969922b863a9", 742072430, "2020-01-02T03:04:05Z", {"x": 3.0})
    assert json.dumps(run["result"]) == '{"y": NaN, "z": 2.0, "n": 5000000000}'


def test_nothing_runs_and_no_host_is_asked_until_a_retry(workspace, oacis, tmp_path):
    (tmp_path / "bin").mkdir()
    for tool in ("ssh", "xsub"):
        (tmp_path / "bin" / tool).write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\nexit 1\n")
        (tmp_path / "bin" / tool).chmod(0o755)
    workspace.environment["PATH"] = f"{tmp_path}/bin:{os.environ['PATH']}"
    here = oacis.host()
    cluster = oacis.host("cluster", max_mpi_procs=64, host_parameter_definitions=[
        {"_id": bson.ObjectId(), "key": "ppn", "default": "1", "format": "^[1-9]\\d*$"}])
    group = oacis.add("host_groups", name="all hosts", host_ids=[here["_id"], cluster["_id"]])
    simulator = oacis.simulator(executable_on_ids=[here["_id"], cluster["_id"], bson.ObjectId()])
    for kind in ("on_run", "on_parameter_set"):
        oacis.analyzer(simulator, kind, kind, auto_run="yes", auto_run_submitted_to_id=here["_id"])
    of = oacis.set(simulator, {"x": 1})
    done = oacis.run(of, submitted_to_id=cluster["_id"], host_parameters={"ppn": "8"})
    pending = [oacis.run(of, False, status=status, result=None, submitted_to_id=here["_id"])
               for status in ("created", "submitted", "running")]
    report = workspace.json("import", oacis.dump())

    assert all("cancelled" in items(report, "notes")[name(run)] for run in pending)
    status = workspace.json("status")
    assert (status["finished"], status["cancelled"], status["analyses"]["total"]) == (1, 3, 0)
    assert_matches(workspace.json("run", "show", name(done)), done)
    hosts = {host["name"]: host for host in workspace.json("host", "list")["items"]}
    assert [hosts["localhost"][key] for key in ("id", "scheduler", "ssh")] == [name(here), "none", ""]
    assert [hosts["cluster"][key] for key in ("id", "scheduler", "max_mpi_procs")] == [
        name(cluster), "xsub", 64]
    assert workspace.json("group", "show", name(group))["hosts"] == ["localhost", "cluster"]

    workspace("retry")
    assert sorted(run["result"]["_seed"] for run in workspace.runs()[1:]) == [run["seed"] for run in pending]
    pending[0].update(status="finished")
    assert "retried" in items(workspace.json("import", oacis.dump()), "left_out")[name(pending[0])]
    assert workspace.json("status")["total"] == 4
    assert not (tmp_path / "asked").exists()


def test_the_source_stays_as_it_is_whatever_happens_to_the_copy(workspace, oacis):
    simulator = oacis.simulator()
    of = oacis.set(simulator, {"x": 1})
    first, second = oacis.run(of), oacis.run(of)
    (oacis.directory(second) / "absolute").symlink_to(oacis.directory(first) / "_stdout.txt")
    (oacis.directory(second) / "moved").symlink_to(
        Path("/old/place") / oacis.directory(first).relative_to(oacis.tree) / "_time.txt")
    (oacis.directory(second) / "dump").symlink_to(oacis.tree / "db_dump")
    (oacis.directory(second) / "_time.txt").chmod(0o755)
    before = contents(oacis.dump())
    report = workspace.json("import", oacis.tree)
    assert [Path(path).name for path in items(report, "left_out")] == ["dump"]

    one, two = (Path(run["directory"]) for run in workspace.runs())
    assert (two / "absolute").samefile(one / "_stdout.txt") and (two / "moved").samefile(one / "_time.txt")
    assert os.access(two / "_time.txt", os.X_OK)
    assert (two / "_time.txt").stat().st_mtime == (oacis.directory(second) / "_time.txt").stat().st_mtime
    for file in [*one.iterdir(), *two.iterdir()]:
        file.write_text("changed")
    workspace("import", oacis.tree)
    assert (one / "_output.json").read_text() == "changed"
    workspace("simulator", "remove", "sim", "--yes")
    assert "overlap" in workspace("import", oacis.tree, "--workspace", oacis.tree / "w", status=2).stderr
    assert contents(oacis.tree) == before and not (oacis.tree / "w").exists()


def test_whatever_is_not_taken_is_listed(workspace, oacis):
    simulator = oacis.simulator()
    of = oacis.set(simulator, {"x": 1})
    good = oacis.run(of, status="failed", error_messages="it broke", result=7, colour="red")
    deep = oacis.run(of, result=json.loads("[" * 80 + "]" * 80))
    packed = oacis.run(of, False)
    deleted = oacis.set(simulator, {"x": 2}, to_be_destroyed=True)
    hidden = oacis.run(deleted)
    unfit = [oacis.set(simulator, {"x": 2.5}), oacis.set(simulator, {"x": 1, "gone": 2}),
             oacis.run(of, parameter_set_id=bson.ObjectId()), oacis.run(of, seed="many"),
             oacis.simulator("broken", command=None)]
    unfit.append(oacis.run(unfit[0]))
    oacis.add("strangers")
    os.mkfifo(oacis.directory(good) / "pipe")
    (oacis.directory(of) / ("a" * 24)).mkdir()
    (oacis.directory(of) / "plot.png").write_text("mine")
    (oacis.tree / "notes.txt").touch()
    for run in (good, packed):
        oacis.directory(run).with_suffix(".tar.bz2").write_text("packed")
    report = workspace.json("import", oacis.dump())

    assert {Path(item).name for item in items(report, "left_out")} == {
        *map(name, unfit), name(deep), "strangers", "pipe", "a" * 24, "notes.txt"}
    assert set(items(report, "notes")) == {name(good), name(packed), name(deleted), name(hidden)}
    first, second, third = workspace.runs()
    assert (first["error"], first["exit_code"], first["result"]) == ("it broke", 3, {"result": 7})
    assert second["result"] is None and contents(Path(second["directory"])) == contents(oacis.directory(deep))
    assert contents(Path(third["directory"])) == {f"{name(packed)}.tar.bz2": b"packed"}
    assert (Path(first["directory"]).parent / "plot.png").read_text() == "mine"
    assert "its set was left out" in workspace("import", oacis.tree).stdout


def test_a_repeat_adds_what_has_come_since_and_keeps_what_was_done_here(workspace, oacis):
    simulator = oacis.simulator()
    of = oacis.set(simulator, {"x": 1})
    done, late = oacis.run(of), oacis.run(of, status="running")
    workspace("import", oacis.dump())
    again = workspace.json("import", oacis.tree)
    assert again["files"] == 0 and again["records"]["run"] == {"added": 0, "updated": 0, "present": 2}
    workspace("simulator", "edit", "sim", "--command", "echo 1 > _output.json")
    own_set, = workspace.json("sweep", "sim", "x=2")["sets"]

    def ranked():
        return [run["id"] for run in workspace.api("GET", "/api/runs?sort=-r.y")[1]["items"]]
    assert ranked()[:2] == [name(done), name(late)]

    simulator["parameter_definitions"].append({"key": "y", "type": "Float", "default": 0.5})
    of["v"]["y"] = 0.5
    late.update(status="finished", result={"y": 9})
    (oacis.directory(late) / "_output.json").write_text('{"y": 9}')
    (oacis.directory(done) / "late.txt").write_text("late")
    new = oacis.run(oacis.set(simulator, {"x": 2, "y": 0.5}), result={"y": 5})
    report = workspace.json("import", oacis.dump())

    assert report["records"]["run"] == {"added": 1, "updated": 1, "present": 1}
    assert ranked()[:3] == [name(late), name(new), name(done)]
    for run in (done, late, new):
        shown = workspace.json("run", "show", name(run))
        assert_matches(shown, run)
        assert shown["error"] is None and contents(Path(shown["directory"])) == contents(oacis.directory(run))
    assert (shown["set_id"], shown["parameters"]) == (own_set, {"x": 2, "y": 0.5})
    assert workspace.json("simulator", "show", "sim")["command"] == "echo 1 > _output.json"
    assert workspace.json("status")["finished"] == 4


def test_a_workspace_in_use_keeps_its_own_and_later_ids_meet_none_of_oacis(workspace, oacis):
    own = workspace.simulator("true")
    workspace("sweep", "sim")
    host = workspace.json("host", "show", "localhost")
    oacis.host()
    of = oacis.set(oacis.simulator(), {"x": 1})
    ahead = bson.ObjectId.from_datetime(datetime.fromtimestamp(time.time() + 3600, timezone.utc))
    oacis.run(of, _id=ahead)
    workspace("import", oacis.dump())
    assert workspace.json("simulator", "show", "sim")["id"] == own["id"]
    assert workspace.json("host", "show", "localhost") == host

    workspace("sweep", "sim_oacis", "--runs", 3)
    for n in range(1, 5):
        oacis.run(of, _id=bson.ObjectId(f"{int(str(ahead), 16) + n:024x}"))
    assert workspace.json("import", oacis.dump())["records"]["run"]["added"] == 4
    assert workspace.runs("sim_oacis")[0]["id"] == str(ahead)
    workspace("backup", "copy")
    workspace("restore", "copy", "--workspace", "restored")
    assert len(list((workspace.folder / "restored" / "results").glob("sim_oacis/*/*/_output.json"))) == 7


def test_analyses_of_sets_are_not_made_again_and_old_ones_are_told_apart(workspace, oacis):
    simulator = oacis.simulator()
    analyzer = oacis.analyzer(simulator, "mean", "on_parameter_set")
    of = oacis.set(simulator, {"x": 1})
    oacis.run(of)
    old = oacis.analysis(analyzer, of)
    runs = [name(run) for run in (*oacis.collections["runs"], oacis.run(of))]
    new = oacis.analysis(analyzer, of, submitted_at=old["submitted_at"])
    (oacis.directory(new) / "_input.json").write_text(json.dumps({"run_ids": runs[::-1]}))
    workspace("import", oacis.dump())
    shown = [workspace.json("analysis", "show", name(each)) for each in (old, new)]
    assert [(each["stale"], each["superseded"]) for each in shown] == [(True, True), (False, False)]
    assert workspace.json("analyze", "mean")["new_analyses"] == 0


def test_old_records_keep_their_meaning(workspace, oacis):
    simulator = oacis.simulator(parameters={"on": True, "o": {}}, command="./new", support_input_json=False)
    simulator["parameter_definitions"].append({"key": "s", "type": "Selection", "options": "a\r\nb"})
    of = oacis.set(simulator, {"s": "dropped", "o": "[text", "on": False})
    oacis.run(of, seed=5, job_script=job_script("./old --fast 0 5"))
    oacis.run(of, status="cancelled")
    assert workspace.json("import", oacis.dump())["left_out"] == []
    old, cancelled = workspace.runs()
    assert old["parameters"] == {"on": 0, "o": "[text", "s": "dropped"}
    assert (old["command"], cancelled["status"]) == ("./old --fast 0 5", "cancelled")


def test_saved_filters_pick_the_sets_that_they_picked(workspace, oacis):
    simulator = oacis.simulator(parameters={"x": 1, "s": "a", "o": {}})
    for x, text in enumerate(["ab1", "b1", "ab", "cab1 "]):
        oacis.set(simulator, {"x": x, "s": text, "o": {"k": x}})
    filters = {"range": ([["x", "gt", 0], ["x", "lte", 3], ["x", "ne", 2]], [1, 3]),
               "whole": ([["s", "match", "a?b\\d"]], [0, 1]), "start": ([["s", "start_with", "ab"]], [0, 2]),
               "end": ([["s", "end_with", "1"]], [0, 1]), "part": ([["s", "include", "1 "]], [3]),
               "object": ([["o", "eq", {"k": 2}]], [2]), "ruby": ([["s", "include", "\\h"]], None)}
    for title, (conditions, _) in filters.items():
        last = oacis.add("parameter_set_filters", simulator_id=simulator["_id"], name=title,
                         conditions=conditions)
    for _ in range(2):
        assert list(items(workspace.json("import", oacis.dump()), "left_out")) == [name(last)]
    saved = workspace.api("GET", "/api/filters")[1]["items"]
    assert len(saved) == len(filters) - 1
    for each in saved:
        sets = workspace.api("GET", "/api/sets", {"filter": each["name"]})[1]["items"]
        assert [found["parameters"]["x"] for found in sets] == filters[each["name"]][1]


def test_a_damaged_archive_is_refused_and_changes_nothing(workspace, tmp_path):
    oacis = many_runs(tmp_path / "tree", 10, files=False)
    whole = oacis.archive()
    draw = random.Random(1)
    damaged = [whole[:draw.randrange(len(whole))] for _ in range(60)]
    damaged += [whole[:whole.rindex(b"\xff" * 4, 0, -4) + 4], gzip.compress(whole)[:-3], b"<html>"]
    for run in oacis.collections["runs"]:
        start = whole.index(b"\x07_id\0" + run["_id"].binary) - 4
        for at in [start + 3, *(start + draw.randrange(300) for _ in range(10))]:
            damaged.append(whole[:at] + bytes([whole[at] ^ draw.randrange(1, 256)]) + whole[at + 1:])
    workspace.simulator("true", name="own")
    for dump in damaged:
        (oacis.tree / "db_dump").write_bytes(dump)
        status, reply = workspace.api("POST", "/api/imports", {"from": str(oacis.tree)})
        assert status == 400 and "db_dump is " in reply["error"]["message"], reply
    assert len(workspace.json("simulator", "list")["items"]) == 1


@pytest.mark.parametrize("form, file, cause", [("bson", "runs.bson", "cut short"),
                                               ("relaxed", "runs.json", "record 10"),
                                               ("list", "runs.json", "record 1")])
def test_a_damaged_folder_is_refused_and_changes_nothing(workspace, tmp_path, form, file, cause):
    path = next(many_runs(tmp_path / "tree", 10, files=False).dump(form).rglob(file))
    path.write_bytes(path.read_bytes()[:-20])
    message = workspace("import", "tree", status=2).stderr
    assert file in message and cause in message
    if form == "bson":
        path.unlink()
        assert "lacks runs.bson" in workspace("import", "tree", status=2).stderr
    assert workspace.json("simulator", "list")["items"] == []


def flat_contents(folder):
    """As `contents`, but quick enough for half a million files."""
    texts = {}
    for file in os.listdir(folder):
        descriptor = os.open(f"{folder}/{file}", os.O_RDONLY)
        texts[file] = os.read(descriptor, 4096).decode()
        os.close(descriptor)
    return texts


def assert_all_match(workspace, oacis, records):
    """Reads the runs a page at a time."""
    values = {record["_id"]: record["v"] for record in oacis.collections["parameter_sets"]}
    page = {"next": None}
    for first in range(0, len(records), 10000):
        page = workspace.json("run", "list", "--limit", 10000, *(["--after", page["next"]] if first else []))
        for shown, record in zip(page["items"], records[first:first + 10000], strict=True):
            assert_matches(shown, record)
            assert shown["parameters"] == values[record["parameter_set_id"]]
            assert f"{{ {shown['command']}; }}" in record["job_script"]
            assert flat_contents(shown["directory"]) == usual_files(record)
    assert page["next"] is None


def test_an_import_whose_owner_is_killed_goes_on(workspace, tmp_path):
    oacis = many_runs(tmp_path / "tree", 400)
    importing = workspace.start("import", oacis.dump())
    wait_for(lambda: any((workspace.path / "results").glob("*/*/*/*")))
    workspace.kill_owner()
    assert importing.wait(60) == 0, importing.stderr.read()
    assert_all_match(workspace, oacis, oacis.collections["runs"])


def test_a_file_that_was_cut_short_is_copied_again(workspace, oacis):
    of = oacis.set(oacis.simulator(), {"x": 1})
    workspace("import", oacis.dump())
    run = oacis.run(of)
    left = workspace.path / "results" / "sim" / name(of) / name(run)
    left.mkdir(parents=True)
    (left / "_output.json").write_text('{"y"')
    workspace("import", oacis.dump())
    assert contents(left) == contents(oacis.directory(run))


def test_an_import_is_no_news_of_finished_work(workspace, tmp_path):
    workspace("import", many_runs(tmp_path / "tree", 10).dump())
    workspace("stop")  # The owner tells what is left before it goes.
    workspace("status")
    assert workspace.api("GET", "/api/notifications")[1]["items"] == []


@pytest.mark.long
def test_a_hundred_thousand_runs_match_their_dump(workspace, tmp_path):
    oacis = many_runs(tmp_path / "tree", 100_000)
    report = workspace.json("import", oacis.dump("bson"), timeout=600)
    assert (report["files"], report["left_out"], report["notes"]) == (600_000, [], [])
    records = bson.decode_all(next(oacis.tree.glob("dump/*/runs.bson")).read_bytes())
    assert len(records) == 100_000
    assert_all_match(workspace, oacis, records)
