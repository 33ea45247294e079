"""Java's `Double.toString` and `Float.toString`.

Before Java 19 they give some numbers more digits than they need, or a last digit that is not the
nearest. Those numbers are handed over on any Java.
"""

from __future__ import annotations

from math import inf

from twinudf.compiler.library import float_digits, formatting
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline

_SURE_DIGITS = 15
_LARGEST_SCALE = 57
_UNSURE = "versions of Java print a float differently"
_NO_DIGITS = b"", 0


def _in_words(x: float, is_single: bool) -> tuple[bytes, int]:
    """Steele and White's digits of a positive number, or none if they need over 64 bits."""
    dropped, bits = 29 * is_single, p.to_bits(x)
    # The number is rest / scale, and half the gap to its neighbours is margin / scale.
    rest, shift = ((bits & 2**52 - 1 | 2**52) >> dropped) * 2, 1076 - dropped - (bits >> 52)
    if not 0 < shift < 63 or x >= (1e7 if is_single else 1e15):
        return _NO_DIGITS
    margin, scale, point = 1, 1 << shift, 1
    while rest // 10 >= scale:
        scale, point = scale * 10, point + 1
    while rest < scale:
        rest, margin, scale, point = rest * 5, margin * 5, scale >> 1, point - 1
    if scale > 1 << _LARGEST_SCALE or (bits & 2**52 - 1 == 0 and point < -1):
        return _NO_DIGITS
    whole, count, tens = 0, 0, 10 * scale
    while True:
        digit = rest // scale
        whole, count = 10 * whole + digit, count + 1
        rest, margin = 10 * (rest - digit * scale), 10 * margin
        may_round_down, may_round_up = rest < margin, rest + margin > tens
        if may_round_down or may_round_up:
            break
    if is_single and tens < 2**31 <= rest + margin:
        raise p.HandOver(_UNSURE)
    is_nearer_above = 2 * rest > tens or (2 * rest == tens and whole & 1 == 1)
    digits = p.as_bytes(str(whole + (may_round_up and (is_nearer_above or not may_round_down))))
    return digits.rstrip(b"0"), point + p.size(digits) - count


def _of_any_double(x: float) -> tuple[bytes, int]:
    digits, point = float_digits.shortest(x)
    is_small = x < 1e-3 and p.to_bits(x) & 2**52 - 1 != 0
    if not 1e-300 < x < 1e15 or not (is_small or p.size(digits) <= _SURE_DIGITS):
        raise p.HandOver(_UNSURE)
    return digits, point


@inline
def shown(x: float, is_single: bool) -> str:
    if x != x or abs(x) == inf:
        return "NaN" if x != x else "Infinity" if x > 0 else "-Infinity"
    digits, point = _in_words(abs(x), is_single) if x != 0 else (b"0", 1)
    if not digits:
        if is_single:
            raise p.HandOver(_UNSURE)
        digits, point = _of_any_double(abs(x))
    if -3 < point <= 7:
        text = formatting.positional(digits, point, max(p.size(digits) - point, 1))
    else:
        text = formatting.positional(digits, 1, max(p.size(digits) - 1, 1)) + "E" + str(point - 1)
    return "-" + text if p.to_bits(x) < 0 else text
