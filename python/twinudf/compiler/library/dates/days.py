"""The calendar, and `date`."""

from __future__ import annotations

import calendar
import operator
from datetime import date, datetime, timedelta
from typing import Any

from twinudf.compiler.library import arithmetic
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates.timedeltas import DAY, floor, micros, rest, span_of
from twinudf.compiler.library.hints import OMITTED, Omitted
from twinudf.compiler.library.registry import implements, inline

EPOCH = date(1970, 1, 1).toordinal()
FIRST, LAST = 1 - EPOCH, date.max.toordinal() - EPOCH
CYCLE = 146_097
"""The days in 400 years."""
_MARCH = EPOCH + 305  # days from 1 March of the year 0, so that a leap day ends its year
_IsoCalendarDate: Any = type(date.min.isocalendar())


@implements(calendar.isleap)
def is_leap(year: int) -> bool:
    return year & 3 == 0 and (year % 100 != 0 or year % 400 == 0)


def days_in(year: int, month: int) -> int:
    return 28 + is_leap(year) if month == 2 else 30 + ((month + (month >> 3)) & 1)


def count_of(year: int, month: int, day: int) -> int:
    """Of a year from 1 on."""
    year, month = (year, month - 3) if month > 2 else (year - 1, month + 9)
    leaps = year // 4 - year // 100 + year // 400
    return 365 * year + leaps + (153 * month + 2) // 5 + day - 1 - _MARCH


def civil(count: int) -> int:
    """The year, month and day, as year << 9 | month << 5 | day."""
    cycles = floor(count + _MARCH, CYCLE)
    centuries = min((count + _MARCH - cycles * CYCLE) // 36_524, 3)
    left = count + _MARCH - cycles * CYCLE - centuries * 36_524
    years = (4 * left + 3) // 1461
    left -= 1461 * years // 4
    month = (5 * left + 2) // 153
    year = 400 * cycles + 100 * centuries + years + (month > 9)
    return year * 512 + ((month + 2) % 12 + 1 << 5) + left - (153 * month + 2) // 5 + 1


def check_int(number: int) -> None:
    if not -(2**31) <= number < 2**31:
        raise OverflowError


def checked(year: int, month: int, day: int) -> int:
    if not (1 <= year <= 9999 and 1 <= month <= 12 and 1 <= day <= days_in(year, month)):
        check_int(year)
        check_int(month)
        check_int(day)
        raise ValueError
    return count_of(year, month, day)


def within_years(count: int) -> int:
    if not FIRST <= count <= LAST:
        raise ValueError
    return count


@inline
def number_of(day: date | datetime) -> int:
    return floor(p.part(day, 0) >> 1, DAY) if isinstance(day, datetime) else p.recast(day, "int")


@inline
def date_of(count: int) -> Any:
    return p.recast(count, "date")


@implements(date)
@inline
def new(year: int, month: int, day: int) -> Any:
    return date_of(checked(year, month, day))


@implements(date.year)
def year_of(day: date | datetime, /) -> int:
    return civil(number_of(day)) >> 9


@implements(date.month)
def month_of(day: date | datetime, /) -> int:
    return civil(number_of(day)) >> 5 & 15


@implements(date.day)
def day_of(day: date | datetime, /) -> int:
    return civil(number_of(day)) & 31


@implements(date.toordinal)
def ordinal(day: date | datetime, /) -> int:
    return number_of(day) + EPOCH


@implements(date.fromordinal)
def from_ordinal(number: int, /) -> Any:
    check_int(number)
    if number < 1:
        raise ValueError
    return date_of(within_years(number - EPOCH))


@implements(date.weekday)
def weekday(day: date | datetime, /) -> int:
    return rest(number_of(day) + 3, 7)


@implements(date.isoweekday)
def iso_weekday(day: date | datetime, /) -> int:
    return weekday(day) + 1


def day_in_year(day: date | datetime) -> int:
    return number_of(day) - count_of(year_of(day), 1, 1) + 1


@implements(date.isocalendar)
def iso_calendar(day: date | datetime, /) -> Any:
    thursday = date_of(number_of(day) - weekday(day) + 3)
    found = year_of(thursday), (day_in_year(thursday) + 6) // 7, iso_weekday(day)
    return p.as_named_tuple(_IsoCalendarDate, found, ("year", "week", "weekday"))


@inline
def given(new: Any, old: Any) -> Any:
    return old if isinstance(new, Omitted) else new


@implements(date.replace)
def replace(
    old: date,
    /,
    year: int | Omitted = OMITTED,
    month: int | Omitted = OMITTED,
    day: int | Omitted = OMITTED,
) -> Any:
    return new(given(year, old.year), given(month, old.month), given(day, old.day))


def _moved(day: date, by: int) -> Any:
    if not FIRST <= number_of(day) + by <= LAST:
        raise OverflowError
    return date_of(number_of(day) + by)


@implements(operator.add, operator.iadd)
def later(day: date, span: timedelta, /) -> Any:
    return _moved(day, floor(micros(span), DAY))


@implements(operator.add)
def later_first(span: timedelta, day: date, /) -> Any:
    return later(day, span)


@implements(operator.sub, operator.isub)
def earlier(day: date, span: timedelta, /) -> Any:
    return _moved(day, -floor(micros(span), DAY))


@implements(operator.sub)
def between(a: date, b: date, /) -> Any:
    return span_of((number_of(a) - number_of(b)) * DAY)


def _comparison(compare: Any) -> None:
    @implements(compare)
    def of(a: date, b: date, /) -> Any:
        return compare(number_of(a), number_of(b))


for _compare in (operator.eq, operator.lt, operator.le, operator.gt, operator.ge):
    _comparison(_compare)


@implements(calendar.monthrange)
def month_range(year: int, month: int) -> tuple[int, int]:
    if not 1 <= month <= 12:
        raise calendar.IllegalMonthError
    alike = 2000 + arithmetic.modulo(year, 400)
    return weekday(new(alike, month, 1)), days_in(alike, month)
