"""`ast.literal_eval` of what JSON can also hold. The text is respelled as JSON, and then read."""

from __future__ import annotations

import ast
import keyword
import re
from json import JSONDecodeError
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.float_digits import NINE, ZERO
from twinudf.compiler.library.hints import Boxed
from twinudf.compiler.library.json import decoder
from twinudf.compiler.library.parsing import peek
from twinudf.compiler.library.registry import implements, inline

_DOUBLE, _SINGLE, _BACKSLASH, _NEWLINE, _U, _X, _D, _E = b"\"'\\\nuxde"
_DEEPEST = 50  # well within what Python's parser takes
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_KEYWORDS = frozenset(keyword.kwlist)
_UNLIKE_JSON = "literal_eval met a malformed text, or a literal that JSON has no form for"


def _copy_string(data: bytes, at: int, made: bytes, used: int) -> tuple[int, int]:
    """From its opening quote. Gives both places after it."""
    quote = data[at]
    p.store(made, used, _DOUBLE)
    at, used = at + 1, used + 1
    while (byte := peek(data, at)) != quote:
        if byte == 0:
            raise p.HandOver(_UNLIKE_JSON)
        if byte == _BACKSLASH:
            at += 1
            byte = peek(data, at)
            may_be_surrogate = byte == _U and peek(data, at + 1) | 0x20 == _D
            if may_be_surrogate or byte not in b"'\"\\bfnrtux":
                raise p.HandOver(_UNLIKE_JSON)
            if byte == _X:
                used, byte = p.copy(made, used, b"\\u0"), ZERO
            elif byte != _SINGLE:
                used = p.copy(made, used, b"\\")
        elif byte == _DOUBLE:
            used = p.copy(made, used, b"\\")
        p.store(made, used, byte)
        at, used = at + 1, used + 1
    p.store(made, used, _DOUBLE)
    return at + 1, used + 1


def _in_json(data: bytes) -> str:
    """What is malformed stays so, and nothing passes that only JSON allows."""
    made, used, at, depth = p.buffer(2 * p.size(data) + 4), 0, 0, 0
    while at < p.size(data):
        byte = data[at]
        if byte in (_SINGLE, _DOUBLE):
            at, used = _copy_string(data, at, made, used)
        elif byte == _U and peek(data, at + 1) in (_SINGLE, _DOUBLE):
            at += 1
        elif (
            byte in b" ,:-+.[]{}\t"
            or ZERO <= byte <= NINE
            or (byte | 0x20 == _E and at > 0 and ZERO <= data[at - 1] <= NINE)
            or (byte == _NEWLINE and depth > 0)
        ):
            depth += (byte | 0x20 == ord("{")) - (byte | 0x20 == ord("}"))
            if depth > _DEEPEST:
                raise p.HandOver(_UNLIKE_JSON)
            p.store(made, used, byte)
            at, used = at + 1, used + 1
        else:
            rest = p.view(data, at, p.size(data))
            if not rest.startswith((b"None", b"True", b"False")):
                raise p.HandOver(_UNLIKE_JSON)
            word = b"null" if byte == ord("N") else b"true" if byte == ord("T") else b"false"
            at, used = at + p.size(word), p.copy(made, used, word)
    return p.as_str(p.view(made, 0, used), p.is_ascii(data))


def _parsed(text: str) -> Boxed:
    if not text:
        raise SyntaxError
    if _NAME.fullmatch(text) and text not in _KEYWORDS:
        raise ValueError
    try:
        return decoder.parsed(_in_json(p.as_bytes(text)))
    except JSONDecodeError:
        raise p.HandOver(_UNLIKE_JSON) from None


@implements(ast.literal_eval)
@inline
def literal_eval(node_or_string: str | None) -> Any:
    if node_or_string is None:
        raise ValueError
    return p.as_json(_parsed(node_or_string))
