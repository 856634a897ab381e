"""Where a scenario plays: a folder, a workspace with its owner, and a clock."""
import json
import os
import re
import resource
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from .floors import Floor, Floors, measure

SHRINK = 20
T = TypeVar("T")
Server = tuple[subprocess.Popen[str], str]


class Row(NamedTuple):
    seconds: float
    cpu: float  # Of this process, the children that it waited for, and the owner. The runs' is not in it.
    floor: Floor


class Stage(ExitStack):
    """`cli` and `api` time a call, and add the process's start or a round trip, and the reply's bytes, to its
    floor. `run` and `call` only perform it. A call that may be repeated counts with the best of 3 rounds."""

    def __init__(self, program: Path, commands: list[str], folder: Path, shrink: int) -> None:
        super().__init__()
        self.program, self.commands, self.folder, self.shrink = program, commands, folder, shrink
        self.rows: dict[str, Row] = {}
        self.offered: set[str] = set()
        self.timed: set[str] = set()
        self.owner: subprocess.Popen[str] | None = None
        folder.mkdir()
        self.callback(shutil.rmtree, folder)
        os.environ.update(SHOAL_WORKSPACE=str(folder / "data"), SHOAL_PROGRAM=str(program))
        self.floors = self.enter_context(Floors(folder))
        self.start = measure("start", lambda: self.run("shoal --version"), 5)

    def size(self, large: int) -> int:
        return max(1, large // self.shrink)

    def write(self, name: str, content: object) -> Path:
        (self.folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return self.folder / name

    def cpu(self) -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        owner = time.clock_gettime(~self.owner.pid << 3 | 2) if self.owner else 0  # As clock_getcpuclockid.
        return time.process_time() + children.ru_utime + children.ru_stime + owner

    def time(self, label: str, work: Callable[[], T], floor: Callable[[T], Floor], repeat: bool = False) -> T:
        assert label not in self.rows, label
        rounds: list[tuple[float, float]] = []
        while not rounds or (repeat and len(rounds) < 3 and rounds[0][0] < 0.2):
            cpu, start = self.cpu(), time.perf_counter()
            result = work()
            rounds.append((time.perf_counter() - start, self.cpu() - cpu))
        self.rows[label] = Row(*min(rounds), floor(result))
        return result

    def words(self, line: str) -> list[str]:
        program, *arguments = shlex.split(line)
        return [str(self.program.parent / program), *arguments]

    def run(self, line: str, status: tuple[int, ...] = (0,)) -> Path:
        """Returns the file that has its output, until the next command."""
        with open(self.folder / "stdout", "wb") as out:
            done = subprocess.run(self.words(line), cwd=self.folder, stdin=subprocess.DEVNULL, stdout=out,
                                  stderr=subprocess.PIPE, text=True, timeout=300)
        if done.returncode not in status:
            raise SystemExit(f"{line[:200]} ended with status {done.returncode}: {done.stderr[-2000:]}")
        return self.folder / "stdout"

    def label(self, call: str, note: str) -> str:
        """Names the row of a command line or a route, and notes that this was timed."""
        name = next((each for each in self.commands if f"{call} ".startswith(f"{each} ")), call)
        self.timed.add(name)
        return f"{name}, {note}" if note else name

    def cli(self, line: str, floor: Floor = Floor(), note: str = "", repeat: bool = False,
            status: tuple[int, ...] = (0,)) -> Path:
        def whole_floor(out: Path) -> Floor:
            is_long = out.stat().st_size > 10**5
            return self.start + floor + (self.floors.shell("cat", "cat stdout >copy") if is_long else Floor())

        return self.time(self.label(line, note), lambda: self.run(line, status), whole_floor, repeat)

    def serve(self, line: str, floor: Floor | None = None, note: str = "") -> Server:
        """Starts a server, and returns it with its URL. With a floor, the wait for that is timed."""
        def start() -> Server:
            own, dashes, command = line.partition(" -- ")
            with open(self.folder / "stdout", "wb") as out:
                server = self.enter_context(subprocess.Popen(
                    self.words(f"{own} --port 0{dashes}{command}"), cwd=self.folder, stdout=out,
                    stderr=subprocess.PIPE, text=True))
            self.callback(server.terminate)
            said = ""
            for text in server.stderr or ():
                if found := re.search(r"http://\S+[\w/]", text):
                    return server, found[0]
                said += text
            raise SystemExit(f"{line[:200]} did not start: {said}")

        if floor is None:
            return start()
        whole = self.start + floor
        return self.time(self.label(line, note), start, lambda _: whole)

    def open_workspace(self, floor: Floor | None = None) -> None:
        self.owner = None
        self.owner, url = self.serve("shoal serve", floor)
        self.prefix = urlsplit(url).path.rstrip("/")
        self.address = urlsplit(url).netloc
        self.client = self.enter_context(closing(HTTPConnection(self.address, timeout=300)))
        self.client.request("GET", f"{self.prefix}/api/openapi.json")
        self.routes = {route["operationId"]: (method.upper(), path)
                       for path, methods in json.load(self.client.getresponse())["paths"].items()
                       for method, route in methods.items()}
        self.offered |= {f"api {name}" for name in self.routes}

    def sender(self, operation: str, request: dict[str, Any]) -> Callable[[], bytes]:
        method, pattern = self.routes[operation]
        path = self.prefix + pattern.format(**request)
        rest = {key: value for key, value in request.items() if f"{{{key}}}" not in pattern}
        body = json.dumps(rest).encode() if rest else None

        def send() -> bytes:
            self.client.request(method, path, body)
            response = self.client.getresponse()
            reply = response.read()
            if response.status >= 300:
                raise SystemExit(f"{operation} failed: {reply[:2000]!r}")
            return reply

        self.client.close()  # The owner ends a connection that has been idle for long.
        self.client.connect()
        return send

    def call(self, operation: str, /, **request: Any) -> Any:
        return json.loads(self.sender(operation, request)())

    def api(self, operation: str, floor: Floor = Floor(), note: str = "", /, **request: Any) -> Any:
        """Returns the reply, if it is an object of moderate size."""
        reply = self.time(self.label(f"api {operation}", note), self.sender(operation, request),
                          lambda body: self.floors.trip(len(body)) + floor,
                          repeat=self.routes[operation][0] == "GET" and note != "first")
        return json.loads(reply) if reply.startswith(b"{") and len(reply) < 10**7 else None

    def hold_runs(self) -> None:
        """So that new jobs stay records."""
        self.call("edit_host", name="localhost", changes={"status": "disabled"})
