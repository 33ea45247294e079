from __future__ import annotations

from typing import Any

from twinudf.spark_functions.arrays import lambdas
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "ZipWith",
    examples={"zip_with": "zip_with(a, v, (x, y) -> x * y)"},
    left_to_spark=lambdas.LEFT_TO_SPARK,
)
def zip_with(expression: Expression) -> RowFunction:
    merge = lambdas.compiled(expression.arguments[2])

    def row(left: list[Any], right: list[Any], columns: Any) -> list[Any]:
        merged = []
        for at in range(max(len(left), len(right))):
            pair = left[at] if at < len(left) else None, right[at] if at < len(right) else None
            merged.append(merge(columns, pair))
        return merged

    return row
