"""Records, and queries on them as OACIS has them."""
from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, TypeVar, overload

from .errors import NotFound
from .workspace import Workspace, default_workspace

T = TypeVar("T")
R = TypeVar("R", bound="Record")


class Field(Generic[T]):
    """An attribute that reads a record's field of the same name, or `key`."""

    def __init__(self, convert: Callable[[Any], T] | None = None, key: str = "") -> None:
        self._convert, self._key = convert, key

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = self._key or name

    def __get__(self, record: Record | None, owner: type | None = None) -> T:
        value: Any = self if record is None else record[self._key]
        result: T = self._convert(value) if self._convert and record and value is not None else value
        return result

    def __set__(self, record: Record, value: object) -> None:
        raise AttributeError(f"{self._key} cannot be assigned; a definition has `update`")


class Record:
    """What a record held when it was read. `record["key"]` gives any field, and `reload` reads them again."""

    _kind: ClassVar[str]
    __iter__ = None  # Python would otherwise iterate by __getitem__.

    id: Field[str] = Field()

    def __init__(self, workspace: Workspace, fields: dict[str, Any]) -> None:
        self.workspace = workspace
        self._fields = fields

    def __getitem__(self, key: str) -> Any:
        if key not in self._fields:  # Calls in bulk give only a few.
            self.reload()
        return self._fields[key]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        keys = ("id", "name", "status", "v")
        shown = (f"{key}={self._fields[key]!r}" for key in keys if key in self._fields)
        return f"{type(self).__name__}({', '.join(shown)})"

    def _reference(self) -> str:
        return self.id

    def _link(self, kind: type[R], key: str) -> R:
        return kind(self.workspace, {"id": self[key]})

    def reload(self: R) -> R:
        self._fields = self.workspace.call("show_record", kind=self._kind, id=self.id)
        return self

    @classmethod
    def all(cls: type[R], workspace: Workspace | None = None) -> Query[R]:
        return Query(cls, workspace or default_workspace())

    @classmethod
    def where(cls: type[R], conditions: Mapping[str, Any] = {}, /, **more: Any) -> Query[R]:
        return cls.all().where(conditions, **more)

    @classmethod
    def find(cls: type[R], id: str) -> R:
        return cls.all().find(id)

    @classmethod
    def first(cls: type[R]) -> R | None:
        return cls.all().first()

    @classmethod
    def create(cls: type[R], **fields: Any) -> R:
        return cls.all().create(**fields)

    @classmethod
    def _make(cls, workspace: Workspace, fields: dict[str, Any]) -> str:
        """Returns the new record's id."""
        raise NotImplementedError


@dataclass(frozen=True, repr=False)
class Query(Generic[R]):
    """Some records, oldest first. Nothing is read until they are counted, indexed or iterated over."""

    _record: type[R]
    _workspace: Workspace
    _scope: Mapping[str, Any] = field(default_factory=dict)  # Whose they are; `create` passes it on.
    _where: tuple[Mapping[str, Any], ...] = ()
    _order: tuple[str, ...] = ()
    _skip: int = 0
    _limit: int | None = None

    def where(self, conditions: Mapping[str, Any] = {}, /, **more: Any) -> Query[R]:
        """As in `where({"v.x": {"$gt": 1}}, status="finished")`."""
        tests = ({key: {"$in": value} if isinstance(value, range) else value for key, value in each.items()}
                 for each in (conditions, more))
        return replace(self, _where=(*self._where, *tests))

    def in_(self, conditions: Mapping[str, Any] = {}, /, **more: Any) -> Query[R]:
        """As in `in_(status=["failed", "cancelled"])`."""
        return self.where({key: {"$in": list(values)} for key, values in {**conditions, **more}.items()})

    def asc(self, *fields: str) -> Query[R]:
        return replace(self, _order=(*self._order, *fields))

    def desc(self, *fields: str) -> Query[R]:
        return self.asc(*(f"-{each}" for each in fields))

    def skip(self, count: int) -> Query[R]:
        return replace(self, _skip=count)

    def limit(self, count: int) -> Query[R]:
        return replace(self, _limit=count)

    def count(self) -> int:
        return int(self._ask(count=True)["count"])

    def exists(self) -> bool:
        return self.count() > 0

    def first(self) -> R | None:
        return next(iter(self._part(0, 1)), None)

    def last(self) -> R | None:
        return next(iter(self[-1:]), None)

    def find(self, id: str) -> R:
        """One of these records by its id, or a definition by its name. Raises NotFound."""
        record = self._load(id)
        matches = replace(self, _skip=0, _limit=None).where(id=record.id)
        if (self._scope or self._where) and not matches.exists():
            raise NotFound(f"{id} is not in {self!r}")
        return record

    def _load(self, id: str) -> R:
        fields = self._workspace.call("show_record", kind=self._record._kind, id=id,
                                      simulator=self._scope.get("simulator"))
        return self._record(self._workspace, fields)

    def create(self, **fields: Any) -> R:
        return self._load(self._record._make(self._workspace, {**self._scope, **fields}))

    def __len__(self) -> int:
        return self.count()

    def __iter__(self) -> Iterator[R]:
        return self._read(self._ask())

    def _read(self, page: Any) -> Iterator[R]:
        rest, size = page["more"], len(page["items"])
        yield from (self._record(self._workspace, item) for item in page["items"])
        for start in range(0, len(rest), size or 1):
            ids = rest[start:start + size]
            page = self._workspace.call("query_records", kind=self._record._kind, ids=ids)
            yield from (self._record(self._workspace, item) for item in page["items"])

    @overload
    def __getitem__(self, index: int) -> R: ...

    @overload
    def __getitem__(self, index: slice) -> list[R]: ...

    def __getitem__(self, index: int | slice) -> R | list[R]:
        if not isinstance(index, slice):
            return list(iter(self._part(range(self.count())[index], 1)))[0]
        places = range(self.count())[index]
        low, high = sorted((places[0], places[-1])) if places else (0, -1)
        return list(iter(self._part(low, high - low + 1)))[::places.step]

    def __repr__(self) -> str:
        conditions = [each for each in (self._scope, *self._where) if each]
        return f"<Query of {self._record._kind} where {conditions}>"

    def _part(self, start: int, count: int) -> Query[R]:
        return self.skip(self._skip + start).limit(count if self._limit is None else min(count, self._limit))

    def _ask(self, count: bool = False) -> Any:
        return self._workspace.call("query_records", kind=self._record._kind, count=count, order=self._order,
                                    where=[self._scope, *self._where], skip=self._skip, limit=self._limit)
