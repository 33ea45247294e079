"""Sums, moments and extremes. pandas puts 0 in the place of NaN, which keeps NumPy's order.

Where it has no answer it gives Python's own NaN in some cases, and NumPy's in others.
"""

from __future__ import annotations

import operator
from math import nan
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arithmetic import is_finite
from twinudf.compiler.library.arrays import elementwise, reductions
from twinudf.compiler.library.arrays.storage import Array, Floats, at, length, scalar
from twinudf.compiler.library.groups import storage
from twinudf.compiler.library.groups.storage import (
    Series,
    get,
    is_missing,
    method,
    numbers_of,
    size,
    values_of,
    workers,
)
from twinudf.compiler.library.registry import inline

CHUNK = reductions.BUFFERED


def as_it_is(values: Any, _: float, place: int) -> float:
    return float(at(values, place))


def _or_zero(values: Any, _: float, place: int) -> float:
    x = float(at(values, place))
    return x if x == x else 0.0


def _squared_gap(values: Any, mean: float, place: int) -> float:
    x = float(at(values, place))
    return (mean - x) * (mean - x) if x == x else 0.0


def summed(term: Any, values: Any, mean: float, in_chunks: bool) -> float:
    found, step = 0.0, CHUNK if in_chunks else length(values)
    start = 0
    while start < length(values):
        found += reductions.pairwise_sum(term, values[start : start + step], mean)
        start += step
    if start > step and not is_finite(found):
        raise p.HandOver(elementwise.WARNS)
    return found


@inline
def check_no_bottleneck() -> None:
    if workers().has_bottleneck:
        p.refuse(
            "this reduction, which pandas leaves to bottleneck",
            "Use NumPy's function on the values, as in np.std(s.dropna().values, ddof=1).",
        )


def present_in(values: Any) -> int:
    if isinstance(values, Array) and not isinstance(values, Floats):
        return length(values)
    count = 0
    for place in range(size(values)):
        count += not is_missing(get(values, place))
    return count


@method("count")
def count(s: Series, /) -> Any:
    return scalar(present_in(values_of(s)))


@inline
def total_of(values: Any) -> Any:
    if isinstance(values, Floats):
        return scalar(summed(_or_zero, values, 0.0, workers().sums_in_chunks))
    return scalar(sum(at(values, place) for place in range(length(values))))


@inline
def _check_skips(values: Any, skipna: bool) -> None:
    if not skipna and present_in(values) < size(values):
        raise p.HandOver("a reduction with skipna=False met a missing value")


@method("sum")
def total(s: Series, /, *, skipna: bool = True) -> Any:
    _check_skips(numbers_of(s), skipna)
    return total_of(values_of(s))


@method("sum")
def total_of_enough(s: Series, /, *, min_count: int) -> Any:
    if present_in(numbers_of(s)) >= min_count:
        return total_of(values_of(s))
    return scalar(nan) if isinstance(values_of(s), Floats) else nan


@inline
def mean_of(values: Any) -> Any:
    """NumPy converts integers a chunk at a time."""
    present, in_chunks = present_in(values), not isinstance(values, Floats)
    if present == 0:
        return nan
    return scalar(summed(_or_zero, values, 0.0, in_chunks or workers().sums_in_chunks) / present)


@method("mean")
def mean(s: Series, /, *, skipna: bool = True) -> Any:
    _check_skips(numbers_of(s), skipna)
    return mean_of(values_of(s))


def variance_of(values: Any, ddof: int, in_chunks: bool) -> float:
    present = present_in(values)
    if ddof < 0:
        raise p.HandOver("ddof is negative")
    if present <= ddof:
        return nan
    centre = summed(_or_zero, values, 0.0, in_chunks) / present
    return summed(_squared_gap, values, centre, in_chunks) / (present - ddof)


@inline
def _variance(s: Any, ddof: int, skipna: bool) -> float:
    check_no_bottleneck()
    _check_skips(numbers_of(s), skipna)
    return variance_of(values_of(s), ddof, workers().sums_in_chunks)


@inline
def _as_given(s: Any, x: float) -> Any:
    return nan if size(values_of(s)) == 0 else scalar(x)


@method("var")
def variance(s: Series, /, *, ddof: int = 1, skipna: bool = True) -> Any:
    return _as_given(s, _variance(s, ddof, skipna))


@method("std")
def deviation(s: Series, /, *, ddof: int = 1, skipna: bool = True) -> Any:
    return _as_given(s, p.c_sqrt(_variance(s, ddof, skipna)))


@method("sem")
def standard_error(s: Series, /, *, ddof: int = 1) -> Any:
    spread = p.c_sqrt(_variance(s, ddof, True))
    return scalar(spread / p.c_sqrt(float(present_in(values_of(s)))))


def _product(values: Any) -> Any:
    found = 1.0 if isinstance(values, Floats) else 1
    for place in range(length(values)):
        if not is_missing(at(values, place)):
            found = operator.mul(found, at(values, place))
    if isinstance(found, float) and not is_finite(found):
        raise p.HandOver(elementwise.WARNS)
    return scalar(found)


@method("prod", "product")
def product(s: Series, /) -> Any:
    return _product(numbers_of(s))


def best_place(beats: Any, values: Any, minds_zeros: bool) -> int:
    """Of the first best value, or -1 if none is present."""
    found = -1
    for place in range(size(values)):
        x = get(values, place)
        if x is None or is_missing(x):
            continue
        best = get(values, place if found < 0 else found)
        if minds_zeros and best is not None:
            elementwise.check_zeros(x, best)
        if found < 0 or (best is not None and beats(x, best)):
            found = place
    return found


@inline
def extreme_of(beats: Any, values: Any) -> Any:
    skips = isinstance(values, Array) or (workers().is_pandas_3 and p.may_hold(values, (str,)))
    if not skips and present_in(values) < size(values):
        raise p.HandOver("pandas compared objects, some of which are missing")
    place = best_place(beats, values, True)
    if place >= 0:
        return storage.item(values, place)
    return scalar(nan) if isinstance(values, Floats) and size(values) > 0 else nan


def _extreme(name: str, beats: Any) -> None:
    @method(name)
    def value(s: Series, /, *, skipna: bool = True) -> Any:
        if isinstance(values_of(s), Array):
            check_no_bottleneck()
        _check_skips(values_of(s), skipna)
        return extreme_of(beats, values_of(s))

    @inline
    def place_in(s: Any) -> int:
        """Before pandas 3.1, NaN may win against an infinity."""
        place, values = best_place(beats, numbers_of(s), False), values_of(s)
        if place < 0 or not is_finite(float(at(values, place))):
            raise p.HandOver("pandas sought the place of an extreme among no finite numbers")
        return place

    @method(f"arg{name}")
    def place(s: Series, /) -> Any:
        return scalar(place_in(s))

    @method(f"idx{name}")
    def label(s: Series, /) -> Any:
        return storage.label(storage.index_of(s), place_in(s))


_extreme("max", operator.gt)
_extreme("min", operator.lt)


def _of_all(name: str, test: Any) -> None:
    @method(name)
    def tested(s: Series, /) -> Any:
        values = numbers_of(s)
        places = range(length(values))
        return scalar(test(at(values, i) for i in places if not is_missing(at(values, i))))


_of_all("any", any)
_of_all("all", all)
