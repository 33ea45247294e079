"""The columns of users' tables, and results back in the kind of table that came in."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from twinudf.interop.containers import nullable_integers
from twinudf.interop.libraries import is_spark_frame, library_of


def column_names(table: Any) -> list[Any] | None:
    """Of a data frame, a PyArrow table or a dict of columns. None for anything else, which
    includes a lazy frame of Polars."""
    if isinstance(table, pa.Table | pa.RecordBatch):
        return list(table.column_names)
    if isinstance(table, Mapping):
        return list(table)
    is_in_memory = hasattr(table, "__len__") and hasattr(type(table), "columns")
    return list(table.columns) if is_in_memory or is_spark_frame(table) else None


def table_like(model: Any, table: pa.Table) -> Any:
    """As a frame of pandas or Polars, if `model` is one."""
    if library_of(model) == "pandas":
        return to_pandas(table)
    return sys.modules["polars"].from_arrow(table) if library_of(model) == "polars" else table


def to_pandas(table: pa.Table, index: Any = None) -> Any:
    """Integers with a NULL stay integers."""
    frame = table.to_pandas()
    for name, column in zip(table.column_names, table, strict=True):
        if pa.types.is_integer(column.type) and column.null_count:
            frame[name] = nullable_integers(column)
    return frame if index is None else frame.set_axis(index)
