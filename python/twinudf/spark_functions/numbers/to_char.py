from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals import storage
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.numbers import formats
from twinudf.spark_functions.table import RowFunction, replaces

_ZERO, _COMMA, _POINT, _DOLLAR, _PLUS, _MINUS, _OPEN, _CLOSE, _SPACE, _HASH = b"0,.$+-<> #"
_TOO_LARGE = -1


def _unscaled(x: Any, whole_digits: int, places: int) -> int:
    """Its magnitude times 10**places, if that is whole and fits the format."""
    number: int = storage.coefficient_of(x)
    shift = places + storage.exponent_of(x)
    if number == storage.WIDE:
        raise p.HandOver("a number has over 18 digits")
    while shift < 0 and number % 10 == 0:
        number, shift = number // 10, shift + 1
    fits = shift >= 0 and number < storage.ten_to(whole_digits + places - shift)
    return number * storage.ten_to(shift) if fits else _TOO_LARGE


def _pad(made: bytes, used: int) -> int:
    """A space, which goes before any signs at the end."""
    at = used
    while at > 0 and made[at - 1] in (_PLUS, _MINUS, _OPEN):
        p.store(made, at, made[at - 1])
        at -= 1
    p.store(made, at, _SPACE)
    return used + 1


def _mark(made: bytes, used: int, mark: int) -> int:
    """A sign, which goes before any spaces at the end."""
    at = used
    p.store(made, used, _SPACE)
    while at > 0 and made[at - 1] == _SPACE:
        at -= 1
    p.store(made, at, mark)
    return used + 1


def _blank_a_lone_point(made: bytes, used: int) -> None:
    for at in range(used):
        if made[at] == _POINT and (at + 1 == used or made[at + 1] == _SPACE):
            p.store(made, at, _SPACE)


@inline
def _sign(made: bytes, used: int, negative: bool, has_plus: bool) -> int:
    if not negative and not has_plus:
        return p.copy(made, used, " ")
    _blank_a_lone_point(made, used)
    return _mark(made, used, _MINUS if negative else _PLUS)


@replaces(
    "ToCharacter",
    examples={"to_char": "to_char(m, '$999,999.99')", "to_varchar": "to_varchar(m, '000.99MI')"},
    left_to_spark=formats.LEFT_TO_SPARK,
)
def to_char(expression: Expression) -> RowFunction:
    before, has_dollar, whole, has_point, places, after = formats.parsed(expression.arguments[1])
    # Each place holds what it shows in front of the first digit.
    blanks = ",".join(
        ("0" if g.startswith("0") else " ") * len(g) for g in whole.split(",")
    ).encode()
    whole_digits, size = len(whole.replace(",", "")), len(whole) + places + 6
    signed_before, plus_before = bool(before), before == "S"
    signed_after, plus_after, in_brackets = after in ("S", "MI"), after == "S", after == "PR"

    def row(x: Any, _: str) -> str:
        number = _unscaled(x, whole_digits, places)
        negative = storage.is_negative(x) and number != 0
        digits, rest, first = p.buffer(whole_digits + places), max(number, 0), whole_digits
        for at in range(whole_digits + places - 1, -1, -1):
            first = min(first, at) if rest > 0 or number == _TOO_LARGE else first
            p.store(digits, at, _HASH if number == _TOO_LARGE else _ZERO + rest % 10)
            rest //= 10
        made, used, taken = p.buffer(size), 0, 0
        if in_brackets and negative:
            used = p.copy(made, used, "<")
        if signed_before:
            used = _sign(made, used, negative, plus_before)
        if has_dollar:
            used = p.copy(made, used, "$")
        for blank in blanks:
            if blank == _COMMA:
                shown = _COMMA if 0 <= made[used - 1] - _ZERO <= 9 else _SPACE
            else:
                shown, taken = digits[taken] if taken >= first else blank, taken + 1
            p.store(made, used, shown)
            used = _pad(made, used) if shown == _SPACE else used + 1
        if has_point:
            if used > 0 and made[used - 1] == _SPACE:
                p.store(made, used - 1, _ZERO)
            used = p.copy(made, p.copy(made, used, "."), p.view(digits, taken, taken + places))
        if signed_after:
            used = _sign(made, used, negative, plus_after)
        _blank_a_lone_point(made, used)
        if in_brackets:
            used = _mark(made, used, _CLOSE) if negative else p.copy(made, used, "  ")
        return p.as_str(p.view(made, 0, used), True)

    return row
