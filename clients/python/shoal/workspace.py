"""A folder of campaigns."""
from __future__ import annotations

import csv
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import arrays
from .pipe import Pipes

if TYPE_CHECKING:
    import pandas

    from .definitions import Analyzer, Host, HostGroup, Simulator
    from .query import Query


class Workspace:
    """By default $SHOAL_WORKSPACE, else ./shoal-data. The first call makes it, and starts its owner.

    `keep_environment` accepts the search paths of work that is in progress, although this process has others.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, *, keep_environment: bool = False) -> None:
        self.path = Path(path or os.environ.get("SHOAL_WORKSPACE") or "shoal-data").expanduser().resolve()
        self._pipes = Pipes([f"--workspace={self.path}", *["--keep-environment"] * keep_environment])

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends this object's helper processes. Runs go on."""
        self._pipes.close()

    def call(self, operation: str, /, **request: Any) -> Any:
        """Performs an operation of the API by the name that `call("index")` lists. A table comes as text."""
        reply, data = self._pipes.call({"call": operation, "request": request})
        return data.decode(errors="replace") if reply is None else reply

    def _call_again(self, operation: str, /, **request: Any) -> Any:
        """For a wait that goes on, which must not undo `shoal stop`."""
        return self._pipes.call({"call": operation, "request": request, "goes_on": True})[0]

    @property
    def simulators(self) -> Query[Simulator]:
        from .definitions import Simulator
        return Simulator.all(self)

    @property
    def analyzers(self) -> Query[Analyzer]:
        from .definitions import Analyzer
        return Analyzer.all(self)

    @property
    def hosts(self) -> Query[Host]:
        from .definitions import Host
        return Host.all(self)

    @property
    def host_groups(self) -> Query[HostGroup]:
        from .definitions import HostGroup
        return HostGroup.all(self)

    def wait(self, timeout: float | None = None, **watch: Any) -> dict[str, Any]:
        """Blocks until no run or analysis is pending, and gives the counts of its `runs` and `analyses`."""
        state: dict[str, Any] = self.call("wait", timeout=timeout, **watch)
        if not state["done"]:
            raise TimeoutError(f"work is still pending after {timeout} s")
        return state

    def results(self, **selection: Any) -> pandas.DataFrame:
        """The table of `shoal results`, by the keys of GET /api/results."""
        columns, data = self._pipes.call({"call": "columns", "request": selection})
        if not columns:
            names = next(csv.reader(self.call("results", **selection).splitlines()))
            columns = [{"name": name, "type": "float64", "size": 0} for name in names]
        return arrays.data_frame(columns, data)


_default: Workspace | None = None


def connect(path: str | os.PathLike[str] | None = None, *, keep_environment: bool = False) -> Workspace:
    """Opens a workspace, and makes it the one that `Simulator.find_by_name` and the like use."""
    global _default
    _default = Workspace(path, keep_environment=keep_environment)
    return _default


def default_workspace() -> Workspace:
    return _default or connect()
