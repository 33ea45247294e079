"""The rest of `calendar`. Names are those of the C locale, which Spark's workers have."""

from __future__ import annotations

import calendar
import operator
from typing import Any, TypeAlias

from twinudf.compiler.library import arithmetic
from twinudf.compiler.library.dates import days, strftime
from twinudf.compiler.library.dates.timedeltas import floor
from twinudf.compiler.library.registry import folded, implements

CalendarNames: TypeAlias = Any
"""`month_name`, `month_abbr`, `day_name` or `day_abbr`."""


@folded("a table of the calendar's names")
def _listed(names: Any) -> list[str]:
    whole = ["", *strftime.MONTHS.split()] if len(names) > 7 else strftime.WEEKDAYS.split()
    is_short = names.format in ("%a", "%b", "%Ob")
    return [name[:3] if is_short else name for name in whole]


@implements(operator.getitem)
def name_at(names: CalendarNames, index: int, /) -> str:
    return _listed(names)[index]


@implements(list)
def all_names(names: CalendarNames, /) -> list[str]:
    return list(_listed(names))


def _leaps_before(year: int) -> int:
    last = arithmetic.subtract(year, 1)
    return floor(last, 4) - floor(last, 100) + floor(last, 400)


@implements(calendar.leapdays)
def leap_days(y1: int, y2: int) -> int:
    return _leaps_before(y2) - _leaps_before(y1)


def weekday(year: int, month: int, day: int) -> int:
    return days.weekday(days.new(2000 + arithmetic.modulo(year, 400), month, day))


if type(calendar.weekday(2000, 1, 1)) is int:  # from Python 3.12 it is a member of an enum
    implements(calendar.weekday)(weekday)
