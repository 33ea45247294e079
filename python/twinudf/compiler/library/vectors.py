"""Spark ML's vectors, dense or sparse. Their items are NumPy's floats, which only convert."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import Vector, float64, implements, inline, ndarray


@implements(operator.getitem)
def item(vector: Vector | ndarray, index: int, /) -> Any:
    at = index + p.count(vector) if index < 0 else index
    if not 0 <= at < p.count(vector):
        raise p.HandOver("an index is outside a vector")
    return vector[at]


@implements(iter)
def each(vector: Vector | ndarray, /) -> Iterator[Any]:
    for at in range(p.count(vector)):
        yield vector[at]


@implements("Vector.toArray")
@inline
def to_array(vector: Vector, /) -> Any:
    return p.recast(vector, "ndarray")


@implements("ndarray.tolist")
def to_list(array: ndarray, /) -> list[float]:
    return [float(x) for x in array]


@implements(float, "float64.item")
@inline
def to_float(x: float64, /) -> Any:
    return p.recast(x, "float")


def dense(size: Any, indices: Any, given: list[float]) -> Any:
    """From VectorUDT's fields. A dense vector has only the last."""
    items = given
    if size is not None and indices is not None:
        items = [0.0] * size
        for at, value in enumerate(given):
            items[indices[at]] = value
    return p.recast(items, "Vector")
