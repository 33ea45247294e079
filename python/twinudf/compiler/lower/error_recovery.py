"""Finds the obstacles that lie behind others.

Lowering ends a path at its first obstacle. Error recovery lowers the function again and goes on:
what an obstacle would have given is an unknown value, and so is all that is worked out from one.
The code that it emits is thrown away.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from types import FunctionType
from typing import Any, NoReturn

from twinudf.compiler.capture import environment, objects
from twinudf.compiler.capture.source import Definition, Names
from twinudf.compiler.ir import nodes
from twinudf.compiler.lower import assignment, calls, functions, kinds, log_calls, values
from twinudf.compiler.lower.lowerer import Lowerer
from twinudf.compiler.lower.paths import PathEnded
from twinudf.compiler.lower.values import Closure, Scope, Value
from twinudf.compiler.refusal import NotCompiledError, WrongResultError, function_behind

_MOST_STATEMENTS = 100_000
_DEEPEST = 30
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class _IsUnknown(NotCompiledError):
    """It follows from an obstacle that has been noted."""

    def __init__(self) -> None:
        super().__init__("an unknown value")


class _Unknown(kinds.Conflict):
    def __init__(self) -> None:
        self.name = "unknown"

    def refusal(self) -> NotCompiledError:
        return _IsUnknown()


class _Either(ast.expr):
    """A test that may go both ways."""


class TooLong(Exception):
    pass


UNKNOWN = Value(_Unknown())


class RecoveringLowerer(Lowerer):
    """It adds to the unit's `obstacles`."""

    def emit(self, statement: nodes.Statement) -> None:
        if self.unit.statements > _MOST_STATEMENTS:
            raise TooLong
        super().emit(statement)

    def hand_over(self, why: str | NotCompiledError) -> NoReturn:
        if isinstance(why, NotCompiledError if self._is_the_users else WrongResultError):
            self._note(why)
        super().hand_over(why)

    def meet_obstacle(self, refusal: NotCompiledError) -> NoReturn:
        if not self._is_the_users:
            super().meet_obstacle(refusal)
        self._note(refusal)
        raise _IsUnknown

    def lower(self, node: ast.expr) -> Value:
        if isinstance(node, _Either):
            return _any(kinds.BOOL)
        if not self._is_the_users:
            return super().lower(node)
        start, gaps, value = values.next_number(), self.unit.gaps, UNKNOWN
        with suppress(_IsUnknown, PathEnded):
            value = super().lower(node)
        if value.kind is kinds.NONE and self.unit.gaps > gaps:
            value = UNKNOWN  # all that a helper is known to return is its None for None
        elif value is UNKNOWN:
            self._survey_the_rest(node, start)
        self.unit.surveyed[node] = start, value
        if value is UNKNOWN:
            self.unit.gaps += 1
            raise _IsUnknown
        return value

    def lower_body(self, body: Iterable[ast.stmt]) -> None:
        if not self._is_the_users:
            super().lower_body(body)
            return
        for node in body:
            start, gaps = values.next_number(), self.unit.gaps
            try:
                if isinstance(node, ast.Try):
                    plain = partial(super().lower_body, [node])
                    self.choose(_any(kinds.BOOL), plain, partial(self._handlers, node, gaps))
                else:
                    super().lower_body([node])
            except _IsUnknown:
                self._go_past(node, start)

    def enter(self, definition: Definition, given: functions.Arguments, parent: Any = None) -> None:
        """A function's body, in which the parameters that are not given are unknown."""
        path = self.context.path
        if definition.node not in path and len(path) < _DEEPEST:
            bound = {p.name: given.get(p.name, UNKNOWN) for _, p in definition.parameters}
            path = (*self.origin, definition.node)
            functions.inline(self, definition, bound, parent, path, lambda item: None)

    @property
    def _is_the_users(self) -> bool:
        definition = self.context.scope.definition
        return not definition.in_library and not self.unit.is_third_party(definition.function)

    def _note(self, refusal: NotCompiledError) -> None:
        self.unit.gaps += 1
        if not isinstance(refusal, _IsUnknown):
            self.unit.obstacles.setdefault(refusal.cause, refusal.with_traceback(None))

    def _aside(self, node: ast.AST, survey: Callable[[], object]) -> None:
        def run() -> None:
            with suppress(_IsUnknown):
                self.at(node, lambda *_: survey())

        self.block(run)

    def _value_of(self, node: ast.expr, start: int) -> Value:
        """It is lowered only if it has not been since `start`."""
        when, value = self.unit.surveyed.get(node, (-1, UNKNOWN))
        if when > start:
            return value
        if isinstance(node, ast.Starred | ast.Slice):
            self._survey_the_rest(node, start)
            return UNKNOWN
        with suppress(_IsUnknown):
            return self.lower(node)
        return UNKNOWN

    def _survey_the_rest(self, node: ast.AST, start: int) -> None:
        if isinstance(node, _Comprehension):
            self._aside(node, lambda: self._comprehension(node, start))
        elif isinstance(node, ast.Call):
            self._call(node, start)
        elif isinstance(node, ast.IfExp) and self._value_of(node.test, start).is_constant:
            pass  # the other side never runs
        elif not isinstance(node, ast.Lambda):
            for part in _expressions_in(node):
                if isinstance(getattr(part, "ctx", ast.Load()), ast.Load):
                    self._value_of(part, start)
                elif not isinstance(part, ast.Name):
                    self._survey_the_rest(part, start)
        if isinstance(node, ast.NamedExpr):
            self._forget([node.target.id])

    def _call(self, node: ast.Call, start: int) -> None:
        callee = UNKNOWN
        if not isinstance(node.func, ast.Attribute) or self._is_captured(node.func.value, start):
            callee = self._value_of(node.func, start)
        listed = [self._value_of(part, start) for part in node.args]
        named = {str(part.arg): self._value_of(part.value, start) for part in node.keywords}
        if isinstance(callee.kind, kinds.Static) and UNKNOWN in (*listed, *named.values()):
            self._aside(node, lambda: self._call_with_unknowns(callee, listed, named))
        for value in (*listed, *named.values()):
            if values.is_iterator(value):
                self._aside(node, partial(self.iterate, value, lambda item: None))
            elif isinstance(value.kind, kinds.Static) and isinstance(value.known, Closure):
                self._aside(
                    node, partial(self.enter, value.known.definition, {}, value.known.scope)
                )

    def _is_captured(self, holder: ast.expr, start: int) -> bool:
        return isinstance(self._value_of(holder, start).kind, kinds.Static)

    def _call_with_unknowns(
        self, callee: Value, listed: list[Value], named: dict[str, Value]
    ) -> None:
        target = callee.known
        if inner := calls.underlying_call(target):
            if isinstance(inner.callee.kind, kinds.Static):
                given = [*inner.first, *listed], {**inner.named, **named}
                self._call_with_unknowns(inner.callee, *given)
        elif objects.is_class(target) or objects.is_object(target):
            pass
        elif isinstance(target, objects.CACHED):
            self._call_with_unknowns(values.constant(function_behind(target)), listed, named)
        elif log_calls.call(self, target, listed, named):
            pass
        elif _takes_a_pattern(target):
            text = _any(kinds.STR)
            arguments = [text if value is UNKNOWN else value for value in listed]
            self.call_value(callee, arguments, {n: v for n, v in named.items() if v is not UNKNOWN})
        elif isinstance(target, Closure):
            bound = _bound(target.definition, target.defaults, listed, named)
            self.enter(target.definition, bound, target.scope)
        elif calls.is_built_in(target):
            pass
        elif not isinstance(target, FunctionType) or environment.is_foreign(target):
            raise environment.unknown_call(target)
        elif self.unit.is_third_party(target):
            self.call_value(callee, [_any(kinds.STR) for _ in listed], {})
        else:
            helper = functions.definition_of(self.unit, target)
            self.enter(helper, _bound(helper, functions.defaults_of(helper), listed, named))

    def _comprehension(self, node: _Comprehension, start: int) -> None:
        self._value_of(node.generators[0].iter, start)
        bound = frozenset(_stored_in(clause.target for clause in node.generators))
        outer = self.context.scope
        with self.inside(scope=Scope(outer.definition, Names(bound), outer)):
            self._forget(bound)
            for part in _expressions_in(node):
                if isinstance(getattr(part, "ctx", ast.Load()), ast.Load):
                    self._value_of(part, start)

    def _go_past(self, node: ast.stmt, start: int) -> None:
        """A statement that has met an obstacle, outside the statements in it."""
        if isinstance(node, ast.Raise):
            for part in getattr(node.exc, "args", ()):
                self._value_of(part, start)
        elif not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.AnnAssign):
            self._survey_the_rest(node, start)
        for target in node.targets if isinstance(node, ast.Assign) else ():
            if isinstance(target, ast.Subscript) and getattr(target.slice, "step", None):
                self._aside(node, partial(assignment.subscripted, self, target))
        self._forget(_changed_by(node))
        either = ast.copy_location(_Either(), node)
        if isinstance(node, ast.Return | ast.Raise):
            self.impossible()
        elif isinstance(node, ast.If):
            self.lower_body([ast.copy_location(ast.If(either, node.body, node.orelse), node)])
        elif isinstance(node, ast.For | ast.While):
            loop = ast.copy_location(ast.While(either, node.body, node.orelse), node)
            with suppress(_IsUnknown):
                super().lower_body([loop])
        elif isinstance(node, ast.With):
            self.lower_body(node.body)
        elif isinstance(node, ast.Match):
            self._each_of(node.cases)
        elif isinstance(node, ast.Try):
            self._each_of(node.handlers)

    def _handlers(self, node: ast.Try, gaps: int) -> None:
        """What was not compiled may raise anything."""
        if self.unit.gaps > gaps:
            self._forget(_stored_in(node.body))
            self._each_of(node.handlers, or_none=False)
        else:
            self.impossible()

    def _each_of(
        self, clauses: Iterable[ast.match_case | ast.ExceptHandler], or_none: bool = True
    ) -> None:
        if not (listed := [*clauses]):
            return None if or_none else self.impossible()
        first, *rest = listed

        def taken() -> None:
            self._forget(_stored_in([first.pattern]) if isinstance(first, ast.match_case) else ())
            self._forget(filter(None, [getattr(first, "name", None)]))
            self.lower_body(
                part for part in first.body if not isinstance(part, ast.Raise) or part.exc
            )

        self.choose(_any(kinds.BOOL), taken, lambda: self._each_of(rest, or_none))
        return None

    def _forget(self, names: Iterable[str]) -> None:
        for name in names:
            if owner := self.context.scope.owner_of(name):
                self.bindings[owner, name] = UNKNOWN


def _any(kind: kinds.Kind) -> Value:
    return Value(kind, nodes.Variable(kind))


def _takes_a_pattern(target: object) -> bool:
    """Or a format, which can be judged without the text."""
    is_of_re = getattr(target, "__module__", None) == "re" and calls.is_built_in(target)
    is_method = isinstance(getattr(target, "__self__", None), re.Pattern)
    return is_of_re or is_method or (callable(target) and target == datetime.strptime)


def _bound(
    definition: Definition,
    defaults: functions.Arguments,
    listed: list[Value],
    named: functions.Arguments,
) -> functions.Arguments:
    names = [p.name for _, p in definition.parameters if p.kind < p.VAR_POSITIONAL]
    return {**defaults, **dict(zip(names, listed, strict=False)), **named}


def _expressions_in(node: ast.AST) -> Iterator[ast.expr]:
    """The outermost ones, and none of the statements in it."""
    for part in ast.iter_child_nodes(node):
        if isinstance(part, ast.expr):
            yield part
        elif isinstance(part, ast.comprehension | ast.withitem | ast.keyword):
            yield from _expressions_in(part)


def _stored_in(parts: Iterable[ast.AST]) -> Iterator[str]:
    for node in (node for part in parts for node in ast.walk(part)):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif name := getattr(node, "name", None) or getattr(node, "rest", None):
            yield name


def _changed_by(node: ast.stmt) -> Iterator[str]:
    """The names that it binds, and those of the collections that it may fill."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield node.name
        return
    parts = list(_expressions_in(node))
    yield from _stored_in([node] if isinstance(node, ast.Import | ast.ImportFrom) else parts)
    for part in parts:
        holder = part.func if isinstance(part, ast.Call) and isinstance(node, ast.Expr) else part
        is_stored = isinstance(getattr(holder, "ctx", None), ast.Store)
        if isinstance(holder, ast.Attribute | ast.Subscript) and (is_stored or holder is not part):
            yield getattr(holder.value, "id", "")
