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


def position(table: Hashed, key: Any) -> int:
    """Or -1. The index is 32-bit words, each a position plus 1, probed in turn."""
    keys, index = p.part(table, KEYS), p.part(table, _INDEX)
    is_small = not index
    mask = (p.size(index) >> 2) - 1
    slot = 0 if is_small else hash_of(key) & mask
    while slot < p.count(keys) if is_small else p.word32(index, slot) != 0:
        at = slot if is_small else p.word32(index, slot) - 1
        if same(keys[at], key):
            return at
        slot = (slot + 1) & mask
    return -1


@inline
def find(table: Hashed, key: Any) -> int:
    return position(table, hashable(key, table))


def _enter(index: bytes, code: int, at: int) -> None:
    mask = (p.size(index) >> 2) - 1
    while p.word32(index, code & mask) != 0:
        code += 1
    p.store32(index, code & mask, at + 1)


def _empty_index(count: int) -> bytes:
    index = p.buffer(8 << count.bit_length())
    for slot in range(p.size(index) >> 2):
        p.store32(index, slot, 0)
    return index


def append(table: Hashed, key: Any) -> None:
    """Of a hashable key that is not there."""
    keys, index = p.part(table, KEYS), p.part(table, _INDEX)
    keys.append(key)
    count = p.count(keys)
    if count > _FEW:
        first = count - 1
        if 8 * count > p.size(index):
            index, first = _empty_index(count), 0
            p.set_part(table, _INDEX, index)
        for at in range(first, count):
            _enter(index, hash_of(keys[at]), at)


def _has_lost_keys(table: Hashed) -> None:
    """The next key to arrive rebuilds the index."""
    p.set_part(table, _INDEX, b"")
    p.set_part(table, _REMOVALS, p.part(table, _REMOVALS) + 1)


def remove_at(table: Hashed, at: int) -> None:
    del p.part(table, KEYS)[at]
    if isinstance(table, dict):
        del p.part(table, VALUES)[at]
    _has_lost_keys(table)


def clear(table: Hashed, /) -> None:
    p.part(table, KEYS).clear()
    if isinstance(table, dict):
        p.part(table, VALUES).clear()
    _has_lost_keys(table)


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
