"""A time zone's history as a table of 64-bit words, which library/dates/zones.py reads."""

from __future__ import annotations

import zlib
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from twinudf.compiler.capture import probes
from twinudf.compiler.refusal import NotCompiledError

IDENTITY, SHOWN, COUNT, PERIODS = range(4)
START, OFFSET, NAME, FIELDS = range(4)
REPEATS_FROM = 4_102_444_800  # 2100

Periods: TypeAlias = list[tuple[int, int, str]]
"""Each one's first second since 1970, its offset in seconds, and its name."""


class LocalZone(NamedTuple):
    rules: bytes
    names: tuple[str, ...]
    """Those that strptime's %Z takes."""


def packed_local_zone(periods: Periods, names: tuple[str, ...]) -> LocalZone:
    return LocalZone(_packed(periods, "local"), (*names, "UTC", "GMT"))


@lru_cache(64)
def _history(zone: tzinfo) -> Periods:
    def state_at(second: int) -> tuple[Any, Any]:
        return (local := datetime.fromtimestamp(second, zone)).utcoffset(), local.tzname()

    periods = probes.periods(state_at)
    return [(start, offset // timedelta(seconds=1), name) for start, offset, name in periods]


def rules_of(zone: tzinfo) -> bytes:
    """Empty for a bare offset."""
    if not isinstance(zone, timezone):
        return _packed(_history(zone), repr(zone))
    offset = zone.utcoffset(None)
    if repr(zone) == repr(timezone(offset)):
        return b""
    if offset.microseconds:
        raise NotCompiledError("a named time zone with a fraction of a second", "Drop its name.")
    return _packed([(-(2**62), int(offset.total_seconds()), zone.tzname(None))], repr(zone))


def _packed(periods: Periods, shown: str) -> bytes:
    places, texts = {}, b""
    for text in dict.fromkeys([shown, *(name for *_, name in periods)]):
        start = 8 * (PERIODS + FIELDS * len(periods)) + len(texts)
        places[text], texts = start << 16 | len(text.encode()), texts + text.encode()
    words = [zlib.crc32(shown.encode()), places[shown], len(periods)]
    words += [word for start, offset, name in periods for word in (start, offset, places[name])]
    return np.array(words, "<i8").tobytes() + texts
