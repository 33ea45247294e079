"""JSON as Spark's parser takes it: with single quotes and control characters in strings, and with
anything after the first value. A place is negative where the text is malformed."""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline

MALFORMED = -1
_QUOTE, _APOSTROPHE, BACKSLASH, COMMA, _COLON, _MINUS, _PLUS, _POINT, _ZERO = b"\"'\\,:-+.0"
ARRAY, OBJECT = b"[{"
TO_ITS_END = ord("]") - ARRAY
"""From an opening bracket to its closing one."""
_IS_HEX = bytes(chr(byte) in "0123456789abcdefABCDEF" for byte in range(256))
ESCAPED = bytes(
    dict(zip(b"\"'\\/bfnrt", b"\"'\\/\b\f\n\r\t", strict=True)).get(b, 0) for b in range(256)
)
_DEEPEST, _LONGEST_NUMBER, _LONGEST_KEY = 62, 900, 40_000
_NEAR_A_LIMIT = "JSON is nested very deeply, or has a very long key or number"


@inline
def byte_at(data: bytes, at: int) -> int:
    return data[at] if at < p.size(data) else 0


def after_space(data: bytes, at: int) -> int:
    while at < p.size(data) and data[at] <= 32 and data[at] in (32, 9, 10, 13):
        at += 1
    return at


def after_string(data: bytes, at: int) -> int:
    quote = byte_at(data, at)
    if quote not in (_QUOTE, _APOSTROPHE):
        return MALFORMED
    at += 1
    while at < p.size(data):
        byte = data[at]
        if byte == quote:
            return at + 1
        if byte == BACKSLASH:
            at += 1
            if byte_at(data, at) == ord("u"):
                for place in range(at + 1, at + 5):
                    if _IS_HEX[byte_at(data, place)] == 0:
                        return MALFORMED
            elif ESCAPED[byte_at(data, at)] == 0:
                return MALFORMED
        at += 1
    return MALFORMED


def _after_digits(data: bytes, start: int) -> int:
    at = start
    while 0 <= byte_at(data, at) - _ZERO <= 9:
        at += 1
    return at if at > start else MALFORMED


def _after_number(data: bytes, start: int) -> int:
    at = start + (byte_at(data, start) == _MINUS)
    at = at + 1 if byte_at(data, at) == _ZERO else _after_digits(data, at)
    if at >= 0 and byte_at(data, at) == _POINT:
        at = _after_digits(data, at + 1)
    if at >= 0 and byte_at(data, at) | 32 == ord("e"):
        at = _after_digits(data, at + 1 + (byte_at(data, at + 1) in (_PLUS, _MINUS)))
    if at - start > _LONGEST_NUMBER:
        raise p.HandOver(_NEAR_A_LIMIT)
    return at


def _after_scalar(data: bytes, at: int) -> int:
    first = byte_at(data, at)
    if first in (_QUOTE, _APOSTROPHE):
        return after_string(data, at)
    if first < ord("f"):
        return _after_number(data, at)
    word = b"false" if first == ord("f") else b"null" if first == ord("n") else b"true"
    end = at + p.size(word)
    return end if end <= p.size(data) and p.view(data, at, end) == word else MALFORMED


def after_key(data: bytes, start: int) -> int:
    """Where its value starts."""
    at = after_string(data, start)
    if at - start > _LONGEST_KEY:
        raise p.HandOver(_NEAR_A_LIMIT)
    at = after_space(data, at) if at >= 0 else p.size(data)
    return after_space(data, at + 1) if byte_at(data, at) == _COLON else MALFORMED


def after_value(data: bytes, at: int) -> int:
    """And after the spaces that follow it."""
    depth = objects = 0  # a bit for each open bracket, set for an object's
    while at >= 0:
        first = byte_at(data, at)
        is_open = first in (ARRAY, OBJECT)
        at = at + 1 if is_open else _after_scalar(data, at)
        if at < 0:
            break
        at = after_space(data, at)
        if is_open:
            depth, objects = depth + 1, objects << 1 | (first == OBJECT)
            if depth == _DEEPEST:
                raise p.HandOver(_NEAR_A_LIMIT)
        while depth > 0 and byte_at(data, at) == (OBJECT if objects & 1 else ARRAY) + TO_ITS_END:
            at, depth, objects, is_open = after_space(data, at + 1), depth - 1, objects >> 1, False
        if depth == 0:
            return at
        if not is_open:
            if byte_at(data, at) != COMMA:
                break
            at = after_space(data, at + 1)
        if objects & 1:
            at = after_key(data, at)
    return MALFORMED


@inline
def each_member(data: bytes, bracket: int, visit: Any) -> bool:
    """Whether the text is a whole array or object. `visit` gets the place of each item or key."""
    at = after_space(data, 0)
    if byte_at(data, at) != bracket:
        return False
    at = after_space(data, at + 1)
    if byte_at(data, at) == bracket + TO_ITS_END:
        return True
    while True:
        end = after_value(data, after_key(data, at) if bracket == OBJECT else at)
        if end < 0:
            return False
        visit(at)
        if byte_at(data, end) != COMMA:
            return byte_at(data, end) == bracket + TO_ITS_END
        at = after_space(data, end + 1)
