from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates.timedeltas import DAY, floor, rest
from twinudf.spark_functions.dates import gregorian, units, zones
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "TimestampDiff", examples={"timestampdiff": "timestampdiff(DAY, ts, timestamp_seconds(l))"}
)
def timestampdiff(expression: Expression) -> RowFunction:
    """Spark counts whole units between the local times, even for hours."""
    (counted_in, size), zone = units.unit_of(expression), zones.of(expression)
    size *= DAY if counted_in == "days" else 1

    def row(start: int, end: int) -> int:
        start, end = zones.local_microseconds(zone, start), zones.local_microseconds(zone, end)
        return (
            _months(start, end) if counted_in == "months" else p.checked_sub(end, start)
        ) // size

    return row


def _months(start: int, end: int) -> int:
    first, last = floor(start, DAY), floor(end, DAY)
    later_in_the_day = rest(end, DAY) - rest(start, DAY)
    if last > first and later_in_the_day < 0:
        last -= 1
    elif last < first and later_in_the_day > 0:
        last += 1
    return (_in_months_of_32(last) - _in_months_of_32(first)) // 32


def _in_months_of_32(day: int) -> int:
    year, month, day_of_month = gregorian.year_month_day(day)
    return (12 * year + month) * 32 + day_of_month
