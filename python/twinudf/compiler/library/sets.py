"""`set` and `frozenset`, as a row builds them. Where their order may show, each
operation also tells `set_order` what CPython would do to its table."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any

from twinudf.compiler.library import hash_tables, set_order
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import SetLike
from twinudf.compiler.library.registry import BUILDS_A_SET, ORDER_FREE, Function, implements, inline
from twinudf.compiler.library.tables import hashable


def _implements(*targets: Any, builds: bool = True) -> Callable[[Function], Function]:
    """A name stands for that method of both classes."""
    found = [
        getattr(kind, target, None) if isinstance(target, str) else target
        for target in targets
        for kind in (set, frozenset)
    ]
    found = list(filter(None, dict.fromkeys(found)))
    (BUILDS_A_SET if builds else ORDER_FREE).update(found)
    return implements(*found)


@inline
def _forget_order(items: Any) -> None:
    if p.orders_sets():
        set_order.mark(items, set_order.UNKNOWN)


@inline
def _add(items: Any, item: Any) -> None:
    item = hashable(item)
    if hash_tables.position(items, item) < 0:
        hash_tables.append(items, item)
        if p.orders_sets() and not set_order.has_a_table(items):
            _forget_order(items)


@inline
def _add_all(items: Any, more: Iterable[Any]) -> None:
    is_copy = p.orders_sets() and isinstance(more, (set, frozenset)) and len(items) == 0
    if p.orders_sets() and p.type_name(more) in ("set", "frozenset", "dict"):
        set_order.make_room(items, len(more))  # type: ignore[arg-type]
    for item in more:
        _add(items, item)
    if p.orders_sets() and isinstance(more, (set, frozenset)) and is_copy and more:
        if not p.is_known(more) and set_order.has_a_table(more):
            set_order.take_slots(items, more)
        else:
            _forget_order(items)


@inline
def _made(kind: type, items: Iterable[Any]) -> Any:
    made = hash_tables.new(kind, set_order.NEW if p.orders_sets() else None)
    _add_all(made, items)
    return made


@inline
def _like(model: Any, items: Iterable[Any]) -> Any:
    made = _made(frozenset if isinstance(model, frozenset) else set, items)
    if not isinstance(model, (set, frozenset)):  # a dict's keys have operations of their own
        _forget_order(made)
    return made


@inline
def from_literal(items: Iterable[Any], has_constants: bool) -> Any:
    """CPython makes a display of constants from a frozenset, whose order its compiler chose."""
    made = _made(set, items)
    if has_constants:
        _forget_order(made)
    return made


def _keep_order(items: Any) -> None:
    """Before a removal, which moves no other key."""
    if set_order.has_a_table(items):
        keys = [hash_tables.item_at(items, at) for at in set_order.places(items)]
        hash_tables.clear(items)
        for key in keys:
            hash_tables.append(items, key)
        set_order.mark(items, set_order.AS_ARRIVED)


@inline
def _listed(items: Iterable[Any]) -> list[Any]:
    return list(items)


ORDER_FREE.add(_listed)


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
    made = _made(frozenset, items)
    if isinstance(items, frozenset):  # Python gives the very same one
        _forget_order(made)
    return made


@_implements("add")
def add(items: set[Any], item: Any, /) -> None:
    _add(items, item)


@_implements("update")
@inline
def update(items: set[Any], more: Iterable[Any], /) -> None:
    _add_all(items, more)


@_implements("discard")
def discard(items: set[Any], item: Any, /) -> None:
    if p.orders_sets() and item in items:
        _keep_order(items)
    at = hash_tables.find(items, item)
    if at >= 0:
        hash_tables.remove_at(items, at)


@_implements("remove")
def remove(items: set[Any], item: Any, /) -> None:
    if item not in items:
        raise KeyError
    discard(items, item)


@_implements("clear")
def clear(items: set[Any], /) -> None:
    hash_tables.clear(items)
    _forget_order(items)


@implements(set.pop)
def pop(items: set[Any], /) -> Any:
    for item in items:
        discard(items, item)
        return item
    raise KeyError


@_implements("union")
@inline
def union(a: SetLike, b: Iterable[Any], /) -> Any:
    made = _like(a, a)
    _add_all(made, b)
    _unless_apart(made, a, b)
    return made


@inline
def _unless_apart(made: Any, a: Any, b: Any) -> None:
    """Python takes other ways with a dict's keys, and with two operands that are one object."""
    if p.orders_sets() and p.type_name(b) == "dict_keys":
        _forget_order(made)
    if p.orders_sets() and isinstance(b, (set, frozenset)) and len(made) == len(a) == len(b):
        _forget_order(made)


@_implements("intersection")
@inline
def intersection(a: SetLike, b: Iterable[Any], /) -> Any:
    """Of equal items, such as 1 and 1.0, it keeps those of the set that Python loops over."""
    if isinstance(b, (set, frozenset)) and len(b) > len(a):
        return _like(a, [item for item in a if item in b])
    made = _like(a, [item for item in b if item in a])
    _unless_apart(made, a, b)
    return made


@_implements("difference")
@inline
def difference(a: SetLike, b: Iterable[Any], /) -> Any:
    others = _searchable(b)
    if p.orders_sets() and isinstance(a, set):  # noqa: SIM102
        if p.type_name(b) not in ("set", "frozenset", "dict") or len(a) >> 2 > len(others):
            made = _made(set, a)
            discard_each(made, others)
            return made
    made = _like(a, [item for item in a if item not in others])
    if not isinstance(a, set):
        _forget_order(made)
    return made


@_implements("symmetric_difference")
@inline
def either(a: SetLike, b: Iterable[Any], /) -> Any:
    others = _searchable(b)
    made = _like(a, [x for x in a if x not in others] + [x for x in others if x not in a])
    _forget_order(made)
    return made


@_implements("issubset", builds=False)
@inline
def is_within(a: SetLike, b: Iterable[Any], /) -> bool:
    others = _searchable(b)
    return len(a) <= len(others) and all(item in others for item in a)


@_implements("issuperset", builds=False)
@inline
def covers(a: SetLike, b: Iterable[Any], /) -> bool:
    return all(item in a for item in b)


@_implements("isdisjoint", builds=False)
@inline
def is_apart(a: SetLike, b: Iterable[Any], /) -> bool:
    if isinstance(b, (set, frozenset)) and len(b) > len(a):
        return not any(item in b for item in a)
    return not any(item in a for item in b)


def _operator(target: Any, function: Any, *, builds: bool = False) -> None:
    @_implements(target, builds=builds)
    def of(a: SetLike, b: SetLike, /) -> Any:
        return function(a, b)


@_implements("intersection_update")
@inline
def keep_only(a: set[Any], b: Iterable[Any], /) -> None:
    kept = intersection(a, b)
    hash_tables.clear(a)
    _forget_order(a)
    update(a, kept)


@_implements("difference_update")
@inline
def discard_each(a: set[Any], b: Iterable[Any], /) -> None:
    """Python makes the table anew once a quarter of it has been freed."""
    fewest = len(a)
    if p.orders_sets() and set_order.has_a_table(a):
        fewest -= (set_order.size_of(a) - 1) >> 2
    elif p.orders_sets():
        fewest += 1
    for item in _listed(b):  # a copy, since it may be `a`
        discard(a, item)
    if len(a) < fewest:
        _forget_order(a)


@_implements("symmetric_difference_update")
@inline
def toggle_each(a: set[Any], b: Iterable[Any], /) -> None:
    _forget_order(a)
    for item in _listed(_made(set, b)):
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


_operator(operator.or_, union, builds=True)
_operator(operator.and_, intersection, builds=True)
_operator(operator.sub, difference, builds=True)
_operator(operator.xor, either, builds=True)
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
