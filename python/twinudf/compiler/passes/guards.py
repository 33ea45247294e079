"""Recognises a program that does nothing but give a constant for a NULL or an empty value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from twinudf.compiler.ir import nodes
from twinudf.compiler.ir.nodes import Constant, Expression, Function, Operation, Variable
from twinudf.compiler.ir.types import BOOL

_Values = Mapping[Variable, Sequence[Expression]]


def returns_only_from_guards(function: Function) -> bool:
    statements = nodes.walk(function.body)
    kinds = {type(statement) for statement in statements}
    if nodes.HandOver not in kinds or kinds & {nodes.Loop, nodes.ForEach}:
        return False
    values: dict[Variable, list[Expression]] = defaultdict(list)
    for statement in statements:
        if type(statement) is nodes.Assign and statement.target:
            values[statement.target].append(statement.value)
        elif type(statement) is nodes.Call:
            for target in statement.targets:
                called = Operation(target.type, statement.function.name, statement.operands)
                values[target].append(called)
    tests = [statement.test for statement in statements if type(statement) is nodes.If]
    results = [value for s in statements if type(s) is nodes.Return for value in s.values]
    return all(_is_made_of(test, _tests_presence, values) for test in tests) and all(
        _is_made_of(result, lambda _: False, values) for result in results
    )


def _is_made_of(value: Expression, allowed: Callable[[Operation], bool], values: _Values) -> bool:
    """Of constants and of such operations. The code has no loop, so this ends."""
    if type(value) is Variable:
        others = {variable: held for variable, held in values.items() if variable is not value}
        return value in values and all(_is_made_of(one, allowed, others) for one in values[value])
    if type(value) is not Operation or allowed(value):
        return True
    return all(_is_made_of(operand, allowed, values) for operand in value.operands)


def _tests_presence(test: Operation) -> bool:
    is_empty = any(type(part) is Constant and part.value in (0, "", b"") for part in test.operands)
    compares = test.type is BOOL and test.name in ("==", "!=", "equal") and is_empty
    return compares or test.name in ("is_null", "has_tag")
