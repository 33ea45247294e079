from __future__ import annotations

from typing import Any

from twinudf.compiler.library import encoding
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline
from twinudf.compiler.library.text import store_code
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces
from twinudf.spark_functions.text import charsets

_MALFORMED = "decode met bytes that are malformed in its character set"


def _from_utf8(data: bytes, is_strict: bool) -> str:
    if encoding.is_utf8(data):
        return p.as_str(data, False)
    # Java puts one substitute for an encoded surrogate, where Python puts three.
    if is_strict or any(
        data[at - 1] == 0xED and 0xA0 <= data[at] < 0xC0 for at in range(1, len(data))
    ):
        raise p.HandOver(_MALFORMED)
    return data.decode("utf-8", "replace")


def _unit_at(data: bytes, at: int, size: int, is_little_endian: bool) -> int:
    if at + size > p.size(data):
        raise p.HandOver(_MALFORMED)
    unit = 0
    for place in range(size):
        unit = unit << 8 | data[at + (size - 1 - place if is_little_endian else place)]
    return unit


@inline
def _from_units(data: bytes, charset: charsets.Charset) -> str:
    at, size, is_little = 0, charset.unit, charset.is_little_endian
    if charset.may_have_a_mark and data:
        is_little = _unit_at(data, 0, size, True) == charsets.BYTE_ORDER_MARK
        at = size if _unit_at(data, 0, size, is_little) == charsets.BYTE_ORDER_MARK else 0
    made, used = p.buffer(3 * p.size(data) // 2), 0
    while at < p.size(data):
        code, at = _unit_at(data, at, size, is_little), at + size
        if size == 2 and 0xD800 <= code < 0xDC00:
            low = _unit_at(data, at, size, is_little) - 0xDC00
            if 0 <= low < 0x400:
                code, at = 0x10000 + (code - 0xD800 << 10) + low, at + size
        if 0xD800 <= code < 0xE000 or code > 0x10FFFF or code == 0xFFFE:  # Java 11 rejects the last
            raise p.HandOver(_MALFORMED)
        used = store_code(made, used, code)
    return p.as_str(p.view(made, 0, used), False)


@replaces(
    "StringDecode",
    "StringDecode.decode",
    examples={"decode": "decode(b, 'UTF-8')"},
    left_to_spark=charsets.LEFT_TO_SPARK,
)
def decode(expression: Expression) -> RowFunction:
    charset, is_strict = charsets.of(expression)

    def row(data: bytes, *_options: Any) -> str:
        if charset.unit > 1:
            return _from_units(data, charset)
        if charset.limit == 0:
            return _from_utf8(data, is_strict)
        if data.isascii():
            return p.as_str(data, True)
        if charset.limit == 256:
            return data.decode("latin-1")
        if is_strict:
            raise p.HandOver(_MALFORMED)
        return data.decode("ascii", "replace")

    return row
