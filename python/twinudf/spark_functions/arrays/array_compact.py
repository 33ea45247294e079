from __future__ import annotations

from typing import Any

from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "KnownNotContainsNull(ArrayFilter)", examples={"array_compact": "array_compact(a)"}, since="4.0"
)
def array_compact(expression: Expression) -> RowFunction | None:
    """Before Spark 4 it is a plain `filter`, which the plugin runs."""
    test = expression.arguments[1].children[0]
    if [node.name for node in test.walk()] != ["IsNotNull", "NamedLambdaVariable"]:
        return None

    def row(items: list[Any], _: Any) -> list[Any]:
        return [item for item in items if item is not None]

    return row
