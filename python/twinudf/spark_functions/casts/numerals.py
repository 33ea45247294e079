"""Decimal numerals such as 12.5e-3, which Java's floats and BigDecimal read alike."""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals.storage import NARROW_DIGITS
from twinudf.compiler.library.float_digits import NINE, ZERO
from twinudf.compiler.library.parsing import peek
from twinudf.spark_functions.dates import scanning
from twinudf.spark_functions.dates.scanning import LOWER, MINUS, PLUS, POINT

_E = ord("e")
_LARGEST_EXPONENT = 2**40


def scan(text: bytes, at: int) -> tuple[int, bool, int, int, int]:
    """Of an unsigned numeral: where it stops, whether it is whole, its first 18 significant digits,
    how many such digits it has, and the power of ten of its last digit."""
    start, leading, count, point = at, 0, 0, -1
    while at < p.size(text):
        byte = text[at]
        if ZERO <= byte <= NINE:
            leading = 10 * leading + byte - ZERO if count < NARROW_DIGITS else leading
            count += leading != 0
        elif byte == POINT and point < 0:
            point = at
        else:
            break
        at += 1
    is_whole, exponent = at - start > (point >= 0), 0 if point < 0 else point + 1 - at
    if is_whole and peek(text, at) | LOWER == _E:
        sign, written = peek(text, at + 1), 0
        at += 2 if sign in (MINUS, PLUS) else 1
        is_whole = scanning.is_digit(text, at)
        while scanning.is_digit(text, at):
            written, at = min(10 * written + text[at] - ZERO, _LARGEST_EXPONENT), at + 1
        exponent += -written if sign == MINUS else written
    return at, is_whole, leading, count, exponent


def significant_digits(text: bytes, count: int) -> bytes:
    """All that `scan` has counted."""
    digits, used, at = p.buffer(count), 0, 0
    while used < count:
        if ZERO + (used == 0) <= text[at] <= NINE:
            p.store(digits, used, text[at])
            used += 1
        at += 1
    return digits
