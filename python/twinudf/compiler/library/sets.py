"""`set` and `frozenset`, as a row builds them. Their order is that of arrival."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any

from twinudf.compiler.library import hashed
from twinudf.compiler.library.registry import ORDER_FREE, Function, SetLike, implements, inline
from twinudf.compiler.library.tables import hashable


def _implements(*targets: Any) -> Callable[[Function], Function]:
    """A name stands for that method of both classes."""
    found = [
        getattr(kind, target, None) if isinstance(target, str) else target
        for target in targets
        for kind in (set, frozenset)
    ]
    ORDER_FREE.update(found := list(filter(None, dict.fromkeys(found))))
    return implements(*found)


@inline
def _add(items: Any, item: Any) -> None:
    item = hashable(item, items)
    if hashed.position(items, item) < 0:
        hashed.append(items, item)


@inline
def _made(kind: type, items: Iterable[Any]) -> Any:
    made = hashed.new(kind, None)
    for item in items:
        _add(made, item)
    return made


@inline
def _like(model: Any, items: Iterable[Any]) -> Any:
    return _made(frozenset if isinstance(model, frozenset) else set, items)


@inline
def _searchable(items: Any) -> Any:
    return items if isinstance(items, (set, frozenset, dict)) else _made(set, items)


@_implements(set, set.copy)
@inline
def new_set(items: Iterable[Any] = (), /) -> Any:
    return _made(set, items)


@_implements(frozenset, frozenset.copy)
@inline
def new_frozenset(items: Iterable[Any] = (), /) -> Any:
    return _made(frozenset, items)


@_implements("add")
def add(items: set[Any], item: Any, /) -> None:
    _add(items, item)


@_implements("update")
@inline
def update(items: set[Any], more: Iterable[Any], /) -> None:
    for item in more:
        _add(items, item)


@_implements("discard")
def discard(items: set[Any], item: Any, /) -> None:
    at = hashed.find(items, item)
    if at >= 0:
        hashed.remove_at(items, at)


@_implements("remove")
def remove(items: set[Any], item: Any, /) -> None:
    if item not in items:
        raise KeyError(item)
    discard(items, item)


@_implements("clear")
def clear(items: set[Any], /) -> None:
    hashed.clear(items)


@implements(set.pop)
def pop(items: set[Any], /) -> Any:
    for item in items:
        hashed.remove_at(items, hashed.position(items, item))
        return item
    raise KeyError("pop from an empty set")


@_implements("union")
@inline
def union(a: SetLike, b: Iterable[Any], /) -> Any:
    made = _like(a, a)
    for item in b:
        _add(made, item)
    return made


@_implements("intersection")
@inline
def intersection(a: SetLike, b: Iterable[Any], /) -> Any:
    """Of equal items, such as 1 and 1.0, it keeps those of the set that Python loops over."""
    if isinstance(b, (set, frozenset)) and len(b) > len(a):
        return _like(a, [item for item in a if item in b])
    return _like(a, [item for item in b if item in a])


@_implements("difference")
@inline
def difference(a: SetLike, b: Iterable[Any], /) -> Any:
    others = _searchable(b)
    return _like(a, [item for item in a if item not in others])


@_implements("symmetric_difference")
@inline
def either(a: SetLike, b: Iterable[Any], /) -> Any:
    others = _searchable(b)
    return _like(a, [x for x in a if x not in others] + [x for x in others if x not in a])


@_implements("issubset")
@inline
def is_within(a: SetLike, b: Iterable[Any], /) -> bool:
    others = _searchable(b)
    return len(a) <= len(others) and all(item in others for item in a)


@_implements("issuperset")
@inline
def covers(a: SetLike, b: Iterable[Any], /) -> bool:
    return all(item in a for item in b)


@_implements("isdisjoint")
@inline
def is_apart(a: SetLike, b: Iterable[Any], /) -> bool:
    if isinstance(b, (set, frozenset)) and len(b) > len(a):
        return not any(item in b for item in a)
    return not any(item in a for item in b)


def _operator(target: Any, function: Any) -> None:
    @_implements(target)
    def of(a: SetLike, b: SetLike, /) -> Any:
        return function(a, b)


@_implements("intersection_update")
@inline
def keep_only(a: set[Any], b: Iterable[Any], /) -> None:
    kept = intersection(a, b)
    hashed.clear(a)
    update(a, kept)


@_implements("difference_update")
@inline
def discard_each(a: set[Any], b: Iterable[Any], /) -> None:
    for item in list(b):  # which may be `a`
        discard(a, item)


@_implements("symmetric_difference_update")
@inline
def toggle_each(a: set[Any], b: Iterable[Any], /) -> None:
    for item in _made(set, b):
        if item in a:
            discard(a, item)
        else:
            _add(a, item)


def _in_place(target: Any, function: Any) -> None:
    @_implements(target)
    def by_sign(a: set[Any], b: SetLike, /) -> Any:
        function(a, b)
        return a


@_implements(operator.ior)
def updated(a: set[Any], b: SetLike, /) -> Any:
    update(a, b)
    return a


def _is_equal(a: SetLike, b: SetLike) -> bool:
    return len(a) == len(b) and is_within(a, b)


def _is_less(a: SetLike, b: SetLike) -> bool:
    return len(a) < len(b) and is_within(a, b)


def _is_more(a: SetLike, b: SetLike) -> bool:
    return _is_less(b, a)


_operator(operator.or_, union)
_operator(operator.and_, intersection)
_operator(operator.sub, difference)
_operator(operator.xor, either)
_operator(operator.eq, _is_equal)
_operator(operator.le, is_within)
_operator(operator.ge, covers)
_operator(operator.lt, _is_less)
_operator(operator.gt, _is_more)
_in_place(operator.iand, keep_only)
_in_place(operator.isub, discard_each)
_in_place(operator.ixor, toggle_each)


@implements(str, repr)
def show(items: set[Any], /) -> str:
    return "{" + ", ".join([repr(item) for item in items]) + "}" if items else "set()"
