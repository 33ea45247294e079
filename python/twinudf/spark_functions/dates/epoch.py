"""Dates and timestamps as counts since 1970, which is how they are stored."""

from __future__ import annotations

from twinudf.compiler.library.dates.timedeltas import SECOND, floor
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces

_UNITS = {"UnixSeconds": SECOND, "UnixMillis": 1000}


@replaces("UnixDate", examples={"unix_date": "unix_date(d)"})
@replaces("DateFromUnixDate", examples={"date_from_unix_date": "date_from_unix_date(n)"})
@replaces("UnixSeconds", examples={"unix_seconds": "unix_seconds(ts)"})
@replaces("UnixMillis", examples={"unix_millis": "unix_millis(ts)"})
@replaces("UnixMicros", examples={"unix_micros": "unix_micros(ts)"})
def since_1970(expression: Expression) -> RowFunction:
    unit = _UNITS.get(expression.name, 1)

    def row(stored: int) -> int:
        return floor(stored, unit)

    return row
