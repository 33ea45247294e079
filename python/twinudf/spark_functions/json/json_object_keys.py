from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.text import store_code
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.json import scanning
from twinudf.spark_functions.table import RowFunction, replaces

_HIGH_SURROGATE, _LOW_SURROGATE = 0xD800 >> 10, 0xDC00 >> 10


def _unit_at(key: bytes, at: int) -> int:
    """Of an escape with four digits, or else 0."""
    unit = 0
    if scanning.byte_at(key, at) == scanning.BACKSLASH and key[at + 1] == ord("u"):
        for digit in p.view(key, at + 2, at + 6):
            unit = unit << 4 | (digit & 15) + 9 * (digit >> 6)
    return unit


def _unescaped(key: bytes) -> bytes:
    made, used, at = p.buffer(p.size(key)), 0, 0
    while at < p.size(key):
        is_escape = key[at] == scanning.BACKSLASH
        if not is_escape or key[at + 1] != ord("u"):
            p.store(made, used, scanning.ESCAPED[key[at + 1]] if is_escape else key[at])
            used, at = used + 1, at + 1 + is_escape
            continue
        code, at = _unit_at(key, at), at + 6
        if code >> 10 == _HIGH_SURROGATE and _unit_at(key, at) >> 10 == _LOW_SURROGATE:
            code, at = 0x10000 + ((code & 0x3FF) << 10 | _unit_at(key, at) & 0x3FF), at + 6
        is_half = code >> 10 in (_HIGH_SURROGATE, _LOW_SURROGATE)
        used = store_code(made, used, ord("?") if is_half else code)
    kept: bytes = p.view(made, 0, used)
    return kept


@replaces(
    "JsonObjectKeys",
    "json.JsonExpressionUtils.jsonObjectKeys",
    examples={"json_object_keys": "json_object_keys(s)"},
)
def json_object_keys(expression: Expression) -> RowFunction:
    def row(text: str) -> list[str] | None:
        data, keys = p.as_bytes(text), []

        def visit(at: int) -> None:
            key = p.view(data, at + 1, scanning.after_string(data, at) - 1)
            keys.append(p.as_str(_unescaped(key) if b"\\" in key else key, False))

        return keys if scanning.each_member(data, scanning.OBJECT, visit) else None

    return row
