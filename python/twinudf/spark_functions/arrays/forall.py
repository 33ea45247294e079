from __future__ import annotations

from typing import Any

from twinudf.spark_functions.arrays import lambdas
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "ArrayForAll", examples={"forall": "forall(a, x -> x > n)"}, left_to_spark=lambdas.LEFT_TO_SPARK
)
def forall(expression: Expression) -> RowFunction:
    test = lambdas.compiled(expression.arguments[1])

    def row(items: list[Any], columns: Any) -> bool | None:
        is_unknown = False
        for item in items:
            holds = test(columns, (item,))
            if holds is None:
                is_unknown = True
            elif not holds:
                return False
        return None if is_unknown else True

    return row
