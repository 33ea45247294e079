"""A stable merge sort, and searching what is sorted."""

from __future__ import annotations

import bisect
from collections.abc import Iterable
from typing import Any

import numpy as np

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import CapturedSequence
from twinudf.compiler.library.registry import implements, inline


def _has_nan(key: Any) -> bool:
    if isinstance(key, (list, tuple)) and not p.is_recursive(key):
        return any(_has_nan(part) for part in key)
    key = p.part(key, 0) if isinstance(key, np.generic) else key
    return isinstance(key, float) and key != key


def order_of(keys: list[Any]) -> bytes:
    """Their places, as 32-bit words."""
    count = p.count(keys)
    order, merged = p.buffer(4 * count), p.buffer(4 * count)
    for at in range(count):
        p.store32(order, at, at)
        if count > 1 and _has_nan(keys[at]):
            raise p.HandOver("a sort met NaN, which has no place in an order")
        if at > 0:
            bool(keys[at] < keys[at - 1])  # as Python starts, so that a TypeError is worded alike
    run = 1
    while run < count:
        p.check_steps()
        for start in range(0, count, 2 * run):
            left, middle = start, min(start + run, count)
            right, stop = middle, min(middle + run, count)
            for at in range(start, stop):
                if left == middle or (
                    right < stop and keys[p.word32(order, right)] < keys[p.word32(order, left)]
                ):
                    p.store32(merged, at, p.word32(order, right))
                    right += 1
                else:
                    p.store32(merged, at, p.word32(order, left))
                    left += 1
        order, merged, run = merged, order, 2 * run
    return order


@implements(sorted)
@inline
def in_order(items: Iterable[Any], /, *, key: Any = None, reverse: int = 0) -> list[Any]:
    given = list(items)
    keys = given if key is None else [key(item) for item in given]
    if reverse:  # before and after, which keeps it stable
        given.reverse()
        if key is not None:
            keys.reverse()
    order = order_of(keys)
    result = [given[p.word32(order, at)] for at in range(p.count(given))]
    if reverse:
        result.reverse()
    return result


@implements(list.sort)
@inline
def sort(items: list[Any], /, *, key: Any = None, reverse: int = 0) -> None:
    try:
        result = in_order(items, key=key, reverse=reverse)
    except TypeError:
        raise p.HandOver(
            "list.sort met a TypeError, and would leave the list half sorted"
        ) from None
    items.clear()
    items.extend(result)


def _bisect(target: Any, before: Any) -> None:
    @implements(target)
    def place(a: CapturedSequence | list[Any] | tuple[Any, ...], x: Any) -> int:
        low, high = 0, len(a)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if before(a[middle], x) else (low, middle)
        return low


_bisect(bisect.bisect_left, lambda item, x: item < x)
_bisect(bisect.bisect_right, lambda item, x: not x < item)
