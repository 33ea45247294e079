"""`statistics`. Python works in exact fractions and rounds once, and so does this."""

from __future__ import annotations

import operator
import statistics
import sys
from collections import Counter
from collections.abc import Iterable
from statistics import StatisticsError
from typing import Any

from twinudf.compiler.library import exact_sums
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import implements, inline

_MOST_ITEMS = 2**26  # so that a count's square is a float


def _exactly(item: object) -> float:
    """In a range where no product of an expansion overflows or underflows."""
    if (type(item) is int or type(item) is bool) and -(2**53) <= item <= 2**53:
        return float(item)
    if type(item) is float and (item == 0 or 2.0**-200 < abs(item) < 2.0**200):
        return item
    raise p.HandOver("a statistic met what is not a finite number of moderate size")


def _as_given(items: list[Any], parts: list[float], divisor: float) -> Any:
    """The quotient is an int if it is whole and all the items are ints."""
    found = exact_sums.quotient(parts, divisor, False)
    if any(isinstance(item, float) for item in items):
        return found
    for item in items:
        if isinstance(item, int):  # which a list of floats leaves out of the result's type
            if abs(found) >= 2.0**53:
                raise p.HandOver("a statistic of integers is past 53 bits")
            if found.is_integer() and exact_sums.excess(parts, divisor, [found]) == 0:
                return p.to_int(found)
            break
    return found


@implements(statistics.mean)
@inline
def mean(data: Iterable[Any]) -> Any:
    items = list(data)
    if not items:
        raise StatisticsError
    total: list[float] = []
    for item in items:
        exact_sums.add(total, _exactly(item))
    return _as_given(items, total, float(len(items)))


@implements(statistics.fmean)
@inline
def float_mean(data: Iterable[Any]) -> float:
    total: list[float] = []
    count = 0
    for item in data:
        exact_sums.add(total, _exactly(item))
        count += 1
    if count == 0:
        raise StatisticsError
    return exact_sums.rounded(total) / count


def _scatter(items: list[Any]) -> list[float]:
    """The count times the sum of the squared deviations."""
    if len(items) > _MOST_ITEMS:
        raise p.HandOver("a statistic has too many items")
    total: list[float] = []
    squares: list[float] = []
    for item in items:
        x = _exactly(item)
        exact_sums.add(total, x)
        exact_sums.add_product(squares, x, x)
    parts = exact_sums.product(squares, [float(len(items))])
    for x in exact_sums.product(total, total):
        exact_sums.add(parts, -x)
    return parts


def _spread(target: Any, lost_degrees: int, is_root: bool) -> None:
    @implements(target)
    @inline
    def spread(data: Iterable[Any]) -> Any:
        items = list(data)
        parts, divisor = _scatter(items), float(len(items) * (len(items) - lost_degrees))
        if divisor == 0:
            raise StatisticsError
        if is_root:
            return exact_sums.quotient(parts, divisor, True)
        return _as_given(items, parts, divisor)


if sys.version_info >= (3, 11):  # before that, Python rounds along the way
    _spread(statistics.variance, 1, False)
    _spread(statistics.pvariance, 0, False)
    _spread(statistics.stdev, 1, True)
    _spread(statistics.pstdev, 0, True)


@inline
def _in_order(data: Iterable[Any]) -> list[Any]:
    items = sorted(p.in_visible_order(data))
    if not items:
        raise StatisticsError
    return items


@implements(statistics.median)
@inline
def median(data: Iterable[Any]) -> Any:
    items = _in_order(data)
    half = len(items) // 2
    if len(items) & 1:
        return items[half]
    return operator.truediv(operator.add(items[half - 1], items[half]), 2)


@implements(statistics.median_low)
@inline
def low_median(data: Iterable[Any]) -> Any:
    items = _in_order(data)
    return items[(len(items) - 1) // 2]


@implements(statistics.median_high)
@inline
def high_median(data: Iterable[Any]) -> Any:
    items = _in_order(data)
    return items[len(items) // 2]


@implements(statistics.mode)
@inline
def mode(data: Iterable[Any]) -> Any:
    counts = Counter(p.in_visible_order(data))
    if not counts:
        raise StatisticsError
    return max(counts.items(), key=lambda pair: pair[1])[0]
