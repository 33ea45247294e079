"""Equality and order, of anything but two numbers."""

from __future__ import annotations

import operator
from typing import Any

from twinudf.compiler.library import nested, text
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays.storage import plain
from twinudf.compiler.library.hints import Items, Plain, Text
from twinudf.compiler.library.registry import implements, inline


def difference(whole: int, x: float) -> float:
    """It has the sign of whole - x, although `whole` may be no float."""
    rounded = p.to_float(whole)
    if rounded != x:
        return rounded - x
    return -1.0 if x >= 2.0**63 else p.to_float(whole - p.to_int(x))


@inline
def same(a: Any, b: Any) -> Any:
    """As containers compare their items: the same object is equal to itself."""
    x, y = plain(a), plain(b)
    if isinstance(x, float) and isinstance(y, float) and x != x and y != y:
        raise p.HandOver("a container compared two NaNs, which Python does by their identity")
    return bool(a == b)


def _common_prefix(a: Items, b: Items) -> int:
    at = 0
    while at < p.count(a) and at < p.count(b) and same(a[at], b[at]):
        p.check_steps()
        at += 1
    return at


@implements(operator.eq)
def equal_items(a: Items, b: Items, /) -> bool:
    if isinstance(a, list) != isinstance(b, list) or p.count(a) != p.count(b):
        return False
    if p.is_recursive(a) and p.is_recursive(b):
        return nested.equal(p.box(a), p.box(b))
    return _common_prefix(a, b) == p.count(a)


@implements(operator.eq, fallback=True)
@inline
def equal_otherwise(a: Plain, b: Plain, /) -> Any:
    if isinstance(a, list) and isinstance(b, list):
        return equal_items(list(a), list(b))
    if isinstance(a, tuple) and isinstance(b, tuple):
        return p.refuse("a comparison with a long captured tuple", "Make it a list.")
    if isinstance(a, (int, float)) and isinstance(b, (int, float)):
        return a == b
    return a is None and b is None


def _ordering(compare: Any) -> None:
    @implements(compare)
    def of_texts(a: Text, b: Text, /) -> Any:
        return compare(text.order(a, b), 0)

    def of_items(a: Items, b: Items) -> Any:
        at = _common_prefix(a, b)
        if at < p.count(a) and at < p.count(b):
            return compare(a[at], b[at])
        return compare(p.count(a), p.count(b))

    @implements(compare)
    def of_lists(a: list[Any], b: list[Any], /) -> Any:
        if p.is_recursive(a) and p.is_recursive(b):
            raise p.HandOver("two arrays from JSON were put in order")
        return of_items(a, b)

    @implements(compare)
    def of_tuples(a: tuple[Any, ...], b: tuple[Any, ...], /) -> Any:
        return of_items(a, b)


for _compare in (operator.lt, operator.le, operator.gt, operator.ge):
    _ordering(_compare)
