"""Where Java's `^`, `$` and `\\b` hold. The machine calls `of_lines` or `of_lines_and_words`."""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import unicode
from twinudf.compiler.library.lazy_constants import lazy
from twinudf.compiler.library.text import before, code_at, width_at
from twinudf.spark_functions.regex import categories, properties, sets

START, END = -2, -1  # which the machine decides itself
LINE_START, LINE_END, LAST_LINE_END, UNIX_LINES = 0, 1, 2, 4
ASCII_BOUNDARY, LETTER_BOUNDARY, UNICODE_BOUNDARY = BOUNDARIES = range(8, 11)

_LINE_FEED, _RETURN = 10, 13
_IN_ASCII_WORDS = bytes(chr(code).isalnum() or chr(code) == "_" for code in range(128))
_LETTERS_AND_DIGITS = lazy(lambda: unicode.set_of(categories.members("L", "Nd")))
_MARKS = lazy(lambda: unicode.set_of(categories.members("Mn")))
_IN_UNICODE_WORDS = lazy(lambda: unicode.set_of(properties.UNICODE_WORD.members))
_DOUBTFUL = lazy(
    lambda: unicode.set_of(
        sets.union(
            categories.doubtful("L", "Nd"),
            categories.doubtful("Mn"),
            properties.UNICODE_WORD.doubtful,
        )
    )
)


def of_lines(kind: int, data: bytes, at: int) -> bool:
    text, size, is_unix = p.recast(data, "str"), p.size(data), kind & UNIX_LINES != 0
    kind &= ~UNIX_LINES
    if at == size:
        return kind != LINE_START
    if at == 0 and kind == LINE_START:
        return True
    code = code_at(text, before(text, at) if kind == LINE_START else at)
    if code != _LINE_FEED and (is_unix or code not in (_RETURN, 0x85, 0x2028, 0x2029)):
        return False
    if not is_unix and is_inside_crlf(data, at):
        return False
    return kind != LAST_LINE_END or at + width_at(text, at) + is_inside_crlf(data, at + 1) == size


def is_inside_crlf(data: bytes, at: int) -> bool:
    return 0 < at < p.size(data) and data[at - 1] == _RETURN and data[at] == _LINE_FEED


def of_lines_and_words(kind: int, data: bytes, at: int) -> bool:
    if kind < ASCII_BOUNDARY:
        return of_lines(kind, data, at)
    text = p.recast(data, "str")
    behind = at > 0 and _is_in_a_word(kind, text, before(text, at), at)
    return behind != (at < p.size(text) and _is_in_a_word(kind, text, at, at))


def _is_in_a_word(kind: int, text: str, start: int, boundary: int) -> bool:
    code = _sure_code_at(text, start)
    if code < 128:
        return _IN_ASCII_WORDS[code] != 0
    if kind == UNICODE_BOUNDARY:
        return unicode.has(_IN_UNICODE_WORDS, code)
    if kind == LETTER_BOUNDARY and unicode.has(_LETTERS_AND_DIGITS, code):
        return True
    return unicode.has(_MARKS, code) and _follows_a_letter(text, boundary)


def _follows_a_letter(text: str, at: int) -> bool:
    """Or a digit, past any marks. Java steps back by UTF-16 units, so a pair of them ends it."""
    while at > 0:
        at = before(text, at)
        code = _sure_code_at(text, at)
        if code >= unicode.BASIC_PLANE or not unicode.has(_MARKS, code):
            return code < unicode.BASIC_PLANE and unicode.has(_LETTERS_AND_DIGITS, code)
    return False


def _sure_code_at(text: str, at: int) -> int:
    code = code_at(text, at)
    if code >= 128 and unicode.has(_DOUBTFUL, code):
        raise p.HandOver(categories.DOUBT)
    return code
