"""Talks to `shoal pipe`, a child process that finds, starts and calls a workspace's owner."""
from __future__ import annotations

import json
import os
import shutil
import socket
import subprocess
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from .errors import BY_TYPE, Error


def checkouts() -> Iterator[Path]:
    """Where this package's source may lie. pip notes the folder from which it installed a package."""
    package = Path(__file__).resolve().parent
    yield package.parent
    for note in package.parent.glob("shoal-*.dist-info/direct_url.json"):
        yield Path(unquote(urlsplit(json.loads(note.read_text())["url"]).path))


def program() -> str:
    if named := os.environ.get("SHOAL_PROGRAM") or shutil.which("shoal"):
        return named
    for source in checkouts():
        built = source.parent.parent / "build" / "shoal"
        if source.parts[-2:] == ("clients", "python") and built.exists():
            return str(built)
    raise Error("the program `shoal` is not on the PATH; put it there, or name it in $SHOAL_PROGRAM")


def plain(value: object) -> object:
    """What stands in JSON for a value that has no form there."""
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays.
        return value.tolist()
    if hasattr(value, "_reference"):  # A record.
        return value._reference()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime):
        return f"{value.astimezone(timezone.utc):%Y-%m-%dT%H:%M:%SZ}"
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"shoal cannot take a {type(value).__name__}: {value!r:.80}")


encode = json.JSONEncoder(default=plain, separators=(",", ":")).encode


class Channel:
    """A message is a line of JSON, followed by as many bytes as that announces."""

    def __init__(self) -> None:
        self.socket, self.far_end = socket.socketpair()
        self.socket.settimeout(None)  # Whatever default the script has set.
        self._input = self.socket.makefile("rb")

    def send(self, head: dict[str, Any], data: bytes = b"") -> None:
        self.socket.sendall(encode({**head, "bytes": len(data)}).encode() + b"\n" + data)

    def receive(self) -> tuple[dict[str, Any], bytearray]:
        """Raises EOFError or ConnectionError if the other end has gone."""
        line = self._input.readline()
        if not line.endswith(b"\n"):
            raise EOFError
        head = json.loads(line.decode(errors="replace"))
        data = bytearray(head["bytes"])
        if self._input.readinto(data) < len(data):
            raise EOFError
        return head, data

    def close(self) -> None:
        self._input.close()
        self.socket.close()
        self.far_end.close()


class Pipe:
    """One child, which takes one call at a time. It ends with this object, or with this process."""

    def __init__(self, arguments: Sequence[str] = (), passed: Sequence[int] = ()) -> None:
        self.channel = Channel()
        self.origin = self._origin()
        try:
            with self.channel.far_end as end:
                self.process = subprocess.Popen([program(), "pipe", *arguments], stdin=end.fileno(),
                                                pass_fds=passed, stdout=subprocess.DEVNULL)
        except (OSError, Error) as error:
            self.channel.close()
            raise Error(f"cannot start shoal: {error}") from None
        self.close = weakref.finalize(self, self._end, self.process, self.channel, os.getpid())

    @staticmethod
    def _origin() -> object:
        return os.getpid(), dict(os.environb)

    @staticmethod
    def _end(process: subprocess.Popen[bytes], channel: Channel, parent: int) -> None:
        if os.getpid() == parent:
            process.kill()
            process.wait()
            channel.close()

    def is_current(self) -> bool:
        """A forked process needs its own child, and runs must get the environment as it is now."""
        return self.origin == self._origin() and self.process.poll() is None

    def call(self, head: dict[str, Any], data: bytes = b"") -> tuple[Any, bytearray]:
        try:
            self.channel.send(head, data)
            answer, returned = self.channel.receive()
        except (EOFError, ConnectionError):
            self.close()
            raise Error(f"{self.process.args!r} ended before it answered") from None
        except BaseException:  # After Ctrl-C, the late reply would be taken for the next.
            self.close()
            raise
        if "error" in answer:
            raise BY_TYPE.get(answer["error"]["type"], Error)(answer["error"]["message"])
        return answer["reply"], returned


class Pipes:
    """As many children as there are calls at once, so any thread may call."""

    def __init__(self, arguments: Sequence[str] = ()) -> None:
        self._arguments = arguments
        self._idle: list[Pipe] = []

    def __reduce__(self) -> tuple[type[Pipes], tuple[Sequence[str]]]:
        return Pipes, (self._arguments,)

    def call(self, head: dict[str, Any], data: bytes = b"") -> tuple[Any, bytearray]:
        pipe = self._take()
        try:
            return pipe.call(head, data)
        finally:
            self._idle.append(pipe)

    def _take(self) -> Pipe:
        with suppress(IndexError):
            while not (pipe := self._idle.pop()).is_current():
                pipe.close()
            return pipe
        return Pipe(self._arguments)

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()
