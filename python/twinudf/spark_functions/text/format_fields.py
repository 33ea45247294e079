"""Writes one field as java.util.Formatter does, in the locale of the United States."""

from __future__ import annotations

from decimal import Decimal
from math import inf
from typing import Any, NamedTuple

from twinudf.compiler.library import float_digits, formatting
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals import rounding, storage
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.numbers import float_text
from twinudf.spark_functions.text import utf16

_MOST_EXACT_PLACES = 22


class Field(NamedTuple):
    argument: int
    conversion: str
    width: int
    precision: int
    """Or -1."""
    is_left: bool
    has_zeros: bool
    is_grouped: bool
    opening: str
    """What stands before a number that is not negative: a sign, a space, or the mark of a base."""
    has_parentheses: bool
    bits: int
    """Of a number's type."""


@inline
def written(field: Field, value: Any) -> str:
    if field.conversion == "b":
        is_true = value is not None and (not isinstance(value, bool) or value)
        return _as_text(field, "true" if is_true else "false")
    if value is None:
        return _as_text(field, "NULL" if field.conversion == "X" else "null")
    if isinstance(value, bool):
        return _as_text(field, "true" if value else "false")
    if field.conversion == "s":
        text = float_text.shown(value, field.bits == 32) if isinstance(value, float) else str(value)
        return _as_text(field, text)
    if field.conversion == "f":
        return _as_fixed(field, value)
    if field.conversion == "d":
        return _as_number(field, value < 0, formatting.digits_of(value, 10), "")
    digits = _unsigned(value, field.bits, 3 if field.conversion == "o" else 4)
    return _as_number(field, False, digits.upper() if field.conversion == "X" else digits, "")


@inline
def _justified(field: Field, text: str) -> str:
    if field.width == 0:
        return text
    spaces = " " * (field.width - utf16.length(text))
    return f"{text}{spaces}" if field.is_left else f"{spaces}{text}"


def _cut(text: str, units: int) -> Text:
    """Half of a pair becomes a question mark."""
    end = utf16.offset(text, units)
    return (
        p.view(text, 0, end) if end >= 0 else p.view(text, 0, utf16.offset(text, units - 1)) + "?"
    )


@inline
def _as_text(field: Field, text: str) -> str:
    return _justified(field, text if field.precision < 0 else _cut(text, field.precision))


def _unsigned(number: int, bits: int, bits_of_a_digit: int) -> str:
    made, at = p.buffer(22), 22
    for shift in range(0, bits, bits_of_a_digit):
        if shift > 0 and number >> shift == 0:
            break
        at -= 1
        digit = number >> shift & (1 << min(bits_of_a_digit, bits - shift)) - 1
        p.store(made, at, formatting.DIGITS[digit])
    return p.as_str(p.view(made, at, 22), True)


def _grouped(digits: str) -> str:
    count = p.size(digits)
    made, used = p.buffer(count + (count - 1) // 3), 0
    for at in range(count):
        if at > 0 and (count - at) % 3 == 0:
            used = p.copy(made, used, ",")
        used = p.copy(made, used, p.view(digits, at, at + 1))
    return p.as_str(made, True)


@inline
def _signed(field: Field, is_negative: bool, body: str, has_zeros: bool) -> str:
    opening = ("(" if field.has_parentheses else "-") if is_negative else field.opening
    closing = ")" if field.has_parentheses and is_negative else ""
    if not has_zeros:
        return _justified(field, f"{opening}{body}{closing}")
    zeros = "0" * (field.width - p.size(opening) - p.size(body) - p.size(closing))
    return f"{opening}{zeros}{body}{closing}"


@inline
def _as_number(field: Field, is_negative: bool, whole: str, fraction: str) -> str:
    whole = _grouped(whole) if field.is_grouped else whole
    return _signed(field, is_negative, f"{whole}{fraction}", field.has_zeros)


def _rounded(x: float, places: int) -> Text:
    """The digits of x * 10**places. Java rounds those of Double.toString half up, so the float
    nearest a tie goes up."""
    scale = float_digits.ten_to(min(places, _MOST_EXACT_PLACES))
    if places <= _MOST_EXACT_PLACES and x * scale < 1e14:
        whole = p.c_floor(x * scale)
        return p.as_bytes(formatting.digits_of(p.to_int(whole) + (x >= (whole + 0.5) / scale), 10))
    rounded = rounding.rescaled(Decimal(float_text.shown(x, False)), -places, rounding.HALF_UP)
    return storage.digits_of(rounded)


@inline
def _as_fixed(field: Field, x: float) -> str:
    if x != x:
        return _justified(field, "NaN")
    is_negative, places = p.to_bits(x) < 0, 6 if field.precision < 0 else field.precision
    if abs(x) == inf:
        return _signed(field, is_negative, "Infinity", False)
    digits = _rounded(abs(x), places)
    point = p.size(digits) - places
    body = formatting.positional(digits, point, places)
    if not field.is_grouped:
        return _as_number(field, is_negative, body, "")
    whole = max(point, 1)
    return _as_number(field, is_negative, p.view(body, 0, whole), p.view(body, whole, p.size(body)))
