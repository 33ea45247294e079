"""The double nearest to an integer times a power of ten, with no long arithmetic.

Like Eisel and Lemire's algorithm, it multiplies by the leading bits of the power, and gives up
where what it has dropped could change the rounding.
"""

from __future__ import annotations

import struct
from fractions import Fraction

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.lazy_constants import lazy

_FARTHEST = 290  # so that any result is a normal double
_EXACT = struct.pack("<23d", *(float(10**n) for n in range(23)))
_LOW_HALF = 2**32 - 1
_UNDECIDED = -1.0


def _entry(exponent: int) -> bytes:
    """Its leading 126 bits as two words of 63, and the power of two of its first bit."""
    bits = (10 ** abs(exponent)).bit_length()
    first_bit = bits - 1 if exponent >= 0 else -bits
    leading = int(Fraction(10) ** exponent * Fraction(2) ** (125 - first_bit))
    return struct.pack("<3q", *divmod(leading, 2**63), first_bit)


_POWERS = lazy(lambda: b"".join(map(_entry, range(-_FARTHEST, _FARTHEST + 1))))


def scaled(whole: int, exponent: int, is_cut: bool) -> float:
    """Or a negative number. `whole` has up to 18 digits, and `is_cut` says that more followed."""
    if whole == 0:
        return 0.0
    if whole <= 2**53 and -22 <= exponent <= 22:  # both are exact, so there is one rounding
        power = p.from_bits(p.word64(_EXACT, -exponent if exponent < 0 else exponent))
        return p.to_float(whole) / power if exponent < 0 else p.to_float(whole) * power
    if not -_FARTHEST <= exponent <= _FARTHEST:
        return _UNDECIDED
    first_bit = (p.to_bits(p.to_float(whole)) >> 52) - 1023
    first_bit -= whole >> first_bit == 0  # if the conversion has rounded up
    whole, at = whole << 62 - first_bit, 3 * (exponent + _FARTHEST)
    # The product's upper word has 61 or 62 bits. The 32 below it are short by less than 4.
    below = p.wrapping_mul(whole, p.word64(_POWERS, at)) >> 32 & _LOW_HALF
    below += p.high_product(whole, p.word64(_POWERS, at + 1)) >> 31
    upper = p.high_product(whole, p.word64(_POWERS, at)) + (below >> 32)
    spare = 8 + (upper >> 61)
    past_half = ((upper & (1 << spare) - 1) - (1 << spare - 1)) * 2**32 + (below & _LOW_HALF)
    if -4 - (2**31 << 62 - first_bit if is_cut else 0) <= past_half <= 0:
        return _UNDECIDED
    biased = 1023 + first_bit + p.word64(_POWERS, at + 2) + spare - 8
    return p.from_bits((biased - 1 << 52) + (upper >> spare) + (past_half > 0))
