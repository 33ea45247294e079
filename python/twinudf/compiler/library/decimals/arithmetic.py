"""The operators. Each works out the exact answer, and rounds it once."""

from __future__ import annotations

import operator
from decimal import Decimal, DivisionByZero, InvalidOperation
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals import big_integers, conversion, storage
from twinudf.compiler.library.decimals.rounding import in_context, rounded
from twinudf.compiler.library.decimals.storage import (
    NARROW,
    PRECISION,
    WIDE,
    coefficient_of,
    exponent_of,
    is_negative,
    operand,
)
from twinudf.compiler.library.float_digits import ZERO
from twinudf.compiler.library.registry import implements, inline

_LARGEST_POWER = 100_000


def add(a: Any, b: Any) -> Any:
    exponent = min(exponent_of(a), exponent_of(b))
    x, y = storage.coefficient_at(a, exponent), storage.coefficient_at(b, exponent)
    if x == WIDE or y == WIDE or x + y >= NARROW:
        return _add_wide(a, b, exponent)
    if is_negative(a) == is_negative(b):
        return storage.narrow(is_negative(a), x + y, exponent)
    return storage.narrow(x != y and is_negative(a) == (x > y), x - y if x > y else y - x, exponent)


def _add_wide(a: Any, b: Any, exponent: int) -> Any:
    x, y = storage.digits_at(a, exponent), storage.digits_at(b, exponent)
    if is_negative(a) == is_negative(b):
        return rounded(is_negative(a), big_integers.add(x, y, 1), exponent, PRECISION)
    order = big_integers.order(x, y)
    gap = big_integers.add(x, y, -1) if order > 0 else big_integers.add(y, x, -1)
    return rounded(order != 0 and is_negative(a) == (order > 0), gap, exponent, PRECISION)


@inline
def subtract(a: Any, b: Any) -> Any:
    return add(a, copy_negate(b))


def multiply(a: Any, b: Any, precision: int = PRECISION) -> Any:
    negative, exponent = is_negative(a) != is_negative(b), exponent_of(a) + exponent_of(b)
    x, y = coefficient_of(a), coefficient_of(b)
    if x != WIDE and y != WIDE and p.high_product(x, y) == 0 and 0 <= p.wrapping_mul(x, y) < NARROW:
        return storage.narrow(negative, x * y, exponent)
    digits = big_integers.multiply(storage.digits_of(a), storage.digits_of(b))
    return rounded(negative, digits, exponent, precision)


@inline
def _check_divisor(a: Any, b: Any) -> None:
    if is_zero(b):
        if is_zero(a):
            raise InvalidOperation
        raise DivisionByZero


def divide(a: Any, b: Any, precision: int = PRECISION) -> Any:
    """An exact quotient has the exponent nearest to the difference of the two."""
    _check_divisor(a, b)
    negative, ideal = is_negative(a) != is_negative(b), exponent_of(a) - exponent_of(b)
    x, y = coefficient_of(a), coefficient_of(b)
    if x != WIDE and y != WIDE:
        exponent = ideal
        while x % y != 0 and x < NARROW // 10:
            x, exponent = 10 * x, exponent - 1
        if x % y == 0:
            return storage.narrow(negative, x // y, exponent)
    return _divide_wide(negative, storage.digits_of(a), storage.digits_of(b), ideal, precision)


def _divide_wide(negative: bool, x: bytes, y: bytes, ideal: int, precision: int) -> Any:
    zeros = max(precision + p.size(y) - p.size(x) + 1, 0) if x else 0
    digits, rest = big_integers.divide(big_integers.shifted(x, zeros), y)
    if rest:  # one more digit keeps it from looking like a tie
        return rounded(negative, digits + b"1", ideal - zeros - 1, precision)
    while zeros > 0 and digits[p.size(digits) - 1] == ZERO:
        digits, zeros = p.view(digits, 0, p.size(digits) - 1), zeros - 1
    return rounded(negative, digits, ideal - zeros, precision)


def divide_whole(a: Any, b: Any) -> tuple[Any, Any]:
    """It truncates, unlike an int's."""
    if is_zero(b):
        raise InvalidOperation
    negative, exponent = is_negative(a) != is_negative(b), min(exponent_of(a), exponent_of(b))
    x, y = storage.coefficient_at(a, exponent), storage.coefficient_at(b, exponent)
    if x != WIDE and y != WIDE:
        return storage.narrow(negative, x // y, 0), storage.narrow(is_negative(a), x % y, exponent)
    whole, rest = big_integers.divide(
        storage.digits_at(a, exponent), storage.digits_at(b, exponent)
    )
    if p.size(whole) > PRECISION:
        raise InvalidOperation
    return storage.made(negative, whole, 0), rounded(is_negative(a), rest, exponent, PRECISION)


@inline
def _quotient(a: Any, b: Any) -> Any:
    _check_divisor(a, b)
    return divide_whole(a, b)[0]


@inline
def _remainder(a: Any, b: Any) -> Any:
    return divide_whole(a, b)[1]


@inline
def _both(a: Any, b: Any) -> Any:
    if is_zero(b):
        raise p.HandOver("divmod of a Decimal by zero")
    return divide_whole(a, b)


def power(a: Any, b: Any) -> Any:
    """As libmpdec, whose answer is not always the nearest: it squares with a few more digits."""
    n = conversion.truncated(b)
    if order(b, storage.of_int(n)) != 0 or not -_LARGEST_POWER < n < _LARGEST_POWER:
        raise p.HandOver("a Decimal has a power that is large, or not whole")
    if is_zero(a) and n > 0:
        return storage.narrow(is_negative(a) and n & 1 == 1, 0, 0)
    if is_zero(a):
        raise p.HandOver("a Decimal of zero has a power that is not positive")
    if n == 0:
        return storage.of_int(1)
    times, base = abs(n), a
    precision = PRECISION + p.size(big_integers.of_int(n)) + 2 + (n < 0)
    if n < 0:
        base = divide(storage.of_int(1), a, precision)
    found = base
    for bit in range(times.bit_length() - 2, -1, -1):
        found = multiply(found, found, precision)
        if times >> bit & 1 == 1:
            found = multiply(found, base, precision)
    return in_context(found)


def order(a: Any, b: Any) -> int:
    """It has the sign of a - b."""
    if is_negative(a) != is_negative(b):
        return 0 if is_zero(a) and is_zero(b) else -1 if is_negative(a) else 1
    exponent = min(exponent_of(a), exponent_of(b))
    x, y = storage.coefficient_at(a, exponent), storage.coefficient_at(b, exponent)
    gap = x - y
    if x == WIDE or y == WIDE:
        gap = big_integers.order(storage.digits_at(a, exponent), storage.digits_at(b, exponent))
    return -gap if is_negative(a) else gap


def _order_with_a_float(a: Any, x: float) -> int:
    """Rounding keeps the order of numbers, so only a tie needs the float's digits."""
    nearest = conversion.to_float(a)
    return -1 if nearest < x else 1 if nearest > x else order(a, conversion.of_float(x))


def _operator(function: Any, *targets: Any) -> None:
    @implements(*targets)
    @inline
    def of_the_first(a: Decimal, b: Decimal | int, /) -> Any:
        return function(a, operand(b))

    @implements(*targets)
    @inline
    def of_the_second(a: int, b: Decimal, /) -> Any:
        return function(operand(a), b)


_operator(add, operator.add, operator.iadd)
_operator(subtract, operator.sub, operator.isub)
_operator(multiply, operator.mul, operator.imul)
_operator(divide, operator.truediv, operator.itruediv)
_operator(_quotient, operator.floordiv, operator.ifloordiv)
_operator(_remainder, operator.mod, operator.imod)
_operator(_both, divmod)
_operator(power, operator.pow, operator.ipow, pow)


@inline
def _order_with(a: Any, b: Any) -> int:
    return _order_with_a_float(a, b) if isinstance(b, float) else order(a, operand(b))


def _comparison(compare: Any) -> None:
    @implements(compare)
    @inline
    def of_the_first(a: Decimal, b: Decimal | int | float, /) -> Any:
        return compare(_order_with(a, b), 0)

    @implements(compare)
    @inline
    def of_the_second(a: int | float, b: Decimal, /) -> Any:
        return compare(0, _order_with(b, a))


for _compare in (operator.eq, operator.lt, operator.le, operator.gt, operator.ge):
    _comparison(_compare)


@implements(Decimal.is_zero)
@inline
def is_zero(x: Decimal, /) -> Any:
    return coefficient_of(x) == 0


@implements(Decimal.is_signed)
@inline
def is_signed(x: Decimal, /) -> Any:
    return is_negative(x)


@implements(Decimal.is_finite)
@inline
def is_finite(x: Decimal, /) -> bool:
    return True


@implements(Decimal.is_nan, Decimal.is_infinite)
@inline
def is_special(x: Decimal, /) -> bool:
    return False


@implements(Decimal.copy_negate)
@inline
def copy_negate(x: Decimal, /) -> Any:
    return storage.with_sign(x, not is_negative(x))


@implements(Decimal.copy_abs)
@inline
def copy_abs(x: Decimal, /) -> Any:
    return storage.with_sign(x, False)


@implements(abs)
def magnitude(x: Decimal, /) -> Any:
    return in_context(copy_abs(x))


@implements(operator.pos)
def plus(x: Decimal, /) -> Any:
    return in_context(storage.with_sign(x, is_negative(x) and not is_zero(x)))


@implements(operator.neg)
def minus(x: Decimal, /) -> Any:
    return plus(copy_negate(x))


@implements(Decimal.scaleb)
def scaleb(x: Decimal, /, other: int) -> Any:
    if not -storage.MOST_DIGITS <= other <= storage.MOST_DIGITS:
        raise p.HandOver(storage.TOO_LONG)
    return rounded(is_negative(x), storage.digits_of(x), exponent_of(x) + other, PRECISION)
