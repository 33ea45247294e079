from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.dates import gregorian
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces("DayName", examples={"dayname": "dayname(d)"}, since="4.0")
def dayname(expression: Expression) -> RowFunction:
    def row(day: int) -> Any:
        return p.entry(gregorian.SHORT_WEEKDAYS, gregorian.weekday(day))

    return row


@replaces("MonthName", examples={"monthname": "monthname(d)"}, since="4.0")
def monthname(expression: Expression) -> RowFunction:
    def row(day: int) -> Any:
        return p.entry(gregorian.SHORT_MONTHS, gregorian.year_month_day(day)[1] - 1)

    return row
