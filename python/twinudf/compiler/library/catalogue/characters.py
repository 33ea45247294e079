"""The catalogue's functions of characters and bytes: `mask`, `strip_accents`, `chr`, `luhn_check`,
`crc32`, `base64` and `unbase64`."""

from __future__ import annotations

import base64
import re
import unicodedata
import zlib
from typing import Any

from twinudf.catalogue.unicode import bare_letters
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.catalogue.calls import each_text, for_texts, options
from twinudf.compiler.library.lazy_constants import lazy
from twinudf.compiler.library.registry import catalogue_function, implements, inline
from twinudf.errors import BadRowError

_LAST_CHAR, _LINE = 0xFFFF, 76
_NO_SYMBOL = re.compile("[^A-Za-z0-9+/]")
_BARE = lazy(
    lambda: (
        {entry >> 32: entry & 0xFFFFFFFF for entry in reversed(bare_letters())}
        | dict.fromkeys(range(0x300, 0x370))
    )
)


def _masked(text: str, upper: int, lower: int, digit: int, other: int) -> str:
    def covered(character: str) -> str:
        is_pair, kind = ord(character) > _LAST_CHAR, unicodedata.category(character)
        cover = (
            upper if kind == "Lu" else lower if kind == "Ll" else digit if kind == "Nd" else other
        )
        cover = other if is_pair else cover
        return character if cover < 0 else chr(cover) * (1 + is_pair)

    return "".join([covered(character) for character in text])


@implements(catalogue_function("mask"))
@inline
def mask(
    text: list[Any], /, *, upper: Any = "X", lower: Any = "x", digit: Any = "n", other: Any = None
) -> list[Any]:
    return each_text(_masked, text, *options("mask", upper, lower, digit, other))


def _strip_accents(text: str) -> str:
    return text.translate(_BARE)


def _luhn_check(text: str) -> bool:
    total, shifted = 0, 0  # if this digit is the last, and if one more follows
    for character in text:
        if ord(character) > _LAST_CHAR or not character.isdecimal():
            return False
        value = int(character)
        total, shifted = shifted + value, total + 2 * value - 9 * (value > 4)
    return bool(text) and total % 10 == 0


def _unbase64(text: str) -> bytes:
    """As Java's MIME decoder."""
    head, padding, tail = text.partition("=")
    symbols = _NO_SYMBOL.sub("", head)
    group = p.size(symbols) & 3
    is_sound = group == 3 or (group == 2 and tail.startswith("=")) if padding else group != 1
    if not is_sound or _NO_SYMBOL.sub("", tail):
        raise BadRowError
    return base64.b64decode(symbols + "=" * (-group & 3))


for_texts("strip_accents", _strip_accents)
for_texts("luhn_check", _luhn_check)
for_texts("unbase64", _unbase64)


def _character(code: object) -> str | None:
    if isinstance(code, int) and not isinstance(code, bool):
        return chr(code & 0xFF) if code >= 0 else ""
    if code is not None:
        raise p.HandOver("twinudf's chr was given a value that is not an int")
    return None


@implements(catalogue_function("chr"))
def characters(code: list[Any], /) -> list[Any]:
    return [_character(one) for one in code]


def _as_bytes(data: object) -> bytes:
    if not isinstance(data, (str, bytes)):
        raise p.HandOver("twinudf's base64 and crc32 take lists of str or bytes")
    return p.as_bytes(data)


@implements(catalogue_function("crc32"))
def checksums(data: list[Any], /) -> list[Any]:
    return [None if one is None else zlib.crc32(_as_bytes(one)) for one in data]


def _in_base64(data: bytes, is_one_line: int) -> str:
    text = base64.b64encode(data).decode()
    if is_one_line:
        return text
    return "\r\n".join([text[at : at + _LINE] for at in range(0, len(text), _LINE)])


@implements(catalogue_function("base64"))
@inline
def in_base64(data: list[Any], /, *, lines: Any = None) -> list[Any]:
    is_one_line = options("base64", lines)[0] == 1
    return [None if one is None else _in_base64(_as_bytes(one), is_one_line) for one in data]
