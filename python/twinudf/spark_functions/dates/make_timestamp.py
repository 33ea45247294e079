from __future__ import annotations

from decimal import Decimal

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates.timedeltas import MINUTE, SECOND
from twinudf.compiler.library.decimals import storage
from twinudf.spark_functions.dates import gregorian, zones
from twinudf.spark_functions.dates.errors import invalid
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces

_LEFT_TO_SPARK = "a time zone that is a column, and a date in the place of its fields"


@replaces(
    "MakeTimestamp",
    examples={
        name: f"{name}(n, n, n, n, n, m)" for name in ("make_timestamp", "make_timestamp_ltz")
    },
    left_to_spark=_LEFT_TO_SPARK,
)
@replaces(
    "MakeTimestamp",
    examples={
        name: f"{name}(n, n, n, n, n, m)"
        for name in ("try_make_timestamp", "try_make_timestamp_ltz")
    },
    left_to_spark=_LEFT_TO_SPARK,
    since="4.0",
)
def make_timestamp(expression: Expression) -> RowFunction | None:
    if expression.type.name != "timestamp":
        return None
    for argument in expression.arguments[6:]:
        argument.constant("a time zone")
    zone, fails = zones.of(expression), expression.fields["failOnError"]

    def row(
        year: int, month: int, day: int, hour: int, minute: int, seconds: Decimal, name: str = ""
    ) -> int | None:
        micros = _microseconds(seconds)
        is_time = gregorian.is_time(hour, minute, 0) and 0 <= micros <= MINUTE
        if not is_time or not gregorian.is_date(year, month, day):
            return invalid(fails)
        number = gregorian.day_number(year, month, day)
        local = gregorian.second_number(number, hour, minute, micros // SECOND)
        return gregorian.timestamp(zones.instant_of(zone, local), micros % SECOND)

    return row


def _microseconds(seconds: Decimal) -> int:
    """Spark cuts the seconds to 32 bits in generated code, and the microseconds elsewhere."""
    size: int = storage.coefficient_at(seconds, -6)
    micros = -size if storage.is_negative(seconds) else size
    if size >= 2**31 * SECOND or (size > MINUTE and micros & 0xFFFFFFFF <= MINUTE):
        raise p.HandOver("the seconds of a timestamp overflow")
    return micros
