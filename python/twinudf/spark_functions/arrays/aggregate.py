from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.arrays import lambdas
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "ArrayAggregate",
    examples={
        "aggregate": "aggregate(a, 0, (sum, x) -> sum * 2 + x)",
        "reduce": "reduce(a, 1, (all, x) -> all * x, all -> -all)",
    },
    left_to_spark=lambdas.LEFT_TO_SPARK,
    takes_nulls=True,
)
def aggregate(expression: Expression) -> RowFunction:
    merge, finish = map(lambdas.compiled, expression.arguments[2:])
    is_struct = expression.arguments[1].type.name == "struct"

    def row(items: Any, start: Any, columns: Any, _: Any) -> Any:
        if items is None:
            return None
        # A lambda makes a struct as a plain tuple, and the two must be of one type.
        state = (
            p.map_tuple(lambda field: field, start) if is_struct and start is not None else start
        )
        for item in items:
            state = merge(columns, (state, item))
        return finish(columns, (state,))

    return row
