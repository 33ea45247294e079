"""Sums and what is made of them, in NumPy's order."""

from __future__ import annotations

import operator
from math import inf
from typing import Any

import numpy as np

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arithmetic import is_finite
from twinudf.compiler.library.arrays import elementwise, sequences, storage
from twinudf.compiler.library.arrays.storage import Flags, Floats, at, length, operand, scalar
from twinudf.compiler.library.hints import ArrayLike, Real, ndarray
from twinudf.compiler.library.registry import implements, inline

_LANES, _BLOCK = 8, 128
BUFFERED = 8192
"""NumPy converts this many items at a time, and sums each such part apart."""
_COUNTS_IN_AN_INT = not isinstance(np.count_nonzero([1]), np.generic)


def _item(a: Any, _: Any, index: int) -> Any:
    return at(a, index)


def _product(a: Any, b: Any, index: int) -> Any:
    return at(a, index) * at(b, index)


def _squared_gap(a: Any, mean: float, index: int) -> Any:
    return (at(a, index) - mean) * (at(a, index) - mean)


def _block(term: Any, a: Any, b: Any, start: int, count: int) -> float:
    """Eight sums side by side, and then the terms that are left over."""
    whole = start + count - count % _LANES
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = 0.0
    for i in range(start, whole, _LANES):
        s0, s1 = s0 + term(a, b, i), s1 + term(a, b, i + 1)
        s2, s3 = s2 + term(a, b, i + 2), s3 + term(a, b, i + 3)
        s4, s5 = s4 + term(a, b, i + 4), s5 + term(a, b, i + 5)
        s6, s7 = s6 + term(a, b, i + 6), s7 + term(a, b, i + 7)
    found = ((s0 + s1) + (s2 + s3)) + ((s4 + s5) + (s6 + s7))
    for i in range(whole, start + count):
        found += term(a, b, i)
    return found


def _by_halves(term: Any, a: Any, b: Any) -> float:
    """NumPy's recursion, on a stack of sizes in which 0 says to add the last two sums."""
    pending, sums, start = [length(a)], [0.0][:0], 0
    while pending:
        count = pending.pop()
        if count == 0:
            sums.append(sums.pop() + sums.pop())
        elif count <= _BLOCK:
            sums.append(_block(term, a, b, start, count))
            start += count
        else:
            half = count // 2 - count // 2 % _LANES
            pending += [0, count - half, half]
    return sums[0]


def pairwise_sum(term: Any, a: Any, b: Any) -> float:
    found = _block(term, a, b, 0, length(a)) if length(a) <= _BLOCK else _by_halves(term, a, b)
    if not is_finite(found) and not any(at(a, i) != at(a, i) for i in range(length(a))):
        raise p.HandOver(elementwise.WARNS)
    return found


def _check_is_one_buffer(items: Any) -> None:
    if length(items) > BUFFERED:
        raise p.HandOver("NumPy's versions add so many numbers in different orders")


@implements(np.sum, np.ndarray.sum)
@inline
def total(a: ArrayLike, /) -> Any:
    items = operand(a)
    if isinstance(items, Floats):
        _check_is_one_buffer(items)
        return scalar(pairwise_sum(_item, items, 0.0))
    return scalar(sum(at(items, index) for index in range(length(items))))


def _mean(items: Any) -> float:
    if length(items) == 0:
        raise p.HandOver("NumPy averaged no numbers")
    _check_is_one_buffer(items)
    return pairwise_sum(_item, storage.converted(items, Floats), 0.0) / length(items)


@implements(np.mean, np.ndarray.mean, np.average)
@inline
def mean(a: ArrayLike, /) -> Any:
    return scalar(_mean(operand(a)))


def _variance(items: Any, ddof: int) -> float:
    if not 0 <= ddof < length(items):
        raise p.HandOver(elementwise.WARNS)
    squares = pairwise_sum(_squared_gap, storage.converted(items, Floats), _mean(items))
    return squares / (length(items) - ddof)


@implements(np.var, np.ndarray.var)
@inline
def variance(a: ArrayLike, /, *, ddof: int = 0) -> Any:
    return scalar(_variance(operand(a), ddof))


@implements(np.std, np.ndarray.std)
@inline
def deviation(a: ArrayLike, /, *, ddof: int = 0) -> Any:
    return scalar(p.c_sqrt(_variance(operand(a), ddof)))


def inner(a: Any, b: Any) -> Any:
    """BLAS sums floats in an order that depends on the processor. This is that of `sum`."""
    if length(a) != length(b):
        raise ValueError
    if storage.common_kind(a, b) is Floats:
        return pairwise_sum(_product, storage.converted(a, Floats), storage.converted(b, Floats))
    if storage.common_kind(a, b) is Flags:
        return p.refuse("the product of two arrays of bools", "Use astype(int).")
    return sum(operator.mul(at(a, index), at(b, index)) for index in range(length(a)))


@implements(np.dot, np.ndarray.dot)
@inline
def dot(a: ArrayLike, b: ArrayLike, /) -> Any:
    return scalar(inner(operand(a), operand(b)))


@implements(operator.matmul)
@inline
def product(a: ndarray, b: ndarray | list[Any], /) -> Any:
    return dot(a, b)


@implements(np.linalg.norm)
@inline
def norm(x: ArrayLike, ord: Real | None = None) -> Any:
    items = storage.converted(operand(x), Floats)
    if ord is None or ord == 2:
        return scalar(p.c_sqrt(inner(items, items)))
    if ord == 1:
        return total(abs(items))
    if ord != inf or length(items) == 0:
        raise p.HandOver("a norm has another order than 1, 2 or infinity")
    return np.max(abs(items))


@implements(np.cumsum, np.ndarray.cumsum)
@inline
def running_totals(a: ArrayLike, /) -> Any:
    items = operand(a)
    made = storage.new(storage.common_kind(items, 0), length(items))
    for index in range(length(items)):
        x = at(items, index)
        storage.put(made, index, at(np.add(at(made, index - 1), x), 0) if index > 0 else x)
    return made


@implements(np.diff)
@inline
def differences(a: ArrayLike, /) -> Any:
    items = operand(a)
    return items[1:] - items[:-1]


@implements(np.count_nonzero)
@inline
def count_nonzero(a: ArrayLike, /) -> Any:
    count = length(sequences.nonzero(operand(a)))
    return count if _COUNTS_IN_AN_INT else scalar(count)


def _of_all(test: Any, *targets: Any) -> None:
    @implements(*targets)
    @inline
    def tested(a: ArrayLike, /) -> Any:
        items = operand(a)
        return scalar(test(at(items, index) for index in range(length(items))))


_of_all(any, np.any, np.ndarray.any)
_of_all(all, np.all, np.ndarray.all)
