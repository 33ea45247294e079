"""Time zones. One with a history or a name has rules: a table that capture/zones.py makes."""

from __future__ import annotations

from datetime import timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from twinudf.compiler.capture.zones import COUNT, FIELDS, NAME, OFFSET, PERIODS, REPEATS_FROM, START
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates.days import CYCLE
from twinudf.compiler.library.dates.timedeltas import DAY, SECOND, floor, micros
from twinudf.compiler.library.registry import folded, implements, inline
from twinudf.compiler.refusal import NotCompiledError

NAIVE = DAY
"""In the place of an offset."""
_SECONDS_A_DAY, _CYCLE = DAY // SECOND, CYCLE * DAY // SECOND


@folded("a time zone")
def _named(key: str) -> Any:
    try:
        return ZoneInfo(key)
    except (KeyError, ValueError, OSError) as error:
        raise NotCompiledError(f"ZoneInfo({key!r}): {error}", "Check its name.") from None


@implements(ZoneInfo)
@inline
def by_key(key: str) -> Any:
    return _named(key)


def checked(offset: int) -> int:
    if not -DAY < offset < DAY:
        raise ValueError
    return offset


@implements(timezone)
def fixed(offset: timedelta) -> Any:
    return p.record(tzinfo, checked(micros(offset)), b"")


@implements(timezone)
@inline
def fixed_with_name(offset: timedelta, name: str) -> Any:
    return _with_name(offset, name)


@folded("a named time zone")
def _with_name(offset: timedelta, name: str) -> Any:
    return timezone(offset, name)


def nameless(seconds: int) -> Any:
    """A fixed zone of another class, such as dateutil's. Only Python can name it or show it."""
    words = [1 << 40 | seconds & 0xFFFFF, -1, 1, -(2**62), seconds, -1]
    rules = p.buffer(8 * len(words))
    for at in range(2 * len(words)):
        p.store32(rules, at, words[at >> 1] >> 32 * (at & 1))
    return p.record(tzinfo, seconds * SECOND, rules)


@inline
def _field(rules: bytes, period: int, field: int) -> int:
    return p.word64(rules, PERIODS + FIELDS * period + field)


def _in_table(second: int) -> int:
    """The calendar repeats, and so do the last rules."""
    return second if second < REPEATS_FROM else REPEATS_FROM + (second - REPEATS_FROM) % _CYCLE


def _period_at(rules: bytes, second: int) -> int:
    low, high = 0, p.word64(rules, COUNT)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if _field(rules, middle, START) <= second else (low, middle)
    return low


def at_instant(rules: bytes, instant: int) -> int:
    """The wall clock's microseconds, doubled, plus 1 if it has shown them before."""
    second = _in_table(floor(instant, SECOND))
    period = _period_at(rules, second)
    offset = _field(rules, period, OFFSET)
    lost = _field(rules, period - 1, OFFSET) - offset if period > 0 else 0
    return 2 * (instant + offset * SECOND) + (second < _field(rules, period, START) + lost)


def _period_on_wall(rules: bytes, wall: int, fold: int) -> int:
    """Of a time that is repeated or skipped, fold 0 takes the period before, and 1 that after."""
    second = _in_table(floor(wall, SECOND) - _SECONDS_A_DAY) + _SECONDS_A_DAY
    period = _period_at(rules, second - _SECONDS_A_DAY)
    if period + 1 == p.word64(rules, COUNT):
        return period
    old, new = _field(rules, period, OFFSET), _field(rules, period + 1, OFFSET)
    change = _field(rules, period + 1, START) + (min(old, new) if fold else max(old, new))
    return period + (second >= change)


def offset_on_wall(rules: bytes, wall: int, fold: int) -> int:
    return _field(rules, _period_on_wall(rules, wall, fold), OFFSET) * SECOND


def text_at(rules: bytes, place: int) -> str:
    if place < 0:
        raise p.HandOver("a time zone of dateutil's was named or shown")
    return p.as_str(p.view(rules, place >> 16, (place >> 16) + (place & 0xFFFF)), False)


def name_on_wall(rules: bytes, wall: int, fold: int) -> str:
    return text_at(rules, _field(rules, _period_on_wall(rules, wall, fold), NAME))
