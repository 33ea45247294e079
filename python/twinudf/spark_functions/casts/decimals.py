from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals import rounding, storage
from twinudf.compiler.library.decimals.storage import NARROW_DIGITS, WIDE
from twinudf.compiler.library.parsing import peek
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.casts import numerals
from twinudf.spark_functions.casts.trimming import trim
from twinudf.spark_functions.dates import scanning
from twinudf.spark_functions.dates.scanning import MINUS, PLUS
from twinudf.spark_functions.expression import Expression, UnsupportedArguments
from twinudf.spark_functions.table import RowFunction

_NEGATIVE_SCALES = "spark.sql.legacy.allowNegativeScaleOfDecimal"
_MOST_PRECISION = 38


def parser(expression: Expression) -> RowFunction:
    if expression.setting(_NEGATIVE_SCALES) == "true":
        raise UnsupportedArguments(f"{_NEGATIVE_SCALES}=true")
    precision, scale = expression.type.precision, expression.type.scale

    @inline
    def parsed(text: bytes) -> Any:
        return _parsed(trim(text), precision, scale)

    return parsed


def _parsed(text: bytes, precision: int, scale: int) -> Any:
    is_negative = peek(text, 0) == MINUS
    start = 1 if is_negative or peek(text, 0) == PLUS else 0
    end, is_whole, leading, count, exponent = numerals.scan(text, start)
    if scanning.is_other_digit(text, end):
        raise p.HandOver("a decimal has a digit of another script")
    if end < p.size(text) or not is_whole:
        return None
    if 2**30 < exponent < 2**32:
        raise p.HandOver("a decimal's exponent is near 2**31, where Spark's check overflows")
    if count + exponent > precision - scale if count > 0 else 1 + exponent > _MOST_PRECISION:
        return None
    if count <= NARROW_DIGITS:
        number = storage.narrow(is_negative, leading, exponent)
    else:
        number = storage.made(is_negative, numerals.significant_digits(text, count), exponent)
    number = rounding.rescaled(number, -scale, rounding.HALF_UP)
    return number if _fits(number, precision) else None


def _fits(number: Any, precision: int) -> bool:
    coefficient: int = storage.coefficient_of(number)
    if coefficient == WIDE:
        return p.size(storage.digits_of(number)) <= precision
    return precision >= NARROW_DIGITS or coefficient < storage.ten_to(precision)
