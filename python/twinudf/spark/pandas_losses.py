"""What Spark's conversion to pandas loses, put back or else refused. It runs in Python workers.

pandas marks NULL with NaN, and so makes floats of integers that have a NULL among them. PyArrow
then reads every NaN as NULL.
"""

from __future__ import annotations

import pyarrow as pa
import pyarrow.compute as pc

from twinudf.catalogue import FUNCTIONS, Kind
from twinudf.compute.signatures import is_list
from twinudf.spark.worker import Compute

_CAUSE = "in SQL before Spark 4.1, values pass through pandas, which"


def refusing(name: str, compute: Compute, *arrays: pa.Array, device: str) -> pa.Array:
    """A function of the catalogue in SQL. It gives the other routes' answer, or an error."""
    fix = f"Leave those rows out, or call twinudf.functions.{name}."
    if Kind.LONG in FUNCTIONS[name].takes(0) and _has_gaps(arrays[0]):
        if (pc.max(pc.abs(arrays[0])).as_py() or 0) >= 2**53:
            raise ValueError(f"{name}: {_CAUSE} rounds large integers beside a NULL. {fix}")
        arrays = (arrays[0].cast(pa.int64()), *arrays[1:])
    if any(map(_has_gaps, arrays)):
        raise ValueError(f"{name}: {_CAUSE} cannot tell NaN from NULL. {fix}")
    result = compute(*arrays, device=device)
    if pa.types.is_struct(result.type) and result.null_count:
        raise ValueError(f"{name}: {_CAUSE} cannot hold a NULL struct. {fix}")
    _check_no_nan_inside(result, f"{name}: {_CAUSE} cannot return NaN in an array. {fix}")
    return result


def refusing_gaps(name: str, compute: Compute, *arrays: pa.Array, device: str) -> pa.Array:
    """A pair in SQL, on the GPU."""
    fix = "Leave those rows out, or call the pair on a DataFrame."
    if any(map(_has_gaps, arrays)):
        raise ValueError(f"{name}: {_CAUSE} cannot tell NaN from a NULL number. {fix}")
    result = compute(*arrays, device=device)
    _check_no_nan_inside(result, f"{name}: {_CAUSE} cannot return NaN in an array. {fix}")
    return result


def restored(name: str, compute: Compute, *arrays: pa.Array, device: str) -> pa.Array:
    """A pair on a DataFrame. Its arguments are followed by their texts, and then by their types."""
    count = len(arrays) // 3
    result = compute(*(_from_text(*arrays[at::count]) for at in range(count)), device=device)
    message = f"{name}: before Spark 4.1 a pair cannot return NaN in an array. Return None for it."
    _check_no_nan_inside(result, message)
    return result


def _from_text(array: pa.Array, text: pa.Array, kinds: pa.Array) -> pa.Array:
    if not _has_gaps(array):
        return array
    is_integer = kinds[0].as_py().rstrip(">").endswith("int")
    if not is_list(array.type):
        return text.cast(pa.string()).cast(pa.int64() if is_integer else array.type)
    numbers = [
        row and [_number(word, is_integer) for word in row[1:-1].split(", ") if word]
        for row in text.to_pylist()
    ]
    return pa.array(numbers, pa.list_(pa.int64()) if is_integer else array.type)


def _number(word: str, is_integer: bool) -> float | None:
    return None if word == "null" else int(word) if is_integer else float(word)


def _has_gaps(array: pa.Array) -> bool:
    """Whether it holds a missing float, which may have been NaN, or NULL among integers."""
    values = pc.list_flatten(array) if is_list(array.type) else array
    return bool(pa.types.is_floating(values.type) and values.null_count)


def _check_no_nan_inside(result: pa.Array, message: str) -> None:
    values = pc.list_flatten(result) if is_list(result.type) else pa.nulls(0)
    if pa.types.is_floating(values.type) and pc.any(pc.is_nan(values)).as_py():
        raise ValueError(message)
