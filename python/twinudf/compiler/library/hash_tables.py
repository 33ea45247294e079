"""What dicts and sets share: their keys in order of arrival, and an index once there are many."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

from twinudf.compiler.library import hash_index, set_order
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.comparisons import same
from twinudf.compiler.library.hash_index import (
    FIRST,
    GONE,
    INDEX,
    KEYS,
    REMOVALS,
    SLOTS,
    USED,
    VALUES,
)
from twinudf.compiler.library.hints import HashTable
from twinudf.compiler.library.registry import implements, inline
from twinudf.compiler.library.tables import hash_of, hashable

_FEW = 16


@inline
def new(kind: type, values: Any, note: Any = None) -> Any:
    return p.record(kind, [], values, b"", 0, note=note)


@implements(len)
@inline
def length(table: HashTable, /) -> int:
    return p.count(p.part(table, KEYS)) - hash_index.gaps(p.part(table, INDEX))


def position(table: HashTable, key: Any) -> int:
    """Or -1."""
    keys, index = p.part(table, KEYS), p.part(table, INDEX)
    probe = hash_of(key) if index else 0
    while True:
        held = p.word32(index, hash_index.slot_of(index, probe)) if index else probe + 1
        if held == 0 or (held > p.count(keys) and not index):
            return -1
        if held != GONE and same(keys[held - 1], key):
            return held - 1
        probe += 1


@inline
def find(table: HashTable, key: Any) -> int:
    return position(table, hashable(key))


def append(table: HashTable, key: Any) -> None:
    """Of a hashable key that is not there. A dict's value must follow."""
    keys, index = p.part(table, KEYS), p.part(table, INDEX)
    if 2 * p.word32(index, USED) >= p.word32(index, SLOTS) if index else p.count(keys) == _FEW:
        index = _rebuilt(table)
    keys.append(key)
    if index:
        hash_index.enter(index, hash_of(keys[p.count(keys) - 1]), p.count(keys) - 1)


def _close_gaps(items: list[Any], index: bytes) -> None:
    kept = 0
    for at in range(p.count(items)):
        items[kept] = items[at]
        kept += not hash_index.is_gap(index, at)
    p.shrink(items, kept)


def _rebuilt(table: HashTable) -> bytes:
    keys, index = p.part(table, KEYS), p.part(table, INDEX)
    if hash_index.gaps(index) > 0:
        _close_gaps(keys, index)
        if isinstance(table, dict):
            _close_gaps(p.part(table, VALUES), index)
    index = hash_index.empty(p.count(keys) + 1)
    for at in range(p.count(keys)):
        hash_index.enter(index, hash_of(keys[at]), at)
    p.set_part(table, INDEX, index)
    return index


def _delete(table: HashTable, at: int) -> None:
    del p.part(table, KEYS)[at]
    if isinstance(table, dict):
        del p.part(table, VALUES)[at]


def remove_at(table: HashTable, at: int) -> None:
    """With an index it leaves a gap, and the gaps are closed once they outnumber the keys."""
    keys, index = p.part(table, KEYS), p.part(table, INDEX)
    p.set_part(table, REMOVALS, p.part(table, REMOVALS) + 1)
    if not index:
        _delete(table, at)
        return
    hash_index.leave_a_gap(index, hash_of(keys[at]), at)
    while keys and hash_index.is_gap(index, p.count(keys) - 1):
        hash_index.mark(index, p.count(keys) - 1, False)
        _delete(table, p.count(keys) - 1)
    p.store32(index, FIRST, hash_index.next_key(index, 0))
    if hash_index.gaps(index) > length(table) + _FEW:
        _rebuilt(table)


def clear(table: HashTable, /) -> None:
    p.part(table, KEYS).clear()
    if isinstance(table, dict):
        p.part(table, VALUES).clear()
    p.set_part(table, INDEX, b"")
    p.set_part(table, REMOVALS, p.part(table, REMOVALS) + 1)


@inline
def state_of(table: HashTable) -> int:
    return p.part(table, REMOVALS) << 32 | length(table)  # type: ignore[no-any-return]


@inline
def check_unchanged(table: HashTable, state: int) -> None:
    if state_of(table) != state:
        raise p.HandOver("a loop changed the keys of the dict or set that it runs over")


def places(table: HashTable) -> Iterator[int]:
    state, at = state_of(table), hash_index.next_key(p.part(table, INDEX), 0)
    while at < p.count(p.part(table, KEYS)):
        yield at
        check_unchanged(table, state)
        at = hash_index.next_key(p.part(table, INDEX), at + 1)


@inline
def item_at(table: HashTable, at: int) -> Any:
    """What a loop over it gives."""
    if p.type_name(table) == "dict_values":
        return p.part(table, VALUES)[at]
    key = p.part(table, KEYS)[at]
    return (key, p.part(table, VALUES)[at]) if p.type_name(table) == "dict_items" else key


def _in_pythons_order(items: HashTable) -> list[int]:
    """The places of its keys, or none if they are in that order already."""
    if length(items) < 2 or set_order.is_as_arrived(items):
        return [0][:0]
    if not set_order.has_a_table(items):
        raise p.HandOver("the order of a set depends on how it was changed")
    return set_order.places(items)


@implements(iter)
def each(table: HashTable, /) -> Iterator[Any]:
    if isinstance(table, (set, frozenset)) and p.needs_order(table):
        order = _in_pythons_order(table)
        for at in places(table):
            yield item_at(table, order[at] if order else at)
    else:
        for at in places(table):
            yield item_at(table, at)


@implements(operator.contains)
@inline
def contains(table: HashTable, key: Any, /) -> bool:
    if p.type_name(table) in ("dict_values", "dict_items"):
        return any(same(item, key) for item in table)
    if isinstance(table, (set, frozenset)) and isinstance(key, set):
        return p.refuse("a set as a key", "Use a sorted list, joined into a string.")  # type: ignore[no-any-return]
    return find(table, key) >= 0


def each_of_json(value: Any) -> Iterator[Any]:
    """One loop for a list, a dict and a str, so that its body is compiled once."""
    if not isinstance(value, (list, dict, str)):
        raise TypeError
    letters = list(value) if isinstance(value, str) else [""][:0]
    index = p.part(value, INDEX) if isinstance(value, dict) else b""
    state, at = state_of(value) if isinstance(value, dict) else 0, hash_index.next_key(index, 0)
    while at < (
        len(value)
        if isinstance(value, list)
        else p.count(letters)
        if isinstance(value, str)
        else p.count(p.part(value, KEYS))
    ):
        yield (
            value[at]
            if isinstance(value, list)
            else letters[at]
            if isinstance(value, str)
            else p.part(value, KEYS)[at]
        )
        if isinstance(value, dict):
            check_unchanged(value, state)
        at = hash_index.next_key(index, at + 1)
