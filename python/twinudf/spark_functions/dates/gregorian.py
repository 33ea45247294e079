"""The proleptic Gregorian calendar of java.time, in which a year may be zero or negative."""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates import days, strftime
from twinudf.compiler.library.dates.timedeltas import SECOND, floor, rest
from twinudf.compiler.library.registry import inline

MONTHS, WEEKDAYS = tuple(strftime.MONTHS.split()), tuple(strftime.WEEKDAYS.split())
SHORT_MONTHS = tuple(name[:3] for name in MONTHS)
SHORT_WEEKDAYS = tuple(name[:3] for name in WEEKDAYS)
SECONDS_A_DAY = 86_400
LAST_YEAR = 999_999_999
_LAST_SECOND = 2**63 // SECOND
_CYCLES = 2**23  # of 400 years, which make any 32-bit year positive


def is_date(year: int, month: int, day: int) -> bool:
    is_month = -LAST_YEAR <= year <= LAST_YEAR and 1 <= month <= 12
    return is_month and 1 <= day <= days.days_in(year, month)


def is_time(hour: int, minute: int, second: int) -> bool:
    return 0 <= hour < 24 and 0 <= minute < 60 and 0 <= second < 60


def day_number(year: int, month: int, day: int) -> int:
    return days.count_of(year + 400 * _CYCLES, month, day) - _CYCLES * days.CYCLE


@inline
def second_number(day: int, hour: int, minute: int, second: int) -> int:
    return day * SECONDS_A_DAY + hour * 3600 + minute * 60 + second


@inline
def year_month_day(day: int) -> tuple[int, int, int]:
    civil = days.civil(day)
    return civil >> 9, civil >> 5 & 15, civil & 31


@inline
def weekday(day: int) -> int:
    """Monday is 0."""
    return rest(day + 3, 7)


def plus_months(day: int, months: int) -> int:
    """A day that the new month lacks becomes its last."""
    year, month, day_of_month = year_month_day(day)
    total = 12 * year + month - 1 + months
    year = floor(total, 12)
    month = total - 12 * year + 1
    return day_number(year, month, min(day_of_month, days.days_in(year, month)))


def timestamp(second: int, microsecond: int) -> int:
    if not -_LAST_SECOND < second < _LAST_SECOND:
        raise p.HandOver("a timestamp is out of range")
    return second * SECOND + microsecond
