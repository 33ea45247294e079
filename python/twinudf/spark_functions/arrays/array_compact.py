from __future__ import annotations

from typing import Any

from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces("KnownNotContainsNull", examples={"array_compact": "array_compact(a)"}, since="4.0")
def array_compact(expression: Expression) -> RowFunction:
    """The plugin runs its `filter`, and lacks only the mark that Spark 4 puts around that."""

    def row(items: list[Any]) -> list[Any]:
        return [item for item in items if item is not None]

    return row
