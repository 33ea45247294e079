"""Lowers expressions."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, singledispatch

from twinudf.compiler import ir
from twinudf.compiler.front import (
    attributes,
    calls,
    captured,
    containers,
    digests,
    errors,
    formats,
    kinds,
    operators,
    statements,
    values,
)
from twinudf.compiler.front.flow import Flow, has_tags
from twinudf.compiler.front.source import Names
from twinudf.compiler.front.values import Scope, Value, constant
from twinudf.compiler.library import dicts, registry, splitting
from twinudf.compiler.refusal import NotCompiledError

_UNBOUND = (
    "cannot access local variable '{}' where it is not associated with a value"
    if sys.version_info >= (3, 11)
    else "local variable '{}' referenced before assignment"
)


def lower(flow: Flow, node: ast.expr) -> Value:
    return statements.at(flow, node, _lower)


def lower_all(flow: Flow, nodes: Sequence[ast.expr]) -> list[Value]:
    """Of a call or a tuple, where a starred value must have a known length."""
    found: list[Value] = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            found.append(lower(flow, node))
        elif isinstance((value := lower(flow, node.value)).kind, kinds.Tuple):
            found += containers.items_of(flow, value)
        else:
            raise NotCompiledError(f"`{ast.unparse(node)}` here", "Pass the items one by one.")
    return found


def test(flow: Flow, node: ast.expr) -> Value:
    """As a bool, with what it proves on either side."""
    if not isinstance(node, ast.BoolOp):
        return operators.truth(flow, lower(flow, node))
    is_and = isinstance(node.op, ast.And)
    first = test(flow, node.values[0])
    return _both(flow, first, lambda: test(flow, _rest(node)), is_and)


def _rest(node: ast.BoolOp) -> ast.expr:
    rest = node.values[1:]
    return rest[0] if len(rest) == 1 else ast.copy_location(ast.BoolOp(node.op, rest), node)


def _both(flow: Flow, first: Value, second: Callable[[], Value], is_and: bool) -> Value:
    if not is_and:
        negated = operators.negated
        return negated(_both(flow, negated(first), lambda: negated(second()), True))
    if first.is_constant:
        return second() if first.known else first
    proved: dict[ir.Expression, frozenset[str]] = dict(first.if_true)
    left: dict[ir.Expression, frozenset[str]] = {}

    def go_on() -> Value:
        before = dict(flow.bindings)
        value = second()
        proved.update({code: tags & proved.get(code, tags) for code, tags in value.if_true.items()})
        if before == flow.bindings and value.is_constant and value.known:
            left.update(first.if_false)
        elif before == flow.bindings:
            shared = value.if_false.keys() & first.if_false.keys()
            left.update({code: first.if_false[code] | value.if_false[code] for code in shared})
        return value

    result = flow.choose(first, go_on, lambda: values.FALSE)
    return result if result.is_constant else replace(result, if_true=proved, if_false=left)


@singledispatch
def _lower(node: ast.expr, flow: Flow) -> Value:
    raise NotCompiledError(f"`{ast.unparse(node)}`")


@_lower.register
def _(node: ast.Constant, flow: Flow) -> Value:
    return constant(node.value)


@_lower.register
def _(node: ast.Name, flow: Flow) -> Value:
    owner = flow.context.scope.owner_of(node.id)
    if not owner:
        return captured.name(flow, node.id)
    value = flow.bindings.get((owner, node.id), values.UNBOUND)
    if isinstance(value.kind, kinds.Conflict):
        raise value.kind.refusal()
    if value.kind == kinds.NEVER:
        flow.impossible()
    if kinds.UNBOUND in value.kind.members:
        if owner is not flow.context.scope:
            raise NotCompiledError(f"`{node.id}`, which may have no value yet", "Assign it first.")
        error = errors.Fatal if flow.in_library else UnboundLocalError
        message = _UNBOUND.format(node.id)
        flow.when(has_tags(value, ["unbound"]), lambda: errors.fail(flow, error, message))
        value = flow.bindings[owner, node.id]
    flow.unit.reads_messages |= kinds.CAUGHT in value.kind.members
    return flow.copy(value) if node.id in owner.names.walrus else value


@_lower.register
def _(node: ast.NamedExpr, flow: Flow) -> Value:
    value = flow.copy(lower(flow, node.value))
    statements.bind(flow, node.target.id, value)
    return lower(flow, node.target)


@_lower.register
def _(node: ast.BoolOp, flow: Flow) -> Value:
    first = flow.simple(lower(flow, node.values[0]))
    truth = operators.truth(flow, first)
    if isinstance(node.op, ast.And):
        return flow.choose(
            truth, lambda: lower(flow, _rest(node)), lambda: values.narrowed(first, truth.if_false)
        )
    return flow.choose(
        truth, lambda: values.narrowed(first, truth.if_true), lambda: lower(flow, _rest(node))
    )


@_lower.register
def _(node: ast.IfExp, flow: Flow) -> Value:
    return flow.choose(
        test(flow, node.test), lambda: lower(flow, node.body), lambda: lower(flow, node.orelse)
    )


@_lower.register
def _(node: ast.UnaryOp, flow: Flow) -> Value:
    if isinstance(node.op, ast.Not):
        return operators.negated(test(flow, node.operand))
    return operators.unary(flow, node.op, lower(flow, node.operand))


@_lower.register
def _(node: ast.BinOp, flow: Flow) -> Value:
    if found := operators.masked(flow, node) or digests.remainder(flow, node):
        return found
    return operators.binary(flow, node.op, lower(flow, node.left), lower(flow, node.right))


@_lower.register
def _(node: ast.Compare, flow: Flow) -> Value:
    def chain(left: Value, at: int) -> Value:
        op, other = node.ops[at], node.comparators[at]
        last = at + 1 == len(node.ops)
        if last and isinstance(op, ast.In | ast.NotIn) and isinstance(other, ast.List):
            other = ast.copy_location(ast.Tuple(other.elts), other)  # no list need be built
        right = lower(flow, other) if last else flow.simple(lower(flow, other))
        result = operators.compare(flow, op, left, right)
        return result if last else _both(flow, result, lambda: chain(right, at + 1), True)

    return chain(lower(flow, node.left), 0)


@_lower.register
def _(node: ast.Tuple, flow: Flow) -> Value:
    return values.tuple_of(*lower_all(flow, node.elts))


@_lower.register
def _(node: ast.List, flow: Flow) -> Value:
    made = containers.new_list(flow, len(node.elts))
    for part in node.elts:
        if isinstance(part, ast.Starred):
            items = calls.iterable(flow, lower(flow, part.value), registry.spread)
            calls.iterate(flow, items, lambda item: containers.push(flow, made, item))
        else:
            containers.push(flow, made, lower(flow, part))
    return made


@_lower.register
def _(node: ast.Set, flow: Flow) -> Value:
    items = [flow.copy(item) for item in lower_all(flow, node.elts)]
    table = captured.display(flow, node, items, None)
    return table or calls.call(flow, set, calls.unrolled(items))


@_lower.register
def _(node: ast.Dict, flow: Flow) -> Value:
    pairs = [
        (key and flow.copy(lower(flow, key)), flow.copy(lower(flow, value)))
        for key, value in zip(node.keys, node.values, strict=True)
    ]
    keys, held = [key for key, _ in pairs if key], [value for _, value in pairs]
    if len(keys) == len(held) and (table := captured.display(flow, node, keys, held)):
        return table
    made = calls.call(flow, dict)
    are_distinct = all(key.is_constant for key in keys) and len({k.known for k in keys}) == len(
        held
    )
    for key, value in pairs:
        if key:
            calls.call(
                flow, dicts.add if are_distinct else dicts.put, made, key, flow.stored(value)
            )
        else:
            calls.call(flow, dicts.spread, made, value)
    return made


@_lower.register
def _(node: ast.SetComp, flow: Flow) -> Value:
    return calls.call(flow, set, _generator(flow, node, node.elt))


@_lower.register
def _(node: ast.DictComp, flow: Flow) -> Value:
    pair = ast.copy_location(ast.Tuple([node.key, node.value]), node)
    return calls.call(flow, dict, _generator(flow, node, pair))


@_lower.register
def _(node: ast.Subscript, flow: Flow) -> Value:
    holder = lower(flow, node.value)
    if not isinstance(index := node.slice, ast.Slice):
        return containers.item(flow, holder, lower(flow, index))
    bounds = [lower(flow, n) if n else values.NONE for n in (index.lower, index.upper, index.step)]
    return containers.sliced(flow, holder, *bounds)


@_lower.register
def _(node: ast.Attribute, flow: Flow) -> Value:
    return flow.each([lower(flow, node.value)], lambda v: attributes.attribute(flow, v, node.attr))


@_lower.register
def _(node: ast.Call, flow: Flow) -> Value:
    def with_arguments(callee: Value, *first: Value) -> Value:
        is_len = callee.is_known and callee.known is len and not node.keywords
        if is_len and len(node.args) == 1 and (split := _bare_split(node.args[0])):
            return _of_words(flow, split, splitting.count_words, partial(calls.call, flow, len))
        arguments = lower_all(flow, node.args)
        if any(keyword.arg is None for keyword in node.keywords):
            raise NotCompiledError("`**` in a call", "Name each argument.")
        keywords = {str(keyword.arg): lower(flow, keyword.value) for keyword in node.keywords}
        if keywords and callee.is_known and callee.known is dict:
            made = calls.call(flow, dict, *arguments)
            for name, value in keywords.items():
                calls.call(flow, dicts.put, made, constant(name), flow.stored(value))
            return made
        return calls.call_value(flow, callee, [*first, *arguments], keywords)

    digests.check_width(flow, node)
    if not isinstance(method := node.func, ast.Attribute):
        return with_arguments(lower(flow, node.func))
    holder = lower(flow, method.value)
    return flow.each([holder], lambda v: with_arguments(*attributes.method(flow, v, method.attr)))


def lower_looped(flow: Flow, node: ast.expr) -> Value:
    """What a loop runs over."""
    if table := as_table(flow, node):
        return table
    split = _bare_split(node)
    return _of_words(flow, split, splitting.words, lambda v: v) if split else lower(flow, node)


def as_table(flow: Flow, node: ast.expr) -> Value | None:
    """A list of constants that is only looped over is as good as a captured one."""
    if not isinstance(node, ast.List) or not node.elts:
        return None
    if any(isinstance(part, ast.Starred) for part in node.elts):
        return None
    found: list[Value] = []
    emitted = flow.block(lambda: found.extend(lower(flow, part) for part in node.elts))
    if emitted or not all(value.is_known and not values.is_inlined(value) for value in found):
        return None
    known = [value.known for value in found]
    return constant(flow.unit.once((node, repr(known)), lambda: known))


def _bare_split(node: ast.expr) -> ast.expr | None:
    """The `x` of `x.split()`."""
    match node:
        case ast.Call(ast.Attribute(text, "split"), [], []):
            return text
    return None


def _of_words(
    flow: Flow, node: ast.expr, of_text: object, of_list: Callable[[Value], Value]
) -> Value:
    """Words that are only counted or looped over need no list."""
    holder = lower(flow, node)

    def listed(one: Value) -> Value:
        callee, *first = attributes.method(flow, one, "split")
        return calls.call_value(flow, callee, first, {})

    if not set(holder.kind.members) <= {kinds.STR, kinds.NONE}:
        return of_list(flow.each([holder], listed))
    text = flow.each([holder], lambda one: one if one.kind is kinds.STR else listed(one))
    return calls.call(flow, of_text, flow.copy(text))


@_lower.register
def _(node: ast.Lambda, flow: Flow) -> Value:
    return calls.closure(flow, node)


@_lower.register
def _(node: ast.JoinedStr, flow: Flow) -> Value:
    return formats.concatenated(flow, [lower(flow, part) for part in node.values])


@_lower.register
def _(node: ast.FormattedValue, flow: Flow) -> Value:
    value = lower(flow, node.value)
    spec = lower(flow, node.format_spec) if node.format_spec else constant("")
    return formats.field(flow, value, "" if node.conversion < 0 else chr(node.conversion), spec)


@_lower.register
def _(node: ast.Yield, flow: Flow) -> Value:
    assert flow.context.consumer
    assert node.value
    flow.context.consumer(lower(flow, node.value))
    return values.NONE


@_lower.register
def _(node: ast.YieldFrom, flow: Flow) -> Value:
    assert flow.context.consumer
    calls.iterate(flow, lower(flow, node.value), flow.context.consumer)
    return values.NONE


@_lower.register
def _(node: ast.GeneratorExp, flow: Flow) -> Value:
    return _generator(flow, node, node.elt)


@_lower.register
def _(node: ast.ListComp, flow: Flow) -> Value:
    items = _generator(flow, node, node.elt)
    made = containers.new_list(flow, 0)
    with flow.unit.ignoring_order(False):
        calls.iterate(flow, items, lambda item: containers.push(flow, made, item))
    return made


def _generator(
    flow: Flow, node: ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp, item: ast.expr
) -> Value:
    outermost = calls.iterable(flow, lower_looped(flow, node.generators[0].iter))
    context = flow.context
    targets = (part for clause in node.generators for part in ast.walk(clause.target))
    bound = frozenset(part.id for part in targets if isinstance(part, ast.Name))
    names = Names(bound, once=bound)

    def run(consumer: Callable[[Value], None]) -> None:
        def clauses(at: int, source: Value) -> None:
            def one(found: Value) -> None:
                statements.assign(flow, node.generators[at].target, found)
                filters(at, node.generators[at].ifs)

            calls.iterate(flow, source, one)

        def filters(at: int, tests: Sequence[ast.expr]) -> None:
            if tests:
                flow.when(test(flow, tests[0]), lambda: filters(at, tests[1:]))
            elif at + 1 < len(node.generators):
                clauses(at + 1, lower_looped(flow, node.generators[at + 1].iter))
            else:
                consumer(lower(flow, item))

        def whole(_: object) -> None:
            scope = Scope(context.scope.definition, names, context.scope)
            with flow.inside(context, scope=scope, handler=flow.context.handler):
                clauses(0, outermost)

        assigns = any(isinstance(part, ast.NamedExpr) for part in ast.walk(node))
        with flow.unit.ignoring_order(flow.unit.ignores_order and not assigns):
            flow.meet(whole)

    return constant(values.Iterator(run))
