"""Finding and replacing parts of a text."""

from __future__ import annotations

import operator
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import Lookup, Text, implements, inline, text_method
from twinudf.compiler.library.text import byte_of, length, matches_at, offset, width_at

_LONG_PART = 16


def search(text: Text, part: Text, start: int) -> int:
    """By bytes, or -1."""
    if not part:
        return start
    first, last = byte_of(part, 0), p.size(text) - p.size(part)
    while start <= last:
        if byte_of(text, start) == first:
            if matches_at(text, start, part):
                return start
            if p.size(part) > _LONG_PART:
                p.check_steps()
        start += 1
    return -1


def search_back(text: Text, part: Text, stop: int) -> int:
    at = stop - p.size(part)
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
        raise ValueError("byte must be in range(0, 256)")
    return any(other == byte for other in text)


@text_method("find")
def find(text: Text, part: Text, start: int | None = None, end: int | None = None, /) -> int:
    first, last = _first(text, start), _last(text, end)
    at = search(p.view(text, 0, last), part, first) if first <= last else -1
    return length(p.view(text, 0, at)) if at > 0 else at


@text_method("rfind")
def rfind(text: Text, part: Text, start: int | None = None, end: int | None = None, /) -> int:
    at = search_back(text, part, _last(text, end))
    return length(p.view(text, 0, at)) if at >= _first(text, start) else -1


@inline
def _found(text: Text, at: int) -> int:
    if at < 0:
        raise ValueError("substring not found" if isinstance(text, str) else "subsection not found")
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
        raise p.Fatal("startswith and endswith take a tuple of texts of one type")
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
def translate(text: str, table: Lookup | dict[int, Any], /) -> str:
    return "".join([_translated(table.get(ord(c), c)) for c in text])


def _translated(found: Any) -> str:
    if isinstance(found, int) and 0 <= found < 0x110000:
        return chr(found)
    if found is not None and not isinstance(found, str):
        raise p.Fatal("translate takes a table of characters, their codes, and None")
    return found or ""
