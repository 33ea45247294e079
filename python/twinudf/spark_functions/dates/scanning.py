"""Finds digits and constant phrases in a text."""

from __future__ import annotations

from dataclasses import dataclass

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import unicode
from twinudf.compiler.library.float_digits import NINE, ZERO
from twinudf.compiler.library.parsing import peek
from twinudf.compiler.library.registry import inline
from twinudf.compiler.library.text import code_at

PLUS, MINUS, COLON, POINT, SPACE = b"+-:. "
LOWER = 0x20
"""The bit that makes an ASCII letter lower case."""


@dataclass(frozen=True, eq=False)
class Phrase:
    size: int
    words: tuple[tuple[int, int, int, int], ...]
    """For each eight bytes: their place, the bits of case, the bits to keep, and what results."""


def phrase(text: str, *, any_case: bool = True) -> Phrase:
    """It must hold no NUL, which is what lies past the end of a text."""
    encoded, words = text.encode(), []
    for at in range(0, len(encoded), 8):
        part = encoded[at : at + 8]
        cases = _word(bytes(LOWER * (any_case and bytes([byte]).isalpha()) for byte in part))
        words.append((at, cases, _word(b"\xff" * len(part)), _word(part) | cases))
    return Phrase(len(encoded), tuple(words))


def _word(part: bytes) -> int:
    return int.from_bytes(part.ljust(8, b"\0"), "little", signed=True)


def _word_at(text: bytes, at: int) -> int:
    return p.eight_bytes(text, at) if at < p.size(text) else 0


@inline
def _matches(text: bytes, at: int, first: int, wanted: Phrase) -> bool:
    found = True
    for place, cases, kept, word in p.unrolled(wanted.words):
        found = found and (_word_at(text, at + place) if place else first) & kept | cases == word
    return found


@inline
def has(text: bytes, at: int, wanted: Phrase) -> bool:
    return _matches(text, at, peek(text, at) if wanted.size == 1 else _word_at(text, at), wanted)


@inline
def choice(text: bytes, at: int, phrases: tuple[Phrase, ...]) -> tuple[int, int]:
    """The end of the first phrase that is there, or -1, and its index."""
    first, index = _word_at(text, at), 0
    for wanted in p.unrolled(phrases):
        if _matches(text, at, first, wanted):
            return at + wanted.size, index
        index += 1  # noqa: SIM113
    return -1, 0


def is_digit(text: bytes, at: int) -> bool:
    return ZERO <= peek(text, at) <= NINE


def is_other_digit(text: bytes, at: int) -> bool:
    """Of another script than ASCII, which some of Java's parsers take."""
    return peek(text, at) >= 128 and unicode.decimal_value(code_at(p.as_str(text, False), at)) >= 0


def digits(text: bytes, at: int, most: int) -> tuple[int, int]:
    """The end of a run of at most so many digits, and their value, which wraps."""
    stop, value = min(at + most, p.size(text)), 0
    while at < stop and ZERO <= text[at] <= NINE:
        value, at = p.wrapping_add(p.wrapping_mul(value, 10), text[at] - ZERO), at + 1
    return at, value


def two_digits(text: bytes, at: int) -> int:
    """Or -1."""
    if at + 2 > p.size(text):
        return -1
    tens, ones = text[at] - ZERO, text[at + 1] - ZERO
    return 10 * tens + ones if 0 <= tens <= 9 and 0 <= ones <= 9 else -1
