"""Reads and changes the records of a wide campaign."""
from . import wide
from .floors import Floor
from .stage import Stage

WIDE = {"simulator": "wide"}


def queries(stage: Stage) -> None:
    sets, _, scan = wide.load(stage, "cli")
    page = stage.size(10_000)
    stage.api("list_runs", scan, "first", sort="-r.energy")
    run = stage.api("list_runs", offset=5)["items"][0]
    stage.api("list_runs", Floor(), "a long page", limit=page)
    stage.api("list_runs", scan, "by text", where=["message~9 iter"], sort="r.phase")
    stage.api("list_sets", Floor(), "a long page", limit=page)
    stage.api("list_sets", scan, "by means", sort="r.probe3.fit.slope", means=["energy", "probe1.mean"])
    analysis = stage.api("list_analyses", analyzer="fit")["items"][0]
    stage.api("list_analyses", Floor(), "a long page", analyzer="fit", limit=page)
    stage.api("list_columns", scan)
    stage.api("aggregate", scan, by=["x", "label"], values=[f"probe{i}.mean" for i in range(12)])
    stage.api("aggregate", scan, "by set", by=["set"], values=["energy"], limit=2000)
    stage.api("histogram", scan, value="probe7.fit.slope")
    for noun, record in (("run", run["id"]), ("analysis", analysis["id"]), ("set", run["set_id"])):
        stage.api(f"show_{noun}", id=record)
        stage.cli(f"shoal {noun} show {record}", repeat=True)
    own = {"simulator": stage.api("show_simulator", scan, name="wide")["id"]}
    stage.api("status")
    stage.api("results", scan)
    stage.api("results", scan, "one set's means", sets=[run["set_id"]], mean=True, format="json")
    stage.api("list_targets")
    stage.api("show_record", kind="runs", id=run["id"])
    stage.api("query_records", scan, kind="runs", where=[{**own, "result.energy": {"$lt": 0.01}}])
    stage.api("query_records", scan, "by another field", kind="runs", count=True,
              where=[{**own, "real_time": {"$gt": 100}, "hostname": "node1"}])
    stage.api("query_records", scan, "sorted", kind="runs", where=[own], order=["-result.energy"], limit=5)
    stage.api("query_records", scan, "sorted sets", kind="sets", where=[own], order=["v.x", "-v.n"], limit=5)
    stage.api("find_sets", scan, points=[wide.point(number) for number in range(sets)])
    watch = stage.api("add_watch", **WIDE)["watch"]
    stage.api("await_watch", watch=watch)
    ids = [each["id"] for each in stage.call("list_sets", limit=page)["items"]]
    stage.api("await_sets", scan, groups=[{"sets": [each]} for each in ids])

    for flags in ("", "--format json", "--mean", "--provenance", "--analyzer fit", "--column energy",
                  "--where 'message~99 iter'", "--whole-sets --where energy<0.1"):
        stage.cli(f"shoal results {flags}", scan, flags, repeat=True)
    for noun in ("run list", "set list", "analysis list --analyzer fit"):
        stage.cli(f"shoal {noun}", repeat=True)
        stage.cli(f"shoal {noun} --limit {page}", note="a long page", repeat=True)
        stage.cli(f"shoal {noun} --limit {page} --json", note="a long page as JSON", repeat=True)
    stage.cli("shoal targets", repeat=True)
    stage.cli("shoal wait", repeat=True, status=(1,))

    copy = stage.floors.shell("cp", "mkdir floor && cp data/workspace.sqlite* floor && sync floor/*")
    stage.cli("shoal backup backup", copy)
    stage.cli("shoal restore backup --workspace restored", copy)
    stage.run("shoal stop --workspace restored")
    stage.cli("shoal sync synced", copy)
    stage.run("shoal export first")
    stage.cli("shoal export site", stage.floors.shell("cp -r", "cp -r first second"))
    stage.serve("shoal serve --read-only --workspace synced", copy, "read-only")


def changes(stage: Stage) -> None:
    sets, runs, _ = wide.load(stage, "api")
    commit = stage.floors.commit
    one, all_sets, half = commit(), commit(sets, wide.SET_BYTES), commit(runs // 2)
    points = [wide.point(number) for number in range(sets, 4 * sets)]
    stage.api("sweep", all_sets, points=points[:sets], runs=0)
    stage.api("make_sets", all_sets, points=points[sets:2 * sets], runs=0)
    keys = [key for key in points[0] if key != "mesh"]
    stage.write("points.csv", "\n".join(",".join(map(str, row)) for row in (
        keys, *([each[key] for key in keys] for each in points[2 * sets:]))))
    stage.cli("shoal sweep wide --table points.csv --runs 0 --detach", all_sets, "a table")
    stage.cli("shoal sweep wide --table points.csv --runs 0 --detach", all_sets, "the table again")
    ranges = " ".join(f"a{i}=0:1" for i in range(28))
    stage.cli(f"shoal sweep wide n=-1 {ranges} --design sobol --samples {sets} --runs 1 --detach",
              all_sets.times(2), "a design")
    stage.api("remove_sets", all_sets.times(2), where=[f"n>={2 * sets}"], confirmed=True)
    stage.cli(f"shoal set remove --where n>={sets} --yes", all_sets)

    run = stage.call("list_runs", status=["finished"], limit=1)["items"][0]
    stage.api("make_runs", one, set=run["set_id"], runs=5)
    stage.api("add_run", one, set=run["set_id"])
    stage.api("make_analysis", one, analyzer="fit", analyzable=run["id"], parameters={"k": 9})
    stage.api("analyze", commit(runs), analyzer="fit", fixed={"k": 2})
    stage.cli("shoal analyze fit k=3 --detach", commit(runs))
    stage.cli("shoal analyze fit k=3 --detach", commit(runs), "again")

    first, second = f"n<{sets // 2}", f"n>={sets // 2}"
    for plural, noun, selection, flags in (("analyses", "analysis", {"analyzer": "fit"}, "--analyzer fit"),
                                           ("runs", "run", WIDE, "--simulator wide")):
        if noun == "run":
            stage.api("redo_runs", half, **WIDE, where=[first, "n>=0"], confirmed=True)
            stage.cli(f"shoal redo --where {second} --yes --detach", half)
        floor = commit(runs) if noun == "analysis" else half
        request: dict[str, object] = {**selection, "where": [first]}
        flags += f" --where {second}"
        stage.api(f"edit_{plural}", floor, **request, priority="high")
        stage.api(f"cancel_{plural}", floor, **request)
        stage.api(f"retry_{plural}", floor, **request)
        stage.cli(f"shoal {noun} edit {flags} --priority high", floor)
        stage.cli(f"shoal cancel {flags}", floor, plural)
        stage.cli(f"shoal retry {flags} --detach", floor, plural)
        if noun == "analysis":
            stage.api("redo_analyses", commit(sets // 2), **request, status=["finished"], confirmed=True)
        stage.api(f"remove_{plural}", floor, **request, confirmed=True)
        stage.cli(f"shoal {noun} remove {flags} --yes", floor)


def oacis(stage: Stage) -> None:
    sets, runs, _ = wide.load(stage)
    commit = stage.floors.commit
    one, few = commit(), stage.size(2000)

    def cli(line: str, floor: Floor = Floor()) -> None:
        stage.cli(f"oacis_cli {line} -y", floor)

    def ids(operation: str, **request: object) -> str:
        items = stage.call(operation, limit=few, status=["finished"], **request)["items"]
        return " ".join(each["id"] for each in items)

    stage.run("oacis_cli simulator_template -o simulator.json")
    stage.run("oacis_cli analyzer_template -o analyzer.json")
    cli("create_simulator -i simulator.json -o out.json", one)
    cli("create_analyzer -s wide -i analyzer.json -o out.json", one)
    cli("parameter_sets_template -s wide -o out.json")
    cli("analyses_template -a fit -o out.json")
    cli("job_parameter_template -h localhost -o job.json")
    stage.write("points.json", [wide.point(number) for number in range(sets, 2 * sets)])
    cli("create_parameter_sets -s wide -i points.json -o sets.json", commit(sets, wide.SET_BYTES))
    cli("create_runs -p sets.json -j job.json -n 2 -o runs.json", commit(2 * sets))
    cli("run_status -r runs.json", commit(2 * sets))
    for verb in ("replace", "destroy"):
        cli(f"{verb}_analyses_by_ids {ids('list_analyses', analyzer='fit')}", commit(few))
    cli("create_analyses -a fit -j job.json -o analyses.json", commit(runs))
    cli("analysis_status -a analyses.json", commit(runs))
    cli("replace_analyses -a fit -q status:finished", commit(few // 4))
    stage.call("cancel_analyses", analyzer="fit")
    cli("destroy_analyses -a fit -q status:failed", commit(runs))
    for verb in ("replace", "destroy"):
        cli(f"{verb}_runs_by_ids {ids('list_runs', **WIDE)}", commit(few))
    cli("replace_runs -s wide -q status:failed", commit(runs // 10))
    cli("append_parameter_definition -s wide -n more -t Float -e 0.5", commit(2 * sets, wide.SET_BYTES))
    cli("destroy_runs -s wide -q status:finished", commit(runs, wide.RUN_BYTES))
    cli("destroy_parameter_sets -s wide", commit(2 * sets, wide.SET_BYTES))
