from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.registry import inline
from twinudf.compiler.library.text import codes
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces
from twinudf.spark_functions.text import charsets


def _narrowed(text: str, limit: int, is_strict: bool) -> Text:
    made, used = p.buffer(p.size(text)), 0
    for code in codes(text):
        if code >= limit and is_strict:
            raise p.HandOver("encode met a character that its character set lacks")
        p.store(made, used, code if code < limit else ord("?"))
        used += 1
    return p.view(made, 0, used)


@inline
def _stored(made: bytes, at: int, unit: int, charset: charsets.Charset) -> int:
    for place in range(charset.unit):
        shift = 8 * (place if charset.is_little_endian else charset.unit - 1 - place)
        p.store(made, at + place, unit >> shift & 0xFF)
    return at + charset.unit


@inline
def _widened(text: str, charset: charsets.Charset) -> Text:
    made, used = p.buffer(charset.unit * (p.size(text) + 1)), 0
    if charset.unit == 2 and charset.may_have_a_mark and text:
        used = _stored(made, used, charsets.BYTE_ORDER_MARK, charset)
    for code in codes(text):
        if charset.unit == 2 and code > 0xFFFF:
            used = _stored(made, used, 0xD800 + (code - 0x10000 >> 10), charset)
            code = 0xDC00 + (code & 0x3FF)
        used = _stored(made, used, code, charset)
    return p.view(made, 0, used)


@replaces(
    "Encode",
    "Encode.encode",
    examples={"encode": "encode(s, 'UTF-16')"},
    left_to_spark=charsets.LEFT_TO_SPARK,
)
def encode(expression: Expression) -> RowFunction:
    charset, is_strict = charsets.of(expression)

    def row(text: str, *_options: Any) -> Text:
        if charset.unit > 1:
            return _widened(text, charset)
        if charset.limit == 0 or p.is_ascii(text):
            return p.as_bytes(text)
        return _narrowed(text, charset.limit, is_strict)

    return row
