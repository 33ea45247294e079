"""Compiles one of Spark's expressions to an ordinary program of its columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.ir import nodes
from twinudf.compiler.library.registry import inline
from twinudf.compiler.lower import arguments, functions, kinds, results, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.lowerer import Lowerer
from twinudf.compiler.lower.unit import Unit
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.program import Program, compile_with
from twinudf.spark_functions import table
from twinudf.spark_functions.expression import Expression, UnsupportedArguments


def compile_expression(facts: Mapping[str, Any]) -> Program:
    """Raises NotCompiledError if it is left to Spark."""
    expression = Expression.of(facts)
    for replacement in table.keys().get(facts["key"], ()):
        if replacement.build and (row := replacement.build(expression)):
            break
    else:
        raise UnsupportedArguments("arguments of these types")
    columns = [node for node in expression.walk() if node.name == "BoundReference"]
    program = compile_with(
        partial(_lower, expression, replacement.takes_nulls),
        [inline(row)],  # so that its constants stay constants
        [_as_stored(column.json_type) for column in sorted(columns, key=lambda c: c.number)],
        _as_stored(expression.json_type),
        worker=Worker([row], java=expression.java),
    )
    if program.obstacles:
        raise program.obstacles[0]
    return program


def _as_stored(kind: Any) -> Any:
    """A date is its days since 1970, and a timestamp its microseconds."""
    if isinstance(kind, str):
        return arguments.STORED_AS.get(kind, kind)
    stored = dict(kind)
    for part in {"elementType", "keyType", "valueType"} & stored.keys():
        stored[part] = _as_stored(kind[part])
    if "fields" in kind:
        stored["fields"] = [field | {"type": _as_stored(field["type"])} for field in kind["fields"]]
    return stored


def _lower(
    expression: Expression,
    takes_nulls: bool,
    unit: Unit,
    given: Sequence[ColumnType],
    result: ColumnType,
) -> nodes.Function:
    def body(flow: Flow, parameters: Mapping[str, Value]) -> Value:
        def call(ready: list[Value], rest: list[Value]) -> Value:
            if takes_nulls or not rest:
                return flow.call(unit.functions[0], *ready, *rest)
            return flow.each(
                rest[:1],
                lambda one: (
                    values.NONE if one.kind is kinds.NONE else call([*ready, one], rest[1:])
                ),
            )

        with flow.inside(site=unit.site):
            columns = arguments.read_all(
                flow, parameters["arguments"], given, True, makes_dicts=False
            )
            found = call([], [_value_of(argument, columns) for argument in expression.arguments])
            return results.written(flow, results.conformed(flow, found, result, True), result)

    return functions.lower_entry(
        Lowerer, unit, functions.definition_of(unit, unit.functions[0]), body
    )


def _value_of(argument: Expression, columns: Sequence[Value]) -> Value:
    """In the place of a lambda, a row function gets all the columns, for the lambda's body."""
    if argument.name == "LambdaFunction":
        return values.tuple_of(*columns)
    return constant(argument.value) if argument.is_constant else columns[argument.number]
