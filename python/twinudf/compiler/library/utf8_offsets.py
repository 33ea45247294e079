"""From a character's index in UTF-8 to its byte and back, in constant time as in CPython.

Walking from one end is quickest for a few lookups. Once the walks over a long text have cost twice
its size, it gets bookmarks: 32-bit words with a header, and then the byte of each 32nd character.
Texts that start at one place share theirs, so a text that grows by `+=` keeps them.
"""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning, unicode
from twinudf.compiler.library.hash_index import MIXER
from twinudf.compiler.library.registry import cached_lookup

_SPACING, _SHORT_WALK, _SHORT_TEXT = 32, 64, 512
_PROBES, _MOST_TEXTS, _MOST_BYTES = 8, 4096, 64 << 20
_SIZE, _LENGTH, _COUNT, _HEADER = range(4)
"""The size and the length of the latest text, and the number of marks."""


def walked(data: bytes, at: int, count: int) -> int:
    """The byte so many characters on, or back. Outside the text it is -1, or past the size."""
    while count > 0 and at < p.size(data):
        count, at = count - 1, at + 1 + (data[at] >= 0xC0) + (data[at] >= 0xE0) + (data[at] >= 0xF0)
    while count < 0 and at > 0:
        at -= 1
        count += data[at] & 0xC0 != 0x80
    return at if count == 0 else -1 if count < 0 else p.size(data) + 1


def _updated(marks: bytes, data: bytes) -> bytes:
    """For this text. New ones have room for a text of twice its size."""
    if p.size(marks) < 4 * (_HEADER + p.size(data) // _SPACING + 1):
        marks = p.buffer(4 * (_HEADER + 2 * p.size(data) // _SPACING + 1))
        p.store32(marks, _COUNT, 1)
        p.store32(marks, _HEADER, 0)
    elif p.word32(marks, _SIZE) == p.size(data):
        return marks
    count = p.word32(marks, _COUNT)
    at = walked(data, p.word32(marks, _HEADER + count - 1), _SPACING)
    while at <= p.size(data):
        p.store32(marks, _HEADER + count, at)
        count, at = count + 1, walked(data, at, _SPACING)
    p.store32(marks, _COUNT, count)
    p.store32(marks, _SIZE, p.size(data))
    p.store32(marks, _LENGTH, _index_by_marks(data, marks, p.size(data)))
    return marks


def _index_by_marks(data: bytes, marks: bytes, at: int) -> int:
    starts = p.view(marks, 4 * _HEADER, p.size(marks))
    mark = unicode.rank(starts, p.word32(marks, _COUNT), at) - 1
    return mark * _SPACING + scanning.count_characters(p.view(data, p.word32(starts, mark), at))


@cached_lookup
def _bookmarks(data: bytes, cost: int) -> bytes:
    """Or nothing, while a walk of this cost is cheaper. The cache is a hash table of texts, which
    forgets them when it grows, and overwrites one when it may not."""
    opening = p.eight_bytes(data, 0) ^ p.eight_bytes(data, _SHORT_WALK - 8)
    cache, code = p.row_cache(), p.wrapping_mul(p.start_of(data) ^ opening, MIXER) >> 52
    while True:
        for probe in range(min(_PROBES, p.count(cache))):
            slot = code + probe & p.count(cache) - 1
            held, spent, marks = cache[slot]
            is_full = p.count(cache) >= min(_MOST_TEXTS, _MOST_BYTES // p.size(data))
            if not (held and p.is_same_view(p.view(held, 0, 1), p.view(data, 0, 1))):
                if held and not (is_full and probe == min(_PROBES, p.count(cache)) - 1):
                    continue
                spent, marks = 0, b""
            if marks or spent > 2 * p.size(data):
                marks = _updated(marks, data)
            cache[slot] = data, spent + cost, marks
            return marks  # type: ignore[no-any-return]
        slots = max(2 * p.count(cache), 2)
        p.shrink(cache, 0)
        for _ in range(slots):
            p.push(cache, (p.view(data, 0, 0), 0, b""))


def length(data: bytes) -> int:
    marks = _bookmarks(data, p.size(data)) if p.size(data) > _SHORT_TEXT else b""
    return p.word32(marks, _LENGTH) if marks else scanning.count_characters(data)


def offset(data: bytes, index: int) -> int:
    """Of an index, which may count from the end. Outside the text it is -1, or past the size."""
    size = p.size(data)
    if not -size <= index <= size:
        return -1 if index < 0 else size + 1
    marks = b"" if -_SHORT_WALK <= index <= _SHORT_WALK else _bookmarks(data, max(index, -index))
    if not marks:
        return walked(data, 0 if index >= 0 else size, index)
    index += p.word32(marks, _LENGTH) if index < 0 else 0
    if not 0 <= index <= p.word32(marks, _LENGTH):
        return -1 if index < 0 else size + 1
    return walked(data, p.word32(marks, _HEADER + index // _SPACING), index % _SPACING)


def index_at(data: bytes, at: int) -> int:
    marks = _bookmarks(data, at) if at > _SHORT_TEXT else b""
    if not marks:
        return scanning.count_characters(p.view(data, 0, at))
    return _index_by_marks(data, marks, at)
