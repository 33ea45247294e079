"""`unicodedata`, by the algorithms of UAX 15 and with this Python's tables."""

from __future__ import annotations

import unicodedata
from functools import cache
from itertools import groupby

import numpy as np

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import string_builder, unicode
from twinudf.compiler.library.lazy_constants import lazy
from twinudf.compiler.library.registry import folded, implements, inline
from twinudf.compiler.library.text import codes, store_code
from twinudf.compiler.refusal import NotCompiledError

_SYLLABLE, _LEAD, _VOWEL, _TAIL = 0xAC00, 0x1100, 0x1161, 0x11A7
_LEADS, _VOWELS, _TAILS = 19, 21, 28
_SYLLABLES = _LEADS * _VOWELS * _TAILS
_FIRST_MARK = 0x300


@cache
def _decomposable() -> list[str]:
    found = filter(unicodedata.decomposition, map(chr, range(0x30000)))
    return [c for c in found if not 0 <= ord(c) - _SYLLABLE < _SYLLABLES]


@folded("a normal form")
@cache
def _decompositions(form: str) -> dict[int, str]:
    if form not in ("NFC", "NFD", "NFKC", "NFKD"):
        raise NotCompiledError(f"the normal form {form!r}", "Name NFC, NFD, NFKC or NFKD.")
    pairs = (
        (c, unicodedata.normalize("NFKD" if "K" in form else "NFD", c)) for c in _decomposable()
    )
    return {ord(c): parts for c, parts in pairs if parts != c}


def _pairs() -> dict[int, int]:
    split = {c: unicodedata.decomposition(c).split() for c in _decomposable()}
    return {
        int(parts[0], 16) << 21 | int(parts[1], 16): ord(c)
        for c, parts in split.items()
        if len(parts) == 2 and parts[0][0] != "<" and unicodedata.normalize("NFC", c) == c
    }


@cache
def _categories() -> tuple[bytes, str]:
    """Where each run of one category starts, and their names end to end."""
    runs = groupby(map(unicodedata.category, map(chr, range(0x110000))))
    names, sizes = zip(*((name, len(list(run))) for name, run in runs), strict=True)
    return np.cumsum([0, *sizes[:-1]]).astype("<u4").tobytes(), "".join(names)


_COMPOSED = lazy(_pairs)
_CLASSES = lazy(lambda: {c: n for c in range(0x20000) if (n := unicodedata.combining(chr(c)))})
_STARTS, _NAMES = lazy(lambda: _categories()[0]), lazy(lambda: _categories()[1])


def _class_of(code: int) -> int:
    return 0 if code < _FIRST_MARK else _CLASSES.get(code, 0)


def _enter(words: bytes, count: int, code: int) -> int:
    """Each word is a class above a code. A mark goes back past those of higher classes."""
    rank, at = _class_of(code), count
    while rank > 0 and at > 0 and p.word32(words, at - 1) >> 24 > rank:
        p.store32(words, at, p.word32(words, at - 1))
        at -= 1
    p.store32(words, at, rank << 24 | code)
    return count + 1


def _composite(first: int, second: int) -> int:
    """Or 0."""
    if 0 <= first - _LEAD < _LEADS and 0 <= second - _VOWEL < _VOWELS:
        return _SYLLABLE + ((first - _LEAD) * _VOWELS + second - _VOWEL) * _TAILS
    is_open = 0 <= first - _SYLLABLE < _SYLLABLES and (first - _SYLLABLE) % _TAILS == 0
    if is_open and 0 < second - _TAIL < _TAILS:
        return first + second - _TAIL
    return 0 if second < _FIRST_MARK else _COMPOSED.get(first << 21 | second, 0)


def _compose(words: bytes, count: int) -> int:
    kept, starter = 0, -1
    for at in range(count):
        word, both = p.word32(words, at), 0
        if starter >= 0 and (starter == kept - 1 or p.word32(words, kept - 1) >> 24 < word >> 24):
            both = _composite(p.word32(words, starter), word & 0xFFFFFF)
        p.store32(words, starter if both != 0 else kept, both or word)
        if both == 0:
            starter, kept = kept if word >> 24 == 0 else starter, kept + 1
    return kept


def _normal(text: str, decompositions: dict[int, str], composes: bool) -> str:
    words, count = p.buffer(4 * p.size(text)), 0
    for code in codes(text):
        parts = "" if code < 128 else decompositions.get(code, "")
        words = string_builder.with_room(
            words, 4 * count, 4 * max(p.size(parts), 3 if code > 127 else 1)
        )
        if 0 <= (index := code - _SYLLABLE) < _SYLLABLES:
            count = _enter(words, count, _LEAD + index // (_VOWELS * _TAILS))
            count = _enter(words, count, _VOWEL + index // _TAILS % _VOWELS)
            count = _enter(words, count, _TAIL + index % _TAILS) if index % _TAILS else count
        elif not parts:
            count = _enter(words, count, code)
        for part in codes(parts):
            count = _enter(words, count, part)
        p.check_steps()
    used = 0
    for at in range(_compose(words, count) if composes else count):  # UTF-8 is never longer
        used = store_code(words, used, p.word32(words, at) & 0xFFFFFF)
    return string_builder.finished(text, words, used)  # type: ignore[no-any-return]


@implements(unicodedata.normalize)
@inline
def normalize(form: str, text: str, /) -> str:
    table = _decompositions(form)
    return text if text.isascii() else _normal(text, table, form in ("NFC", "NFKC"))


@implements(unicodedata.category)
def category(text: str, /) -> str:
    run = unicode.rank(_STARTS, p.size(_STARTS) >> 2, ord(text))
    return p.view(_NAMES, 2 * run - 2, 2 * run)  # type: ignore[no-any-return]


@implements(unicodedata.combining)
def combining(text: str, /) -> int:
    return _class_of(ord(text))
