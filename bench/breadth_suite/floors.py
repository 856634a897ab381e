"""The least that some work can take, measured with plain tools."""
import multiprocessing
import socket
import sqlite3
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path


@dataclass(frozen=True)
class Floor:
    name: str = ""
    seconds: float = 0

    def __add__(self, other: "Floor") -> "Floor":
        return Floor(" + ".join(filter(None, [self.name, other.name])), self.seconds + other.seconds)

    def times(self, count: float) -> "Floor":
        return Floor(f"{count:g} x ({self.name})", count * self.seconds)


def measure(name: str, work: Callable[[], object], rounds: int = 1) -> Floor:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return Floor(name, min(once() for _ in range(rounds)))


def serve_zeros(listener: socket.socket) -> None:
    """Answers GET /N with N bytes."""
    connection = listener.accept()[0]
    while request := connection.recv(4096):
        size = int(request.split()[1][1:])
        connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % size + bytes(size))


class Floors(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        server = multiprocessing.get_context("fork").Process(target=serve_zeros, args=(listener,))
        server.start()
        self.callback(server.join)
        self.callback(server.terminate)
        self.client = self.enter_context(closing(HTTPConnection(*listener.getsockname())))
        self.database = self.enter_context(closing(sqlite3.connect(folder / "floor.sqlite")))
        self.database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE rows (data)")

    def trip(self, size: int = 0) -> Floor:
        """So many bytes from a bare server on loopback."""
        def fetch() -> None:
            self.client.request("GET", f"/{size}")
            self.client.getresponse().read()

        return measure("round trip", fetch, 3 if size < 10**7 else 1)

    def commit(self, rows: int = 1, size: int = 100) -> Floor:
        """One synced transaction that adds so many rows of so many bytes to a table with no index."""
        def insert() -> None:
            with self.database:
                self.database.execute("INSERT INTO rows WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n "
                                      "WHERE i < ?) SELECT zeroblob(?) FROM n", (rows, size))

        return measure("commit", insert)

    def login(self) -> Floor:
        """An owner's first job waits for the profile of a login shell."""
        return self.shell("login shell", "bash -lc :")

    def shell(self, name: str, script: str, rounds: int = 1) -> Floor:
        return measure(name, lambda: subprocess.run(script, shell=True, cwd=self.folder, check=True,
                                                    stdout=subprocess.DEVNULL), rounds)
