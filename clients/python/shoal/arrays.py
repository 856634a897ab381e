"""Whatever needs NumPy or pandas, which are imported only when they are used."""
from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, TypeAlias

from .errors import InvalidInput

if TYPE_CHECKING:
    import numpy
    import numpy.typing
    import pandas

    Array: TypeAlias = numpy.typing.NDArray[numpy.float64]


def from_bytes(data: bytearray) -> Array:
    import numpy
    return numpy.frombuffer(data)


def real_numbers(value: object, what: str) -> Array:
    """NumPy alone would turn None into NaN, drop an imaginary part, and uncover what is masked."""
    import numpy
    array = numpy.asarray(value)
    if array.dtype.kind not in "fiub":
        raise InvalidInput(f"{what} must be real numbers, not {value!r:.80}")
    if isinstance(value, numpy.ma.MaskedArray):
        return numpy.where(value.mask, numpy.nan, array.astype(float))
    return array.astype(float, copy=False)


def data_frame(columns: list[dict[str, Any]], data: bytearray) -> pandas.DataFrame:
    import numpy
    import pandas
    table, rest = {}, memoryview(data)
    for column in columns:
        part, rest = rest[:column["size"]], rest[column["size"]:]
        if column["type"] == "json":
            # Without a type, pandas would round large integers that stand beside a missing value.
            values = pandas.Series(json.loads(str(part, errors="replace")), dtype=object)
            is_plain = pandas.api.types.infer_dtype(values) in ("string", "boolean")
            table[column["name"]] = values.infer_objects() if is_plain else values
        else:
            table[column["name"]] = numpy.frombuffer(part, column["type"])
    return pandas.DataFrame(table)
