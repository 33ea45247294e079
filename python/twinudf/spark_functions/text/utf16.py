"""Lengths and positions as Java has them, in which a character past U+FFFF counts twice."""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.text import width_at

BYTES_OF_A_PAIR = 4


def _pairs_in(text: str) -> int:
    return 0 if p.is_ascii(text) else sum(byte >= 0xF0 for byte in p.as_bytes(text))


def has_pairs(text: str) -> bool:
    return _pairs_in(text) > 0


def length(text: str) -> int:
    return p.size(text) if p.is_ascii(text) else p.count_characters(text) + _pairs_in(text)


def offset(text: str, units: int) -> int:
    """The byte after so many units, or the size if there are fewer. Inside a pair it is -1."""
    if p.is_ascii(text):
        return min(units, p.size(text))
    at = 0
    while units > 0 and at < p.size(text):
        width = width_at(text, at)
        at, units = at + width, units - 1 - (width == BYTES_OF_A_PAIR)
    return at if units >= 0 else -1
