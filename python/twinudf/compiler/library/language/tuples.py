"""Tuples whose length only a row knows. Each is a record of one list, which nothing changes."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import implements, inline, slice_of


class VaryingTuple(tuple[Any, ...]):
    __slots__ = ()


@implements(tuple)
@inline
def collect(items: Iterable[Any], /) -> Any:
    return p.record(VaryingTuple, list(items))


@implements(len)
@inline
def length(items: VaryingTuple, /) -> int:
    return len(p.part(items, 0))


@implements(iter)
def each(items: VaryingTuple, /) -> Iterator[Any]:
    yield from p.part(items, 0)


@implements(operator.getitem)
@inline
def item(items: VaryingTuple, index: int, /) -> Any:
    return operator.getitem(p.part(items, 0), index)


@implements(slice_of)
@inline
def part(items: VaryingTuple, start: int | None, stop: int | None, step: int | None, /) -> Any:
    return p.record(VaryingTuple, p.part(items, 0)[start:stop:step])


@implements(operator.contains)
@inline
def contains(items: VaryingTuple, wanted: Any, /) -> bool:
    return wanted in p.part(items, 0)


@implements(tuple.index)
@inline
def index(items: VaryingTuple, wanted: Any, /) -> Any:
    return p.part(items, 0).index(wanted)


@implements(tuple.count)
@inline
def count(items: VaryingTuple, wanted: Any, /) -> Any:
    return p.part(items, 0).count(wanted)


@implements(zip, fallback=True)
@inline
def zipped(items: VaryingTuple, other: Any, /) -> Any:
    return zip(p.part(items, 0), other)  # noqa: B905


@implements(repr, str)
def show(items: VaryingTuple, /) -> str:
    inner = ", ".join([repr(item) for item in items])
    return f"({inner},)" if len(items) == 1 else f"({inner})"


@inline
def _listed(items: Any) -> Any:
    return p.part(items, 0) if isinstance(items, VaryingTuple) else list(items)


def _as_of_lists(function: Any, is_a_test: bool) -> None:
    @inline
    def result(a: Any, b: Any) -> Any:
        if is_a_test:
            return function(_listed(a), _listed(b))
        return p.record(VaryingTuple, _listed(a) + _listed(b))

    @implements(function)
    @inline
    def of_the_first(a: VaryingTuple, b: VaryingTuple | tuple[Any, ...], /) -> Any:
        return result(a, b)

    @implements(function)
    @inline
    def of_the_second(a: tuple[Any, ...], b: VaryingTuple, /) -> Any:
        return result(a, b)


for _function in (operator.eq, operator.lt, operator.le, operator.gt, operator.ge):
    _as_of_lists(_function, True)
for _function in (operator.add, operator.iadd):
    _as_of_lists(_function, False)


@inline
def of_length(items: VaryingTuple, wanted: int) -> Any:
    """As a struct's fields."""
    if len(items) != wanted:
        raise p.HandOver("the result has another number of items than its struct has fields")
    return p.part(items, 0)
