from __future__ import annotations

from twinudf.spark_functions.dates import gregorian
from twinudf.spark_functions.dates.errors import invalid
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces("MakeDate", examples={"make_date": "make_date(n, n, n)"})
def make_date(expression: Expression) -> RowFunction:
    fails = expression.fields["failOnError"]

    def row(year: int, month: int, day: int) -> int | None:
        is_valid = gregorian.is_date(year, month, day)
        return gregorian.day_number(year, month, day) if is_valid else invalid(fails)

    return row
