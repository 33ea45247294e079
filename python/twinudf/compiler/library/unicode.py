"""Unicode's tables, taken from this Python, so that they are those of its own strings."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.lazy_constants import lazy

BASIC_PLANE, _FEW_EDGES = 0x10000, 8


@cache
def _characters() -> list[str]:
    """Less the planes that have only unassigned and private characters, which have no property."""
    return [*map(chr, range(0x40000)), *map(chr, range(0xE0000, 0xE1000))]


def set_of(edges: Sequence[int]) -> bytes:
    """In 32-bit words: how many words of bits there are, one bit for each of the first codes, and
    the codes at which the answer changes. A set with few such edges gets no bits."""
    codes = np.arange(BASIC_PLANE if len(edges) > _FEW_EDGES else 0)
    bits = np.packbits(np.searchsorted(edges, codes, side="right") & 1, bitorder="little").tobytes()
    return np.uint32(len(bits) // 4).tobytes() + bits + np.array(edges, np.uint32).tobytes()


def _runs(test: Callable[[str], bool]) -> bytes:
    def make() -> bytes:
        answers = np.frombuffer(bytes(map(test, _characters())), np.int8)
        places = np.flatnonzero(np.diff(answers, prepend=0))
        return set_of(np.where(places < 0x40000, places, places + 0xA0000).tolist())

    return lazy(make)


def _mapping(convert: Callable[[str], str]) -> bytes:
    """For each code of the basic plane, in 16 bits, its place among those that change, plus one.
    Then those codes, and then three codes for each, with zeros where it has fewer."""

    def make() -> bytes:
        changed = [c for c in _characters()[:0x20000] if convert(c) != c]
        text = "".join(changed) + "".join(convert(c).ljust(3, "\0") for c in changed)
        places = np.zeros(0x20000, np.uint16)
        places[list(map(ord, changed))] = range(1, len(changed) + 1)
        return places[:BASIC_PLANE].tobytes() + text.encode("utf-32-le")

    return lazy(make)


ALPHA, DECIMAL, DIGIT = _runs(str.isalpha), _runs(str.isdecimal), _runs(str.isdigit)
NUMERIC, ALNUM, PRINTABLE = _runs(str.isnumeric), _runs(str.isalnum), _runs(str.isprintable)
LOWER, UPPER, UPPER_OR_TITLE = _runs(str.islower), _runs(str.isupper), _runs(str.istitle)
STARTS_A_NAME, IN_A_NAME = _runs(str.isidentifier), _runs(lambda c: f"a{c}".isidentifier())
CASED = _runs(lambda c: f"{c}a".title()[-1] == "a")
CASE_IGNORABLE = _runs(lambda c: f"a{c}Σ".lower()[-1] == "ς" and f"{c}Σ".lower()[-1] != "ς")
TO_LOWER, TO_UPPER = _mapping(str.lower), _mapping(str.upper)
TO_TITLE, TO_FOLDED = _mapping(str.title), _mapping(str.casefold)
_SPACE = _runs(str.isspace)
_ZEROS = lazy(
    lambda: "".join(
        c for c in filter(str.isdecimal, _characters()) if unicodedata.decimal(c) == 0
    ).encode("utf-32-le")
)


def rank(codes: bytes, count: int, code: int) -> int:
    """How many of the first `count` are at most `code`."""
    low = 0
    while low < count:
        middle = (low + count) >> 1
        if p.word32(codes, middle) <= code:
            low = middle + 1
        else:
            count = middle
    return low


def has(runs: bytes, code: int) -> bool:
    words = p.word32(runs, 0)
    if code >> 5 < words:
        return p.word32(runs, 1 + (code >> 5)) >> (code & 31) & 1 == 1
    edges = p.view(runs, 4 + 4 * words, p.size(runs))
    return rank(edges, p.size(edges) >> 2, code) & 1 == 1


def is_space(code: int) -> bool:
    if code < 128:
        return 9 <= code <= 13 or 28 <= code <= 32
    return has(_SPACE, code)


def decimal_value(code: int) -> int:
    """Or -1."""
    value = code - p.word32(_ZEROS, rank(_ZEROS, p.size(_ZEROS) >> 2, code) - 1)
    return value if value < 10 else -1
