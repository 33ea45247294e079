"""NumPy's reductions on a group's values, which may be many, may hold NaN, and may be int32."""

from __future__ import annotations

import operator
from collections.abc import Callable
from math import nan
from typing import Any

import numpy as np

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays import elementwise
from twinudf.compiler.library.arrays import storage as arrays
from twinudf.compiler.library.arrays.storage import Floats, Indices, Ints, at, length, scalar
from twinudf.compiler.library.groups import ordering, reductions, storage
from twinudf.compiler.library.groups.storage import Function, method, within, workers
from twinudf.compiler.library.hints import ArrayLike, ndarray
from twinudf.compiler.library.registry import inline


def _function(*names: str) -> Callable[[Function], Function]:
    return method(*names, of="numpy")


@inline
def widened(x: Any) -> Any:
    """int32 as int64."""
    if isinstance(x, Indices):
        return p.record(Ints, p.part(x, 0))
    return scalar(p.part(x, 0)) if isinstance(x, np.int32) else x


@inline
def check_narrow(x: int) -> None:
    within(Indices, x)


@inline
def narrowed(x: Any) -> Any:
    """int64 as int32, where NumPy would have wrapped it round."""
    if isinstance(x, Ints):
        for place in range(length(x)):
            within(Indices, at(x, place))
        return p.record(Indices, p.part(x, 0))
    return p.record(np.int32, within(Indices, p.part(x, 0))) if isinstance(x, np.int64) else x


@inline
def _has_nan(values: Any) -> bool:
    return reductions.present_in(values) < length(values)


@inline
def _check_some(count: int) -> None:
    if count <= 0:
        raise p.HandOver("NumPy would warn of too few numbers")


@_function("sum")
def total(a: ndarray, /) -> Any:
    return scalar(nan) if isinstance(a, Floats) and _has_nan(a) else reductions.total_of(a)


@_function("nansum")
def total_present(a: ndarray, /) -> Any:
    return reductions.total_of(a)


@_function("nanmean")
def mean_present(a: ndarray, /) -> Any:
    _check_some(reductions.present_in(a))
    return scalar(arrays.plain(reductions.mean_of(a)))


@_function("mean", "average")
def mean(a: ndarray, /) -> Any:
    return scalar(nan) if _has_nan(a) else mean_present(a)


@_function("average")
def weighted_mean(a: ArrayLike, /, *, weights: ArrayLike) -> Any:
    """NumPy converts the weights of integers a chunk at a time."""
    values, by = arrays.operand(widened(a)), arrays.operand(widened(weights))
    if length(values) != length(by):
        raise p.HandOver("an average has another number of weights than of values")
    in_chunks = workers().sums_in_chunks or not isinstance(by, Floats)
    scale = reductions.summed(reductions.as_it_is, by, 0.0, in_chunks)
    if scale == 0:
        raise ZeroDivisionError
    products = storage.as_floats(values) * by
    above = reductions.summed(reductions.as_it_is, products, 0.0, workers().sums_in_chunks)
    return scalar(above) / scale


@inline
def _variance(a: Any, ddof: int) -> float:
    _check_some(reductions.present_in(a) - max(ddof, 0))
    is_converted = not isinstance(a, Floats) and length(a) > reductions.CHUNK
    if is_converted and np.abs(storage.as_floats(a)).max() * length(a) >= 2.0**53:
        raise p.HandOver("NumPy averaged very many huge integers")
    return reductions.variance_of(a, ddof, workers().sums_in_chunks)


@_function("nanvar")
def variance_present(a: ndarray, /, *, ddof: int = 0) -> Any:
    return scalar(_variance(a, ddof))


@_function("nanstd")
def deviation_present(a: ndarray, /, *, ddof: int = 0) -> Any:
    return scalar(p.c_sqrt(_variance(a, ddof)))


@_function("var")
def variance(a: ndarray, /, *, ddof: int = 0) -> Any:
    return scalar(nan) if _has_nan(a) else variance_present(a, ddof=ddof)


@_function("std")
def deviation(a: ndarray, /, *, ddof: int = 0) -> Any:
    return scalar(nan) if _has_nan(a) else deviation_present(a, ddof=ddof)


@_function("nanmedian")
def median_present(a: ndarray, /) -> Any:
    floats = ordering.present_floats(a)
    _check_some(length(floats))
    return scalar(ordering.median_of(floats))


@_function("median")
def median(a: ndarray, /) -> Any:
    return scalar(nan) if _has_nan(a) else median_present(a)


def _extreme(name: str, beats: Any) -> None:
    @_function(name)
    def extreme(a: ndarray, /) -> Any:
        place = reductions.best_place(beats, a, True)
        _check_some(place + 1)
        return storage.item(a, place)


_extreme("nanmax", operator.gt)
_extreme("nanmin", operator.lt)


def _quantiles(name: str, whole: int, skips: bool) -> None:
    @inline
    def shares_of(a: Any, shares: Any) -> Any:
        if skips or not _has_nan(a):
            _check_some(reductions.present_in(a))
            return ordering.quantiles_of(a, shares)
        return ordering.quantiles_of(storage.first_of(a, 0), shares)

    @_function(name)
    def quantiles(a: ndarray, /, q: int | float | list[Any] | tuple[Any, ...]) -> Any:
        if isinstance(q, float) or (isinstance(q, int) and whole > 1):
            return shares_of(a, np.array([q / whole]))[0]
        if isinstance(q, int) or (whole == 1 and not isinstance(arrays.operand(q), Floats)):
            return p.refuse("a quantile that is given as an int", "Write 0.0 or 1.0.")
        return shares_of(a, arrays.operand(q, Floats) / whole)


for _prefix in ("", "nan"):
    _quantiles(f"{_prefix}quantile", 1, bool(_prefix))
    _quantiles(f"{_prefix}percentile", 100, bool(_prefix))


@_function("ptp")
def spread(a: ndarray, /) -> Any:
    return np.max(a) - np.min(a)


@_function("unique")
def distinct(a: ndarray, /) -> Any:
    """It keeps one NaN, at the end."""
    order = ordering.order_by(a, ordering.all_places(length(a)), True)
    made, used = arrays.new(storage.own_kind(a), length(a)), 0
    for turn in range(length(a)):
        x, before = at(a, at(order, turn)), at(a, at(order, max(turn - 1, 0)))
        elementwise.check_zeros(x, before)
        arrays.put(made, used, x)
        used += turn == 0 or (x != before and before == before)
    return storage.first_of(made, used)
