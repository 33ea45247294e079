"""Medians and quantiles, which are selected without a sort, and sorting itself."""

from __future__ import annotations

from math import nan
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import sorting
from twinudf.compiler.library.arithmetic import is_finite
from twinudf.compiler.library.arrays import elementwise
from twinudf.compiler.library.arrays import storage as arrays
from twinudf.compiler.library.arrays.storage import Flags, Floats, Indices, Ints, at, length, put
from twinudf.compiler.library.groups import reductions, selecting, storage
from twinudf.compiler.library.groups.storage import (
    ALL,
    Series,
    attribute,
    get,
    index_of,
    is_missing,
    method,
    numbers_of,
    size,
    values_of,
)
from twinudf.compiler.library.hints import Real
from twinudf.compiler.library.registry import inline

_EXACT = 2**52
"""Floats hold the difference of two integers up to this."""


def present_floats(values: Any) -> Any:
    """A copy, which its caller may reorder."""
    made, used = arrays.new(Floats, length(values)), 0
    for place in range(length(values)):
        put(made, used, at(values, place))
        used += not is_missing(at(values, place))
    return storage.first_of(made, used)


def _pair_at(floats: Any, wanted: int) -> tuple[float, float]:
    """The item of this rank and the next, or else the same, by Hoare's selection."""
    low, high = 0, length(floats) - 1
    while low < high:
        p.check_steps()
        pivot, left, right = at(floats, wanted), low, high
        while left <= right:
            while at(floats, left) < pivot:
                left += 1
            while pivot < at(floats, right):
                right -= 1
            if left <= right:
                held = at(floats, left)
                put(floats, left, at(floats, right))
                put(floats, right, held)
                left, right = left + 1, right - 1
        low, high = left if right < wanted else low, right if wanted < left else high
    following = at(floats, min(wanted + 1, length(floats) - 1))
    for place in range(wanted + 2, length(floats)):
        following = min(following, at(floats, place))
    return at(floats, wanted), following


def median_of(floats: Any) -> float:
    """A sum starts from 0.0, so the sign of a zero never shows."""
    if length(floats) == 0:
        return nan
    low, high = _pair_at(floats, (length(floats) - 1) // 2)
    found = 0.0 + low if length(floats) % 2 else (0.0 + low + high) / 2
    if not is_finite(found):
        raise p.HandOver(elementwise.WARNS)
    return found


def quantile_of(values: Any, floats: Any, share: float) -> float:
    """Linear. `floats` are the values that are present."""
    if not 0 <= share <= 1 or isinstance(values, Flags):
        raise p.HandOver("a quantile is of bools, or is outside its range")
    if length(floats) == 0:
        return nan
    place = (length(floats) - 1) * share
    low, high = _pair_at(floats, p.to_int(place))
    gap, weight = high - low, place - p.to_int(place)
    is_inexact = not isinstance(values, Floats) and max(abs(low), abs(high)) > _EXACT
    if not is_finite(gap) or is_inexact or (isinstance(values, Indices) and gap >= 2**31):
        raise p.HandOver("a quantile lies beside an infinity or a huge integer")
    if low == 0 or high == 0:
        for other in range(length(floats)):
            elementwise.check_zeros(0.0, at(floats, other))
    return high - gap * (1 - weight) if weight >= 0.5 else low + gap * weight


def quantiles_of(values: Any, shares: Any) -> Any:
    floats, made = present_floats(values), arrays.new(Floats, length(shares))
    for place in range(length(shares)):
        put(made, place, quantile_of(values, floats, at(shares, place)))
    return made


@method("median")
def median(s: Series, /) -> Any:
    reductions.check_no_bottleneck()
    floats = present_floats(numbers_of(s))
    return nan if size(values_of(s)) == 0 else arrays.scalar(median_of(floats))


@inline
def _as_passed(q: Any) -> Any:
    """pandas 2 gives NumPy percents, which rounds some shares."""
    return q if storage.workers().is_pandas_3 else q * 100.0 / 100.0


@method("quantile")
def quantile(s: Series, /, q: Real = 0.5) -> Any:
    return arrays.scalar(quantile_of(numbers_of(s), present_floats(values_of(s)), _as_passed(q)))


@method("quantile")
def quantiles(s: Series, /, q: list[Any]) -> Any:
    shares = arrays.operand(q, Floats)
    index = storage.new_index(shares, 0, ALL, length(shares))
    return p.record(Series, quantiles_of(numbers_of(s), _as_passed(shares)), index)


def order_by(values: Any, places: Any, ascending: bool) -> Any:
    """These places in a stable order of their values, with the missing ones last."""
    made, kept = arrays.new(Ints, length(places)), arrays.new(Ints, length(places))
    keys: list[Any] = []
    for turn in range(length(places)):
        place = at(places, turn if ascending else length(places) - 1 - turn)
        x = get(values, place)
        if x is not None and not is_missing(x):
            put(kept, len(keys), place)
            keys.append(x)
    order = sorting.order_of(keys)
    for rank in range(len(keys)):
        put(made, rank if ascending else len(keys) - 1 - rank, at(kept, p.word32(order, rank)))
    count = len(keys)
    for turn in range(length(places)):
        if is_missing(get(values, at(places, turn))):
            put(made, count, at(places, turn))
            count += 1
    return made


def all_places(count: int) -> Any:
    made = arrays.new(Ints, count)
    for place in range(count):
        put(made, place, place)
    return made


def first_tie(values: Any, order: Any) -> int:
    found = ALL
    for turn in range(1, length(order)):
        x, before = get(values, at(order, turn)), get(values, at(order, turn - 1))
        if x is not None and x == before:
            elementwise.check_zeros(x, before)
            found = min(found, turn - 1)
    return found


@inline
def is_stable(kind: str) -> bool:
    if kind != "quicksort" and kind != "stable" and kind != "mergesort":
        raise p.HandOver("pandas was asked for an unusual kind of sort")
    return kind != "quicksort"


@inline
def order_of_rows(values: Any, count: int, ascending: bool, kind: str) -> Any:
    """For a DataFrame that is sorted by one column, where a tie would show in the others."""
    order = order_by(values, all_places(count), ascending)
    if not is_stable(kind) and first_tie(values, order) < ALL:
        raise p.HandOver("sort_values met equal keys, and was not given kind='stable'")
    return order


@method("sort_values")
def sort_values(
    s: Series, /, *, ascending: bool = True, kind: str = "quicksort", ignore_index: bool = False
) -> Any:
    order = order_by(values_of(s), all_places(size(values_of(s))), ascending)
    made, tie = selecting.taken(s, order), first_tie(values_of(s), order)
    if ignore_index:
        return storage.numbered(values_of(made))
    sure = min(p.part(index_of(made), 2), ALL if is_stable(kind) else tie)
    index = storage.new_index(p.part(index_of(made), 0), 0, sure, length(order))
    return p.record(Series, values_of(made), index)


def _best(name: str, ascending: bool) -> None:
    @method(name)
    def best(s: Series, /, n: int = 5) -> Any:
        """With all of its rows asked for, pandas 2 sorts in a way that is not stable."""
        if n < 0 or isinstance(numbers_of(s), Flags):
            raise p.HandOver("pandas was asked for the best of bools, or for fewer than none")
        if n >= size(values_of(s)):
            return sort_values(s, ascending=ascending)
        return selecting.head(sort_values(s, ascending=ascending, kind="stable"), n)


_best("nlargest", False)
_best("nsmallest", True)


def _monotonic(name: str, is_rising: bool) -> None:
    @attribute(f"is_monotonic_{name}")
    def is_monotonic(s: Series, /) -> bool:
        values = numbers_of(s)
        for place in range(length(values)):
            x, before = at(values, place), at(values, max(place - 1, 0))
            if not (before <= x if is_rising else x <= before):
                return False
        return True


_monotonic("increasing", True)
_monotonic("decreasing", False)
