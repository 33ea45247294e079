from __future__ import annotations

from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces

_LARGEST = 20  # whose factorial fits 64 bits


@replaces("Factorial", examples={"factorial": "factorial(n)"})
def factorial(expression: Expression) -> RowFunction:
    def row(n: int) -> int | None:
        if not 0 <= n <= _LARGEST:
            return None
        product = 1
        for factor in range(2, n + 1):
            product *= factor
        return product

    return row
