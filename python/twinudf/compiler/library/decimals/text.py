"""Between a Decimal and its text."""

from __future__ import annotations

from decimal import Decimal, DecimalTuple, InvalidOperation
from typing import Any

from twinudf.compiler.library import formatting, parsing
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals import big_integers, rounding, storage
from twinudf.compiler.library.decimals.storage import exponent_of, is_negative
from twinudf.compiler.library.float_digits import NINE, ZERO
from twinudf.compiler.library.parsing import peek
from twinudf.compiler.library.registry import implements, inline

_PLUS, _MINUS, _POINT, _E = b"+-.e"
_LOWER = 0x20


@implements(Decimal)
def parse(value: str) -> Any:
    """Unlike `float`, it takes an underscore anywhere."""
    plain = parsing.in_ascii(value.strip()).replace(b"_", b"")
    negative = peek(plain, 0) == _MINUS
    start = 1 if negative or peek(plain, 0) == _PLUS else 0
    digits = p.buffer(p.size(plain))
    at, point = parsing.copy_digits(plain, start, digits, 0)
    used, exponent = point, 0
    if peek(plain, at) == _POINT:
        at, used = parsing.copy_digits(plain, at + 1, digits, point)
    if used == 0:
        if p.view(plain, start, p.size(plain)).lower().startswith((b"inf", b"nan", b"snan")):
            raise p.HandOver(storage.NOT_FINITE)
        raise InvalidOperation
    if peek(plain, at) | _LOWER == _E:
        downward = peek(plain, at + 1) == _MINUS
        at += 1 + (downward or peek(plain, at + 1) == _PLUS)
        if at >= p.size(plain):
            raise InvalidOperation
        while ZERO <= peek(plain, at) <= NINE:
            exponent, at = min(10 * exponent + plain[at] - ZERO, 2**40), at + 1
        exponent = -exponent if downward else exponent
    if at < p.size(plain):
        raise InvalidOperation
    return storage.made(
        negative, big_integers.trimmed(p.view(digits, 0, used)), exponent + point - used
    )


def _magnitude(x: Any) -> str:
    digits, exponent = storage.digits_of(x), exponent_of(x)
    point = max(p.size(digits), 1) + exponent
    if exponent <= 0 and point > -6:
        return formatting.positional(digits, point, -exponent)
    return f"{formatting.positional(digits, 1, max(p.size(digits) - 1, 0))}E{point - 1:+d}"


@implements(str)
def show(x: Decimal, /) -> str:
    return "-" + _magnitude(x) if is_negative(x) else _magnitude(x)


@implements(repr, ascii)
def show_quoted(x: Decimal, /) -> str:
    return f"Decimal('{show(x)}')"


@implements(Decimal.as_tuple)
def as_tuple(x: Decimal, /) -> Any:
    digits = tuple([digit - ZERO for digit in storage.digits_of(x) or b"0"])
    return p.as_named_tuple(DecimalTuple, (int(is_negative(x)), digits, exponent_of(x)))


def _fixed(x: Any, shift: int, precision: int) -> str:
    """Of x * 10**shift. With no precision it has the places that it needs."""
    places = precision if precision >= 0 else max(-exponent_of(x) - shift, 0)
    digits = storage.digits_of(rounding.rescaled(x, -places - shift, rounding.HALF_EVEN))
    return formatting.positional(digits, p.size(digits) - places, places)


@inline
def formatted(
    x: Decimal,
    style: str,
    precision: int,
    sign: str,
    separator: str,
    fill: str,
    align: str,
    width: int,
) -> str:
    if style == "%":
        body = _fixed(x, 2, precision) + "%"
    else:
        body = _fixed(x, 0, precision) if style else _magnitude(x)
    head = "-" if is_negative(x) else sign
    return formatting.with_fraction(head, body, separator, fill, align, width)
