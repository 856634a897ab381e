"""Surrogates, pools and studies, on a model with many outputs that costs next to nothing."""
import json
import math
import random
import time
from typing import Any

from .floors import Floor, measure
from .stage import Stage

INPUTS = [f"x{i}" for i in range(6)]
SERVE = "shoal surrogate serve fit.json"


def response(point: list[float], outputs: int) -> list[float]:
    return [math.sin(point[i % 6] + i) + point[(i + 1) % 6] * (1 + i / outputs) for i in range(outputs)]


def write_table(stage: Stage, name: str, rows: int, outputs: int = 0) -> None:
    draw = random.Random(1).random
    points = ([draw() for _ in INPUTS] for _ in range(rows))
    header = ",".join([*INPUTS, *(f"y{i}" for i in range(outputs))])
    stage.write(name, "\n".join([header, *(",".join(map(str, x + response(x, outputs))) for x in points)]))


def fit_command(stage: Stage, rows: int, outputs: int) -> str:
    write_table(stage, "training.csv", rows, outputs)
    inputs = " ".join(f"--input {name}" for name in INPUTS)
    return f"shoal surrogate fit training.csv {inputs} --shared-kernel --out fit.json"


def parsing(stage: Stage, name: str) -> Floor:
    """What awk takes to read the numbers of a file."""
    return stage.floors.shell("awk", f"awk -F, '{{ for (i = 1; i <= NF; ++i) sum += $i }}' {name}")


def surrogates(stage: Stage) -> None:
    import numpy
    rows, outputs = 256, stage.size(1000)
    command = fit_command(stage, rows, outputs)
    matrix, values = numpy.eye(rows) + 1, numpy.ones((rows, outputs))
    step = measure("LAPACK's solve", lambda: numpy.linalg.solve(matrix, values), 2)
    stage.cli(command, parsing(stage, "training.csv") + step.times(30), "many outputs")
    load = parsing(stage, "training.csv") + step
    stage.cli(f"shoal surrogate predict fit.json {'0.5 ' * 6} --sd --gradient", load, "many outputs", True)
    stage.serve(SERVE, load, "many outputs")

    stage.run(fit_command(stage, 64, 10))
    count = stage.size(100_000)
    write_table(stage, "points.csv", count)
    read = parsing(stage, "points.csv")
    stage.cli("shoal surrogate predict fit.json --points points.csv", read, "a long table")
    url = stage.serve(SERVE)[1]
    stage.cli(f"shoal eval {url} forward {'0.5 ' * 6}", stage.floors.trip().times(3), repeat=True)
    stage.cli(f"shoal eval {url} forward --points points.csv", read.times(2), "a long table")


def until_ended(stage: Stage, activity: Any) -> None:
    while stage.call("show_activity", id=activity["id"], brief=True)["state"] == "running":
        time.sleep(0.002)


def pools(stage: Stage) -> None:
    stage.run(fit_command(stage, 32, 10))
    stage.open_workspace()
    servers, count = stage.size(20), stage.size(100_000)
    starts, trip = stage.start.times(max(1, servers / 2)), stage.floors.trip()
    write_table(stage, "points.csv", 1)

    def ready() -> Any:
        pool, url = stage.serve(f"shoal balance --servers {servers} --threads 1 -- {SERVE}")
        while stage.run(f"shoal pool status {url}").read_text().count("idle") < servers:
            time.sleep(0.01)
        return pool, url

    pool, url = stage.time("shoal balance, until all serve", ready, lambda _: starts + stage.start.times(2))
    stage.cli(f"shoal pool status {url}", trip, repeat=True)
    stage.time("shoal balance, its end", lambda: (pool.terminate(), pool.wait()), lambda _: stage.start)

    other = stage.serve(SERVE)[1]
    balancer, url = stage.serve("shoal balance --empty --trace trace.jsonl", Floor(), "with no servers")
    stage.cli(f"shoal pool join {url} {other}", trip.times(2))
    stage.run(f"shoal eval {url} forward --points points.csv")
    stage.cli(f"shoal pool leave {url} {other}", trip)
    balancer.terminate()
    balancer.wait()
    trace = (stage.folder / "trace.jsonl").read_text()
    request = next(json.loads(line) for line in trace.splitlines() if '"client"' in line)
    later = ({key: value + i / 100 if isinstance(value, float) else value for key, value in request.items()}
             for i in range(count))
    stage.write("long.jsonl", trace + "".join(json.dumps(each) + "\n" for each in later))
    read = parsing(stage, "long.jsonl")
    stage.cli("shoal trace long.jsonl", read)
    stage.cli("shoal trace long.jsonl --out trace.html", read, "its page")

    activity = stage.api("start_pool", stage.start, folder=str(stage.folder), command=SERVE.split(),
                         options={"servers": 1})
    stage.api("show_activity", Floor(), "a pool", id=activity["id"])
    stage.time(stage.label("api stop_activity", "until it has ended"),
               lambda: until_ended(stage, stage.call("stop_activity", id=activity["id"])),
               lambda _: stage.start)
    stage.api("remove_activity", stage.floors.commit(), id=activity["id"])


def studies(stage: Stage) -> None:
    outputs, samples = stage.size(200), 4096
    stage.run(fit_command(stage, 64, outputs))
    stage.open_workspace()
    url = stage.serve(SERVE)[1]
    write_table(stage, "points.csv", samples)
    batch = measure("`shoal eval`", lambda: stage.run(f"shoal eval {url} forward --points points.csv"))
    stage.write("problem.toml", "\n".join([
        "[parameters]", *(f"{name} = {{ uniform = [0, 1] }}" for name in INPUTS),
        f'[model]\nserve = "{SERVE}"\n[pool]\nservers = 2',
        f"[data]\nvalues = {response([0.5] * 6, outputs)}\nsd = 0.5\n[sampler]\ndraws = 500"]))

    def floor(solves: int) -> Floor:
        """The solves as one batch, and their log."""
        solving = Floor("the solves", (batch.seconds - stage.start.seconds) * solves / samples)
        return stage.start + solving + stage.floors.commit(solves, 8 * outputs)

    stage.cli("shoal check problem.toml", floor(1))
    for line, solves in (("propagate problem.toml --out spread --samples 4096", 4096),
                         ("sensitivity problem.toml --out indices --samples 512", 4096),
                         ("optimize problem.toml --out best --budget 60", 60),
                         ("infer problem.toml --out posterior", 4000),
                         ("surrogate fit problem.toml --out refit.json --points 64", 64)):
        least = floor(solves)
        stage.cli(f"shoal {line}", least, status=(0, 3))
        stage.cli(f"shoal {line}", least, "again", status=(0, 3))
    stage.cli("shoal sensitivity problem.toml --out learned --method surrogate --samples 64", floor(64),
              "through a surrogate")
    activity = stage.api("start_study", stage.start, method="propagate", folder=str(stage.folder),
                         problem="problem.toml", out="spread", options={"samples": 4096})
    until_ended(stage, activity)
    stage.api("show_activity", Floor(), "a study", id=activity["id"])
    stage.api("list_activities")
