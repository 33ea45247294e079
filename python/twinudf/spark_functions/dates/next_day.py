from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.dates import gregorian
from twinudf.spark_functions.dates.errors import invalid
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces

_WEEKDAYS = {
    name[:size].upper(): number
    for number, name in enumerate(gregorian.WEEKDAYS)
    for size in (2, 3, None)
}
_FARTHEST = 2**31 - 8


@replaces("NextDay", examples={"next_day": "next_day(d, 'Mon')"})
def next_day(expression: Expression) -> RowFunction:
    fails, given = expression.fields["failOnError"], expression.arguments[1]
    known = _WEEKDAYS.get(str(given.value).upper(), -1) if given.is_constant else None

    def row(day: int, name: str) -> int | None:
        wanted = _WEEKDAYS.get(name.upper(), -1) if known is None else known
        if wanted < 0:
            return invalid(fails)
        if not -_FARTHEST < day < _FARTHEST:
            raise p.HandOver("a date is at the end of its range, where Spark wraps around")
        return day + 7 - gregorian.weekday(day - wanted)

    return row
