"""The two ways in which Spark's casts trim a text."""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.dates.scanning import SPACE

_DELETE = 0x7F


def trim(text: bytes) -> bytes:
    """As Java's String.trim."""
    return _without(text, SPACE)


def trim_all(text: bytes) -> bytes:
    """As Spark's UTF8String.trimAll."""
    return _without(text, _DELETE)


def _without(text: bytes, also: int) -> bytes:
    start, stop = 0, p.size(text)
    while start < stop and (text[start] <= SPACE or text[start] == also):
        start += 1
    while start < stop and (text[stop - 1] <= SPACE or text[stop - 1] == also):
        stop -= 1
    kept: bytes = p.view(text, start, stop)
    return kept
