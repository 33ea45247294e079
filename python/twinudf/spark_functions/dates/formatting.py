"""Writes a timestamp by a constant pattern, into one buffer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates.timedeltas import SECOND, floor
from twinudf.compiler.library.float_digits import ZERO
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.dates import gregorian, offsets, patterns, zones
from twinudf.spark_functions.dates.gregorian import SECONDS_A_DAY
from twinudf.spark_functions.dates.patterns import Piece
from twinudf.spark_functions.dates.scanning import MINUS, PLUS
from twinudf.spark_functions.expression import Expression

_LONGEST_NUMBER = 7  # a year, with its sign
_F_IS_A_WEEK_SINCE = 19
"""Before this Java, the letter F gave a day of the month's weeks."""


@dataclass(frozen=True, eq=False)
class _Writer:
    field: str = ""
    """A pattern letter, or one of the words in `_value`. Empty for a literal."""
    width: int = 0
    literal: tuple[int, ...] = ()
    names: tuple[str, ...] = ()
    choices: bytes = b""
    """Of a zone's names: the index for each period."""
    unit: int = 1

    @property
    def has_names(self) -> bool:
        return bool(self.names)

    @property
    def size(self) -> int:
        if not self.field:
            return len(self.literal)
        return max((len(name.encode()) for name in self.names), default=_LONGEST_NUMBER)


def formatter(expression: Expression) -> Callable[[int], str]:
    return formatter_of(patterns.pattern_of(expression), zones.of(expression), expression.java)


def formatter_of(pattern: str, zone: zones.Zone, java: int) -> Callable[[int], str]:
    pieces = patterns.for_formatting(pattern)
    renamed = {"L": "M", "q": "Q"}
    if any(piece.letter == "G" for piece in pieces):
        renamed["y"] = "year of era"
    if java >= _F_IS_A_WEEK_SINCE:
        renamed["F"] = "week of month"
    writers = tuple(writer for piece in pieces for writer in _writers(piece, zone, renamed))
    size = sum(writer.size for writer in writers)
    is_ascii = all(bytes(one.literal).isascii() and "".join(one.names).isascii() for one in writers)

    @inline
    def formatted(timestamp: int) -> str:
        instant = floor(timestamp, SECOND)
        period = zones.period_at(zone, instant)
        local = instant + zones.offset_in(zone, period)
        day = floor(local, SECONDS_A_DAY)
        # The masks change nothing, but show the GPU's compiler that 32 bits will do.
        clock = (local - day * SECONDS_A_DAY) & 0x1FFFF
        microsecond = (timestamp - instant * SECOND) & 0xFFFFF
        civil, made, at = gregorian.year_month_day(day), p.buffer(size), 0
        for writer in p.unrolled(writers):
            at = _write(made, at, writer, _value(writer, day, civil, clock, microsecond, period))
        return p.as_str(p.view(made, 0, at), is_ascii)

    return formatted


def _writers(piece: Piece, zone: zones.Zone, renamed: dict[str, str]) -> Iterator[_Writer]:
    """A timestamp has every field, so an optional section is always written."""
    if not piece.letter:
        yield _Writer(literal=(*piece.text.encode(),))
    elif piece.letter in (*offsets.LETTERS, "z", "v", "V"):
        yield _zone_writer(piece, zone)
    elif piece.letter == "S":
        width = min(piece.width, 6)
        yield _Writer("S", width, unit=10 ** (6 - width))
        yield _Writer(literal=(ZERO,) * (piece.width - width))
    elif piece.letter not in ("[", "]"):
        field = renamed.get(piece.letter, piece.letter)
        yield _Writer(field, piece.width, names=piece.names, unit=10**piece.width)


def _zone_writer(piece: Piece, zone: zones.Zone) -> _Writer:
    if piece.letter in offsets.LETTERS:
        style = offsets.style_of(piece)
        texts = [offsets.shown(offset, style) for offset, _ in zone.periods]
    else:
        pattern = "z" if piece.letter == "z" and piece.width < 4 else piece.letter * piece.width
        texts = [names[pattern] for _, names in zone.periods]
    names = tuple(dict.fromkeys(texts))
    if len(names) == 1:
        return _Writer(literal=(*names[0].encode(),))
    return _Writer("zone", names=names, choices=bytes(map(names.index, texts)))


@inline
def _value(
    writer: _Writer,
    day: int,
    civil: tuple[int, int, int],
    clock: int,
    microsecond: int,
    period: int,
) -> int:
    field, (year, month, day_of_month), hour = writer.field, civil, clock // 3600
    if field in ("y", "year of era"):
        return year if field == "y" or year > 0 else 1 - year
    if field in ("M", "Q"):
        return (month if field == "M" else (month + 2) // 3) - writer.has_names
    if field in ("d", "D"):
        return day_of_month if field == "d" else day - gregorian.day_number(year, 1, 1) + 1
    if field in ("F", "week of month"):
        return ((day_of_month - 1) % 7 if field == "F" else (day_of_month - 1) // 7) + 1
    if field in ("E", "G"):
        return gregorian.weekday(day) if field == "E" else int(year > 0)
    if field in ("H", "K", "a"):
        return hour if field == "H" else hour % 12 if field == "K" else hour // 12
    if field in ("k", "h"):
        return (hour + 23) % 24 + 1 if field == "k" else (hour + 11) % 12 + 1
    if field in ("m", "s", "S"):
        return clock // 60 % 60 if field == "m" else clock % 60 if field == "s" else microsecond
    return writer.choices[period] if field == "zone" else 0


@inline
def _write(made: bytes, at: int, writer: _Writer, value: int) -> int:
    if not writer.field:
        for byte in p.unrolled(writer.literal):
            p.store(made, at, byte)
            at += 1
        return at
    if writer.has_names:
        return p.copy(made, at, p.entry(writer.names, value))
    if writer.field in ("y", "year of era"):
        return _year(made, at, value, writer.width, writer.unit)
    if writer.field in ("D", "S"):
        return _number(
            made, at, value // writer.unit if writer.field == "S" else value, writer.width
        )
    return _pair(made, at, value) if writer.width == 2 else _one_or_two(made, at, value)


def _year(made: bytes, at: int, year: int, width: int, limit: int) -> int:
    if width == 2:
        return _pair(made, at, (-year if year < 0 else year) % 100)
    if width == 4 and 0 <= year < limit:
        return _pair(made, _pair(made, at, (year & 0x3FFF) // 100), (year & 0x3FFF) % 100)
    if year < 0 or (width >= 4 and year >= limit):
        p.store(made, at, MINUS if year < 0 else PLUS)
        at += 1
    return _number(made, at, -year if year < 0 else year, width)


def _pair(made: bytes, at: int, number: int) -> int:
    p.store(made, at, ZERO + (number & 127) // 10)
    p.store(made, at + 1, ZERO + (number & 127) % 10)
    return at + 2


def _one_or_two(made: bytes, at: int, number: int) -> int:
    if number > 9:
        return _pair(made, at, number)
    p.store(made, at, ZERO + number)
    return at + 1


def _number(made: bytes, at: int, number: int, width: int) -> int:
    """Of at most six digits."""
    more = (number > 9) + (number > 99) + (number > 999) + (number > 9999) + (number > 99_999)
    end = at + max(width, 1 + more)
    for place in range(end - 1, at - 1, -1):
        p.store(made, place, ZERO + (number & 0xFFFFF) % 10)
        number = (number & 0xFFFFF) // 10
    return end
