"""Checked integers, and Python's division and powers."""

from __future__ import annotations

import operator
from math import inf
from typing import Any

from twinudf.compiler.ir import causes
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import Real
from twinudf.compiler.library.registry import implements, inline

LEAST = -(2**63)
EXACT = 2**53
"""Floats hold every integer up to this."""
TOO_LARGE = causes.WIDE_INTEGER.text


@implements(operator.add, operator.iadd)
@inline
def add(a: int, b: int, /) -> int:
    return p.checked_add(a, b)


@implements(operator.sub, operator.isub)
@inline
def subtract(a: int, b: int, /) -> int:
    return p.checked_sub(a, b)


@implements(operator.mul, operator.imul)
@inline
def multiply(a: int, b: int, /) -> int:
    return p.checked_mul(a, b)


@implements(operator.add)
@inline
def add_floats(x: Real, y: Real, /) -> float:
    return x + y


@implements(operator.sub)
@inline
def subtract_floats(x: Real, y: Real, /) -> float:
    return x - y


@implements(operator.mul)
@inline
def multiply_floats(x: Real, y: Real, /) -> float:
    return x * y


@implements(operator.neg)
@inline
def negate(a: int, /) -> int:
    return subtract(0, a)


@implements(operator.pos, int, round, operator.index)
@inline
def itself(a: int, /) -> int:
    return a


@implements(operator.invert)
@inline
def invert(a: int, /) -> int:
    return ~a


@implements(abs)
def magnitude(a: int, /) -> int:
    return negate(a) if a < 0 else a


@implements(abs)
@inline
def float_magnitude(x: float, /) -> float:
    return p.c_fabs(x)


@implements(operator.floordiv, operator.ifloordiv)
def floor_divide(a: int, b: int, /) -> int:
    if b == 0:
        raise ZeroDivisionError
    if b == -1:
        return negate(a)
    return a // b - 1 if a % b != 0 and a ^ b < 0 else a // b


@implements(operator.mod, operator.imod)
@inline
def modulo(a: int, b: int, /) -> int:
    if b == 0:
        raise ZeroDivisionError
    return p.floor_mod(a, b)


@implements(divmod)
@inline
def divide_whole(a: int, b: int, /) -> tuple[int, int]:
    return floor_divide(a, b), modulo(a, b)


@implements(operator.truediv, operator.itruediv)
def divide(a: int, b: int, /) -> float:
    if b == 0:
        raise ZeroDivisionError
    if a == 0 or b == LEAST or ((-EXACT <= a <= EXACT or a == LEAST) and -EXACT <= b <= EXACT):
        return p.to_float(a) / p.to_float(b)
    size = _long_division(2**62, abs(b)) * 2.0 if a == LEAST else _long_division(abs(a), abs(b))
    return -size if a ^ b < 0 else size


def _long_division(a: int, b: int) -> float:
    """To 56 bits, of which the last says whether anything remains, so that it rounds only once."""
    quotient, rest, scale = a // b, a % b, 1.0
    while quotient < 4 * EXACT:
        bit = rest >= b - rest
        rest = rest - (b - rest) if bit else rest + rest
        quotient, scale = 2 * quotient + bit, scale * 0.5
    return p.to_float(quotient | (rest != 0)) * scale


@implements(operator.truediv, operator.itruediv)
def divide_floats(x: Real, y: Real, /) -> float:
    if y == 0:
        raise ZeroDivisionError
    return x / y


@implements(operator.mod, operator.imod)
def float_modulo(x: Real, y: Real, /) -> float:
    if y == 0:
        raise ZeroDivisionError
    rest = p.c_fmod(x, y)
    if rest == 0:
        return p.c_copysign(0.0, y)
    return rest + y if (rest < 0) != (y < 0) else rest


@implements(operator.floordiv, operator.ifloordiv)
def float_floor_divide(x: Real, y: Real, /) -> float:
    if y == 0:
        raise ZeroDivisionError
    rest = p.c_fmod(x, y)
    nearly_whole = (x - rest) / y
    if rest != 0 and (rest < 0) != (y < 0):
        nearly_whole -= 1.0
    if nearly_whole == 0:
        return p.c_copysign(0.0, x / y)
    whole = p.c_floor(nearly_whole)
    return whole + 1.0 if nearly_whole - whole > 0.5 else whole


@implements(divmod)
def float_divide_whole(x: Real, y: Real, /) -> tuple[float, float]:
    if y == 0:
        raise ZeroDivisionError
    return float_floor_divide(x, y), float_modulo(x, y)


@implements(operator.pow, operator.ipow, pow)
@inline
def power(a: int, b: int, /) -> int | float:
    return whole_power(a, b) if b >= 0 else float_power(p.to_float(a), p.to_float(b))


def whole_power(a: int, b: int) -> int:
    result = 1
    while True:
        if b & 1:
            result = multiply(result, a)
        b >>= 1
        if b == 0:
            return result
        a = multiply(a, a)


@implements(operator.pow, operator.ipow, pow)
@inline
def real_power(x: Real, y: Real, /) -> float:
    return square(x) if p.is_known(y) and y == 2 else float_power(x, y)


def square(x: float) -> float:
    if x * x == inf and p.c_fabs(x) != inf:
        raise OverflowError
    return x * x


def float_power(x: float, y: float) -> float:
    if is_finite(x) and is_finite(y):
        if x == 0 and y < 0:
            raise ZeroDivisionError
        if x < 0 and y != p.c_floor(y):
            raise p.HandOver("a negative number to a fractional power is complex")
    result = plain_power(x, y)
    if p.c_fabs(result) == inf and is_finite(x) and is_finite(y):
        raise OverflowError
    return result


def plain_power(x: float, y: float) -> float:
    """C's pow. The cases that people expect to be exact do not rely on the device's."""
    if x == 1 or (x == -1 and p.c_fabs(y) == inf):
        return 1.0
    if y == 0.5 and x > 0:
        return p.c_sqrt(x)
    if x == p.c_floor(x) and x != 0 and y == p.c_floor(y) and p.c_fabs(y) <= 64:
        product = 1.0
        for _ in range(p.to_int(p.c_fabs(y))):
            product *= x
        if p.c_fabs(product) < EXACT or p.c_fabs(x) == 2 or (x == 10 and product <= 1e22):
            return product if y >= 0 else 1.0 / product
    return p.c_pow(x, y)


@inline
def is_finite(x: float) -> bool:
    return p.c_fabs(x) < inf


@implements(operator.lshift, operator.ilshift)
@inline
def shift_left(a: int, bits: int, /) -> int:
    if bits < 0:
        raise ValueError
    return p.checked_shl(a, bits)


@implements(operator.rshift, operator.irshift)
def shift_right(a: int, bits: int, /) -> int:
    if bits < 0:
        raise ValueError
    return a >> (bits if bits < 63 else 63)


@implements(operator.and_, operator.iand, operator.or_, operator.ior, operator.xor, operator.ixor)
def bitwise(a: int, b: int, /) -> Any:
    return p.refuse("a bitwise operator as a function", "Write the operator.")


@implements(int)
def truncate(x: float, /) -> int:
    if x != x:
        raise ValueError
    if not is_finite(x):
        raise OverflowError
    if not -(2.0**63) <= x < 2.0**63:
        raise p.HandOver(TOO_LARGE)
    return p.to_int(x)


@implements(float)
@inline
def widen(x: Real = 0.0, /) -> float:
    return x


@implements(float.is_integer)
def is_integer(x: float, /) -> bool:
    return is_finite(x) and x == p.c_floor(x)


@implements(int.bit_length)
def bit_length(a: int, /) -> int:
    bits = 0
    while a != 0:
        a, bits = a // 2, bits + 1
    return bits


@implements(int.bit_count)
def bit_count(a: int, /) -> int:
    ones = 0
    while a != 0:
        a, ones = a // 2, ones + (a & 1)
    return ones
