"""Lowers statements."""

from __future__ import annotations

import ast
import importlib
import sys
from collections.abc import Callable, Iterable
from functools import singledispatch
from typing import NoReturn, TypeVar

from twinudf.compiler.front import (
    calls,
    captured,
    containers,
    errors,
    expressions,
    operators,
    values,
)
from twinudf.compiler.front.flow import Exit, Flow, Junction
from twinudf.compiler.front.values import Value, constant
from twinudf.compiler.refusal import NotCompiledError

Node = TypeVar("Node", ast.stmt, ast.expr)
T = TypeVar("T")


class Unbind(ast.stmt):
    """What ends a handler that names its exception."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name


def at(flow: Flow, node: Node, lower: Callable[[Node, Flow], T]) -> T:
    """Errors, the compiler's and the row's, name the user's innermost line."""
    outer, definition = flow.context, flow.context.scope.definition
    site = outer.site if definition.in_library else definition.site(node.lineno)
    flow.context = outer._replace(node=node, site=site)
    try:
        return lower(node, flow)
    except NotCompiledError as refusal:
        refusal.site = refusal.site or site
        raise
    finally:
        flow.context = outer


def lower_all(flow: Flow, body: Iterable[ast.stmt]) -> None:
    for node in body:
        at(flow, node, _lower)


@singledispatch
def _lower(node: ast.stmt, flow: Flow) -> None:
    raise NotCompiledError(f"`{ast.unparse(node).split()[0].rstrip(':')}`")


@_lower.register
def _(node: ast.Pass, flow: Flow) -> None:
    pass


@_lower.register
def _(node: ast.Expr, flow: Flow) -> None:
    _not_an_iterator(flow, expressions.lower(flow, node.value))


@_lower.register
def _(node: ast.Assign, flow: Flow) -> None:
    names = [getattr(target, "id", "") for target in node.targets]
    is_looped = flow.context.scope.definition.only_looped.issuperset(names)
    value = (is_looped and expressions.as_table(flow, node.value)) or expressions.lower(
        flow, node.value
    )
    value = flow.copy(value) if len(node.targets) > 1 else value
    for target in node.targets:
        assign(flow, target, value)


@_lower.register
def _(node: ast.AnnAssign, flow: Flow) -> None:
    if node.value:
        assign(flow, node.target, expressions.lower(flow, node.value))


@_lower.register
def _(node: ast.AugAssign, flow: Flow) -> None:
    def updated(old: Value) -> Value:
        return operators.in_place(flow, node.op, old, expressions.lower(flow, node.value))

    if isinstance(node.target, ast.Subscript):
        holder, index = _subscripted(flow, node.target)
        containers.set_item(flow, holder, index, updated(containers.item(flow, holder, index)))
    else:
        assign(flow, node.target, updated(expressions.lower(flow, node.target)))


def _subscripted(flow: Flow, node: ast.Subscript) -> tuple[Value, Value]:
    if isinstance(node.slice, ast.Slice):
        raise NotCompiledError("a change to a slice", "Build a new list with +.")
    holder = flow.copy(expressions.lower(flow, node.value))
    return holder, flow.copy(expressions.lower(flow, node.slice))


def assign(flow: Flow, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        bind(flow, target.id, value)
    elif isinstance(target, ast.Subscript):
        containers.set_item(flow, *_subscripted(flow, target), value)
    elif isinstance(target, ast.Tuple | ast.List):
        star = next((i for i, t in enumerate(target.elts) if isinstance(t, ast.Starred)), None)

        def spread(whole: Value) -> None:
            parts = containers.unpack(flow, whole, len(target.elts), star)
            for part, item in zip(target.elts, parts, strict=True):
                assign(flow, part.value if isinstance(part, ast.Starred) else part, item)

        flow.each([value], spread)
    else:
        raise NotCompiledError(f"an assignment to `{ast.unparse(target)}`", "Use a local name.")


def bind(flow: Flow, name: str, value: Value) -> None:
    _not_an_iterator(flow, value)
    if value.is_known and isinstance(value.known, values.TypeOf):
        raise NotCompiledError("a type that is kept for later", "Use isinstance.")
    owner = flow.context.scope.owner_of(name)
    assert owner
    flow.bind(owner, name, value)


def _not_an_iterator(flow: Flow, value: Value) -> None:
    if values.is_iterator(value) and not flow.in_library:
        raise NotCompiledError("an iterator that is kept for later", "Wrap it in list(...).")


@_lower.register
def _(node: ast.Delete, flow: Flow) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            containers.delete_item(flow, *_subscripted(flow, target))
        elif isinstance(target, ast.Name):
            expressions.lower(flow, target)
            bind(flow, target.id, values.UNBOUND)
        else:
            raise NotCompiledError(f"`del {ast.unparse(target)}`")


@_lower.register
def _(node: Unbind, flow: Flow) -> None:
    bind(flow, node.name, values.UNBOUND)


@_lower.register
def _(node: ast.If, flow: Flow) -> None:
    test = expressions.test(flow, node.test)
    flow.choose(test, lambda: lower_all(flow, node.body), lambda: lower_all(flow, node.orelse))


@_lower.register
def _(node: ast.While, flow: Flow) -> None:
    def rounds(body: Callable[[], None]) -> None:
        def one(finished: Junction) -> None:
            flow.choose(expressions.test(flow, node.test), body, lambda: flow.arrive(finished))

        flow.meet(lambda finished: flow.repeat(lambda _: one(finished)))

    _loop(flow, node, rounds)


@_lower.register
def _(node: ast.For, flow: Flow) -> None:
    def rounds(body: Callable[[], None]) -> None:
        def one(item: Value) -> None:
            assign(flow, node.target, item)
            body()

        calls.iterate(flow, expressions.lower_looped(flow, node.iter), one)

    _loop(flow, node, rounds)


def _loop(
    flow: Flow, node: ast.While | ast.For, rounds: Callable[[Callable[[], None]], None]
) -> None:
    depth = len(flow.context.finalizers)

    def whole(broken: Junction) -> None:
        def once(next_round: Junction) -> None:
            with flow.inside(breaks=Exit(broken, depth), continues=Exit(next_round, depth)):
                lower_all(flow, node.body)

        def body() -> None:
            flow.meet(once)

        rounds(body)
        lower_all(flow, node.orelse)

    flow.meet(whole)


def _leave(flow: Flow, to: Exit | None, value: Value = values.NONE) -> NoReturn:
    assert to
    if pending := flow.context.finalizers[to.finalizers :]:
        value = flow.copy(value)
    for context, body in reversed(pending):
        with flow.inside(context):
            lower_all(flow, body)
    flow.arrive(to.junction, value)


@_lower.register
def _(node: ast.Break, flow: Flow) -> None:
    _leave(flow, flow.context.breaks)


@_lower.register
def _(node: ast.Continue, flow: Flow) -> None:
    _leave(flow, flow.context.continues)


@_lower.register
def _(node: ast.Return, flow: Flow) -> None:
    value = expressions.lower(flow, node.value) if node.value else values.NONE
    if values.is_inlined(value) and not flow.in_library:
        raise NotCompiledError("returning an iterator or a function", "Wrap it in list(...).")
    if not flow.in_library:
        flow.unit.returned_at |= {kind.name: flow.context.site for kind in value.kind.members}
    _leave(flow, flow.context.returns, value)


@_lower.register
def _(node: ast.Raise, flow: Flow) -> None:
    errors.lower_raise(flow, node)


@_lower.register
def _(node: ast.Try, flow: Flow) -> None:
    errors.lower_try(flow, node)


@_lower.register
def _(node: ast.Assert, flow: Flow) -> None:
    def fail() -> NoReturn:
        message = expressions.lower(flow, node.msg) if node.msg else constant("")
        errors.fail(flow, AssertionError, lambda: calls.call(flow, str, message))

    if not sys.flags.optimize:
        flow.choose(expressions.test(flow, node.test), lambda: None, fail)


@_lower.register
def _(node: ast.FunctionDef, flow: Flow) -> None:
    if node.decorator_list:
        raise NotCompiledError("a decorator on a nested function", "Move the function out.")
    bind(flow, node.name, calls.closure(flow, node))


@_lower.register
def _(node: ast.Import, flow: Flow) -> None:
    for alias in node.names:
        module, top = _imported(alias.name), alias.name.partition(".")[0]
        bind(flow, alias.asname or top, module if alias.asname else _imported(top))


@_lower.register
def _(node: ast.ImportFrom, flow: Flow) -> None:
    name = "." * node.level + (node.module or "")
    for alias in node.names:
        if f"{name}.{alias.name}" in captured.MODULES:
            _imported(f"{name}.{alias.name}")
        value = captured.attribute(flow, _imported(name).known, alias.name)
        bind(flow, alias.asname or alias.name, value)


def _imported(name: str) -> Value:
    if name not in captured.MODULES:
        raise captured.unknown_module(name)
    return constant(importlib.import_module(name))


@_lower.register
def _(node: ast.Match, flow: Flow) -> None:
    subject = flow.copy(expressions.lower(flow, node.subject))

    def whole(done: Junction) -> None:
        for case in node.cases:

            def chosen(case: ast.match_case = case) -> NoReturn:
                lower_all(flow, case.body)
                flow.arrive(done)

            def guarded(case: ast.match_case = case, then: Callable[[], None] = chosen) -> None:
                flow.when(expressions.test(flow, case.guard) if case.guard else values.TRUE, then)

            flow.when(_matches(flow, case.pattern, subject), guarded)

    flow.meet(whole)


def _matches(flow: Flow, pattern: ast.pattern, subject: Value) -> Value:
    if isinstance(pattern, ast.MatchValue):
        return operators.compare(flow, ast.Eq(), subject, expressions.lower(flow, pattern.value))
    if isinstance(pattern, ast.MatchSingleton):
        return operators.compare(flow, ast.Is(), subject, constant(pattern.value))
    if isinstance(pattern, ast.MatchOr):
        first, *rest = pattern.patterns
        others = ast.MatchOr(rest) if len(rest) > 1 else rest[0]
        test = _matches(flow, first, subject)
        return flow.choose(test, lambda: values.TRUE, lambda: _matches(flow, others, subject))
    if isinstance(pattern, ast.MatchAs):

        def capture() -> Value:
            if pattern.name:
                bind(flow, pattern.name, subject)
            return values.TRUE

        test = _matches(flow, pattern.pattern, subject) if pattern.pattern else values.TRUE
        return flow.choose(test, capture, lambda: values.FALSE)
    raise NotCompiledError(f"the pattern `{ast.unparse(pattern)}`", "Use if and isinstance.")
