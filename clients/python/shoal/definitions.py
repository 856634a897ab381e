"""Simulators, analyzers, hosts and groups of hosts."""
from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from .errors import InvalidInput
from .query import Field, Query, Record
from .runs import Analysis, ParameterSet, Run, order_of
from .workspace import Workspace

if TYPE_CHECKING:
    import pandas

D = TypeVar("D", bound="Definition")


def point_of(values: Any) -> Any:
    """A row of a DataFrame would otherwise go as a list, without its keys."""
    return values.to_dict() if hasattr(values, "to_dict") else values


class Definition(Record):
    """`create` takes the fields of its definition file. Creating the same one again finds it."""

    _noun: ClassVar[str]

    name: Field[str] = Field()

    @classmethod
    def find_by_name(cls: type[D], name: str) -> D:
        return cls.find(name)

    @classmethod
    def _make(cls, workspace: Workspace, fields: dict[str, Any]) -> str:
        return str(workspace.call(f"add_{cls._noun}", **fields)["id"])

    def update(self: D, **changes: Any) -> D:
        """None resets a field."""
        self.workspace.call(f"edit_{self._noun}", name=self.id, changes=changes)
        return self.reload()

    def discard(self) -> None:
        """Erases it, with whatever results it has."""
        self.workspace.call(f"remove_{self._noun}", name=self.id, confirmed=True)


class Host(Definition):
    _kind, _noun = "hosts", "host"

    status: Field[str] = Field()
    ssh: Field[str] = Field()
    scheduler: Field[str] = Field()
    work_base_dir: Field[str | None] = Field()
    max_num_jobs: Field[int | None] = Field()
    host_parameter_definitions: Field[list[dict[str, Any]]] = Field()
    default_host_parameters: Field[dict[str, str]] = Field()


class HostGroup(Definition):
    _kind, _noun = "groups", "group"

    @property
    def hosts(self) -> list[Host]:
        return [Host(self.workspace, {"id": id}) for id in self["host_ids"]]


class AllowedHosts(list[Host]):
    """The hosts that have a program. If there is none, any will do."""

    def __init__(self, program: Executable) -> None:
        super().__init__(Host(program.workspace, {"id": id}) for id in program["executable_on_ids"])
        self._program = program

    def push(self, host: Host) -> None:
        if host not in self:
            self._program.update(executable_on=[*self, host])
            super().append(host)

    def append(self, host: Host) -> None:
        self.push(host)


class Executable(Definition):
    command: Field[str] = Field()
    description: Field[str] = Field()
    support_input_json: Field[bool] = Field()
    support_mpi: Field[bool] = Field()
    support_omp: Field[bool] = Field()
    pre_process_script: Field[str | None] = Field()
    local_pre_process_script: Field[str | None] = Field()
    print_version_command: Field[str | None] = Field()
    parameter_definitions: Field[list[dict[str, Any]]] = Field()
    default_parameters: Field[dict[str, Any]] = Field(dict)

    @property
    def executable_on(self) -> AllowedHosts:
        return AllowedHosts(self)

    def wait(self, sets: Iterable[ParameterSet] | None = None,
             timeout: float | None = None) -> dict[str, int]:
        """Blocks until none of its jobs is pending, and counts them by state. Raises TimeoutError."""
        watch: dict[str, Any] = {} if sets is None else {"sets": sets}
        state = self.workspace.wait(timeout, automatic=True, **{self._noun: self}, **watch)
        return dict(state["runs" if self._noun == "simulator" else "analyses"])

    def results(self, *where: str, **selection: Any) -> pandas.DataFrame:
        """A row for each job, or with `mean=True` for each set. Conditions read as in `"r.energy<0"`."""
        return self.workspace.results(**{self._noun: self, "where": where, **selection})

    def _order(self, route: str, values: Mapping[str, Any], options: dict[str, Any]) -> list[ParameterSet]:
        request = {"ranges": {key: value for key, value in values.items() if isinstance(value, str)},
                   "values": {key: value for key, value in values.items() if not isinstance(value, str)}}
        reply = self.workspace.call(route, **{self._noun: self}, **request, **order_of(options))
        return [ParameterSet(self.workspace, {"id": id}) for id in reply["sets"]]


class Simulator(Executable):
    _kind, _noun = "simulators", "simulator"

    sequential_seed: Field[bool] = Field()
    dir = Field(Path, "directory")

    @property
    def parameter_sets(self) -> Query[ParameterSet]:
        return Query(ParameterSet, self.workspace, {"simulator": self})

    @property
    def runs(self) -> Query[Run]:
        return Query(Run, self.workspace, {"simulator": self})

    @property
    def analyzers(self) -> Query[Analyzer]:
        return Query(Analyzer, self.workspace, {"simulator": self})

    def find_analyzer_by_name(self, name: str) -> Analyzer:
        return self.analyzers.find(name)

    def runs_status_count(self) -> dict[str, int]:
        return {state: count for state, count in self.reload()["counts"].items() if state != "total"}

    def runs_csv(self) -> str:
        return str(self.workspace.call("results", simulator=self, provenance=True))

    def find_parameter_set(self, values: Mapping[str, Any]) -> ParameterSet | None:
        """It needs a value for every parameter."""
        points = [point_of(values)]
        [found] = self.workspace.call("find_sets", simulator=self, points=points, complete=True)["items"]
        return ParameterSet(self.workspace, found) if found else None

    def find_or_create_parameter_set(self, values: Mapping[str, Any]) -> ParameterSet:
        """It needs a value for every parameter."""
        return self.find_or_create_parameter_sets([values], complete=True)[0]

    def find_or_create_parameter_sets(self, points: Iterable[Mapping[str, Any]] | pandas.DataFrame,
                                      runs: int | None = None, **options: Any) -> list[ParameterSet]:
        """The set of each point, in one transaction, topped up to `runs`. Defaults fill what is left out."""
        if isinstance(points, Mapping):
            raise InvalidInput("give a list of points; `sweep` takes a dict, and combines its values")
        listed = points.to_dict("records") if hasattr(points, "to_dict") else list(map(point_of, points))
        if not listed:
            return []
        if runs is None and not options.keys() & {"seeds", "target_se"}:
            runs = 0
        made = self.workspace.call("make_sets", simulator=self, points=listed, runs=runs, **order_of(options))
        return [ParameterSet(self.workspace, item) for item in made["items"]]

    def sweep(self, values: Mapping[str, Any] = {}, **options: Any) -> list[ParameterSet]:
        """Orders runs for all combinations of the values, as in `{"n": [10, 20], "rate": "0:1:0.1"}`.

        It does not wait. The options are the keys of POST /api/sweeps, such as `runs`, `host` and `design`.
        """
        return self._order("sweep", values, options)


class Analyzer(Executable):
    _kind, _noun = "analyzers", "analyzer"

    type: Field[str] = Field()
    auto_run: Field[str] = Field()
    files_to_copy: Field[list[str]] = Field()

    @property
    def simulator(self) -> Simulator:
        return self._link(Simulator, "simulator_id")

    @property
    def analyses(self) -> Query[Analysis]:
        return Query(Analysis, self.workspace, {"analyzer": self})

    def analyze(self, values: Mapping[str, Any] = {}, **options: Any) -> list[ParameterSet]:
        """Orders the analyses that finished runs lack, and gives their sets. It does not wait.

        The options are the keys of POST /api/analyses, such as `where`, `sets` and `first_run_only`.
        """
        return self._order("analyze", values, options)
