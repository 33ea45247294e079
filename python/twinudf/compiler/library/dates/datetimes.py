"""`datetime` and `time`.

A datetime's parts are its wall clock in microseconds since 1970, doubled, plus its fold; and its
zone's offset and rules. A time has the first of these, from midnight, and no zone.
"""

from __future__ import annotations

import calendar
import operator
import sys
import time as clock
from datetime import date, datetime, time, timedelta, tzinfo
from time import struct_time
from typing import Any

from twinudf.compiler.capture.zones import IDENTITY
from twinudf.compiler.library import arithmetic
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates import days, zones
from twinudf.compiler.library.dates.days import FIRST, LAST, given, number_of
from twinudf.compiler.library.dates.timedeltas import (
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    floor,
    micros,
    rest,
    span_of,
)
from twinudf.compiler.library.dates.zones import NAIVE
from twinudf.compiler.library.hints import OMITTED, Omitted
from twinudf.compiler.library.registry import implements, inline

_MOST_SECONDS, _TOO_MANY_SECONDS = 6776 * 10**13, 6777 * 10**13  # the C library's years end between
_MENDS_GAPS = sys.version_info >= (3, 12)


@inline
def wall_of(moment: datetime | time) -> int:
    return p.part(moment, 0) >> 1  # type: ignore[no-any-return]


@implements(datetime.fold, time.fold)
@inline
def fold_of(moment: datetime | time, /) -> int:
    return p.part(moment, 0) & 1  # type: ignore[no-any-return]


@inline
def is_naive(moment: datetime) -> bool:
    return p.part(moment, 1) == NAIVE  # type: ignore[no-any-return]


@inline
def made(wall: int, fold: int, offset: int, rules: bytes) -> Any:
    return p.record(datetime, 2 * wall + fold, offset, rules)


@inline
def in_zone(wall: int, fold: int, zone: tzinfo | None) -> Any:
    if zone is None:
        return made(wall, fold, NAIVE, b"")
    return made(wall, fold, p.part(zone, 0), p.part(zone, 1))


def since_midnight(hour: int, minute: int, second: int, microsecond: int, fold: int) -> int:
    is_sound = 0 <= hour < 24 and 0 <= minute < 60 and 0 <= second < 60
    if not (is_sound and 0 <= microsecond < SECOND and 0 <= fold <= 1):
        if max(abs(hour), abs(minute), abs(second), abs(microsecond), abs(fold)) >= 2**31:
            raise p.HandOver("a field of a time is past 32 bits")
        raise ValueError
    return hour * HOUR + minute * MINUTE + second * SECOND + microsecond


@implements(datetime)
def new(
    year: int,
    month: int,
    day: int,
    hour: int = 0,
    minute: int = 0,
    second: int = 0,
    microsecond: int = 0,
    tzinfo: tzinfo | None = None,
    *,
    fold: int = 0,
) -> Any:
    if not 0 <= hour | minute | second | microsecond < 2**31:
        for number in (year, month, day, hour, minute, second, microsecond):
            days.check_int(number)
    start = days.checked(year, month, day) * DAY
    return in_zone(start + since_midnight(hour, minute, second, microsecond, fold), fold, tzinfo)


@implements(time)
def new_time(hour: int = 0, minute: int = 0, second: int = 0, microsecond: int = 0) -> Any:
    return p.record(time, 2 * since_midnight(hour, minute, second, microsecond, 0))


def _field(name: str, unit: int, larger: int) -> None:
    @implements(getattr(datetime, name), getattr(time, name))
    def of(moment: datetime | time, /) -> int:
        return rest(wall_of(moment), larger) // unit


_field("hour", HOUR, DAY)
_field("minute", MINUTE, HOUR)
_field("second", SECOND, MINUTE)
_field("microsecond", 1, SECOND)


@implements(datetime.tzinfo)
def zone_of(moment: datetime, /) -> Any:
    return None if is_naive(moment) else p.record(tzinfo, p.part(moment, 1), p.part(moment, 2))


@implements(datetime.date)
def date_of(moment: datetime, /) -> Any:
    return days.date_of(number_of(moment))


@implements(datetime.time)
def time_of(moment: datetime, /) -> Any:
    return p.record(time, rest(p.part(moment, 0), 2 * DAY))


@implements(datetime.combine)
def combine(date: date | datetime, time: time, tzinfo: tzinfo | None = None) -> Any:
    return in_zone(number_of(date) * DAY + wall_of(time), fold_of(time), tzinfo)


@implements(datetime.replace)
def replace(
    old: datetime,
    /,
    year: int | Omitted = OMITTED,
    month: int | Omitted = OMITTED,
    day: int | Omitted = OMITTED,
    hour: int | Omitted = OMITTED,
    minute: int | Omitted = OMITTED,
    second: int | Omitted = OMITTED,
    microsecond: int | Omitted = OMITTED,
    tzinfo: tzinfo | Omitted | None = OMITTED,
    *,
    fold: int | Omitted = OMITTED,
) -> Any:
    return new(
        *(given(year, old.year), given(month, old.month), given(day, old.day)),
        *(given(hour, old.hour), given(minute, old.minute), given(second, old.second)),
        *(given(microsecond, old.microsecond), given(tzinfo, old.tzinfo)),
        fold=given(fold, old.fold),
    )


def offset_of(moment: datetime) -> int:
    rules = p.part(moment, 2)
    return zones.offset_on_wall(rules, wall_of(moment), moment.fold) if rules else p.part(moment, 1)


@implements(datetime.utcoffset)
def utc_offset(moment: datetime, /) -> Any:
    return None if is_naive(moment) else span_of(offset_of(moment))


def _in_range(wall: int) -> int:
    if not FIRST * DAY <= wall < (LAST + 1) * DAY:
        raise OverflowError
    return wall


@implements(operator.add, operator.iadd)
def later(moment: datetime, span: timedelta, /) -> Any:
    wall = _in_range(wall_of(moment) + max(-(2**62), min(micros(span), 2**62)))
    return made(wall, 0, p.part(moment, 1), p.part(moment, 2))


@implements(operator.add)
def later_first(span: timedelta, moment: datetime, /) -> Any:
    return later(moment, span)


@implements(operator.sub, operator.isub)
def earlier(moment: datetime, span: timedelta, /) -> Any:
    return later(moment, -span)


def _is_same_zone(offset: int, rules: bytes, other: datetime) -> bool:
    theirs = p.part(other, 2)
    if rules and theirs:
        return p.word64(rules, IDENTITY) == p.word64(theirs, IDENTITY)
    return not rules and not theirs and offset == p.part(other, 1)


def _difference(a: datetime, b: datetime) -> int:
    """In one zone Python goes by the wall clock."""
    if _is_same_zone(p.part(a, 1), p.part(a, 2), b):
        return wall_of(a) - wall_of(b)
    if is_naive(a) or is_naive(b):
        raise TypeError
    return wall_of(a) - offset_of(a) - wall_of(b) + offset_of(b)


@implements(operator.sub)
def between(a: datetime, b: datetime, /) -> Any:
    return span_of(_difference(a, b))


def _depends_on_fold(moment: datetime) -> bool:
    return offset_of(moment) != offset_of(moment.replace(fold=1 - moment.fold))


@implements(operator.eq)
def equal(a: datetime, b: datetime, /) -> bool:
    if is_naive(a) != is_naive(b) or _difference(a, b) != 0:
        return False
    is_same = _is_same_zone(p.part(a, 1), p.part(a, 2), b)
    return is_same or not (_depends_on_fold(a) or _depends_on_fold(b))


def _comparison(compare: Any) -> None:
    @implements(compare)
    def of_times(a: time, b: time, /) -> Any:
        return compare(wall_of(a), wall_of(b))

    @implements(compare)
    def of(a: datetime, b: datetime, /) -> Any:
        return compare(_difference(a, b), 0)


for _compare in (operator.eq, operator.lt, operator.le, operator.gt, operator.ge):
    _comparison(_compare)


def _local_wall(local: bytes, instant: int) -> int:
    """Doubled, with its fold. Python also tries a day to one side, which can fail at the ends."""
    wall = zones.at_instant(local, instant)
    days.within_years(floor(wall >> 1, DAY))
    return wall


def local_of(instant: int, local: bytes) -> Any:
    wall = _local_wall(local, instant)
    if wall < 2 * (FIRST + 2) * DAY:
        _local_wall(local, instant - DAY)
    return p.record(datetime, wall, NAIVE, b"")


def _local_instant(wall: int, fold: int, local: bytes) -> int:
    instant = wall - zones.offset_on_wall(local, wall, fold)
    if not (FIRST + 3) * DAY < wall < (LAST - 2) * DAY:
        _local_wall(local, wall)
        _local_wall(local, instant + DAY if fold else instant - DAY)
    return instant


def _instant_for_astimezone(moment: datetime, local: bytes) -> int:
    """Before 3.12, a time that the clocks skipped takes the offset of its other fold."""
    wall = wall_of(moment)
    if not is_naive(moment):
        return wall - offset_of(moment)
    instant = _local_instant(wall, moment.fold, local)
    if _MENDS_GAPS:
        _local_instant(wall, 1 - moment.fold, local)
        return instant
    return wall - (zones.at_instant(local, instant) >> 1) + instant


def seen_from(instant: int, zone: tzinfo) -> Any:
    offset, rules = p.part(zone, 0), p.part(zone, 1)
    wall = zones.at_instant(rules, instant) if rules else 2 * (instant + offset)
    return made(_in_range(wall >> 1), wall & 1, offset, rules)


def _converted(moment: datetime, zone: tzinfo, local: bytes) -> Any:
    if _is_same_zone(p.part(zone, 0), p.part(zone, 1), moment):
        return moment
    return seen_from(_in_range(_instant_for_astimezone(moment, local)), zone)


@implements(datetime.astimezone)
@inline
def as_in_zone(moment: datetime, /, tz: tzinfo) -> Any:
    return _converted(moment, tz, p.local_zone().rules)


def _seconds(moment: datetime, local: bytes) -> float:
    wall = wall_of(moment)
    if not is_naive(moment):
        return arithmetic.divide(wall - offset_of(moment), SECOND)
    return floor(_local_instant(wall, moment.fold, local), SECOND) + moment.microsecond / 1e6


@implements(datetime.timestamp)
@inline
def timestamp(moment: datetime, /) -> float:
    return _seconds(moment, p.local_zone().rules)


def _instant_of(stamp: int | float, rounds: bool) -> int:
    """Python rounds the fraction by itself."""
    if stamp != stamp:
        raise ValueError
    if not -_MOST_SECONDS < stamp < _MOST_SECONDS:
        if not -(2.0**63) <= stamp < 2.0**63:
            raise OverflowError
        if -_TOO_MANY_SECONDS < stamp < _TOO_MANY_SECONDS:
            raise p.HandOver("a timestamp's year is at the edge of 32 bits")
        raise OSError
    whole = stamp if isinstance(stamp, int) else p.to_int(p.c_floor(stamp))
    if abs(whole) > 2**42:
        days.within_years(floor(whole, DAY // SECOND))
    if isinstance(stamp, int) or not rounds:
        return whole * SECOND
    return p.to_int(stamp) * SECOND + p.to_int(p.c_rint(p.c_fmod(stamp, 1.0) * 1e6))


@implements(datetime.utcfromtimestamp)
def from_utc_timestamp(timestamp: int | float, /) -> Any:
    instant = _instant_of(timestamp, True)
    days.within_years(floor(instant, DAY))
    return made(instant, 0, NAIVE, b"")


@implements(datetime.fromtimestamp)
@inline
def from_timestamp(timestamp: int | float, tz: tzinfo | None = None) -> Any:
    if tz is None:
        return local_of(_instant_of(timestamp, True), p.local_zone().rules)
    return seen_from(wall_of(from_utc_timestamp(timestamp)), tz)


@implements(date.fromtimestamp)
@inline
def date_from_timestamp(timestamp: int | float, /) -> Any:
    wall = _local_wall(p.local_zone().rules, _instant_of(timestamp, False))
    return days.date_of(floor(wall, 2 * DAY))


@implements(date.timetuple, datetime.timetuple)
def time_tuple(day: date | datetime, /) -> Any:
    if isinstance(day, datetime) and p.part(day, 2):
        raise p.HandOver("timetuple() of a time in a named zone was taken")
    moment = day if isinstance(day, datetime) else combine(day, time())
    fields = day.year, day.month, day.day, moment.hour, moment.minute, moment.second
    return p.as_named_tuple(struct_time, (*fields, day.weekday(), days.day_in_year(day), -1))


@implements(calendar.timegm)
def utc_seconds(fields: struct_time, /) -> int:
    return wall_of(new(*fields[:6])) // SECOND


def by_mktime(wall: int, local: bytes) -> int:
    first, second = zones.offset_on_wall(local, wall, 0), zones.offset_on_wall(local, wall, 1)
    if second < first:
        raise p.HandOver("the C library picks a reading of a time in the hour that repeats")
    return wall - first


@implements(clock.mktime)
@inline
def local_seconds(fields: struct_time, /) -> float:
    return float(by_mktime(utc_seconds(fields) * SECOND, p.local_zone().rules) // SECOND)


def stored(moment: datetime, local: bytes, is_arrow: bool) -> int:
    """As Spark's worker makes a timestamp of it."""
    if is_naive(moment) and not is_arrow:
        return by_mktime(wall_of(moment), local)
    return _in_range(_instant_for_astimezone(moment, local))
