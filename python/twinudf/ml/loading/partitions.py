"""Columns that stand only in folder names, as Spark's `partitionBy` leaves them: `day=3`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import unquote

import pyarrow as pa

_FOLDER = re.compile(r"([^/=]+)=([^/]*)/")
_NULL = "__HIVE_DEFAULT_PARTITION__"


def columns(paths: Sequence[str]) -> dict[str, pa.Array]:
    """Those of numbers or booleans, with a value for each path under the loader's folder."""
    found = [{unquote(n): unquote(x) for n, x in _FOLDER.findall(path)} for path in paths]
    typed = {}
    for name in dict.fromkeys(name for values in found for name in values):
        texts = [values.get(name, _NULL) for values in found]
        column = pa.array([None if text == _NULL else text for text in texts], pa.string())
        for kind in (pa.int64(), pa.float64(), pa.bool_()) * (column.null_count < len(column)):
            with suppress(pa.ArrowInvalid):
                typed[name] = column.cast(kind)
                break
    return typed
