"""Java's Double.valueOf and Float.valueOf, with Spark's own words for infinity and NaN."""

from __future__ import annotations

from math import inf, nan

from twinudf.compiler.library import float_digits
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals.storage import NARROW_DIGITS
from twinudf.compiler.library.parsing import peek
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.casts import numerals, powers_of_ten
from twinudf.spark_functions.casts.trimming import trim
from twinudf.spark_functions.dates import scanning
from twinudf.spark_functions.dates.scanning import LOWER, MINUS, PLUS
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction

_INFINITIES = scanning.phrase("infinity"), scanning.phrase("inf")
_NAN, _JAVAS_NAN = scanning.phrase("nan"), scanning.phrase("NaN", any_case=False)
_HEXADECIMAL = scanning.phrase("0x")
_FLOAT_SUFFIX, _DOUBLE_SUFFIX = b"fd"
_LEAST_NORMAL_FLOAT = 2.0**-126
_HALF_A_FLOATS_STEP = 1 << 28  # in the bits of a double


def parser(expression: Expression) -> RowFunction:
    is_float = expression.type.name == "float"

    @inline
    def parsed(text: bytes) -> float | None:
        return _parsed(trim(text), is_float)

    return parsed


def _parsed(text: bytes, is_float: bool) -> float | None:
    is_negative = peek(text, 0) == MINUS
    start = 1 if is_negative or peek(text, 0) == PLUS else 0
    end, is_whole, leading, count, exponent = numerals.scan(text, start)
    suffix = peek(text, end) | LOWER
    if not is_whole or end + (suffix in (_FLOAT_SUFFIX, _DOUBLE_SUFFIX)) < p.size(text):
        return _word(text, start, is_negative)
    dropped = max(count - NARROW_DIGITS, 0)
    size = powers_of_ten.scaled(leading, exponent + dropped, dropped > 0)
    if size < 0:
        size = float_digits.to_float(numerals.significant_digits(text, count), count + exponent)
    if is_float and _may_be_a_tie(size) and (exponent != 0 or size >= 2.0**53):
        size = _off_the_tie(size, numerals.significant_digits(text, count), count + exponent)
    return -size if is_negative else size


def _word(text: bytes, start: int, is_negative: bool) -> float | None:
    if scanning.choice(text, start, _INFINITIES)[0] == p.size(text):
        return -inf if is_negative else inf
    is_nan = scanning.has(text, 0, _NAN) or scanning.has(text, start, _JAVAS_NAN)
    if is_nan and start + _NAN.size == p.size(text):
        return nan
    if scanning.has(text, start, _HEXADECIMAL) and (b"p" in text or b"P" in text):
        raise p.HandOver("a float is written in hexadecimal")
    return None


def _may_be_a_tie(size: float) -> bool:
    """Between two floats. Only there can rounding first to a double give the wrong one."""
    below_a_float = p.to_bits(size) & 2 * _HALF_A_FLOATS_STEP - 1
    is_subnormal = 0 < size < _LEAST_NORMAL_FLOAT
    return below_a_float == (0 if is_subnormal else _HALF_A_FLOATS_STEP)


def _off_the_tie(size: float, digits: bytes, point: int) -> float:
    """The next double toward the numeral, unless this is exactly the numeral."""
    digits, (its_digits, its_point) = digits.rstrip(b"0"), float_digits.exactly(size)
    if point == its_point and digits == its_digits:
        return size
    is_above = point > its_point or (point == its_point and digits > its_digits)
    return p.from_bits(p.to_bits(size) + (1 if is_above else -1))
