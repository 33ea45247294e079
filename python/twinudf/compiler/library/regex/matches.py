"""`re.Match`: its text and its slots. The compiler knows which patterns it may have come from."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Collection
from re import Match
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.regex.automaton import sure_groups
from twinudf.compiler.library.regex.machine import LAST_GROUP, slot
from twinudf.compiler.library.registry import folded, implements, inline
from twinudf.compiler.library.text import index_at
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError

Patterns = Collection[re.Pattern[Any]]
OF_A_ROW: Any = "a pattern that is not a constant"
"""Such a match has just as many slots as its groups need."""


def _agreed(patterns: Patterns, answer: Callable[[re.Pattern[Any]], Any]) -> Any:
    if OF_A_ROW in patterns:
        raise NeedsConstantError(
            "the names of groups, or a template, with a pattern that is not a constant",
            "Read each group by its number.",
        )
    first, *rest = map(answer, patterns)
    if any(other != first for other in rest):
        raise NotCompiledError(
            "the groups of a match that may come from patterns with different groups",
            "Read them next to each search.",
        )
    return first


@folded("a match")
def _is_of_a_row(patterns: Patterns) -> bool:
    return set(patterns) == {OF_A_ROW}


@folded("a match")
def _count(patterns: Patterns) -> Any:
    return _agreed(patterns, lambda pattern: pattern.groups)


@folded("a match")
def _names(patterns: Patterns) -> Any:
    return _agreed(patterns, lambda pattern: dict(pattern.groupindex))


@folded("a group")
def _number(patterns: Patterns, key: Any) -> Any:
    def of(pattern: re.Pattern[Any]) -> int:
        is_there = isinstance(key, int) and 0 <= key <= pattern.groups
        return int(key) if is_there else pattern.groupindex.get(key, -1)

    return 0 if key == 0 else _agreed(patterns, of)


@folded("a group")
def _is_sure(patterns: Patterns, group: int) -> bool:
    return group == 0 or all(one != OF_A_ROW and group in sure_groups(one) for one in patterns)


@folded("a count")
def numbers_to(count: int) -> tuple[int, ...]:
    return tuple(range(1, count + 1))


@inline
def _group_of(match: Match[Any], key: Any) -> int:
    if _is_of_a_row(p.notes(match)) and not (p.is_known(key) and key == 0):
        if not isinstance(key, int) or not 0 <= key < p.size(p.part(match, 1)) >> 3:
            raise IndexError
        return int(key)
    number: int = _number(p.notes(match), key) if p.is_known(key) else _looked_up(match, key)
    if number < 0:
        raise IndexError
    return number


def _looked_up(match: Match[Any], key: Any) -> Any:
    if isinstance(key, int):
        return int(key) if key <= _count(p.notes(match)) else -1
    return _names(p.notes(match)).get(key, -1)


@inline
def start_of(slots: bytes, group: int) -> int:
    """In bytes, or -1."""
    return p.word32(slots, slot(group)) - 1


@inline
def end_of(slots: bytes, group: int) -> int:
    return p.word32(slots, slot(group) + 1) - 1


def text_of(text: Text, slots: bytes, group: int) -> Text:
    """Empty if the group took no part."""
    return p.view(text, max(start_of(slots, group), 0), max(end_of(slots, group), 0))


@inline
def _text(match: Match[Any], group: int, default: Any) -> Any:
    slots = p.part(match, 1)
    took_part = (p.is_known(group) and _is_sure(p.notes(match), group)) or end_of(slots, group) >= 0
    return text_of(p.part(match, 0), slots, group) if took_part else default


@implements(Match.group, operator.getitem)
@inline
def group(match: Match[Any], key: int | str | None = 0, /) -> Any:
    return _text(match, _group_of(match, key), None)


@implements(Match.group)
@inline
def several(match: Match[Any], first: Any, second: Any, /, *more: Any) -> Any:
    return p.map_tuple(lambda key: match[key], (first, second, *more))


@implements(Match.groups)
@inline
def groups(match: Match[Any], /, default: Any = None) -> Any:
    if _is_of_a_row(p.notes(match)):
        return tuple([_text(match, at, default) for at in range(1, p.size(p.part(match, 1)) >> 3)])
    return p.map_tuple(lambda at: _text(match, at, default), numbers_to(_count(p.notes(match))))


@implements(Match.groupdict)
@inline
def by_name(match: Match[Any], /, default: Any = None) -> dict[str, Any]:
    return {name: _text(match, at, default) for name, at in _names(p.notes(match)).items()}


@implements(Match.start)
@inline
def start(match: Match[Any], key: int | str = 0, /) -> int:
    return index_at(p.part(match, 0), start_of(p.part(match, 1), _group_of(match, key)))


@implements(Match.end)
@inline
def end(match: Match[Any], key: int | str = 0, /) -> int:
    return index_at(p.part(match, 0), end_of(p.part(match, 1), _group_of(match, key)))


@implements(Match.span)
@inline
def span(match: Match[Any], key: int | str = 0, /) -> tuple[int, int]:
    return start(match, key), end(match, key)


@implements(Match.string)
@inline
def string(match: Match[Any], /) -> Any:
    return p.part(match, 0)


@implements(Match.lastindex)
def last_index(match: Match[Any], /) -> int | None:
    return p.word32(p.part(match, 1), LAST_GROUP) or None


@implements(Match.lastgroup)
@inline
def last_name(match: Match[Any], /) -> Any:
    last = last_index(match)
    return next((name for name, at in _names(p.notes(match)).items() if at == last), None)


@folded("a template")
def template_of(patterns: Patterns, template: Any) -> Any:
    """Its texts and group numbers. Python expands it, for a match whose groups are markers."""
    text = template.decode("latin-1") if isinstance(template, bytes) else template

    def of(pattern: re.Pattern[Any]) -> tuple[Any, ...]:
        unused = (c for c in map(chr, range(0xF0000, 0x110000)) if c not in text)
        markers = "".join(next(unused) for _ in range(pattern.groups + 1))
        names = {number: f"?P<{name}>" for name, number in pattern.groupindex.items()}
        shape = "".join(f"({names.get(number, '')}.)" for number in range(1, len(markers)))
        try:
            expanded = re.sub(f".(?={shape})", text, markers, count=1)
        except (re.error, IndexError) as error:
            raise NotCompiledError(
                f"the template {template!r}: {error}", "Correct it: Python raises too."
            ) from None
        pieces = re.split(f"([{markers}])", expanded[: len(expanded) - pattern.groups])
        return tuple(
            markers.index(piece)
            if i % 2
            else piece
            if text is template
            else piece.encode("latin-1")
            for i, piece in enumerate(pieces)
        )

    return _agreed(patterns, of)


@inline
def expanded(text: Text, slots: bytes, pieces: Any) -> Text:
    parts = p.map_tuple(lambda x: text_of(text, slots, x) if isinstance(x, int) else x, pieces)
    return p.concatenated(parts) if isinstance(text, str) else b"".join(parts)


@implements(Match.expand)
@inline
def expand(match: Match[Any], /, template: str) -> Any:
    if not isinstance(p.part(match, 0), str):
        p.refuse("a str template for a match in bytes", "Decode the text first.")
    return expanded(p.part(match, 0), p.part(match, 1), template_of(p.notes(match), template))
