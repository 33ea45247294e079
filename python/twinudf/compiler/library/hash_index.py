"""The index of a dict or a set with more than a few keys, and the gaps that removals leave.

It is 32-bit words: a header, and then a power of two of slots, which are probed in turn. A slot
holds 0, or GONE, or a key's position plus 1. A byte for each position follows, which marks a gap.
"""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline

KEYS, VALUES, INDEX, REMOVALS = range(4)
"""The parts of a dict or a set."""
SLOTS, USED, GAPS, FIRST, HEADER = range(5)
GONE = 2**32 - 1
MIXER = 0x1E3779B97F4A7C15
"""What hashes multiply by."""


def empty(count: int) -> bytes:
    """With room for twice that many keys."""
    slots = 4 << (count - 1).bit_length()
    index = p.buffer(4 * HEADER + 5 * slots)
    for word in range(p.size(index) >> 2):
        p.store32(index, word, 0)
    p.store32(index, SLOTS, slots)
    return index


@inline
def slot_of(index: bytes, code: int) -> int:
    return HEADER + (code & p.word32(index, SLOTS) - 1)


def enter(index: bytes, code: int, at: int) -> None:
    while p.word32(index, slot_of(index, code)) != 0:
        code += 1
    p.store32(index, slot_of(index, code), at + 1)
    p.store32(index, USED, p.word32(index, USED) + 1)


def leave_a_gap(index: bytes, code: int, at: int) -> None:
    while p.word32(index, slot_of(index, code)) != at + 1:
        code += 1
    p.store32(index, slot_of(index, code), GONE)
    mark(index, at, True)


def mark(index: bytes, at: int, is_gap: bool) -> None:
    p.store(index, 4 * (HEADER + p.word32(index, SLOTS)) + at, is_gap)
    p.store32(index, GAPS, p.word32(index, GAPS) + (1 if is_gap else -1))


@inline
def gaps(index: bytes) -> int:
    return p.word32(index, GAPS) if index else 0


def is_gap(index: bytes, at: int) -> bool:
    return gaps(index) > 0 and index[4 * (HEADER + p.word32(index, SLOTS)) + at] != 0


def next_key(index: bytes, at: int) -> int:
    """The first position from `at` on that is no gap. The last position never is one."""
    if gaps(index) > 0:
        at = max(at, p.word32(index, FIRST))
        while is_gap(index, at):
            at += 1
    return at


def without_gaps(items: list[Any], index: bytes) -> list[Any]:
    return [items[at] for at in range(p.count(items)) if not is_gap(index, at)]
