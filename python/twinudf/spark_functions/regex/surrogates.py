"""Where it shows that Java matches UTF-16, in which a character past U+FFFF is a pair of units.

Java may try a pattern between the two: after an empty match, and at each step of a search unless
the pattern has a class with such characters. A lookbehind counts units too.
"""

from __future__ import annotations

from typing import NamedTuple

from twinudf.compiler.library.regex.character_classes import Edges
from twinudf.spark_functions.regex import anchors, sets, tree
from twinudf.spark_functions.regex.syntax import Pattern
from twinudf.spark_functions.regex.tree import Node

_PAIRS_AND_HALVES = sets.union((0xD800, 0xE000), sets.SUPPLEMENTARY)


class Outcome(NamedTuple):
    """One way in which a part may match inside a pair."""

    is_empty: bool
    is_conditional: bool
    """Whether it has passed a test that may fail before the pair."""


def inside_a_pair(node: Node) -> set[Outcome]:
    if isinstance(node, tree.Characters):
        matches = sets.intersection(node.members, sets.LOW_SURROGATES)
        return {Outcome(False, False)} if matches else set()
    if isinstance(node, tree.Anchor | tree.LineBreak | tree.Look):
        return {Outcome(True, True)} if _may_hold_inside_a_pair(node) else set()
    if isinstance(node, tree.Reference):
        return {Outcome(True, True), Outcome(False, True)}
    if isinstance(node, tree.Sequence):
        found = {Outcome(True, False)}
        for part in node.parts:
            going_on, later = {one for one in found if one.is_empty}, inside_a_pair(part)
            found = (found - going_on) | {
                Outcome(then.is_empty, then.is_conditional or first.is_conditional)
                for first in going_on
                for then in later
            }
        return found
    found = {one for child in tree.children(node) for one in inside_a_pair(child)}
    if isinstance(node, tree.Repeat) and node.least == 0:
        found.add(Outcome(True, False))
    if isinstance(node, tree.Atomic):  # which may take more before the pair, and keep it
        found |= (
            {Outcome(True, True)} if Outcome(True, False) in found and len(found) > 1 else set()
        )
    return found


def _may_hold_inside_a_pair(node: tree.Anchor | tree.LineBreak | tree.Look) -> bool:
    if not isinstance(node, tree.Look):
        return (
            isinstance(node, tree.Anchor)
            and node.kind in anchors.BOUNDARIES
            and not node.is_positive
        )
    if not node.is_positive:
        return True
    return bool(inside_a_pair(node.body)) if node.is_ahead else tree.may_be_empty(node.body)


def _has_pairs(node: Node) -> bool:
    return any(
        isinstance(one, tree.Characters) and sets.intersection(one.members, _PAIRS_AND_HALVES)
        for one in tree.walk(node)
    )


def seen_from_behind(look: tree.Look, pattern: Pattern) -> Edges | None:
    """A lookbehind of one character sees the second unit of a pair. Gives the characters that it
    then takes, or None if it is not that simple."""
    if not isinstance(look.body, tree.Characters) or any(c > "\uffff" for c in pattern.text):
        return None
    members = look.body.members
    halves = sets.intersection(members, sets.LOW_SURROGATES)
    if halves == sets.LOW_SURROGATES:
        return sets.union(members, sets.SUPPLEMENTARY)
    return None if halves else sets.intersection(members, sets.complement(sets.SUPPLEMENTARY))


def may_show(pattern: Pattern) -> bool:
    """In a single search of a text that has a pair."""
    for node in tree.walk(pattern.root):
        is_behind = isinstance(node, tree.Look) and not node.is_ahead and _has_pairs(node)
        if is_behind and isinstance(node, tree.Look) and seen_from_behind(node, pattern) is None:
            return True
        if isinstance(node, tree.Reference) and node.ignores_case and _has_pairs(node.group):
            return True
    steps_by_units = not sets.intersection(pattern.classes, _PAIRS_AND_HALVES)
    return steps_by_units and any(one.is_conditional for one in inside_a_pair(pattern.root))
