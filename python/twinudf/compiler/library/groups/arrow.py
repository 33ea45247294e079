"""PyArrow's arrays and their common reductions. These skip NULL, but not NaN."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays import storage as arrays
from twinudf.compiler.library.groups import reductions
from twinudf.compiler.library.groups.storage import Function, Held, attribute, method, values_of
from twinudf.compiler.library.registry import inline

_BLOCK = 16
_EXACT = 2**53


class ArrowArray(Held):
    """A list, with None for NULL."""


class ArrowScalar(Held):
    """Its value, or None."""


def _function(*names: str) -> Callable[[Function], Function]:
    return method(*names, of="pyarrow.compute")


@method("as_py", of="ArrowScalar")
def as_python(x: ArrowScalar, /) -> Any:
    return p.part(x, 0)


@method("__len__", of="ArrowArray")
def size(a: ArrowArray, /) -> int:
    return len(values_of(a))


@method("to_pylist", "tolist", of="ArrowArray")
def to_list(a: ArrowArray, /) -> list[Any]:
    return list(values_of(a))


@attribute("null_count", of="ArrowArray")
def count_nulls(a: ArrowArray, /) -> int:
    return sum(x is None for x in values_of(a))


@inline
def as_numpys(a: Any) -> Any:
    if p.may_hold(values_of(a), (float,)):
        return arrays.of_list(values_of(a), arrays.Floats, False)
    return p.refuse("NumPy on an Arrow array of anything but doubles", "Use pyarrow.compute.")


@_function("count")
def count(a: ArrowArray, /) -> Any:
    return p.record(ArrowScalar, size(a) - count_nulls(a))


def _carry(sums: list[float], blocks: int, block: float) -> None:
    """`sums` has one for each 1 in the binary number of the blocks before this one."""
    while blocks & 1:
        block, blocks = sums.pop() + block, blocks >> 1
    sums.append(block)


def _pairwise(items: list[Any]) -> float:
    """In Arrow's order: by blocks, each of which also ends at a NULL, and then as a binary tree."""
    sums, blocks, block, filled = [0.0][:0], 0, 0.0, 0
    for place, x in enumerate(items):
        if x is not None:
            block, filled = block + x, filled + 1
        if filled > 0 and (filled == _BLOCK or x is None or place == len(items) - 1):
            _carry(sums, blocks, block)
            blocks, block, filled = blocks + 1, 0.0, 0
    found = 0.0
    while sums:
        found += sums.pop()
    return found


@inline
def _total(items: list[Any]) -> Any:
    if p.may_hold(items, (float,)):
        return _pairwise(items)
    if not p.may_hold(items, (int, bool)):
        return p.refuse("a sum of strings or dates", "Write it with a loop.")
    return sum(x for x in items if x is not None)


@_function("sum")
def total(a: ArrowArray, /) -> Any:
    return p.record(ArrowScalar, _total(values_of(a)) if count_nulls(a) < size(a) else None)


@_function("mean")
def mean(a: ArrowArray, /) -> Any:
    """Its versions add integers in different types."""
    items, present = values_of(a), size(a) - count_nulls(a)
    if p.may_hold(items, (int,)) and sum(abs(x) for x in items if x is not None) > _EXACT:
        raise p.HandOver("Arrow averaged huge integers")
    return p.record(ArrowScalar, float(_total(items)) / present if present else None)


def _extreme(name: str, beats: Any) -> None:
    @_function(name)
    def extreme(a: ArrowArray, /) -> Any:
        items = values_of(a)
        place = reductions.best_place(beats, items, True)
        if place < 0 and count_nulls(a) < size(a):
            raise p.HandOver("Arrow sought an extreme among NaN alone")
        return p.record(ArrowScalar, items[place] if place >= 0 else None)


_extreme("max", operator.gt)
_extreme("min", operator.lt)
