"""Prepares a constant pattern for `matcher`."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from twinudf.compiler.library import unicode
from twinudf.compiler.refusal import NotCompiledError
from twinudf.spark_functions.expression import Expression, UnsupportedArguments
from twinudf.spark_functions.regex import anchors, shortcuts, surrogates, translation, tree
from twinudf.spark_functions.regex.syntax import Pattern

LEFT_TO_SPARK = (
    "a pattern that is a column, or that has `\\G`, `\\X`, `\\N`, a Unicode script, a forward "
    "reference, a lookbehind without a limit, or `+` on a part that may be empty"
)
LEFT_AS_FOR_RLIKE = "the same patterns as for `rlike`"
LEFT_WITH_GROUPS = f"{LEFT_AS_FOR_RLIKE}, and a group that Java may leave set by a failed attempt"


class Regex(NamedTuple):
    table: bytes
    anchors: Any
    """The function that decides them, if it has any that the machine does not."""
    doubtful: bytes
    """The `unicode.set_of` the characters that Java may class differently, or nothing."""
    counts_units: bool
    """Whether a search may depend on the two UTF-16 units of a character past U+FFFF."""
    matches_inside_pairs: bool
    """Whether the search after an empty match may find one between those two."""


@contextmanager
def _refusing_the_largest() -> Iterator[None]:
    try:
        yield
    except UnsupportedArguments:
        raise
    except (RecursionError, NotCompiledError):
        raise UnsupportedArguments("a pattern this large") from None


parsed = _refusing_the_largest()(Pattern.of)


def pattern_of(expression: Expression) -> Pattern:
    """It is the second argument of each function."""
    return parsed(expression.arguments[1].constant("a pattern"), expression.java)


@_refusing_the_largest()
def prepare(
    pattern: Pattern, groups: Collection[int] = (), root: tree.Node | None = None
) -> tuple[Regex, dict[int, int]]:
    """For a caller that reads these groups. Also gives their numbers in the machine's slots.
    `root` is a simpler tree that gives this caller the same."""
    nodes = [*tree.walk(pattern.root)]
    read = {*groups, *(n.group.number or 0 for n in nodes if isinstance(n, tree.Reference))}
    shortcuts.check(pattern.root, read)
    table, numbers = translation.table_of(pattern, root or pattern.root, read)
    kinds = {n.kind for n in nodes if isinstance(n, tree.Anchor)} - {anchors.START, anchors.END}
    has_words = kinds & {*anchors.BOUNDARIES}
    regex = Regex(
        table,
        anchors.of_lines_and_words if has_words else anchors.of_lines if kinds else None,
        unicode.set_of(pattern.doubtful) if pattern.doubtful else b"",
        surrogates.may_show(pattern),
        tree.may_be_empty(pattern.root) and bool(surrogates.inside_a_pair(pattern.root)),
    )
    return regex, numbers


def group_of(expression: Expression, pattern: Pattern) -> int:
    """It is the third argument of the functions that extract."""
    group: int = expression.arguments[2].constant("a group's number")
    if not 0 <= group <= pattern.groups:
        raise UnsupportedArguments("a group that the pattern does not have")
    return group


def for_extracting(expression: Expression) -> tuple[Regex, int]:
    """Also gives the number that its group has in the machine's slots."""
    pattern = pattern_of(expression)
    group = group_of(expression, pattern)
    regex, numbers = prepare(pattern, [group])
    return regex, numbers[group]
