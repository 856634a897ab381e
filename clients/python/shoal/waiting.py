"""Waiting for parameter sets: by callbacks, as in OACIS, and with asyncio."""
from __future__ import annotations

import inspect
import logging
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from .runs import ParameterSet
from .workspace import Workspace

if TYPE_CHECKING:
    import asyncio

Awaited = TypeVar("Awaited", ParameterSet, list[ParameterSet])


@dataclass(eq=False)
class Watch:
    sets: list[ParameterSet]
    needs_runs: bool
    fire: Callable[[], object] = lambda: None


class Lookout:
    """Asks the owner about any number of watches with one call."""

    def __init__(self, logger: logging.Logger | None = None) -> None:
        self._logger = logger or logging.getLogger("shoal")
        self._told: set[str] = set()
        self._goes_on = False

    def done_among(self, watches: list[Watch], seconds: float | None) -> list[Watch]:
        if empty := [watch for watch in watches if not watch.sets]:
            return empty
        workspace = watches[0].sets[0].workspace
        groups = [{"sets": [ps.id for ps in each.sets], "needs_runs": each.needs_runs} for each in watches]
        reply = (workspace._call_again if self._goes_on else workspace.call)(
            "await_sets", groups=groups, seconds=seconds)
        self._goes_on = True
        for trouble in set(reply["troubles"]) - self._told:
            self._logger.warning("Held up: %s", trouble)
        self._told.update(reply["troubles"])
        return [watches[index] for index in reply["done"]]


class Fiber(threading.Thread):
    """A thread that takes turns with the one that resumes it, so the two never run at once."""

    def __init__(self, watcher: OacisWatcher, function: Callable[[], object]) -> None:
        super().__init__(daemon=True)
        self.watcher, self._function = watcher, function
        self._its_turn, self._our_turn = threading.Semaphore(0), threading.Semaphore(0)
        self._error: BaseException | None = None

    def run(self) -> None:
        try:
            self._function()
        except BaseException as error:
            self._error = error
        self._our_turn.release()

    def resume(self) -> None:
        if self.ident:
            self._its_turn.release()
        else:
            self.start()
        self._our_turn.acquire()
        if self._error:
            raise self._error

    def suspend(self) -> None:
        self._our_turn.release()
        self._its_turn.acquire()


class OacisWatcher:
    """Calls back, once, when no run of a set is pending. `polling` is ignored: the owner says when."""

    def __init__(self, polling: float | None = None, logger: logging.Logger | None = None) -> None:
        self._logger = logger
        self._watches: dict[Watch, None] = {}  # A set that keeps its order.

    def watch_ps(self, ps: ParameterSet, callback: Callable[[ParameterSet], object]) -> None:
        """A set that has no runs is waited for until it has."""
        self._watches[Watch([ps], True, lambda: callback(ps))] = None

    def watch_all_ps(self, sets: Iterable[ParameterSet],
                     callback: Callable[[list[ParameterSet]], object]) -> None:
        listed = list(sets)
        self._watches[Watch(listed, False, lambda: callback(listed))] = None

    def do_async(self, function: Callable[[], object]) -> None:
        """Has `loop` call a plain function, in which `await_ps` and `await_all_ps` let the others go on."""
        if inspect.iscoroutinefunction(function):
            raise TypeError("do_async takes a plain function; a coroutine can `await shoal.completed(ps)`")
        self._watches[Watch([], False, Fiber(self, function).resume)] = None

    def loop(self) -> None:
        """Returns when nothing is left to watch. Callbacks may watch more."""
        lookout = Lookout(self._logger)
        while self._watches:
            touched: set[ParameterSet] = set()
            for watch in lookout.done_among(list(self._watches), 1):
                if touched.isdisjoint(watch.sets):  # An earlier callback may have given them more runs.
                    touched.update(watch.sets)
                    del self._watches[watch]
                    watch.fire()

    @classmethod
    def await_ps(cls, ps: ParameterSet) -> ParameterSet:
        cls._block([ps], True)
        return ps

    @classmethod
    def await_all_ps(cls, sets: Iterable[ParameterSet]) -> list[ParameterSet]:
        cls._block(listed := list(sets), False)
        return listed

    @classmethod
    def _block(cls, sets: list[ParameterSet], needs_runs: bool) -> None:
        if isinstance(fiber := threading.current_thread(), Fiber):
            fiber.watcher._watches[Watch(sets, needs_runs, fiber.resume)] = None
            fiber.suspend()
        else:
            watcher = cls()
            watcher._watches[Watch(sets, needs_runs)] = None
            watcher.loop()


class Waiters:
    """The coroutines of one event loop that wait on one workspace. They share a call, and so a thread."""

    active: dict[tuple[asyncio.AbstractEventLoop, Workspace], Waiters] = {}

    def __init__(self, loop: asyncio.AbstractEventLoop, workspace: Workspace) -> None:
        self.futures: dict[Watch, asyncio.Future[None]] = {}
        self._key = loop, workspace
        self._lookout = Lookout()
        self._task = loop.create_task(self._run())
        self._task.add_done_callback(lambda _: self._retire())

    def _retire(self) -> None:
        if self.active.get(self._key) is self:
            del self.active[self._key]
        for future in self.futures.values():
            future.cancel()

    async def _run(self) -> None:
        import asyncio
        while watches := [watch for watch, future in self.futures.items() if not future.done()]:
            if await self._settle(watches, 0.2) and len(watches) > 1:
                for watch in watches:
                    await self._settle([watch], None)  # Only those that cause the error get it.
            await asyncio.sleep(0)  # Those that were woken add their next watches.
        self._retire()

    async def _settle(self, watches: list[Watch], seconds: float | None) -> bool:
        """Returns whether the call failed."""
        import asyncio
        try:
            done = await asyncio.to_thread(self._lookout.done_among, watches, seconds)
        except Exception as error:
            future = self.futures.get(watches[0])
            if len(watches) == 1 and future and not future.done():
                future.set_exception(error)
            return True
        for watch in done:
            if (future := self.futures.get(watch)) and not future.done():
                future.set_result(None)
        return False


async def completed(sets: Awaited) -> Awaited:
    """Gives back a set, or a list of sets, once none of their runs is pending."""
    import asyncio
    given: ParameterSet | list[ParameterSet] = sets
    watch = Watch([given], True) if isinstance(given, ParameterSet) else Watch(list(given), False)
    if not watch.sets:
        return sets
    key = asyncio.get_running_loop(), watch.sets[0].workspace
    waiters = Waiters.active[key] = Waiters.active.get(key) or Waiters(*key)
    waiters.futures[watch] = key[0].create_future()
    try:
        await waiters.futures[watch]
    finally:
        del waiters.futures[watch]
    return sets
