"""Refuses the patterns in which the shortcuts of Java's matcher show.

Java runs a lookaround, an atomic group, and each round of a repeat that has no choice in it, as a
match of its own. It never goes back into one, and it does not undo the groups that one has set.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from twinudf.spark_functions.expression import UnsupportedArguments
from twinudf.spark_functions.regex import tree
from twinudf.spark_functions.regex.tree import Node


class _Place(NamedTuple):
    is_sure: bool = True
    """Whether each match passes here just once."""
    is_undone: bool = True
    """Whether going back undoes a group here."""
    is_in_a_loop: bool = False


def check(root: Node, read: Collection[int]) -> None:
    """`read` has the groups that the caller or a backreference reads."""
    _check(root, read, _Place())


def _has_a_choice(node: Node) -> bool:
    if isinstance(node, tree.Look | tree.Atomic):
        return False
    is_choice = isinstance(node, tree.Choice) or (
        isinstance(node, tree.Repeat) and node.least != node.most
    )
    return is_choice or any(map(_has_a_choice, tree.children(node)))


def _check(node: Node, read: Collection[int], place: _Place) -> None:
    if isinstance(node, tree.Repeat):
        _check_repeat(node, read, place)
        return
    if isinstance(node, tree.Group) and node.number in read:
        if not place.is_sure and not place.is_undone:
            raise UnsupportedArguments("a group that Java may leave set by an attempt that failed")
    elif isinstance(node, tree.Choice):
        place = place._replace(is_sure=False)
    elif isinstance(node, tree.Atomic):
        place = place._replace(is_undone=False)
    elif isinstance(node, tree.Look):
        is_plain = node.is_positive and (node.is_ahead or not _has_a_choice(node.body))
        place = place._replace(is_sure=place.is_sure and is_plain, is_undone=False)
    for child in tree.children(node):
        _check(child, read, place)


def _check_repeat(repeat: tree.Repeat, read: Collection[int], outer: _Place) -> None:
    body, has_a_choice = repeat.body, _has_a_choice(repeat.body)
    if tree.may_be_empty(body) and (repeat.least > 0 or not has_a_choice):
        raise UnsupportedArguments("a pattern that repeats a part which may be empty")
    place = _Place(False, outer.is_undone, outer.is_in_a_loop or repeat.is_loop)
    if isinstance(body, tree.Group) and repeat.is_loop and not has_a_choice:
        if any(isinstance(node, tree.LineBreak) for node in tree.walk(body)):
            raise UnsupportedArguments("a pattern with \\R in a repeated group")
        # Java undoes the repeated group itself, but sets it again once the rest has matched.
        own = place._replace(is_undone=place.is_undone and not outer.is_in_a_loop)
        _check(tree.Group(tree.Sequence(()), body.number), read, own)
        body, place = body.body, place._replace(is_undone=False)
    _check(body, read, place)
