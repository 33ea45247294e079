"""The functions of `re`, and a pattern's methods. One that a row makes is its text and flags."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from re import Pattern
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import string_builder
from twinudf.compiler.library.hints import Callback, Text
from twinudf.compiler.library.regex import automaton, dynamic_patterns, machine
from twinudf.compiler.library.regex.matches import (
    OF_A_ROW,
    end_of,
    expanded,
    numbers_to,
    start_of,
    template_of,
    text_of,
)
from twinudf.compiler.library.registry import folded, implements, inline
from twinudf.compiler.library.text import offset
from twinudf.compiler.refusal import NotCompiledError

_NO_END = sys.maxsize
_SPECIAL = bytes(byte for byte in range(128) if re.escape(chr(byte)) != chr(byte))

table_of = folded("a pattern")(automaton.table_of)


@folded("a pattern")
def _compiled(pattern: Any, flags: Any) -> Any:
    try:
        return re.compile(pattern, flags)
    except (re.error, TypeError, ValueError, OverflowError) as error:
        raise NotCompiledError(
            f"the pattern {pattern!r}: {error}", "Correct it: Python raises too."
        ) from None


@inline
def _pattern(pattern: Any, flags: Any) -> Any:
    if pattern is None:
        raise TypeError
    if p.is_known(pattern):
        return _compiled(pattern, flags)
    p.prefer_a_constant()
    if isinstance(pattern, (bytes, Pattern)):
        p.refuse("this pattern, which is not a constant", "Pass a str, or call its own method.")
    if not isinstance(pattern, str):
        raise p.HandOver("a pattern is not a string")
    return p.record(Pattern, pattern, dynamic_patterns.flags_of(flags))


@implements(re.compile)
@inline
def compiled(pattern: Any, flags: Any = 0) -> Any:
    made = _pattern(pattern, flags)
    if not p.is_known(made):
        _table(made, "")  # Python would reject a malformed one here
    return made


@folded("a text")
def _escaped(text: str) -> str:
    return re.escape(text)


@implements(re.escape)
@inline
def escape(pattern: str) -> str:
    if p.is_known(pattern):
        return _escaped(pattern)
    return "".join(["\\" + c if ord(c) < 128 and ord(c) in _SPECIAL else c for c in pattern])


@inline
def _table(pattern: Pattern[Any], text: Text) -> bytes:
    if not p.is_known(pattern):
        if not isinstance(text, str):
            raise p.HandOver("a pattern of str met bytes")
        return dynamic_patterns.table_of(p.part(pattern, 0), p.part(pattern, 1), text)
    if isinstance(text, str) != isinstance(pattern.pattern, str):
        raise TypeError
    return table_of(pattern)


@inline
def _match(pattern: Pattern[Any], text: Text, slots: bytes) -> Any:
    return p.record(re.Match, text, slots, note=pattern if p.is_known(pattern) else OF_A_ROW)


def _byte_of(text: Text, index: int) -> int:
    return min(offset(text, max(0, min(index, p.size(text)))), p.size(text))


@inline
def _window(text: Text, pos: int, endpos: int) -> tuple[Text, int]:
    """The text up to `endpos`, and the byte at which the search starts."""
    if p.is_known(pos) and p.is_known(endpos) and pos == 0 and endpos == _NO_END:
        return text, 0
    start, end = _byte_of(text, pos), _byte_of(text, endpos)
    if start > end:
        raise p.HandOver("a search was given a pos past its endpos")
    return p.view(text, 0, end), start


def _searches(method: Any, function: Any, how: int) -> None:
    @implements(method)
    @inline
    def of_pattern(
        pattern: Pattern[Any], /, string: Text, pos: int = 0, endpos: int = _NO_END
    ) -> Any:
        table = _table(pattern, string)
        slots = machine.new_slots(table)
        text, at = _window(string, pos, endpos)
        found = machine.find(table, p.as_bytes(text), isinstance(text, str), slots, at, how)
        if not p.is_known(pattern):
            slots = p.view(slots, 0, 4 * p.word32(table, machine.SLOTS))
        return _match(pattern, string, slots) if found else None

    @implements(function)
    @inline
    def of_module(pattern: Any, string: Text, flags: Any = 0) -> Any:
        return of_pattern(_pattern(pattern, flags), string)


_searches(Pattern.search, re.search, machine.ANYWHERE)
_searches(Pattern.match, re.match, machine.AT_START)
_searches(Pattern.fullmatch, re.fullmatch, machine.AT_START | machine.TO_THE_END)


def _each(table: bytes, text: Text, most: int, start: int = 0) -> Iterator[bytes]:
    """The same slots each time. With `most` 0 it gives all, and below that none."""
    slots, at, how, count = machine.new_slots(table), start, machine.ANYWHERE, 0
    while (most == 0 or count < most) and machine.find(
        table, p.as_bytes(text), isinstance(text, str), slots, at, how
    ):
        at, count = end_of(slots, 0), count + 1
        how = machine.NOT_EMPTY if at == start_of(slots, 0) else machine.ANYWHERE
        yield slots


def _matches(
    pattern: Pattern[Any], table: bytes, text: Text, window: Text, start: int
) -> Iterator[Any]:
    for slots in _each(table, window, 0, start):
        yield _match(pattern, text, machine.kept(table, slots))


@implements(Pattern.finditer)
@inline
def finditer(
    pattern: Pattern[Any], /, string: Text, pos: int = 0, endpos: int = _NO_END
) -> Iterator[Any]:
    return _matches(pattern, _table(pattern, string), string, *_window(string, pos, endpos))


@implements(Pattern.findall)
@inline
def findall(
    pattern: Pattern[Any], /, string: Text, pos: int = 0, endpos: int = _NO_END
) -> list[Any]:
    table = _table(pattern, string)
    if p.is_known(pattern):
        return _found(pattern, *_window(string, pos, endpos))
    if machine.groups_of(table) > 1:
        raise p.HandOver("findall met several groups in a pattern that is not a constant")
    text, start = _window(string, pos, endpos)
    return [text_of(text, s, machine.groups_of(table)) for s in _each(table, text, 0, start)]


def _found(pattern: Pattern[Any], string: Text, start: int) -> list[Any]:
    return [
        text_of(string, slots, pattern.groups)
        if pattern.groups < 2
        else p.map_tuple(lambda at: text_of(string, slots, at), numbers_to(pattern.groups))  # noqa: B023
        for slots in _each(table_of(pattern), string, 0, start)
    ]


@implements(Pattern.split)
def split(pattern: Pattern[Any], /, string: Text, maxsplit: int = 0) -> list[Any]:
    parts: list[Any] = []
    done = 0
    table = _table(pattern, string)
    for slots in _each(table, string, maxsplit):
        parts.append(p.view(string, done, start_of(slots, 0)))
        if not p.is_known(pattern) or pattern.groups > 0:
            for at in range(1, machine.groups_of(table) + 1):
                parts.append(text_of(string, slots, at) if end_of(slots, at) >= 0 else None)
        done = end_of(slots, 0)
    parts.append(p.view(string, done, p.size(string)))
    return parts


def _like(text: Text, replacement: object) -> Text:
    if type(replacement) is not type(text):
        raise p.HandOver("re.sub was given a replacement of another type than its text")
    return replacement


@inline
def _replacement(pattern: Pattern[Any], table: bytes, repl: Any, text: Text, slots: bytes) -> Text:
    if p.is_known(pattern) and p.is_known(repl) and isinstance(repl, (str, bytes)):
        if type(repl) is not type(text):
            p.refuse("a replacement of another type than its text", "Convert one of them.")
        return expanded(text, slots, template_of((pattern,), repl))
    if isinstance(repl, (str, bytes)):
        return _like(text, repl)
    made = repl(_match(pattern, text, machine.kept(table, slots)))
    return p.view(text, 0, 0) if made is None else _like(text, made)


@implements(Pattern.subn)
@inline
def subn(pattern: Pattern[Any], /, repl: Text | Callback, string: Text, count: int = 0) -> Any:
    table = _table(pattern, string)
    if not p.is_known(repl) or (not p.is_known(pattern) and isinstance(repl, (str, bytes))):  # noqa: SIM102
        if b"\\" in p.as_bytes(repl):
            raise p.HandOver(
                "re.sub has a backslash, and its replacement or pattern is not constant"
            )
    made, used, done, times = b"", 0, 0, 0
    for slots in _each(table, string, count):
        gap = p.view(string, done, start_of(slots, 0))
        new = _replacement(pattern, table, repl, string, slots)
        done, times = end_of(slots, 0), times + 1
        made = string_builder.with_room(
            made, used, p.size(gap) + p.size(new) + p.size(string) - done
        )
        used = p.copy(made, p.copy(made, used, gap), new)
    if times == 0:
        return string, 0
    used = p.copy(made, used, p.view(string, done, p.size(string)))
    return string_builder.finished(string, made, used), times


@implements(Pattern.sub)
@inline
def sub(pattern: Pattern[Any], /, repl: Text | Callback, string: Text, count: int = 0) -> Any:
    return subn(pattern, repl, string, count)[0]


def _scans(function: Any, method: Any) -> None:
    @implements(function)
    @inline
    def of_module(pattern: Any, string: Text, flags: Any = 0) -> Any:
        return method(_pattern(pattern, flags), string)


def _replaces(function: Any, method: Any) -> None:
    @implements(function)
    @inline
    def of_module(
        pattern: Any, repl: Text | Callback, string: Text, count: int = 0, flags: Any = 0
    ) -> Any:
        return method(_pattern(pattern, flags), repl, string, count)


_scans(re.findall, findall)
_scans(re.finditer, finditer)
_replaces(re.sub, sub)
_replaces(re.subn, subn)


@implements(re.split)
@inline
def split_by(pattern: Any, string: Text, maxsplit: int = 0, flags: Any = 0) -> list[Any]:
    return split(_pattern(pattern, flags), string, maxsplit)
