"""Operators, and the methods that give one value for each row. pandas never warns of these."""

from __future__ import annotations

import operator
from datetime import date
from math import nan
from typing import Any

import numpy as np

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays import elementwise, sequences
from twinudf.compiler.library.arrays import storage as arrays
from twinudf.compiler.library.arrays.storage import (
    Array,
    Flags,
    Floats,
    Indices,
    Ints,
    as_kind,
    at,
    common_kind,
    kind_of,
    plain,
    put,
)
from twinudf.compiler.library.groups import selecting, storage
from twinudf.compiler.library.groups.storage import (
    Series,
    get,
    index_of,
    is_missing,
    method,
    numbers_of,
    size,
    values_of,
    with_values,
    within,
    workers,
)
from twinudf.compiler.library.hints import Callback, Number, SetLike, ndarray
from twinudf.compiler.library.registry import inline

_MOST_WITHOUT_NUMEXPR = 1_000_000


@inline
def _operand(s: Any, x: Any) -> Any:
    """Values with one for each row of `s`, or a single one."""
    if isinstance(x, Series):
        return values_of(x)
    if isinstance(x, Array) and arrays.length(x) != size(values_of(s)):
        raise p.HandOver("an array has another length than its Series")
    return plain(x)


@inline
def _leading(a: Any, b: Any) -> Any:
    """The Series whose labels the result has."""
    s = a if isinstance(a, Series) else b
    if isinstance(a, Series) and isinstance(b, Series):
        storage.check_aligned(index_of(a), index_of(b))
    if workers().has_numexpr and size(values_of(s)) > _MOST_WITHOUT_NUMEXPR:
        raise p.HandOver("pandas left a large Series to numexpr")
    return s


def _combined(function: Any, given: Any, result: Any, a: Any, b: Any, count: int) -> Any:
    made = arrays.new(result, count)
    for place in range(count):
        found = function(as_kind(given, at(a, place)), as_kind(given, at(b, place)))
        put(made, place, within(result, found))
    return made


@inline
def _number(s: Any, x: Any) -> Any:
    found = _operand(s, x)
    if not isinstance(found, (Array, bool, int, float)):
        return p.refuse("arithmetic on a Series of strings or dates", "Write it with a loop.")
    return found


@inline
def _arithmetic(function: Any, a: Any, b: Any, count: int) -> Any:
    if common_kind(a, b) is Flags:
        return p.refuse("arithmetic on two Series of bools", "Use & and |, or astype(int).")
    is_narrow = isinstance(a, Indices) or isinstance(b, Indices)
    if common_kind(a, b) is Floats or isinstance(a, Ints) or isinstance(b, Ints) or not is_narrow:
        return _combined(function, common_kind(a, b), common_kind(a, b), a, b, count)
    within(Indices, 0 if isinstance(a, Array) else a)
    within(Indices, 0 if isinstance(b, Array) else b)
    return _combined(function, Ints, Indices, a, b, count)


@inline
def _of_numbers(function: Any, a: Any, b: Any, count: int) -> Any:
    if kind_of(a) is Flags or kind_of(b) is Flags:
        return p.refuse("this operator on a Series of bools", "Use astype(int).")
    return _arithmetic(function, a, b, count)


@inline
def _in_floats(function: Any, a: Any, b: Any, count: int) -> Any:
    if common_kind(a, b) is Flags:
        return p.refuse("a quotient of two Series of bools", "Use astype(int).")
    return _combined(function, Floats, Floats, a, b, count)


@inline
def _logic(function: Any, a: Any, b: Any, count: int) -> Any:
    if common_kind(a, b) is not Flags:
        return p.refuse("a bitwise operator on a Series of numbers", "Compare them first.")
    return _combined(function, Flags, Flags, a, b, count)


def _passing_nan(function: Any) -> Any:
    def result(x: Any, y: Any) -> Any:
        if isinstance(x, float) and (x != x or y != y) and y != 0 and x != 1:
            return nan
        return function(x, y)

    return result


def _binary(rule: Any, function: Any, *names: str) -> None:
    @method(*names)
    def combined(a: Series | ndarray | Number, b: Series | ndarray | Number, /) -> Any:
        s = _leading(a, b)
        return with_values(s, rule(function, _number(s, a), _number(s, b), size(values_of(s))))


_binary(_arithmetic, operator.add, "__add__", "add")
_binary(_arithmetic, operator.sub, "__sub__", "sub", "subtract")
_binary(_arithmetic, operator.mul, "__mul__", "mul", "multiply")
_binary(_in_floats, elementwise.true_divide, "__truediv__", "div", "divide", "truediv")
_binary(_of_numbers, _passing_nan(elementwise.floor_quotient), "__floordiv__", "floordiv")
_binary(_of_numbers, _passing_nan(elementwise.floor_remainder), "__mod__", "mod")
_binary(_of_numbers, _passing_nan(elementwise.raised_to), "__pow__", "pow")
_binary(_logic, elementwise.bitwise_and, "__and__")
_binary(_logic, elementwise.bitwise_or, "__or__")
_binary(_logic, elementwise.not_equal, "__xor__")


@inline
def _holds(values: Any, kind: type) -> bool:
    if isinstance(values, list):
        return p.may_hold(values, (kind,))
    return isinstance(values, Flags if kind is bool else kind)


def _objects_compared(function: Any, a: Any, b: Any, count: int) -> Any:
    """Only `!=` holds for a missing value."""
    made = arrays.new(Flags, count)
    for place in range(count):
        x = get(a, place) if isinstance(a, (list, Array)) else a
        y = get(b, place) if isinstance(b, (list, Array)) else b
        if x is None or y is None:
            put(made, place, function is elementwise.not_equal)
        else:
            put(made, place, function(x, y))
    return made


def _comparison(function: Any, name: str) -> None:
    @method(f"__{name}__", name)
    def compared(
        a: Series | ndarray | Number | str | date, b: Series | ndarray | Number | str | date, /
    ) -> Any:
        s = _leading(a, b)
        x, y, count = _operand(s, a), _operand(s, b), size(values_of(s))
        if isinstance(x, (Array, bool, int, float)) and isinstance(y, (Array, bool, int, float)):
            given = Floats if common_kind(x, y) is Floats else Ints
            return with_values(s, _combined(function, given, Flags, x, y, count))
        are_texts = _holds(x, str) and _holds(y, str)
        if (
            are_texts
            or (_holds(x, date) and _holds(y, date))
            or (_holds(x, bool) and _holds(y, bool))
        ):
            return with_values(s, _objects_compared(function, x, y, count))
        return p.refuse("a comparison of a Series with another type", "Compare like with like.")


_comparison(elementwise.not_equal, "ne")
for _name in ("eq", "lt", "le", "gt", "ge"):
    _comparison(getattr(operator, _name), _name)


@method("between")
def between(s: Any, /, left: Any, right: Any) -> Any:
    return operator.and_(operator.ge(s, left), operator.le(s, right))


@inline
def checked_length(s: Any, values: Any) -> Any:
    """The Series of what a ufunc has made of its values."""
    return with_values(s, _operand(s, values))


def _unary(function: Any, *names: str) -> None:
    @method(*names)
    def applied(s: Series, /) -> Any:
        return with_values(s, function(numbers_of(s)))


_unary(np.abs, "__abs__", "abs")
_unary(np.negative, "__neg__")
_unary(operator.invert, "__invert__")


@method("round", "__round__")
def rounded(s: Series, /, decimals: int = 0) -> Any:
    return with_values(s, np.round(numbers_of(s), decimals))


def _tested(test: Any, values: Any, given: Any) -> Any:
    made = arrays.new(Flags, size(values))
    for place in range(size(values)):
        put(made, place, test(get(values, place), given))
    return made


@inline
def _is_missing_if(x: Any, wanted: bool) -> bool:
    return is_missing(x) == wanted


@inline
def missing_in(values: Any, wanted: bool) -> Any:
    return _tested(_is_missing_if, values, wanted)


@method("isna", "isnull")
def missing(s: Series, /) -> Any:
    return with_values(s, missing_in(values_of(s), True))


@method("notna", "notnull")
def present(s: Series, /) -> Any:
    return with_values(s, missing_in(values_of(s), False))


@inline
def _is_among(x: Any, wanted: Any) -> bool:
    return x is not None and x in wanted


@inline
def _is_usual_for(values: Any, x: Any) -> bool:
    if not isinstance(values, Array):
        return isinstance(x, str)
    is_a_number = isinstance(x, (int, float)) and not isinstance(x, bool)
    return is_a_number and not isinstance(values, Flags) and -(2**53) < x < 2**53


@method("isin")
def among(s: Series, /, values: list[Any] | tuple[Any, ...] | SetLike) -> Any:
    """pandas finds a missing value among them, and may compare a large integer as a float."""
    own = values_of(s)
    if not all(_is_usual_for(own, x) for x in values):
        raise p.HandOver("isin was given a missing value, or one of another type")
    return with_values(s, _tested(_is_among, own, values))


def _replaced(values: Any, keeps: Any, other: Any) -> Any:
    if not isinstance(values, Array):
        return [values[place] if at(keeps, place) else other for place in range(len(values))]
    made = arrays.new(storage.own_kind(values), size(values))
    for place in range(size(values)):
        if at(keeps, place):
            put(made, place, at(values, place))
        else:
            put(made, place, within(storage.own_kind(values), at(other, place)))
    return made


@inline
def fitting(s: Any, other: Any) -> Any:
    """What takes the place of some values. With another dtype, the data would decide theirs."""
    values, x = values_of(s), _operand(_leading(s, other), other)
    if isinstance(values, Floats) and isinstance(x, (Floats, float)):
        return x
    if isinstance(values, Floats) and isinstance(x, int) and not isinstance(x, bool):
        if not -(2**53) <= x <= 2**53:
            raise p.HandOver("a float took the place of a huge integer")
        return x
    are_numbers = isinstance(values, Array) and isinstance(x, (Array, bool, int))
    if are_numbers and kind_of(values) is kind_of(x):
        return x
    if isinstance(values, list) and isinstance(x, str) and p.may_hold(values, (str,)):
        return x
    return p.refuse("a value of another dtype than its Series has", "Use astype(float) first.")


@method("fillna")
def filled(s: Series, /, value: Number | str | Series) -> Any:
    values = values_of(s)
    if isinstance(values, Array) and not isinstance(values, Floats) and not isinstance(value, str):
        return s
    other = fitting(s, value)
    if not isinstance(values, Array):
        return with_values(s, [other if x is None else x for x in values])
    return with_values(s, _replaced(values, missing_in(values, False), other))


@method("where")
def where(s: Series, /, cond: Series | ndarray, other: Number | str | Series = nan) -> Any:
    return with_values(s, _replaced(values_of(s), selecting.flags_of(s, cond), fitting(s, other)))


@method("mask")
def mask(s: Series, /, cond: Series | ndarray, other: Number | str | Series = nan) -> Any:
    return where(s, ~selecting.flags_of(s, cond), other)


def _clipped(values: Any, lower: Any, upper: Any) -> Any:
    if is_missing(lower or 0) or is_missing(upper or 0):
        raise p.HandOver("clip was given NaN")
    if lower is not None and upper is not None and lower > upper:
        raise p.HandOver("clip was given its bounds the wrong way round")
    made = arrays.new(storage.own_kind(values), size(values))
    for place in range(size(values)):
        x = at(values, place)
        x = lower if lower is not None and x < lower else x
        x = upper if upper is not None and x > upper else x
        put(made, place, within(storage.own_kind(values), x))
    return made


@inline
def _bound(s: Any, x: Any) -> Any:
    return None if x is None else as_kind(kind_of(numbers_of(s)), fitting(s, x))


@method("clip")
def clip(s: Series, /, lower: Number | None = None, upper: Number | None = None) -> Any:
    return with_values(s, _clipped(numbers_of(s), _bound(s, lower), _bound(s, upper)))


@inline
def _as_text(x: Any) -> Any:
    return None if workers().is_pandas_3 and is_missing(x) else str(x)


@method("astype")
def as_type(s: Series, /, dtype: Any) -> Any:
    if dtype is str if not isinstance(dtype, str) else dtype == "str":
        return with_values(s, [_as_text(x) for x in selecting.each(s)])
    return with_values(s, sequences.array(numbers_of(s), dtype))


@inline
def inferred(items: list[Any]) -> Any:
    """The values that pandas makes of a list."""
    if not items:
        raise p.HandOver("pandas chose a dtype for no values")
    if not p.may_hold(items, (str,)):
        return arrays.operand(items)
    texts = [x for x in items if isinstance(x, str)]
    if len(texts) < len(items):
        raise p.HandOver("a Series was made of both strings and other values")
    return texts


@method("apply", "map")
def mapped(s: Series, function: Callback, /) -> Any:
    if isinstance(function, np.ufunc):
        return p.refuse("a ufunc that is applied to each value", "Call it on the Series.")
    return with_values(s, inferred([function(x) for x in selecting.each(s)]))
