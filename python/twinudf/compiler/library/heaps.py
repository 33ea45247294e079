"""`heapq`. A heap's items are in Python's places, since a UDF can read the list."""

from __future__ import annotations

import heapq
from collections.abc import Iterable
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import implements, inline

_UNORDERED = "heapq met items that have no order"


def _few(target: Any, reverse: bool) -> None:
    @implements(target)
    @inline
    def few(n: int, iterable: Iterable[Any], key: Any = None) -> list[Any]:
        if n <= 0:
            return []
        try:
            return sorted(p.in_visible_order(iterable), key=key, reverse=reverse)[:n]
        except Exception:  # Python makes fewer comparisons, and in between the keys
            raise p.HandOver(_UNORDERED) from None


_few(heapq.nsmallest, False)
_few(heapq.nlargest, True)


@inline
def _is_less(a: Any, b: Any) -> Any:
    try:
        return a < b
    except TypeError:  # Python would leave the heap half changed
        raise p.HandOver(_UNORDERED) from None


def _move_up(heap: list[Any], top: int, at: int) -> None:
    item = heap[at]
    while at > top and _is_less(item, heap[at - 1 >> 1]):
        heap[at] = heap[at - 1 >> 1]
        at = at - 1 >> 1
    heap[at] = item


def _move_down(heap: list[Any], top: int) -> None:
    """All the way to a leaf and then back up, as Python does."""
    p.mark_mutated(heap)
    item, at = heap[top], top
    while (child := 2 * at + 1) < len(heap):
        if child + 1 < len(heap) and not _is_less(heap[child], heap[child + 1]):
            child += 1
        heap[at] = heap[child]
        at = child
    heap[at] = item
    _move_up(heap, top, at)


@implements(heapq.heapify)
def heapify(heap: list[Any], /) -> None:
    for top in range(len(heap) // 2 - 1, -1, -1):
        _move_down(heap, top)


@implements(heapq.heappush)
def push(heap: list[Any], item: Any, /) -> None:
    heap.append(item)
    _move_up(heap, 0, len(heap) - 1)


@implements(heapq.heapreplace)
def replace(heap: list[Any], item: Any, /) -> Any:
    if not heap:
        raise IndexError
    least = heap[0]
    heap[0] = item
    _move_down(heap, 0)
    return least


@implements(heapq.heappop)
def pop(heap: list[Any], /) -> Any:
    last = heap.pop()
    return replace(heap, last) if heap else last


@implements(heapq.heappushpop)
def push_and_pop(heap: list[Any], item: Any, /) -> Any:
    return replace(heap, item) if heap and _is_less(heap[0], item) else item
