"""Runs that leave many files, and runs that leave big files and long logs."""
import random

from .stage import Stage


def handle_files(stage: Stage, name: str) -> None:
    """Each of two runs copies the folder `made`, which has the files `log` and `name`."""
    shell = stage.floors.shell
    stage.open_workspace()
    command = f"cp -r {stage.folder}/made/. . && cat log"
    stage.call("add_simulator", name="sim", command=command,
               parameter_definitions=[{"key": "x", "type": "Float", "default": 0}])
    stage.call("add_analyzer", name="look", simulator="sim", type="on_run",
               command=f"cat _input/log; : >{name}")
    copy = shell("cp -r", f"mkdir floor && cd floor && {command} >out && sync -f .")
    stage.cli("shoal sweep sim --runs 2", copy.times(2) + stage.floors.login())
    stage.cli("shoal analyze look --first-run-only", copy)
    analysis = stage.call("list_analyses", analyzer="look")["items"][0]
    run = stage.call("list_runs")["items"][1]
    for noun, job in (("run", run), ("analysis", analysis)):
        folder = job["directory"]
        stage.api(f"{noun}_log", id=job["id"])
        listing = shell("find", f"find {folder} -printf '%s %p'")
        stage.api(f"{noun}_files", listing, id=job["id"], limit=10_000)
        stage.api(f"{noun}_file", id=job["id"], path=name)
        stage.api(f"{noun}_archive", shell("tar | gzip -1", f"tar -C {folder} -c . | gzip -1"), id=job["id"])
    stage.api("set_archive", shell("gzip -1", f"gzip -1 <made/{name}").times(2), id=run["set_id"], file=name)
    stage.cli(f"shoal logs {run['id']}", repeat=True)
    stage.cli(f"shoal run show {run['id']}", repeat=True)

    whole = shell("cp -r", "cp -r data/results whole && sync -f whole")
    look = shell("find", "find data/results whole -printf '%s %T@'") + stage.floors.commit()
    stage.api("back_up", whole, to=str(stage.folder / "backup"))
    stage.cli("shoal backup backup", look, "again")
    stage.cli("shoal restore backup --workspace restored", whole)
    stage.run("shoal stop --workspace restored")
    stage.api("sync", whole, to=str(stage.folder / "synced"))
    stage.cli("shoal sync synced", look, "again")
    stage.api("export", whole, to=str(stage.folder / "site"))
    stage.cli("shoal export site", look, "again")
    stage.cli("shoal simulator remove sim --yes", shell("rm -r", "rm -r whole") + stage.floors.commit())


def numbers(count: int) -> str:
    draw = random.Random(1)
    return "".join(f"step {i}: residual {draw.random():.9f}\n" for i in range(count))


def many_files(stage: Stage) -> None:
    (stage.folder / "made").mkdir()
    for name in ("log", *(f"frame{i}.txt" for i in range(stage.size(1000)))):
        stage.write(f"made/{name}", numbers(10))
    handle_files(stage, "frame0.txt")


def big_files(stage: Stage) -> None:
    (stage.folder / "made").mkdir()
    text = numbers(20_000)
    stage.write("made/log", text * stage.size(20))
    stage.write("made/field.txt", text * stage.size(60))
    handle_files(stage, "field.txt")
