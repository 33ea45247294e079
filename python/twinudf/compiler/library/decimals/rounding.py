"""Rounding: to the context's precision, and by `quantize` and its like."""

from __future__ import annotations

import decimal
from decimal import Decimal, InvalidOperation
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals import big_integers, storage
from twinudf.compiler.library.decimals.storage import WIDE, coefficient_of, exponent_of, is_negative
from twinudf.compiler.library.float_digits import ZERO
from twinudf.compiler.library.registry import implements, inline

HALF_EVEN, HALF_UP, HALF_DOWN, DOWN, UP, CEILING, FLOOR, UP_FROM_0_OR_5 = range(8)
_MODES = (
    *(decimal.ROUND_HALF_EVEN, decimal.ROUND_HALF_UP, decimal.ROUND_HALF_DOWN, decimal.ROUND_DOWN),
    *(decimal.ROUND_UP, decimal.ROUND_CEILING, decimal.ROUND_FLOOR, decimal.ROUND_05UP),
)


@inline
def _mode(rounding: str | None) -> int:
    if rounding is None:
        return HALF_EVEN
    mode = 0
    for name in p.unrolled(_MODES):
        if rounding == name:
            return mode
        mode += 1  # noqa: SIM113
    raise TypeError


def _goes_up(mode: int, negative: bool, kept: int, past_half: int) -> bool:
    """When something is dropped. `past_half` has the sign of that less half a unit, and `kept` ends
    in the last digit that stays."""
    if mode <= HALF_DOWN:
        on_a_tie = mode == HALF_UP or (mode == HALF_EVEN and kept & 1 == 1)
        return past_half > 0 or (past_half == 0 and on_a_tie)
    if mode == UP_FROM_0_OR_5:
        return kept % 5 == 0
    return mode == UP or mode == (FLOOR if negative else CEILING)


def _without(negative: bool, digits: bytes, dropped: int, mode: int) -> bytes:
    """Rounds that many of the last digits away."""
    keep = max(p.size(digits) - dropped, 0)
    kept: bytes = p.view(digits, 0, keep)
    rest = big_integers.trimmed(p.view(digits, keep, p.size(digits)))
    if p.size(rest) == 0:
        return kept
    past_half = -1 if p.size(rest) < dropped else rest[0] - (ZERO + 5)
    if past_half == 0:
        past_half = p.size(big_integers.trimmed(p.view(rest, 1, p.size(rest))))
    if _goes_up(mode, negative, big_integers.digit(kept, 0), past_half):
        return big_integers.add(kept, b"1", 1)
    return kept


def rounded(negative: bool, digits: bytes, exponent: int, precision: int) -> Any:
    while p.size(digits) > precision:  # twice where nines carry
        dropped = p.size(digits) - precision
        digits, exponent = _without(negative, digits, dropped, HALF_EVEN), exponent + dropped
    return storage.made(negative, digits, exponent)


def in_context(x: Any) -> Any:
    if coefficient_of(x) != WIDE:
        return x
    return rounded(is_negative(x), storage.digits_of(x), exponent_of(x), storage.PRECISION)


def rescaled(x: Any, exponent: int, mode: int) -> Any:
    """With as many digits as that takes."""
    dropped, coefficient = exponent - exponent_of(x), coefficient_of(x)
    if dropped <= 0:
        coefficient = storage.scaled(coefficient, -dropped)
    elif coefficient != WIDE and dropped <= storage.NARROW_DIGITS:
        unit = storage.ten_to(dropped)
        kept = coefficient // unit
        rest = coefficient - kept * unit
        coefficient = kept + (rest != 0 and _goes_up(mode, is_negative(x), kept, 2 * rest - unit))
    else:
        coefficient = WIDE
    if coefficient == WIDE:
        return _rescaled_wide(x, exponent, mode)
    return storage.narrow(is_negative(x), coefficient, exponent)


def _rescaled_wide(x: Any, exponent: int, mode: int) -> Any:
    if exponent <= exponent_of(x):
        return storage.made(is_negative(x), storage.digits_at(x, exponent), exponent)
    digits = _without(is_negative(x), storage.digits_of(x), exponent - exponent_of(x), mode)
    return storage.made(is_negative(x), digits, exponent)


@inline
def _quantized(x: Any, exponent: int, mode: int) -> Any:
    found = rescaled(x, exponent, mode)
    if coefficient_of(found) == WIDE and p.size(storage.digits_of(found)) > storage.PRECISION:
        raise InvalidOperation
    return found


@implements(Decimal.quantize)
@inline
def quantize(x: Decimal, /, exp: Decimal | int, rounding: str | None = None) -> Any:
    return _quantized(x, exponent_of(storage.operand(exp)), _mode(rounding))


@implements(round)
def round_to(number: Decimal, ndigits: int) -> Any:
    if not -storage.MOST_DIGITS <= ndigits <= storage.MOST_DIGITS:
        raise p.HandOver(storage.TOO_LONG)
    return _quantized(number, -ndigits, HALF_EVEN)


@implements(Decimal.to_integral_value, Decimal.to_integral, Decimal.to_integral_exact)
@inline
def to_integral(x: Decimal, /, rounding: str | None = None) -> Any:
    return rescaled(x, max(exponent_of(x), 0), _mode(rounding))


@implements(Decimal.normalize)
def normalize(x: Decimal, /) -> Any:
    x = in_context(x)
    digits = storage.digits_of(x)
    kept = digits.rstrip(b"0")
    exponent = exponent_of(x) + p.size(digits) - p.size(kept) if kept else 0
    return storage.made(is_negative(x), kept, exponent)
