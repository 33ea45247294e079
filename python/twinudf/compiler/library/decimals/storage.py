"""How a Decimal is held: a sign, a coefficient and an exponent.

A coefficient under 10**18 is an int, on which money's usual arithmetic allocates nothing. A longer
one is WIDE there, and has its digits in a part of their own.
"""

from __future__ import annotations

import struct
from decimal import Decimal
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals import big_integers
from twinudf.compiler.library.registry import inline

WIDE = -1
NARROW_DIGITS = 18
NARROW = 10**NARROW_DIGITS
PRECISION = 28
MOST_DIGITS = 400
"""Of a coefficient, and the largest exponent either way. It bounds the work of one operation."""
TOO_LONG = f"a Decimal has over {MOST_DIGITS} digits, or an exponent past that"
NOT_FINITE = "a Decimal is NaN or infinite, or met a float that is"
_TENS = struct.pack("<19q", *(10**n for n in range(NARROW_DIGITS + 1)))


def of_constant(value: object) -> tuple[bool, int, bytes, int] | None:
    """For the compiler: the parts, if this is a Decimal that a row can hold."""
    if type(value) is not Decimal or not value.is_finite():
        return None
    sign, listed, exponent = value.as_tuple()
    if max(len(listed), abs(int(exponent))) > MOST_DIGITS:
        return None
    digits = "".join(map(str, listed)).encode()
    if len(digits) > NARROW_DIGITS:
        return bool(sign), WIDE, digits, int(exponent)
    return bool(sign), int(digits), b"", int(exponent)


@inline
def is_negative(x: Any) -> Any:
    return p.part(x, 0)


@inline
def coefficient_of(x: Any) -> Any:
    return p.part(x, 1)


@inline
def exponent_of(x: Any) -> Any:
    return p.part(x, 3)


def digits_of(x: Any) -> Any:
    return p.part(x, 2) if coefficient_of(x) == WIDE else big_integers.of_int(coefficient_of(x))


@inline
def ten_to(n: int) -> int:
    return p.word64(_TENS, n)


@inline
def narrow(negative: bool, coefficient: int, exponent: int) -> Any:
    if not -MOST_DIGITS <= exponent <= MOST_DIGITS:
        raise p.HandOver(TOO_LONG)
    return p.record(Decimal, negative, coefficient, b"", exponent)


def made(negative: bool, digits: bytes, exponent: int) -> Any:
    if p.size(digits) > MOST_DIGITS or not -MOST_DIGITS <= exponent <= MOST_DIGITS:
        raise p.HandOver(TOO_LONG)
    if p.size(digits) <= NARROW_DIGITS:
        return p.record(Decimal, negative, big_integers.to_int(digits), b"", exponent)
    return p.record(Decimal, negative, WIDE, digits, exponent)


@inline
def with_sign(x: Any, negative: bool) -> Any:
    return p.record(Decimal, negative, coefficient_of(x), p.part(x, 2), exponent_of(x))


def scaled(coefficient: int, zeros: int) -> int:
    """With that many zeros after it, or WIDE."""
    if zeros == 0:
        return coefficient
    if coefficient == WIDE or zeros > NARROW_DIGITS or coefficient >= ten_to(NARROW_DIGITS - zeros):
        return WIDE
    return coefficient * ten_to(zeros)


@inline
def coefficient_at(x: Any, exponent: int) -> int:
    """For an exponent that is no larger than its own."""
    return scaled(coefficient_of(x), exponent_of(x) - exponent)


def digits_at(x: Any, exponent: int) -> bytes:
    return big_integers.shifted(digits_of(x), exponent_of(x) - exponent)


def of_int(number: int) -> Any:
    if -NARROW < number < NARROW:
        return narrow(number < 0, -number if number < 0 else number, 0)
    return made(number < 0, big_integers.of_int(number), 0)


@inline
def operand(x: Any) -> Any:
    """Of a Decimal or an int."""
    return of_int(int(x)) if isinstance(x, int) else x
