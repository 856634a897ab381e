"""Campaigns through the Python package."""
import asyncio
import json
import math
import multiprocessing
import operator
import random
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from balancing import wait_for
from scripting import ROOT, add_parabola

import shoal


@pytest.fixture
def space(workspace, monkeypatch):
    monkeypatch.setenv("SHOAL_PROGRAM", str(workspace.program))
    with shoal.connect(workspace.path) as opened:
        yield opened


@pytest.fixture
def sim(workspace, space):
    add_parabola(workspace)
    space.hosts.find("localhost").update(max_num_jobs=2)
    return shoal.Simulator.find_by_name("sim")


def create(command="true", **types):
    definitions = [{"key": key, "type": kind} for key, kind in types.items()]
    return shoal.Simulator.create(name="made", command=command, parameter_definitions=definitions)


def test_the_packages_have_the_programs_version(space):
    for file in ("python/pyproject.toml", "ruby/shoal.gemspec"):
        stated = re.findall(r'\bversion = "(.*)"', (ROOT / "clients" / file).read_text())
        assert stated == [space.call("index")["version"]]


def test_each_point_gets_its_set_whatever_types_it_is_given_in(space):
    sim = create(x="Float", n="Integer")
    points = [{"x": 1, "n": 2}, {"n": "3", "x": 0.1 + 0.2}, {"x": np.float32(1), "n": np.int64(2)}]
    one, other, same = sim.find_or_create_parameter_sets(points)
    assert one == same != other and other.v == {"x": 0.30000000000000004, "n": 3}
    assert sim.find_parameter_set({"x": "1.0", "n": 2.0}) == one
    assert sim.find_parameter_set({"x": 0.3, "n": 3}) is None
    assert (len(sim.parameter_sets), len(sim.runs), one.simulator) == (2, 0, sim)


def test_a_row_of_a_table_is_a_point(space):
    table = pytest.importorskip("pandas").DataFrame({"x": [0.5, 1.5], "n": [2, 3]})
    sim = create(x="Float", n="Integer")
    made = sim.find_or_create_parameter_set(table.iloc[1])
    assert made.v == {"x": 1.5, "n": 3} and sim.find_parameter_set(table.iloc[1]) == made
    with pytest.raises(shoal.InvalidInput, match="sweep"):
        sim.find_or_create_parameter_sets({"x": [1, 2], "n": 1})


def test_find_stays_within_its_query(sim):
    other = create(n="Integer")
    one, two, _ = other.find_or_create_parameter_sets([{"n": n} for n in (1, 2, 3)])
    assert other.parameter_sets.find(one.id) == one
    assert list(other.parameter_sets.where({"v.n": range(1, 3)})) == [one, two]
    for query in (sim.parameter_sets, other.parameter_sets.where({"v.n": 2})):
        with pytest.raises(shoal.NotFound):
            query.find(one.id)


@pytest.mark.parametrize("seed", [1, 2])
def test_queries_agree_with_python(space, seed):
    draw = random.Random(seed)
    sim = create(x="Float", word="String")
    words = ["a", "a,b", " a", "1", "é"]
    points = [{"x": x / 4, "word": word} for x in range(-6, 6) for word in words]
    draw.shuffle(points)
    sim.find_or_create_parameter_sets(points)
    relations = {"$eq": operator.eq, "$ne": operator.ne, "$gt": operator.gt, "$gte": operator.ge,
                 "$lt": operator.lt, "$lte": operator.le, "$in": lambda value, all: value in all}
    for _ in range(40):
        key, sign = draw.choice(["x", "word"]), draw.choice(list(relations))
        operand = [p[key] for p in draw.sample(points, 3)] if sign == "$in" else draw.choice(points)[key]
        skip, limit = draw.randrange(5), draw.randrange(30)
        part = slice(draw.randrange(-9, 9), draw.choice([None, -2, 7]), draw.choice([1, 2, -1, -3]))
        query = sim.parameter_sets.where({f"v.{key}": {sign: operand}}).desc("v.word").skip(skip).limit(limit)
        taken = [p for p in points if relations[sign](p[key], operand)]
        expected = sorted(taken, key=lambda p: p["word"], reverse=True)[skip:skip + limit]
        assert [ps.v for ps in query] == expected
        assert [ps.v for ps in query[part]] == expected[part]


def test_errors_carry_the_owners_message(sim):
    [ps] = sim.find_or_create_parameter_sets([{"x": 1}], runs=1)
    for call, kind, message in [
            (lambda: shoal.Simulator.find_by_name("sin"), shoal.NotFound, '"sim"'),
            (lambda: shoal.Analysis.find(ps.runs[0].id), LookupError, "none of the analyses"),
            (lambda: sim.find_or_create_parameter_set({}), ValueError, "x is missing"),
            (lambda: sim.find_or_create_parameter_set({"x": math.nan}), ValueError, "finite"),
            (lambda: sim.parameter_sets.where({"v.z": 1}).count(), ValueError, "unknown parameter"),
            (lambda: sim.runs.where(stauts="failed").count(), ValueError, '"status"'),
            (lambda: sim.runs.where(status="faild").count(), ValueError, '"failed"'),
            (lambda: shoal.Run.where(simulator="sim").count(), ValueError, "id"),
            (lambda: ps.find_or_create_runs_upto(2, submitted_to="there"), shoal.NotFound, "there"),
            (lambda: sim.wait() and sim.workspace.call("remove_runs"), shoal.NeedsConfirmation, "1")]:
        with pytest.raises(kind, match=message):
            call()


def test_more_runs_leave_those_that_wait_as_they_are(sim, space):
    space.hosts.find("localhost").update(status="disabled")
    ps = sim.parameter_sets.create(v={"x": 1})
    first = ps.runs.create(seed=7, priority=2)
    assert ps.find_or_create_runs_upto(1) == [first] and first.seed == 7
    assert [run.priority for run in ps.find_or_create_runs_upto(3, priority=0)] == [2, 0, 0]
    with pytest.raises(TimeoutError):
        sim.wait(timeout=0.05)
    with pytest.raises(shoal.InvalidInput, match="seed 7 already"):
        ps.runs.create(seed=7)
    added = ps.runs.create()
    assert added == ps.runs[3]
    added.discard()
    first.discard()
    assert first not in ps.runs and len(ps.runs) == 2


def test_designs_and_target_errors_are_keyword_arguments(sim):
    designed = sim.sweep({"x": "0:1"}, design="lhs", samples=4, runs=0)
    assert sorted(int(4 * ps.v["x"]) for ps in designed) == [0, 1, 2, 3]
    noisy = shoal.Simulator.create(name="noisy", command="f() { echo $2 > _output.json; }; f",
                                   support_input_json=False, sequential_seed=True,
                                   parameter_definitions=[{"key": "n", "type": "Integer"}])
    [ps] = noisy.find_or_create_parameter_sets([{"n": 1}], runs=2, target_se={"result": 0.01}, max_runs=5)
    assert shoal.OacisWatcher.await_ps(ps).average_result("result") == (3, 5)


def test_a_data_frame_holds_every_value_exactly(space):
    sim = create(n="Integer")
    assert list(sim.results().columns) == ["run_id", "status", "seed", "set_id", "p.n"]
    given = [{"i": 2**62 + 1, "f": 1, "big": 2**62 + 1, "mixed": 1, "text": '=1,"\n}'},
             {"i": -1, "f": 0.1 + 0.2, "gap": 5e-324, "mixed": None, "text": "NaN"},
             {"i": 0, "f": 1e308, "big": 3, "mixed": [1, {"a": "é"}], "text": ""}]
    sim.update(command="""cp "$SHOAL_SOURCE_DIR/$(tr -dc 0-9 < _input.json | head -c1)" _output.json""",
               source_dir=space.path.parent)
    for number, result in enumerate(given):
        (space.path.parent / str(number)).write_text(json.dumps(result))
    assert sim.wait(sim.sweep({"n": range(3)}))["finished"] == 3
    table = sim.results()
    for key in ("i", "f", "big", "mixed", "text"):
        assert table[f"r.{key}"].tolist() == [result.get(key) for result in given]
    assert np.array_equal(table["r.gap"], [np.nan, 5e-324, np.nan], equal_nan=True)
    assert (table["r.i"].dtype, table["r.f"].dtype) == (np.int64, np.float64)
    assert sim.results("r.f<1")["run_id"].tolist() == [sim.runs[1].id]


def test_analyses_are_found_or_made_for_a_run_and_in_bulk(sim):
    analyzer = sim.analyzers.create(name="copy", type="on_run", command="cp _input/_output.json .",
                                    parameter_definitions=[{"key": "k", "type": "Float", "default": 1}])
    sim.wait(sim.sweep({"x": [0, 1]}))
    run = sim.runs.last()
    made = run.analyses.create(analyzer=analyzer, parameters={"k": 2})
    assert run.analyses.create(analyzer=analyzer, parameters={"k": "2.0"}) == made
    assert analyzer.wait(analyzer.analyze({"k": [2]}))["finished"] == 2
    assert (made.reload().result, made.parameters, made.analyzable) == ({"y": 4}, {"k": 2.0}, run)
    assert list(run.analyses) == [made] and not run.parameter_set.analyses.exists()
    assert made.dir not in run.result_paths() and analyzer.results()["r.y"].tolist() == [9, 4]
    with pytest.raises(shoal.InvalidInput, match="runs, not sets"):
        run.parameter_set.analyses.create(analyzer=analyzer)


def test_coroutines_wait_apart_and_only_the_guilty_get_an_error(sim, workspace):
    (workspace.folder / "hold").touch()
    held, quick, erased = sim.find_or_create_parameter_sets([{"x": 5}, {"x": 1}, {"x": 0}])
    held.find_or_create_runs_upto(1)

    async def main():
        slow, empty = (asyncio.create_task(shoal.completed(ps)) for ps in ([held], erased))
        quick.find_or_create_runs_upto(1)
        assert (await shoal.completed(quick)).average_result("y") == (4, 1)
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(shoal.completed(held), 0.01)
        erased.discard()
        with pytest.raises(shoal.NotFound):
            await empty
        assert not slow.done()
        workspace.release()
        assert (await slow)[0].average_result("y") == (4, 1)
    asyncio.run(main())


def make_set(sim, x):
    return sim.find_or_create_parameter_set({"x": x}).v["x"]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forked_processes_share_records(sim):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.starmap(make_set, [(sim, x) for x in range(8)]) == list(range(8))
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(make_set, [sim] * 24, range(24))) == list(range(24))
    assert len(sim.parameter_sets) == 24


def test_calls_outlive_owners_and_runs_get_the_present_environment(workspace, space, monkeypatch):
    monkeypatch.setenv("SHOAL_IDLE_SECONDS", "0.1")
    sim = create("echo $ANSWER > _output.json", n="Integer")
    wait_for(lambda: not workspace.owner())
    assert len(sim.parameter_sets) == 0
    workspace.kill_owner()
    monkeypatch.setenv("ANSWER", "42")
    sim.wait(sim.sweep({"n": 1}))
    assert sim.runs[0].result == {"result": 42}
