"""From a character's index in UTF-8 to its byte and back, in constant time as in CPython.

Walking from one end is quickest for a few lookups. Once the walks over a long text have cost twice
its size, it gets bookmarks: 32-bit words with its length, and then the byte of each 32nd character.
"""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning, unicode
from twinudf.compiler.library.registry import cached_lookup

_SPACING, _SHORT_WALK, _SHORT_TEXT = 32, 64, 512
_PROBES, _MOST_TEXTS, _MOST_BYTES = 4, 4096, 64 << 20


def walked(data: bytes, at: int, count: int) -> int:
    """The byte so many characters on, or back. Outside the text it is -1, or past the size."""
    while count > 0 and at < p.size(data):
        count, at = count - 1, at + 1 + (data[at] >= 0xC0) + (data[at] >= 0xE0) + (data[at] >= 0xF0)
    while count < 0 and at > 0:
        at -= 1
        count += data[at] & 0xC0 != 0x80
    return at if count == 0 else -1 if count < 0 else p.size(data) + 1


def _new_bookmarks(data: bytes) -> bytes:
    count, at = scanning.count_characters(data), 0
    marks = p.buffer(4 * (count // _SPACING + 2))
    p.store32(marks, 0, count)
    for mark in range(1, count // _SPACING + 2):
        p.store32(marks, mark, at)
        at = walked(data, at, _SPACING)
    return marks


@cached_lookup
def _bookmarks(data: bytes, cost: int) -> bytes:
    """Or nothing, while a walk of this cost is cheaper. The cache is a hash table of texts, which
    forgets them when it grows, and overwrites one when it may not."""
    cache, code = (
        p.row_cache(),
        p.wrapping_mul(p.start_of(data) + 31 * p.size(data), 0x9E3779B1) >> 20,
    )
    while True:
        for probe in range(min(_PROBES, p.count(cache))):
            slot = code + probe & p.count(cache) - 1
            held, spent, marks = cache[slot]
            is_full = p.count(cache) >= min(_MOST_TEXTS, _MOST_BYTES // p.size(data))
            if not p.is_same_view(held, data):
                if held and not (is_full and probe == min(_PROBES, p.count(cache)) - 1):
                    continue
                spent, marks = 0, b""
            if not marks:
                marks = _new_bookmarks(data) if spent > 2 * p.size(data) else marks
                cache[slot] = data, spent + cost, marks
            return marks  # type: ignore[no-any-return]
        slots = max(2 * p.count(cache), 2)
        p.shrink(cache, 0)
        for _ in range(slots):
            p.push(cache, (p.view(data, 0, 0), 0, b""))


def length(data: bytes) -> int:
    marks = _bookmarks(data, p.size(data)) if p.size(data) > _SHORT_TEXT else b""
    return p.word32(marks, 0) if marks else scanning.count_characters(data)


def offset(data: bytes, index: int) -> int:
    """Of an index, which may count from the end. Outside the text it is -1, or past the size."""
    size = p.size(data)
    if not -size <= index <= size:
        return -1 if index < 0 else size + 1
    marks = b"" if -_SHORT_WALK <= index <= _SHORT_WALK else _bookmarks(data, max(index, -index))
    if not marks:
        return walked(data, 0 if index >= 0 else size, index)
    index += p.word32(marks, 0) if index < 0 else 0
    if not 0 <= index <= p.word32(marks, 0):
        return -1 if index < 0 else size + 1
    return walked(data, p.word32(marks, 1 + index // _SPACING), index % _SPACING)


def index_at(data: bytes, at: int) -> int:
    marks = _bookmarks(data, at) if at > _SHORT_TEXT else b""
    if not marks:
        return scanning.count_characters(p.view(data, 0, at))
    starts = p.view(marks, 4, p.size(marks))
    mark = unicode.rank(starts, p.size(starts) >> 2, at) - 1
    return mark * _SPACING + scanning.count_characters(p.view(data, p.word32(starts, mark), at))
