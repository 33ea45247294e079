"""Whole numbers of any size, as ASCII digits with no zero in front. Zero has no digits."""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.float_digits import ZERO

_SHORT = 17
"""With this many digits, a number times ten still fits 64 bits."""


def trimmed(digits: bytes) -> bytes:
    start = 0
    while start < p.size(digits) and digits[start] == ZERO:
        start += 1
    kept: bytes = p.view(digits, start, p.size(digits))
    return kept


def of_int(number: int) -> bytes:
    """Without its sign."""
    digits, at = p.buffer(19), 19
    while number != 0:
        at, last = at - 1, number % 10
        p.store(digits, at, ZERO - last if last < 0 else ZERO + last)
        number //= 10
    kept: bytes = p.view(digits, at, 19)
    return kept


def to_int(digits: bytes) -> int:
    """It must fit."""
    number = 0
    for at in range(p.size(digits)):
        number = 10 * number + (digits[at] - ZERO)
    return number


def shifted(digits: bytes, zeros: int) -> bytes:
    if zeros == 0 or p.size(digits) == 0:
        return digits
    made = p.buffer(p.size(digits) + zeros)
    for at in range(p.copy(made, 0, digits), p.size(made)):
        p.store(made, at, ZERO)
    return made


def order(a: bytes, b: bytes) -> int:
    """It has the sign of a - b."""
    if p.size(a) != p.size(b):
        return p.size(a) - p.size(b)
    for at in range(p.size(a)):
        if a[at] != b[at]:
            return a[at] - b[at]
    return 0


def digit(digits: bytes, place: int) -> int:
    """Counted from the last, which has the place 0."""
    return digits[p.size(digits) - 1 - place] - ZERO if place < p.size(digits) else 0


def add(a: bytes, b: bytes, times: int) -> bytes:
    """a + times * b, where `times` is 1 or -1 and the sum is not negative."""
    size = max(p.size(a), p.size(b)) + 1
    made, carry = p.buffer(size), 0
    for place in range(size):
        total = digit(a, place) + times * digit(b, place) + carry
        carry = -1 if total < 0 else 1 if total > 9 else 0
        p.store(made, size - 1 - place, ZERO + total - 10 * carry)
    return trimmed(made)


def multiply(a: bytes, b: bytes) -> bytes:
    size = p.size(a) + p.size(b)
    made, carry = p.buffer(size), 0
    for place in range(size):
        for of_a in range(max(place - p.size(b) + 1, 0), min(place + 1, p.size(a))):
            carry += digit(a, of_a) * digit(b, place - of_a)
        p.store(made, size - 1 - place, ZERO + carry % 10)
        carry //= 10
    return trimmed(made)


def divide(a: bytes, b: bytes) -> tuple[bytes, bytes]:
    """The quotient and the remainder. `b` is not zero."""
    quotient = p.buffer(p.size(a))
    if p.size(b) <= _SHORT:
        divisor, rest = to_int(b), 0
        for at in range(p.size(a)):
            rest = 10 * rest + (a[at] - ZERO)
            times = rest // divisor
            p.store(quotient, at, ZERO + times)
            rest -= times * divisor
        return trimmed(quotient), of_int(rest)
    left = p.buffer(p.size(a))
    p.copy(left, 0, a)
    for at in range(p.size(a)):
        times, window = 0, p.view(left, max(at - p.size(b), 0), at + 1)
        while order(trimmed(window), b) >= 0:
            _take_away(window, b)
            times += 1
        p.store(quotient, at, ZERO + times)
    return trimmed(quotient), trimmed(left)


def _take_away(a: bytes, b: bytes) -> None:
    """In place, since a kernel frees nothing before its row ends."""
    borrowed = 0
    for place in range(p.size(a)):
        left = digit(a, place) - digit(b, place) - borrowed
        borrowed = 1 if left < 0 else 0
        p.store(a, p.size(a) - 1 - place, ZERO + left + 10 * borrowed)
