"""From Python's parse of a pattern to the table that machine.py runs. This runs in the compiler.

Python leaves a repeat after a round that matched nothing. So each part is built with two places to
go on to: one for when nothing has been matched since such a round began, and one for otherwise.
Counted groups are written out. The outcome then depends on the step and the position alone, which
is what lets the machine remember where it has failed.
"""

from __future__ import annotations

import re
import sys
import warnings
from array import array
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple, TypeAlias

from twinudf.compiler.library import unicode
from twinudf.compiler.library.regex import character_classes
from twinudf.compiler.library.regex import machine as m
from twinudf.compiler.library.regex.character_classes import Edges, parser
from twinudf.compiler.refusal import NotCompiledError

_MOST_STEPS = 20_000
RESTORES_GROUPS = sys.version_info >= (3, 11)  # before that, a failed round may leave its marks
_CHARACTERS = (parser.LITERAL, parser.NOT_LITERAL, parser.ANY, parser.IN)
_REFERENCES = (m.REFERENCE, m.REFERENCE_IN_ANY_CASE, m.REFERENCE_IN_ASCII_CASE)
_NOT_NEWLINE, _ANYTHING = (parser.NOT_LITERAL, 10), (parser.ANY, None)
_WORD = (parser.IN, [(parser.CATEGORY, parser.CATEGORY_WORD)])
_NO_BACKTRACKING = "If it is there for speed, use the plain form, which is as fast once compiled."
_REFUSED = {
    "GROUPREF_EXISTS": ("a conditional group", "Write both cases out, with | between them."),
    "ATOMIC_GROUP": ("an atomic group", _NO_BACKTRACKING),
    "POSSESSIVE_REPEAT": ("a possessive repeat", _NO_BACKTRACKING),
}
Part: TypeAlias = Callable[[int, int], int]
"""From the two steps that may follow it, to its own first step."""


class Anchor(NamedTuple):
    """The argument of an AT that the caller of `machine.find` decides."""

    kind: int
    is_positive: bool
    before: Edges
    """It holds only before these characters, or at the end."""


class _Step(NamedTuple):
    op: int
    next: int = 0
    members: Edges = ()
    a: int = 0
    b: int = 0


def _has_groups(node: Any) -> bool:
    if isinstance(node, tuple) and node[0] is parser.SUBPATTERN and node[1][0]:
        return True
    return isinstance(node, tuple | list | parser.SubPattern) and any(map(_has_groups, node))


def _is_irregular(steps: list[_Step]) -> bool:
    return any(step.op >= m.REFERENCE for step in steps)


class _Builder:
    def __init__(self, of_bytes: bool) -> None:
        self.of_bytes = of_bytes
        self.steps = [_Step(m.MATCH)]
        self.repeats_a_group = self.repeats_a_part_lazily = False
        self._emit = cache(self._append)

    def _append(self, step: _Step) -> int:
        if len(self.steps) > _MOST_STEPS:
            raise NotCompiledError("a pattern this large", "Lower its counts, or split it.")
        self.steps.append(step)
        return len(self.steps) - 1

    def sequence(self, items: Sequence[Any], flags: int) -> Part:
        return cache(partial(self._chain, [self._part(item, flags) for item in items]))

    @staticmethod
    def _chain(parts: Sequence[Part], empty: int, full: int) -> int:
        for part in reversed(parts):
            empty, full = part(empty, full), part(full, full)
        return empty

    def _members(self, item: Any, flags: int) -> Edges:
        if flags & re.LOCALE:
            raise NotCompiledError("re.LOCALE", "Leave it out.")
        return character_classes.edges_of(item, flags, self.of_bytes)

    def _part(self, item: Any, flags: int) -> Part:
        op, argument = item
        if op in _CHARACTERS:
            step = _Step(m.CHARACTER, members=(edges := self._members(item, flags)))
            if len(edges) == 2 and edges[0] + 1 == edges[1] <= 128:
                step = step._replace(op=m.BYTE, a=edges[0])
            return lambda _, full: self._emit(step._replace(next=full))
        if op is parser.SUBPATTERN:
            return self._group(flags, *argument)
        if op is parser.BRANCH:
            return partial(self._choice, [self.sequence(one, flags) for one in argument[1]])
        if op in (parser.MAX_REPEAT, parser.MIN_REPEAT):
            return self._repeat(flags, op is parser.MAX_REPEAT, *argument)
        if op in (parser.ASSERT, parser.ASSERT_NOT):
            return self._lookaround(flags, op, *argument)
        if op is parser.GROUPREF:
            return self._reference(flags, argument)
        return self._in_place(self._assertion(flags, op, argument))

    def _reference(self, flags: int, group: int) -> Part:
        if flags & re.LOCALE:
            raise NotCompiledError("re.LOCALE", "Leave it out.")
        in_any_case = m.REFERENCE_IN_ASCII_CASE if flags & re.ASCII else m.REFERENCE_IN_ANY_CASE
        op = in_any_case if flags & re.IGNORECASE else m.REFERENCE
        return lambda empty, full: self._emit(_Step(op, full, a=group, b=empty))

    def _lookaround(self, flags: int, op: Any, direction: int, items: Any) -> Part:
        """One of a character or an anchor, or a choice of those, needs no search of its own."""
        is_positive = op is parser.ASSERT
        if not is_positive and _has_groups(items):
            raise NotCompiledError("a group in a negative lookaround", "Write (?:...) for it.")
        inner = items[0][0] if len(items) == 1 else None
        if inner is parser.BRANCH and not _has_groups(items):
            each = [self._lookaround(flags, op, direction, one) for one in items[0][1][1]]
            return partial(self._choice if is_positive else self._chain, each)
        if inner in _CHARACTERS:
            look = m.AHEAD if direction > 0 else m.BEHIND
            return self._in_place(_Step(look, 0, self._members(items[0], flags), is_positive))
        if inner is parser.AT and (step := self._assertion(flags, *items[0])).op != m.BOUNDARY:
            return self._in_place(step if is_positive else step._replace(a=1 - step.a))
        end = self._emit(_Step(m.LOOKED))
        body = self.sequence(items, flags)(end, end)
        back = items.getwidth()[0] if direction < 0 else 0
        step = _Step(m.LOOK if is_positive else m.LOOK_NOT, body, b=back)
        return lambda empty, _: self._emit(step._replace(a=empty))

    def _in_place(self, step: _Step) -> Part:
        return lambda empty, _: self._emit(step._replace(next=empty))

    def _group(self, flags: int, number: int | None, added: int, removed: int, body: Any) -> Part:
        flags &= ~parser.TYPE_FLAGS if added & parser.TYPE_FLAGS else -1
        inner = self.sequence(body, (flags | added) & ~removed)
        if number is None:
            return inner
        opens, closes = (self._in_place(_Step(m.SAVE, a=m.slot(number) + end)) for end in (0, 1))
        return partial(self._chain, [opens, inner, closes])

    def _split(self, preferred: int, other: int) -> int:
        return self._emit(_Step(m.SPLIT, preferred, a=other))

    def _choice(self, parts: Sequence[Part], empty: int, full: int) -> int:
        first = parts[-1](empty, full)
        for part in reversed(parts[:-1]):
            first = self._split(part(empty, full), first)
        return first

    def _repeat(self, flags: int, is_greedy: bool, least: int, most: int, items: Any) -> Part:
        is_endless = most == parser.MAXREPEAT
        self.repeats_a_group |= _has_groups(items)
        is_one_character = len(items) == 1 and items[0][0] in _CHARACTERS
        self.repeats_a_part_lazily |= not is_greedy and not is_one_character
        if is_greedy and most and is_one_character:
            run = _Step(m.RUN, 0, self._members(items[0], flags), least, most)
            return partial(self._run, run._replace(b=m.ENDLESS) if is_endless else run)
        if (least if is_endless else most) > _MOST_STEPS:
            raise NotCompiledError("a pattern this large", "Lower its counts, or split it.")
        body = self.sequence(items, flags)

        def one_more(leave: int, again: int) -> int:
            enter = body(leave, again)
            return self._split(enter, leave) if is_greedy else self._split(leave, enter)

        @cache
        def later_rounds(full: int) -> int:
            if is_endless:
                loop = self._append(_Step(m.SPLIT))
                self.steps[loop] = self.steps[one_more(full, loop)]
                return loop
            again = full
            for _ in range(most - least - 1):
                again = one_more(full, again)
            return again

        def optional(empty: int, full: int) -> int:
            return one_more(empty, later_rounds(full)) if most > least else empty

        return partial(self._chain, [*[body] * least, optional])

    def _run(self, run: _Step, empty: int, full: int) -> int:
        if run.a > 0 or empty == full:
            return self._emit(run._replace(next=full))
        return self._split(self._emit(run._replace(next=full, a=1)), empty)

    def _assertion(self, flags: int, op: Any, argument: Any) -> _Step:
        """`a` is the answer that passes."""
        if op is parser.FAILURE:
            return _Step(m.AHEAD, a=1)
        if isinstance(argument, Anchor):
            return _Step(m.ANCHOR, 0, argument.before, argument.is_positive, argument.kind)
        if op is parser.AT:
            if argument in (parser.AT_BOUNDARY, parser.AT_NON_BOUNDARY):
                word = self._members(_WORD, flags & ~re.IGNORECASE)
                return _Step(m.BOUNDARY, 0, word, argument is parser.AT_BOUNDARY)
            by_line = flags & re.MULTILINE and argument in (parser.AT_BEGINNING, parser.AT_END)
            if argument is parser.AT_END and not by_line:
                return _Step(m.END, a=1)
            ends = argument in (parser.AT_END, parser.AT_END_STRING)
            others = self._members(_NOT_NEWLINE if by_line else _ANYTHING, re.DOTALL)
            return _Step(m.AHEAD if ends else m.BEHIND, 0, others, 0)
        construct, suggestion = _REFUSED.get(str(op), (str(op), ""))
        raise NotCompiledError(f"{construct} in a pattern", suggestion)


class _Table:
    def __init__(self, steps: list[_Step], of_bytes: bool) -> None:
        self._steps, self._of_bytes = steps, of_bytes
        self._words = array("I", bytes(4 * self._place(len(steps))))
        self._starts, self._set = cache(self._starts_of), cache(self._new_set)

    @staticmethod
    def _place(number: int) -> int:
        return m.HEADER + m.WIDTH * number

    def _starts_of(self, number: int) -> int:
        """The bytes at which this step and those after it may succeed."""
        step = self._steps[number]
        own = character_classes.first_bytes(step.members, self._of_bytes)
        if step.op in (m.MATCH, m.LOOKED, *_REFERENCES):
            return character_classes.any_start(self._of_bytes)
        if step.op in (m.LOOK, m.LOOK_NOT):
            is_ahead = step.op == m.LOOK and step.b == 0
            return self._starts(step.a) & (self._starts(step.next) if is_ahead else -1)
        if step.op in (m.BYTE, m.CHARACTER) or (step.op == m.RUN and step.a > 0):
            return own
        later = self._starts(step.next)
        if step.op == m.ANCHOR and step.a:
            return later & (own | 1 << 256)
        if step.op in (m.AHEAD, m.END) and step.a:
            return later & (own if step.op == m.AHEAD else 1 << 10 | 1 << 256)
        return later | (self._starts(step.a) if step.op == m.SPLIT else own * (step.op == m.RUN))

    def _new_set(self, starts: int, edges: Edges = ()) -> int:
        """Gives the byte at which it starts."""
        marks = [
            (starts >> byte & 1) * (m.WHOLE if byte < 128 or self._of_bytes else m.WIDE)
            for byte in range(m.SET_BYTES)
        ]
        place = 4 * len(self._words)
        self._words.frombytes(bytes(marks))
        members = unicode.set_of(edges)
        self._words.append(len(members) // 4)
        self._words.frombytes(members)
        return place

    def packed(self, entry: int, groups: int) -> bytes:
        choices = 0
        for number, step in enumerate(self._steps):
            own = character_classes.first_bytes(step.members, self._of_bytes)
            row = {m.OP: step.op, m.NEXT: self._place(step.next), m.A: step.a, m.B: step.b}
            if step.op == m.SPLIT:
                row |= {m.A: self._place(step.a), m.B: self._set(self._starts(step.a))}
            elif step.op in (m.LOOK, m.LOOK_NOT):
                row[m.A] = self._place(step.a)
            elif step.op in _REFERENCES:
                row[m.B] = self._place(step.b)
            elif step.op not in (m.BYTE, m.SAVE, m.MATCH, m.END, m.ANCHOR, m.LOOKED):
                row[m.MEMBERS] = self._set(own, step.members)
            if step.op in (m.SPLIT, m.RUN):
                follows = self._starts(step.next)
                may_yield = step.op == m.SPLIT or (own & follows and step.a != step.b)
                row |= {m.FOLLOWS: self._set(follows) if may_yield else 0, m.CHOICE: choices}
                choices += 1
            for field, word in row.items():
                self._words[self._place(number) + field] = word
        anything = character_classes.edges_of(_ANYTHING, re.DOTALL, self._of_bytes)
        only_at_start = self._steps[entry]._replace(next=0) == _Step(m.BEHIND, 0, anything)
        starts = self._set(self._starts(entry))
        header = [self._place(entry), starts, m.slot(groups + 1), choices, only_at_start]
        header.append(_is_irregular(self._steps))
        self._words[: m.HEADER] = array("I", header)
        return self._words.tobytes()


@lru_cache(256)
def _tree(pattern: re.Pattern[Any]) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python has given them once
        return parser.parse(pattern.pattern, pattern.flags)


def sure_groups(pattern: re.Pattern[Any]) -> set[int]:
    """Those that take part in every match."""
    found, pending = {0}, list(_tree(pattern))
    for op, argument in pending:  # it grows
        if op is parser.SUBPATTERN:
            found.add(argument[0] or 0)
        if op is parser.SUBPATTERN or (
            op in (parser.MAX_REPEAT, parser.MIN_REPEAT) and argument[0]
        ):
            pending += argument[-1]
    return found


def table_of_tree(tree: Any, groups: int) -> bytes:
    """For a pattern of another dialect, which its parser has put in the terms of Python's."""
    builder = _Builder(of_bytes=False)
    entry = builder.sequence(tree, 0)(0, 0)
    return _Table(builder.steps, of_bytes=False).packed(entry, groups)


@lru_cache(256)
def table_of(pattern: re.Pattern[Any]) -> bytes:
    tree = _tree(pattern)
    builder = _Builder(isinstance(pattern.pattern, bytes))
    entry = builder.sequence(tree, tree.state.flags)(0, 0)
    may_keep_marks = builder.repeats_a_part_lazily or _is_irregular(builder.steps)
    if builder.repeats_a_group and may_keep_marks and not RESTORES_GROUPS:
        raise NotCompiledError(
            "a repeated group with a backreference, a lookaround or a lazy group, in Python 3.10",
            "Write (?:...) for that group, or use a later Python.",
        )
    return _Table(builder.steps, builder.of_bytes).packed(entry, pattern.groups)
