"""Constant folding and copy propagation. It also settles the tests for None, and for other members
of a union, that a value's type now answers, as it may after inlining."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from twinudf.compiler.ir import nodes, types
from twinudf.compiler.ir.nodes import Constant, Expression, Operation, Statement, Variable
from twinudf.compiler.passes import analysis

_EXACT: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("+", "checked_add", "wrapping_add"), operator.add),
    **dict.fromkeys(("-", "checked_sub", "wrapping_sub"), operator.sub),
    **dict.fromkeys(("*", "checked_mul", "wrapping_mul"), operator.mul),
    **{"&": operator.and_, "|": operator.or_, "^": operator.xor, "negate": operator.neg},
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge, "!": operator.not_, "from_bool": int},
    "size": lambda text: len(text.encode() if isinstance(text, str) else text),
    "is_ascii": lambda text: text.isascii(),
}


def fold_constants(function: nodes.Function) -> None:
    counts = analysis.assignments(nodes.walk(function.body))
    varying = {variable for variable, count in counts.items() if count > 1}
    _Folder(varying).fold(function.body)


class _Folder:
    def __init__(self, varying: set[Variable]) -> None:
        self._varying = varying
        self._values: dict[Variable, Expression] = {}
        self._composed: dict[Expression, tuple[Expression, ...]] = {}

    def fold(self, body: list[Statement]) -> None:
        kept = []
        for statement in body:
            nodes.change_inputs(statement, self._folded)
            if type(statement) is not nodes.Assign or not self._is_absorbed(statement):
                kept.append(statement)
                for block in nodes.blocks_of(statement):
                    self.fold(block)
        body[:] = kept

    def _is_absorbed(self, statement: nodes.Assign) -> bool:
        target, value = statement.target, statement.value
        if not target or target in self._varying:
            return target is value
        if self._is_fixed(value):
            self._values[target] = _cast(value, target.type)
            return True
        is_composed = type(value) is Operation and value.name == "compose"
        if is_composed and all(map(self._is_fixed, value.operands)):  # type: ignore[union-attr]
            self._composed[target] = value.operands  # type: ignore[union-attr]
        return False

    def _is_fixed(self, value: Expression) -> bool:
        """Whether it costs nothing, and is the same wherever the copy is read."""
        if type(value) is Operation:
            if value.name == "cast":
                return self._is_fixed(value.operands[0])
            return value.name in ("span", "constants")
        return value not in self._varying

    def _folded(self, node: Expression) -> Expression:
        if type(node) is not Operation:
            return self._values.get(node, node) if type(node) is Variable else node
        operands = tuple(map(self._folded, node.operands))
        name, first = node.name, operands[0] if operands else None
        if name == "cast":
            return _cast(operands[0], node.type)
        if name == "has_tag" and (source := _uncast(operands[0])).type is not types.ANY:
            answers = {member.tag in node.attribute for member in source.type.members}
            if len(answers) == 1 and _keeps_tags(source.type, operands[0].type):
                return Constant(types.BOOL, answers.pop())
        elif name == "field" and first in self._composed:
            return _cast(self._composed[first][node.attribute], node.type)
        elif type(first) is Constant and (known := _of_constants(node, operands)):
            return known
        elif type(first) is Operation and first.name == "as_reference":
            (held,) = first.operands
            if name in ("as_memory", "as_items") and held.type is node.type:
                return held
        return Operation(node.type, name, operands, node.attribute)


def _keeps_tags(source: types.Type, viewed: types.Type) -> bool:
    return {member.tag for member in source.members} <= {member.tag for member in viewed.members}


def _uncast(value: Expression) -> Expression:
    return value.operands[0] if type(value) is Operation and value.name == "cast" else value


def _cast(value: Expression, kind: types.Type) -> Expression:
    inner = _uncast(value)
    if inner is not value and types.is_subtype(inner.type, value.type):
        # Widening and then narrowing again is one step, unless no row can get here.
        tags = {member.tag for member in kind.members}
        if value.type is not types.ANY and all(m.tag in tags for m in inner.type.members):
            value = inner
    if value.type is kind or value.type == kind:
        return value
    return Operation(kind, "cast", (value,))


def _of_constants(node: Operation, operands: tuple[Expression, ...]) -> Expression | None:
    first = operands[0]
    assert type(first) is Constant
    if node.name in ("&&", "||"):
        return operands[1] if first.value == (node.name == "&&") else first
    if node.name == "select":
        return operands[1] if first.value else operands[2]
    if node.name not in _EXACT or not all(type(part) is Constant for part in operands):
        return None
    found = _EXACT[node.name](*(part.value for part in operands))  # type: ignore[union-attr]
    is_exact = type(found) is float or -(2**63) <= found < 2**63
    return Constant(node.type, found) if is_exact and found == found else None
