"""The methods in which a row depends on those before it."""

from __future__ import annotations

import operator
from math import nan
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arithmetic import is_finite
from twinudf.compiler.library.arrays import elementwise
from twinudf.compiler.library.arrays import storage as arrays
from twinudf.compiler.library.arrays.storage import Array, Flags, Floats, Ints, at, length, put
from twinudf.compiler.library.groups import elementwise as by_row
from twinudf.compiler.library.groups import storage
from twinudf.compiler.library.groups.storage import (
    Series,
    get,
    is_missing,
    method,
    numbers_of,
    size,
    values_of,
    with_values,
    within,
    workers,
)
from twinudf.compiler.library.hints import Number
from twinudf.compiler.library.registry import inline


def _accumulated(function: Any, kind: Any, values: Any, neutral: float) -> Any:
    """NaN stays where it is, and counts as `neutral` for the rows after it."""
    made, found = arrays.new(kind, length(values)), arrays.as_kind(arrays.kind_of(values), 0)
    found = found if kind is not Ints else int(found)
    for place in range(length(values)):
        x = int(at(values, place)) if kind is Ints else at(values, place)
        term = neutral if isinstance(x, float) and x != x else x
        found = term if place == 0 else function(found, term)
        if isinstance(found, float) and not is_finite(found) and found != neutral:
            raise p.HandOver(elementwise.WARNS)
        put(made, place, x if is_missing(x) else found)
    return made


def _running(name: str, function: Any, neutral: float, widens: bool) -> None:
    @method(name)
    def running(s: Series, /) -> Any:
        values = numbers_of(s)
        kind = Ints if widens and not isinstance(values, Floats) else storage.own_kind(values)
        return with_values(s, _accumulated(function, kind, values, neutral))


_running("cumsum", operator.add, 0.0, True)
_running("cumprod", operator.mul, 1.0, True)
_running("cummax", elementwise.larger, float("-inf"), False)
_running("cummin", elementwise.smaller, float("inf"), False)


@inline
def _has_row(values: Any, place: int, periods: int) -> bool:
    return place - size(values) < periods <= place


def _shifted(kind: Any, values: Any, periods: int, fill: Any) -> Any:
    made = arrays.new(kind, length(values))
    for place in range(length(values)):
        if _has_row(values, place, periods):
            put(made, place, at(values, place - periods))
        else:
            put(made, place, fill)
    return made


@inline
def _check_moves(values: Any, periods: int) -> None:
    if not isinstance(values, Floats) and (periods == 0 or size(values) == 0):
        raise p.HandOver("pandas shifted nothing, and kept the dtype")


@method("shift")
def shift(s: Series, /, periods: int = 1) -> Any:
    values = values_of(s)
    _check_moves(values, periods)
    if isinstance(values, Array) and not isinstance(values, Flags):
        return with_values(s, _shifted(Floats, values, periods, nan))
    places = range(size(values))
    moved = [get(values, i - periods) if _has_row(values, i, periods) else None for i in places]
    return with_values(s, moved)


@method("shift")
def shift_and_fill(s: Series, /, periods: int = 1, *, fill_value: Number) -> Any:
    kind = storage.own_kind(numbers_of(s))
    fill = within(kind, by_row.fitting(s, fill_value))
    return with_values(s, _shifted(kind, values_of(s), periods, fill))


def _differences(values: Any, periods: int) -> Any:
    """Integers are subtracted before they become floats."""
    made = arrays.new(Floats, length(values))
    for place in range(length(values)):
        if _has_row(values, place, periods):
            gap = operator.sub(at(values, place), at(values, place - periods))
            put(made, place, within(storage.own_kind(values), gap))
        else:
            put(made, place, nan)
    return made


@method("diff")
def differences(s: Series, /, periods: int = 1) -> Any:
    if isinstance(numbers_of(s), Flags):
        return p.refuse("diff of bools", "Use astype(int).")
    return with_values(s, _differences(values_of(s), periods))


def _carried(values: Any) -> Any:
    made, last = arrays.new(Floats, length(values)), nan
    for place in range(length(values)):
        last = last if is_missing(at(values, place)) else at(values, place)
        put(made, place, last)
    return made


@method("ffill")
def carried_forward(s: Series, /) -> Any:
    return with_values(s, _carried(values_of(s))) if isinstance(numbers_of(s), Floats) else s


@method("pct_change")
def relative_changes(s: Series, /, periods: int = 1) -> Any:
    """pandas 2 first fills the gaps."""
    filled = s if workers().is_pandas_3 else carried_forward(s)
    return filled / shift(filled, periods) - 1
