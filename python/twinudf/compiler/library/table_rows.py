"""From what a table function's `eval` gives to a list of its rows."""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline

_MOST_ROWS = 50_000
"""io.twinudf.udf.LongTables knows it too."""


@inline
def pickled(found: Any) -> list[Any]:
    """Spark copies a dict or an object as it is yielded, and `eval` may change it afterwards."""
    rows: list[Any] = []
    if found is not None:
        for row in found:
            if row is not None and not isinstance(row, tuple):
                p.refuse("a row that is not a tuple", "Yield a tuple, such as `(value,)`.")
            rows.append(row)
    return rows


@inline
def through_arrow(found: Any) -> list[Any]:
    """Python's rows stay off the JVM's heap, so it gets any table that might fill that."""
    rows: list[Any] = []
    if found is not None:
        for row in found:
            if len(rows) == _MOST_ROWS:
                raise p.HandOver("one call of eval yields over 50,000 rows")
            if not isinstance(row, tuple):
                p.refuse("a row that is not a tuple", "Yield a tuple, such as `(value,)`.")
            rows.append(row)
    return rows
