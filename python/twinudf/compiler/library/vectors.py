"""Spark ML's vectors, dense or sparse. third_party/ml_vectors.py has their constructors."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays import reductions, sequences, storage
from twinudf.compiler.library.arrays.storage import Floats, Indices, Vector, at, length, scalar
from twinudf.compiler.library.hints import ArrayLike, Real
from twinudf.compiler.library.registry import implements, inline


@inline
def dense(values: Any) -> Any:
    return p.record(Vector, length(values), False, p.record(Indices, b""), values)


@inline
def sparse(size: int, indices: Any, values: Any) -> Any:
    return p.record(Vector, size, True, p.as_class(indices, Indices), values)


@inline
def of_fields(size: Any, indices: Any, values: list[float]) -> Any:
    """VectorUDT's, after its first. A dense vector has only the last."""
    held = storage.of_list(values, Floats, False)
    if size is None or indices is None:
        return dense(held)
    return sparse(size, storage.of_list(indices, storage.Ints, False), held)


@inline
def to_fields(vector: Vector) -> Any:
    if is_sparse(vector):
        return 0, size(vector), p.part(vector, 2).tolist(), values(vector).tolist()
    return 1, None, None, values(vector).tolist()


@inline
def is_sparse(vector: Any) -> Any:
    return p.part(vector, 1)


@implements(len, (Vector, "size"))
@inline
def size(vector: Vector, /) -> Any:
    return p.part(vector, 0)


@implements((Vector, "values"))
@inline
def values(vector: Vector, /) -> Any:
    return p.part(vector, 3)


@implements((Vector, "indices"))
@inline
def indices(vector: Vector, /) -> Any:
    if not is_sparse(vector):
        raise AttributeError
    return p.part(vector, 2)


def _position(vector: Any, index: int) -> int:
    """Among a sparse one's values, or -1."""
    held = p.part(vector, 2)
    low, high = 0, length(held)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if at(held, middle) < index else (low, middle)
    return low if low < length(held) and at(held, low) == index else -1


@implements(operator.getitem)
def item(vector: Vector, index: bool | int, /) -> Any:
    """What a sparse one leaves out is Python's own 0.0."""
    if isinstance(index, bool):
        raise p.HandOver("a vector was indexed by a bool")
    found = sequences.place(size(vector), index)
    found = _position(vector, found) if is_sparse(vector) else found
    return scalar(at(values(vector), found)) if found >= 0 else 0.0


@implements(iter)
def each(vector: Vector, /) -> Iterator[Any]:
    for index in range(size(vector)):
        yield item(vector, index)


@implements(Vector.toArray)
@inline
def to_array(vector: Vector, /) -> Any:
    return storage.of_vector(vector)


@implements(Vector.tolist)
@inline
def to_list(vector: Vector, /) -> Any:
    if is_sparse(vector):
        raise AttributeError
    return values(vector).tolist()


@implements(Vector.numNonzeros)
@inline
def count_nonzeros(vector: Vector, /) -> Any:
    return np.count_nonzero(values(vector))


@implements(Vector.norm)
@inline
def norm(vector: Vector, /, p: Real) -> Any:
    return reductions.norm(values(vector), p)


@inline
def _as_a_vector(vector: Any, other: Any) -> Any:
    if len(other) != size(vector):
        raise AssertionError
    if isinstance(other, Vector):
        return other
    return dense(storage.converted(storage.operand(other), Floats))


@implements(Vector.dot)
@inline
def dot(vector: Vector, other: ArrayLike, /) -> Any:
    return _dot(vector, _as_a_vector(vector, other))


def _dot(a: Any, b: Any) -> Any:
    """Only what both hold counts. If two sparse ones share nothing, it is Python's own 0.0."""
    if not is_sparse(a):
        a, b = b, a
    if not is_sparse(a):
        return scalar(reductions.inner(values(a), values(b)))
    if not is_sparse(b):
        return scalar(reductions.inner(values(a), sequences.taken(values(b), p.part(a, 2))))
    found: Any = 0.0
    for index in range(length(values(a))):
        if (other := _position(b, at(p.part(a, 2), index))) >= 0:
            found += values(a)[index] * values(b)[other]
    return found


@implements(Vector.squared_distance)
@inline
def squared_distance(vector: Vector, other: ArrayLike, /) -> Any:
    second = _as_a_vector(vector, other)
    if length(values(vector)) + length(values(second)) == 0:
        raise p.HandOver("two vectors hold no values")
    gaps = to_array(vector) - to_array(second)
    return scalar(reductions.inner(gaps, gaps))
