"""Stripping, splitting, joining and padding."""

from __future__ import annotations

import string
from collections.abc import Iterable
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning, string_builder, unicode
from twinudf.compiler.library.hints import OMITTED, Omitted, Text
from twinudf.compiler.library.registry import implements, inline, text_method
from twinudf.compiler.library.searching import search, search_back
from twinudf.compiler.library.text import before, byte_of, code_at, length, width_at

# U+0085 and U+00A0 start with C2, and all other spaces past ASCII with E1, E2 or E3.
_MAY_START_A_SPACE = bytes(byte <= 32 or byte in (0xC2, 0xE1, 0xE2, 0xE3) for byte in range(256))


def space_at(text: Text, at: int) -> bool:
    byte = byte_of(text, at)
    if byte <= 32:
        return byte >= (28 if isinstance(text, str) else 32) or 9 <= byte <= 13
    is_doubtful = isinstance(text, str) and byte >= 128 and _MAY_START_A_SPACE[byte] != 0
    return is_doubtful and unicode.is_space(code_at(text, at))


@inline
def _stripped_at(text: Text, at: int, these: Text | None) -> bool:
    if these is None:
        return space_at(text, at)
    p.check_steps()
    return search(these, p.view(text, at, at + width_at(text, at)), 0) >= 0


@text_method("lstrip")
def lstrip(text: Text, these: Text | None = None, /) -> Text:
    at = 0
    while at < p.size(text) and _stripped_at(text, at, these):
        at += width_at(text, at)
    return p.view(text, at, p.size(text))


@text_method("rstrip")
def rstrip(text: Text, these: Text | None = None, /) -> Text:
    at = p.size(text)
    while at > 0 and _stripped_at(text, before(text, at), these):
        at = before(text, at)
    return p.view(text, 0, at)


@text_method("strip")
def strip(text: Text, these: Text | None = None, /) -> Text:
    return rstrip(lstrip(text, these), these)


def _end_of_word(text: Text, at: int) -> int:
    """The first byte is known to be in the word."""
    while True:
        at = scanning.skip_word(text, at + 1)
        if at == p.size(text) or space_at(text, at):
            return at


@text_method("split")
def split_words(text: Text, /, sep: None = None, maxsplit: int = -1) -> list[Any]:
    words: list[Any] = []
    at, size = 0, p.size(text)
    while at < size:
        if space_at(text, at):
            at += width_at(text, at)
        else:
            start, at = at, size if maxsplit == 0 else _end_of_word(text, at)
            maxsplit -= maxsplit > 0
            p.push(words, p.view(text, start, at))
            at += at < size and byte_of(text, at) == 32
    return words


@inline
def _check_separator(sep: Text) -> None:
    if not sep:
        raise ValueError


@text_method("split")
def split(text: Text, /, sep: Text, maxsplit: int = -1) -> list[Any]:
    _check_separator(sep)
    parts: list[Any] = []
    done = 0
    while done <= p.size(text):
        at = -1 if maxsplit == 0 else search(text, sep, done)
        p.push(parts, p.view(text, done, at if at >= 0 else p.size(text)))
        done = at + p.size(sep) if at >= 0 else p.size(text) + 1
        maxsplit -= maxsplit > 0
    return parts


@text_method("rsplit")
def rsplit(text: Text, /, sep: Text | None = None, maxsplit: int = -1) -> list[Any]:
    parts: list[Any] = []
    if sep is None:
        text = rstrip(text)
    else:
        _check_separator(sep)
    while p.count(parts) != maxsplit:
        if sep is None:
            at = p.size(text)
            while at > 0 and not space_at(text, before(text, at)):
                at = before(text, at)
            if at == 0:
                break
            p.push(parts, p.view(text, at, p.size(text)))
            text = rstrip(p.view(text, 0, at))
        else:
            at = search_back(text, sep)
            if at < 0:
                break
            p.push(parts, p.view(text, at + p.size(sep), p.size(text)))
            text = p.view(text, 0, at)
    if text or sep is not None:
        p.push(parts, text)
    parts.reverse()
    return parts


@text_method("splitlines")
def splitlines(text: Text, /, keepends: int = 0) -> list[Any]:
    lines: list[Any] = []
    start, at, size = 0, 0, p.size(text)
    while at < size:
        code, end = code_at(text, at), at
        at += width_at(text, at)
        rare = 10 < code < 13 or 28 <= code <= 30 or code == 0x85 or code | 1 == 0x2029
        if code == 10 or code == 13 or (isinstance(text, str) and rare):
            at += code == 13 and at < size and byte_of(text, at) == 10
            p.push(lines, p.view(text, start, at if keepends else end))
            start = at
    if start < size:
        p.push(lines, p.view(text, start, size))
    return lines


@text_method("partition")
def partition(text: Text, sep: Text, /) -> tuple[Any, Any, Any]:
    _check_separator(sep)
    at = search(text, sep, 0)
    if at < 0:
        return text, p.view(text, 0, 0), p.view(text, 0, 0)
    return p.view(text, 0, at), sep, p.view(text, at + p.size(sep), p.size(text))


@text_method("rpartition")
def rpartition(text: Text, sep: Text, /) -> tuple[Any, Any, Any]:
    _check_separator(sep)
    at = search_back(text, sep)
    if at < 0:
        return p.view(text, 0, 0), p.view(text, 0, 0), text
    return p.view(text, 0, at), sep, p.view(text, at + p.size(sep), p.size(text))


@text_method("join")
@inline
def join(sep: Text, parts: Iterable[Any], /) -> Text:
    """Python takes all the parts before it looks at one, so a wrong one is reported last."""
    made, used, count, ascii_only = b"", 0, 0, p.is_ascii(sep)
    is_wrong = False
    for part in p.in_visible_order(parts):
        if not isinstance(part, type(sep)):
            is_wrong = True
        else:
            made = string_builder.with_room(made, used, p.size(sep) + p.size(part))
            if sep and count > 0:
                used = p.copy(made, used, sep)
            used, ascii_only = p.copy(made, used, part), ascii_only and p.is_ascii(part)
        count += 1  # noqa: SIM113
    if is_wrong:
        raise TypeError
    return p.like(sep, p.view(made, 0, used), ascii_only)


def padded(text: Text, left: int, right: int, fill: Text) -> Text:
    if length(fill) != 1:
        if isinstance(text, bytes):
            raise p.HandOver("the fill of bytes must be one byte")
        raise TypeError
    return text if left <= 0 and right <= 0 else fill * left + text + fill * right


@inline
def _room(text: Text, width: int) -> int:
    return max(width, 0) - length(text)


@inline
def _fill(text: Text, fill: Text) -> Text:
    return p.like(text, " ", True) if isinstance(fill, Omitted) else fill


@text_method("ljust")
def ljust(text: Text, width: int, fill: Text | Omitted = OMITTED, /) -> Text:
    return padded(text, 0, _room(text, width), _fill(text, fill))


@text_method("rjust")
def rjust(text: Text, width: int, fill: Text | Omitted = OMITTED, /) -> Text:
    return padded(text, _room(text, width), 0, _fill(text, fill))


@text_method("center")
def center(text: Text, width: int, fill: Text | Omitted = OMITTED, /) -> Text:
    room = max(_room(text, width), 0)
    left = room // 2 + (room & width & 1)
    return padded(text, left, room - left, _fill(text, fill))


@text_method("zfill")
def zfill(text: Text, width: int, /) -> Text:
    signed = 1 if text and (byte_of(text, 0) == ord("-") or byte_of(text, 0) == ord("+")) else 0
    zeros = p.like(text, "0", True) * _room(text, width)
    return p.view(text, 0, signed) + zeros + p.view(text, signed, p.size(text))


@implements(str.expandtabs)
def expandtabs(text: str, /, tabsize: int = 8) -> str:
    if not -(2**31) <= tabsize < 2**31:
        raise p.HandOver("a tab size past 32 bits")
    parts, column = [], 0
    for character in text:
        if character == "\t":
            character = " " * (tabsize - column % tabsize if tabsize > 0 else 0)
        column = 0 if character == "\n" or character == "\r" else column + len(character)
        parts.append(character)
    return "".join(parts)


@implements(bytes.expandtabs)
def expand_byte_tabs(data: bytes, /, tabsize: int = 8) -> bytes:
    return expandtabs(data.decode("latin-1"), tabsize).encode("latin-1")


@implements(string.capwords)
def capitalized_words(s: str, sep: str | None = None) -> str:
    return (sep or " ").join([word.capitalize() for word in s.split(sep)])
