"""Case, and the classes of characters."""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning, unicode
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.registry import implements, inline, text_method
from twinudf.compiler.library.splitting import space_at
from twinudf.compiler.library.text import (
    before,
    byte_of,
    code_at,
    codes,
    is_narrow,
    store_code,
    width_at,
)

_SIGMA, _FINAL_SIGMA = ord("Σ"), ord("ς")
_GROWTH = 3
"""No change of case takes more times the bytes."""


@inline
def _is_upper(byte: int) -> bool:
    return ord("A") <= byte <= ord("Z")


@inline
def _is_lower(byte: int) -> bool:
    return ord("a") <= byte <= ord("z")


@inline
def _is_letter(byte: int) -> bool:
    return _is_lower(byte | 32)


@inline
def _is_digit(byte: int) -> bool:
    return ord("0") <= byte <= ord("9")


@inline
def _flipped(text: Text, first_letter: int) -> Text:
    made = p.buffer(p.size(text))
    p.copy_flipped(made, text, first_letter)
    return p.like(text, made, p.is_ascii(text))


def _mends(made: bytes, text: str, mapping: bytes) -> bool:
    """Maps the characters past ASCII in a copy. False if one is not simply replaced by another."""
    at = 0
    while at < p.size(text):
        if byte_of(text, at) < 128:
            at = scanning.skip_ascii(text, at)
            continue
        code, width = code_at(text, at), width_at(text, at)
        if (place := _place_in(mapping, code)) >= 0:
            changes = _changes_of(mapping)
            first = (p.size(changes) >> 4) + 3 * place
            new = p.word32(changes, first)
            is_as_wide = 1 + (new >= 0x80) + (new >= 0x800) + (new >= 0x10000) == width
            if code == _SIGMA or p.word32(changes, first + 1) != 0 or not is_as_wide:
                return False
            store_code(made, at, new)
        at += width
    return True


@inline
def _changes_of(mapping: bytes) -> Any:
    return p.view(mapping, 2 * unicode.BASIC_PLANE, p.size(mapping))


def _place_in(mapping: bytes, code: int) -> int:
    if code < unicode.BASIC_PLANE:
        return (p.word32(mapping, code >> 1) >> 16 * (code & 1) & 0xFFFF) - 1
    changes = _changes_of(mapping)
    at = unicode.rank(changes, p.size(changes) >> 4, code) - 1
    return at if p.word32(changes, at) == code else -1


def _store_mapped(into: bytes, used: int, mapping: bytes, code: int) -> int:
    changes, at = _changes_of(mapping), _place_in(mapping, code)
    if at < 0:
        return store_code(into, used, code)
    first = (p.size(changes) >> 4) + 3 * at
    for i in range(first, first + 3):
        if p.word32(changes, i) != 0:
            used = store_code(into, used, p.word32(changes, i))
    return used


def _store_lower(into: bytes, used: int, text: str, at: int) -> int:
    code = code_at(text, at)
    if code < 128:
        return store_code(into, used, code | 32 if _is_upper(code) else code)
    if code == _SIGMA and _ends_a_word(text, at):
        return store_code(into, used, _FINAL_SIGMA)
    return _store_mapped(into, used, unicode.TO_LOWER, code)


def _ends_a_word(text: str, at: int) -> bool:
    left, right = at, at + width_at(text, at)
    while left > 0 and unicode.has(unicode.CASE_IGNORABLE, code_at(text, before(text, left))):
        left = before(text, left)
    while right < p.size(text) and unicode.has(unicode.CASE_IGNORABLE, code_at(text, right)):
        right += width_at(text, right)
    if left == 0 or not unicode.has(unicode.CASED, code_at(text, before(text, left))):
        return False
    return right == p.size(text) or not unicode.has(unicode.CASED, code_at(text, right))


@inline
def _rewritten(text: str, store: Any) -> str:
    """`store` takes the buffer, the bytes used and the character's place."""
    made, used, at = p.buffer(_GROWTH * p.size(text)), 0, 0
    while at < p.size(text):
        used, at = store(made, used, at), at + width_at(text, at)
    return p.as_str(p.view(made, 0, used), False)


def _mapped(text: str, mapping: bytes) -> str:
    return _rewritten(
        text, lambda to, used, at: _store_mapped(to, used, mapping, code_at(text, at))
    )


@text_method("lower")
def lower(text: Text, /) -> Text:
    made = _flipped(text, ord("A"))
    if is_narrow(text) or _mends(p.as_bytes(made), text, unicode.TO_LOWER):
        return made
    return _rewritten(text, lambda into, used, at: _store_lower(into, used, text, at))


@text_method("upper")
def upper(text: Text, /) -> Text:
    made = _flipped(text, ord("a"))
    if is_narrow(text) or _mends(p.as_bytes(made), text, unicode.TO_UPPER):
        return made
    return _mapped(text, unicode.TO_UPPER)


@implements(str.casefold)
def casefold(text: str, /) -> Any:
    return lower(text) if is_narrow(text) else _mapped(text, unicode.TO_FOLDED)


def _titled(text: Text, each_word: bool) -> Text:
    if is_narrow(text):
        made, starts = p.buffer(p.size(text)), True
        for at in range(p.size(text)):
            byte = byte_of(text, at)
            p.store(made, at, byte if not _is_letter(byte) else byte & ~32 if starts else byte | 32)
            starts = each_word and not _is_letter(byte)
        return p.like(text, made, p.is_ascii(text))

    def store(into: bytes, used: int, at: int) -> int:
        if at == 0 or (
            each_word and not unicode.has(unicode.CASED, code_at(text, before(text, at)))
        ):
            return _store_mapped(into, used, unicode.TO_TITLE, code_at(text, at))
        return _store_lower(into, used, text, at)

    return _rewritten(text, store)


@text_method("title")
def title(text: Text, /) -> Text:
    return _titled(text, True)


@text_method("capitalize")
def capitalize(text: Text, /) -> Text:
    return _titled(text, False)


@text_method("swapcase")
def swapcase(text: Text, /) -> Text:
    if isinstance(text, bytes):
        return bytes([byte ^ 32 if _is_letter(byte) else byte for byte in text])

    def store(into: bytes, used: int, at: int) -> int:
        code = code_at(text, at)
        if unicode.has(unicode.UPPER, code):
            return _store_lower(into, used, text, at)
        if unicode.has(unicode.LOWER, code):
            return _store_mapped(into, used, unicode.TO_UPPER, code)
        return store_code(into, used, code)

    return _rewritten(text, store)


@inline
def _is(text: Text, code: int, in_ascii: bool, runs: bytes) -> bool:
    return in_ascii if isinstance(text, bytes) or code < 128 else unicode.has(runs, code)


@text_method("isalpha")
def isalpha(text: Text, /) -> bool:
    return bool(text) and all(_is(text, c, _is_letter(c), unicode.ALPHA) for c in codes(text))


@text_method("isalnum")
def isalnum(text: Text, /) -> bool:
    return bool(text) and all(
        _is(text, c, _is_letter(c) or _is_digit(c), unicode.ALNUM) for c in codes(text)
    )


def _all_digits(text: Text, runs: bytes) -> bool:
    return bool(text) and all(_is(text, c, _is_digit(c), runs) for c in codes(text))


@text_method("isdigit")
def isdigit(text: Text, /) -> bool:
    return _all_digits(text, unicode.DIGIT)


@implements(str.isdecimal)
def isdecimal(text: str, /) -> bool:
    return _all_digits(text, unicode.DECIMAL)


@implements(str.isnumeric)
def isnumeric(text: str, /) -> bool:
    return _all_digits(text, unicode.NUMERIC)


@text_method("isspace")
def isspace(text: Text, /) -> bool:
    at = 0
    while at < p.size(text) and space_at(text, at):
        at += width_at(text, at)
    return 0 < at == p.size(text)


@text_method("isascii")
def isascii(text: Text, /) -> bool:
    return p.is_ascii(text) or scanning.skip_ascii(text, 0) == p.size(text)


@implements(str.isprintable)
def isprintable(text: str, /) -> bool:
    return all(_is(text, c, 32 <= c < 127, unicode.PRINTABLE) for c in codes(text))


@implements(str.isidentifier)
def isidentifier(text: str, /) -> bool:
    starts = bool(text) and unicode.has(unicode.STARTS_A_NAME, code_at(text, 0))
    return starts and all(unicode.has(unicode.IN_A_NAME, c) for c in codes(text[1:]))


@text_method("islower")
def islower(text: Text, /) -> bool:
    if any(_is(text, c, _is_upper(c), unicode.UPPER_OR_TITLE) for c in codes(text)):
        return False
    return any(_is(text, c, _is_lower(c), unicode.LOWER) for c in codes(text))


@text_method("isupper")
def isupper(text: Text, /) -> bool:
    found = False
    for c in codes(text):
        if _is(text, c, _is_upper(c), unicode.UPPER):
            found = True
        elif _is(text, c, _is_lower(c), unicode.LOWER) or _is(
            text, c, False, unicode.UPPER_OR_TITLE
        ):
            return False
    return found


@text_method("istitle")
def istitle(text: Text, /) -> bool:
    found, in_word = False, False
    for c in codes(text):
        capital = _is(text, c, _is_upper(c), unicode.UPPER_OR_TITLE)
        cased = capital or _is(text, c, _is_lower(c), unicode.LOWER)
        if cased and capital == in_word:
            return False
        found, in_word = found or cased, cased
    return found
