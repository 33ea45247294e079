"""Emits statements, and follows what each name holds as paths part and meet."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple, NoReturn, TypeAlias, TypeVar

from twinudf.compiler import ir
from twinudf.compiler.front import kinds, values
from twinudf.compiler.front.kinds import Kind
from twinudf.compiler.front.values import Facts, Scope, Value, constant
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError, Site
from twinudf.compiler.zones import LocalZone

Bindings: TypeAlias = dict[tuple[Scope, str], Value]
Classes: TypeAlias = frozenset[type[BaseException]]
T = TypeVar("T")

_MOST_STATEMENTS = 500_000  # over all rounds
_MOST_ROUNDS = 20
_STEPS_OF_A_USERS_ROUND = 4


class Ended(Exception):
    """The path that was being lowered has jumped or returned."""


class Edge(NamedTuple):
    patch: list[ir.Statement]
    """Runs just before the jump. It is filled in once all edges are known."""
    bindings: Bindings
    value: Value


@dataclass(eq=False)
class Junction:
    """A place where paths meet."""

    label: ir.Label = field(default_factory=ir.Label)
    edges: list[Edge] = field(default_factory=list)
    number: int = field(default_factory=values.next_number)
    """Scopes with higher numbers have ended by then."""
    classes: Classes = frozenset()
    """For a handler: what may have been raised."""


class Exit(NamedTuple):
    junction: Junction
    finalizers: int
    """How many of the enclosing `finally` clauses a jump to it stays inside."""


class Caught(NamedTuple):
    name: str | None
    classes: Classes
    saved: ir.Expression


class Context(NamedTuple):
    scope: Scope
    returns: Exit
    path: tuple[Hashable, ...] = ()
    """The calls that led here."""
    site: Site | None = None
    """The user's line, also inside library code that is inlined there."""
    handler: Junction | None = None
    breaks: Exit | None = None
    continues: Exit | None = None
    finalizers: tuple[tuple[Context, list[ast.stmt]], ...] = ()
    caught: Caught | None = None
    consumer: Callable[[Value], None] | None = None
    node: ast.AST | None = None


class Unit:
    """What the functions of one program share."""

    def __init__(
        self, site: Site, local_zone: Callable[[], LocalZone], builds_displays: bool
    ) -> None:
        self.site, self.local_zone = site, local_zone
        self.builds_displays, self.has_displays = builds_displays, False
        """Whether each row builds `{1: 2}`, and whether one was taken for a captured table."""
        self.mixes_types = False
        """Whether only the data can say which of several types a value has, as in JSON."""
        self.set_loop: Site | None = None
        """Where the order of a set may reach the result."""
        self.ignores_order = False
        """Whether the loop that is being lowered feeds `sorted` or the like."""
        self.cache: dict[Hashable, Any] = {}
        self.reads_messages = False
        self.mistyped = False
        """Whether some path is sure to raise for its types."""
        self.returned_at: dict[str, Site | None] = {}
        """For a refusal: the last `return` that gave each type."""
        self.statements = 0

    @contextmanager
    def ignoring_order(self, does: bool) -> Iterator[None]:
        before, self.ignores_order = self.ignores_order, does
        try:
            yield
        finally:
            self.ignores_order = before

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self.cache:
            self.cache[key] = make()
        return self.cache[key]


class Flow:
    """One function of the IR, in the making."""

    def __init__(self, unit: Unit, lists: kinds.Lists, context: Context) -> None:
        self.unit, self.lists, self.context = unit, lists, context
        self.statements: list[ir.Statement] = []
        self.bindings: Bindings = {}
        self.raises: Classes = frozenset()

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

    def emit(self, statement: ir.Statement) -> None:
        self.unit.statements += 1
        if self.unit.statements > _MOST_STATEMENTS:
            raise NotCompiledError("a function this large", "Split it into several UDFs.")
        self.statements.append(statement)

    def end(self, statement: ir.Statement) -> NoReturn:
        self.emit(statement)
        raise Ended

    def do(self, name: str, *operands: ir.Expression) -> None:
        self.emit(ir.Assign(None, ir.Operation("void", name, operands)))

    def compute(self, kind: Kind, code: ir.Expression) -> Value:
        """Evaluates it here and now."""
        if code.rep == "void":
            self.emit(ir.Assign(None, code))
            return values.NONE if kind is kinds.NONE else Value(kind)
        self.emit(ir.Assign(variable := ir.Variable(code.rep), code))
        return values.member(Value(kind, variable), kind)

    def copy(self, value: Value) -> Value:
        """The same value, whatever is assigned later."""
        if value.items is not None:
            return values.tuple_of(*map(self.copy, value.items))
        if value.code is None or value.is_constant:
            return value
        copy = self.compute(value.kind, value.code)
        return replace(copy, if_true=value.if_true, if_false=value.if_false)

    def simple(self, value: Value) -> Value:
        """The same value, cheap to use twice."""
        return self.copy(value) if isinstance(value.code, ir.Operation) else value

    def stored(self, value: Value) -> Value:
        """The same value in a form that a variable can hold."""
        from twinudf.compiler.front import containers

        return value if value.code is not None else containers.materialise(self, value)

    def bind(self, scope: Scope, name: str, value: Value) -> None:
        if value.items is not None and not value.is_known:
            value = self.stored(value)
        if isinstance(value.kind, kinds.Static) and type(value.known) is datetime:
            value = value if name in scope.names.once else self.stored(value)
        may_be_a_pattern = value.kind is kinds.STR and value.is_constant and len(value.known) > 1
        keeps = value.is_constant and (
            name in scope.names.once or value.kind is kinds.NONE or may_be_a_pattern
        )
        if value.code is not None and value.kind.rep != "void" and not keeps:
            variable = scope.variable(name, value.kind.rep)
            self.emit(ir.Assign(variable, values.raw(value)))
            value = Value(value.kind, variable)
        self.bindings[scope, name] = value

    def assume(self, facts: Facts) -> None:
        for key, value in self.bindings.items() if facts else ():
            self.bindings[key] = values.narrowed(value, facts)

    def block(self, fill: Callable[[], object]) -> list[ir.Statement]:
        """The statements of a side path. What it binds is forgotten."""
        before = self.statements, self.bindings
        self.statements, self.bindings = [], dict(self.bindings)
        try:
            with suppress(Ended):
                fill()
            return self.statements
        finally:
            self.statements, self.bindings = before

    def or_with_constants(self, plain: Callable[[], T], otherwise: Callable[[], T]) -> T:
        """The second is larger, and so is lowered only if the first lacks a constant."""
        count, bindings = len(self.statements), dict(self.bindings)
        try:
            return plain()
        except NeedsConstantError:
            del self.statements[count:]
            self.bindings = bindings
        return otherwise()

    def arrive(self, junction: Junction, value: Value = values.NONE) -> NoReturn:
        if value.items is not None and not value.is_known:
            value = self.stored(value)
        self.emit(patch := ir.Block(None, []))
        junction.edges.append(Edge(patch.body, dict(self.bindings), value))
        self.end(ir.Jump(junction.label))

    def meet(self, fill: Callable[[Junction], Value | None]) -> Value:
        """Goes on where all of `fill`'s paths arrive, its own end among them."""
        junction = Junction()
        body = self.block(lambda: self.arrive(junction, fill(junction) or values.NONE))
        self.emit(ir.Block(junction.label, body))
        if not junction.edges:
            raise Ended
        self.bindings = _merged([edge.bindings for edge in junction.edges], junction.number)
        result = replace(junction.edges[0].value, if_true={}, if_false={})
        if not all(_same(edge.value, result) for edge in junction.edges):
            kind, arriving = self.settle(junction)
            result = Value(kind, variable := ir.Variable(kind.rep))
            for edge, value in zip(junction.edges, arriving, strict=True):
                edge.patch.append(ir.Assign(variable, values.code_as(kind, value)))
        for edge in junction.edges:
            self._patch(edge, self.bindings)
        return result

    def settle(self, junction: Junction) -> tuple[Kind, list[Value]]:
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
        with self.inside(handler=None):
            making = self.block(lambda: found.append(self.stored(value)))
        edge.patch.extend(making)
        return found[0]

    def _patch(self, edge: Edge, merged: Bindings) -> None:
        for key, target in merged.items():
            source = edge.bindings.get(key, values.UNBOUND)
            if isinstance(target.code, ir.Variable) and source.code is not target.code:
                source = self._stored_on(edge, source)
                code = values.boxed(source) if target.code.rep == "any" else values.raw(source)
                edge.patch.append(ir.Assign(target.code, code))

    def choose(
        self, test: Value, then: Callable[[], Value | None], otherwise: Callable[[], Value | None]
    ) -> Value:
        if test.is_constant:
            return (then() if test.known else otherwise()) or values.NONE

        def fill(junction: Junction) -> NoReturn:
            def side(facts: Facts, run: Callable[[], Value | None]) -> NoReturn:
                self.assume(facts)
                self.arrive(junction, run() or values.NONE)

            first = self.block(lambda: side(test.if_true, then))
            second = self.block(lambda: side(test.if_false, otherwise))
            self.end(ir.If(values.raw(test), first, second))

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

        def case(kind: Kind) -> Callable[[], Value]:
            narrow = values.member(value, kind)
            others = [narrow if i == at else v for i, v in enumerate(operands)]
            return lambda: self.each(others, then)

        return self.choose(has_tags(value, [first.tag]), case(first), case(kinds.one_of(rest)))

    def repeat(self, fill: Callable[[Junction], object]) -> NoReturn:
        """A loop that ends only by a jump. It is lowered until its names' kinds stop growing."""
        self.emit(before := ir.Block(None, []))
        entry = Edge(before.body, dict(self.bindings), values.NONE)

        def one_round(again: Junction) -> NoReturn:
            self.do("spend", values.raw(constant(_STEPS_OF_A_USERS_ROUND if site else 1)))
            if site:
                self.check_steps()
            fill(again)
            self.arrive(again)

        site = self.context.site
        for _ in range(_MOST_ROUNDS):
            again, head = Junction(), self.bindings
            body = self.block(lambda: one_round(again))  # noqa: B023
            self.bindings = _merged([head, *(e.bindings for e in again.edges)], again.number)
            if all(_same(v, head.get(key, values.UNBOUND)) for key, v in self.bindings.items()):
                for edge in (entry, *again.edges):
                    self._patch(edge, head)
                self.end(ir.Loop(again.label, body))
        raise NotCompiledError("a loop whose values nest deeper in each round")

    def check_steps(self) -> None:
        from twinudf.compiler.front import errors

        self.do("check_steps")
        errors.check(self, errors.FATAL)

    def impossible(self) -> NoReturn:
        """Ends a path that no row takes, such as one that reads a list that is always empty."""
        from twinudf.compiler.front import errors

        errors.fail(self, errors.Fatal, "twinudf has a bug: a path that cannot run has run")


def has_tags(value: Value, tags: Sequence[str]) -> Value:
    """`value` must be simple."""
    inside = [kind.tag for kind in value.kind.members if kind.tag in tags]
    outside = [kind.tag for kind in value.kind.members if kind.tag not in tags]
    if not inside or not outside:
        return constant(bool(inside))
    assert value.code is not None
    negated = len(outside) < len(inside)
    first, *rest = (
        ir.Operation("bool", f"is_{tag}", (value.code,)) for tag in (outside if negated else inside)
    )
    for test in rest:
        first = ir.Operation("bool", "||", (first, test))
    code = ir.Operation("bool", "!", (first,)) if negated else first
    facts = {value.code: frozenset(inside)}, {value.code: frozenset(outside)}
    return Value(kinds.BOOL, code, None, *facts)


def _same(a: Value, b: Value) -> bool:
    if isinstance(a.kind, kinds.Conflict) and isinstance(b.kind, kinds.Conflict):
        return True
    return a is b or (a.code is b.code and a.items is b.items and a.kind == b.kind)


def _merged(paths: Sequence[Bindings], before: int) -> Bindings:
    merged: Bindings = {}
    for key in dict.fromkeys(key for path in paths for key in path):
        scope, name = key
        if scope.number > before:
            continue
        first, *rest = held = [path.get(key, values.UNBOUND) for path in paths]
        if all(_same(value, first) for value in rest):
            merged[key] = first
            continue
        kind = kinds.join_all(value.kind for value in held)
        if isinstance(kind, kinds.Conflict):
            merged[key] = Value(kind)
        elif first.code and all(value.code is first.code for value in rest):
            merged[key] = Value(kind, first.code)
        else:
            merged[key] = Value(kind, scope.variable(name, kind.rep))
    return merged
