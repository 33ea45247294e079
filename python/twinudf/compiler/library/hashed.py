"""What dicts and sets share: their keys in order of arrival, and an index once there are many."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.comparing import same
from twinudf.compiler.library.nested import KEYS, VALUES
from twinudf.compiler.library.registry import Hashed, implements, inline, said
from twinudf.compiler.library.tables import hash_of, hashable

_INDEX, _REMOVALS = 2, 3
_FEW = 16
_GONE = 2**32 - 1


def _grow_in_a_loop(table: Any) -> None:
    for _ in table:
        table.update({len(table): 0})


_DICT_GREW, _SET_GREW = (said(lambda t=t: _grow_in_a_loop(t)) for t in ({0: 0}, {0}))  # type: ignore[misc]


@inline
def new(kind: type, values: Any, note: Any = None) -> Any:
    return p.record(kind, [], values, b"", 0, note=note)


@implements(len)
@inline
def length(table: Hashed, /) -> int:
    return p.count(p.part(table, KEYS))


@inline
def _slots(index: bytes) -> int:
    """An index is 32-bit words: a power of two of slots, and then how many are in use.

    A slot holds 0, or _GONE, or a position plus 1. They are probed in turn.
    """
    return (p.size(index) >> 2) - 1


def position(table: Hashed, key: Any) -> int:
    """Or -1."""
    keys, index = p.part(table, KEYS), p.part(table, _INDEX)
    is_small = not index
    mask = -1 if is_small else _slots(index) - 1
    slot = 0 if is_small else hash_of(key) & mask
    while slot < p.count(keys) if is_small else p.word32(index, slot) != 0:
        at = slot if is_small else p.word32(index, slot) - 1
        if at != _GONE - 1 and same(keys[at], key):
            return at
        slot = (slot + 1) & mask
    return -1


@inline
def find(table: Hashed, key: Any) -> int:
    return position(table, hashable(key, table))


def _enter(index: bytes, code: int, at: int) -> None:
    slots = _slots(index)
    while p.word32(index, code & (slots - 1)) != 0:
        code += 1
    p.store32(index, code & (slots - 1), at + 1)
    p.store32(index, slots, p.word32(index, slots) + 1)


def _empty_index(count: int) -> bytes:
    index = p.buffer((16 << (count - 1).bit_length()) + 4)
    for slot in range(p.size(index) >> 2):
        p.store32(index, slot, 0)
    return index


def append(table: Hashed, key: Any) -> None:
    """Of a hashable key that is not there."""
    keys, index = p.part(table, KEYS), p.part(table, _INDEX)
    keys.append(key)
    count = p.count(keys)
    if index or count > _FEW:
        first = count - 1
        if not index or 2 * p.word32(index, _slots(index)) >= _slots(index):
            index, first = _empty_index(count), 0
            p.set_part(table, _INDEX, index)
        for at in range(first, count):
            _enter(index, hash_of(keys[at]), at)


def remove_at(table: Hashed, at: int) -> None:
    del p.part(table, KEYS)[at]
    if isinstance(table, dict):
        del p.part(table, VALUES)[at]
    index = p.part(table, _INDEX)
    for slot in range(_slots(index)):
        held = p.word32(index, slot)
        if at < held < _GONE:
            p.store32(index, slot, _GONE if held == at + 1 else held - 1)
    p.set_part(table, _REMOVALS, p.part(table, _REMOVALS) + 1)


def clear(table: Hashed, /) -> None:
    p.part(table, KEYS).clear()
    if isinstance(table, dict):
        p.part(table, VALUES).clear()
    p.set_part(table, _INDEX, b"")
    p.set_part(table, _REMOVALS, p.part(table, _REMOVALS) + 1)


@inline
def state_of(table: Hashed) -> int:
    return p.part(table, _REMOVALS) << 32 | length(table)  # type: ignore[no-any-return]


@inline
def check_unchanged(table: Hashed, state: int) -> None:
    if state_of(table) != state:
        if length(table) != state & 0xFFFFFFFF and p.type_name(table) != "OrderedDict":
            raise RuntimeError(_SET_GREW if isinstance(table, set) else _DICT_GREW)
        raise p.Fatal("a loop changed the keys of the dict or set that it runs over")


def places(table: Hashed) -> Iterator[int]:
    state, at = state_of(table), 0
    while at < length(table):
        yield at
        check_unchanged(table, state)
        at += 1


@inline
def item_at(table: Hashed, at: int) -> Any:
    """What a loop over it gives."""
    if p.type_name(table) == "dict_values":
        return p.part(table, VALUES)[at]
    key = p.part(table, KEYS)[at]
    return (key, p.part(table, VALUES)[at]) if p.type_name(table) == "dict_items" else key


@implements(iter)
def each(table: Hashed, /) -> Iterator[Any]:
    if isinstance(table, (set, frozenset)):
        p.has_no_order()
    for at in places(table):
        yield item_at(table, at)


@implements(operator.contains)
@inline
def contains(table: Hashed, key: Any, /) -> bool:
    if p.type_name(table) in ("dict_values", "dict_items"):
        return any(same(item, key) for item in table)
    if isinstance(table, (set, frozenset)) and isinstance(key, set):
        return p.refuse("a set as a key", "Use a sorted list, joined into a string.")  # type: ignore[no-any-return]
    return find(table, key) >= 0


def each_of_json(value: Any) -> Iterator[Any]:
    """One loop for a list, a dict and a str, so that its body is compiled once."""
    if not isinstance(value, (list, dict, str)):
        raise TypeError(f"'{p.type_name(value)}' object is not iterable")
    letters = list(value) if isinstance(value, str) else [""][:0]
    state, at = state_of(value) if isinstance(value, dict) else 0, 0
    while at < (len(letters) if isinstance(value, str) else len(value)):
        yield (
            value[at]
            if isinstance(value, list)
            else letters[at]
            if isinstance(value, str)
            else p.part(value, KEYS)[at]
        )
        if isinstance(value, dict):
            check_unchanged(value, state)
        at += 1
