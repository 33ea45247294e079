"""`int` and `float` of a text. They reject exactly what Python rejects."""

from __future__ import annotations

from math import inf, nan

from twinudf.compiler.library import arithmetic, float_digits, unicode
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.float_digits import NINE, ZERO
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.registry import implements, inline
from twinudf.compiler.library.text import code_at, is_narrow, width_at

MOST_DIGITS = 4300
_PLUS, _MINUS, _POINT, _UNDERSCORE, _E = b"+-._e"
_LOWER = 0x20


def in_ascii(text: Text) -> bytes:
    """Without the space around it, and with other scripts' digits as ours."""
    if is_narrow(text):
        return p.as_bytes(text).strip()
    plain, used, at = p.buffer(p.size(text)), 0, 0
    while at < p.size(text):
        code = code_at(text, at)
        if code >= 128:
            digit = unicode.decimal_value(code)
            code = ord(" ") if unicode.is_space(code) else ZERO + digit if digit >= 0 else ord("?")
        p.store(plain, used, code)
        used, at = used + 1, at + width_at(text, at)
    kept: bytes = p.view(plain, 0, used)
    return kept.strip()


def peek(text: bytes, at: int) -> int:
    return text[at] if at < p.size(text) else 0


def digit_value(byte: int) -> int:
    """99 for what is a digit in no base."""
    if ZERO <= byte <= NINE:
        return byte - ZERO
    return (byte | _LOWER) - ord("a") + 10 if ord("a") <= byte | _LOWER <= ord("z") else 99


@implements(int)
@inline
def parse_int(text: Text, /, base: int = 10) -> int:
    low, is_wide = _low_bits(text, base)
    return p.parsed_int(low, is_wide, text, base, _remainder)


def _remainder(low: int, is_wide: bool, text: Text, base: int, modulus: int) -> int:
    if not is_wide:
        return p.floor_mod(low, modulus)
    left = 0
    for byte in p.as_bytes(text):
        if digit_value(byte) >= base or not 0 < modulus <= 2**59 or (base > 16 and modulus > 2**57):
            raise p.HandOver(arithmetic.TOO_LARGE)
        left = (left * base + digit_value(byte)) % modulus
    return left


def _low_bits(text: Text, base: int) -> tuple[int, bool]:
    """Of the integer, and whether it has more than 64."""
    if base != 0 and not 2 <= base <= 36:
        raise ValueError
    plain = in_ascii(text)
    negative = peek(plain, 0) == _MINUS
    at = 1 if negative or peek(plain, 0) == _PLUS else 0
    letter = peek(plain, at + 1) | _LOWER if peek(plain, at) == ZERO else 0
    marked = 16 if letter == ord("x") else 8 if letter == ord("o") else 2 * (letter == ord("b"))
    radix, only_zero = base, False
    if marked != 0 and (base == 0 or base == marked):
        radix, at = marked, at + 2 + (peek(plain, at + 2) == _UNDERSCORE)
    elif base == 0:
        radix, only_zero = 10, peek(plain, at) == ZERO
    below, overflowed, after_digit = 0, False, False  # negative, so that the least int fits
    while at < p.size(plain):
        digit = digit_value(plain[at])
        if digit >= radix and not (after_digit and plain[at] == _UNDERSCORE):
            break
        after_digit, at = digit < radix, at + 1
        if after_digit and below < -(2**56) and below < (arithmetic.LEAST + digit) // radix:
            overflowed = True
        if after_digit:
            below = p.wrapping_sub(p.wrapping_mul(below, radix), digit)
    if at > MOST_DIGITS:
        raise p.HandOver(arithmetic.TOO_LARGE)
    if at < p.size(plain) or not after_digit or (only_zero and below != 0):
        raise ValueError
    if negative:
        return below, overflowed
    return p.wrapping_sub(0, below), overflowed or below == arithmetic.LEAST


@implements(int)
def parse_nothing(text: None, /, base: int) -> int:
    parse_int("0", base)
    raise TypeError


@implements(int)
def zero() -> int:
    return 0


def copy_digits(plain: bytes, at: int, into: bytes, used: int) -> tuple[int, int]:
    """Copies a run of digits, in which single underscores may stand, and moves both places on."""
    while ZERO <= peek(plain, at) <= NINE:
        p.store(into, used, plain[at])
        used, at = used + 1, at + 1
        if peek(plain, at) == _UNDERSCORE and ZERO <= peek(plain, at + 1) <= NINE:
            at += 1
    return at, used


@implements(float)
def parse_float(text: Text, /) -> float:
    plain = in_ascii(text)
    sign = -1.0 if peek(plain, 0) == _MINUS else 1.0
    start = 1 if sign < 0 or peek(plain, 0) == _PLUS else 0
    digits = p.buffer(p.size(plain))
    at, point = copy_digits(plain, start, digits, 0)
    at, used = (
        copy_digits(plain, at + 1, digits, point) if peek(plain, at) == _POINT else (at, point)
    )
    if used > 0 and peek(plain, at) | _LOWER == _E:
        downward = peek(plain, at + 1) == _MINUS
        after, end = copy_digits(
            plain, at + 1 + (downward or peek(plain, at + 1) == _PLUS), digits, used
        )
        exponent = 0
        for i in range(used, end):
            exponent = min(10 * exponent + digits[i] - ZERO, 2**40)
        if end > used:
            at, point = after, point - exponent if downward else point + exponent
    if used > 0 and at == p.size(plain):
        return sign * float_digits.to_float(p.view(digits, 0, used), point)
    word = p.view(plain, start, p.size(plain)).lower()
    if word == b"inf" or word == b"infinity":
        return sign * inf
    if word != b"nan":
        raise ValueError
    return nan
