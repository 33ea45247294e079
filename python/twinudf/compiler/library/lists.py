"""Lists and tuples as sequences."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import slices
from twinudf.compiler.library.comparisons import same
from twinudf.compiler.library.hints import CapturedCollection, CapturedList, Items, RowList
from twinudf.compiler.library.registry import implements, inline, slice_of


@implements(len)
@inline
def length(items: Items | CapturedCollection, /) -> int:
    return p.count(items)


@implements(iter)
def each_of_list(items: RowList, /) -> Iterator[Any]:
    yield from p.items_of(items)


@implements(iter)
def each(items: Items, /) -> Iterator[Any]:
    at = 0
    while at < p.count(items):
        yield items[at]
        at += 1


@inline
def place(items: Any, index: int) -> int:
    at = index + p.count(items) if index < 0 else index
    if not 0 <= at < p.count(items):
        raise IndexError
    return at


@implements(operator.getitem)
@inline
def item(items: Items, index: int, /) -> Any:
    return items[place(items, index)]


@implements(operator.setitem)
def set_item(items: list[Any], index: int, value: Any, /) -> None:
    p.mark_mutated(items)
    items[place(items, index)] = value


@implements(operator.delitem)
def delete_item(items: list[Any], index: int, /) -> None:
    _remove_at(items, place(items, index))


def _remove_at(items: list[Any], at: int) -> None:
    p.mark_mutated(items)
    for i in range(at + 1, p.count(items)):
        items[i - 1] = items[i]
    p.shrink(items, p.count(items) - 1)


@implements(slice_of)
def part(
    items: CapturedList | list[Any], start: int | None, stop: int | None, step: int | None, /
) -> list[Any]:
    stride = 1 if step is None else step
    first, count = slices.resolve(p.count(items), start, stop, stride)
    return [items[first + i * stride] for i in range(count)]


@implements(list, list.copy)
@inline
def collect(items: Iterable[Any] = (), /) -> list[Any]:
    return [*items]


@implements(list.append)
@inline
def append(items: list[Any], value: Any, /) -> None:
    p.mark_mutated(items)
    p.push(items, value)


@implements(list.extend)
@inline
def extend(items: list[Any], more: Iterable[Any], /) -> None:
    p.mark_mutated(items)
    for value in list(more) if isinstance(more, list) else more:  # it may be `items` itself
        p.push(items, value)


@implements(operator.iadd)
@inline
def extended(items: list[Any], more: Iterable[Any], /) -> list[Any]:
    extend(items, more)
    return items


@implements(operator.add)
def concatenate(a: list[Any], b: list[Any], /) -> list[Any]:
    return [*a, *b]


@implements(operator.add, operator.iadd)
@inline
def concatenate_tuples(a: tuple[Any, ...], b: tuple[Any, ...], /) -> tuple[Any, ...]:
    return (*a, *b)


@implements(operator.mul)
def repeat(items: list[Any], times: int, /) -> list[Any]:
    made: list[Any] = []
    for _ in range(times if items else 0):
        p.check_steps()
        for value in items:
            p.push(made, value)
    return made


@implements(operator.mul, operator.imul)
def repeat_first(times: int, items: list[Any], /) -> list[Any]:
    return repeat(items, times)


@implements(operator.imul)
def repeat_in_place(items: list[Any], times: int, /) -> list[Any]:
    repeated = repeat(items, times)
    clear(items)
    return extended(items, repeated)


@implements(list.clear)
def clear(items: list[Any], /) -> None:
    p.mark_mutated(items)
    p.shrink(items, 0)


@implements(list.insert)
def insert(items: list[Any], index: int, value: Any, /) -> None:
    at = slices.clamped(index, p.count(items), 0, p.count(items))
    append(items, value)
    for i in range(p.count(items) - 1, at, -1):
        items[i] = items[i - 1]
    items[at] = value


@implements(list.pop)
def pop(items: list[Any], index: int = -1, /) -> Any:
    at = place(items, index)
    value = items[at]
    _remove_at(items, at)
    return value


@implements(list.reverse)
def reverse(items: list[Any], /) -> None:
    p.mark_mutated(items)
    last = p.count(items) - 1
    for at in range(p.count(items) // 2):
        items[at], items[last - at] = items[last - at], items[at]


def _search(items: Items, wanted: Any, start: int, stop: int) -> int:
    size = p.count(items)
    for at in range(slices.clamped(start, size, 0, size), slices.clamped(stop, size, 0, size)):
        if same(items[at], wanted):
            return at
    return -1


@implements(operator.contains)
def contains(items: list[Any] | tuple[Any, ...], wanted: Any, /) -> bool:
    return _search(items, wanted, 0, 2**31) >= 0


@implements(list.index, tuple.index)
def index(
    items: CapturedList | list[Any] | tuple[Any, ...],
    wanted: Any,
    start: int = 0,
    stop: int = 2**31,
    /,
) -> int:
    at = _search(items, wanted, start, stop)
    if at >= 0:
        return at
    raise ValueError


@implements(list.remove)
def remove(items: list[Any], wanted: Any, /) -> None:
    at = _search(items, wanted, 0, 2**31)
    if at < 0:
        raise ValueError
    _remove_at(items, at)


@implements(list.count, tuple.count)
def count(items: CapturedList | list[Any] | tuple[Any, ...], wanted: Any, /) -> int:
    return sum(1 for value in items if same(value, wanted))


@inline
def exactly(whole: Any, wanted: int) -> list[Any]:
    items: list[Any] = []
    for value in whole:
        if p.count(items) == wanted:
            raise ValueError
        p.push(items, value)
    if p.count(items) < wanted:
        raise ValueError
    return items


@inline
def at_least(whole: Any, wanted: int) -> list[Any]:
    items = list(whole)
    if p.count(items) < wanted:
        raise ValueError
    return items
