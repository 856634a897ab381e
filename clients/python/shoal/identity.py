"""Tells whether a function is still the one whose solves a study has logged."""
from __future__ import annotations

import argparse
import dis
import enum
import functools
import hashlib
import numbers
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

PLAIN = (str, bytes, numbers.Number, range, slice, PurePath, enum.Enum, type(None))
LIBRARIES = (Path(sysconfig.get_path("stdlib")), Path(__file__).parent)

_before_solves: dict[str, str] = {}


@functools.cache
def is_own(module: str | None) -> bool:
    """Whether it is the user's. A library's state, such as a logger's, says nothing of a model."""
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    if not file:
        return module == "__main__" or module not in sys.modules
    path = Path(file)
    return not ({"site-packages", "dist-packages"} & set(path.parts)
                or any(map(path.is_relative_to, LIBRARIES)))


def names_in(code: CodeType, *operations: str) -> list[str]:
    names = [each.argval for each in dis.get_instructions(code) if each.opname in operations]
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return names + [name for each in inner for name in names_in(each, *operations)]


def read_by(function: FunctionType) -> list[object]:
    space = function.__globals__ if is_own(function.__globals__.get("__name__")) else {}
    values = [space[name] for name in names_in(function.__code__, "LOAD_GLOBAL") if name in space]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # Not assigned yet.
            values.append(cell.cell_contents)
    names = names_in(function.__code__, "LOAD_ATTR", "LOAD_METHOD")
    modules: list[ModuleType] = []
    for value in values:  # It grows, as for `package.settings.rate`.
        if isinstance(value, ModuleType) and is_own(value.__name__) and value not in modules:
            modules.append(value)
            values.extend(vars(value)[name] for name in names if name in vars(value))
    return values


def parts_of(value: Any) -> list[object]:
    """What a value consists of, as far as that is the same in each process."""
    if isinstance(value, dict):
        return [part for pair in list(value.items()) for part in pair]
    if isinstance(value, (list, tuple)):
        return list(value)
    if isinstance(value, (set, frozenset)):
        return [sorted(repr(each) for each in value if isinstance(each, (*PLAIN, tuple)))]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, FunctionType):
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *read_by(value)]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, type) and is_own(value.__module__):
        members = {name: member for name, member in vars(value).items()
                   if callable(member) or not name.startswith("__")}
        return [value.__bases__, members]
    if is_own(type(value).__module__) or isinstance(value, (SimpleNamespace, argparse.Namespace)):
        slots = [getattr(value, name, None) for name in getattr(value, "__slots__", ())]
        return [type(value), getattr(value, "__dict__", None), slots]
    import numpy
    if isinstance(value, (numpy.ndarray, numpy.generic)):
        content = value.tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).digest()
        return [value.shape, str(value.dtype), content]
    if type(value).__module__.startswith("pandas") and hasattr(value, "to_numpy"):
        return [value.to_numpy(), getattr(value, "axes", None)]
    # Decorators, such as those that cache or compile, note the function that they were given.
    return [getattr(value, "__name__", None), getattr(value, "__wrapped__", None)] if callable(value) else []


def digest(root: object) -> str:
    """Of the code that can be reached from `root`, and of the values that this code reads."""
    hashed = hashlib.sha256()
    seen: dict[int, tuple[int, object]] = {}  # Holding them keeps their ids from being used again.
    pending: list[Any] = [root]
    while pending:
        value = pending.pop()
        if isinstance(value, int):
            text = hex(value)  # Python caps decimal digits.
        elif isinstance(value, PLAIN):
            text = ascii(value)
        elif id(value) in seen:
            text = f"the same as {seen[id(value)][0]}"
        else:
            seen[id(value)] = len(seen), value
            parts = parts_of(value)
            pending += parts
            text = f"{type(value).__name__} of {len(parts)}"
        hashed.update(f"{text}\n".encode())
    return hashed.hexdigest()


@contextmanager
def identified(functions: object) -> Iterator[str]:
    """What the solves within the block change, such as a counter or a cache, makes no other model."""
    now = digest(functions)
    identity = _before_solves.get(now, now)
    try:
        yield identity
    finally:
        _before_solves[digest(functions)] = identity
