"""str and bytes as sequences. Both are views of bytes, and a str is always valid UTF-8."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import slices, utf8_offsets
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.python_versions import raises
from twinudf.compiler.library.registry import implements, inline, slice_of

_CHR_OVERFLOWS = raises(OverflowError, lambda: chr(2**40))
_LONG, _HEADER, _MOST_ROOM = 64, 8, 2**27
_SURROGATE = "a string would hold a lone surrogate, which UTF-8 cannot"


@inline
def is_narrow(text: Text) -> bool:
    """Whether each of its items is one byte."""
    return isinstance(text, bytes) or p.is_ascii(text)


@inline
def byte_of(text: Text, at: int) -> int:
    return p.as_bytes(text)[at]


@inline
def width_at(text: Text, at: int) -> int:
    lead = byte_of(text, at)
    return 1 if isinstance(text, bytes) or lead < 0x80 else 2 + (lead >= 0xE0) + (lead >= 0xF0)


def before(text: Text, at: int) -> int:
    """Where the item before `at` starts."""
    at -= 1
    while isinstance(text, str) and byte_of(text, at) & 0xC0 == 0x80:
        at -= 1
    return at


def code_at(text: Text, at: int) -> int:
    code = byte_of(text, at)
    return _wide_code_at(p.as_bytes(text), at) if isinstance(text, str) and code >= 0x80 else code


def _wide_code_at(data: bytes, at: int) -> int:
    code = (data[at] & 0x1F) << 6 | data[at + 1] & 0x3F
    if data[at] >= 0xE0:
        code = (code & 0x3FF) << 6 | data[at + 2] & 0x3F
    return code << 6 | data[at + 3] & 0x3F if data[at] >= 0xF0 else code


def store_code(into: bytes, at: int, code: int) -> int:
    """Gives the place after it."""
    if code < 0x80:
        p.store(into, at, code)
        return at + 1
    width = 2 + (code >= 0x800) + (code >= 0x10000)
    p.store(into, at, 0xF00 >> width & 0xFF | code >> 6 * (width - 1))
    if width > 3:
        p.store(into, at + 1, 0x80 | code >> 12 & 0x3F)
    if width > 2:
        p.store(into, at + width - 2, 0x80 | code >> 6 & 0x3F)
    p.store(into, at + width - 1, 0x80 | code & 0x3F)
    return at + width


def codes(text: Text) -> Iterator[int]:
    at = 0
    while at < p.size(text):
        yield code_at(text, at)
        at += width_at(text, at)


@implements(len)
def length(text: Text, /) -> int:
    return p.size(text) if is_narrow(text) else utf8_offsets.length(p.as_bytes(text))


def offset(text: Text, index: int) -> int:
    """Of an index, which may count from the end. Outside the text it is -1, or past the size."""
    if is_narrow(text):
        return index if index >= 0 else max(index + p.size(text), -1)
    return utf8_offsets.offset(p.as_bytes(text), index)


def index_at(text: Text, at: int) -> int:
    """Of the item that starts at that byte, or -1 for -1."""
    return at if at <= 0 or is_narrow(text) else utf8_offsets.index_at(p.as_bytes(text), at)


@implements(operator.getitem)
def character(text: str, index: int, /) -> Any:
    at = offset(text, index)
    if not 0 <= at < p.size(text):
        raise IndexError
    return p.view(text, at, at + width_at(text, at))


@implements(operator.getitem)
def byte(text: bytes, index: int, /) -> int:
    at = offset(text, index)
    if not 0 <= at < p.size(text):
        raise IndexError
    return text[at]


@implements(slice_of)
def substring(text: Text, start: int | None, stop: int | None, step: None, /) -> Text:
    size = p.size(text)
    first = 0 if start is None else max(0, min(offset(text, start), size))
    last = size if stop is None else min(offset(text, stop), size)
    return p.view(text, first, max(first, last))


@implements(slice_of)
def strided(text: Text, start: int | None, stop: int | None, step: int, /) -> Text:
    index, count = slices.resolve(length(text), start, stop, step)
    made, used = p.buffer(p.size(text)), 0
    at = offset(text, index) if count > 0 else 0
    for taken in range(count):
        if taken > 0:
            at = at + step if is_narrow(text) else utf8_offsets.walked(p.as_bytes(text), at, step)
        used = p.copy(made, used, p.view(text, at, at + width_at(text, at)))
    return p.like(text, p.view(made, 0, used), p.is_ascii(text))


@implements(iter)
def characters(text: Text, /) -> Iterator[Any]:
    at = 0
    while at < p.size(text):
        start, at = at, at + width_at(text, at)
        yield p.view(text, start, at) if isinstance(text, str) else text[start]


@implements(operator.add, operator.iadd)
def concatenate(a: Text, b: Text, /) -> Text:
    size, is_ascii = p.size(a) + p.size(b), p.is_ascii(a) and p.is_ascii(b)
    if p.size(a) >= _LONG:
        return p.with_header(p.like(a, _appended(p.as_bytes(a), p.as_bytes(b)), is_ascii))
    made = p.buffer(size)
    p.copy(made, p.copy(made, 0, a), b)
    return p.like(a, made, is_ascii)


def _appended(a: bytes, b: bytes) -> bytes:
    """So that `out += piece` is not quadratic, a long result gets room to grow. A header of two
    words says how much of that room is used, since only the latest result may grow into it."""
    size = p.size(a) + p.size(b)
    header = p.behind(a, _HEADER) if p.has_header(a) else b""
    if header and p.word32(header, 0) == p.size(a) and size <= p.word32(header, 1):
        whole = p.behind(a, _HEADER + size)
    else:
        room = max(size, min(2 * size if header else size + _LONG, _MOST_ROOM))
        whole = p.buffer(_HEADER + room)
        p.store32(whole, 1, room)
        p.copy(whole, _HEADER, a)
    p.store32(whole, 0, size)
    p.copy(whole, _HEADER + p.size(a), b)
    made: bytes = p.view(whole, _HEADER, _HEADER + size)
    return made


@implements(operator.mul, operator.imul)
def repeat(text: Text, times: int, /) -> Text:
    times = max(0, min(times, 2**31)) if text else 0
    made, used = p.buffer(p.size(text) * times), 0
    for _ in range(times):
        used = p.copy(made, used, text)
    return p.like(text, made, p.is_ascii(text))


@implements(operator.mul, operator.imul)
def repeat_first(times: int, text: Text, /) -> Text:
    return repeat(text, times)


def matches_at(text: Text, at: int, part: Text) -> bool:
    """There must be room for it."""
    there, done = p.view(text, at, at + p.size(part)), 0
    while done < p.size(part):
        if p.eight_bytes(there, done) != p.eight_bytes(part, done):
            return False
        done += 8
    return True


@implements(operator.eq)
def equal(a: Text, b: Text, /) -> bool:
    return p.size(a) == p.size(b) and matches_at(a, 0, b)


def order(a: Text, b: Text) -> int:
    """UTF-8 sorts as its code points do."""
    for i in range(min(p.size(a), p.size(b))):
        if byte_of(a, i) != byte_of(b, i):
            return byte_of(a, i) - byte_of(b, i)
    return p.size(a) - p.size(b)


@implements(ord)
def code_of(text: Text, /) -> int:
    if not text or width_at(text, 0) != p.size(text):
        raise TypeError
    return code_at(text, 0)


@implements(chr)
def from_code(code: int, /) -> str:
    if 0xD800 <= code < 0xE000:
        raise p.HandOver(_SURROGATE)
    if _CHR_OVERFLOWS and not -(2**31) <= code < 2**31:
        raise OverflowError
    if not 0 <= code < 0x110000:
        raise ValueError
    made = p.buffer(4)
    return p.as_str(p.view(made, 0, store_code(made, 0, code)), code < 128)
