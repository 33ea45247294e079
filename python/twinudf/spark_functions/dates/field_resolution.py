"""From the fields of a parsed text to a local time, as Java's strict style and Spark fill gaps."""

from __future__ import annotations

from typing import TypeAlias

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates.days import is_leap
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.dates import gregorian

FIELDS = ("y", "year of era", "G", "M", "d", "D", "H", "k", "K", "h", "a", "m", "s", "S", "offset")
Fields: TypeAlias = tuple[int, ...]
"""In the order of FIELDS. S is in nanoseconds."""
ABSENT = -(2**62)
INVALID = ABSENT + 1


@inline
def local_time(fields: Fields) -> int:
    """In seconds, or INVALID."""
    year, of_era, era, month, day, day_of_year = fields[:6]
    hour, hour_from_1, of_half, of_half_from_1, half, minute, second, nanosecond = fields[6:14]
    number = _day(_year(year, of_era, era), month, day, day_of_year)
    hour, of_half = _from_0(hour, hour_from_1, 24), _from_0(of_half, of_half_from_1, 12)
    has_gap = (minute == ABSENT and second != ABSENT) or (second == ABSENT and nanosecond != ABSENT)
    hour, minute, second = _hour(hour, of_half, half, has_gap), given(minute, 0), given(second, 0)
    if number == INVALID or not gregorian.is_time(hour, minute, second):
        return INVALID
    return gregorian.second_number(number, hour, minute, second)


@inline
def given(value: int, default: int) -> int:
    return default if value == ABSENT else value


def _year(year: int, of_era: int, era: int) -> int:
    """A year of an era counts only together with its era."""
    if of_era != ABSENT and not 1 <= of_era <= gregorian.LAST_YEAR + 1:
        return INVALID
    if of_era != ABSENT and era != ABSENT:
        return of_era if era == 1 else 1 - of_era
    return given(year, 1970)


def _day(year: int, month: int, day: int, day_of_year: int) -> int:
    if day_of_year == ABSENT:
        month, day = given(month, 1), given(day, 1)
        is_valid = gregorian.is_date(year, month, day)
        return gregorian.day_number(year, month, day) if is_valid else INVALID
    if not gregorian.is_date(year, 1, 1) or not 1 <= day_of_year <= 365 + is_leap(year):
        return INVALID
    number = gregorian.day_number(year, 1, 1) + day_of_year - 1
    _, its_month, its_day = gregorian.year_month_day(number)
    agrees = given(month, its_month) == its_month and given(day, its_day) == its_day
    return number if agrees else INVALID


def _from_0(hour: int, from_1: int, count: int) -> int:
    """Of an hour that may be given counting from 0, from 1, or both."""
    if from_1 == ABSENT:
        return hour
    found = 0 if from_1 == count else from_1
    return found if 1 <= from_1 <= count and given(hour, found) == found else INVALID


def _hour(hour: int, of_half: int, half: int, has_gap: bool) -> int:
    """Java checks the fields against each other only if it can make a time of them."""
    if hour == INVALID or of_half == INVALID:
        return INVALID
    is_in_half = of_half == ABSENT or 0 <= of_half < 12
    if of_half != ABSENT and half != ABSENT:
        if not is_in_half:
            raise p.HandOver("an hour for K is past 11, which some Javas take")
        return (
            12 * half + of_half
            if given(hour, 12 * half + of_half) == 12 * half + of_half
            else INVALID
        )
    if hour == ABSENT:
        return given(of_half, 12 if half == 1 else 0) if is_in_half else INVALID
    agrees = given(of_half, hour % 12) == hour % 12 and given(half, hour // 12) == hour // 12
    return hour if agrees or has_gap else INVALID
