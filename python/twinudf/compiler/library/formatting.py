"""Values as text: `str`, `repr`, and the fields that lower/formats.py has parsed."""

from __future__ import annotations

from math import inf
from typing import Any

from twinudf.compiler.library import float_digits, nested, unicode
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.registry import implements, inline
from twinudf.compiler.library.text import codes, store_code

DIGITS = b"0123456789abcdef"
_BACKSLASH = ord("\\")


def digits_of(number: int, base: int) -> str:
    """Without its sign."""
    room = 20 if base == 10 else 64
    made, at = p.buffer(room), room
    below = number if number < 0 else -number
    while below != 0 or at == room:
        at -= 1
        rest = below // 10 if base == 10 else below // base  # a constant divides faster
        p.store(made, at, DIGITS[rest * base - below])
        below = rest
    return p.as_str(p.view(made, at, room), True)


@implements(str)
@inline
def same_text(object: str = "") -> str:
    return object


@implements(str)
@inline
def message(error: Exception) -> Any:
    """Python's own messages change from version to version, so they are left to it."""
    if not p.recast(error, "str"):
        raise p.HandOver("a handler read the message of one of Python's errors")
    return p.recast(error, "str")


@implements(str, repr, ascii)
def show_constant(value: bool | None, /) -> str:
    return "None" if value is None else "True" if value else "False"


@implements(str, repr, ascii)
def show_int(number: int, /) -> str:
    return "-" + digits_of(number, 10) if number < 0 else digits_of(number, 10)


@implements(str, repr, ascii)
def show_float(x: float, /) -> str:
    return format_float(x, "", -1, "", "", " ", ">", 0)


@implements(str)
def show_other(value: bytes | list[Any] | tuple[Any, ...], /) -> str:
    return repr(value)


@implements(repr)
def show_text(text: Text, /) -> str:
    return _quoted(text, False)


@implements(ascii)
def show_in_ascii(text: Text, /) -> str:
    return _quoted(text, True)


def _quoted(text: Text, only_ascii: bool) -> str:
    data = p.as_bytes(text)
    quote = ord('"') if b"'" in data and b'"' not in data else ord("'")
    made = p.buffer(4 * p.size(text) + 3)
    used = store_code(made, p.copy(made, 0, "b" if isinstance(text, bytes) else ""), quote)
    for code in codes(text):
        letter = ord("t") if code == 9 else ord("n") if code == 10 else ord("r") * (code == 13)
        if letter != 0 or code in (quote, _BACKSLASH):
            used = store_code(made, store_code(made, used, _BACKSLASH), letter or code)
        elif 32 <= code < 127 or (
            isinstance(text, str) and not only_ascii and unicode.has(unicode.PRINTABLE, code)
        ):
            used = store_code(made, used, code)
        else:
            places = 2 if code < 0x100 else 4 if code < 0x10000 else 8
            used = p.copy(made, used, "\\x" if places == 2 else "\\u" if places == 4 else "\\U")
            for shift in range(4 * places - 4, -1, -4):
                used = store_code(made, used, DIGITS[code >> shift & 15])
    return p.as_str(p.view(made, 0, store_code(made, used, quote)), False)


@implements(repr)
def show_items(items: list[Any] | tuple[Any, ...], /) -> str:
    if p.is_recursive(items):
        return nested.show(p.box(items))
    inner = ", ".join([repr(item) for item in items])
    if isinstance(items, list):
        return f"[{inner}]"
    return f"({inner},)" if len(items) == 1 else f"({inner})"


@implements(hex)
def show_hex(number: int, /) -> str:
    return f"{number:#x}"


@implements(oct)
def show_octal(number: int, /) -> str:
    return f"{number:#o}"


@implements(bin)
def show_binary(number: int, /) -> str:
    return f"{number:#b}"


def _aligned(head: str, body: str, fill: str, align: str, width: int) -> str:
    room = max(width - len(head) - len(body), 0)
    if align == "=":
        return f"{head}{fill * room}{body}"
    left = 0 if align == "<" else room if align == ">" else room // 2
    return f"{fill * left}{head}{body}{fill * (room - left)}"


@inline
def format_str(text: str, precision: int, fill: str, align: str, width: int) -> str:
    kept = text if precision < 0 else text[:precision]
    return _aligned("", kept, fill, align, width) if width > 0 else kept


def _grouped(digits: str, separator: str, group: int, width: int) -> str:
    """With zeros in front until it is `width` wide."""
    count = p.size(digits)
    while count + (count - 1) // group < width:
        count += 1
    digits = digits.zfill(count)
    first = (count - 1) % group + 1
    return separator.join(
        [digits[:first], *(digits[i : i + group] for i in range(first, count, group))]
    )


@inline
def _laid_out(
    head: str, whole: str, tail: str, separator: str, group: int, fill: str, align: str, width: int
) -> str:
    if separator and whole:
        room = width - len(head) - len(tail) if fill == "0" and align == "=" else 0
        whole = _grouped(whole, separator, group, room)
    return _aligned(head, whole + tail, fill, align, width) if width > 0 else f"{head}{whole}{tail}"


@inline
def format_int(
    number: int,
    style: str,
    prefix: str,
    least_digits: int,
    sign: str,
    separator: str,
    fill: str,
    align: str,
    width: int,
) -> str:
    base = 10 if style == "d" else 2 if style == "b" else 8 if style == "o" else 16
    digits = digits_of(number, base)
    digits = digits.upper() if style == "X" else digits
    digits = digits.zfill(least_digits) if least_digits > 1 else digits
    head = "-" + prefix if number < 0 else sign + prefix
    return _laid_out(head, digits, "", separator, 3 if base == 10 else 4, fill, align, width)


def positional(digits: bytes, point: int, places: int) -> str:
    whole = max(point, 1)
    made, used = p.buffer(whole + places + (places > 0)), 0
    for i in range(point - whole, point + places):
        if i == point:
            used = p.copy(made, used, ".")
        p.store(made, used, digits[i] if 0 <= i < p.size(digits) else float_digits.ZERO)
        used += 1
    return p.as_str(made, True)


def _scientific(digits: bytes, point: int, places: int) -> str:
    exponent = point - 1 if digits else 0
    mark = "e-" if exponent < 0 else "e+"
    return f"{positional(digits, 1, places)}{mark}{digits_of(exponent, 10).zfill(2)}"


def _general(digits: bytes, point: int, widest: int, least_places: int) -> str:
    if digits and not -4 < point <= widest:
        return _scientific(digits, point, p.size(digits) - 1)
    return positional(digits, point, max(p.size(digits) - point, least_places))


@inline
def _magnitude(x: float, style: str, precision: int) -> str:
    places = 6 if precision < 0 else precision
    if style in ("f", "F", "%"):
        digits, point = float_digits.fixed(x, places)
        return positional(digits, point, places)
    if style in ("e", "E"):
        digits, point = float_digits.significant(x, places + 1)
        return _scientific(digits, point, places)
    if style == "" and precision < 0:
        digits, point = float_digits.shortest(x)
        return _general(digits, point, 16, 1)
    keep = places or 1
    digits, point = float_digits.significant(x, keep)
    if style == "" and not digits and keep == 1:
        return "0e+00"
    return _general(digits, point, keep - 1, 1) if style == "" else _general(digits, point, keep, 0)


@inline
def format_float(
    number: float,
    style: str,
    precision: int,
    sign: str,
    separator: str,
    fill: str,
    align: str,
    width: int,
) -> str:
    x = abs(number * 100.0 if style == "%" else number)
    body = "nan" if x != x else "inf" if x == inf else _magnitude(x, style, precision)
    body = body.upper() if style in ("E", "F", "G") else body + "%" if style == "%" else body
    head = "-" if p.to_bits(number) < 0 and x == x else sign
    return with_fraction(head, body, separator, fill, align, width)


@inline
def with_fraction(head: str, body: str, separator: str, fill: str, align: str, width: int) -> str:
    whole = p.size(body) - p.size(body.lstrip("0123456789")) if separator else 0
    digits, tail = (body[:whole], body[whole:]) if separator else ("", body)
    return _laid_out(head, digits, tail, separator, 3, fill, align, width)
