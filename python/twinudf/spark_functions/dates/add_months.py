from __future__ import annotations

from twinudf.spark_functions.dates import gregorian
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces("AddMonths", examples={"add_months": "add_months(d, n)"})
def add_months(expression: Expression) -> RowFunction:
    def row(day: int, months: int) -> int:
        return gregorian.plus_months(day, months)

    return row
