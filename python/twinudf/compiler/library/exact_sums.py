"""Exact arithmetic on sums of floats, and `math.fsum`.

An expansion (Shewchuk, 1997) is a list of floats other than zero, smallest first, whose bits do not
overlap. It stands for their exact sum, and has the sign of its last part.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import implements, inline

_SPLITTER = 2.0**27 + 1


def add(parts: list[float], x: float) -> None:
    kept = 0
    for at in range(len(parts)):
        large, small = (x, parts[at]) if abs(x) >= abs(parts[at]) else (parts[at], x)
        x = large + small
        lost = small - (x - large)
        if lost != 0:
            parts[kept] = lost
            kept += 1
    p.shrink(parts, kept)
    if x != 0:
        parts.append(x)


@inline
def _upper_half(x: float) -> float:
    return _SPLITTER * x - (_SPLITTER * x - x)


def add_product(parts: list[float], x: float, y: float) -> None:
    """By Dekker's method. The product must be far from overflow and underflow."""
    a, c = _upper_half(x), _upper_half(y)
    b, d = x - a, y - c
    lost = a * c - x * y + a * d + b * c + b * d
    if lost != 0:
        add(parts, lost)
    add(parts, x * y)


def product(first: list[float], second: list[float]) -> list[float]:
    parts: list[float] = []
    for x in first:
        for y in second:
            add_product(parts, x, y)
    return parts


def rounded(parts: list[float]) -> float:
    total, lost, at = 0.0, 0.0, len(parts)
    while at > 0 and lost == 0:
        at -= 1
        lost = parts[at] - ((total + parts[at]) - total)
        total += parts[at]
    # What looked like a tie is none if more follows in the same direction.
    if at > 0 and (lost < 0) == (parts[at - 1] < 0) and (total + 2 * lost) - total == 2 * lost:
        return total + 2 * lost
    return total


def excess(parts: list[float], divisor: float, guess: list[float]) -> float:
    """It has the sign of parts / divisor - guess."""
    left = parts.copy()
    for x in guess:
        add_product(left, x, -divisor)
    return left[len(left) - 1] if left else 0.0


def _rounds_above(parts: list[float], divisor: float, is_root: bool, bits: int) -> bool:
    low = p.from_bits(bits)
    middle = [(p.from_bits(bits + 1) - low) / 2, low]
    sign = excess(parts, divisor, product(middle, middle) if is_root else middle)
    return sign > 0 or (sign == 0 and bits & 1 == 1)


def quotient(parts: list[float], divisor: float, is_root: bool) -> float:
    """The float nearest to parts / divisor, or to its square root. `divisor` is positive."""
    if not parts:
        return 0.0
    sign = p.c_copysign(1.0, parts[len(parts) - 1])
    size = [sign * x for x in parts]
    near = rounded(size) / divisor
    bits = p.to_bits(p.c_sqrt(near) if is_root else near)
    if len(parts) > 1 or is_root:
        while _rounds_above(size, divisor, is_root, bits):
            bits += 1
        while not _rounds_above(size, divisor, is_root, bits - 1):
            bits -= 1
    return sign * p.from_bits(bits)


@implements(math.fsum)
@inline
def exact_sum(items: Iterable[Any], /) -> float:
    parts: list[float] = []
    for item in items:
        if not isinstance(item, (int, float)):
            raise p.HandOver("an exact sum met what is not an int or a float")
        if not abs(float(item)) < 2.0**960:
            raise p.HandOver("an exact sum met NaN, an infinity or a number near one")
        add(parts, float(item))
    return rounded(parts)
