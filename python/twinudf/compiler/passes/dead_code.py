"""Dead code elimination: drops what nothing needs, lists and overflow checks included."""

from __future__ import annotations

from twinudf.compiler.ir import nodes
from twinudf.compiler.ir.nodes import Statement, Variable
from twinudf.compiler.ir.operations import KEPT, SIGNATURES


def remove_dead_code(function: nodes.Function) -> None:
    sources: dict[Variable, list[Statement]] = {}
    needed: list[Statement] = []
    for statement in nodes.walk(function.body):
        if type(statement) is nodes.Assign and not _has_a_lasting_effect(statement):
            if statement.target:
                sources.setdefault(statement.target, []).append(statement)
        else:
            needed.append(statement)
    for statement in needed:  # it grows
        for variable in nodes.reads_of(statement):
            needed += sources.pop(variable, ())
    _keep(function.body, set(needed))


def _has_a_lasting_effect(statement: nodes.Assign) -> bool:
    value = statement.value
    return type(value) is nodes.Operation and SIGNATURES[value.name].effects.value & KEPT.value != 0


def _keep(body: list[Statement], needed: set[Statement]) -> None:
    body[:] = [statement for statement in body if statement in needed]
    for statement in body:
        for block in nodes.blocks_of(statement):
            _keep(block, needed)
