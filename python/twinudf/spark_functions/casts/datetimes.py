"""Spark's stringToDate and stringToTimestamp."""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals.storage import ten_to
from twinudf.compiler.library.parsing import peek
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.casts import zone_ids
from twinudf.spark_functions.casts.trimming import trim, trim_all
from twinudf.spark_functions.dates import gregorian, scanning, zones
from twinudf.spark_functions.dates.scanning import COLON, MINUS, PLUS, POINT, SPACE
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction

_T = ord("T")
_LAST_SECOND = 2**63 // 10**6 + 1


def date_parser(expression: Expression) -> RowFunction:
    return _parsed_date


def _parsed_date(text: bytes) -> int | None:
    text = trim_all(text)
    end, day = _date(text, 7)
    return day if end >= 0 and -(2**31) <= day < 2**31 else None


def timestamp_parser(expression: Expression) -> RowFunction:
    zone, ids = zones.of(expression), frozenset(expression.zone["ids"])

    @inline
    def parsed(text: bytes) -> int | None:
        text = trim_all(text)
        is_only_a_time = peek(text, 0) == _T or peek(text, scanning.digits(text, 0, 2)[0]) == COLON
        at, day = (0, 0) if is_only_a_time else _date(text, 6)
        second = microsecond = 0
        if 0 <= at < p.size(text):
            is_bare = is_only_a_time and peek(text, 0) != _T
            at, second, microsecond = _time(text, at if is_bare else at + 1)
        if at < 0:
            return None
        local = day * gregorian.SECONDS_A_DAY + second
        if at == p.size(text):
            instant = zones.instant_of(zone, local)
        else:
            name = trim(p.view(text, at, p.size(text)))
            offset = zone_ids.offset_of(name)
            if offset is None:
                if p.as_str(name, False) in ids:
                    raise p.HandOver("a timestamp names the region of its time zone")
                return None
            instant = local - offset
        if is_only_a_time:
            raise p.HandOver("a timestamp has no date, so that Spark takes today's")
        is_in_range = -_LAST_SECOND <= instant <= _LAST_SECOND
        return gregorian.timestamp(instant, microsecond) if is_in_range else None

    return parsed


def _date(text: bytes, longest_year: int) -> tuple[int, int]:
    """Its end or -1, and its number. Only a whole date may go on, with a space or a T."""
    start = 1 if peek(text, 0) == MINUS or peek(text, 0) == PLUS else 0
    at, year = scanning.digits(text, start, longest_year)
    if at - start < 4:
        return -1, 0
    at, month = _after(text, at, MINUS, 1)
    at, day = _after(text, at, MINUS, 1)
    year = -year if peek(text, 0) == MINUS else year
    if at < 0 or (at < p.size(text) and text[at] != SPACE and text[at] != _T):
        return -1, 0
    return (
        (at, gregorian.day_number(year, month, day))
        if gregorian.is_date(year, month, day)
        else (-1, 0)
    )


def _time(text: bytes, start: int) -> tuple[int, int, int]:
    """Its end or -1, its second of the day, and its microsecond. Only a whole time may go on."""
    at, hour = scanning.digits(text, start, 2)
    at, minute = _after(text, at if at > start else -1, COLON, 0)
    at, second = _after(text, at, COLON, 0)
    if at < 0 or scanning.is_digit(text, at) or not gregorian.is_time(hour, minute, second):
        return -1, 0, 0
    microsecond = 0
    if peek(text, at) == POINT:
        end, fraction = scanning.digits(text, at + 1, 6)
        microsecond = fraction * ten_to(7 - (end - at))
        at, _ = scanning.digits(text, end, p.size(text))
    return at, gregorian.second_number(0, hour, minute, second), microsecond


def _after(text: bytes, at: int, separator: int, default: int) -> tuple[int, int]:
    """One or two digits after a separator, unless the text has ended or failed."""
    if at < 0 or at == p.size(text):
        return at, default
    end, value = scanning.digits(text, at + 1, 2)
    return end if text[at] == separator and end > at + 1 else -1, value
