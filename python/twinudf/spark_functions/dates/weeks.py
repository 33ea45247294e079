"""The weeks of ISO 8601, each of which belongs to the year of its Thursday."""

from __future__ import annotations

from twinudf.spark_functions.dates import gregorian
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


def _thursday(day: int) -> int:
    return day - gregorian.weekday(day) + 3


@replaces("WeekOfYear", examples={"weekofyear": "weekofyear(d)"})
def weekofyear(expression: Expression) -> RowFunction:
    def row(day: int) -> int:
        thursday = _thursday(day)
        year, _, _ = gregorian.year_month_day(thursday)
        return (thursday - gregorian.day_number(year, 1, 1)) // 7 + 1

    return row


@replaces("YearOfWeek", examples={"extract": "extract(YEAROFWEEK FROM d)"})
def year_of_week(expression: Expression) -> RowFunction:
    def row(day: int) -> int:
        return gregorian.year_month_day(_thursday(day))[0]

    return row
