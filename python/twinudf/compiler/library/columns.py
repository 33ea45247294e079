"""The checks between a column and a Python value."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from twinudf.compiler.library import encoding
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates import datetimes, timedeltas
from twinudf.compiler.library.dates import days as dates
from twinudf.compiler.library.dates.zones import NAIVE
from twinudf.compiler.library.registry import inline

_SURE_DIGITS = 15


def check_text(text: str) -> None:
    """Spark's strings may hold any bytes, which its Python workers mend or fail on."""
    if not p.is_ascii(text) and not encoding.is_utf8(p.as_bytes(text)):
        raise p.HandOver("an argument is not valid UTF-8")


@inline
def within(number: int, bits: int, wraps: bool) -> int:
    spare = 64 - bits
    wrapped = p.wrapping_shl(number, spare) >> spare
    if wrapped != number and not wraps:
        raise p.HandOver("the result does not fit its type")
    return wrapped


def truncated(x: float) -> int:
    if not -(2.0**63) <= x < 2.0**63:
        raise p.HandOver("the result is a float that no integer holds")
    return p.to_int(x)


def as_java_shows(x: float) -> str:
    """Within these bounds Double.toString is Python's repr."""
    text = repr(x)
    if not (x == 0 or 1e-3 <= abs(x) < 1e7) or len(text) > _SURE_DIGITS:
        raise p.HandOver("the result is float where string is declared")
    return text


def exact_float(number: int, bits: int) -> float:
    if not -(1 << bits) <= number <= 1 << bits:
        raise p.HandOver("the result does not fit its type")
    return p.to_float(number)


def flag_as_text(flag: bool) -> str:
    return "true" if flag else "false"


def to_date(days: int) -> Any:
    if not dates.FIRST <= days <= dates.LAST:
        raise p.HandOver("a date is outside the years 1 to 9999")
    return dates.date_of(days)


def _to_moment(microseconds: int) -> Any:
    to_date(timedeltas.floor(microseconds, timedeltas.DAY))
    return datetimes.made(microseconds, 0, NAIVE, b"")


def _to_local(microseconds: int, local: bytes, is_arrow: bool) -> Any:
    try:
        moment = datetimes.local_of(datetimes.wall_of(_to_moment(microseconds)), local)
    except ValueError:
        raise p.HandOver("a timestamp is outside the years 1 to 9999") from None
    return moment.replace(fold=0) if is_arrow and moment.fold else moment


@inline
def to_datetime(microseconds: int, has_zone: bool, is_arrow: bool) -> Any:
    if not has_zone:
        return _to_moment(microseconds)
    return _to_local(microseconds, p.local_zone().rules, is_arrow)


@inline
def from_datetime(moment: datetime, has_zone: bool, is_arrow: bool) -> int:
    if has_zone:
        return datetimes.stored(moment, p.local_zone().rules, is_arrow)
    if is_arrow and not datetimes.is_naive(moment):
        raise p.HandOver("the result has a time zone where timestamp_ntz is declared")
    return datetimes.wall_of(moment)
