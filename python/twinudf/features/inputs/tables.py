"""Tables that a user hands over: a Spark DataFrame, or one in memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.features import arrays, datatypes
from twinudf.features.datatypes import Type
from twinudf.features.schema import check_present
from twinudf.features.storage.tables import Pending, Table
from twinudf.interop.containers import to_chunks
from twinudf.interop.libraries import is_spark_frame, library_of
from twinudf.interop.tables import column_names


def names_of(data: Any) -> list[Any]:
    is_taken = isinstance(data, Mapping) or library_of(data) in ("pandas", "polars", "pyarrow")
    if (is_taken or is_spark_frame(data)) and (names := column_names(data)) is not None:
        return names
    raise TypeError(
        "Expected a Spark, pandas or Polars DataFrame, a PyArrow table or a dict of columns, "
        f"got {type(data).__name__}."
    )


def column_of(data: Any, name: str) -> tuple[pa.ChunkedArray, Type]:
    """Of a table in memory, as it is, and the type that Spark would hold it in."""
    what = f"The column {name!r}"
    given = data[name]
    if isinstance(given, list | tuple) and any(isinstance(value, str) for value in given):
        given = [None if _is_missing(value) else value for value in given]
    column = to_chunks(given, what)
    return column, datatypes.from_arrow(column.type, what)


def _is_missing(value: object) -> bool:
    """As pandas leaves it among strings."""
    return type(value).__name__ == "NAType" or (isinstance(value, float) and value != value)


def keyed_table(
    data: Any, keys: Sequence[str], values: Sequence[str], what: str, *, distinct: bool
) -> Table:
    """With its values as v0, v1 and so on, and no row that has a NULL key."""
    names = [*keys, *values]
    check_present(names, names_of(data), what)
    if is_spark_frame(data):
        from twinudf.features.inputs import frames

        kinds = list(frames.types_of(data, names).values())
    else:
        columns, kinds = map(list, zip(*(column_of(data, name) for name in names), strict=True))
    for position, (name, kind) in enumerate(zip(names, kinds, strict=True)):
        if kind == pa.null() or (position < len(keys) and not datatypes.is_key(kind)):
            raise TypeError(f"{what} cannot use {name!r}, a {datatypes.sql_name(kind)}. Cast it.")
    types = {f"k{i}": datatypes.key_type(kind) for i, kind in enumerate(kinds[: len(keys)])}
    types |= {f"v{i}": kind for i, kind in enumerate(kinds[len(keys) :])}
    if is_spark_frame(data):
        frame = frames.keyed(data, names, kinds[: len(keys)], list(types))
        return Table(types, Pending(frame.distinct() if distinct else frame, what))

    plain = [c.cast(kind).combine_chunks() for c, kind in zip(columns, kinds, strict=True)]
    plain[: len(keys)] = map(arrays.key, plain[: len(keys)])
    rows = pa.table(plain, list(types))
    rows = rows.filter(~np.any([arrays.nulls(key) for key in plain[: len(keys)]], axis=0))
    if distinct:
        rows = rows.take(list({repr(row): i for i, row in enumerate(rows.to_pylist())}.values()))
    table = Table(types, rows)
    table.check_unique(what)
    return table
