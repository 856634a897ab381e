"""Python functions as UM-Bridge models. The server is shoal's own, in a child process that calls back."""
from __future__ import annotations

import inspect
import logging
import operator
import os
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import arrays
from .errors import Error, InvalidInput
from .pipe import Channel, Pipe

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    Function = Callable[..., ArrayLike]

Sizes = int | Sequence[int]


@dataclass(frozen=True)
class Model:
    """`function(x, **config)` takes one array of all inputs, and gives all outputs.

    `inputs` and `outputs` are each a size, the sizes of several vectors, or a function of the config that
    gives those. With J as the Jacobian, `gradient(x, sens)` is sens·J, `jacobian(x, vec)` is J·vec, and
    `hessian(x, sens, vec)` is the Hessian of sens·function applied to vec.
    """

    function: Function
    inputs: Sizes | Callable[..., Sizes]
    outputs: Sizes | Callable[..., Sizes]
    name: str = "forward"
    gradient: Function | None = None
    jacobian: Function | None = None
    hessian: Function | None = None

    def _operations(self) -> dict[str, Function]:
        named = {key: vars(self)[key] for key in ("gradient", "jacobian", "hessian") if vars(self)[key]}
        return {"evaluate": vars(self)["function"], **named}

    def _sizes(self, config: dict[str, Any]) -> dict[str, list[int]]:
        with suppress(ValueError):  # Functions in C may have no signature.
            try:
                inspect.signature(self._operations()["evaluate"]).bind_partial(None, **config)
            except TypeError as error:
                raise TypeError(f"the config does not fit the function: {error}") from None
        return {key: listed(sizes(**config) if callable(sizes) else sizes)
                for key, sizes in (("inputs", self.inputs), ("outputs", self.outputs))}


def listed(sizes: Sizes) -> list[int]:
    counts = [operator.index(size) for size in (sizes if isinstance(sizes, Iterable) else [sizes])]
    if any(count < 0 for count in counts):
        raise InvalidInput(f"a size cannot be negative: {sizes}")
    return counts


class Server:
    """Serves models at `url` until it is closed. In a `with` block, a thread does the solves.

    Port 0 is any free one. Only you may connect, unless `listen` or `allow` say otherwise.
    """

    def __init__(self, *models: Model, port: int | str = 0, listen: str = "",
                 allow: Sequence[str] = ()) -> None:
        self._models = {model.name: model for model in models}
        if not models or len(self._models) < len(models):
            raise InvalidInput("give at least one model, and each a name of its own")
        for sizes in (each for model in models for each in (model.inputs, model.outputs)):
            if not callable(sizes):
                listed(sizes)
        self._operations = {model.name: model._operations() for model in models}
        self._has_failed = False
        arrays.from_bytes(bytearray())  # Without NumPy, fail now.

        questions = Channel()
        with questions.far_end as end:
            self._pipe = Pipe(passed=[end.fileno()])
            described = [{"name": name, "operations": list(each)} for name, each in self._operations.items()]
            request = {"models": described, "port": port, "listen": listen, "allow": allow,
                       "questions": end.fileno()}
            threading.Thread(target=self._answer_questions, args=[questions], daemon=True).start()
            try:
                self.url: str = self._pipe.call({"call": "serve", "request": request})[0]["url"]
            except Error:
                self._pipe.close()
                raise

    def __enter__(self) -> Server:
        threading.Thread(target=self.run, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._pipe.close()

    def run(self) -> None:
        """Does the solves in this thread, until the server has ended."""
        try:
            self._answer(self._pipe.channel, self._solve)
        finally:
            self.close()

    def _answer_questions(self, channel: Channel) -> None:
        self._answer(channel, self._describe)
        channel.close()

    @staticmethod
    def _answer(channel: Channel, work: Callable[[Any, bytearray], tuple[dict[str, Any], bytes]]) -> None:
        with suppress(EOFError, OSError, ValueError):  # The channel was closed.
            while True:
                channel.send(*work(*channel.receive()))

    def _describe(self, call: Any, _: bytearray) -> tuple[dict[str, Any], bytes]:
        try:
            return self._models[call["model"]]._sizes(call["config"]), b""
        except Exception as error:
            return {"error": {"type": "InvalidInput", "message": f"{type(error).__name__}: {error}"}}, b""

    def _solve(self, call: Any, data: bytearray) -> tuple[dict[str, Any], bytes]:
        numbers, cuts = arrays.from_bytes(data), call["cuts"]
        arguments = [numbers[start:end] for start, end in zip([0, *cuts], [*cuts, None])]
        kind = "InvalidInput"
        try:
            result = self._operations[call["model"]][call["call"]](*arguments, **call["config"])
            kind = "ModelFailed"
            return {}, arrays.real_numbers(result, "the function's result").tobytes()
        except InvalidInput as error:
            return {"error": {"type": kind, "message": str(error)}}, b""
        except (Exception, SystemExit) as error:
            # In the background, sys.exit() would end the thread alone, and fail every later point.
            if isinstance(error, SystemExit) and threading.current_thread() is threading.main_thread():
                raise
            if not self._has_failed:
                logging.getLogger("shoal").exception("The model failed. Only clients see later failures.")
            self._has_failed = True
            return {"error": {"type": "ModelFailed", "message": f"{type(error).__name__}: {error}"}}, b""


def serve(*models: Model, port: int | None = None, listen: str = "", allow: Sequence[str] = ()) -> None:
    """Serves the models on `port`, else $PORT, else 4242, until Ctrl-C. This thread does the solves."""
    server = Server(*models, port=(os.environ.get("PORT") or 4242) if port is None else port, listen=listen,
                    allow=allow)
    print(f"Serving at {server.url}", file=sys.stderr, flush=True)
    with suppress(KeyboardInterrupt):
        server.run()
        raise Error("the server's process has ended")
