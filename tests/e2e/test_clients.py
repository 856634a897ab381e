"""What the Python and the Ruby package both promise."""
import json
import os
import re
import signal
from itertools import product
from pathlib import Path
from select import select

import pytest

from balancing import wait_for
from campaigns import is_alive
from scripting import Scripts, add_parabola, finish

both = pytest.mark.parametrize("language", ["python", "ruby"])

GRID = {
    "python": """
        simulator, here = Simulator.find_by_name("sim"), Host.find_by_name("localhost")
        for x in [1.0, 2.0]:
            for n in [2, 4, 6]:
                point = simulator.find_or_create_parameter_set({"x": x, "n": n})
                print(*(run.id for run in point.find_or_create_runs_upto(2, submitted_to=here)))
        """,
    "ruby": """
        simulator, here = Simulator.find_by_name("sim"), Host.find_by_name("localhost")
        [1.0, 2.0].product([2, 4, 6]) do |x, n|
          point = simulator.find_or_create_parameter_set({ "x" => x, "n" => n })
          puts point.find_or_create_runs_upto(2, submitted_to: here).map(&:id).join(" ")
        end
        """}

OPTIMISER = {
    "python": """
        sim, watcher = Simulator.find_by_name("sim"), OacisWatcher()
        def search(centre, step):
            def go_on(sets):
                best = min(sets, key=lambda ps: ps.average_result("y")[0]).v["x"]
                search(best, step / 2) if step > 0.2 else print(best)
            sets = [sim.find_or_create_parameter_set({"x": centre + k * step}) for k in (-1, 0, 1)]
            for ps in sets:
                ps.find_or_create_runs_upto(1)
            watcher.watch_all_ps(sets, go_on)
        search(0.0, 1.75)
        watcher.loop()
        """,
    "ruby": """
        sim = Simulator.find_by_name("sim")
        OacisWatcher.start(polling: 1) do |watcher|
          search = lambda do |centre, step|
            sets = [-1, 0, 1].map { |k| sim.find_or_create_parameter_set(x: centre + k * step) }
            sets.each { |ps| ps.find_or_create_runs_upto(1) }
            watcher.watch_all_ps(sets) do |done|
              best = done.min_by { |ps| ps.average_result("y")[0] }.v["x"]
              step > 0.2 ? search.call(best, step / 2) : puts(best)
            end
          end
          search.call(0.0, 1.75)
        end
        """}

# It waits for a run that is held, and says how the wait ended and whether calls still work.
WAITER = {
    "python": """
        import signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        ps = Simulator.first().find_or_create_parameter_set({"x": 5})
        ps.find_or_create_runs_upto(1)
        try:
            print("waiting", flush=True)
            print(OacisWatcher.await_ps(ps).average_result("y")[0])
        except (KeyboardInterrupt, Error) as error:
            print(str(error) or "interrupted", flush=True)
        sys.stdin.read()
        print(ps.runs.count())
        """,
    "ruby": """
        trap("INT", "DEFAULT")
        $stdout.sync = true
        ps = Simulator.first.find_or_create_parameter_set(x: 5)
        ps.find_or_create_runs_upto(1)
        begin
          puts "waiting"
          OacisWatcher.start { puts OacisWatcher.await_ps(ps).average_result("y")[0] }
        rescue Interrupt, Shoal::Error => e
          puts e.is_a?(Interrupt) ? "interrupted" : e.message
        end
        $stdin.read
        puts ps.runs.count
        """}

FIBERS = {
    "python": """
        sim, watcher = Simulator.first(), OacisWatcher()
        def visit(xs):
            for x in xs:
                [ps] = sim.find_or_create_parameter_sets([{"x": x}], runs=1)
                print(OacisWatcher.await_ps(ps).average_result("y")[0])
            open("go", "w").close()
        watcher.do_async(lambda: visit([5]))
        watcher.do_async(lambda: visit([0, 2]))
        watcher.loop()
        """,
    "ruby": """
        OacisWatcher.start do |watcher|
          [[5], [0, 2]].each do |xs|
            watcher.async do
              xs.each do |x|
                ps, = Simulator.first.find_or_create_parameter_sets([{ x: x }], runs: 1)
                puts OacisWatcher.await_ps(ps).average_result("y")[0]
              end
              FileUtils.touch("go")
            end
          end
        end
        """}

MORE_RUNS = {
    "python": """
        watcher = OacisWatcher()
        [ps] = Simulator.first().find_or_create_parameter_sets([{"x": 1}], runs=1)
        watcher.watch_ps(ps, lambda ps: ps.find_or_create_runs_upto(3))
        watcher.watch_all_ps([ps], lambda sets: print(sets[0].average_result("y")[1]))
        watcher.loop()
        """,
    "ruby": """
        OacisWatcher.start do |watcher|
          ps, = Simulator.first.find_or_create_parameter_sets([{ x: 1 }], runs: 1)
          watcher.watch_ps(ps) { ps.find_or_create_runs_upto(3) }
          watcher.watch_all_ps([ps]) { |sets| puts sets[0].average_result("y")[1] }
        end
        """}


@pytest.fixture
def scripts(workspace):
    return Scripts(workspace)


@pytest.fixture
def waiter(workspace, scripts, language):
    add_parabola(workspace)
    (workspace.folder / "hold").touch()
    process = scripts.start(language, WAITER[language])
    assert process.stdout.readline() == "waiting\n"
    workspace.wait_for_state("running", 1)
    return process


def children_of(process):
    return [int(pid) for task in Path(f"/proc/{process.pid}/task").iterdir()
            for pid in (task / "children").read_text().split()]


@both
def test_a_grid_is_made_once_however_often_its_script_runs(workspace, scripts, language):
    add_parabola(workspace, parameters={"x": 0.0, "n": 1})
    assert scripts.run(language, GRID[language]) == scripts.run(language, GRID[language])
    workspace("wait")
    rows = [(row["p.x"], row["p.n"], row["r.y"]) for row in workspace.results()]
    assert rows == [(x, n, (x - 3) ** 2) for x, n, _ in product([1, 2], [2, 4, 6], range(2))]


@both
def test_a_killed_optimiser_resumes_and_repeats_no_run(workspace, scripts, language):
    add_parabola(workspace)
    hold, executed = workspace.folder / "hold", workspace.folder / "executed"
    hold.touch()
    first = scripts.start(language, OPTIMISER[language])
    wait_for(lambda: executed.exists() and "2.625" in executed.read_text())
    helpers = children_of(first)
    first.kill()
    wait_for(lambda: not any(map(is_alive, helpers)))
    assert helpers and first.communicate()[0] == ""
    hold.unlink()
    assert float(scripts.run(language, OPTIMISER[language])) == 2.953125
    points = executed.read_text().split()
    assert len(points) == len(set(points)) == 11


@both
def test_a_wait_outlives_its_owner(workspace, waiter):
    assert workspace.kill_owner()
    wait_for(workspace.owner)
    workspace.release()
    assert finish(waiter) == "4.0\n1\n"


@both
def test_ctrl_c_ends_a_wait_and_leaves_the_run_and_the_objects(workspace, waiter):
    os.killpg(waiter.pid, signal.SIGINT)
    assert finish(waiter) == "interrupted\n1\n"
    assert workspace.json("status")["running"] == 1


@both
def test_stopping_the_owner_ends_a_wait_and_the_next_call_starts_one(workspace, waiter):
    wait_for(lambda: workspace("stop") and select([waiter.stdout], [], [], 1)[0])
    assert re.fullmatch(r".*owner was stopped.*\n1\n", finish(waiter))


@both
def test_a_fiber_goes_on_while_another_waits(workspace, scripts, language):
    add_parabola(workspace)
    workspace("host", "edit", "localhost", "--max-num-jobs", 2)
    (workspace.folder / "hold").touch()
    assert scripts.run(language, FIBERS[language]).split() == ["9.0", "1.0", "4.0"]


@both
def test_a_callback_waits_for_the_runs_that_an_earlier_one_added(workspace, scripts, language):
    add_parabola(workspace)
    assert scripts.run(language, MORE_RUNS[language]) == "3\n"


@both
@pytest.mark.parametrize("result", [{"a.b": 1, "a": {"b": 2}}, {"a": {"b": 2}, "a.b": 1}, {"a.b": 2}])
def test_a_dotted_name_means_the_same_to_where_and_average_result(workspace, scripts, language, result):
    workspace.simulator(f"echo '{json.dumps(result)}' >_output.json")
    workspace("sweep", "sim")
    script = {"python": """
        ps = Simulator.first().parameter_sets.first()
        print(len(ps.runs.where({"result.a.b": 2})), ps.average_result("a.b")[0])
        """, "ruby": """
        ps = Simulator.first.parameter_sets.first
        puts ps.runs.where("result.a.b" => 2).count, ps.average_result("a.b")[0]
        """}
    assert list(map(float, scripts.run(language, script[language]).split())) == [1, 2]


def test_ruby_has_oacis_classes_and_queries(scripts):
    report = scripts.run("ruby", Path(__file__).with_name("oacis_api.rb").read_text())
    assert re.search(r"^[1-9]\d* runs, .* 0 failures, 0 errors", report, re.M)
