"""Runs the user's own function on host columns, row by row."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa

from twinudf.compute.rows import types
from twinudf.compute.rows.adapter import adapted
from twinudf.compute.rows.plans import Call
from twinudf.interop import containers

_ROWS_AT_ONCE = 1 << 16
"""Python's objects are many times the size of the columns."""


def evaluate(call: Call, columns: Sequence[pa.Array | pa.ChunkedArray]) -> pa.ChunkedArray:
    table = pa.table({str(at): column for at, column in enumerate(columns)})
    batches = (map(_values, batch.columns) for batch in table.to_batches(_ROWS_AT_ONCE))
    return _results(call, table.schema.types, batches)


def of_objects(
    call: Call, columns: Sequence[tuple[pa.ChunkedArray, list[Any] | None]]
) -> pa.ChunkedArray:
    """For columns as `objects.column_of` gives them."""
    values = (
        held or [value for chunk in column.chunks for value in _values(chunk)]
        for column, held in columns
    )
    return _results(call, [column.type for column, _ in columns], [values])


def _results(
    call: Call, given: Sequence[pa.DataType], batches: Iterable[Iterable[list[Any]]]
) -> pa.ChunkedArray:
    row = adapted(call.function, call.result, given, skip_nulls=call.skip_nulls)
    pieces = (list(map(row, *batch)) for batch in batches)
    if call.result is None:
        return _inferred(call, [value for piece in pieces for value in piece])
    layout = types.stored(call.result)
    chunks = [chunk for piece in pieces for chunk in _chunked(pa.array(piece, layout)).chunks]
    return pa.chunked_array([chunk.view(call.result) for chunk in chunks], call.result)


def _inferred(call: Call, values: list[Any]) -> pa.ChunkedArray:
    """A tuple or a dataclass is a struct, as it is when the compiler infers the type."""
    values = list(map(_without_dataclasses, values))
    present = [value for value in values if value is not None]
    try:
        shapes = {len(value) if isinstance(value, tuple) else 0 for value in present}
        if len(shapes) != 1 or shapes == {0}:
            return _chunked(pa.array(values))
        fields = [pa.array(field).type for field in zip(*present, strict=True)]
        names = getattr(present[0], "_fields", [f"_{at + 1}" for at in range(len(fields))])
        return _chunked(pa.array(values, pa.struct(list(zip(names, fields, strict=True)))))
    except (pa.ArrowException, OverflowError) as error:
        found = " and ".join(sorted({type(value).__name__ for value in present}))
        raise TypeError(
            f"{call.name} returns {found}, and no one column holds its values."
        ) from error


def _without_dataclasses(value: Any) -> Any:
    if type(value) is list:
        return list(map(_without_dataclasses, value))
    is_one = hasattr(type(value), "__dataclass_fields__")
    return dataclasses.asdict(value) if is_one else value


def _chunked(array: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _values(array: pa.Array) -> list[Any]:
    array = containers.with_valid_utf8(array)
    if types.is_time(array.type) and array.type.unit == "ns":
        is_moment = pa.types.is_timestamp(array.type)
        with suppress(pa.ArrowInvalid):  # only pandas' own classes hold nanoseconds
            array = array.cast(
                pa.timestamp("us", array.type.tz) if is_moment else pa.duration("us")
            )
    values: list[Any] = array.to_pylist()
    return values
