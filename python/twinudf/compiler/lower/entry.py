"""The function that a back end calls: from a row's arguments to what Spark would store."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import FunctionType
from typing import TypeVar, cast

from twinudf.compiler.columns import ColumnType
from twinudf.compiler.ir import nodes
from twinudf.compiler.library import columns
from twinudf.compiler.lower import (
    arguments,
    built_ins,  # noqa: F401  # it registers its handlers
    calls,
    expressions,
    functions,
    iteration,
    records,
    results,
    statements,
)
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.unit import Unit
from twinudf.compiler.lower.values import Value
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError, SharedStateError

Node = TypeVar("Node", ast.stmt, ast.expr)
T = TypeVar("T")


def lower(
    unit: Unit, given: Sequence[ColumnType], result: ColumnType, arrow: bool
) -> nodes.Function:
    """Spark passes the result of each of the unit's functions to the next as it is."""

    def body(flow: Flow, parameters: Mapping[str, Value]) -> Value:
        with flow.inside(site=unit.site):
            found = arguments.read_all(flow, parameters["arguments"], given, arrow)
            for turn, function in enumerate(unit.functions):
                definition = functions.definition_of(unit, function)
                with flow.inside(path=(turn,), site=definition.site(definition.node.lineno)):
                    found = [flow.call(function, *found)]
            return results.written(flow, results.conformed(flow, found[0], result, arrow), result)

    in_library = functions.definition_of(unit, cast(FunctionType, columns.check_text))
    return functions.lower_entry(_Lowerer, unit, in_library, body)


class _Lowerer(Flow):
    def lower(self, node: ast.expr) -> Value:
        return self._at(node, expressions.lower)

    def test(self, node: ast.expr) -> Value:
        return expressions.test(self, node)

    def lower_body(self, body: Iterable[ast.stmt]) -> None:
        for node in body:
            self._at(node, statements.lower)

    def call_value(
        self, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        return calls.call_value(self, callee, arguments, keywords)

    def iterate(self, source: Value, body: Callable[[Value], object]) -> None:
        iteration.iterate(self, source, body)

    def stored(self, value: Value) -> Value:
        return value if value.code is not None else records.stored(self, value)

    def _at(self, node: Node, lower: Callable[[Node, Flow], T]) -> T:
        """The rows that reach what the compiler lacks are handed over, at the user's own line."""
        outer, definition = self.context, self.context.scope.definition
        site = outer.site if definition.in_library else definition.site(node.lineno)
        self.context = outer._replace(node=node, site=site)
        try:
            return lower(node, self)
        except NotCompiledError as refusal:
            refusal.site = refusal.site or site
            is_retried = isinstance(refusal, NeedsConstantError) and self.unit.may_find_constants
            if definition.in_library or is_retried or isinstance(refusal, SharedStateError):
                raise
            self.hand_over(refusal)
        finally:
            self.context = outer
