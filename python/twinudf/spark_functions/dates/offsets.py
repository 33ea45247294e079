"""Offsets from UTC as the pattern letters X, x, Z and O have them."""

from __future__ import annotations

from dataclasses import dataclass

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.parsing import peek
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.dates import scanning
from twinudf.spark_functions.dates.patterns import Piece
from twinudf.spark_functions.dates.scanning import COLON, MINUS, PLUS, Phrase

LETTERS = ("O", "X", "x", "Z")
MISMATCH, ABORTED = -1, -2
"""In the place of a position. Where Java throws, no optional section saves the text."""


@dataclass(frozen=True, eq=False)
class Style:
    zero: str
    zero_phrase: Phrase
    is_localized: bool
    """Whether it starts with GMT."""
    has_colons: bool
    is_short: bool
    """Whether its minutes are optional."""
    has_seconds: bool


def style_of(piece: Piece) -> Style:
    letter, width = piece.letter, piece.width
    if letter == "O" or (letter, width) == ("Z", 4):
        return Style("GMT", scanning.phrase("GMT"), True, True, width == 1, True)
    if letter == "Z":
        letter, width = ("X", 5) if width == 5 else ("x", 2)
    zero = "Z" if letter == "X" else "+00" if width == 1 else "+00:00" if width % 2 else "+0000"
    return Style(zero, scanning.phrase(zero), False, width in (3, 5), width == 1, width > 3)


def shown(offset: int, style: Style) -> str:
    """For the builder, which knows all the offsets of a zone."""
    parts = [abs(offset) // 3600, abs(offset) // 60 % 60, abs(offset) % 60][: 2 + style.has_seconds]
    while len(parts) > (1 if style.is_short else 2) and not parts[-1]:
        parts.pop()
    if not any(parts):
        return style.zero
    text = (":" if style.has_colons else "").join(f"{part:02}" for part in parts)
    text = text.removeprefix("0") if style.is_localized and style.is_short else text
    return "GMT" * style.is_localized + ("-" if offset < 0 else "+") + text


@inline
def read(text: bytes, at: int, style: Style) -> tuple[int, int]:
    """Its end, and the offset."""
    is_zero = scanning.has(text, at, style.zero_phrase)
    if style.is_localized:
        return _after_gmt(text, at + 3, style.is_short) if is_zero else (MISMATCH, 0)
    if is_zero:
        return at + style.zero_phrase.size, 0
    return _signed(text, at, style.has_colons, style.is_short, style.has_seconds)


def _part(text: bytes, at: int, has_colon: bool) -> int:
    return (
        -1 if has_colon and peek(text, at) != COLON else scanning.two_digits(text, at + has_colon)
    )


def _signed(
    text: bytes, at: int, has_colons: bool, is_short: bool, has_seconds: bool
) -> tuple[int, int]:
    sign, hours = peek(text, at), scanning.two_digits(text, at + 1)
    if (sign != PLUS and sign != MINUS) or not 0 <= hours < 60:
        return MISMATCH, 0
    at, offset, minutes = at + 3, hours * 3600, _part(text, at + 3, has_colons)
    if 0 <= minutes < 60:
        at, offset = at + 2 + has_colons, offset + minutes * 60
        seconds = _part(text, at, has_colons) if has_seconds else -1
        if 0 <= seconds < 60:
            at, offset = at + 2 + has_colons, offset + seconds
    elif not is_short:
        return MISMATCH, 0
    return ABORTED if hours > 23 else at, -offset if sign == MINUS else offset


def _after_gmt(text: bytes, at: int, is_short: bool) -> tuple[int, int]:
    sign = peek(text, at)
    if sign != PLUS and sign != MINUS:
        return at, 0
    end, hours = scanning.digits(text, at + 1, 2)
    minutes = _part(text, end, True)
    if end == at + 1 or (not is_short and (end < at + 3 or minutes < 0)):
        # Java reads each pair of digits, and the colon, with no check for the end of the text.
        has_colon = end == at + 3 and peek(text, end) == COLON
        needed = 1 if is_short else 5 if has_colon else 3 if end == at + 3 else 2
        return ABORTED if at + needed >= p.size(text) else MISMATCH, 0
    offset = hours * 3600
    if minutes >= 0:
        end, offset, seconds = end + 3, offset + minutes * 60, _part(text, end + 3, True)
        if seconds >= 0:
            end, offset = end + 3, offset + seconds
    return end, -offset if sign == MINUS else offset
