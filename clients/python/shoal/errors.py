"""The exceptions. Each carries shoal's own message."""
from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .arrays import Array


class Error(Exception):
    """shoal could not do it."""


class InvalidInput(Error, ValueError):
    """The call was wrong, and trying again cannot help."""


class NotFound(InvalidInput, LookupError):
    """No record has that name or id."""


class NeedsConfirmation(InvalidInput):
    """The call would erase results. Repeat it with `confirmed=True`."""


class EvaluationError(Error):
    """Some points failed. `failures` has the cause for each row, and `outputs` has NaN in those rows."""

    outputs: Array
    failures: dict[int, str]


BY_TYPE = {each.__name__: each for each in (InvalidInput, NotFound, NeedsConfirmation)}
