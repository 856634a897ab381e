"""Parameter sets, and their runs and analyses."""
from __future__ import annotations

import json
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, overload

from .errors import InvalidInput
from .query import Field, Query, Record
from .workspace import Workspace

if TYPE_CHECKING:
    from .definitions import Analyzer, Host, HostGroup, Simulator

OACIS_NAMES = {"submitted_to": "host", "host_group": "host", "host_param": "host_parameters"}


def order_of(options: dict[str, Any]) -> dict[str, Any]:
    """The options under the API's names."""
    given = {key: value for key, value in options.items() if value is not None}
    order = {OACIS_NAMES.get(key, key): value for key, value in given.items()}
    if len(order) < len(given):
        raise InvalidInput("give one of submitted_to and host_group, and its parameters once")
    return order


def time_of(text: str) -> datetime:
    return datetime.strptime(text, "%Y-%m-%dT%H:%M:%S%z")


class Work(Record):
    """What belongs to a simulator, and has a directory."""

    v: Field[dict[str, Any]] = Field(dict)
    dir = Field(Path, "directory")
    created_at = Field(time_of)

    @property
    def simulator(self) -> Simulator:
        from .definitions import Simulator
        return self._link(Simulator, "simulator_id")


class ParameterSet(Work):
    _kind = "sets"

    @classmethod
    def _make(cls, workspace: Workspace, fields: dict[str, Any]) -> str:
        made = workspace.call("make_sets", points=[fields.pop("v", {})], runs=0, **fields)
        return str(made["items"][0]["id"])

    @property
    def runs(self) -> Query[Run]:
        return Query(Run, self.workspace, {"parameter_set": self})

    @property
    def analyses(self) -> Query[Analysis]:
        return Query(Analysis, self.workspace, {"parameter_set": self, "analyzable": self})

    def find_or_create_runs_upto(self, count: int, **options: Any) -> list[Run]:
        """The oldest `count` runs. Options: `submitted_to` or `host_group`, `host_param`, `mpi_procs`, ..."""
        page = self.workspace.call("make_runs", set=self, runs=count, **order_of(options))
        return list(self.runs._read(page))

    @overload
    def average_result(self, key: str) -> tuple[float | None, int]: ...

    @overload
    def average_result(self, key: str, *, error: Literal[True]) -> tuple[float | None, int, float | None]: ...

    def average_result(self, key: str, *, error: bool = False) -> tuple[Any, ...]:
        """The mean over the finished runs that have this result, their number, and the standard error."""
        rows = json.loads(self.workspace.call("results", sets=[self], mean=True, format="json"))
        row = rows[0] if rows else {}
        # Of a nested a -> b and a key "a.b", the later is named by its path.
        # As in `where`, the nested one goes first.
        nested, literal = (json.dumps(path, separators=(",", ":"), ensure_ascii=False)
                           for path in (key.split("."), [key]))
        key = next((name for name in (nested, key, literal) if row.get(f"n.{name}")), key)
        return (row.get(f"r.{key}"), row.get(f"n.{key}", 0), row.get(f"stderr.{key}"))[:3 if error else 2]

    def parameter_sets_with_different(self, key: str, ignored: Iterable[str] = ()) -> Query[ParameterSet]:
        """Those that differ from this one at most in `key` and `ignored`, sorted by `key`."""
        free = {key, *ignored}
        fixed = {f"v.{name}": {"$eq": value} for name, value in self.v.items() if name not in free}
        return self.simulator.parameter_sets.where(fixed).asc(f"v.{key}")

    def discard(self) -> None:
        """Erases it with its runs, analyses and files."""
        self.workspace.call("remove_sets", ids=[self], confirmed=True)


class Job(Work):
    _noun: ClassVar[str]

    status: Field[str] = Field()
    result: Field[dict[str, Any] | None] = Field()
    error_messages: Field[str | None] = Field()
    exit_code: Field[int | None] = Field()
    hostname: Field[str | None] = Field()
    job_id: Field[str | None] = Field()
    host_parameters: Field[dict[str, str]] = Field()
    mpi_procs: Field[int] = Field()
    omp_threads: Field[int] = Field()
    priority: Field[int] = Field()
    real_time: Field[float | None] = Field()
    cpu_time: Field[float | None] = Field()
    submitted_at: Field[datetime | None] = Field(time_of)
    started_at: Field[datetime | None] = Field(time_of)
    finished_at: Field[datetime | None] = Field(time_of)

    @property
    def parameter_set(self) -> ParameterSet:
        return self._link(ParameterSet, "parameter_set_id")

    @property
    def submitted_to(self) -> Host | None:
        from .definitions import Host
        return self._link(Host, "submitted_to_id") if self["submitted_to_id"] else None

    @property
    def host_group(self) -> HostGroup | None:
        from .definitions import HostGroup
        return self._link(HostGroup, "host_group_id") if self["host_group_id"] else None

    def result_paths(self, pattern: str = "*") -> list[Path]:
        """Its own files, without the folders of its analyses."""
        others = {each.dir for each in self.analyses} if isinstance(self, Run) else set()
        return sorted(path for path in self.dir.glob(pattern) if others.isdisjoint([path, *path.parents]))

    def log(self) -> dict[str, str]:
        """The end of its `stdout` and `stderr`, even while it runs."""
        return dict(self.workspace.call(f"{self._noun}_log", id=self))

    def cancel(self) -> None:
        self.workspace.call(f"cancel_{self._kind}", ids=[self])

    def discard(self) -> None:
        """Erases it with its files."""
        self.workspace.call(f"remove_{self._kind}", ids=[self], confirmed=True)


class Run(Job):
    _kind, _noun = "runs", "run"

    seed: Field[int] = Field()
    simulator_version: Field[str | None] = Field()

    @classmethod
    def _make(cls, workspace: Workspace, fields: dict[str, Any]) -> str:
        return str(workspace.call("add_run", set=fields.pop("parameter_set", None), **order_of(fields))["id"])

    @property
    def analyses(self) -> Query[Analysis]:
        return Query(Analysis, self.workspace, {"parameter_set": self.parameter_set, "analyzable": self})


class Analysis(Job):
    _kind, _noun = "analyses", "analysis"

    parameters: Field[dict[str, Any]] = Field()
    analyzer_version: Field[str | None] = Field()

    @classmethod
    def _make(cls, workspace: Workspace, fields: dict[str, Any]) -> str:
        fields.pop("parameter_set", None)
        return str(workspace.call("make_analysis", **order_of(fields))["id"])

    @property
    def analyzer(self) -> Analyzer:
        from .definitions import Analyzer
        return self._link(Analyzer, "analyzer_id")

    @property
    def analyzable(self) -> Run | ParameterSet:
        return self._link(Run, "run_id") if self["run_id"] else self.parameter_set
