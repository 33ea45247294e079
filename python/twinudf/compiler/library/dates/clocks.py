"""The time now, from the executor's clock."""

from __future__ import annotations

import time
from datetime import date, datetime, tzinfo
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates import datetimes
from twinudf.compiler.library.dates.zones import NAIVE
from twinudf.compiler.library.registry import implements, inline


@implements(time.time_ns)
def nanoseconds() -> int:
    return p.clock()


@implements(time.time)
def seconds() -> float:
    return p.clock() / 1e9


@implements(datetime.utcnow)
def in_utc() -> Any:
    return datetimes.made(p.clock() // 1000, 0, NAIVE, b"")


@implements(datetime.now)
@inline
def now(tz: tzinfo | None = None) -> Any:
    if tz is None:
        return datetimes.local_of(p.clock() // 1000, p.local_zone().rules)
    return datetimes.seen_from(p.clock() // 1000, tz)


@implements(datetime.today)
@inline
def local_now() -> Any:
    return now()


@implements(date.today)
@inline
def today() -> Any:
    return now().date()
