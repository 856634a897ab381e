"""Studies from a dict that has the keys of a problem file."""
from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from .errors import Error, InvalidInput
from .identity import identified
from .serving import Model, Server
from .workspace import Workspace, default_workspace

Location = str | os.PathLike[str]
Problem = Mapping[str, Any] | Location

STEADY_PORTS = range(10_000, 32_000)  # Below those that Linux hands out itself.


def steady_server(model: Model, identity: str) -> Server:
    """A study reuses its solves while a model's URL stays the same, so the port follows from its identity."""
    start = int(hashlib.sha256(os.fsencode(identity)).hexdigest(), 16)
    for step in range(3):
        with suppress(Error):
            return Server(model, port=STEADY_PORTS[(start + step) % len(STEADY_PORTS)])
    return Server(model)


class Hosting(ExitStack):
    """Serves the models of a problem from this process."""

    def __init__(self, out: Path) -> None:
        super().__init__()
        self._out = out
        self._urls: dict[int, str] = {}

    def with_urls(self, part: Any) -> Any:
        if isinstance(part, Model):
            if id(part) not in self._urls:
                identity = self._out.name + part.name + self.enter_context(identified(part._operations()))
                self._urls[id(part)] = self.enter_context(steady_server(part, identity)).url
            return {"url": self._urls[id(part)], "name": part.name}
        if isinstance(part, Mapping):
            members = {key: self.with_urls(value) for key, value in part.items()}
            served = members.pop("serve") if isinstance(part.get("serve"), Model) else {}
            return {**members, **served}
        if callable(part):
            raise InvalidInput("a function needs its sizes: give shoal.Model(function, inputs, outputs)")
        return [self.with_urls(item) for item in part] if isinstance(part, (list, tuple)) else part


def stop(workspace: Workspace, activity: str) -> None:
    """Returns once it has ended: until then it holds its folder, and needs its models."""
    with suppress(Error):
        state = workspace.call("stop_activity", id=activity)["state"]
        while state == "running":
            time.sleep(0.05)
            state = workspace.call("show_activity", id=activity, brief=True)["state"]


@contextmanager
def claim(workspace: Workspace, out: Path) -> Iterator[TextIO]:
    """A locked file for the id of our study. It stops one that a killed script has left running."""
    out.mkdir(parents=True, exist_ok=True)
    with open(out / ".activity", "a+") as note:
        try:
            fcntl.flock(note, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Error(f"another script is running a study in {out}") from None
        except OSError:  # Without locks, nothing tells that the other script has gone.
            note.truncate(0)
        note.seek(0)
        if orphan := note.read():
            stop(workspace, orphan)
        note.truncate(0)
        yield note


def follow(workspace: Workspace, activity: Any) -> Any:
    """Waits for the study's end, and stops it if this is interrupted."""
    start, shown = time.monotonic(), ""
    try:
        while activity["state"] == "running":
            time.sleep(min(0.5, 0.02 + (time.monotonic() - start) / 20))
            activity = workspace.call("show_activity", id=activity["id"], brief=True)
            text = (activity.get("progress") or {}).get("text") or ""
            if text != shown and sys.stderr.isatty():
                width = shutil.get_terminal_size().columns - 1
                print(f"\r{text:.{width}}\x1b[K", end="", file=sys.stderr, flush=True)
                shown = text
    except BaseException:
        stop(workspace, activity["id"])
        raise
    finally:
        if shown:
            print(file=sys.stderr)
    return activity


def study(method: str, problem: Problem, out: Location, *, seed: int = 0, folder: Location = ".",
          workspace: Workspace | None = None, **options: Any) -> dict[str, Any]:
    """Runs `shoal METHOD` into the folder `out`, or resumes it there, and returns its summary.

    `problem` is a file, or a dict whose relative paths start at `folder`. In a dict, a Model may stand for a
    table `model`, or for its `serve`. The options are the command's flags. It warns if it did not converge.
    """
    workspace = workspace or default_workspace()
    out = Path(out).resolve()
    with claim(workspace, out) as note, Hosting(out) as hosting:
        given = ({"problem": hosting.with_urls(problem), "folder": Path(folder).resolve()}
                 if isinstance(problem, Mapping) else {"problem": Path(problem).resolve()})
        activity = workspace.call("start_study", method=method, out=out, seed=seed, options=options, **given)
        print(activity["id"], end="", file=note, flush=True)
        ended = follow(workspace, activity)
    if ended["state"] != "finished":
        raise (InvalidInput if ended.get("exit_status") == 2 else Error)(
            ended.get("error") or "the study was stopped; run it again to resume")
    summary: dict[str, Any] = ended["summary"]
    if ended["exit_status"] != 0:
        warnings.warn(" ".join(["The study did not converge.", *summary.get("notes", [])]), stacklevel=2)
    return summary


def infer(problem: Problem, out: Location, **options: Any) -> Any:
    """Samples the posterior, and returns it as ArviZ data. `study("infer", ...)` needs no ArviZ."""
    import arviz
    study("infer", problem, out, **options)
    # Read at once: an open file would go stale when the study is resumed.
    data = arviz.from_netcdf(Path(out, "posterior.nc"))
    data.load()
    data.close()
    return data


def sensitivity(problem: Problem, out: Location, **options: Any) -> dict[str, Any]:
    return study("sensitivity", problem, out, **options)


def propagate(problem: Problem, out: Location, **options: Any) -> dict[str, Any]:
    return study("propagate", problem, out, **options)


def optimize(problem: Problem, out: Location, **options: Any) -> dict[str, Any]:
    return study("optimize", problem, out, **options)
