"""Lowers expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, singledispatch
from itertools import chain

from twinudf.compiler.capture import environment
from twinudf.compiler.capture.source import Names
from twinudf.compiler.ir import nodes
from twinudf.compiler.library import dicts, registry, sets
from twinudf.compiler.library.language import unpacking
from twinudf.compiler.lower import (
    assignment,
    attributes,
    choices,
    containers,
    formats,
    functions,
    iteration,
    kinds,
    literal_collections,
    log_calls,
    operators,
    star_arguments,
    values,
)
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Scope, Value, constant, has_tags
from twinudf.compiler.refusal import NotCompiledError, quoted

_MOST_SPREAD = 64


def lower_all(flow: Flow, nodes: Sequence[ast.expr]) -> list[Value]:
    """Of a tuple or a set, where a starred value must have a known length."""
    found, rest = _up_to_a_spread(flow, nodes)
    if rest:
        raise NotCompiledError(
            f"`{ast.unparse(rest[0])}` here", "Write the items out, or use a list."
        )
    return found


def _up_to_a_spread(flow: Flow, nodes: Sequence[ast.expr]) -> tuple[list[Value], list[ast.expr]]:
    """If a starred value has no known length, it is the last, and its node starts the rest."""
    found: list[Value] = []
    for at, node in enumerate(nodes):
        if not isinstance(node, ast.Starred):
            found.append(flow.lower(node))
        elif _has_a_length(value := flow.lower(node.value)):
            found += containers.items_of(flow, value)
        else:
            return [*found, value], [*nodes[at:]]
    return found, []


def _has_a_length(value: Value) -> bool:
    is_listed = isinstance(value.kind, kinds.Static) and type(value.known) in (list, tuple)
    return isinstance(value.kind, kinds.Tuple) or (is_listed and len(value.known) <= _MOST_SPREAD)


def test(flow: Flow, node: ast.expr) -> Value:
    """As a bool, with what it proves on either side."""
    if not isinstance(node, ast.BoolOp):
        return operators.truth(flow, flow.lower(node))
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
    proved: dict[nodes.Expression, frozenset[str]] = dict(first.if_true)
    left: dict[nodes.Expression, frozenset[str]] = {}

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
def lower(node: ast.expr, flow: Flow) -> Value:
    raise NotCompiledError(quoted(node))


@lower.register
def _(node: ast.Constant, flow: Flow) -> Value:
    return constant(node.value)


@lower.register
def _(node: ast.Name, flow: Flow) -> Value:
    owner = flow.context.scope.owner_of(node.id)
    if not owner:
        function = flow.context.scope.definition.function
        return attributes.captured(environment.value_of(function, node.id, flow.unit.reads))
    value = flow.bindings.get((owner, node.id), values.UNBOUND)
    if isinstance(value.kind, kinds.Conflict):
        raise value.kind.refusal()
    if value.kind == kinds.NEVER:
        flow.impossible()
    if kinds.UNBOUND in value.kind.members:
        if owner is not flow.context.scope:
            raise NotCompiledError(
                f"`{node.id}`, which may have no value yet",
                "Assign it before the function or comprehension that reads it.",
            )
        fail = partial(flow.fail, UnboundLocalError)
        flow.when(has_tags(value, ["unbound"]), flow.impossible if flow.in_library else fail)
        value = flow.bindings[owner, node.id]
    return value


@lower.register
def _(node: ast.NamedExpr, flow: Flow) -> Value:
    value = flow.simple(flow.lower(node.value))
    assignment.bind(flow, node.target.id, value)
    return flow.lower(node.target)


@lower.register
def _(node: ast.BoolOp, flow: Flow) -> Value:
    first = flow.simple(flow.lower(node.values[0]))
    truth = operators.truth(flow, first)
    if isinstance(node.op, ast.And):
        return flow.choose(
            truth, lambda: flow.lower(_rest(node)), lambda: values.narrowed(first, truth.if_false)
        )
    return flow.choose(
        truth, lambda: values.narrowed(first, truth.if_true), lambda: flow.lower(_rest(node))
    )


@lower.register
def _(node: ast.IfExp, flow: Flow) -> Value:
    return flow.choose(
        test(flow, node.test), lambda: flow.lower(node.body), lambda: flow.lower(node.orelse)
    )


@lower.register
def _(node: ast.UnaryOp, flow: Flow) -> Value:
    if isinstance(node.op, ast.Not):
        return operators.negated(test(flow, node.operand))
    return operators.unary(flow, node.op, flow.lower(node.operand))


@lower.register
def _(node: ast.BinOp, flow: Flow) -> Value:
    return operators.binary(flow, node.op, flow.lower(node.left), flow.lower(node.right))


@lower.register
def _(node: ast.Compare, flow: Flow) -> Value:
    def chain(left: Value, at: int) -> Value:
        op, other = node.ops[at], node.comparators[at]
        last = at + 1 == len(node.ops)
        if last and isinstance(op, ast.In | ast.NotIn) and isinstance(other, ast.List):
            other = ast.copy_location(ast.Tuple(other.elts), other)  # no list need be built
        right = flow.lower(other) if last else flow.simple(flow.lower(other))
        result = operators.compare(flow, op, left, right)
        if last:
            return result
        if result.kind is kinds.BOOL:
            return _both(flow, result, lambda: chain(right, at + 1), True)
        result = flow.simple(result)  # such as one of NumPy's bools
        truth = operators.truth(flow, result)
        return flow.choose(truth, lambda: chain(right, at + 1), lambda: result)

    return chain(flow.lower(node.left), 0)


@lower.register
def _(node: ast.Tuple, flow: Flow) -> Value:
    return values.tuple_of(*lower_all(flow, node.elts))


@lower.register
def _(node: ast.List, flow: Flow) -> Value:
    made = containers.new_list(flow, len(node.elts))
    for part in node.elts:
        if isinstance(part, ast.Starred):
            items = iteration.iterable(flow, flow.lower(part.value), registry.spread)
            flow.iterate(items, lambda item: containers.push(flow, made, item))
        else:
            containers.push(flow, made, flow.lower(part))
    return made


@lower.register
def _(node: ast.Set, flow: Flow) -> Value:
    items = [flow.simple(item) for item in lower_all(flow, node.elts)]
    table = literal_collections.as_hashed(flow, node, items, None)
    has_constants = len(items) > 1 and all(item.is_known for item in items)
    return table or flow.call(sets.from_literal, values.unrolled(items), constant(has_constants))


@lower.register
def _(node: ast.Dict, flow: Flow) -> Value:
    pairs = [
        (key and flow.simple(flow.lower(key)), flow.simple(flow.lower(value)))
        for key, value in zip(node.keys, node.values, strict=True)
    ]
    keys, held = [key for key, _ in pairs if key], [value for _, value in pairs]
    if len(keys) == len(held) and (table := literal_collections.as_hashed(flow, node, keys, held)):
        return table
    made = flow.call(dict)
    are_distinct = all(key.is_constant for key in keys) and len({k.known for k in keys}) == len(
        held
    )
    for key, value in pairs:
        if key:
            flow.call(dicts.add if are_distinct else dicts.put, made, key, flow.stored(value))
        else:
            flow.call(dicts.spread, made, value)
    return made


@lower.register
def _(node: ast.SetComp, flow: Flow) -> Value:
    return flow.call(set, _generator(flow, node, node.elt))


@lower.register
def _(node: ast.DictComp, flow: Flow) -> Value:
    pair = ast.copy_location(ast.Tuple([node.key, node.value]), node)
    return flow.call(dict, _generator(flow, node, pair))


@lower.register
def _(node: ast.Subscript, flow: Flow) -> Value:
    holder = flow.lower(node.value)
    if not isinstance(index := node.slice, ast.Slice):
        return containers.item(flow, holder, flow.lower(index))
    bounds = [flow.lower(n) if n else values.NONE for n in (index.lower, index.upper, index.step)]
    return containers.sliced(flow, holder, *bounds)


@lower.register
def _(node: ast.Attribute, flow: Flow) -> Value:
    holder, name = flow.lower(node.value), node.attr
    return choices.each(flow, [holder], lambda one: attributes.attribute(flow, one, name))


@lower.register
def _(node: ast.Call, flow: Flow) -> Value:
    def with_arguments(callee: Value, *first: Value) -> Value:
        match node.args:
            case [ast.Starred(value=parts)] if callee.is_known and callee.known is chain:
                if not node.keywords:  # the outer iterable is read whole, as `*` reads it
                    return flow.call(chain.from_iterable, flow.call(list, flow.lower(parts)))
        given, rest = _up_to_a_spread(flow, log_calls.without_the_message(flow, callee, node))

        def call(spread_items: list[Value]) -> Value:
            listed = [*first, *given, *spread_items, *lower_all(flow, rest[1:])]
            return flow.call_value(callee, listed, _keywords(flow, node.keywords, callee, listed))

        source = given.pop() if rest else None
        if (
            source
            and len(node.args) == 1
            and not node.keywords
            and callee.is_known
            and callee.known is zip
        ):
            return flow.call(unpacking.transposed, flow.call(list, source))
        return star_arguments.by_length(flow, source, call) if source else call([])

    if not isinstance(method := node.func, ast.Attribute):
        return with_arguments(flow.lower(node.func))
    holder, name = flow.lower(method.value), method.attr
    return choices.each(flow, [holder], lambda v: with_arguments(*attributes.method(flow, v, name)))


def _keywords(
    flow: Flow, keywords: Sequence[ast.keyword], callee: Value, listed: Sequence[Value]
) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for keyword in keywords:
        value = flow.lower(keyword.value)
        known = value.known if isinstance(value.kind, kinds.Static) else None
        if keyword.arg:
            more = {keyword.arg: value}
        elif isinstance(known, values.Keywords):
            more = dict(known.named)
        elif type(known) is dict and all(type(name) is str for name in known):
            more = {name: constant(held) for name, held in known.items()}
        else:
            named = [other.arg for other in keywords if other is not keyword]
            more = star_arguments.by_name(flow, value, callee, listed, named)
        if more.keys() & found.keys():
            flow.fail(TypeError)
        found |= more
    return found


@lower.register
def _(node: ast.Lambda, flow: Flow) -> Value:
    return functions.closure(flow, node)


@lower.register
def _(node: ast.JoinedStr, flow: Flow) -> Value:
    return formats.concatenated(flow, [flow.lower(part) for part in node.values])


@lower.register
def _(node: ast.FormattedValue, flow: Flow) -> Value:
    value = flow.lower(node.value)
    spec = flow.lower(node.format_spec) if node.format_spec else constant("")
    return formats.field(flow, value, "" if node.conversion < 0 else chr(node.conversion), spec)


@lower.register
def _(node: ast.Yield, flow: Flow) -> Value:
    assert flow.context.consumer
    flow.context.consumer(flow.lower(node.value) if node.value else values.NONE)
    return values.NONE


@lower.register
def _(node: ast.YieldFrom, flow: Flow) -> Value:
    assert flow.context.consumer
    flow.iterate(flow.lower(node.value), flow.context.consumer)
    return values.NONE


@lower.register
def _(node: ast.GeneratorExp, flow: Flow) -> Value:
    return _generator(flow, node, node.elt)


@lower.register
def _(node: ast.ListComp, flow: Flow) -> Value:
    items = _generator(flow, node, node.elt)
    made = containers.new_list(flow, 0)
    with flow.unit.sets.ignoring_order(False):
        flow.iterate(items, lambda item: containers.push(flow, made, item))
    return made


def _generator(
    flow: Flow, node: ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp, item: ast.expr
) -> Value:
    outermost = iteration.iterable(
        flow, literal_collections.lower_looped(flow, node.generators[0].iter)
    )
    context = flow.context
    targets = (part for clause in node.generators for part in ast.walk(clause.target))
    bound = frozenset(part.id for part in targets if isinstance(part, ast.Name))
    names = Names(bound, once=bound)

    def run(consumer: Callable[[Value], None]) -> None:
        def clauses(at: int, source: Value) -> None:
            def one(found: Value) -> None:
                assignment.assign(flow, node.generators[at].target, found)
                filters(at, node.generators[at].ifs)

            flow.iterate(source, one)

        def filters(at: int, tests: Sequence[ast.expr]) -> None:
            if tests:
                flow.when(test(flow, tests[0]), lambda: filters(at, tests[1:]))
            elif at + 1 < len(node.generators):
                clauses(
                    at + 1, literal_collections.lower_looped(flow, node.generators[at + 1].iter)
                )
            else:
                consumer(flow.lower(item))

        def whole(_: object) -> None:
            scope = Scope(context.scope.definition, names, context.scope)
            with flow.inside(context, scope=scope, handler=flow.context.handler):
                clauses(0, outermost)

        assigns = any(isinstance(part, ast.NamedExpr) for part in ast.walk(node))
        with flow.unit.sets.ignoring_order(flow.unit.sets.ignores_order and not assigns):
            flow.meet(whole)

    return constant(values.Iterator(run))
