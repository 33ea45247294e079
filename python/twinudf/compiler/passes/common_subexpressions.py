"""Common subexpressions: a call that has already been made on every path to it is not made again.

So `if key in table: return table[key]` looks the key up once, as `table.get(key)` does. A result
is kept only if nothing can change it, and is dropped once a list that it came from may have.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import TypeAlias

from twinudf.compiler.ir import nodes, types
from twinudf.compiler.ir.nodes import Expression, Label, Statement, Variable
from twinudf.compiler.ir.operations import Effect
from twinudf.compiler.passes import analysis
from twinudf.compiler.passes.control_flow import ends

_Made: TypeAlias = dict[Hashable, nodes.Call]


def reuse_calls(function: nodes.Function) -> bool:
    statements = nodes.walk(function.body)
    called = [node.function for node in statements if type(node) is nodes.Call and node.targets]
    if len(called) == len(set(called)):
        return False
    counts = analysis.assignments(statements)
    reuser = _Reuser({variable for variable, count in counts.items() if count > 1})
    reuser.block(function.body, {})
    return reuser.changed


def _is_frozen(kind: types.Type) -> bool:
    """Bytes are not, since the library's buffers are bytes."""
    if isinstance(kind, types.Tuple | types.Union):
        return all(map(_is_frozen, kind.items if isinstance(kind, types.Tuple) else kind.choices))
    return types.stored(kind) in (types.NONE, types.BOOL, types.INT, types.FLOAT, types.STR)


def _common(paths: list[_Made]) -> _Made:
    first, *rest = paths or [{}]
    return {key: call for key, call in first.items() if all(p.get(key) is call for p in rest)}


def _surviving(made: _Made, statements: list[Statement]) -> _Made:
    if not made or not analysis.effects(statements) & Effect.WRITES_LISTS:
        return made
    return {k: call for k, call in made.items() if not analysis.effects([call]) & analysis.LISTS}


class _Reuser:
    def __init__(self, varying: set[Variable]) -> None:
        self._varying, self.changed = varying, False
        self._arrivals: dict[Label, list[_Made]] = {}
        self._copies: dict[Variable, Variable] = {}

    def block(self, body: list[Statement], made: _Made) -> _Made:
        for at, node in enumerate(body):
            match node:
                case nodes.Call() if key := self._key(node):
                    if key in made:
                        body[at] = nodes.Assign(node.targets[0], made[key].targets[0])
                        self._copies[node.targets[0]], self.changed = made[key].targets[0], True
                    else:
                        self.block(node.on_error, made)
                        made = made | {key: node}
                case nodes.If(_, first, second):
                    sides = [(self.block(side, made), ends(side)) for side in (first, second)]
                    made = _common([after for after, has_ended in sides if not has_ended])
                case nodes.Block(label, inner) if label:
                    after = [self.block(inner, made)]
                    made = _common(self._arrivals.pop(label, []) + after * (not ends(inner)))
                case nodes.Jump(label):
                    self._arrivals.setdefault(label, []).append(made)
                case _:
                    made = _surviving(made, nodes.walk([node]))
                    for inner in nodes.blocks_of(node):
                        self.block(inner, made)
        return made

    def _key(self, call: nodes.Call) -> Hashable | None:
        if not call.targets or call.targets[0] in self._varying:
            return None
        is_unique = analysis.effects([call]) & (Effect.WRITES_LISTS | Effect.VARIES)
        if is_unique or not _is_frozen(call.targets[0].type):
            return None
        operands = tuple(map(self._operand, call.operands))
        return None if None in operands else (call.function, operands)

    def _operand(self, value: Expression) -> Hashable | None:
        if type(value) is nodes.Constant:
            return (value.type, repr(value.value) if value.type is types.FLOAT else value.value)
        if type(value) is nodes.Operation:
            parts = tuple(map(self._operand, value.operands))
            is_plain = None not in parts and value.type is not types.BYTES
            return (value.name, value.attribute, parts) if is_plain else None
        assert type(value) is Variable
        is_fixed = _is_frozen(value.type) or value.type.tag in ("list", "hashed")
        return self._copies.get(value, value) if is_fixed and value not in self._varying else None
