"""The operators and the ufuncs, on scalars and arrays alike.

Where NumPy would warn, or wrap an integer round, the row is handed over.
"""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from twinudf.compiler.library import arithmetic, float_digits
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arithmetic import is_finite
from twinudf.compiler.library.arrays import sequences, storage
from twinudf.compiler.library.arrays.storage import (
    Array,
    Flags,
    Floats,
    Ints,
    as_kind,
    at,
    common_kind,
    kind_of,
    length,
    operand,
    put,
)
from twinudf.compiler.library.hints import ArrayLike, Number, NumpyScalar, ndarray
from twinudf.compiler.library.registry import implements, inline

WARNS = "NumPy would warn, as of a division by zero"
ZEROS = "NumPy chose between 0.0 and -0.0, which depends on the processor"


@inline
def _checked(found: Any, x: Any, y: Any) -> Any:
    """Only NaN may come of NaN, and anything but NaN of an infinity."""
    if not isinstance(found, float) or is_finite(found) or x != x or y != y:
        return found
    if found != found or (is_finite(float(x)) and is_finite(float(y))):
        raise p.HandOver(WARNS)
    return found


@inline
def _count(a: Any, b: Any) -> int:
    if not isinstance(a, Array) or not isinstance(b, Array):
        return length(a if isinstance(a, Array) else b)
    if length(a) != length(b) and length(a) != 1 and length(b) != 1:
        raise ValueError
    return length(b) if length(a) == 1 else length(a)


@inline
def _broadcast(x: Any, index: int) -> Any:
    return at(x, 0 if isinstance(x, Array) and length(x) == 1 else index)


def apply(function: Any, given: Any, result: Any, a: Any, b: Any) -> Any:
    """`function` takes two numbers of the kind `given`, and gives one of the kind `result`."""
    if not isinstance(a, Array) and not isinstance(b, Array):
        x, y = as_kind(given, at(a, 0)), as_kind(given, at(b, 0))
        return storage.scalar(_checked(function(x, y), x, y))
    made = storage.new(result, _count(a, b))
    for index in range(length(made)):
        x, y = as_kind(given, _broadcast(a, index)), as_kind(given, _broadcast(b, index))
        put(made, index, _checked(function(x, y), x, y))
    return made


@inline
def _arithmetic(function: Any, a: Any, b: Any) -> Any:
    if common_kind(a, b) is Flags:
        return p.refuse("arithmetic on two of NumPy's bools", "Use & and |, or astype(int).")
    return apply(function, common_kind(a, b), common_kind(a, b), a, b)


@inline
def _of_numbers(function: Any, a: Any, b: Any) -> Any:
    if kind_of(a) is Flags:  # NumPy may give an int8
        return p.refuse("a power of NumPy's bools", "Use astype(int).")
    return _arithmetic(function, a, b)


@inline
def _in_floats(function: Any, a: Any, b: Any) -> Any:
    if common_kind(a, b) is Flags:  # NumPy may give a float16
        return p.refuse("arithmetic on NumPy's bools", "Use astype(float).")
    return apply(function, Floats, Floats, a, b)


@inline
def _test(function: Any, a: Any, b: Any) -> Any:
    return apply(function, Floats if common_kind(a, b) is Floats else Ints, Flags, a, b)


@inline
def _logic(function: Any, a: Any, b: Any) -> Any:
    if common_kind(a, b) is not Flags:
        return p.refuse("a bitwise operator on NumPy's numbers", "Wrap each in int(...).")
    return apply(function, Flags, Flags, a, b)


def true_divide(x: float, y: float) -> float:
    return x / y


def floor_quotient(x: Any, y: Any) -> Any:
    if y == 0 or not is_finite(float(x)) or not is_finite(float(y)):
        raise p.HandOver(WARNS)
    return operator.floordiv(x, y)


def floor_remainder(x: Any, y: Any) -> Any:
    if y == 0 or not is_finite(float(x)) or not is_finite(float(y)):
        raise p.HandOver(WARNS)
    return operator.mod(x, y)


def raised_to(x: Any, y: Any) -> Any:
    if isinstance(x, int):
        if y < 0:
            raise p.HandOver("NumPy raised an integer to a negative power")
        return arithmetic.whole_power(x, y)
    if y == 2:
        return x * x
    if not is_finite(x) or not is_finite(y) or (y == 0.5 and p.to_bits(x) < 0):
        raise p.HandOver(WARNS)
    return p.c_sqrt(x) if y == 0.5 else p.c_pow(x, y)


@inline
def check_zeros(x: Any, y: Any) -> None:
    if isinstance(x, float) and x == y and p.to_bits(x) != p.to_bits(y):
        raise p.HandOver(ZEROS)


def larger(x: Any, y: Any) -> Any:
    check_zeros(x, y)
    return x if x > y or x != x else y


def smaller(x: Any, y: Any) -> Any:
    check_zeros(x, y)
    return x if x < y or x != x else y


def not_equal(x: Any, y: Any) -> Any:
    return x != y


def bitwise_and(x: bool, y: bool) -> bool:
    return x and y


def bitwise_or(x: bool, y: bool) -> bool:
    return x or y


def _binary(rule: Any, function: Any, ufunc: Any, *operators: Any) -> None:
    @inline
    def taken(x: Any) -> Any:
        """An int32 may be compared, since its width cannot show there."""
        return x if rule is _test and isinstance(x, np.int32) else operand(x)

    @implements(ufunc)
    @inline
    def of_any(a: Number | ArrayLike, b: Number | ArrayLike, /) -> Any:
        return rule(function, operand(a), operand(b))

    # The second operator works in place on an array, so it is only for a number on its left.
    @implements(*operators[:1])
    @inline
    def of_an_array(a: ndarray, b: Number | ndarray | list[Any] | tuple[Any, ...], /) -> Any:
        return rule(function, operand(a), operand(b))

    @implements(*operators[:1])
    @inline
    def of_a_list(a: list[Any] | tuple[Any, ...], b: ndarray, /) -> Any:
        return rule(function, operand(a), operand(b))

    @implements(*operators)
    @inline
    def of_a_scalar(a: NumpyScalar, b: Number | ndarray, /) -> Any:
        return rule(function, taken(a), taken(b))

    @implements(*operators)
    @inline
    def of_a_number(a: Number, b: NumpyScalar | ndarray, /) -> Any:
        return rule(function, taken(a), taken(b))


_binary(_arithmetic, operator.add, np.add, operator.add, operator.iadd)
_binary(_arithmetic, operator.sub, np.subtract, operator.sub, operator.isub)
_binary(_arithmetic, operator.mul, np.multiply, operator.mul, operator.imul)
_binary(_in_floats, true_divide, np.divide, operator.truediv, operator.itruediv)
_binary(_arithmetic, floor_quotient, np.floor_divide, operator.floordiv, operator.ifloordiv)
_binary(_arithmetic, floor_remainder, np.mod, operator.mod, operator.imod)
_binary(_of_numbers, raised_to, np.power, operator.pow, operator.ipow)
_binary(_arithmetic, larger, np.maximum)
_binary(_arithmetic, smaller, np.minimum)
_binary(_in_floats, math.atan2, np.arctan2)
_binary(_in_floats, p.c_hypot, np.hypot)
_binary(_test, operator.eq, np.equal, operator.eq)
_binary(_test, not_equal, np.not_equal, operator.ne)
_binary(_test, operator.lt, np.less, operator.lt)
_binary(_test, operator.le, np.less_equal, operator.le)
_binary(_test, operator.gt, np.greater, operator.gt)
_binary(_test, operator.ge, np.greater_equal, operator.ge)
_binary(_logic, bitwise_and, np.logical_and, operator.and_, operator.iand)
_binary(_logic, bitwise_or, np.logical_or, operator.or_, operator.ior)


def _unary(rule: Any, function: Any, ufunc: Any, *operators: Any) -> None:
    @inline
    def of_the_first(x: Any, _: Any) -> Any:
        return function(x)

    @implements(ufunc)
    @inline
    def of_any(a: Number | ArrayLike, /) -> Any:
        return rule(of_the_first, operand(a), False)

    @implements(*operators)
    @inline
    def of_numpys(a: NumpyScalar | ndarray, /) -> Any:
        return rule(of_the_first, operand(a), False)


def _or_handed_over(function: Any) -> Any:
    def result(x: float) -> Any:
        try:
            return function(x)
        except (ValueError, OverflowError):
            raise p.HandOver(WARNS) from None

    return result


def _square(x: Any) -> Any:
    return operator.mul(x, x)


def _sign(x: Any) -> Any:
    sign = (x > 0) - (x < 0)
    return (float(sign) if x == x else x) if isinstance(x, float) else sign


def _negative(x: Any) -> Any:
    return -x if isinstance(x, float) else operator.neg(x)


def _opposite(x: bool) -> bool:
    return not x


def _ceiling(x: float) -> float:
    return -p.c_floor(-x)


@inline
def _of_floats_only(function: Any, a: Any, b: Any) -> Any:
    if kind_of(a) is not Floats:  # NumPy's versions disagree on the dtype
        return p.refuse("NumPy's floor or ceil of integers", "Leave it out.")
    return apply(function, Floats, Floats, a, b)


_unary(_arithmetic, abs, np.abs, abs)
_unary(_arithmetic, _negative, np.negative, operator.neg)
_unary(_arithmetic, _square, np.square)
_unary(_arithmetic, _sign, np.sign)
_unary(_logic, _opposite, np.logical_not, operator.invert)
_unary(_of_floats_only, p.c_floor, np.floor)
_unary(_of_floats_only, _ceiling, np.ceil)
_unary(_in_floats, p.c_rint, np.rint)
for _name in ("isnan", "isinf", "isfinite"):
    _unary(_test, getattr(math, _name), getattr(np, _name))
for _name in ("sqrt", "exp", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "tanh"):
    _unary(_in_floats, _or_handed_over(getattr(math, _name)), getattr(np, _name))
for _name in ("sin", "cos", "tan"):
    _unary(_in_floats, _or_handed_over(getattr(math, f"a{_name}")), getattr(np, f"arc{_name}"))
for _name in ("radians", "deg2rad"):
    _unary(_in_floats, math.radians, getattr(np, _name))
for _name in ("degrees", "rad2deg"):
    _unary(_in_floats, math.degrees, getattr(np, _name))


def _rounded(x: float, places: float) -> float:
    """It scales, and so differs from Python's `round`."""
    if not -22 <= places <= 22:
        raise p.HandOver("NumPy rounded to over 22 places")
    scale = float_digits.ten_to(p.to_int(abs(places)))
    return p.c_rint(x * scale) / scale if places >= 0 else p.c_rint(x / scale) * scale


@implements(np.round, np.around, np.ndarray.round, np.float64.round)
@inline
def rounded(a: Number | ArrayLike, decimals: int = 0) -> Any:
    given = operand(a)
    if kind_of(given) is Floats:
        return apply(_rounded, Floats, Floats, given, decimals)
    if decimals < 0 or kind_of(given) is Flags:
        raise p.HandOver("NumPy rounded integers to tens, or bools")
    return given if isinstance(given, Array) else storage.scalar(at(given, 0))


@implements(round)
@inline
def rounded_scalar(number: NumpyScalar, ndigits: int) -> Any:
    return rounded(number, ndigits)


@implements(np.clip, np.ndarray.clip)
@inline
def clip(a: Number | ArrayLike, a_min: Number | None, a_max: Number | None) -> Any:
    if a_min is None and a_max is None:
        raise p.HandOver("NumPy's clip was given no bounds")
    raised = operand(a) if a_min is None else _arithmetic(larger, operand(a), operand(a_min))
    return raised if a_max is None else _arithmetic(smaller, raised, operand(a_max))


@implements(np.where, np.nonzero)
@inline
def places_where(condition: ArrayLike, /) -> Any:
    return (sequences.nonzero(operand(condition)),)


@implements(np.where)
@inline
def where(condition: ArrayLike, a: Number | ArrayLike, b: Number | ArrayLike, /) -> Any:
    return _where(operand(condition), operand(a), operand(b))


def _where(tests: Any, a: Any, b: Any) -> Any:
    if _count(tests, a) != length(tests) or _count(tests, b) != length(tests):
        raise p.HandOver("NumPy's where was given one condition for several items")
    made = storage.new(common_kind(a, b), length(tests))
    for index in range(length(made)):
        if at(tests, index):
            put(made, index, _broadcast(a, index))
        else:
            put(made, index, _broadcast(b, index))
    return made
