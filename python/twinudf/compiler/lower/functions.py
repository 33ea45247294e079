"""Lowers a function's body for one call: in place, or as a function of the IR."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import FunctionType
from typing import Any, NamedTuple, TypeAlias

from twinudf.compiler.capture import objects, source
from twinudf.compiler.capture.source import Definition, FunctionNode
from twinudf.compiler.ir import nodes
from twinudf.compiler.ir.types import COLUMN
from twinudf.compiler.library.registry import CACHED_LOOKUPS, INLINED
from twinudf.compiler.lower import kinds, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.kinds import Kind
from twinudf.compiler.lower.paths import Classes, Context, Exit, JoinPoint
from twinudf.compiler.lower.unit import Unit
from twinudf.compiler.lower.values import Closure, Scope, Value, constant
from twinudf.compiler.refusal import NotCompiledError, Site

Arguments: TypeAlias = Mapping[str, Value]
Body: TypeAlias = Callable[[Flow, Arguments], Value | None]

_DEEPEST = 40
_MOST_ROUNDS = 12
_MOST_RECURSIVE_CALLS = 24
_COPIED_DEPTHS = {0: 4, 1: 8, 2: 5, 3: 3}
"""By how many calls of itself a function has. With none, it recurses through another."""
_STEPS_OF_A_CALL = 4


class Lowered(NamedTuple):
    function: nodes.Function
    result: Kind
    raises: Classes


_library: dict[Hashable, Lowered] = {}


def definition_of(unit: Unit, function: FunctionType) -> Definition:
    unit.reads.note(function)
    definition: Definition = unit.once(function, lambda: source.definition_of(function))
    return definition


def defaults_of(definition: Definition) -> dict[str, Value]:
    function, a = definition.function, definition.node.args
    names = reversed([arg.arg for arg in (*a.posonlyargs, *a.args)])
    given = dict(zip(names, reversed(function.__defaults__ or ()), strict=False))
    return {name: constant(v) for name, v in (given | (function.__kwdefaults__ or {})).items()}


def bind(
    definition: Definition, defaults: Arguments, arguments: Sequence[Value], keywords: Arguments
) -> dict[str, Value]:
    """Raises TypeError as the call would."""
    bound = definition.signature(defaults.items()).bind(*arguments, **keywords)
    bound.apply_defaults()
    return {name: _packed(definition, value) for name, value in bound.arguments.items()}


def _packed(definition: Definition, given: Any) -> Value:
    """`*args` is a tuple, and the library's `**named` a tuple of pairs."""
    if isinstance(given, dict) and not definition.in_library:
        return constant(values.Keywords(given))
    if isinstance(given, dict):
        given = tuple(values.tuple_of(constant(name), value) for name, value in given.items())
    return values.tuple_of(*given) if isinstance(given, tuple) else given


def closure(flow: Flow, node: FunctionNode) -> Value:
    a, scope = node.args, flow.context.scope
    named = zip(reversed([*a.posonlyargs, *a.args]), reversed(a.defaults), strict=False)
    given = [*reversed(list(named)), *zip(a.kwonlyargs, a.kw_defaults, strict=True)]
    defaults = {arg.arg: flow.simple(flow.lower(part)) for arg, part in given if part}
    definition = flow.unit.once(node, lambda: Definition(node, scope.definition.function, True))
    return constant(Closure(definition, scope, defaults))


def invoke(
    flow: Flow, definition: Definition, arguments: Arguments, parent: Scope | None = None
) -> Value:
    path = flow.context.path
    is_inlined = bool(parent) or any(map(values.is_inlined, arguments.values()))
    if not definition.in_library and definition.node in path:
        _bound_the_recursion(flow, definition, is_inlined or definition.is_generator, arguments)
    if len(path) > _DEEPEST + 4 * _MOST_RECURSIVE_CALLS * flow.unit.recurses:
        raise NotCompiledError("lists or calls that may nest this deep", "Flatten them.")
    if not definition.in_library and any(map(values.is_iterator, arguments.values())):
        raise NotCompiledError("an iterator as a helper's argument", "Wrap it in list(...).")
    path = (*flow.origin, definition.node)
    if definition.is_generator:
        return _generator(flow, definition, arguments, parent, path)
    if is_inlined or definition.function in INLINED or _is_a_getter(definition, arguments):
        return inline(flow, definition, arguments, parent, path)
    if definition.in_library or not any(value.is_known for value in arguments.values()):
        return _call_apart(flow, definition, arguments, path)
    return flow.or_with_constants(
        lambda: _call_apart(flow, definition, arguments, path),
        lambda: inline(flow, definition, arguments, parent, path),
    )


def _bound_the_recursion(
    flow: Flow, definition: Definition, is_inlined: bool, arguments: Arguments
) -> None:
    """Each depth has a function of its own. If the calls at one depth cannot share it, there are
    as many as the tree of calls has, which must then stay small."""
    depth, deepest = flow.context.path.count(definition.node), _MOST_RECURSIVE_CALLS
    if is_inlined or any(kinds.has_lists(value.kind) for value in arguments.values()):
        deepest = _COPIED_DEPTHS.get(definition.own_calls, 2)
    flow.unit.recurses |= depth > 1
    if depth >= deepest:
        flow.hand_over(f"{definition.name} called itself to a depth of over {deepest}")
    flow.do("spend", constant(_STEPS_OF_A_CALL))
    flow.do("check_steps")


def _generator(
    flow: Flow,
    definition: Definition,
    arguments: Arguments,
    parent: Scope | None,
    path: tuple[Hashable, ...],
) -> Value:
    if not definition.in_library:
        definition.check_generator()
    held = {name: flow.simple(value) for name, value in arguments.items()}

    def run(consumer: Callable[[Value], None]) -> None:
        with flow.unit.sets.ignoring_order(flow.unit.sets.ignores_order and definition.in_library):
            inline(flow, definition, held, parent, path, consumer)

    return constant(values.Iterator(run))


def _is_a_getter(definition: Definition, arguments: Arguments) -> bool:
    """Of a captured object. Inlined, it may give a constant, such as a pattern."""
    first, *rest = [*arguments.values()] or [values.NONE]
    is_short = len(definition.body) <= 2 and isinstance(definition.body[-1], ast.Return)
    return is_short and not rest and first.is_known and objects.is_object(first.known)


def _call_apart(
    flow: Flow, definition: Definition, arguments: Arguments, path: tuple[Hashable, ...]
) -> Value:
    def body(inner: Flow, parameters: Arguments) -> None:
        inner.bindings = {(inner.context.scope, name): value for name, value in parameters.items()}
        inner.lower_body(definition.body)

    passed = {name: _passable(flow, value) for name, value in arguments.items()}
    site = None if definition.in_library else definition.site(definition.node.lineno)
    return _call(flow, _Callee(definition, definition, definition.name, site, body), passed, path)


def call_shared(
    flow: Flow, name: str, operands: Sequence[Value], then: Callable[..., Value]
) -> Value:
    """`then(flow, *operands)`, as a function that each use of this name and these kinds shares."""
    definition, passed = flow.context.scope.definition, {f"x{i}": v for i, v in enumerate(operands)}
    key = name, definition.in_library
    callee = _Callee(key, definition, name, None, lambda inner, given: then(inner, *given.values()))
    return _call(flow, callee, passed, flow.origin, may_outlive=False)


class _Callee(NamedTuple):
    key: Hashable
    definition: Definition
    name: str
    site: Site | None
    body: Body


def _call(
    flow: Flow,
    callee: _Callee,
    passed: Arguments,
    path: tuple[Hashable, ...],
    may_outlive: bool = True,
) -> Value:
    """A function that is handed no list depends on its arguments' kinds alone."""
    given = {name: value.kind for name, value in passed.items()}
    key = (callee.key, *given.values())

    def lower(lists: kinds.Lists) -> Lowered:
        return _lower_function(type(flow), flow.unit, lists, callee, given, path)

    if any(map(kinds.has_lists, given.values())):
        key = (*key, flow.unit.sets.ignores_order)
        lowered = flow.lists.lowered.get(key) or lower(flow.lists)
        if not kinds.has_lists(result := lowered.result):
            flow.lists.lowered[key] = lowered
    else:
        is_shared = may_outlive and callee.definition.in_library
        is_shared = is_shared and not any(map(kinds.is_of_one_program, given.values()))
        cache: dict[Hashable, Any] = _library if is_shared else flow.unit.cache
        lowered = cache[key] = cache.get(key) or _settled(lower)
        result = flow.lists.adopt(lowered.result, path, {})
    operands = [value for value in passed.values() if kinds.has_a_variable(value.kind)]
    value = flow.call_function(lowered.function, operands, result, lowered.raises)
    return constant(result.value) if isinstance(result, kinds.Static) else value


def lower_entry(kind: type[Flow], unit: Unit, definition: Definition, body: Body) -> nodes.Function:
    callee = _Callee(None, definition, "row", unit.site, body)
    return _settled(
        lambda lists: _lower_function(kind, unit, lists, callee, {"arguments": COLUMN}, ())
    ).function


def _passable(flow: Flow, value: Value) -> Value:
    if value.items is None:
        return value
    return Value(kinds.Static(value.known)) if _only_static(value) else flow.stored(value)


def _only_static(value: Value) -> bool:
    """Such as a tuple of classes."""
    assert value.items is not None
    return value.is_known and any(callable(item.known) for item in value.items)


def inline(
    flow: Flow,
    definition: Definition,
    arguments: Arguments,
    parent: Scope | None,
    path: tuple[Hashable, ...],
    consumer: Callable[[Value], None] | None = None,
) -> Value:
    outer = flow.context

    def whole(done: JoinPoint) -> None:
        scope = Scope(definition, definition.names, parent)
        inner = Context(scope, Exit(done, 0), path, outer.site, outer.handler, consumer=consumer)
        inner = inner._replace(is_for_none=outer.is_for_none and definition.in_library)
        with flow.inside(inner):
            for name, value in arguments.items():
                if value.items is not None and name in scope.names.once:
                    flow.bindings[scope, name] = flow.simple(value)
                else:
                    flow.bind(scope, name, value)
            flow.lower_body(definition.body)

    return flow.meet(whole)


def _settled(lower: Callable[[kinds.Lists], Lowered]) -> Lowered:
    """Lowers until what the lists hold has stopped growing."""
    lists = kinds.Lists()
    for lists.round in range(_MOST_ROUNDS):
        lists.stale, lists.lowered = False, {}
        lowered = lower(lists)
        if not lists.stale:
            return lowered
    raise NotCompiledError("lists that nest without end", "Keep the items in one flat list.")


def _lower_function(
    flow_class: type[Flow],
    unit: Unit,
    lists: kinds.Lists,
    callee: _Callee,
    given: Mapping[str, Kind],
    path: tuple[Hashable, ...],
) -> Lowered:
    variables = {n: nodes.Variable(k, n) for n, k in given.items() if kinds.has_a_variable(k)}
    parameters = {
        name: constant(kind.value)
        if isinstance(kind, kinds.Static)
        else values.member(Value(kind, variables.get(name)), kind)
        for name, kind in given.items()
    }
    definition, done = callee.definition, JoinPoint()
    flow = flow_class(
        unit, lists, Context(Scope(definition, definition.names), Exit(done, 0), path)
    )
    code = flow.block(lambda: flow.arrive(done, callee.body(flow, parameters) or values.NONE))
    results = [edge.value for edge in done.edges]
    kind = kinds.join_all(value.kind for value in results)
    if not isinstance(kind, kinds.Static):
        kind, results = flow.settle(done)
    has_result = kinds.has_a_variable(kind) and kind != kinds.NEVER
    for edge, value in zip(done.edges, results, strict=True):
        edge.patch.append(nodes.Return((values.raw(value),) if has_result else ()))
    made = nodes.Function(
        callee.name, [*variables.values()], (kind,) * has_result, code, callee.site
    )
    made.is_cached_lookup = definition.function in CACHED_LOOKUPS
    return Lowered(made, kind, flow.raises)
