"""The units of `timestampadd` and `timestampdiff`."""

from __future__ import annotations

from twinudf.compiler.library.dates.timedeltas import HOUR, MINUTE, SECOND
from twinudf.spark_functions.expression import Expression, UnsupportedArguments

_UNITS = {
    "MICROSECOND": ("microseconds", 1),
    "MILLISECOND": ("microseconds", 1000),
    "SECOND": ("microseconds", SECOND),
    "MINUTE": ("microseconds", MINUTE),
    "HOUR": ("microseconds", HOUR),
    "DAY": ("days", 1),
    "WEEK": ("days", 7),
    "MONTH": ("months", 1),
    "QUARTER": ("months", 3),
    "YEAR": ("months", 12),
}


def unit_of(expression: Expression) -> tuple[str, int]:
    """What it is counted in, and how many of those it has."""
    if any(argument.type.name == "timestamp_ntz" for argument in expression.arguments):
        raise UnsupportedArguments("timestamp_ntz")
    name = expression.fields["unit"].upper()
    name = "DAY" if (expression.name, name) == ("TimestampAdd", "DAYOFYEAR") else name
    if name not in _UNITS:
        raise UnsupportedArguments("a unit that Spark rejects")
    return _UNITS[name]
