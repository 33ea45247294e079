"""Runs a pattern's table over bytes, by backtracking in Python's order.

A search that has worked for long starts to note each choice that it has made at each position, and
makes none twice. From then on its time is at most the table's size times the text's. That does
not hold with a backreference or a long lookaround, since a choice's outcome then depends on more
than its position. Such a search takes no notes, and only the row's steps bound it.
"""

from __future__ import annotations

import re
from array import array
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning, unicode
from twinudf.compiler.library.registry import folded, inline
from twinudf.compiler.library.text import before, code_at, width_at

# The table is 32-bit words: a header, the steps, and then their sets.
ENTRY, STARTS, SLOTS, CHOICES, ONLY_AT_START, _IS_IRREGULAR, HEADER = range(7)
OP, NEXT, A, B, MEMBERS, FOLLOWS, CHOICE, WIDTH = range(8)
BYTE, CHARACTER, MATCH, AHEAD, BEHIND, END, BOUNDARY, SAVE, SPLIT, RUN, ANCHOR = range(11)
REFERENCE, REFERENCE_IN_ANY_CASE, REFERENCE_IN_ASCII_CASE, LOOK, LOOK_NOT, LOOKED = range(11, 17)
ENDLESS = 2**32 - 1
# A set has a mark for each first byte and for the end of the text, and then the size in
# words of a `unicode.set_of`, and that.
SET_BYTES, WHOLE, WIDE = 260, 1, 2

ANYWHERE, AT_START, TO_THE_END, NOT_EMPTY = 0, 1, 2, 4
LAST_GROUP = 0
_FIRST_DEPTH = 6
_PATIENCE = 16  # steps for each byte, before it takes notes
_EMPTY_IS_NO_BOUNDARY = bool(re.match(r"\B", ""))


@inline
def slot(group: int) -> int:
    """Of its start, which that of its end follows. Each holds a position plus 1, or 0."""
    return 1 + 2 * group


def new_slots(table: bytes) -> bytes:
    """With room after them for the choices that are still open."""
    return p.buffer(4 * (p.word32(table, SLOTS) + 3 * _FIRST_DEPTH))


@inline
def groups_of(table: bytes) -> int:
    return (p.word32(table, SLOTS) >> 1) - 1


def kept(table: bytes, slots: bytes) -> bytes:
    made = p.buffer(4 * p.word32(table, SLOTS))
    p.copy(made, 0, p.view(slots, 0, p.size(made)))
    return made


def _width_if_wide(table: bytes, members: int, text: str, at: int) -> int:
    start = members + SET_BYTES + 4
    edges = p.view(table, start, start + 4 * p.word32(table, (start >> 2) - 1))
    return width_at(text, at) * unicode.has(edges, code_at(text, at))


def _width(table: bytes, members: int, text: bytes, at: int) -> int:
    """Of the character there if it is a member, or else 0."""
    mark = table[members + text[at]] if at < p.size(text) else 0
    return _width_if_wide(table, members, p.recast(text, "str"), at) if mark == WIDE else mark


def _precedes(table: bytes, members: int, text: bytes, at: int, is_utf8: bool) -> bool:
    if at == 0:
        return False
    start = before(p.recast(text, "str"), at) if is_utf8 else at - 1
    return _width(table, members, text, start) > 0


def _holds(table: bytes, step: int, text: bytes, at: int, is_utf8: bool) -> bool:
    op, members = p.word32(table, step + OP), p.word32(table, step + MEMBERS)
    if op == END:
        found = at == p.size(text) or (at + 1 == p.size(text) and text[at] == 10)
    elif op == BOUNDARY and not text and not _EMPTY_IS_NO_BOUNDARY:
        return False
    else:
        ahead = op != BEHIND and _width(table, members, text, at) > 0
        found = ahead != (op != AHEAD and _precedes(table, members, text, at, is_utf8))
    return found == p.word32(table, step + A)


@inline
def _may_start(table: bytes, starts: int, text: bytes, at: int) -> bool:
    return table[starts + (text[at] if at < p.size(text) else 256)] != 0


def _new_notes(table: bytes, text: bytes) -> bytes:
    notes = p.buffer(4 * (p.word32(table, CHOICES) * (p.size(text) + 1) // 32 + 1))
    for word in range(p.size(notes) >> 2):
        p.store32(notes, word, 0)
    return notes


def _is_repeated(table: bytes, step: int, notes: bytes, at: int) -> bool:
    """Notes that this choice is being made here."""
    bit = at * p.word32(table, CHOICES) + p.word32(table, step + CHOICE)
    byte = notes[bit >> 3]
    p.store(notes, bit >> 3, byte | 1 << (bit & 7))
    return byte >> (bit & 7) & 1 == 1


def _endless_run(table: bytes, members: int, text: bytes, at: int) -> int:
    while True:
        at = scanning.skip_marked(text, at, table, members, WHOLE)
        width = _width(table, members, text, at)
        if width == 0:
            return at
        at += width


def _run_of(table: bytes, members: int, text: bytes, at: int, least: int, most: int) -> int:
    """Where it ends, or -1."""
    taken = 0
    while taken < most:
        width = _width(table, members, text, at)
        if width == 0:
            break
        at, taken = at + width, taken + 1
    return at if taken >= least else -1


def _noted_run(table: bytes, step: int, text: bytes, at: int, notes: bytes) -> int:
    """An endless run need not go where an earlier one has been."""
    while not _is_repeated(table, step, notes, at):
        width = _width(table, p.word32(table, step + MEMBERS), text, at)
        if width == 0:
            return at
        at += width
    return at - 1 if p.word32(table, step + FOLLOWS) != 0 else -1


@folded("a pattern")
def _is_one_set(table: bytes) -> bool:
    """Whether it is one character of a set, or a run of them, as `[^a-z]` and `\\s+` are."""
    words = array("I", table)
    step = words[words[ENTRY] :]
    is_run = (step[OP], step[A], step[B]) == (RUN, 1, ENDLESS)
    return (
        (is_run or step[OP] == CHARACTER)
        and words[step[NEXT] + OP] == MATCH
        and words[SLOTS] == slot(1)
    )


@folded("a pattern")
def _irregular(table: bytes) -> bool | None:
    """None for no. As its type differs, other patterns get a machine without these steps."""
    return True if array("I", table)[_IS_IRREGULAR] else None


def _after_reference(table: bytes, step: int, text: bytes, slots: bytes, at: int) -> int:
    """Or -1."""
    group = p.word32(table, step + A)
    start, end = p.word32(slots, slot(group)) - 1, p.word32(slots, slot(group) + 1) - 1
    if start < 0 or end < start:
        return -1
    for place in range(start, end):
        if at == p.size(text):
            return -1
        one, other = text[place], text[at]
        if one != other:
            if p.word32(table, step + OP) == REFERENCE:
                return -1
            if one | other >= 128 and p.word32(table, step + OP) == REFERENCE_IN_ANY_CASE:
                raise p.HandOver("a backreference that ignores case met text past ASCII")
            if one ^ other != 0x20 or not ord("a") <= one | 0x20 <= ord("z"):
                return -1
        at += 1
    return at


def _stepped_back(text: bytes, at: int, count: int, is_utf8: bool) -> int:
    """Or -1."""
    for _ in range(count):
        if at == 0:
            return -1
        at = before(p.recast(text, "str"), at) if is_utf8 else at - 1
    return at


def _close_look(table: bytes, stack: bytes, top: int) -> tuple[int, int, int]:
    """Drops the innermost lookaround and the choices inside it, but not what restores groups.
    Gives its step, its position and the new top."""
    mark = top - 3
    while p.word32(table, p.word32(stack, mark) + OP) < LOOK:
        mark -= 3
    step, at, used = p.word32(stack, mark), p.word32(stack, mark + 1), mark
    for entry in range(mark + 3, top, 3):
        if p.word32(table, p.word32(stack, entry) + OP) == SAVE:
            for word in range(3):
                p.store32(stack, used + word, p.word32(stack, entry + word))
            used += 3
    return step, at, used


@inline
def find(
    table: bytes,
    text: bytes,
    is_utf8: bool,
    slots: bytes,
    start: int,
    how: int,
    anchors: Any = None,
) -> bool:
    """`how` need not be a constant, unless it has AT_START. The table of another dialect may have
    ANCHOR steps, which `anchors(kind, text, at)` decides."""
    if not p.is_known(table):
        return _backtrack(table, text, is_utf8, slots, start, how, None, anchors)
    if _is_one_set(table) and not (p.is_known(how) and how & AT_START):
        return _find_members(table, text, slots, start)
    return _backtrack(table, text, is_utf8, slots, start, how, _irregular(table), anchors)


def _find_members(table: bytes, text: bytes, slots: bytes, at: int) -> bool:
    step = p.word32(table, ENTRY)
    members, width = p.word32(table, step + MEMBERS), 0
    while width == 0:
        if at < p.size(text) and table[members + text[at]] == 0:
            at = scanning.skip_marked(text, at + 1, table, members, 0)
        if at == p.size(text):
            return False
        width = _width(table, members, text, at)
        at += width_at(p.recast(text, "str"), at) if width == 0 else 0
    p.store32(slots, LAST_GROUP, 0)
    p.store32(slots, slot(0), at + 1)
    is_run = p.word32(table, step + OP) == RUN
    end = _endless_run(table, members, text, at + width) if is_run else at + width
    p.store32(slots, slot(0) + 1, end + 1)
    return True


def _backtrack(
    table: bytes,
    text: bytes,
    is_utf8: bool,
    slots: bytes,
    start: int,
    how: int,
    irregular: Any,
    anchors: Any,
) -> bool:
    """An open choice is three words on the stack: its step, and what that needs to go back."""
    size, bottom, starts = p.size(text), p.word32(table, SLOTS), p.word32(table, STARTS)
    last = start if how & AT_START or p.word32(table, ONLY_AT_START) else size
    stack, notes, patience = slots, b"", _PATIENCE * (size - start + 16)
    first, step, at, top = start - 1, 0, -1, bottom
    while True:
        while at < 0:  # it has failed
            patience -= 1
            if patience < 0:
                p.check_steps()
                if irregular is None:
                    notes = notes or _new_notes(table, text)
            if top == bottom:
                first += 1
                if first < last:
                    first = scanning.skip_marked(text, first, table, starts, 0)
                if first > last:
                    return False
                for word in range(bottom):
                    p.store32(slots, word, 0)
                step, at = p.word32(table, ENTRY), first
                break
            top -= 3
            step, one, two = (
                p.word32(stack, top),
                p.word32(stack, top + 1),
                p.word32(stack, top + 2),
            )
            op = p.word32(table, step + OP)
            if op == SAVE:
                p.store32(slots, p.word32(table, step + A), one)
                p.store32(slots, LAST_GROUP, two)
            elif op == SPLIT:
                step, at = p.word32(table, step + A), one
            elif irregular is not None and op >= LOOK:
                step, at = p.word32(table, step + A), one if op == LOOK_NOT else -1
            else:
                follows = p.word32(table, step + FOLLOWS)
                while one >= two and not _may_start(table, follows, text, one):
                    one -= 1
                if one > two:
                    p.store32(stack, top + 1, one - 1)
                    top += 3
                step, at = p.word32(table, step + NEXT), one if one >= two else -1

        op, a = p.word32(table, step + OP), p.word32(table, step + A)
        following, one, two = p.word32(table, step + NEXT), -1, 0
        if op == BYTE:
            at = at + 1 if at < size and text[at] == a else -1
        elif op == CHARACTER:
            width = _width(table, p.word32(table, step + MEMBERS), text, at)
            at = at + width if width > 0 else -1
        elif op == SAVE:
            if top > bottom:
                one, two = p.word32(slots, a), p.word32(slots, LAST_GROUP)
            p.store32(slots, a, at + 1)
            if a & 1 == 0:
                p.store32(slots, LAST_GROUP, (a >> 1) - 1)
        elif op == SPLIT:
            if notes and _is_repeated(table, step, notes, at):
                at = -1
            elif not _may_start(table, p.word32(table, step + FOLLOWS), text, at):
                following = a
            elif _may_start(table, p.word32(table, step + B), text, at):
                one = at
            patience -= 1
        elif op == RUN:
            members, most = p.word32(table, step + MEMBERS), p.word32(table, step + B)
            two = at = _run_of(table, members, text, at, a, a)
            if at >= 0 and most > a:
                if most == ENDLESS and not notes:
                    at = _endless_run(table, members, text, at)
                elif most == ENDLESS:
                    at = _noted_run(table, step, text, at, notes)
                elif notes and _is_repeated(table, step, notes, at):
                    at = -1
                else:
                    at = _run_of(table, members, text, at, 0, most - a)
                patience -= max(at - two, 0)
                if p.word32(table, step + FOLLOWS) != 0:  # going back picks where it ends
                    one, at = at, -1
        elif irregular is not None and op == LOOKED:
            look, at, top = _close_look(table, stack, top)
            following = p.word32(table, look + A)
            at = at if p.word32(table, look + OP) == LOOK else -1
        elif irregular is not None and op >= LOOK:
            one, at = at, _stepped_back(text, at, p.word32(table, step + B), is_utf8)
        elif irregular is not None and op >= REFERENCE:
            end = _after_reference(table, step, text, slots, at)
            following, at = p.word32(table, step + B) if end == at else following, end
        elif anchors is not None and op == ANCHOR:
            at = at if anchors(p.word32(table, step + B), text, at) == a else -1
        elif op != MATCH:
            at = at if _holds(table, step, text, at, is_utf8) else -1
        elif (how & TO_THE_END and at < size) or (how & NOT_EMPTY and at == start):
            at = -1
        else:
            p.store32(slots, slot(0), first + 1)
            p.store32(slots, slot(0) + 1, at + 1)
            return True
        if one >= 0:
            if 4 * (top + 3) > p.size(stack):
                stack = p.extended(stack, p.size(stack))
            p.store32(stack, top, step)
            p.store32(stack, top + 1, one)
            p.store32(stack, top + 2, two)
            top += 3
        step = following
