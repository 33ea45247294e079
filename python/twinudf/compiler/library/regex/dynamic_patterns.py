"""Builds machine.py's table as a row runs, for a pattern that is not a constant.

It reads the common syntax in one pass, and hands over the row for the rest and for whatever Python
would reject. Each step goes on to the next that is added, until a repeat or a choice relinks it.
"""

from __future__ import annotations

import re
from array import array
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import string_builder
from twinudf.compiler.library.lazy_constants import lazy
from twinudf.compiler.library.parsing import digit_value
from twinudf.compiler.library.regex import character_classes
from twinudf.compiler.library.regex import machine as m
from twinudf.compiler.library.regex.automaton import RESTORES_GROUPS
from twinudf.compiler.library.registry import folded, inline
from twinudf.compiler.library.text import codes
from twinudf.compiler.refusal import NotCompiledError

_UNUSUAL = "a pattern that is not a constant has rare syntax, or is malformed"
_PAST_ASCII = "a pattern that is not a constant met text past ASCII that it cannot class"
_ANY_CASE, _BY_LINE, _DOT_ALL = int(re.IGNORECASE), int(re.MULTILINE), int(re.DOTALL)
_LARGEST_TABLE, _LARGEST_COUNT = 1 << 20, 9999
_CONTROLS, _CONTROL_CODES, _CATEGORIES = "afnrtv", b"\a\f\n\r\t\v", "dDsSwW"
_NOTHING = 1
"""A step that saves to this slot does nothing, since a match fills it last."""
_ANYWHERE, _FIRST_STEP = 4 * m.HEADER, m.HEADER + m.SET_BYTES // 4
_STARTS = bytes(not 0x80 <= byte < 0xC0 for byte in range(m.SET_BYTES))
_FIRST_WORDS = bytes(_ANYWHERE) + _STARTS + array("I", [m.SAVE, 0, _NOTHING, 0, 0, 0, 0]).tobytes()
_NO_MARKS = bytes(128) + bytes(m.WIDE * starts for starts in _STARTS[128:256]) + bytes(4)
"""Any character past ASCII is looked up among the set's edges."""


def _edges_of(letter: str) -> character_classes.Edges:
    return character_classes.edges_of(
        character_classes.parser.CATEGORIES[f"\\{letter}"], re.UNICODE, False
    )


_EDGES = lazy(lambda: [array("I", _edges_of(letter)).tobytes() for letter in _CATEGORIES])
_IN_CATEGORIES = bytes(
    bool(re.match(f"\\{letter}", chr(code))) for letter in _CATEGORIES for code in range(128)
)


@folded("a pattern's flags")
def flags_of(flags: Any) -> int:
    if not isinstance(flags, int) or flags & ~int(re.I | re.M | re.S | re.U):
        raise NotCompiledError(
            "these flags with a pattern that is not a constant", "Use only re.I, re.M and re.S."
        )
    return int(flags)


@inline
def _require(holds: bool) -> None:
    if not holds:
        raise p.HandOver(_UNUSUAL)


def _escaped(pattern: list[int], at: int) -> tuple[int, int]:
    """The character that follows a backslash stands for, and the place after it."""
    letter = pattern[at]
    if letter == ord("x") or letter == ord("u"):
        code, end = 0, at + (3 if letter == ord("x") else 5)
        for place in range(at + 1, end):
            _require(0 <= pattern[place] < 128 and digit_value(pattern[place]) < 16)
            code = 16 * code + digit_value(pattern[place])
        return code, end
    if 0 <= letter < 128 and chr(letter) in _CONTROLS:
        return _CONTROL_CODES[_CONTROLS.find(chr(letter))], at + 1
    _require(letter >= 128 or (letter >= 0 and digit_value(letter) >= 36))
    return letter, at + 1


def _member(pattern: list[int], at: int) -> tuple[int, int]:
    """A character, or less than -1 for a category, and the place after it."""
    _require(pattern[at] >= 0)
    if pattern[at] != ord("\\"):
        return pattern[at], at + 1
    if 0 <= pattern[at + 1] < 128 and chr(pattern[at + 1]) in _CATEGORIES:
        return -2 - _CATEGORIES.find(chr(pattern[at + 1])), at + 2
    return _escaped(pattern, at + 1)


def _members(pattern: list[int], at: int, ranges: list[tuple[int, int]]) -> int:
    """Those of a class in brackets, from its first. It gives the place after the class."""
    first = at
    while at == first or pattern[at] != ord("]"):
        low, at = _member(pattern, at)
        high = low
        if pattern[at] == ord("-") and pattern[at + 1] != ord("]"):
            high, at = _member(pattern, at + 1)
            _require(0 <= low <= high)
        ranges.append((low, high))
    return at + 1


def _wide_edges(ranges: list[tuple[int, int]], any_case: bool, is_ascii: bool) -> bytes:
    """They are right for the characters past ASCII."""
    wide = [pair for pair in ranges if pair[1] >= 128 or (pair[0] < 0 and not is_ascii)]
    if not wide:
        return b""
    if len(wide) == 1 and wide[0][0] < 0:
        return _EDGES[-2 - wide[0][0]]
    wide.sort()
    if any_case or wide[0][0] < 0:
        raise p.HandOver(_PAST_ASCII)
    edges, end = p.buffer(8 * len(wide)), 0
    for at, (low, high) in enumerate(wide):
        p.store32(edges, 2 * at, max(low, end))
        p.store32(edges, 2 * at + 1, end := max(high + 1, end))
    return edges


def _with_set(
    table: bytes, used: int, ranges: list[tuple[int, int]], flags: int, how: tuple[bool, bool]
) -> tuple[bytes, int]:
    """`how` is whether it is negated, and whether the text is ASCII."""
    is_negated, is_ascii = how
    edges = _wide_edges(ranges, flags & _ANY_CASE != 0, is_ascii)
    table = string_builder.with_room(table, used, m.SET_BYTES + 12 + p.size(edges))
    end = p.copy(table, used, _NO_MARKS)
    for low, high in ranges:
        for code in range(max(low, 0), 128 if low < 0 else min(high + 1, 128)):
            if low >= 0 or _IN_CATEGORIES[128 * (-2 - low) + code]:
                p.store(table, used + code, m.WHOLE)
                if flags & _ANY_CASE and 10 <= digit_value(code) < 36:
                    p.store(table, used + (code ^ 0x20), m.WHOLE)
    for at in range(used, used + 128 * is_negated):
        p.store(table, at, table[at] ^ m.WHOLE)
    p.store32(table, end >> 2, 1 + is_negated + (p.size(edges) >> 2))
    p.store32(table, (end >> 2) + 1, 0)
    p.store32(table, (end >> 2) + 2, 0)  # one more edge turns the rest inside out
    return table, p.copy(table, end + 8 + 4 * is_negated, edges)


def _with_step(table: bytes, used: int, tail: int, op: int, a: int, members: int) -> bytes:
    """It starts at `used`, and follows `tail`."""
    _require(used < _LARGEST_TABLE)
    table, step = string_builder.with_room(table, used, 4 * m.WIDTH), used >> 2
    p.store32(table, tail + m.NEXT, step)
    p.store32(table, step + m.OP, op)
    p.store32(table, step + m.A, a)
    p.store32(table, step + m.B, _ANYWHERE)
    p.store32(table, step + m.MEMBERS, members)
    p.store32(table, step + m.FOLLOWS, _ANYWHERE)
    if op >= m.SPLIT:
        p.store32(table, step + m.CHOICE, p.word32(table, m.CHOICES))
        p.store32(table, m.CHOICES, p.word32(table, m.CHOICES) + 1)
    return table


def _number(pattern: list[int], at: int, otherwise: int) -> tuple[int, int]:
    number, first = 0, at
    while ord("0") <= pattern[at] <= ord("9"):
        number, at = 10 * number + pattern[at] - ord("0"), at + 1
        _require(number <= _LARGEST_COUNT)
    return number if at > first else otherwise, at


def _repeat(pattern: list[int], at: int) -> tuple[int, int, bool, int]:
    """The least and most rounds, whether it is lazy, and its end, which is `at` for no repeat."""
    mark, end = pattern[at], at + 1
    least, most = int(mark == ord("+")), 1 if mark == ord("?") else m.ENDLESS
    if mark == ord("{") and pattern[end] != ord("}"):
        least, end = _number(pattern, end, 0)
        most = least
        if pattern[end] == ord(","):
            most, end = _number(pattern, end + 1, m.ENDLESS)
        if pattern[end] != ord("}"):
            return 1, 1, False, at
        _require(most > 0 and most >= least)
        end += 1
    elif mark != ord("*") and mark != ord("+") and mark != ord("?"):
        return 1, 1, False, at
    is_lazy = pattern[end] == ord("?")
    return least, most, is_lazy, end + is_lazy


def _anchor(
    pattern: list[int], at: int, flags: int, ranges: list[tuple[int, int]]
) -> tuple[int, int]:
    """Its operation and the answer that passes, or -1. `ranges` gets what it looks for."""
    mark, letter = pattern[at], pattern[at + 1] if pattern[at] == ord("\\") else 0
    if letter == ord("b") or letter == ord("B"):
        ranges.append((-2 - _CATEGORIES.find("w"), -1))
        return m.BOUNDARY, int(letter == ord("b"))
    if mark == ord("$") and not flags & _BY_LINE:
        return m.END, 1
    if (mark == ord("^") or mark == ord("$")) and flags & _BY_LINE:
        ranges.append((10, 10))
    if mark == ord("^") or letter == ord("A"):
        return m.BEHIND, 0
    return (m.AHEAD if mark == ord("$") or letter == ord("Z") else -1), 0


def _with_single(
    table: bytes, used: int, tail: int, pattern: list[int], at: int, flags: int, is_ascii: bool
) -> tuple[bytes, int, int, bool]:
    """An anchor, or one character with any greedy repeat. It gives the table, where its step is,
    the place after it, and whether it may match nothing."""
    ranges: list[tuple[int, int]] = []
    op, a = _anchor(pattern, at, flags, ranges)
    is_negated, most = op != m.BOUNDARY, 1
    if op >= 0:
        at += 2 if pattern[at] == ord("\\") else 1
        _require(_repeat(pattern, at)[3] == at)
    else:
        if pattern[at] == ord("["):
            is_negated = pattern[at + 1] == ord("^")
            at = _members(pattern, at + 1 + is_negated, ranges)
        elif pattern[at] == ord("."):
            ranges += [] if flags & _DOT_ALL else [(10, 10)]
            at += 1
        else:
            code, at = _member(pattern, at)
            ranges.append((code, code))
            is_negated = False
        a, most, is_lazy, end = _repeat(pattern, at)
        op, a, at = (m.RUN, a, end) if end > at and not is_lazy else (m.CHARACTER, 1, at)
    members, may_be_empty = used, a == 0 or m.AHEAD <= op <= m.BOUNDARY
    is_plain = op == m.CHARACTER and not is_negated and not flags & _ANY_CASE and len(ranges) == 1
    may_be_first = m.BOUNDARY <= p.word32(table, tail + m.OP) <= m.SAVE
    if is_plain and not may_be_first and 0 <= ranges[0][0] == ranges[0][1] < 128:
        op, a = m.BYTE, ranges[0][0]  # but the first has a set, with which a search skips ahead
    else:
        table, used = _with_set(table, used, ranges, flags, (is_negated, is_ascii))
    table = _with_step(table, used, tail, op, a, members)
    p.store32(table, (used >> 2) + m.B, most)
    return table, used >> 2, at, may_be_empty


@inline
def _end_of(step: int) -> int:
    """Of the table, if this is the last that was added."""
    return 4 * (step + m.WIDTH)


def _with_link(table: bytes, tail: int, op: int, a: int) -> bytes:
    return _with_step(table, _end_of(tail), tail, op, a, 0)


def _with_repeat(
    table: bytes, before: int, tail: int, may_skip: bool, loops: bool, is_lazy: bool
) -> bytes:
    """Of the steps between `before` and `tail`. It adds a choice, and a step to go on from."""
    body, choice, after = p.word32(table, before + m.NEXT), tail + m.WIDTH, tail + 2 * m.WIDTH
    table = _with_link(_with_link(table, tail, m.SPLIT, 0), choice, m.SAVE, _NOTHING)
    p.store32(table, choice + m.NEXT, after if is_lazy else body)
    p.store32(table, choice + m.A, body if is_lazy else after)
    p.store32(table, before + m.NEXT, choice if may_skip else body)
    p.store32(table, tail + m.NEXT, choice if loops else after)
    return table


def _with_choice(table: bytes, opening: int, tail: int, ends: list[int]) -> bytes:
    """At a `|`. It adds a choice after `opening`, and a step at which the next way opens."""
    choice, first = tail + m.WIDTH, p.word32(table, opening + m.NEXT) if tail != opening else 0
    ends.append(choice + m.WIDTH)
    table = _with_link(table, tail, m.SPLIT, choice + 2 * m.WIDTH)
    table = _with_link(table, choice, m.SAVE, _NOTHING)
    table = _with_link(table, choice + m.WIDTH, m.SAVE, _NOTHING)
    p.store32(table, tail + m.NEXT, choice + m.WIDTH)
    p.store32(table, choice + m.NEXT, first or choice + m.WIDTH)
    p.store32(table, opening + m.NEXT, choice)
    return table


def _with_join(table: bytes, tail: int, op: int, a: int, ends: list[int], kept: int) -> bytes:
    """All but the first `kept` of the ways in `ends` meet at its step."""
    table = _with_link(table, tail, op, a)
    while len(ends) > kept:
        p.store32(table, ends.pop() + m.NEXT, tail + m.WIDTH)
    return table


def _finished(table: bytes, used: int, groups: int) -> bytes:
    first = _FIRST_STEP
    while p.word32(table, first + m.OP) in (m.SAVE, m.BOUNDARY):
        first = p.word32(table, first + m.NEXT)
    op, members = p.word32(table, first + m.OP), p.word32(table, first + m.MEMBERS)
    has_starts = op == m.CHARACTER or (op == m.RUN and p.word32(table, first + m.A) > 0)
    p.store32(table, m.ENTRY, _FIRST_STEP)
    p.store32(table, m.STARTS, members if has_starts else _ANYWHERE)
    p.store32(table, m.SLOTS, m.slot(groups + 1))
    p.store32(table, m.ONLY_AT_START, int(op == m.BEHIND and table[members + 10] == m.WHOLE))
    return p.view(table, 0, used)  # type: ignore[no-any-return]


def table_of(source: str, flags: int, text: str) -> bytes:
    """For this text. A part that repeats a counted number of times is read once for each round."""
    pattern, is_ascii = [*codes(source), -1, -1], text.isascii()
    at = 4 if source.startswith("(?i)") else 0
    flags |= _ANY_CASE if at else 0
    if flags & _ANY_CASE and not is_ascii and any(c in text for c in "\u0130\u0131\u017f\u212a"):
        raise p.HandOver(_PAST_ASCII)  # Python takes these for i, s and k
    table = p.buffer(1024)
    p.copy(table, 0, _FIRST_WORDS)
    tail, opening, groups, rounds = _FIRST_STEP, _FIRST_STEP, 0, 0
    way_is_empty, some_is_empty = True, False
    ends: list[int] = []
    outer: list[Any] = []
    while pattern[at] >= 0:
        mark, start, before, known = pattern[at], at, tail, groups
        _require(_repeat(pattern, at)[3] == at)
        if mark == ord("|"):
            table = _with_choice(table, opening, tail, ends)
            opening = tail = tail + 3 * m.WIDTH
            at, way_is_empty, some_is_empty = at + 1, True, some_is_empty or way_is_empty
            continue
        if mark == ord("("):
            captures = pattern[at + 1] != ord("?")
            _require(captures or pattern[at + 2] == ord(":"))
            outer.append(
                (at, tail, groups, rounds, opening, len(ends), way_is_empty, some_is_empty)
            )
            at, groups, rounds = at + (1 if captures else 3), groups + captures, 0
            table = _with_link(table, tail, m.SAVE, m.slot(groups) if captures else _NOTHING)
            opening = tail = tail + m.WIDTH
            way_is_empty, some_is_empty = True, False
            _require(len(outer) < 50)
            continue
        if mark == ord(")"):
            _require(len(outer) > 0)
            is_empty, at = way_is_empty or some_is_empty, at + 1
            start, before, known, rounds, opening, kept, way_is_empty, some_is_empty = outer.pop()
            slot = m.slot(known + 1) + 1 if pattern[start + 1] != ord("?") else _NOTHING
            table, tail = _with_join(table, tail, m.SAVE, slot, ends, kept), tail + m.WIDTH
        else:
            table, tail, at, is_empty = _with_single(
                table, _end_of(tail), tail, pattern, at, flags, is_ascii
            )
        least, most, is_lazy, end = _repeat(pattern, at)
        if end > at:
            is_run = p.word32(table, tail + m.OP) == m.RUN
            _require(not is_run and (most == 1 or not is_empty))
            _require(most == 1 or groups == known or RESTORES_GROUPS)
            _require(not is_lazy or most == m.ENDLESS or most - least < 2)
            rounds += 1
            loops, may_skip = most == m.ENDLESS and rounds >= least, rounds > least
            if loops or may_skip:
                table = _with_repeat(table, before, tail, may_skip, loops, is_lazy)
                tail += 2 * m.WIDTH
            is_empty = is_empty or least == 0
            at, groups, rounds = (
                (end, groups, 0) if loops or rounds == most else (start, known, rounds)
            )
        way_is_empty = way_is_empty and is_empty
    _require(not outer)
    table = _with_join(table, tail, m.MATCH, 0, ends, 0)
    return _finished(table, _end_of(tail + m.WIDTH), groups)
