"""Emits statements, and follows what each name holds as paths part and meet."""

from __future__ import annotations

import ast
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from typing import Any, NoReturn, TypeVar

from twinudf.compiler.ir import causes, nodes
from twinudf.compiler.ir.causes import Cause
from twinudf.compiler.lower import kinds, values
from twinudf.compiler.lower.kinds import Kind
from twinudf.compiler.lower.paths import (
    Bindings,
    Classes,
    Context,
    Edge,
    JoinPoint,
    PathEnded,
    Phis,
    is_same,
    merge,
)
from twinudf.compiler.lower.unit import Unit
from twinudf.compiler.lower.values import Facts, Scope, Value, constant, has_tags, raw
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError

T = TypeVar("T")

_MOST_STATEMENTS = 500_000  # over all rounds
_MOST_ROUNDS = 20
_STEPS_OF_A_USERS_ROUND = 4
_numbers: dict[type, int] = {}


def number_of(kind: type[BaseException]) -> Value:
    """What stands for an exception's class in a row."""
    if kind not in _numbers:
        number = zlib.crc32(kind.__qualname__.encode()) % 1000 + 1
        while number in _numbers.values():
            number += 1
        _numbers[kind] = number
    return constant(_numbers[kind])


class Flow(ABC):
    """One function of the IR, in the making."""

    def __init__(self, unit: Unit, lists: kinds.Lists, context: Context) -> None:
        self.unit, self.lists, self.context = unit, lists, context
        self.statements: list[nodes.Statement] = []
        self.bindings: Bindings = {}
        self.raises: Classes = frozenset()

    @abstractmethod
    def lower(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def test(self, node: ast.expr) -> Value:
        """As a bool, with what it proves on either side."""

    @abstractmethod
    def lower_body(self, body: Iterable[ast.stmt]) -> None: ...

    @abstractmethod
    def call_value(
        self, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value: ...

    @abstractmethod
    def iterate(self, source: Value, body: Callable[[Value], object]) -> None: ...

    @abstractmethod
    def stored(self, value: Value) -> Value:
        """The same value in a form that a variable can hold."""

    def call(self, target: object, *arguments: Value) -> Value:
        return self.call_value(constant(target), arguments, {})

    @property
    def in_library(self) -> bool:
        return self.context.scope.definition.in_library

    @property
    def origin(self) -> tuple[Hashable, ...]:
        return (*self.context.path, self.context.node)

    @contextmanager
    def inside(self, context: Context | None = None, **changes: Any) -> Iterator[None]:
        before = self.context
        self.context = (context or before)._replace(**changes)
        try:
            yield
        finally:
            self.context = before

    def emit(self, statement: nodes.Statement) -> None:
        self.unit.statements += 1
        if self.unit.statements > _MOST_STATEMENTS:
            raise NotCompiledError(
                "a function this large", "Split it into UDFs that each give a column of their own."
            )
        self.statements.append(statement)

    def end(self, statement: nodes.Statement) -> NoReturn:
        self.emit(statement)
        raise PathEnded

    def do(self, name: str, *operands: Value, attribute: object = None) -> None:
        self.compute(kinds.NONE, name, *operands, attribute=attribute)

    def compute(self, kind: Kind, name: str, *operands: Value, attribute: object = None) -> Value:
        """An operation, evaluated here and now."""
        value = values.operation(kind, name, *operands, attribute=attribute)
        if kinds.has_a_variable(kind):
            return self.simple(value)
        self.emit(nodes.Assign(None, raw(value)))
        return values.member(value, kind)

    def simple(self, value: Value) -> Value:
        """The same value, cheap to use twice. No variable changes while a value refers to it."""
        if value.items is not None:
            return values.tuple_of(*map(self.simple, value.items))
        if not isinstance(value.code, nodes.Operation):
            return value
        self.emit(nodes.Assign(variable := nodes.Variable(value.kind), raw(value)))
        return replace(value, code=variable)

    def bind(self, scope: Scope, name: str, value: Value) -> None:
        if value.items is not None and not value.is_known:
            value = self.stored(value)
        if isinstance(value.kind, kinds.Static) and type(value.known) is datetime:
            value = value if name in scope.names.once else self.stored(value)
        may_be_a_pattern = value.kind is kinds.STR and value.is_constant and len(value.known) > 1
        keeps = name in scope.names.once or value.kind is kinds.NONE or may_be_a_pattern
        if value.is_constant and not keeps:
            self.emit(nodes.Assign(variable := nodes.Variable(value.kind), raw(value)))
            value = Value(value.kind, variable)
        elif value.code is not None:
            value = self.simple(Value(value.kind, value.code))
        if isinstance(value.code, nodes.Variable) and value.code.hint == "t":
            value.code.hint = name
        self.bindings[scope, name] = value

    def assume(self, facts: Facts) -> None:
        for key, value in self.bindings.items() if facts else ():
            if value.code in facts:
                self.bindings[key] = values.narrowed(value, facts)

    def block(self, fill: Callable[[], object]) -> list[nodes.Statement]:
        """The statements of a side path. What it binds is forgotten."""
        before = self.statements, self.bindings
        self.statements, self.bindings = [], dict(self.bindings)
        try:
            with suppress(PathEnded):
                fill()
            return self.statements
        finally:
            self.statements, self.bindings = before

    @contextmanager
    def undone_on(self, *errors: type[Exception]) -> Iterator[None]:
        """Takes back what was emitted before one of these, which goes on."""
        count, bindings = len(self.statements), dict(self.bindings)
        try:
            yield
        except errors:
            del self.statements[count:]
            self.bindings = bindings
            raise

    def or_with_constants(self, plain: Callable[[], T], otherwise: Callable[[], T]) -> T:
        """The second is larger, and so is lowered only if the first lacks a constant."""
        lack = NeedsConstantError
        with suppress(lack), self.undone_on(lack), self.unit.seeking_constants():
            return plain()
        return otherwise()

    def arrive(self, junction: JoinPoint, value: Value = values.NONE) -> NoReturn:
        if value.items is not None and not value.is_known:
            value = self.stored(value)
        self.emit(patch := nodes.Block(None, []))
        junction.edges.append(Edge(patch.body, dict(self.bindings), value))
        self.end(nodes.Jump(junction.label))

    def meet(self, fill: Callable[[JoinPoint], Value | None]) -> Value:
        """Goes on where all of `fill`'s paths arrive, its own end among them."""
        junction = JoinPoint()
        body = self.block(lambda: self.arrive(junction, fill(junction) or values.NONE))
        self.emit(nodes.Block(junction.label, body))
        if not junction.edges:
            raise PathEnded
        phis: Phis = {}
        self.bindings = merge([edge.bindings for edge in junction.edges], junction.number, phis)
        result = replace(junction.edges[0].value, if_true={}, if_false={})
        if not all(is_same(edge.value, result) for edge in junction.edges):
            kind, arriving = self.settle(junction)
            result = values.member(Value(kind, variable := nodes.Variable(kind)), kind)
            for edge, value in zip(junction.edges, arriving, strict=True):
                edge.patch.append(nodes.Assign(variable, raw(value)))
        for edge in junction.edges if phis else ():
            self._patch(edge, self.bindings)
        return result

    def settle(self, junction: JoinPoint) -> tuple[Kind, list[Value]]:
        """The kind of the values that arrive, and each of them in a form that can be stored."""
        arriving = [self._stored_on(edge, edge.value) for edge in junction.edges]
        kind = kinds.join_all(value.kind for value in arriving)
        if isinstance(kind, kinds.Conflict):
            raise kind.refusal()
        return kind, arriving

    def _stored_on(self, edge: Edge, value: Value) -> Value:
        if value.code is not None:
            return value
        found: list[Value] = []
        with self.inside(handler=None, site=None):
            making = self.block(lambda: found.append(self.stored(value)))
        edge.patch.extend(making)
        return found[0]

    def _patch(self, edge: Edge, merged: Bindings) -> None:
        """All its assignments happen at once, so a variable that one of them changes is saved."""
        moves: dict[nodes.Expression, tuple[nodes.Variable, Value]] = {}
        for key, target in merged.items():
            source = edge.bindings.get(key, values.UNBOUND)
            if isinstance(target.code, nodes.Variable) and source.holder is not target.code:
                moves[target.code] = target.code, self._stored_on(edge, source)
        assignments = []
        for variable, source in moves.values():
            code = raw(source)
            if source.code in moves:
                edge.patch.append(nodes.Assign(saved := nodes.Variable(code.type), code))
                code = saved
            assignments.append(nodes.Assign(variable, code))
        edge.patch.extend(assignments)

    def choose(
        self, test: Value, then: Callable[[], Value | None], otherwise: Callable[[], Value | None]
    ) -> Value:
        if test.is_constant:
            return (then() if test.known else otherwise()) or values.NONE

        def fill(junction: JoinPoint) -> NoReturn:
            def side(facts: Facts, run: Callable[[], Value | None]) -> NoReturn:
                self.assume(facts)
                self.arrive(junction, run() or values.NONE)

            first = self.block(lambda: side(test.if_true, then))
            second = self.block(lambda: side(test.if_false, otherwise))
            self.end(nodes.If(raw(test), first, second))

        return self.meet(fill)

    def when(self, test: Value, then: Callable[[], Value | None]) -> None:
        self.choose(test, then, lambda: None)

    def each(self, operands: Sequence[Value], then: Callable[..., Value | None]) -> Value:
        """Lowers `then` once for every combination of kinds that the operands may have."""
        at = next((i for i, v in enumerate(operands) if isinstance(v.kind, kinds.Union)), None)
        if at is None:
            return then(*operands) or values.NONE
        value = self.simple(operands[at])
        if not value.kind.members:
            self.impossible()
        first, *rest = value.kind.members

        def case(kind: Kind) -> Value:
            others = [values.member(value, kind) if i == at else v for i, v in enumerate(operands)]
            with self.inside(is_for_none=self.context.is_for_none or kind is kinds.NONE):
                return self.each(others, then)

        test = has_tags(value, [first.tag])
        return self.choose(test, lambda: case(first), lambda: case(kinds.one_of(rest)))

    def repeat(self, fill: Callable[[], object]) -> NoReturn:
        """A loop that ends only by a jump."""
        self.end(nodes.Loop(*self._rounds(fill)))

    def for_each(self, items: Value, body: Callable[[Value], object]) -> None:
        assert isinstance(items.kind, kinds.List)
        if (element := items.kind.read()) != kinds.NEVER:
            item, listed = nodes.Variable(element, "item"), raw(self.simple(items))
            label, statements = self._rounds(
                lambda: body(values.member(Value(element, item), element))
            )
            self.emit(nodes.ForEach(label, item, listed, statements))

    def _rounds(self, fill: Callable[[], object]) -> tuple[nodes.Label, list[nodes.Statement]]:
        """A loop's body is lowered until the kinds of its names stop growing."""
        self.emit(before := nodes.Block(None, []))
        entry, site = Edge(before.body, dict(self.bindings), values.NONE), self.context.site
        phis: Phis = {}

        def one_round(again: JoinPoint) -> NoReturn:
            self.do("spend", constant(_STEPS_OF_A_USERS_ROUND if site else 1))
            if site:
                self.do("check_steps")
            fill()
            self.arrive(again)

        for _ in range(_MOST_ROUNDS):
            again, head = JoinPoint(), self.bindings
            body = self.block(lambda: one_round(again))  # noqa: B023
            self.bindings = merge([head, *(e.bindings for e in again.edges)], again.number, phis)
            if all(is_same(v, head.get(key, values.UNBOUND)) for key, v in self.bindings.items()):
                for edge in (entry, *again.edges):
                    self._patch(edge, head)
                return again.label, body
        raise NotCompiledError(
            "a loop whose values nest deeper in each round", "Keep the items in one flat list."
        )

    def call_function(
        self, function: nodes.Function, operands: Sequence[Value], result: Kind, raises: Classes
    ) -> Value:
        targets = [nodes.Variable(result)] if function.results else []
        on_error = self.block(lambda: self.propagate(raises)) if raises else []
        self.emit(nodes.Call(targets, function, tuple(map(raw, operands)), on_error))
        if function.site:
            self.unit.sets.note_an_exit(function, is_for_none=False)
        if result == kinds.NEVER:
            self.impossible()
        return values.member(Value(result, targets[0] if targets else None), result)

    def fail(self, kind: type[BaseException], message: Value | None = None) -> NoReturn:
        """With no message, a row that reads the message is handed over."""
        self.do("fail", number_of(kind))
        if message:
            self.do("describe", message)
        self.propagate(frozenset({kind}))

    def propagate(self, classes: Classes) -> NoReturn:
        """The pending exception is of one of these."""
        for kind in classes:
            self.unit.sets.note_an_exit(kind, self.context.is_for_none)
        if handler := self.context.handler:
            handler.classes |= classes
            self.arrive(handler)
        self.raises |= classes
        self.end(nodes.Unwind())

    def hand_over(self, why: str | NotCompiledError) -> NoReturn:
        if isinstance(why, NotCompiledError):
            self.unit.sets.note_an_exit(why, is_for_none=False)
        self.end(nodes.HandOver(Cause(why) if isinstance(why, str) else Cause.of(why)))

    def impossible(self) -> NoReturn:
        """Ends a path that no row takes, such as one that reads a list that is always empty."""
        self.end(nodes.HandOver(causes.UNREACHABLE))
