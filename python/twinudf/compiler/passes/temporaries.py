"""Makes laid-out code short: a value that the next statement alone reads moves into it, and an
`if` that only chooses a value becomes an expression. HotSpot inlines by the bytecode's size."""

from __future__ import annotations

from collections import Counter

from twinudf.compiler.ir import nodes, types
from twinudf.compiler.ir.nodes import Constant, Expression, Operation, Statement, Variable, negated
from twinudf.compiler.ir.operations import effects_of
from twinudf.compiler.passes import analysis


def remove_temporaries(function: nodes.Function) -> None:
    statements = nodes.walk(function.body)
    reads = Counter(variable for node in statements for variable in nodes.reads_of(node))
    _shorten(function.body, reads, analysis.assignments(statements))


def _shorten(body: list[Statement], reads: Counter[Variable], writes: Counter[Variable]) -> None:
    backwards: list[Statement] = []
    for statement in reversed(body):
        for block in nodes.blocks_of(statement):
            _shorten(block, reads, writes)
        if type(statement) is nodes.If and (chosen := _choice(statement)):
            statement = chosen
            writes[nodes.targets_of(chosen)[0]] -= 1
        if type(statement) is nodes.Assign and (target := statement.target) and backwards:
            is_temporary = reads[target] == writes[target] == 1
            if is_temporary and _is_pure(statement.value) and _moved(statement, backwards[-1]):
                continue
        backwards.append(statement)
    body[:] = reversed(backwards)


def _is_pure(value: Expression) -> bool:
    return type(value) is not Operation or not effects_of(value.name)


def _choice(node: nodes.If) -> nodes.Assign | None:
    if len(node.body) != 1 or len(node.otherwise) != 1:
        return None
    a, b, test = node.body[0], node.otherwise[0], node.test
    if not (type(a) is nodes.Assign and type(b) is nodes.Assign and a.target is b.target):
        return None
    if not (a.target and _is_pure(a.value) and _is_pure(b.value)):
        return None
    sides = ((test, a.value, b.value), (negated(test), b.value, a.value))
    for holds, then, otherwise in sides if a.target.type is types.BOOL else ():
        if type(then) is Constant and type(otherwise) is Constant:
            same = then.value == otherwise.value
            return nodes.Assign(a.target, then if same else holds if then.value else negated(holds))
        if type(otherwise) is Constant:
            joined = ("||", (negated(holds), then)) if otherwise.value else ("&&", (holds, then))
            return nodes.Assign(a.target, Operation(types.BOOL, *joined))
    if a.target.type not in (types.INT, types.FLOAT, types.BOOL):
        return None
    return nodes.Assign(a.target, Operation(a.target.type, "select", (test, a.value, b.value)))


def _moved(source: nodes.Assign, reader: Statement) -> bool:
    if source.target not in nodes.reads_of(reader):
        return False

    def replaced(part: Expression) -> Expression:
        if type(part) is Operation:
            return Operation(
                part.type, part.name, tuple(map(replaced, part.operands)), part.attribute
            )
        return source.value if part is source.target else part

    nodes.change_inputs(reader, replaced)
    return True
