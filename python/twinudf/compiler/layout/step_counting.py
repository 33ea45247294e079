"""Counts a function's steps in a variable, which joins the row's count only when that is checked
and when the function ends. A loop over bytes then writes nothing to memory."""

from __future__ import annotations

from twinudf.compiler.ir import nodes
from twinudf.compiler.ir.nodes import Assign, Operation, Statement
from twinudf.compiler.ir.types import INT, NONE


def count_steps_locally(function: nodes.Function) -> None:
    if not any(nodes.operation_of(node) == "spend" for node in nodes.walk(function.body)):
        return
    steps, zero = nodes.Variable(INT, "steps"), nodes.Constant(INT, 0)

    def spend() -> Statement:
        return Assign(None, Operation(NONE, "spend", (steps,)))

    def rewrite(body: list[Statement]) -> None:
        rewritten: list[Statement] = []
        for statement in body:
            match statement:
                case Assign(_, Operation(_, "spend", (count,))):
                    rewritten.append(Assign(steps, Operation(INT, "+", (steps, count))))
                    continue
                case Assign(_, Operation(_, "check_steps")):
                    rewritten += [spend(), Assign(steps, zero)]
                case nodes.Return() | nodes.Unwind():
                    rewritten.append(spend())
            for block in nodes.blocks_of(statement):
                rewrite(block)
            rewritten.append(statement)
        body[:] = rewritten

    rewrite(function.body)
    function.body.insert(0, Assign(steps, zero))
