"""Extremes, sorts and quantiles.

NumPy's sort depends on the processor, so a row is handed over where the order of equals may show.
"""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import sorting
from twinudf.compiler.library.arithmetic import is_finite
from twinudf.compiler.library.arrays import elementwise, reductions, sequences, storage
from twinudf.compiler.library.arrays.storage import Flags, Floats, Ints, at, length, operand, scalar
from twinudf.compiler.library.hints import ArrayLike, Real
from twinudf.compiler.library.registry import implements, inline

_EXACT = 2**52
"""Floats hold the difference of two integers up to this."""


def _extreme(better: Any, beats: Any, values: tuple[Any, ...], places: tuple[Any, ...]) -> None:
    def best_of(items: Any) -> Any:
        if length(items) == 0:
            raise ValueError
        best = at(items, 0)
        for index in range(1, length(items)):
            best = better(best, at(items, index))
        return scalar(best)

    def place_of(items: Any) -> Any:
        """The first NaN beats all."""
        if length(items) == 0:
            raise ValueError
        found = 0
        for index in range(1, length(items)):
            x, best = at(items, index), at(items, found)
            if best == best and (x != x or beats(x, best)):
                found = index
        return scalar(found)

    @implements(*values)
    @inline
    def value(a: ArrayLike, /) -> Any:
        return best_of(operand(a))

    @implements(*places)
    @inline
    def place(a: ArrayLike, /) -> Any:
        return place_of(operand(a))


_extreme(
    elementwise.larger,
    operator.gt,
    (np.max, np.amax, np.ndarray.max),
    (np.argmax, np.ndarray.argmax),
)
_extreme(
    elementwise.smaller,
    operator.lt,
    (np.min, np.amin, np.ndarray.min),
    (np.argmin, np.ndarray.argmin),
)


def _stable_order(items: Any) -> Any:
    order, made = sorting.order_of(items.tolist()), storage.new(Ints, length(items))
    for index in range(length(items)):
        storage.put(made, index, p.word32(order, index))
    return made


@implements(np.argsort, np.ndarray.argsort)
@inline
def order_of(a: ArrayLike, /, *, kind: str | None = None) -> Any:
    items = operand(a)
    order = _stable_order(items)
    if kind is not None and kind != "stable" and kind != "mergesort":
        raise p.HandOver("NumPy was asked for another sort than a stable one")
    for index in range(1, length(items) if kind is None else 0):
        if at(items, at(order, index - 1)) == at(items, at(order, index)):
            raise p.HandOver("NumPy's argsort met equal items, and was not asked to be stable")
    return order


def _sorted(items: Any) -> Any:
    made = sequences.taken(items, _stable_order(items))
    for index in range(1, length(made)):
        elementwise.check_zeros(at(made, index - 1), at(made, index))
    return made


@implements(np.sort)
@inline
def ordered(a: ArrayLike, /) -> Any:
    return _sorted(operand(a))


@implements(np.median)
@inline
def median(a: ArrayLike, /) -> Any:
    items = _sorted(operand(a))
    return reductions.mean(items[(length(items) - 1) // 2 : length(items) // 2 + 1])


def _quantile(items: Any, share: float) -> float:
    """Linear, between two of the items, which are in order."""
    if length(items) == 0 or not 0 <= share <= 1 or isinstance(items, Flags):
        raise p.HandOver("a quantile is of no numbers, or is outside its range")
    place = (length(items) - 1) * share
    below = p.to_int(place)
    low, high = float(at(items, below)), float(at(items, min(below + 1, length(items) - 1)))
    gap, weight = high - low, place - below
    is_inexact = not isinstance(items, Floats) and max(abs(low), abs(high)) > _EXACT
    if not is_finite(gap) or is_inexact or p.to_bits(low) == p.to_bits(-0.0):
        raise p.HandOver("a quantile lies beside an infinity, -0.0 or a huge integer")
    return high - gap * (1 - weight) if weight >= 0.5 else low + gap * weight


def _quantiles(items: Any, shares: Any) -> Any:
    if not isinstance(shares, Floats):
        return scalar(_quantile(items, at(shares, 0)))
    made = storage.new(Floats, length(shares))
    for index in range(length(shares)):
        storage.put(made, index, _quantile(items, at(shares, index)))
    return made


@implements(np.percentile)
@inline
def percentile(a: ArrayLike, q: Real | ArrayLike) -> Any:
    return _quantiles(_sorted(operand(a)), np.divide(operand(q, Floats), 100))


@implements(np.quantile)
@inline
def quantile(a: ArrayLike, q: float) -> Any:
    return _quantiles(_sorted(operand(a)), q)
