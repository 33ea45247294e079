"""The function that a back end calls: from a row's arguments to what Spark would store."""

from __future__ import annotations

from collections.abc import Sequence
from types import FunctionType
from typing import cast

from twinudf.compiler import ir
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.front import arguments, built_ins, calls, kinds, results, values  # noqa: F401
from twinudf.compiler.front.flow import Flow, Unit
from twinudf.compiler.front.values import Scope, Value
from twinudf.compiler.library import columns


def lower(
    unit: Unit, function: FunctionType, given: Sequence[ColumnType], result: ColumnType, arrow: bool
) -> ir.Function:
    definition = calls.definition_of(unit, function)
    site = definition.site(definition.node.lineno)
    parameters = [ir.Variable("any", "argument") for _ in given]
    scope = Scope(
        calls.definition_of(unit, cast(FunctionType, columns.check_text)), definition.names
    )

    def body(flow: Flow) -> Value:
        with flow.inside(site=site):
            passed = [
                # Spark passes a repeated column as one object.
                arguments.Reader(flow, arrow, given.count(column) > 1).read(code, column, at)
                for at, (code, column) in enumerate(zip(parameters, given, strict=True))
            ]
            found = results.conformed(flow, calls.call(flow, function, *passed), result, arrow)
        return Value(kinds.BOXED, values.boxed(flow.stored(found)))

    lowered = calls.settled(
        lambda lists: calls.function(unit, lists, scope, "row", parameters, body)
    )
    return lowered.function
