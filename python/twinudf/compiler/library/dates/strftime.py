"""Dates and times as text, in the C locale that Spark's workers have."""

from __future__ import annotations

import re
from datetime import date, datetime, time, tzinfo
from typing import Any

from twinudf.compiler.capture.zones import SHOWN
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates import datetimes, days, dynamic_formats, zones
from twinudf.compiler.library.dates.timedeltas import HOUR, MINUTE, SECOND, span_of
from twinudf.compiler.library.registry import folded, implements, inline
from twinudf.compiler.refusal import NotCompiledError

MONTHS = "January February March April May June July August September October November December"
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MONTHS, _WEEKDAYS = MONTHS.split(), WEEKDAYS.split()
_SHORTHANDS = {
    "c": "%a %b %e %H:%M:%S %-Y",
    "D": "%m/%d/%y",
    "F": "%Y-%m-%d",
    "h": "%b",
    "n": "\n",
    "r": "%I:%M:%S %p",
    "R": "%H:%M",
    "t": "\t",
    "T": "%H:%M:%S",
    "x": "%m/%d/%y",
    "X": "%H:%M:%S",
}
_YEAR_WIDTH = len(date.min.strftime("%Y"))
_WIDTHS = dict.fromkeys("deHIklmMSUVWyg", 2) | {"j": 3, "u": 1, "w": 1, "Y": _YEAR_WIDTH}
_WIDTHS |= {"G": _YEAR_WIDTH}
_SIZES = {"hours": 2, "minutes": 5, "seconds": 8, "milliseconds": 12, "microseconds": 15}


def _padded(number: int, width: int, fill: int) -> str:
    size = max(width, 1 + (number > 9) + (number > 99) + (number > 999))
    made = p.buffer(size)
    for at in range(size - 1, -1, -1):
        p.store(made, at, ord("0") + number % 10 if number or at == size - 1 else fill)
        number //= 10
    return p.as_str(made, True)


@inline
def _digits(number: int, width: int) -> str:
    return _padded(number, width, ord("0"))


def _clock(microseconds: int, between: str) -> str:
    hour, minute = _digits(microseconds // HOUR, 2), _digits(microseconds // MINUTE % 60, 2)
    second, fraction = _digits(microseconds // SECOND % 60, 2), _digits(microseconds % SECOND, 6)
    return f"{hour}{between}{minute}{between}{second}.{fraction}"


def _offset_text(offset: int, between: str) -> str:
    size = 13 if offset % SECOND else 6 if offset % MINUTE else 4
    kept = _clock(abs(offset), between)[: size + len(between) * (1 + (size > 4))]
    return f"{'-' if offset < 0 else '+'}{kept}"


def _zone_text(moment: datetime, between: str) -> str:
    return "" if datetimes.is_naive(moment) else _offset_text(datetimes.offset_of(moment), between)


@implements(datetime.tzname)
def zone_name(moment: datetime, /) -> str | None:
    if datetimes.is_naive(moment):
        return None
    if p.part(moment, 2):
        return zones.name_on_wall(p.part(moment, 2), datetimes.wall_of(moment), moment.fold)
    return "UTC" + _zone_text(moment, ":") if p.part(moment, 1) else "UTC"


@implements(date.isoformat, str)
def date_text(day: date, /) -> str:
    civil = days.civil(days.number_of(day))
    return f"{_digits(civil >> 9, 4)}-{_digits(civil >> 5 & 15, 2)}-{_digits(civil & 31, 2)}"


@implements(time.isoformat)
@inline
def time_text(moment: time, /, timespec: str = "auto") -> str:
    if timespec != "auto" and timespec not in _SIZES:
        raise ValueError
    size = (15 if moment.microsecond else 8) if timespec == "auto" else _SIZES[timespec]
    return _clock(datetimes.wall_of(moment), ":")[:size]


@implements(datetime.isoformat)
@inline
def moment_text(moment: datetime, /, sep: str = "T", timespec: str = "auto") -> str:
    if not p.is_known(sep) or len(sep) != 1:
        p.refuse("this separator", "Pass one constant character.")
    clock = time_text(moment.time(), timespec)
    return f"{date_text(moment.date())}{sep}{clock}{_zone_text(moment, ':')}"


@implements(str)
def plain_text(moment: datetime | time, /) -> str:
    return moment_text(moment, " ") if isinstance(moment, datetime) else time_text(moment)


@implements(repr)
def show_date(day: date, /) -> str:
    return f"datetime.date({day.year}, {day.month}, {day.day})"


@implements(repr)
def show_zone(zone: tzinfo, /) -> str:
    offset, rules = p.part(zone, 0), p.part(zone, 1)
    if rules:
        return zones.text_at(rules, p.word64(rules, SHOWN))
    return f"datetime.timezone({span_of(offset)!r})" if offset else "datetime.timezone.utc"


@implements(repr)
def show(moment: datetime | time, /) -> str:
    text = f"{moment.hour}, {moment.minute}"
    text += f", {moment.second}" if moment.second or moment.microsecond else ""
    text += f", {moment.microsecond}" if moment.microsecond else ""
    text += ", fold=1" if moment.fold else ""
    if isinstance(moment, time):
        return f"datetime.time({text})"
    text += "" if moment.tzinfo is None else f", tzinfo={moment.tzinfo!r}"
    return f"datetime.datetime({moment.year}, {moment.month}, {moment.day}, {text})"


@folded("a format")
def _pieces(template: str) -> tuple[Any, ...]:
    """Texts, and for each directive its letter, width and fill."""

    def piece(directive: str) -> Any:
        letter, is_bare = directive[-1:], directive.startswith("-")
        if letter in _WIDTHS:
            return letter, 1 if is_bare else _WIDTHS[letter], ord(" " if letter in "ekl" else "0")
        if len(directive) != 1 or letter not in "aAbBfpzZ%":
            raise NotCompiledError(f"the directive %{directive}", "Use the date's fields.")
        return "%" if letter == "%" else (letter, 0, 0)

    if "\0" in template:
        raise NotCompiledError("a format that holds NUL", "Add it afterwards.")
    whole = re.sub("%(.)", lambda found: _SHORTHANDS.get(found[1], found[0]), template)
    parts = re.split("%(-?.?)", whole, flags=re.DOTALL)
    return tuple(piece(part) if at % 2 else part for at, part in enumerate(parts))


@inline
def _number(letter: str, moment: datetime, civil: int) -> int:
    if letter in ("Y", "y"):
        return civil >> 9 if letter == "Y" else (civil >> 9) % 100
    if letter in ("m", "d", "e"):
        return civil >> 5 & 15 if letter == "m" else civil & 31
    if letter in ("H", "k", "I", "l"):
        return moment.hour if letter in ("H", "k") else (moment.hour + 11) % 12 + 1
    if letter in ("M", "S"):
        return moment.minute if letter == "M" else moment.second
    if letter in ("u", "w"):
        return moment.isoweekday() if letter == "u" else moment.isoweekday() % 7
    if letter in ("G", "g", "V"):
        year, week, _ = moment.isocalendar()
        return week if letter == "V" else year if letter == "G" else year % 100
    if letter == "j":
        return days.day_in_year(moment)
    return (days.day_in_year(moment) + 6 - (moment.weekday() + (letter == "U")) % 7) // 7


@inline
def _piece_text(piece: Any, moment: datetime, civil: int) -> str:
    if isinstance(piece, str):
        return piece
    letter, width, fill = piece
    if width > 0:
        return _padded(_number(letter, moment, civil), width, fill)
    if letter in ("a", "A", "b", "B"):
        name = (
            _WEEKDAYS[moment.weekday()] if letter in ("a", "A") else _MONTHS[(civil >> 5 & 15) - 1]
        )
        return name[:3] if letter in ("a", "b") else name
    if letter in ("z", "Z"):
        return _zone_text(moment, "") if letter == "z" else zone_name(moment) or ""
    return _digits(moment.microsecond, 6) if letter == "f" else "AM" if moment.hour < 12 else "PM"


@implements(date.strftime, time.strftime)
@inline
def formatted(when: date | datetime | time, /, format: str) -> str:
    day = date(1900, 1, 1) if isinstance(when, time) else when
    clock = when if isinstance(when, time) else time()
    moment = when if isinstance(when, datetime) else datetimes.combine(day, clock)
    if not p.is_known(format):
        p.prefer_a_constant()
        return dynamic_formats.written(moment, format)
    civil = days.civil(days.number_of(moment))
    return p.concatenated(p.map_tuple(lambda x: _piece_text(x, moment, civil), _pieces(format)))
