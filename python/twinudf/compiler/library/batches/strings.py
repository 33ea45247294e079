"""The methods of `.str`, and the texts on which Arrow's kernels agree with Python's methods."""

from __future__ import annotations

from re import Pattern
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline

UNCOMMON = "Arrow may give a character another case or class than Python"
NOT_PLAIN = "Arrow's patterns may treat a character otherwise than Python's"
NO_STRING = "a value among strings is of another type"
_EACH_BYTE = 0x0101010101010101
_LOW_BITS = 0x7F * _EACH_BYTE


def is_common(code: int) -> bool:
    """Whether Arrow and Python give this character the same case and classes, in any version of
    Unicode. These are most Latin and Cyrillic letters, punctuation, kana and Hangul."""
    if code < 0x180:
        return code not in (0xAA, 0xBA, 0xBC, 0xBD, 0xBE, 0xDF, 0x130, 0x149)
    is_letter = 0x400 <= code < 0x460 or 0x3041 <= code < 0x3097 or 0xAC00 <= code < 0xD7A4
    return is_letter or 0x2010 <= code < 0x2028 or code == 0x20AC or 0x30A1 <= code < 0x30FB


def check_is_common(text: str, takes_ideographs: bool) -> None:
    if not p.is_ascii(text):
        for character in text:
            code = ord(character)
            if not is_common(code) and not (takes_ideographs and 0x4E00 <= code < 0x9FA6):
                raise p.HandOver(UNCOMMON)


def check_is_plain(text: str) -> None:
    """RE2's classes are of ASCII, its `\\s` is narrower, and its `$` is only at the very end."""
    for byte in p.as_bytes(text):
        if byte > 126 or (byte < 32 and byte != 9):
            raise p.HandOver(NOT_PLAIN)


def with_byte_replaced(text: str, old: int, new: int) -> str:
    """Both are ASCII. It takes eight bytes at a time, with no branch for those that it finds."""
    size = p.size(text)
    made = p.buffer(size + 7 & -8)
    for at in range(0, size, 8):
        word = p.eight_bytes(text, at)
        apart = word ^ old * _EACH_BYTE
        are_other = (p.wrapping_add(apart & _LOW_BITS, _LOW_BITS) | apart) >> 7
        word ^= (~are_other & _EACH_BYTE) * (old ^ new)
        p.store32(made, at >> 2, word)
        p.store32(made, (at >> 2) + 1, word >> 32)
    return p.as_str(p.view(made, 0, size), p.is_ascii(text))


@inline
def item(whole: Any, at: int) -> Any:
    place = at + len(whole) if at < 0 else at
    return whole[place] if 0 <= place < len(whole) else None


@inline
def sliced(whole: Any, start: int | None, stop: int | None) -> Any:
    return whole[start:stop]


@inline
def matches(text: str, method: Any, pattern: Pattern[str]) -> bool:
    return method(pattern, text) is not None


@inline
def count(text: str, pattern: Pattern[str]) -> int:
    return sum(1 for _ in pattern.finditer(text))


@inline
def group(text: str, pattern: Pattern[str], number: int) -> Any:
    found = pattern.search(text)
    return None if found is None else found.group(number)


@inline
def joined(words: list[str], separator: str) -> str:
    return separator.join(words)


@inline
def only_nan(x: Any) -> Any:
    """Of a value that should be a string. Whatever is missing becomes None."""
    if isinstance(x, float) and x != x:
        return None
    if x is not None and not isinstance(x, str):
        raise p.HandOver(NO_STRING)
    return x
