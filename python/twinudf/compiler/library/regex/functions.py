"""The functions of `re`, and the methods of a pattern, which must be a constant."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from re import Pattern
from typing import Any

from twinudf.compiler.library import building
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.regex import automaton, machine
from twinudf.compiler.library.regex.matches import (
    end_of,
    expanded,
    numbers_to,
    start_of,
    template_of,
    text_of,
)
from twinudf.compiler.library.registry import Callback, Text, folded, implements, inline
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


@implements(re.compile)
@inline
def compiled(pattern: Any, flags: Any = 0) -> Any:
    return _compiled(pattern, flags)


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
    if isinstance(text, str) != isinstance(pattern.pattern, str):
        raise TypeError
    return table_of(pattern)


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
        return p.record(re.Match, string, slots, note=pattern) if found else None

    @implements(function)
    @inline
    def of_module(pattern: Any, string: Text, flags: Any = 0) -> Any:
        return of_pattern(_compiled(pattern, flags), string)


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
        yield p.record(re.Match, text, machine.kept(table, slots), note=pattern)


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
    _table(pattern, string)
    return _found(pattern, *_window(string, pos, endpos))


def _found(pattern: Pattern[Any], string: Text, start: int) -> list[Any]:
    return [
        text_of(string, slots, pattern.groups)
        if pattern.groups < 2
        else p.mapped(lambda at: text_of(string, slots, at), numbers_to(pattern.groups))  # noqa: B023
        for slots in _each(table_of(pattern), string, 0, start)
    ]


@implements(Pattern.split)
def split(pattern: Pattern[Any], /, string: Text, maxsplit: int = 0) -> list[Any]:
    parts: list[Any] = []
    done = 0
    for slots in _each(_table(pattern, string), string, maxsplit):
        parts.append(p.view(string, done, start_of(slots, 0)))
        if pattern.groups > 0:
            for at in range(1, pattern.groups + 1):
                parts.append(text_of(string, slots, at) if end_of(slots, at) >= 0 else None)
        done = end_of(slots, 0)
    parts.append(p.view(string, done, p.size(string)))
    return parts


def _like(text: Text, replacement: object) -> Text:
    if type(replacement) is not type(text):
        raise p.HandOver("re.sub was given a replacement of another type than its text")
    return replacement


@inline
def _replacement(pattern: Pattern[Any], repl: Any, text: Text, slots: bytes) -> Text:
    if p.is_known(repl) and isinstance(repl, (str, bytes)):
        if type(repl) is not type(text):
            p.refuse("a replacement of another type than its text", "Convert one of them.")
        return expanded(text, slots, template_of((pattern,), repl))
    if isinstance(repl, (str, bytes)):
        return _like(text, repl)
    made = repl(p.record(re.Match, text, machine.kept(table_of(pattern), slots), note=pattern))
    return p.view(text, 0, 0) if made is None else _like(text, made)


@implements(Pattern.subn)
@inline
def subn(pattern: Pattern[Any], /, repl: Text | Callback, string: Text, count: int = 0) -> Any:
    if not p.is_known(repl) and b"\\" in p.as_bytes(repl):
        raise p.HandOver("re.sub was given a replacement with a backslash that is not a constant")
    made, used, done, times = b"", 0, 0, 0
    for slots in _each(_table(pattern, string), string, count):
        gap = p.view(string, done, start_of(slots, 0))
        new = _replacement(pattern, repl, string, slots)
        done, times = end_of(slots, 0), times + 1
        made = building.with_room(made, used, p.size(gap) + p.size(new) + p.size(string) - done)
        used = p.copy(made, p.copy(made, used, gap), new)
    if times == 0:
        return string, 0
    used = p.copy(made, used, p.view(string, done, p.size(string)))
    return building.finished(string, made, used), times


@implements(Pattern.sub)
@inline
def sub(pattern: Pattern[Any], /, repl: Text | Callback, string: Text, count: int = 0) -> Any:
    return subn(pattern, repl, string, count)[0]


def _scans(function: Any, method: Any) -> None:
    @implements(function)
    @inline
    def of_module(pattern: Any, string: Text, flags: Any = 0) -> Any:
        return method(_compiled(pattern, flags), string)


def _replaces(function: Any, method: Any) -> None:
    @implements(function)
    @inline
    def of_module(
        pattern: Any, repl: Text | Callback, string: Text, count: int = 0, flags: Any = 0
    ) -> Any:
        return method(_compiled(pattern, flags), repl, string, count)


_scans(re.findall, findall)
_scans(re.finditer, finditer)
_replaces(re.sub, sub)
_replaces(re.subn, subn)


@implements(re.split)
@inline
def split_by(pattern: Any, string: Text, maxsplit: int = 0, flags: Any = 0) -> list[Any]:
    return split(_compiled(pattern, flags), string, maxsplit)
