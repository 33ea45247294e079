"""Between a Decimal and an int or a float."""

from __future__ import annotations

import math
from decimal import Decimal
from typing import Any

from twinudf.compiler.library import arithmetic, float_digits
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals import big_integers, rounding, storage
from twinudf.compiler.library.decimals.storage import WIDE, coefficient_of, exponent_of, is_negative
from twinudf.compiler.library.float_digits import ZERO
from twinudf.compiler.library.registry import implements, inline


@implements(Decimal)
@inline
def of_whole(value: Decimal | int = 0) -> Any:
    return storage.operand(value)


@implements(Decimal)
def of_float(value: float) -> Any:
    if not arithmetic.is_finite(value):
        raise p.HandOver(storage.NOT_FINITE)
    digits, point = float_digits.exactly(abs(value))
    exponent = point - p.size(digits)
    digits = big_integers.shifted(digits, max(exponent, 0))
    return storage.made(p.to_bits(value) < 0, digits, min(exponent, 0))


@implements(float)
def to_float(x: Decimal, /) -> float:
    coefficient, exponent = coefficient_of(x), exponent_of(x)
    if 0 <= coefficient <= arithmetic.EXACT and -storage.NARROW_DIGITS <= exponent <= 0:
        size = p.to_float(coefficient) / p.to_float(storage.ten_to(-exponent))
    else:
        digits = storage.digits_of(x)
        size = float_digits.to_float(digits, p.size(digits) + exponent)
    return -size if is_negative(x) else size


def _to_int(x: Any, mode: int) -> int:
    whole = rounding.rescaled(x, 0, mode)
    size: int = coefficient_of(whole)
    if size == WIDE:
        size = 0
        for byte in storage.digits_of(whole):
            size = p.checked_add(p.checked_mul(size, 10), byte - ZERO)
    return -size if is_negative(x) else size


@implements(int, math.trunc)
@inline
def truncated(x: Decimal, /) -> int:
    return _to_int(x, rounding.DOWN)


@implements(round)
@inline
def nearest(number: Decimal, ndigits: None = None) -> int:
    return _to_int(number, rounding.HALF_EVEN)


@implements(math.floor)
@inline
def floor(x: Decimal, /) -> int:
    return _to_int(x, rounding.FLOOR)


@implements(math.ceil)
@inline
def ceil(x: Decimal, /) -> int:
    return _to_int(x, rounding.CEILING)


def _by_way_of_a_float(function: Any) -> None:
    @implements(function)
    @inline
    def converted(x: Decimal, /) -> Any:
        return function(to_float(x))


for _name in ("exp", "fabs", "isfinite", "isinf", "isnan", "log", "log10", "radians", "sqrt"):
    _by_way_of_a_float(getattr(math, _name))
