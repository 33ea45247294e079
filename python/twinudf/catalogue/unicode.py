"""This Python's Unicode tables, as native/core/unicode.hpp reads them. The JVM makes its own."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from functools import cache

_END = 0x40000  # no letter or digit lies above
_CLASSES = {"Lu": 1, "Ll": 2, "Lt": 3, "Lm": 3, "Lo": 3}
_DIGIT = 10


@cache
def classes() -> list[int]:
    def class_of(character: str) -> int:
        category = unicodedata.category(character)
        return _DIGIT + int(character) if category == "Nd" else _CLASSES.get(category, 0)

    found = [-1] * 128 + [class_of(chr(code)) for code in range(128, _END)]
    return [code << 32 | found[code] for code in range(128, _END) if found[code] != found[code - 1]]


def _replacements(replace: Callable[[str], str], end: int) -> list[int]:
    changed = ((code, new) for code in range(128, end) if (new := replace(chr(code))) != chr(code))
    return [code << 32 | ord(character) for code, new in changed for character in new]


@cache
def capitals() -> list[int]:
    return _replacements(str.upper, _END)


@cache
def bare_letters() -> list[int]:
    def bare(character: str) -> str:
        parts = unicodedata.normalize("NFD", character)
        kept = "".join(part for part in parts if not "\u0300" <= part <= "\u036f")
        return kept if character.isalpha() and kept != parts else character

    return _replacements(bare, 0x10000)
