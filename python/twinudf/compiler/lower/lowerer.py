"""Sends each node of the syntax to what lowers it, and gives a refusal the user's line."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

from twinudf.compiler.lower import (
    built_ins,  # noqa: F401  # it registers its handlers
    calls,
    expressions,
    iteration,
    materialization,
    statements,
)
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError, SharedStateError

T = TypeVar("T")


class Lowerer(Flow):
    def lower(self, node: ast.expr) -> Value:
        return self.at(node, expressions.lower)

    def test(self, node: ast.expr) -> Value:
        return expressions.test(self, node)

    def lower_body(self, body: Iterable[ast.stmt]) -> None:
        for node in body:
            self.at(node, statements.lower)

    def call_value(
        self, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        return calls.call_value(self, callee, arguments, keywords)

    def iterate(self, source: Value, body: Callable[[Value], object]) -> None:
        iteration.iterate(self, source, body)

    def stored(self, value: Value) -> Value:
        return value if value.code is not None else materialization.stored(self, value)

    def at(self, node: Any, lower: Callable[[Any, Flow], T]) -> T:
        """The rows that reach what the compiler lacks are handed over, at the user's own line."""
        outer, definition = self.context, self.context.scope.definition
        site = outer.site if definition.in_library else definition.site(node.lineno)
        self.context = outer._replace(node=node, site=site)
        try:
            return lower(node, self)
        except NotCompiledError as refusal:
            refusal.site = refusal.site or site
            refusal.reword(node, in_library=definition.in_library)
            is_retried = isinstance(refusal, NeedsConstantError) and self.unit.may_find_constants
            if definition.in_library or is_retried:
                raise
            self.meet_obstacle(refusal)
        finally:
            self.context = outer

    def meet_obstacle(self, refusal: NotCompiledError) -> NoReturn:
        if isinstance(refusal, SharedStateError):
            raise refusal
        self.hand_over(refusal)
