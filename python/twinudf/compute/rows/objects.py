"""Columns of Python's own objects, which a function must get as they are."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.interop import containers, libraries

_SEQUENCES = (list, tuple, set)
_PLAIN = {np.float64: float, np.int64: int, np.str_: str, np.bool_: bool}


def column_of(given: Any, what: str) -> tuple[pa.ChunkedArray, list[Any] | None]:
    """With its values too, if Arrow has had to change some of them to hold all in one type."""
    column = containers.to_chunks(given, what)
    is_series = libraries.library_of(given) == "pandas"
    if not isinstance(given, list | tuple):
        is_held = is_series or isinstance(given, np.ndarray)
        if not is_held or given.dtype != object or given.ndim != 1:
            return column, None
    if column.type in (pa.string(), pa.large_string()):  # which holds nothing else
        return column, None
    values = given.where(given.notna(), None).tolist() if is_series else list(given)
    if is_series and column.type.num_fields:  # PyArrow takes a NaN inside a value for NULL too
        with suppress(pa.ArrowException):  # it holds pandas' NA or NaT
            column = pa.chunked_array([pa.array(values)])
    return column, values if _are_mixed(values) else None


def _are_mixed(values: Iterable[Any]) -> bool:
    present = [value for value in values if value is not None]
    classes = {_PLAIN.get(kind, kind) for kind in set(map(type, present))}
    if classes == {np.ndarray}:
        return len({array.dtype.kind for array in present if array.size}) > 1
    if classes == {dict}:
        keys = {tuple(value) for value in present}
        return len(keys) > 1 or any(_are_mixed(one[key] for one in present) for key in keys.pop())
    if classes and classes <= {*_SEQUENCES, np.ndarray}:
        return _are_mixed(chain.from_iterable(present))
    return len(classes) > 1
