"""Dates and times from text. `strptime` matches the pattern that Python makes of a format."""

from __future__ import annotations

import _strptime  # type: ignore[import-not-found]
import re
import warnings
from datetime import date, datetime
from functools import cache
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import unicode
from twinudf.compiler.library.dates import datetimes, days, dynamic_formats, strftime, zones
from twinudf.compiler.library.dates.timedeltas import DAY, HOUR, MINUTE, SECOND
from twinudf.compiler.library.dates.zones import NAIVE
from twinudf.compiler.library.python_versions import accepts
from twinudf.compiler.library.registry import folded, implements, inline
from twinudf.compiler.library.text import codes
from twinudf.compiler.refusal import NotCompiledError

_MONTHS = {name[:3].lower(): at for at, name in enumerate(strftime.MONTHS.split(), 1)}
_WEEKDAYS = {name[:3].lower(): at for at, name in enumerate(strftime.WEEKDAYS.split())}
_ONE_OF_EACH = ("Yy", "mbB", "d", "j", "HI", "M", "S", "f", "p", "aAwu", "UW", "zZ")

# ISO 8601 as this Python takes it. The groups are the year, three kinds of day, clock, and offset.
_IS_BROAD = accepts(lambda: date.fromisoformat("20000101"))
_BROAD_CLOCK = r"\d\d(?::\d\d(?::\d\d(?:[.,]\d+)?)?|\d\d(?:\d\d(?:[.,]\d+)?)?)?"
_BROAD_DAY = r"(\d{4})(?:-(\d\d-\d\d)|(\d{4})|(-W\d\d(?:-\d)?|W\d\d\d?)(?![\d-]))"
_CLOCK = _BROAD_CLOCK if _IS_BROAD else r"\d\d(?::\d\d(?::\d\d(?:\.\d{3}(?:\d{3})?)?)?)?"
_DAY = _BROAD_DAY if _IS_BROAD else r"(\d{4})-(\d\d-\d\d)()()"
_OFFSET = rf"Z|[+-]{_CLOCK}" if _IS_BROAD else r"[+-]\d\d:\d\d(?::\d\d(?:\.\d{6})?)?"
_SPACE = " ?" * accepts(lambda: datetime.fromisoformat("2000-01-01 10:00:00 +01:00"))
_ISO_DATE = re.compile(_DAY, re.ASCII)
_ISO = re.compile(rf"{_DAY}(?:.({_CLOCK})(?:{_SPACE}({_OFFSET}))?)?", re.ASCII | re.DOTALL)

# Some versions also take these, by accident: a fraction after the minutes, or a stray character.
_PAIRS = r"(?:\d\d(?::\d\d){0,2}|(?:\d\d){1,3})"
_ODD_CLOCK = rf"(?:{_PAIRS}(?:[.,]\d+)?|\d\d:\d\d:\d\d:\d+|\d{{8,}})"
_ODD_DATE = re.compile(r"\d{4}(?:\d{4}|W\d{3})", re.ASCII)
_ODD = re.compile(
    r"\d{4}(?:-\d\d-\d\d|\d{4}|-W\d\d(?:-\d)?|W\d\d\d?)."
    rf"(?:{_ODD_CLOCK}|(?:{_ODD_CLOCK}|{_PAIRS}(?:.|[.,:]?\d{{6}}.*))(?:Z|[+-]{_ODD_CLOCK}))"
    r"(?:\0.*)?",
    re.ASCII | re.DOTALL,
)
_HAS_HOUR_24 = accepts(lambda: datetime.fromisoformat("2000-01-01T24:00"))


@folded("a format")
@cache
def _pattern(template: str, zone_names: tuple[str, ...]) -> Any:
    patterns = _strptime.TimeRE()
    if patterns.locale_time.f_month[1:] != strftime.MONTHS.lower().split():
        raise NotCompiledError("strptime in this process's locale", "Leave LC_TIME as it was.")
    patterns["Z"] = f"(?P<Z>{'|'.join(map(re.escape, sorted(zone_names, key=len)[::-1]))})"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            pattern = patterns.compile(template)
    except (LookupError, ValueError, re.error):
        raise NotCompiledError(
            f"the format {template!r}, which Python rejects", "Correct it: Python raises too."
        ) from None
    letters = set(pattern.groupindex)
    if letters - set("".join(_ONE_OF_EACH)) or any(len(letters & {*g}) > 1 for g in _ONE_OF_EACH):
        raise NotCompiledError(
            f"the format {template!r}", "Give each field once, with no ISO week."
        )
    return pattern


@folded("a format")
def _letter(pattern: re.Pattern[str], choices: str) -> str:
    return next((letter for letter in choices if letter in pattern.groupindex), "")


def _number(digits: str) -> int:
    """A day may have a space before it."""
    number = 0
    for code in codes(digits):
        number = 10 * number + (code & 15 if code < 128 else unicode.decimal_value(code))
    return number


def _fraction(digits: str) -> int:
    number = _number(digits[:6])
    for _ in range(len(digits), 6):
        number *= 10
    return number


def _named(names: dict[str, int], name: str) -> int:
    if not name.isascii():
        raise p.HandOver("strptime met a name that matches only by Unicode's rules of case")
    return names[name[:3].lower()]


def _offset(text: str) -> int:
    if text == "Z":
        return 0
    whole, _, fraction = text[1:].partition(".")
    if len(whole) == 7:
        if whole[2] == ":":
            raise ValueError
        int(whole[4:6])  # as Python fails
    return _signed(text, whole.replace(":", ""), fraction)


def _signed(text: str, digits: str, fraction: str) -> int:
    size = _number(digits[:2]) * HOUR + _number(digits[2:4]) * MINUTE
    size += _number(digits[4:]) * SECOND + _fraction(fraction)
    return -size if text[0] == "-" else size


@inline
def _field(found: Any, letter: str, default: int) -> int:
    return _number(found[letter]) if letter else default


@inline
def _weekday(found: Any, letter: str) -> int:
    if letter in ("a", "A"):
        return _named(_WEEKDAYS, found[letter])
    return (_number(found[letter]) + 6) % 7


@inline
def _day_number(found: Any, pattern: Any) -> int:
    by_month, by_day = _letter(pattern, "mbB"), _letter(pattern, "d")
    month = (
        _named(_MONTHS, found[by_month]) if by_month in ("b", "B") else _field(found, by_month, 1)
    )
    day, year = _field(found, by_day, 1), _field(found, _letter(pattern, "Yy"), 1900)
    if _letter(pattern, "y"):
        year += 2000 if year <= 68 else 1900
    by_week, by_weekday = _letter(pattern, "UW"), _letter(pattern, "aAwu")
    if not _letter(pattern, "j") and not (by_week and by_weekday):
        return days.checked(year, month, day)
    if by_month and by_day and not _letter(pattern, "Yy"):
        p.refuse("a format with two kinds of day and no year", "Leave one out.")
    first = days.checked(year, 1, 1)
    if _letter(pattern, "j"):
        return days.within_years(first + _number(found["j"]) - 1)
    week, shift = _number(found[by_week]), by_week == "U"
    before = (days.date_of(first).weekday() + shift) % 7
    start = first - before if week == 0 else first + (7 - before) % 7 + 7 * (week - 1)
    return days.within_years(start + (_weekday(found, by_weekday) + shift) % 7)


def _parsed(text: str, pattern: Any) -> Any:
    found = pattern.match(text)
    if not found or p.size(found[0]) < p.size(text):
        raise ValueError
    zone = found["z"] or "" if _letter(pattern, "z") else ""
    offset = _offset(zone) if zone else 0
    start, hour = _day_number(found, pattern) * DAY, _field(found, _letter(pattern, "HI"), 0)
    if _letter(pattern, "I"):
        hour = hour % 12 + (12 if _letter(pattern, "p") and found["p"].lower() == "pm" else 0)
    offset = zones.checked(offset) if zone else NAIVE
    minute, second = (
        _field(found, _letter(pattern, "M"), 0),
        _field(found, _letter(pattern, "S"), 0),
    )
    fraction = _fraction(found["f"]) if _letter(pattern, "f") else 0
    return datetimes.made(
        start + datetimes.since_midnight(hour, minute, second, fraction, 0), 0, offset, b""
    )


@implements(datetime.strptime)
@inline
def parse(text: str, template: str, /) -> Any:
    if not p.is_known(template):
        p.prefer_a_constant()
        return dynamic_formats.parsed(text, template)
    names = p.local_zone().names if "%Z" in template else ()
    return _parsed(text, _pattern(template, names))


def _iso_day(found: Any) -> int:
    year = _number(found[1])
    if not found[4]:
        digits = found[2] or found[3]
        return days.checked(year, _number(digits[:2]), _number(digits[-2:]))
    digits = found[4].replace("-", "")[1:]
    week, weekday = _number(digits[:2]), _number(digits[2:] or "1")
    if year == 0:
        raise p.HandOver("fromisoformat met a week of the year 0")
    fourth = days.date_of(days.count_of(year, 1, 4))
    monday = days.number_of(fourth) - fourth.weekday() + 7 * (week - 1)
    if not 1 <= weekday <= 7 or days.civil(monday + 3) >> 9 != year:
        raise ValueError
    return days.within_years(monday + weekday - 1)


@implements(date.fromisoformat)
def iso_date(text: str, /) -> Any:
    found = _ISO_DATE.fullmatch(text)
    if found:
        return days.date_of(_iso_day(found))
    if _IS_BROAD and p.size(text) == 10 and _ODD_DATE.match(text):
        raise p.HandOver("fromisoformat met a form that Python takes only by accident")
    raise ValueError


@implements(datetime.fromisoformat)
def iso_moment(text: str, /) -> Any:
    found = _ISO.fullmatch(text)
    clock, zone = (found[5] or "", found[6] or "") if found else ("", "")
    whole, _, fraction = clock.replace(",", ".").partition(".")
    if (_HAS_HOUR_24 and clock[:2] == "24") or (not found and _ODD.fullmatch(text)):
        raise p.HandOver("fromisoformat met a form that only some Pythons take, or by accident")
    if not found or (0 < len(fraction) < 6 and zone and text.endswith(" " + zone)):
        raise ValueError
    offset = NAIVE if not zone else 0 if zone == "Z" else zones.checked(_iso_offset(zone))
    digits, start = whole.replace(":", ""), _iso_day(found) * DAY
    hour, minute, second = _number(digits[:2]), _number(digits[2:4]), _number(digits[4:])
    start += datetimes.since_midnight(hour, minute, second, _fraction(fraction), 0)
    return datetimes.made(start, 0, offset, b"")


def _iso_offset(zone: str) -> int:
    whole, _, fraction = zone[1:].replace(",", ".").partition(".")
    offset = _signed(zone, whole.replace(":", ""), fraction)
    if 0 < abs(offset) < SECOND:
        raise p.HandOver("fromisoformat met an offset that versions of Python disagree on")
    return offset
