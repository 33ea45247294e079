"""Reads the fields of a text by a constant pattern, as DateTimeFormatter does."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals.storage import ten_to
from twinudf.compiler.library.parsing import peek
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.dates import offsets, scanning
from twinudf.spark_functions.dates.field_resolution import ABSENT, FIELDS, Fields
from twinudf.spark_functions.dates.offsets import ABORTED, MISMATCH
from twinudf.spark_functions.dates.patterns import Piece
from twinudf.spark_functions.dates.scanning import MINUS, PLUS
from twinudf.spark_functions.expression import UnsupportedArguments

_MOST_DIGITS = 19
_UNSIGNED, _MINUS_ONLY, _PLUS_IF_LONGER = range(3)


@dataclass(eq=False)
class Reader:
    kind: str
    """One of "literal", "section", "name", "offset", "fraction" and "number"."""
    field: int = -1
    """Its place among those that the pattern has."""
    content: Any = None
    """Its phrase, readers, phrases or style."""
    base: int = 0
    """What is added to the value."""
    least: int = 0
    most: int = 0
    signs: int = _UNSIGNED
    reserved: int = 0
    """The digits that it leaves for the numbers of fixed width that follow it directly."""


@dataclass(frozen=True, eq=False)
class Layout:
    readers: tuple[Reader, ...]
    places: tuple[int, ...]
    """For each of FIELDS: its place among those that the pattern has, or -1."""
    unread: tuple[int, ...]


def layout_of(pieces: list[Piece]) -> Layout:
    renamed = {"L": "M", **dict.fromkeys(offsets.LETTERS, "offset")}
    if any(piece.letter == "G" for piece in pieces):
        renamed["y"] = "year of era"
    names = [renamed.get(piece.letter, piece.letter) for piece in pieces]
    places = {name: at for at, name in enumerate(name for name in FIELDS if name in names)}
    return Layout(
        _section(zip(pieces, (places.get(name, -1) for name in names), strict=True)),
        tuple(places.get(name, -1) for name in FIELDS),
        (ABSENT,) * len(places),
    )


def _section(pieces: Iterator[tuple[Piece, int]]) -> tuple[Reader, ...]:
    readers: list[Reader] = []
    first = None  # of the numbers that stand side by side
    for piece, field in pieces:
        if piece.letter == "]":
            break
        is_section = piece.letter == "["
        new = Reader("section", content=_section(pieces)) if is_section else _reader(piece, field)
        readers.append(new)
        is_fixed = new.least == new.most > 0
        if first and is_fixed:
            first.reserved += new.most
        elif is_fixed or new.kind == "number":
            if first:
                first.reserved = 0  # Java forgets them when a second number of any width follows
            first = new
        else:
            first = None
    return tuple(readers)


def _reader(piece: Piece, field: int) -> Reader:
    letter, width = piece.letter, piece.width
    if "\0" in piece.text:
        raise UnsupportedArguments("a pattern that holds NUL")
    if not letter:
        return Reader("literal", content=scanning.phrase(piece.text))
    if letter in ("z", "v", "V"):
        raise UnsupportedArguments("a pattern that parses the name of a time zone")
    if letter in offsets.LETTERS:
        return Reader("offset", field, offsets.style_of(piece))
    if piece.names:
        return Reader("name", field, tuple(map(scanning.phrase, piece.names)), int(letter in "LM"))
    if letter == "S":
        return Reader("fraction", field, least=1, most=width)
    if width == 1 or (letter == "y" and width > 2):
        signs = _PLUS_IF_LONGER if width > 3 else _MINUS_ONLY
        return Reader("number", field, least=width, most=_MOST_DIGITS, signs=signs)
    most = 3 if letter == "D" else 2
    return Reader("number", field, base=2000 * (letter == "y"), least=width, most=most)


@inline
def read(text: bytes, layout: Layout) -> tuple[int, Fields]:
    """Where the pattern ends in the text, or MISMATCH or ABORTED, and the fields."""
    end, found = _read(text, 0, layout.readers, (*layout.unread,))
    return end, p.map_tuple(lambda place: ABSENT if place < 0 else found[place], layout.places)


@inline
def _read(
    text: bytes, at: int, readers: tuple[Reader, ...], fields: tuple[int, ...]
) -> tuple[int, tuple[int, ...]]:
    for reader in p.unrolled(readers):
        if reader.kind == "section":
            end, with_section = _read(text, at, reader.content, fields)
            if end != MISMATCH:
                at, fields = end, with_section
        elif reader.kind == "literal":
            at = at + reader.content.size if scanning.has(text, at, reader.content) else MISMATCH
        else:
            at, value = _value(text, at, reader)
            value, field = value + reader.base, reader.field
            if fields[field] != ABSENT and fields[field] != value and at != ABORTED:
                at = MISMATCH
            fields = (*fields[:field], value, *fields[field + 1 :])
        if at < 0:
            break
    return at, fields


@inline
def _value(text: bytes, at: int, reader: Reader) -> tuple[int, int]:
    if reader.kind == "name":
        return scanning.choice(text, at, reader.content)
    if reader.kind == "offset":
        return offsets.read(text, at, reader.content)
    if reader.kind == "fraction":
        end, value = scanning.digits(text, at, reader.most)
        return end if end > at else MISMATCH, value * ten_to(9 - (end - at))
    if reader.most == 2:
        value = scanning.two_digits(text, at)
        return at + 2 if value >= 0 else MISMATCH, value
    return _number(text, at, reader.least, reader.most, reader.signs, reader.reserved)


def _number(
    text: bytes, at: int, least: int, most: int, signs: int, reserved: int
) -> tuple[int, int]:
    is_negative = signs != _UNSIGNED and peek(text, at) == MINUS
    has_plus = signs == _PLUS_IF_LONGER and peek(text, at) == PLUS
    at += is_negative or has_plus
    end, value = scanning.digits(text, at, most + reserved)
    if reserved > 0:
        end, value = scanning.digits(text, at, max(least, end - at - reserved))
    if end - at < least:
        return MISMATCH, 0
    if signs == _PLUS_IF_LONGER and not is_negative and has_plus != (end - at > least):
        return MISMATCH, 0
    if end - at >= _MOST_DIGITS:
        raise p.HandOver("a field of a date has over 18 digits")
    return MISMATCH if is_negative and value == 0 else end, -value if is_negative else value
