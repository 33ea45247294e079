"""Making arrays, and reading them."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays import storage
from twinudf.compiler.library.arrays.storage import Flags, Floats, Indices, Ints, at, length, put
from twinudf.compiler.library.hints import ArrayLike, NumpyScalar, Vector, ndarray
from twinudf.compiler.library.registry import folded, implements, inline, slice_of
from twinudf.compiler.refusal import NotCompiledError

_KINDS = (
    (Floats, (float, np.float64, "float", "float64", "double")),
    (Ints, (int, np.int64, "int", "int64")),
    (Flags, (bool, np.bool_, "bool")),
)


@folded("a dtype")
def _kind_of(dtype: object) -> type:
    for kind, names in _KINDS:
        if isinstance(dtype, type | str) and dtype in names:
            return kind
    raise NotCompiledError(f"the dtype {getattr(dtype, '__name__', dtype)}", "Use float or int.")


@implements(np.array, np.asarray, np.ndarray.astype)
@inline
def array(items: ArrayLike, /, dtype: Any = None) -> Any:
    if dtype is None:
        return storage.operand(items)
    return storage.converted(storage.operand(items, _kind_of(dtype)), _kind_of(dtype))


@implements(np.ndarray.copy, np.ndarray.flatten, np.ndarray.ravel)
@inline
def itself(items: ndarray, /) -> Any:
    return items


def _filled_with(target: Any, value: int) -> None:
    @implements(target)
    @inline
    def filled(shape: int, dtype: Any = float) -> Any:
        if shape < 0:
            raise ValueError
        made = storage.new(_kind_of(dtype), shape)
        for index in range(shape):
            put(made, index, value)
        return made


_filled_with(np.zeros, 0)
_filled_with(np.ones, 1)


@implements(len, np.ndarray.size)
@inline
def size(items: ndarray, /) -> int:
    return length(items)


@implements(np.ndarray.shape)
@inline
def shape(items: ndarray, /) -> tuple[int]:
    return (length(items),)


@inline
def item_at(items: Any, index: int) -> Any:
    x = at(items, index)
    return p.record(np.int32, x) if isinstance(items, Indices) else storage.scalar(x)


@implements(iter)
def each(items: ndarray, /) -> Iterator[Any]:
    for index in range(length(items)):
        yield item_at(items, index)


@implements(zip)
@inline
def zipped(a: Iterable[Any], b: ndarray | Vector, /) -> Any:
    return zip(a, list(b))  # noqa: B905


@implements(np.ndarray.tolist)
@inline
def to_list(items: ndarray, /) -> list[Any]:
    return [at(items, index) for index in range(length(items))]


@inline
def place(count: int, index: int) -> int:
    if not -count <= index < count:
        raise IndexError
    return index + count if index < 0 else index


@implements(operator.getitem)
@inline
def item(items: ndarray, index: bool | int | NumpyScalar, /) -> Any:
    if storage.kind_of(index) is not Ints:
        return p.refuse("a float or a bool as an array's index", "Wrap it in int(...).")
    return item_at(items, place(length(items), storage.plain(index)))


@implements(operator.getitem)
@inline
def chosen(items: ndarray, by: ndarray | list[Any], /) -> Any:
    places = storage.converted(by, Ints) if isinstance(by, Indices) else storage.operand(by)
    if isinstance(places, Floats):
        raise p.HandOver("an array was indexed by floats")
    if isinstance(places, Flags):
        if length(places) != length(items):
            raise p.HandOver("a mask has another length than its array")
        return taken(items, nonzero(places))
    return taken(items, places)


def nonzero(items: Any) -> Any:
    made, used = storage.new(Ints, length(items)), 0
    for index in range(length(items)):
        put(made, used, index)
        used += bool(at(items, index))
    return p.record(Ints, p.view(p.part(made, 0), 0, 8 * used))


@inline
def _own_kind(items: Any) -> Any:
    return Indices if isinstance(items, Indices) else storage.kind_of(items)


def taken(items: Any, places: Any) -> Any:
    made = storage.new(_own_kind(items), length(places))
    for index in range(length(places)):
        put(made, index, at(items, place(length(items), at(places, index))))
    return made


@inline
def slice_bound(count: int, index: int) -> int:
    return max(index + count, 0) if index < 0 else min(index, count)


@implements(slice_of)
@inline
def part(items: ndarray, start: int | None, stop: int | None, step: int | None, /) -> Any:
    count = length(items)
    if step is not None:
        return taken(items, storage.of_list(list(range(count))[start:stop:step], Ints, False))
    first = 0 if start is None else slice_bound(count, start)
    last = count if stop is None else max(slice_bound(count, stop), first)
    return p.record(_own_kind(items), p.view(p.part(items, 0), 8 * first, 8 * last))
