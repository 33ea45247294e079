"""`json.dumps`."""

from __future__ import annotations

import json
from math import inf
from typing import Any

from twinudf.compiler.library import nested, sorting, string_builder
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.formatting import DIGITS
from twinudf.compiler.library.hash_index import KEYS, VALUES
from twinudf.compiler.library.hints import Boxed
from twinudf.compiler.library.registry import implements, inline
from twinudf.compiler.library.text import code_at, width_at

_QUOTE, _BACKSLASH = b'"\\'
_SHORT = bytes(
    ord(shown[2]) if len(shown := json.dumps(chr(code))) == 4 else 0 for code in range(128)
)


def _store_unit(made: bytes, used: int, unit: int) -> int:
    used = p.copy(made, used, b"\\u")
    for place in range(4):
        p.store(made, used + place, DIGITS[unit >> 12 - 4 * place & 15])
    return used + 4


def _escaped(text: str, only_ascii: bool) -> str:
    data, at, highest = p.as_bytes(text), 0, 126 if only_ascii else 255
    while at < p.size(data) and 32 <= data[at] <= highest and data[at] not in (_QUOTE, _BACKSLASH):
        at += 1
    if at == p.size(data):
        return text
    made = p.buffer(6 * p.size(data) - 5 * at)
    used = p.copy(made, 0, p.view(data, 0, at))
    while at < p.size(data):
        byte, width = data[at], 1
        if byte < 128 and _SHORT[byte] != 0:
            p.store(made, used, _BACKSLASH)
            p.store(made, used + 1, _SHORT[byte])
            used += 2
        elif 32 <= byte <= highest:
            p.store(made, used, byte)
            used += 1
        else:
            code, width = code_at(text, at), width_at(text, at)
            if code > 0xFFFF:
                used, code = _store_unit(made, used, 0xD7C0 + (code >> 10)), 0xDC00 | code & 0x3FF
            used = _store_unit(made, used, code)
        at += width
    return p.as_str(p.view(made, 0, used), only_ascii)


def _bare(boxed: Boxed) -> str:
    """Of None, a bool or a number. Empty for anything else."""
    value = p.unbox(boxed)
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and (value != value or abs(value) == inf):
        return "NaN" if value != value else "Infinity" if value > 0 else "-Infinity"
    return repr(value) if isinstance(value, (int, float)) else ""


def _in_order(boxed: Boxed) -> Boxed:
    table = p.unbox(boxed)
    if not isinstance(table, dict):
        return boxed
    keys, values = p.part(table, KEYS), p.part(table, VALUES)
    plain: list[Any] = []
    for at in range(p.count(keys)):
        key = p.unbox(keys[at])
        if not (key is None or isinstance(key, (int, float, str))):
            raise p.HandOver("json.dumps sorted keys of a type that it does not write")
        plain.append(key)
    order = sorting.order_of(plain)
    places = [p.word32(order, at) for at in range(p.count(keys))]
    return p.box(p.record(dict, [keys[i] for i in places], [values[i] for i in places], b"", 0))


def _key_text(boxed: Boxed, only_ascii: bool) -> str:
    key = p.unbox(boxed)
    text = _escaped(key, only_ascii) if isinstance(key, str) else _bare(boxed)
    if not text and not isinstance(key, str):
        raise TypeError
    return text


def _unknown(boxed: Boxed) -> str:
    raise TypeError


def _as_str(boxed: Boxed) -> str:
    value = p.unbox(boxed)
    return "" if isinstance(value, (list, tuple, dict, str, int, float)) else str(value)


def _as_given(boxed: Boxed) -> Boxed:
    return boxed


def _written(
    whole: Boxed,
    arranged: Any,
    default: Any,
    only_ascii: bool,
    indent: str | None,
    comma: str,
    colon: str,
) -> str:
    made, used = p.buffer(64), 0
    for what, boxed, depth, place, is_keyed, key in nested.walk(whole, arranged):
        value, name, closes = p.unbox(boxed), "", what == nested.CLOSE
        is_keyed, is_text = is_keyed and not closes, False
        lead = comma if place > 0 and not closes else ""
        if indent is not None and (place > 0 if closes else depth > 0):
            lead = f"{lead}\n{indent * depth}"
        if is_keyed:
            name = _key_text(key, only_ascii)
        if what != nested.LEAF:
            text = ("}" if closes else "{") if isinstance(value, dict) else "]" if closes else "["
        elif isinstance(value, str):
            text, is_text = _escaped(value, only_ascii), True
        elif not (text := _bare(boxed)):
            text, is_text = _escaped(default(boxed), only_ascii), True
        room = p.size(lead) + p.size(name) + p.size(colon) + p.size(text) + 4
        made = string_builder.with_room(made, used, room)
        used = p.copy(made, used, lead)
        if is_keyed:
            used = p.copy(made, _store_quoted(made, used, name), colon)
        used = _store_quoted(made, used, text) if is_text else p.copy(made, used, text)
    return string_builder.finished("", made, used)  # type: ignore[no-any-return]


def _store_quoted(made: bytes, used: int, text: str) -> int:
    p.store(made, used, _QUOTE)
    used = p.copy(made, used + 1, text)
    p.store(made, used, _QUOTE)
    return used + 1


@implements(json.dumps)
@inline
def dumps(
    obj: Any,
    *,
    ensure_ascii: int = True,
    indent: int | str | None = None,
    separators: tuple[str, str] | None = None,
    default: Any = None,
    sort_keys: int = False,
) -> str:
    if not p.is_known(sort_keys) or (default is not None and default is not str):
        p.refuse("json.dumps with these options", "Pass default=str, and a constant sort_keys.")
    comma, colon = separators or (", " if indent is None else ",", ": ")
    return _written(
        p.box(obj),
        _in_order if sort_keys else _as_given,
        _unknown if default is None else _as_str,
        ensure_ascii != 0,
        " " * indent if isinstance(indent, int) else indent,
        "" + comma,
        "" + colon,
    )
