"""The order in which CPython loops over a set, for the programs in which it may show.

A set keeps its keys in order of arrival. CPython's table is worked out from those when needed,
by the rules of Objects/setobject.c, and is kept in the place of a dict's values. It is in 32-bit
words: its mask, how many keys it has, and for each slot a key's place plus one.
"""

from __future__ import annotations

import sys
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hash_index import KEYS, VALUES
from twinudf.compiler.library.python_hash import hash_of

NEW, AS_ARRIVED, UNKNOWN = b"", b"a", b"un"
"""In the place of a table, and told apart by their sizes."""

_MASK, _COUNT, _SLOTS = range(3)
_LINEAR_PROBES = 9
_IS_KNOWN = sys.version_info < (3, 15) and sys.hash_info.width == 64 and not sys.hash_info.cutoff


def _empty(more_than: int) -> bytes:
    size = 8
    while size <= more_than:
        size *= 2
    table = p.buffer(4 * (_SLOTS + size))
    for at in range(_SLOTS + size):
        p.store32(table, at, size - 1 if at == _MASK else 0)
    return table


def _enter(table: bytes, keys: list[Any], place: int) -> None:
    mask = p.word32(table, _MASK)
    perturb = hash_of(keys[place], *p.hash_key())
    slot = perturb & mask
    while True:
        for at in range(slot, slot + 1 + (_LINEAR_PROBES if slot + _LINEAR_PROBES <= mask else 0)):
            if p.word32(table, _SLOTS + at) == 0:
                p.store32(table, _SLOTS + at, place + 1)
                p.store32(table, _COUNT, p.word32(table, _COUNT) + 1)
                return
        perturb = perturb >> 5 & (2**59 - 1)
        slot = (5 * slot + 1 + perturb) & mask


def _in_order(table: bytes) -> list[int]:
    slots = range(_SLOTS, _SLOTS + p.word32(table, _MASK) + 1)
    return [p.word32(table, slot) - 1 for slot in slots if p.word32(table, slot)]


def _resized(table: bytes, keys: list[Any], more_than: int) -> bytes:
    made = _empty(more_than)
    for place in _in_order(table):
        _enter(made, keys, place)
    return made


def has_a_table(items: Any) -> bool:
    """Whether it has only been added to."""
    size = p.size(p.part(items, VALUES))
    return _IS_KNOWN and (size == p.size(NEW) or size > p.size(UNKNOWN))


def _table_of(items: Any) -> bytes:
    keys, table = p.part(items, KEYS), p.part(items, VALUES) or _empty(0)
    for place in range(p.word32(table, _COUNT), p.count(keys)):
        _enter(table, keys, place)
        if 5 * (place + 1) >= 3 * p.word32(table, _MASK):
            table = _resized(table, keys, (place + 1) * (2 if place >= 50_000 else 4))
    p.set_part(items, VALUES, table)
    return table


def places(items: Any) -> list[int]:
    """Of its keys, if it has a table."""
    return _in_order(_table_of(items))


def size_of(items: Any) -> int:
    """Of its table."""
    return p.word32(_table_of(items), _MASK) + 1


def mark(items: Any, state: bytes) -> None:
    p.set_part(items, VALUES, state)


def is_as_arrived(items: Any) -> bool:
    return p.size(p.part(items, VALUES)) == p.size(AS_ARRIVED)


def make_room(items: Any, more: int) -> None:
    """As CPython does before it adds all of another set, or of a dict."""
    if has_a_table(items) and more > 0:
        keys, table = p.part(items, KEYS), _table_of(items)
        if 5 * (p.count(keys) + more) >= 3 * p.word32(table, _MASK):
            mark(items, _resized(table, keys, 2 * (p.count(keys) + more)))


def take_slots(copy: Any, original: Any) -> None:
    """A copy whose table is as large has its keys in the same slots. They came in slot order."""
    if has_a_table(copy) and size_of(copy) == size_of(original):
        table, theirs, count = _table_of(copy), _table_of(original), 0
        for slot in range(_SLOTS, _SLOTS + size_of(copy)):
            count += p.word32(theirs, slot) > 0
            p.store32(table, slot, count if p.word32(theirs, slot) else 0)
