from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals import columns, storage
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.numbers import formats
from twinudf.spark_functions.table import RowFunction, replaces

_ZERO, _COMMA, _POINT, _DOLLAR, _PLUS, _MINUS, _OPEN, _CLOSE = b"0,.$+-<>"
_END = -1


@inline
def _byte(data: bytes, at: int) -> int:
    return data[at] if at < p.size(data) else _END


def _digits(data: bytes, at: int, least: bytes, most: bytes) -> tuple[int, int, int]:
    """Where a run of digits, commas and spaces ends, its value, and how many digits it has.

    The bounds are those of each group of digits from the right. The count is -1 if one is missed.
    """
    end, value = at, 0
    while end < p.size(data):
        byte = data[end]
        if byte >= 0x80:
            raise p.HandOver("a number has a character that is not ASCII")
        if 0 <= byte - _ZERO <= 9:
            value = p.wrapping_add(p.wrapping_mul(value, 10), byte - _ZERO)
        elif byte != _COMMA and not 9 <= byte <= 13 and not 28 <= byte <= 32:
            break
        end += 1
    group = size = count = 0
    for place in range(end - 1, at - 2, -1):
        if place < at or data[place] == _COMMA:
            if group == p.size(most) or not least[group] <= size <= most[group]:
                return end, 0, -1
            group, count, size = group + 1, count + size, 0
        elif data[place] >= _ZERO:
            size += 1
    for missing in range(group, p.size(least)):
        if least[missing] > 0:
            return end, 0, -1
    return end, value, count


def _reader(format: formats.Format) -> RowFunction:
    """It gives the number without its point, or None."""
    before, has_dollar, whole, has_point, places, after = format
    groups = whole.split(",")[::-1]
    least = bytes(len(group) * group.startswith("0") for group in groups)
    most, no_digits, all_places = bytes(map(len, groups)), bytes(1), bytes([places])
    has_whole, in_brackets = bool(whole), after == "PR"
    plus_before, minus_before = before == "S", bool(before)
    plus_after, minus_after = after == "S", after in ("S", "MI")

    def read(data: bytes) -> int | None:
        is_open = in_brackets and _byte(data, 0) == _OPEN
        at, number, count = int(is_open), 0, 0
        negative = minus_before and _byte(data, at) == _MINUS
        at += negative or (plus_before and _byte(data, at) == _PLUS)
        if has_dollar and at < p.size(data):
            if _byte(data, at) != _DOLLAR:
                return None
            at += 1
        if has_whole:
            at, number, count = _digits(data, at, least, most)
            if count < 0:
                return None
        is_past_the_point = has_point and _byte(data, at) == _POINT
        at += is_past_the_point
        scale = places
        if places > 0:
            at, fraction, size = _digits(data, at, no_digits, all_places)
            if size < 0:
                return None
            if size > 0 and not is_past_the_point:
                raise p.HandOver("a number has no point before its fraction")
            number, scale, count = (
                number * storage.ten_to(size) + fraction,
                places - size,
                count + size,
            )
        last = _byte(data, at)
        flips = (minus_after and last == _MINUS) or (is_open and last == _CLOSE)
        at += flips or (plus_after and last == _PLUS)
        if at < p.size(data) or (is_open and not flips):
            return None
        if count == 0:
            return _NO_DIGITS
        return (-number if negative != flips else number) * storage.ten_to(scale)

    return read


_NO_DIGITS = 2**63 - 1


@replaces(
    "ToNumber",
    examples={"to_number": "to_number(s, '$9,999.99')"},
    left_to_spark=formats.LEFT_TO_SPARK,
)
@replaces(
    "TryToNumber",
    examples={"try_to_number": "try_to_number(s, '999.99MI')"},
    left_to_spark=formats.LEFT_TO_SPARK,
)
def to_number(expression: Expression) -> RowFunction:
    format = formats.parsed(expression.arguments[1])
    read, places, fails = _reader(format), format.places, expression.name == "ToNumber"
    needs_digits = expression.spark >= (4, 2)  # older versions make 0 of none, or fail

    def row(text: str, _: str) -> Any:
        number = read(p.as_bytes(text))
        if number is None or number == _NO_DIGITS:
            if fails or (number is not None and not needs_digits):
                raise p.HandOver("a text does not match its format")
            return None
        return columns.of_unscaled(number, places)

    return row
