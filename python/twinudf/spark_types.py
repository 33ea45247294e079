"""Spark's plain types: their names in its JSON and in its SQL, and their types in Arrow.

Everywhere else a type goes by its name in JSON. Only `arrow_types` needs PyArrow.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa

# The name in JSON, the name in SQL, and PyArrow's alias.
_PLAIN = (
    ("boolean", "boolean", "bool"),
    ("byte", "tinyint", "int8"),
    ("short", "smallint", "int16"),
    ("integer", "int", "int32"),
    ("long", "bigint", "int64"),
    ("float", "float", "float32"),
    ("double", "double", "float64"),
    ("string", "string", "string"),
    ("binary", "binary", "binary"),
    ("date", "date", "date32"),
    ("timestamp", "timestamp", "timestamp[us]"),
    ("timestamp_ntz", "timestamp_ntz", "timestamp[us]"),
    ("void", "void", "null"),
)

SQL_NAMES = {name: sql for name, sql, _ in _PLAIN}
BY_SQL_NAME = {sql: name for name, sql, _ in _PLAIN} | {
    "real": "float",
    "timestamp_ltz": "timestamp",
}
INTEGER_BITS = {name: int(arrow[3:]) for name, _, arrow in _PLAIN if arrow.startswith("int")}
"""The integer types, and the width of each."""
DATETIME_TYPES = tuple(name for name, _, arrow in _PLAIN if arrow.startswith(("date", "timestamp")))
"""The types of dates and times."""


@cache
def arrow_types() -> dict[str, pa.DataType]:
    import pyarrow as pa

    found = {name: pa.type_for_alias(arrow) for name, _, arrow in _PLAIN}
    return found | {"timestamp": pa.timestamp("us", "UTC")}
