"""Time zones by the JVM's rules. An instant is in seconds since 1970, and so is a local time."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import add

from twinudf.compiler.capture.zones import REPEATS_FROM
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates.days import CYCLE
from twinudf.compiler.library.dates.timedeltas import SECOND, floor
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.dates.gregorian import SECONDS_A_DAY
from twinudf.spark_functions.expression import Expression, UnsupportedArguments

LARGEST_OFFSET = 18 * 3600
_CYCLE = CYCLE * SECONDS_A_DAY


@dataclass(frozen=True, eq=False)
class Zone:
    """Its tables have a 64-bit word for each period."""

    periods: list[tuple[int, Mapping[str, str]]]
    """The offset of each, and its names by their patterns."""
    is_fixed: bool
    first_offset: int
    offsets: bytes
    starts: bytes
    local_starts: bytes
    """A local time that is skipped or repeated belongs to the period before the change."""


def of(expression: Expression) -> Zone:
    described = expression.zone
    if not described:
        raise UnsupportedArguments("a time zone that Spark rejects")
    starts, offsets, seasons = zip(*described["periods"], strict=True)
    leads = [offsets[0], *map(max, pairwise(offsets))]
    return Zone(
        [(one, described["names"][season]) for one, season in zip(offsets, seasons, strict=True)],
        len(starts) == 1,
        offsets[0],
        _words(offsets),
        _words(starts),
        _words(accumulate(map(add, starts, leads), max)),  # a new name may start inside an overlap
    )


def _words(numbers: Iterable[int]) -> bytes:
    return b"".join(struct.pack("<q", number) for number in numbers)


def _in_table(second: int) -> int:
    """The calendar repeats, and so do the last rules."""
    return second if second < REPEATS_FROM else REPEATS_FROM + (second - REPEATS_FROM) % _CYCLE


def _search(starts: bytes, second: int) -> int:
    second, low, count = _in_table(second), 0, p.size(starts) >> 3
    while count > 1:  # the same rounds for every row, so that a warp stays together
        half = count >> 1
        low += half if p.word64(starts, low + half) <= second else 0
        count -= half
    return low


@inline
def period_at(zone: Zone, instant: int) -> int:
    return 0 if zone.is_fixed else _search(zone.starts, instant)


@inline
def offset_in(zone: Zone, period: int) -> int:
    return zone.first_offset if zone.is_fixed else p.word64(zone.offsets, period)


@inline
def offset_at(zone: Zone, instant: int) -> int:
    return offset_in(zone, period_at(zone, instant))


@inline
def local_microseconds(zone: Zone, timestamp: int) -> int:
    return p.checked_add(timestamp, offset_at(zone, floor(timestamp, SECOND)) * SECOND)


@inline
def instant_of(zone: Zone, local: int) -> int:
    return local - offset_in(zone, 0 if zone.is_fixed else _search(zone.local_starts, local))


@inline
def instant_preferring(zone: Zone, local: int, offset: int) -> int:
    """Of a repeated time, the one that has this offset."""
    return local - offset if offset_at(zone, local - offset) == offset else instant_of(zone, local)


@inline
def start_of_day(zone: Zone, day: int) -> int:
    """Where midnight is skipped, the day starts with the change."""
    instant = instant_of(zone, day * SECONDS_A_DAY)
    period = period_at(zone, instant)
    if zone.is_fixed or instant + offset_in(zone, period) == day * SECONDS_A_DAY:
        return instant
    return instant - _in_table(instant) + p.word64(zone.starts, period)
