"""Finding and replacing parts of a text."""

from __future__ import annotations

import operator
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning
from twinudf.compiler.library.hints import CapturedDict, Text
from twinudf.compiler.library.registry import implements, inline, text_method
from twinudf.compiler.library.text import byte_of, index_at, length, matches_at, offset, width_at

_SHORT_PART = 8


def search(text: Text, part: Text, start: int) -> int:
    """By bytes, or -1."""
    if not part:
        return start
    last, doubts = p.size(text) - p.size(part), 0
    while start <= last:
        start = scanning.skip_others(text, start, byte_of(part, 0))
        if start > last:
            break
        if p.size(part) == 1 or matches_at(text, start, part):
            return start
        start, doubts = start + 1, doubts + p.size(part)
        if p.size(part) > _SHORT_PART and doubts > 8 * p.size(text):
            return _search_in_one_pass(p.as_bytes(text), p.as_bytes(part), start)
    return -1


def _search_in_one_pass(data: bytes, part: bytes, start: int) -> int:
    """Knuth, Morris and Pratt's, for a text in which the part nearly matches at many places."""
    borders, matched = p.buffer(4 * p.size(part)), 0
    p.store32(borders, 0, 0)
    for at in range(1, p.size(part)):
        matched = _extend_match(part, borders, matched, part[at])
        p.store32(borders, at, matched)
    matched = 0
    for at in range(start, p.size(data)):
        matched = _extend_match(part, borders, matched, data[at])
        if matched == p.size(part):
            return at + 1 - matched
    return -1


def _extend_match(part: bytes, borders: bytes, matched: int, byte: int) -> int:
    while matched > 0 and part[matched] != byte:
        matched = p.word32(borders, matched - 1)
    return matched + (part[matched] == byte)


def search_back(text: Text, part: Text) -> int:
    at = p.size(text) - p.size(part)
    while at >= 0 and not matches_at(text, at, part):
        p.check_steps()
        at -= 1
    return max(at, -1)


@inline
def _first(text: Text, start: int | None) -> int:
    return 0 if start is None else max(offset(text, start), 0)


@inline
def _last(text: Text, end: int | None) -> int:
    return p.size(text) if end is None else max(0, min(offset(text, end), p.size(text)))


@implements(operator.contains)
def contains(text: Text, part: Text, /) -> bool:
    return search(text, part, 0) >= 0


@implements(operator.contains)
def contains_byte(text: bytes, byte: int, /) -> bool:
    if not 0 <= byte < 256:
        raise ValueError
    return any(other == byte for other in text)


@text_method("find")
def find(text: Text, part: Text, start: int | None = None, end: int | None = None, /) -> int:
    first, last = _first(text, start), _last(text, end)
    at = search(p.view(text, 0, last), part, first) if first <= last else -1
    return index_at(text, at)


@text_method("rfind")
def rfind(text: Text, part: Text, start: int | None = None, end: int | None = None, /) -> int:
    first, last = _first(text, start), _last(text, end)
    at = search_back(p.view(text, first, last), part) if first <= last else -1
    return index_at(text, first + at) if at >= 0 else -1


@inline
def _found(text: Text, at: int) -> int:
    if at < 0:
        raise ValueError
    return at


@text_method("index")
def index(text: Text, part: Text, start: int | None = None, end: int | None = None, /) -> int:
    return _found(text, find(text, part, start, end))


@text_method("rindex")
def rindex(text: Text, part: Text, start: int | None = None, end: int | None = None, /) -> int:
    return _found(text, rfind(text, part, start, end))


@text_method("count")
def count(text: Text, part: Text, start: int | None = None, end: int | None = None, /) -> int:
    first, last = _first(text, start), _last(text, end)
    if first > last:
        return 0
    text = p.view(text, first, last)
    if not part:
        return length(text) + 1
    found, at = 0, search(text, part, 0)
    while at >= 0:
        found, at = found + 1, search(text, part, at + p.size(part))
    return found


@text_method("startswith")
def startswith(text: Text, part: Text, start: int | None = None, end: int | None = None, /) -> bool:
    first = _first(text, start)
    return _last(text, end) - first >= p.size(part) and matches_at(text, first, part)


@text_method("endswith")
def endswith(text: Text, part: Text, start: int | None = None, end: int | None = None, /) -> bool:
    at = _last(text, end) - p.size(part)
    return at >= _first(text, start) and matches_at(text, at, part)


@inline
def _affix(text: Text, part: Any) -> Any:
    if type(part) is not type(text):
        raise p.HandOver("startswith and endswith take a tuple of texts of one type")
    return part


@text_method("startswith")
@inline
def starts_with_any(text: Text, parts: tuple[Any, ...], /) -> bool:
    return any(text.startswith(_affix(text, part)) for part in parts)


@text_method("endswith")
@inline
def ends_with_any(text: Text, parts: tuple[Any, ...], /) -> bool:
    return any(text.endswith(_affix(text, part)) for part in parts)


@text_method("removeprefix")
def removeprefix(text: Text, part: Text, /) -> Text:
    return p.view(text, p.size(part), p.size(text)) if startswith(text, part) else text


@text_method("removesuffix")
def removesuffix(text: Text, part: Text, /) -> Text:
    return p.view(text, 0, p.size(text) - p.size(part)) if endswith(text, part) else text


@text_method("replace")
def replace(text: Text, old: Text, new: Text, most: int = -1, /) -> Text:
    times = count(text, old)
    times = times if most < 0 else min(times, most)
    if times == 0:
        return text
    made = p.buffer(p.size(text) + times * (p.size(new) - p.size(old)))
    used, done = 0, 0
    for i in range(times):
        at = search(text, old, done if old or i == 0 else done + width_at(text, done))
        used = p.copy(made, p.copy(made, used, p.view(text, done, at)), new)
        done = at + p.size(old)
    p.copy(made, used, p.view(text, done, p.size(text)))
    return p.like(text, made, p.is_ascii(text) and p.is_ascii(new))


@implements(str.translate)
@inline
def translate(text: str, table: CapturedDict | dict[int, Any], /) -> str:
    return "".join([_translated(table.get(ord(c), c)) for c in text])


def _translated(found: Any) -> str:
    if isinstance(found, int) and 0 <= found < 0x110000:
        return chr(found)
    if found is not None and not isinstance(found, str):
        raise p.HandOver("translate takes a table of characters, their codes, and None")
    return found or ""
