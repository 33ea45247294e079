from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates.timedeltas import SECOND, floor, rest
from twinudf.spark_functions.dates import gregorian, units, zones
from twinudf.spark_functions.dates.gregorian import SECONDS_A_DAY
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces("TimestampAdd", examples={"timestampadd": "timestampadd(MONTH, n, ts)"})
def timestampadd(expression: Expression) -> RowFunction:
    (counted_in, size), zone = units.unit_of(expression), zones.of(expression)

    def elapsed(quantity: int, timestamp: int) -> int:
        return p.checked_add(timestamp, p.checked_mul(quantity, size))

    def on_the_calendar(quantity: int, timestamp: int) -> int:
        if not -(2**31) <= quantity < 2**31:
            raise p.HandOver("a timestamp is out of range")
        instant = floor(timestamp, SECOND)
        offset = zones.offset_at(zone, instant)
        days = quantity * size
        if counted_in == "months":
            day = floor(instant + offset, SECONDS_A_DAY)
            days = gregorian.plus_months(day, quantity * size) - day
        moved = zones.instant_preferring(zone, instant + offset + days * SECONDS_A_DAY, offset)
        return gregorian.timestamp(moved, rest(timestamp, SECOND))

    return elapsed if counted_in == "microseconds" else on_the_calendar
