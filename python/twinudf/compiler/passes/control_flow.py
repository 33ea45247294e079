"""Simplifies control flow: drops jumps to the next statement, unused labels, branches on constants
and what no path reaches. Later passes then see straight lines, and Java sees no unreachable code.
"""

from __future__ import annotations

from twinudf.compiler.ir import nodes
from twinudf.compiler.ir.nodes import Label, Statement

_ENDINGS = (nodes.Jump, nodes.Return, nodes.Unwind, nodes.HandOver, nodes.Loop)


def simplify_control_flow(function: nodes.Function) -> None:
    function.body = _simplified(function.body, frozenset(), set())


def ends(body: list[Statement]) -> bool:
    """Whether it cannot reach its end. A block that is left has a label, and a loop has no exit."""
    last = body[-1] if body else None
    if type(last) is nodes.If:
        return ends(last.body) and ends(last.otherwise)
    return type(last) in _ENDINGS


def _flat(body: list[Statement], into: list[Statement]) -> list[Statement]:
    for statement in body:
        if type(statement) is nodes.Block and not statement.label:
            _flat(statement.body, into)
        else:
            into.append(statement)
    return into


def _simplified(
    body: list[Statement], next_to: frozenset[Label], used: set[Label]
) -> list[Statement]:
    """A jump to one of `next_to` is the same as reaching the end."""
    statements = _flat(body, [])
    kept: list[Statement] = []
    for at, statement in enumerate(statements, 1):
        if type(statement) is nodes.Assign:
            kept.append(statement)
            continue
        if type(statement) is nodes.Jump:
            if statement.label not in next_to:
                used.add(statement.label)
                kept.append(statement)
            break
        following = statements[at] if at < len(statements) else None
        tail = next_to if following is None else frozenset()
        if type(following) is nodes.Jump and following.label in next_to:
            tail = next_to
        if type(statement) is nodes.Block:
            assert statement.label
            statement.body = _simplified(statement.body, tail | {statement.label}, used)
            kept += [statement] if statement.label in used else statement.body
        elif type(statement) is nodes.If:
            kept += _branch(statement, tail, used)
        else:
            again = [statement.label] if isinstance(statement, nodes.Loop | nodes.ForEach) else []
            for block in nodes.blocks_of(statement):
                block[:] = _simplified(block, frozenset(again), used)
            kept.append(statement)
        if ends(kept):
            break
    return kept


def _branch(node: nodes.If, tail: frozenset[Label], used: set[Label]) -> list[Statement]:
    """A side that ends goes first, and the other side follows the `if`."""
    test = node.test
    if type(test) is nodes.Constant:
        return _simplified(node.body if test.value else node.otherwise, tail, used)
    first, second = _simplified(node.body, tail, used), _simplified(node.otherwise, tail, used)
    if not first and not second:
        return []
    if not first or (ends(second) and (not ends(first) or len(second) < len(first))):
        test, first, second = nodes.negated(test), second, first
    return [nodes.If(test, first), *second] if ends(first) else [nodes.If(test, first, second)]
