from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "Elt",
    examples={"elt": "elt(n, s, t)"},
    left_to_spark="a choice that is neither a column nor a constant",
    takes_nulls=True,
)
def elt(expression: Expression) -> RowFunction:
    fails = expression.fields["failOnError"]

    def row(number: int | None, *choices: Any) -> Any:
        if number is None:
            return None
        for choice in p.unrolled(choices):
            if number == 1:
                return choice
            number -= 1
        if fails:
            raise p.HandOver("elt has no argument of that number")
        return None

    return row
