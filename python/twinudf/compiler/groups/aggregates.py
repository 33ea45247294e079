"""Finds the functions that are one of Spark's own aggregates, however they are worded."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.groups import entry
from twinudf.compiler.groups.group import Group, class_of
from twinudf.compiler.ir import nodes
from twinudf.compiler.library.groups import aggregates
from twinudf.compiler.lower import kinds, records, results, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.unit import Unit
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.program import compile_with
from twinudf.compiler.refusal import NotCompiledError

_NARROW = ("byte", "short", "integer")
_WITHOUT_NAN = (*_NARROW, "long", "boolean", "string", "decimal", "date")
_HOLD_A_COUNT = ("integer", "long", "double")


def spark_aggregate(
    function: Any, column: ColumnType, result: ColumnType, group: Group, worker: Worker
) -> str:
    """Its name. Raises NotCompiledError if it is none."""
    name = _returned_by(function, group, worker)
    if not _is_exact(name, column, result.name):
        raise NotCompiledError("an aggregate that Spark works out in another way")
    return name


def _is_exact(name: str, column: ColumnType, declared: str) -> bool:
    """pandas skips NaN where Spark does not, and takes integers for floats beside a NULL."""
    given = column.name
    if name in ("MIN", "MAX"):
        holding = (*_NARROW, "long", "double")
        return given in _NARROW and declared in holding[holding.index(given) :]
    if name == "SUM":
        may_round = given == "integer" and column.nullable  # in a large group
        return given in _NARROW and declared in ("long", "double") and not may_round
    return declared in _HOLD_A_COUNT and (name == "COUNT_ROWS" or given in _WITHOUT_NAN)


def _returned_by(function: Any, group: Group, worker: Worker) -> str:
    names: set[str] = set()

    def body(flow: Flow, _: Mapping[str, Value]) -> Value:
        kind = flow.call(function, records.new(flow, aggregates.Unread, [constant(0)])).kind
        if class_of(kind) not in (aggregates.Total, aggregates.Extreme):
            raise NotCompiledError("another result")
        assert isinstance(kind, kinds.Record)
        names.update(kind.notes)
        return results.written(flow, values.NONE, ColumnType("long"))

    def lower(unit: Unit, given: Sequence[ColumnType], result: ColumnType) -> nodes.Function:
        main = entry.lowered(unit, group, body)
        statements = (s for one in nodes.reachable(main) for s in nodes.walk(one.body))
        if len(names) != 1 or any(type(s) in (nodes.HandOver, nodes.Unwind) for s in statements):
            raise NotCompiledError("a function that may do something else")
        return main

    compile_with(lower, [function], [], "long", worker=worker)
    return names.pop()
