"""Captured collections, as lower/tables.py packs them."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from twinudf.compiler.library import lists
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays.storage import plain
from twinudf.compiler.library.comparisons import same
from twinudf.compiler.library.hash_index import MIXER
from twinudf.compiler.library.hints import CapturedCollection, CapturedDict, CapturedSequence
from twinudf.compiler.library.registry import implements, inline

_ALL = 0xFFFFFFFF
_HASHED: tuple[type, ...] = (set, frozenset, dict, type({}.keys()))


@inline
def head_of(cells: bytes, index: int) -> int:
    return p.word64(cells, 2 * index)


@inline
def word_of(cells: bytes, index: int) -> int:
    return p.word64(cells, 2 * index + 1)


@inline
def has_tag(head: int, tag: int) -> bool:
    return head & 0xFF == tag


def text_of(text: bytes, head: int, start: int) -> str:
    return p.as_str(p.view(text, start, start + (head >> 9)), head & 0x100 != 0)


def places(head: int, start: int) -> Iterator[int]:
    yield from range(start, start + (head >> 8))


def hash_of(key: Any) -> int:
    """Equal keys agree, whatever their types."""
    key = plain(key)
    if isinstance(key, (str, bytes)):
        code, at = p.size(key), 0
        while at < p.size(key):
            code = p.wrapping_mul(code ^ p.eight_bytes(key, at), MIXER)
            code, at = code ^ code >> 32 & _ALL, at + 8
        return p.wrapping_mul(code, MIXER) >> 32 & _ALL
    if isinstance(key, tuple):
        return sum(hash_of(item) * (2 * at + 1) for at, item in enumerate(key)) & _ALL
    if isinstance(key, float):
        is_whole = key.is_integer() and -(2.0**63) <= key < 2.0**63
        return hash_of(p.to_int(key) if is_whole else p.to_bits(key))
    if isinstance(key, int):
        return p.wrapping_mul(int(key), MIXER) >> 32 & _ALL
    if isinstance(key, Decimal):
        if 2.0**53 <= abs(float(key)) <= 2.0**63:  # it may equal an int that no float does
            raise p.HandOver("a key is a Decimal of 16 to 19 whole digits")
        return hash_of(float(key))
    if isinstance(key, (list, dict, set)):
        raise TypeError
    if isinstance(key, datetime):
        return hash_of(p.part(key, 0) >> 1) if key.tzinfo is None else 0
    if isinstance(key, (date, timedelta)):
        return hash_of(p.recast(key, "int"))
    return (
        0
        if key is None
        else p.refuse(
            "a key of this type", "Look up a number, a string, a date or a tuple of those."
        )
    )


@inline
def hashable(key: Any) -> Any:
    if isinstance(key, (list, dict, set)):
        raise TypeError
    if isinstance(key, tuple):
        hash_of(key)
    return key


def _position(table: CapturedCollection, key: Any) -> int:
    """Or -1."""
    key = hashable(key)
    index = p.hash_index(table)
    bucket = (hash_of(key) & (p.word32(index, 0) - 1)) + 1
    for at in range(p.word32(index, bucket), p.word32(index, bucket + 1)):
        position = p.word32(index, at)
        if same(p.entry(table, position), key):
            return position
    return -1


@implements(operator.contains, fallback=True)
@inline
def contains(table: CapturedCollection, key: Any, /) -> bool:
    if not isinstance(table, _HASHED) and isinstance(key, (list, tuple, dict, set)):
        return any(same(p.entry(table, at), key) for at in range(len(table)))
    return _position(table, key) >= 0


@implements(dict.get)
@inline
def get(table: CapturedDict, key: Any, default: Any = None, /) -> Any:
    position = _position(table, key)
    return default if position < 0 else p.value_entry(table, position)


@implements(operator.getitem)
@inline
def look_up(table: CapturedDict, key: Any, /) -> Any:
    position = _position(table, key)
    if position < 0:
        raise KeyError
    return p.value_entry(table, position)


@implements(operator.getitem)
def item(table: CapturedSequence, index: int, /) -> Any:
    return p.entry(table, lists.place(table, index))


@implements(iter)
def each(table: CapturedCollection, /) -> Iterator[Any]:
    if isinstance(table, (set, frozenset)) and p.needs_order(table):
        table = p.in_workers_order(table)
    for at in range(len(table)):
        yield p.entry(table, at)
