"""Evaluating many points on a UM-Bridge server or balancer."""
from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import arrays
from .errors import EvaluationError, InvalidInput
from .pipe import Pipes

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_pipes = Pipes()


def evaluate(url: str, points: ArrayLike, model: str = "forward",
             config: Mapping[str, Any] = {}) -> arrays.Array:
    """The model's outputs for each row of `points`, or for one point. A row fills the inputs in order.

    The points travel in batches, which a balancer spreads over its servers. If some fail, the others are
    still evaluated, and then EvaluationError is raised.
    """
    table = arrays.real_numbers(points, "the points")
    if table.ndim not in (1, 2):
        raise InvalidInput(f"the points must be the rows of a table, not of the shape {table.shape}")
    rows = len(table) if table.ndim == 2 else 1
    request = {"url": url, "model": model, "config": config, "rows": rows}
    reply, data = _pipes.call({"call": "evaluate", "request": request}, table.tobytes())
    outputs = arrays.from_bytes(data).reshape(*table.shape[:-1], sum(reply["outputs"]))
    if not reply["failures"]:
        return outputs
    failures = {each["row"]: f"{each['type']}: {each['message']}" for each in reply["failures"]}
    first = min(failures)
    error = EvaluationError(f"{len(failures)} of {rows} points failed; row {first}: {failures[first]}")
    error.outputs, error.failures = outputs, failures
    raise error
