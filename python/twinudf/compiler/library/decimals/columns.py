"""Between a Decimal and a column's value, which is an integer of up to 128 bits and a scale."""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals import big_integers, rounding, storage
from twinudf.compiler.library.decimals.storage import (
    NARROW_DIGITS,
    WIDE,
    coefficient_of,
    is_negative,
)
from twinudf.compiler.library.float_digits import ZERO
from twinudf.compiler.library.registry import inline

_HALF = 2**32 - 1
_MOST_DIGITS = 39
_MOST_PLAIN_ZEROS = 6


@inline
def _negated(low: int, high: int) -> tuple[int, int]:
    return p.wrapping_sub(0, low), ~high + (low == 0)


@inline
def of_unscaled(number: int, scale: int) -> Any:
    return storage.narrow(number < 0, -number if number < 0 else number, -scale)


def of_words(low: int, high: int, scale: int) -> Any:
    negative, digits = high < 0, p.buffer(_MOST_DIGITS)
    if negative:
        low, high = _negated(low, high)
    middle, low, at = low >> 32 & _HALF, low & _HALF, _MOST_DIGITS
    while high | middle | low != 0:
        middle |= high % 10 << 32
        low |= middle % 10 << 32
        at -= 1
        p.store(digits, at, ZERO + low % 10)
        high, middle, low = high // 10, middle // 10, low // 10
    return storage.made(negative, p.view(digits, at, _MOST_DIGITS), -scale)


@inline
def as_pickled(x: Any, scale: int) -> Any:
    """Spark pickles it in engineering notation, so that Python reads 1E-7 as 100E-9."""
    coefficient = coefficient_of(x)
    if scale <= _MOST_PLAIN_ZEROS or not 0 < coefficient < 100:
        return x
    size = 1 if coefficient < 10 else 2
    adjusted = size - 1 - scale
    zeros = max(p.floor_mod(adjusted, 3) + 1 - size, 0) if adjusted < -_MOST_PLAIN_ZEROS else 0
    return storage.narrow(is_negative(x), coefficient * storage.ten_to(zeros), -scale - zeros)


@inline
def to_words(x: Any, precision: int, scale: int, is_arrow: bool) -> tuple[int, int]:
    """With Arrow, Python rounds a result to its scale. Otherwise Java does, and in another way."""
    x = rounding.rescaled(x, -scale, rounding.HALF_EVEN if is_arrow else rounding.HALF_UP)
    number: int = coefficient_of(x)
    if number == WIDE and precision > NARROW_DIGITS and p.size(storage.digits_of(x)) <= precision:
        return _wide_words(is_negative(x), storage.digits_of(x))
    if number == WIDE or (precision < NARROW_DIGITS and number >= storage.ten_to(precision)):
        raise p.HandOver("the result does not fit its type")
    number = -number if is_negative(x) else number
    return number, number >> 63


def _wide_words(negative: bool, digits: bytes) -> tuple[int, int]:
    high = middle = low = 0
    for place in range(p.size(digits) - 1, -1, -1):
        low = 10 * low + big_integers.digit(digits, place)
        middle = 10 * middle + (low >> 32)
        high, middle, low = 10 * high + (middle >> 32), middle & _HALF, low & _HALF
    low |= p.wrapping_shl(middle, 32)
    return _negated(low, high) if negative else (low, high)
