"""Exact conversion between floats and decimal digits.

A positive number is its digits, with no zero at either end, and the place of its point:
(b"125", 1) is 1.25. Zero has no digits. Every float has a finite such expansion, so the slow paths
only expand and compare.
"""

from __future__ import annotations

from math import inf

from twinudf.compiler.library import primitives as p

ZERO, NINE = ord("0"), ord("9")
_LIMB = 10**9
_HIDDEN_BIT = 2**52
_INFINITY_BITS = 0x7FF << 52
_SURE = 1e15
"""Decimals with fewer digits than this has are all different floats."""


def ten_to(exponent: int) -> float:
    """Exact up to 22."""
    result = 1.0
    for _ in range(exponent):
        result *= 10.0
    return result


def _trimmed(digits: bytes, point: int) -> tuple[bytes, int]:
    start, stop = 0, p.size(digits)
    while start < stop and digits[start] == ZERO:
        start += 1
    while start < stop and digits[stop - 1] == ZERO:
        stop -= 1
    return p.view(digits, start, stop), point - start if start < stop else 0


def _of_whole(whole: int, places: int) -> tuple[bytes, int]:
    """whole / 10**places"""
    digits, at = p.buffer(19), 19
    while whole > 0:
        at -= 1
        p.store(digits, at, ZERO + whole % 10)
        whole //= 10
    return _trimmed(p.view(digits, at, 19), 19 - at - places)


def _expand(mantissa: int, exponent: int) -> tuple[bytes, int]:
    """mantissa * 2**exponent. Halving is multiplying by five and moving the point."""
    left = exponent if exponent > 0 else -exponent
    limbs, used = p.buffer(4 * (left // 12 + 5)), 0
    carry, factor = mantissa, 1
    while True:
        for i in range(used):
            carry += p.word32(limbs, i) * factor
            p.store32(limbs, i, carry % _LIMB)
            carry //= _LIMB
        while carry > 0:
            p.store32(limbs, used, carry % _LIMB)
            carry, used = carry // _LIMB, used + 1
        if left == 0:
            break
        factor = 1
        while left > 0 and factor < _LIMB:
            factor, left = factor * (2 if exponent > 0 else 5), left - 1
    digits = p.buffer(9 * used)
    for i in range(used):
        limb = p.word32(limbs, i)
        for place in range(9):
            p.store(digits, 9 * (used - i) - 1 - place, ZERO + limb % 10)
            limb //= 10
    return _trimmed(digits, 9 * used + (exponent if exponent < 0 else 0))


def _around(bits: int, halves: int) -> tuple[bytes, int]:
    """A float, or with `halves` = 1 the middle between it and the next."""
    mantissa, exponent = bits & (_HIDDEN_BIT - 1), bits >> 52
    if exponent == 0:
        return _expand(2 * mantissa + halves, -1075)
    return _expand(2 * (mantissa + _HIDDEN_BIT) + halves, exponent - 1076)


def _order(a: tuple[bytes, int], b: tuple[bytes, int]) -> int:
    if a[1] != b[1]:
        return -1 if a[1] < b[1] else 1
    return 0 if a[0] == b[0] else -1 if a[0] < b[0] else 1


def _cut(digits: bytes, point: int, keep: int, up: bool) -> tuple[bytes, int]:
    if keep >= p.size(digits):
        return digits, point
    if not up:
        return _trimmed(p.view(digits, 0, keep), point)
    while keep > 0 and digits[keep - 1] == NINE:
        keep -= 1
    if keep == 0:
        return b"1", point + 1
    raised = p.buffer(keep)
    p.copy(raised, 0, p.view(digits, 0, keep))
    p.store(raised, keep - 1, digits[keep - 1] + 1)
    return raised, point


def _nearest(digits: bytes, point: int, keep: int) -> tuple[bytes, int]:
    """With that many digits. A tie goes to the even one."""
    if keep < 0:
        return b"", 0
    if keep >= p.size(digits):
        return digits, point
    odd = keep > 0 and digits[keep - 1] & 1 == 1
    dropped = digits[keep] - ZERO
    up = dropped > 5 or (dropped == 5 and (odd or keep + 1 < p.size(digits)))
    return _cut(digits, point, keep, up)


def exactly(x: float) -> tuple[bytes, int]:
    return _around(p.to_bits(x), 0)


def significant(x: float, keep: int) -> tuple[bytes, int]:
    digits, point = _around(p.to_bits(x), 0)
    return _nearest(digits, point, keep)


def _scaled(x: float, places: int) -> float:
    """x * 10**places to the nearest integer, or -1 where one product leaves that in doubt."""
    if not 0 <= places <= 22:
        return -1.0
    scaled = x * ten_to(places)
    whole = p.c_rint(scaled)
    return whole if scaled < _SURE and p.c_fabs(scaled - whole) != 0.5 else -1.0


def fixed(x: float, places: int) -> tuple[bytes, int]:
    whole = _scaled(x, places)
    if whole >= 0:
        return _of_whole(p.to_int(whole), places)
    digits, point = _around(p.to_bits(x), 0)
    return _nearest(digits, point, point + places)


def round_to(x: float, places: int) -> float:
    whole = _scaled(x, places)
    if whole >= 0:
        return whole / ten_to(places)
    digits, point = fixed(x, places)
    return to_float(digits, point)


def shortest(x: float) -> tuple[bytes, int]:
    """The fewest digits that read back as x, and of those the nearest."""
    places, scale = 0, 1.0
    while places <= 22 and x * scale < _SURE:
        whole = p.c_rint(x * scale)
        if whole / scale == x:
            return _of_whole(p.to_int(whole), places)
        places, scale = places + 1, scale * 10.0
    bits = p.to_bits(x)
    low, high = _around(bits - 1, 1), _around(bits, 1)
    digits, point = _around(bits, 0)
    margin = bits & 1  # the middles read back as the even one of two floats
    keep = 16 if 1e-7 <= x < _SURE else 1
    while True:
        down, up = _cut(digits, point, keep, False), _cut(digits, point, keep, True)
        down_fits, up_fits = _order(down, low) >= margin, _order(high, up) >= margin
        if down_fits and up_fits:
            return _nearest(digits, point, keep)
        if down_fits or up_fits:
            return down if down_fits else up
        keep += 1


def to_float(digits: bytes, point: int) -> float:
    """`digits` may have zeros at its ends."""
    number = _trimmed(digits, point)
    digits, point = number
    if p.size(digits) == 0 or point < -330:
        return 0.0
    if point > 310:
        return inf
    used, whole = min(p.size(digits), 18), 0
    for i in range(used):
        whole = 10 * whole + digits[i] - ZERO
    guess, exponent = p.to_float(whole), point - used
    if used <= 15 and -22 <= exponent <= 22:
        return guess * ten_to(exponent) if exponent >= 0 else guess / ten_to(-exponent)
    while exponent != 0:
        step = max(-22, min(exponent, 22))
        guess = guess * ten_to(step) if step > 0 else guess / ten_to(-step)
        exponent -= step
    bits = p.to_bits(guess)
    while bits < _INFINITY_BITS and _is_past(number, bits):
        bits += 1
    while bits > 0 and not _is_past(number, bits - 1):
        bits -= 1
    return p.from_bits(bits)


def _is_past(number: tuple[bytes, int], bits: int) -> bool:
    """Whether it reads as a later float than this."""
    return _order(number, _around(bits, 1)) + (bits & 1) > 0
