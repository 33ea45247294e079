"""Lowers statements."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable
from functools import partial, singledispatch
from importlib.util import resolve_name
from typing import NoReturn

from twinudf.compiler.capture import environment, suggestions
from twinudf.compiler.library.arrays import mutation
from twinudf.compiler.lower import (
    arrays,
    assignment,
    attributes,
    choices,
    containers,
    exceptions,
    functions,
    literal_collections,
    operators,
    values,
)
from twinudf.compiler.lower.assignment import assign, bind, refuse_an_iterator, subscripted
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.paths import Exit, JoinPoint
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import NotCompiledError

_SUGGESTIONS = {
    "with": "For suppress, write try and except. Read a file outside the function.",
    "class": suggestions.OF_A_CLASS,
    "try": "Write `except` without the star.",
}


@singledispatch
def lower(node: ast.stmt, flow: Flow) -> None:
    keyword = (
        "class" if isinstance(node, ast.ClassDef) else ast.unparse(node).split()[0].rstrip(":")
    )
    raise NotCompiledError(f"`{keyword}`", _SUGGESTIONS.get(keyword, ""))


@lower.register(ast.Pass)
@lower.register(ast.Global)
@lower.register(ast.Nonlocal)
def _(node: ast.stmt, flow: Flow) -> None:
    pass


@lower.register
def _(node: ast.Expr, flow: Flow) -> None:
    refuse_an_iterator(flow, flow.lower(node.value))


@lower.register
def _(node: ast.Assign, flow: Flow) -> None:
    names = [getattr(target, "id", "") for target in node.targets]
    is_looped = flow.context.scope.definition.only_looped.issuperset(names)
    value = (is_looped and literal_collections.as_table(flow, node.value)) or flow.lower(node.value)
    value = flow.simple(value) if len(node.targets) > 1 else value
    if any(map(arrays.is_array, value.kind.members)):
        value = flow.each([value], partial(_unshared, flow, node.targets[0]))
    for target in node.targets:
        assign(flow, target, value)


def _unshared(flow: Flow, target: ast.expr, value: Value) -> Value:
    return flow.call(mutation.own_copy, value) if arrays.may_change(flow, target, value) else value


@lower.register
def _(node: ast.AnnAssign, flow: Flow) -> None:
    if node.value:
        assign(flow, node.target, flow.lower(node.value))


@lower.register
def _(node: ast.AugAssign, flow: Flow) -> None:
    def updated(old: Value) -> Value:
        return operators.in_place(flow, node.op, old, flow.lower(node.value))

    if isinstance(node.target, ast.Subscript):
        holder, index = subscripted(flow, node.target)
        new = updated(containers.item(flow, holder, index))
        assignment.set_item(flow, node.target, holder, index, new)
    elif isinstance(node.target, ast.Attribute):
        holder = flow.simple(flow.lower(node.target.value))
        name = node.target.attr
        old = choices.each(flow, [holder], lambda one: attributes.attribute(flow, one, name))
        assignment.set_attribute(flow, holder, name, updated(old))
    elif arrays.may_change(flow, node.target, old := flow.lower(node.target)):
        new = operators.binary(flow, node.op, old, flow.lower(node.value))
        assign(flow, node.target, flow.call(mutation.in_place_of, old, new))
    else:
        assign(flow, node.target, updated(old))


@lower.register
def _(node: ast.Delete, flow: Flow) -> None:
    for target in node.targets:
        if assignment.is_a_plain_slice(target):
            assign(flow, target, values.tuple_of())
        elif isinstance(target, ast.Subscript):
            containers.delete_item(flow, *subscripted(flow, target))
        elif isinstance(target, ast.Name):
            flow.lower(target)
            bind(flow, target.id, values.UNBOUND)
        else:
            raise NotCompiledError(
                f"`del {ast.unparse(target)}`", "Delete each item or name apart."
            )


@lower.register
def _(node: exceptions.Unbind, flow: Flow) -> None:
    bind(flow, node.name, values.UNBOUND)


@lower.register
def _(node: ast.If, flow: Flow) -> None:
    test = flow.test(node.test)
    flow.choose(test, lambda: flow.lower_body(node.body), lambda: flow.lower_body(node.orelse))


@lower.register
def _(node: ast.While, flow: Flow) -> None:
    def rounds(body: Callable[[], None]) -> None:
        def one(finished: JoinPoint) -> None:
            flow.choose(flow.test(node.test), body, lambda: flow.arrive(finished))

        flow.meet(lambda finished: flow.repeat(lambda: one(finished)))

    _loop(flow, node, rounds)


@lower.register
def _(node: ast.For, flow: Flow) -> None:
    def rounds(body: Callable[[], None]) -> None:
        def one(item: Value) -> None:
            assign(flow, node.target, item)
            body()

        flow.iterate(literal_collections.lower_looped(flow, node.iter), one)

    _loop(flow, node, rounds)


def _loop(
    flow: Flow, node: ast.While | ast.For, rounds: Callable[[Callable[[], None]], None]
) -> None:
    depth = len(flow.context.finalizers)

    def whole(broken: JoinPoint) -> None:
        def once(next_round: JoinPoint) -> None:
            with flow.inside(breaks=Exit(broken, depth), continues=Exit(next_round, depth)):
                flow.lower_body(node.body)

        def body() -> None:
            flow.meet(once)

        rounds(body)
        flow.lower_body(node.orelse)

    flow.meet(whole)


def _leave(flow: Flow, to: Exit | None, value: Value = values.NONE) -> NoReturn:
    assert to
    if pending := flow.context.finalizers[to.finalizers :]:
        value = flow.simple(value)
    for context, body in reversed(pending):
        with flow.inside(context):
            flow.lower_body(body)
    flow.arrive(to.junction, value)


@lower.register
def _(node: ast.Break, flow: Flow) -> None:
    _leave(flow, flow.context.breaks)


@lower.register
def _(node: ast.Continue, flow: Flow) -> None:
    _leave(flow, flow.context.continues)


@lower.register
def _(node: ast.Return, flow: Flow) -> None:
    value = flow.lower(node.value) if node.value else values.NONE
    if values.is_inlined(value) and not flow.in_library:
        if values.is_iterator(value):
            raise NotCompiledError("returning an iterator", "Wrap it in list(...).")
        raise NotCompiledError("returning a function", "Make it outside the UDF, or call it here.")
    if not flow.in_library:
        flow.unit.returned_at |= {kind.name: flow.context.site for kind in value.kind.members}
    _leave(flow, flow.context.returns, value)


@lower.register
def _(node: ast.Raise, flow: Flow) -> None:
    exceptions.lower_raise(flow, node)


@lower.register
def _(node: ast.Try, flow: Flow) -> None:
    exceptions.lower_try(flow, node)


@lower.register
def _(node: ast.Assert, flow: Flow) -> None:
    if not sys.flags.optimize:
        fail = partial(exceptions.fail_with, flow, AssertionError, node.msg)
        flow.choose(flow.test(node.test), lambda: None, fail)


@lower.register
def _(node: ast.FunctionDef, flow: Flow) -> None:
    if node.decorator_list:
        raise NotCompiledError(
            "a decorator on a nested function",
            "Leave the decorator out, or move the function out of the UDF.",
        )
    bind(flow, node.name, functions.closure(flow, node))


@lower.register
def _(node: ast.Import, flow: Flow) -> None:
    for alias in node.names:
        module = environment.imported(alias.name, flow.unit.reads)
        top = alias.name.partition(".")[0]
        found = module if alias.asname else environment.imported(top, flow.unit.reads)
        bind(flow, alias.asname or top, constant(found))


@lower.register
def _(node: ast.ImportFrom, flow: Flow) -> None:
    name, reads = "." * node.level + (node.module or ""), flow.unit.reads
    if node.level and (
        package := flow.context.scope.definition.function.__globals__.get("__package__")
    ):
        name = resolve_name(name, package)
    for alias in node.names:
        if f"{name}.{alias.name}" in environment.MODULES:
            environment.imported(f"{name}.{alias.name}", reads)
        value = attributes.of_captured(flow, environment.imported(name, reads), alias.name)
        bind(flow, alias.asname or alias.name, value)


@lower.register
def _(node: ast.Match, flow: Flow) -> None:
    subject = flow.simple(flow.lower(node.subject))

    def whole(done: JoinPoint) -> None:
        for case in node.cases:

            def chosen(case: ast.match_case = case) -> NoReturn:
                flow.lower_body(case.body)
                flow.arrive(done)

            def guarded(case: ast.match_case = case, then: Callable[[], None] = chosen) -> None:
                flow.when(flow.test(case.guard) if case.guard else values.TRUE, then)

            flow.when(_matches(flow, case.pattern, subject), guarded)

    flow.meet(whole)


def _matches(flow: Flow, pattern: ast.pattern, subject: Value) -> Value:
    if isinstance(pattern, ast.MatchValue):
        same = operators.compare(flow, ast.Eq(), subject, flow.lower(pattern.value))
        return operators.truth(flow, same)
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
    raise NotCompiledError(
        f"the pattern `{ast.unparse(pattern)}`", "Use if, with isinstance, len and indexing."
    )
