"""Finds a row's matches, as java.util.regex.Matcher does."""

from __future__ import annotations

from collections.abc import Iterator

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning, unicode
from twinudf.compiler.library.regex import machine
from twinudf.compiler.library.regex.matches import end_of, start_of
from twinudf.compiler.library.registry import inline
from twinudf.compiler.library.text import code_at, width_at
from twinudf.spark_functions.regex import categories
from twinudf.spark_functions.regex.preparing import Regex
from twinudf.spark_functions.text import utf16

SPLITS_A_PAIR = "Java may match half of a character past U+FFFF"


def _has_any(text: str, members: bytes) -> bool:
    """None of which is ASCII."""
    at = scanning.skip_ascii(text, 0)
    while at < p.size(text):
        if unicode.has(members, code_at(text, at)):
            return True
        at += width_at(text, at)
    return False


@inline
def new_slots(regex: Regex, text: str) -> bytes:
    """For the searches in this text."""
    if regex.counts_units and utf16.has_pairs(text):
        raise p.HandOver(SPLITS_A_PAIR)
    if regex.doubtful != b"" and not p.is_ascii(text) and _has_any(text, regex.doubtful):
        raise p.HandOver(categories.DOUBT)
    return machine.new_slots(regex.table)


@inline
def find(regex: Regex, text: str, slots: bytes, start: int = 0) -> bool:
    data = p.as_bytes(text)
    return machine.find(regex.table, data, True, slots, start, machine.ANYWHERE, regex.anchors)


def each(regex: Regex, text: str) -> Iterator[bytes]:
    """The same slots each time."""
    slots, at = new_slots(regex, text), 0
    while at <= p.size(text) and find(regex, text, slots, at):
        yield slots
        at = end_of(slots, 0)
        if at == start_of(slots, 0):
            width = width_at(text, at) if at < p.size(text) else 1
            if regex.matches_inside_pairs and width == utf16.BYTES_OF_A_PAIR:
                raise p.HandOver(SPLITS_A_PAIR)
            at += width
