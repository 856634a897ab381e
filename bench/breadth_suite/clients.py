"""The calls of the Python and Ruby packages on the wide campaign. A call is known by its name in a line."""
import json
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import wide
from .floors import measure
from .stage import Stage

CLIENTS = Path(__file__).resolve().parents[2] / "clients"

# Each line begins with its floor: so many round trips or commits, or a pass over the data. "parse" is what
# Python's json takes to read all runs' results, "store" is a commit of as many sets as there are.
COMMON = """
3 trips  sim = Simulator.find_by_name("wide")
3 trips  ps = sim.parameter_sets.skip(1).first()
3 trips  run = ps.runs.last()
2 trips  fit = sim.find_analyzer_by_name("fit")
3 trips  analysis = run.analyses.first()
4 trips  [analysis.analyzer.name, analysis.analyzable.seed, run.parameter_set.v, run.simulator.name]
1 trips  [Run.find(run.id).submitted_to, run.host_group]
1 trips  run.reload()
2 trips  run.result_paths()
1 trips  sim.runs_status_count()
1 trips  ps.average_result("probe3.mean")
1 scan   sim.runs.where({"result.energy": {"$lt": 0.5}}).count()
1 scan   sim.runs.desc("result.energy").limit(5).first()
1 scan   sim.parameter_sets.asc("v.x").first()
1 scan   ps.parameter_sets_with_different("x").count()
1 scan   sim.runs_csv()
1 trips  sim.find_parameter_set(ps.v)
1 trips  sim.find_or_create_parameter_set(ps.v)
1 trips  ps.find_or_create_runs_upto(4)
2 trips  sim.wait()
2 trips  Analyzer.all().count()
2 store  sim.find_or_create_parameter_sets(points)
1 commit extra = ps.runs.create()
1 commit extra.cancel()
1 commit extra.discard()
1 commit host = Host.create(**{"name": "other"})
1 commit sim.executable_on.push(host)
1 commit sim.update(**{"description": "text"})
1 commit [HostGroup.create(**{"name": "group", "hosts": ["other"]}).hosts]
"""
PYTHON = """
1 trips  workspace = connect()
1 trips  workspace.call("revision")
4 trips  [len(q) for q in (workspace.simulators, workspace.analyzers, workspace.hosts, workspace.host_groups)]
1 parse  [each.result for each in sim.runs]
1 parse  sim.results()
1 parse  sim.results(mean=True)
1 scan   sim.runs.in_(status=["failed"]).exists()
1 trips  run.log()
1 commit sim.executable_on.append(Host.find_by_name("localhost"))
1 store  sim.sweep({"n": [-1 - i for i in range(len(points))]}, runs=0)
0 trips  sets = list(sim.parameter_sets.limit(len(points) // 10)); watcher = OacisWatcher()
1 scan   [watcher.watch_ps(each, id) for each in sets]; watcher.watch_all_ps(sets, id); watcher.loop()
4 trips  watcher.do_async(lambda: (watcher.await_ps(ps), watcher.await_all_ps([ps]))); watcher.loop()
0 trips  async def both(): await asyncio.gather(*(completed(each) for each in sets))
1 scan   asyncio.run(both())  # completed
4 store  fit.analyze({"k": 5})
1 start  model = Model(lambda x: [x.sum()] * 50, 20, 50); server = Server(model).__enter__()
1 parse  evaluate(server.url, numpy.ones((2 * len(points), 20)))
1 start  server.close()
0 trips  problem = {"parameters": {"x": {"uniform": [0, 1]}}, "model": Model(lambda x: x * x, 1, 1)}
2 start  propagate(problem, out / "a", samples=64)
2 start  sensitivity(problem, out / "b", samples=32)
2 start  optimize(problem, out / "c", budget=10)
2 start  study("propagate", problem, out / "a", samples=64)
"""
RUBY = """
1 trips  Shoal.connect.call(:revision)
1 parse  sim.runs.each(&:result)
1 parse  sim.runs.pluck(:seed)
1 scan   ps.runs.then { |q| [q.min(:seed), q.max(:seed), q.sum(:seed), q.avg(:seed), q.distinct(:status)] }
1 scan   sim.runs.in(status: [:failed]).nin(seed: [1]).ne(seed: 2).gt(seed: 0).gte(seed: 0).exists?
1 scan   sim.runs.lt(seed: 99).lte(seed: 99).not_in(seed: [1]).exists("result.energy" => true).empty?
1 scan   sim.runs.any_of({ seed: 9 }, { status: :failed }).order_by(seed: :desc).limit(3).to_ary
1 trips  sim.parameter_sets.find_by("v.n" => 3).attributes
1 trips  sim.analyzers.find_or_create_by(name: "fit")
1 trips  [sim.parameter_definitions, sim.default_parameters, sim.dir, host.host_parameter_definitions]
1 trips  [fit.files_to_copy, fit.auto_run_submitted_to, fit.auto_run_host_group]
1 commit sim.update_attribute(:description, "more")
0 trips  sets = sim.parameter_sets.first(points.size / 10)
1 scan   OacisWatcher.start(logger: quiet) { |w| sets.each { w.watch_ps(_1) {} }; w.watch_all_ps(sets) {} }
4 trips  OacisWatcher.then { |w| w.start(logger: quiet) { w.async { w.await_ps(ps); w.await_all_ps([ps]) } } }
"""


def play(stage: Stage, language: str, lines: str, calls: list[str], perform: Callable[[str], object]) -> None:
    sets, _, scan = wide.load(stage)
    table = stage.run("shoal results --format json").read_bytes()
    floors = {"trips": stage.floors.trip(), "commit": stage.floors.commit(), "scan": scan,
              "start": stage.start, "store": stage.floors.commit(sets, wide.SET_BYTES),
              "parse": measure("json.loads", lambda: json.loads(table))}
    stage.offered |= {f"{language} {name}" for name in calls}
    perform("Host.first()")  # Starts the package's child.
    for entry in filter(None, (COMMON + lines).splitlines()):
        count, kind, line = entry.split(maxsplit=2)
        if count == "0":
            perform(line)
            continue
        floor = floors[kind] if count == "1" else floors[kind].times(int(count))
        stage.timed |= {f"{language} {name}" for name in re.findall(r"\w+\??", line)}
        stage.time(line, lambda: perform(line), lambda _: floor)


def new_points(stage: Stage) -> list[dict[str, Any]]:
    return [wide.point(wide.SETS + number) for number in range(stage.size(wide.SETS))]


def python(stage: Stage) -> None:
    sys.path.append(str(CLIENTS / "python"))
    scope: dict[str, Any] = {"points": new_points(stage), "out": stage.folder}
    exec("import asyncio, numpy, pandas, shoal; from shoal import *; shoal.connect()", scope)
    stage.callback(exec, "shoal.workspace.default_workspace().close(); sim.workspace.close()", scope)
    calls = [name for name in scope["shoal"].__all__ if name.islower()]
    for name in scope["shoal"].__all__:
        for base in getattr(scope[name], "__mro__", ()):
            if base.__module__.startswith("shoal."):
                calls += [key for key, member in vars(base).items() if key[0] != "_" and (
                    callable(member) or isinstance(member, (property, classmethod)))]
    play(stage, "python", PYTHON, calls, lambda line: exec(line, scope))


def ruby(stage: Stage) -> None:
    child = stage.enter_context(subprocess.Popen(
        ["ruby", "-I", CLIENTS / "ruby" / "lib", Path(__file__).with_name("client.rb")], text=True,
        stdin=subprocess.PIPE, stdout=subprocess.PIPE))

    def perform(line: str) -> None:
        print(line, file=child.stdin, flush=True)
        if not child.stdout or not child.stdout.readline():
            raise SystemExit(f"Ruby failed at {line}")

    assert child.stdout
    calls = child.stdout.readline().split()
    perform(f"points = JSON.parse(File.read('{stage.write('points.json', new_points(stage))}'))")
    perform("quiet = Logger.new(nil)")
    play(stage, "ruby", RUBY, calls, perform)
