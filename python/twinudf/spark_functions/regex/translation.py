"""Puts a parsed pattern in the terms of Python's parser, of which the compiler makes a table."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import islice, product
from typing import Any

from twinudf.compiler.library.regex import automaton
from twinudf.compiler.library.regex.character_classes import Members, parser
from twinudf.spark_functions.expression import UnsupportedArguments
from twinudf.spark_functions.regex import anchors, properties, sets, surrogates, tree
from twinudf.spark_functions.regex.syntax import Pattern
from twinudf.spark_functions.regex.tree import Node

_MOST_FORMS = 64
_RETURN, _LINE_FEED = (tree.Characters(sets.of_ranges(one)) for one in "\r\n")
_CRLF = tree.Sequence((_RETURN, _LINE_FEED))
_LINE_BREAK = tree.Choice((_CRLF, tree.Characters(properties.VERTICAL_SPACE)))


def table_of(pattern: Pattern, root: Node, read: Collection[int]) -> tuple[bytes, dict[int, int]]:
    """Only the groups that are read are kept. Also gives the numbers that they then have."""
    translator = _Translator(pattern, read)
    items = translator.items(root)
    return automaton.table_of_tree(items, translator.groups), translator.numbers


def _listed(items: Iterable[Any]) -> Any:
    return parser.SubPattern(parser.State(), [*items])


def _fixed_forms(node: Node) -> list[Node]:
    """Parts of one length each, which together match what this does."""
    forms: Iterable[Node]
    if isinstance(node, tree.Reference | tree.Atomic):
        raise UnsupportedArguments("a lookbehind with a backreference or an atomic part")
    if isinstance(node, tree.LineBreak):
        forms = _LINE_BREAK.parts
    elif isinstance(node, tree.Choice):
        forms = (form for part in node.parts for form in _fixed_forms(part))
    elif isinstance(node, tree.Sequence):
        forms = map(tree.Sequence, product(*map(_fixed_forms, node.parts)))
    elif isinstance(node, tree.Group):
        forms = (replace(node, body=form) for form in _fixed_forms(node.body))
    elif isinstance(node, tree.Repeat):
        rounds = _fixed_forms(node.body)
        is_plain = len(rounds) == 1 and not any(
            isinstance(part, tree.Choice)
            or (isinstance(part, tree.Repeat) and part.least < part.most)
            for part in tree.walk(node.body)
        )
        if node.is_loop and not is_plain:  # Java rejects most of these
            raise UnsupportedArguments("a lookbehind that repeats a choice")
        counts = range(node.least, node.most + 1)
        forms = (tree.Repeat(form, count, count) for count in counts for form in rounds)
    else:
        forms = [node]
    found = [*islice(forms, _MOST_FORMS + 1)]
    if len(found) > _MOST_FORMS:
        raise UnsupportedArguments(f"a lookbehind with over {_MOST_FORMS} lengths or choices")
    return found


class _Translator:
    def __init__(self, pattern: Pattern, read: Collection[int]) -> None:
        self._pattern = pattern
        self.numbers = {group: number for number, group in enumerate(sorted({0, *read}))}
        self.groups = len(self.numbers) - 1

    def items(self, node: Node) -> Any:
        if isinstance(node, tree.Sequence):
            return _listed(item for part in node.parts for item in self.items(part))
        if isinstance(node, tree.Group) and node.number not in self.numbers:
            return self.items(node.body)
        if isinstance(node, tree.LineBreak):
            return self.items(_LINE_BREAK)
        if isinstance(node, tree.Atomic):
            return self._atomic(node.body)
        return _listed([self._item(node)])

    def _item(self, node: Node) -> tuple[Any, Any]:
        if isinstance(node, tree.Characters):
            return parser.IN, Members(node.members)
        if isinstance(node, tree.Anchor):
            return parser.AT, self._anchor(node)
        if isinstance(node, tree.Choice):
            return parser.BRANCH, (None, [*map(self.items, node.parts)])
        if isinstance(node, tree.Group):
            return parser.SUBPATTERN, (self.numbers[node.number or 0], 0, 0, self.items(node.body))
        if isinstance(node, tree.Reference):
            reference = _listed([(parser.GROUPREF, self.numbers[node.group.number or 0])])
            flags = re.ASCII | re.IGNORECASE if node.ignores_case else 0
            return parser.SUBPATTERN, (None, flags, 0, reference)
        if isinstance(node, tree.Look):
            op = parser.ASSERT if node.is_positive else parser.ASSERT_NOT
            return op, (1, self.items(node.body)) if node.is_ahead else (-1, self._behind(node))
        assert isinstance(node, tree.Repeat)
        body = node.body
        if isinstance(body, tree.LineBreak):  # Java goes back into no round of it
            alone = tree.Sequence((tree.Look(_CRLF, True, False), _LINE_BREAK.parts[1]))
            body = tree.Choice((_CRLF, alone))
        op = parser.MAX_REPEAT if node.is_greedy else parser.MIN_REPEAT
        most = parser.MAXREPEAT if node.most == tree.ENDLESS else node.most
        return op, (node.least, most, self.items(body))

    @staticmethod
    def _anchor(anchor: tree.Anchor) -> Any:
        if anchor.kind in (anchors.START, anchors.END):
            is_start = anchor.kind == anchors.START
            return parser.AT_BEGINNING_STRING if is_start else parser.AT_END_STRING
        is_end = anchor.kind & ~anchors.UNIX_LINES in (anchors.LINE_END, anchors.LAST_LINE_END)
        before = properties.LINE_TERMINATORS if is_end else sets.EVERYTHING
        return automaton.Anchor(anchor.kind, anchor.is_positive, before)

    def _behind(self, look: tree.Look) -> Any:
        if (members := surrogates.seen_from_behind(look, self._pattern)) is not None:
            return self.items(tree.Characters(members))
        forms = _fixed_forms(look.body)
        return self.items(tree.Choice(tuple(forms)) if len(forms) > 1 else forms[0])

    def _atomic(self, body: Node) -> Any:
        """A lookahead is atomic, and a backreference then takes what it matched. A run of one
        class needs neither: it ends at its limit, or before another character."""
        if (
            isinstance(body, tree.Repeat)
            and isinstance(body.body, tree.Characters)
            and body.is_greedy
        ):
            ended = tree.Sequence((body, tree.Look(body.body, True, False)))
            if body.most == tree.ENDLESS:
                return self.items(ended)
            return self.items(tree.Choice((replace(body, least=body.most), ended)))
        number = self.groups = self.groups + 1
        group = _listed([(parser.SUBPATTERN, (number, 0, 0, self.items(body)))])
        return _listed([(parser.ASSERT, (1, group)), (parser.GROUPREF, number)])
