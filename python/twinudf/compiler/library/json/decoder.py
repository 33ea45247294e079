"""`json.loads`. It rejects what Python rejects."""

from __future__ import annotations

import json
from json import JSONDecodeError
from math import inf, nan
from typing import Any

from twinudf.compiler.library import dicts, encoding, nested, parsing, scanning
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.float_digits import NINE, ZERO
from twinudf.compiler.library.hints import Boxed
from twinudf.compiler.library.parsing import peek
from twinudf.compiler.library.registry import implements, inline
from twinudf.compiler.library.text import matches_at, store_code

_QUOTE, _BACKSLASH, _COMMA, _COLON, _MINUS, _PLUS, _POINT, _U = b'"\\,:-+.u'
_LIST, _LIST_END, _DICT, _DICT_END = b"[]{}"
_ESCAPES, _ESCAPED = b'"\\/bfnrt', b'"\\/\b\f\n\r\t'
_IS_SPECIAL = bytes(byte < 32 or byte in (_QUOTE, _BACKSLASH) for byte in range(256))
_PLAIN_DIGITS = 18


def _after_space(data: bytes, at: int) -> int:
    while at < p.size(data) and data[at] <= 32 and (1 << data[at]) & 0x100002600 != 0:
        at += 1
    return at


def _after_digits(data: bytes, at: int) -> int:
    while at < p.size(data) and ZERO <= data[at] <= NINE:
        at += 1
    return at


def _unit(data: bytes, at: int) -> int:
    """Of the escape whose `u` is there."""
    code = 0
    for place in range(at + 1, at + 5):
        digit = parsing.digit_value(peek(data, place))
        if digit > 15:
            raise JSONDecodeError
        code = code << 4 | digit
    return code


def _end_of_string(data: bytes, start: int) -> int:
    """Where its closing quote is, made negative if it has escapes."""
    at, sign = start + 1, 1
    while (at := scanning.skip_marked(data, at, _IS_SPECIAL, 0, 0)) < p.size(data):
        byte = data[at]
        if byte == _QUOTE:
            return sign * at
        if byte < 32:
            raise JSONDecodeError
        if byte == _BACKSLASH and at + 1 < p.size(data):
            at, sign = at + 1, -1
            if data[at] == _U:
                _unit(data, at)
            elif data[at] not in _ESCAPES:
                raise JSONDecodeError
        at += 1
    raise JSONDecodeError


def _unescaped(data: bytes, at: int, end: int) -> str:
    made, used = p.buffer(end - at), 0
    while at < end:
        if data[at] != _BACKSLASH:
            p.store(made, used, data[at])
            used, at = used + 1, at + 1
        elif data[at + 1] != _U:
            p.store(made, used, _ESCAPED[_ESCAPES.find(p.view(data, at + 1, at + 2))])
            used, at = used + 1, at + 2
        else:
            code, at = _unit(data, at + 1), at + 6
            if code >> 10 == 0x36 and data[at] == _BACKSLASH and data[at + 1] == _U:
                low = _unit(data, at + 1)
                if low >> 10 == 0x37:
                    code, at = 0x10000 + ((code & 0x3FF) << 10 | low & 0x3FF), at + 6
            if code >> 11 == 0x1B:
                raise p.HandOver("a JSON string holds a lone surrogate, which UTF-8 cannot")
            used = store_code(made, used, code)
    return p.as_str(p.view(made, 0, used), False)


@inline
def _string(text: str, start: int, end: int) -> str:
    kept: str = (
        p.view(text, start + 1, end) if end > 0 else _unescaped(p.as_bytes(text), start + 1, -end)
    )
    return kept


def _end_of_number(data: bytes, at: int) -> int:
    """Made negative for a float, and 0 if there is none."""
    at += peek(data, at) == _MINUS
    whole = at + 1 if peek(data, at) == ZERO else _after_digits(data, at)
    if whole == at:
        return 0
    at = whole
    if peek(data, at) == _POINT and ZERO <= peek(data, at + 1) <= NINE:
        at = _after_digits(data, at + 1)
    if peek(data, at) | 0x20 == ord("e"):
        digits = at + 1 + (peek(data, at + 1) == _MINUS or peek(data, at + 1) == _PLUS)
        at = _after_digits(data, digits) if ZERO <= peek(data, digits) <= NINE else at
    return at if at == whole else -at


def _whole(digits: bytes) -> int:
    if p.size(digits) > _PLAIN_DIGITS:
        return parsing.parse_int(digits)
    number = 0
    for at in range(digits[0] == _MINUS, p.size(digits)):
        number = 10 * number + digits[at] - ZERO
    return -number if digits[0] == _MINUS else number


def _is_at(data: bytes, at: int, word: bytes) -> bool:
    return at + p.size(word) <= p.size(data) and matches_at(data, at, word)


def _word_at(data: bytes, at: int) -> tuple[Boxed, int]:
    if _is_at(data, at, b"null"):
        return p.box(None), at + 4
    if _is_at(data, at, b"true"):
        return p.box(True), at + 4
    if _is_at(data, at, b"false"):
        return p.box(False), at + 5
    if _is_at(data, at, b"NaN"):
        return p.box(nan), at + 3
    is_negative = peek(data, at) == _MINUS
    if not _is_at(data, at + is_negative, b"Infinity"):
        raise JSONDecodeError
    return p.box(-inf if is_negative else inf), at + is_negative + 8


def parsed(text: str) -> Boxed:
    """`holder` is the innermost open list or dict. A value enters it as soon as it starts."""
    data, root = p.as_bytes(text), [p.box(None)]
    holder: Any = root
    outer: list[Any] = []
    at, key = _after_space(data, 0), ""
    while True:
        if isinstance(holder, dict):
            if peek(data, at) != _QUOTE:
                raise JSONDecodeError
            end = _end_of_string(data, at)
            key, at = _string(text, at, end), _after_space(data, abs(end) + 1)
            if peek(data, at) != _COLON:
                raise JSONDecodeError
            at = _after_space(data, at + 1)
        byte, inner = peek(data, at), holder
        opens = byte in (_DICT, _LIST)
        if opens:
            inner = {} if byte == _DICT else []
            value, at = p.box(inner), at + 1
        elif byte == _QUOTE:
            end = _end_of_string(data, at)
            value, at = p.box(_string(text, at, end)), abs(end) + 1
        elif (end := _end_of_number(data, at)) > 0:
            value, at = p.box(_whole(p.view(data, at, end))), end
        elif end < 0:
            value, at = p.box(parsing.parse_float(p.view(data, at, -end))), -end
        else:
            value, at = _word_at(data, at)
        if isinstance(holder, dict):
            dicts.put(holder, key, value)
        else:
            p.push(holder, value)
        at = _after_space(data, at)
        if opens:
            nested.check_depth(outer)
            p.push(outer, holder)
            holder = inner
        while outer and peek(data, at) == (_DICT_END if isinstance(holder, dict) else _LIST_END):
            holder, at, opens = outer.pop(), _after_space(data, at + 1), False
        if not outer:
            if at < p.size(data):
                raise JSONDecodeError
            return root[1]
        if not opens:
            if peek(data, at) != _COMMA:
                raise JSONDecodeError
            at = _after_space(data, at + 1)


@implements(json.loads)
@inline
def loads(s: str) -> Any:
    return p.as_json(parsed(s))


@implements(json.loads)
@inline
def loads_bytes(s: bytes) -> Any:
    if b"\0" in s[:2] or s.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise p.HandOver("json.loads was given UTF-16 or UTF-32")
    data = s.removeprefix(b"\xef\xbb\xbf")
    at = encoding.valid_prefix(data)
    if at + 1 < p.size(data) and data[at] == 0xED and data[at + 1] >> 5 == 5:
        raise p.HandOver("a JSON text holds a lone surrogate, which UTF-8 cannot")
    return p.as_json(parsed(data.decode()))
