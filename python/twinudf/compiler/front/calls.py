"""Calls: of the user's helpers, of closures, and of what the library implements."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from types import BuiltinMethodType, FunctionType, ModuleType
from typing import Any, NamedTuple, TypeAlias

from twinudf.compiler import ir
from twinudf.compiler.front import (
    attributes,
    captured,
    containers,
    errors,
    expressions,
    intrinsics,
    kinds,
    mistakes,
    overloads,
    source,
    statements,
    values,
)
from twinudf.compiler.front.flow import Classes, Context, Exit, Flow, Junction, Unit
from twinudf.compiler.front.kinds import Kind
from twinudf.compiler.front.source import Definition, FunctionNode
from twinudf.compiler.front.values import Closure, Scope, Value, constant
from twinudf.compiler.library import hashed
from twinudf.compiler.library.registry import FOLDED, IMPLEMENTATIONS, INLINED, ORDER_FREE
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError

Arguments: TypeAlias = Mapping[str, Value]

_SPARKS_ROW = "pyspark.sql.types", "Row"
_DEEPEST = 40
_MOST_ROUNDS = 12
_MOST_UNROLLED = 64


class Lowered(NamedTuple):
    function: ir.Function
    result: Kind
    raises: Classes


_library: dict[Hashable, Lowered] = {}


def call(flow: Flow, target: object, *arguments: Value) -> Value:
    return call_value(flow, constant(target), arguments, {})


def call_value(flow: Flow, callee: Value, arguments: Sequence[Value], keywords: Arguments) -> Value:
    if not isinstance(callee.kind, kinds.Static):
        raise NotCompiledError(f"a call of {callee.kind.name}")
    target = callee.known
    is_free = isinstance(target, Hashable) and target in ORDER_FREE and "key" not in keywords
    with flow.unit.ignoring_order(is_free or (flow.unit.ignores_order and flow.in_library)):
        return _call_target(flow, target, arguments, keywords)


def _call_target(flow: Flow, target: Any, arguments: Sequence[Value], keywords: Arguments) -> Value:
    if isinstance(target, Closure):
        bound = _bound(target.definition, target.defaults, arguments, keywords)
        return invoke(flow, target.definition, bound, target.scope)
    if isinstance(target, values.Method):
        return call_value(flow, target.callee, [*target.first, *arguments], keywords)
    if not keywords and (found := _of_constant_texts(target, arguments)):
        return found
    owner = target.__self__ if isinstance(target, BuiltinMethodType) else None
    if owner is not None and not isinstance(owner, ModuleType | type):
        callee, *first = attributes.method(flow, constant(owner), target.__name__)
        return call_value(flow, callee, [*first, *arguments], keywords)
    if isinstance(target, Hashable):
        handler = intrinsics.HANDLERS.get(target)
        if handler and (result := handler(flow, arguments, keywords)) is not None:
            return result
        if target in IMPLEMENTATIONS:
            return overloads.call(flow, target, arguments, keywords)
        if target in FOLDED:
            return _folded(flow, target, arguments)
    if isinstance(target, type) and (target.__module__, target.__name__) == _SPARKS_ROW:
        if arguments:
            raise NotCompiledError("a Row with no names", "Name its fields, or use a tuple.")
        return containers.row(flow, tuple(keywords), list(keywords.values()))
    if isinstance(target, FunctionType) and not captured.is_foreign(target):
        definition = definition_of(flow.unit, target)
        bound = _bound(definition, defaults_of(definition), arguments, keywords)
        return invoke(flow, definition, bound)
    raise captured.unknown_call(target)


def _of_constant_texts(target: Any, arguments: Sequence[Value]) -> Value | None:
    """So that patterns and formats can be put together inside a function."""
    is_pure = target is len or target is ord or getattr(target, "__objclass__", None) is str
    if not is_pure or not all(value.is_known for value in arguments):
        return None
    known = [value.known for value in arguments]
    parts = (x for item in known for x in (item if type(item) in (list, tuple) else [item]))
    if all(type(part) is str for part in parts):
        with suppress(TypeError, ValueError, LookupError):
            if (found := constant(target(*known))).is_constant:
                return found
    return None


def _folded(flow: Flow, function: Any, arguments: Sequence[Value]) -> Value:
    if not all(value.is_known for value in arguments):
        raise NeedsConstantError(
            f"{FOLDED[function]} that is not a constant",
            "Write it in the call, or in a variable outside the function.",
        )
    known = [value.known for value in arguments]
    key = function, *(x if isinstance(x, Hashable) else repr(x) for x in known), *map(type, known)
    return constant(flow.unit.once(key, lambda: function(*known)))


def definition_of(unit: Unit, function: FunctionType) -> Definition:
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
    return {
        name: values.tuple_of(*value) if isinstance(value, tuple) else value
        for name, value in bound.arguments.items()
    }


def _bound(
    definition: Definition, defaults: Arguments, arguments: Sequence[Value], keywords: Arguments
) -> dict[str, Value]:
    try:
        return bind(definition, defaults, arguments, keywords)
    except NotCompiledError:
        raise
    except TypeError as error:
        raise NotCompiledError(
            f"this call of {definition.name}: {error}", "Pass what its signature asks for."
        ) from None


def closure(flow: Flow, node: FunctionNode) -> Value:
    a, scope = node.args, flow.context.scope
    named = zip(reversed([*a.posonlyargs, *a.args]), reversed(a.defaults), strict=False)
    given = [*reversed(list(named)), *zip(a.kwonlyargs, a.kw_defaults, strict=True)]
    defaults = {arg.arg: flow.copy(expressions.lower(flow, part)) for arg, part in given if part}
    definition = flow.unit.once(node, lambda: Definition(node, scope.definition.function))
    return constant(Closure(definition, scope, defaults))


def iterable(flow: Flow, value: Value, user: object = iter) -> Value:
    """Fails now, as `user` would, if it is not one."""

    def checked(one: Value) -> Value:
        if not overloads.is_iterable(one):
            mistakes.as_python_would(flow, user, [one], {})
        return one

    return flow.copy(flow.each([value], checked))


def iterate(flow: Flow, source: Value, body: Callable[[Value], object]) -> None:
    context = flow.context

    def consume(item: Value) -> None:
        with flow.inside(context):
            body(item)

    def loop(one: Value) -> None:
        iterator = one if values.is_iterator(one) else overloads.call(flow, iter, [one], {})
        iterator.known.run(consume)

    def run(one: Value) -> None:
        def one_by_one() -> None:
            for item in containers.items_of(flow, one):
                consume(item)

        if _is_short(one):
            flow.or_with_constants(lambda: loop(one), one_by_one)
        else:
            loop(one)

    flow.each([call(flow, hashed.each_of_json, source) if _is_json(source) else source], run)


def _is_json(value: Value) -> bool:
    iterable = [kind for kind in value.kind.members if kind.rep in ("text", "items")]
    names = {kind.name for kind in iterable}
    return names == {"str", "list", "dict"} and any(map(kinds.holds_itself, iterable))


def _is_short(value: Value) -> bool:
    if isinstance(value.kind, kinds.Static) and captured.is_collection(value.known):
        return not isinstance(value.known, set | frozenset) and len(value.known) <= _MOST_UNROLLED
    return isinstance(value.kind, kinds.Tuple)


def unrolled(items: Sequence[Value]) -> Value:
    return constant(values.Iterator(lambda consume: list(map(consume, items))))


def invoke(
    flow: Flow, definition: Definition, arguments: Arguments, parent: Scope | None = None
) -> Value:
    path = flow.context.path
    if not definition.in_library and path.count(definition.node) > 1:
        raise NotCompiledError(f"the recursion in {definition.name}", "Write it as a loop.")
    if len(path) > _DEEPEST:
        raise NotCompiledError("lists or calls that may nest this deep", "Flatten them.")
    if not definition.in_library and any(map(values.is_iterator, arguments.values())):
        raise NotCompiledError("an iterator as a helper's argument", "Wrap it in list(...).")
    path = (*flow.origin, definition.node)
    if definition.is_generator:
        if not definition.in_library:
            raise NotCompiledError("`yield`", "Build a list and return it.")
        held = {name: flow.copy(value) for name, value in arguments.items()}
        return constant(values.Iterator(lambda to: _inline(flow, definition, held, None, path, to)))
    if parent or definition.function in INLINED or any(map(values.is_inlined, arguments.values())):
        return _inline(flow, definition, arguments, parent, path)
    if definition.in_library or not any(value.is_known for value in arguments.values()):
        return _call_apart(flow, definition, arguments, path)
    return flow.or_with_constants(
        lambda: _call_apart(flow, definition, arguments, path),
        lambda: _inline(flow, definition, arguments, parent, path),
    )


def _call_apart(
    flow: Flow, definition: Definition, arguments: Arguments, path: tuple[Hashable, ...]
) -> Value:
    passed = {name: _passable(flow, value) for name, value in arguments.items()}
    given = {name: value.kind for name, value in passed.items()}
    if any(map(kinds.has_lists, given.values())):
        lowered = _lower_function(flow.unit, flow.lists, definition, given, path)
        result = lowered.result
    else:
        lowered = _lower_apart(flow.unit, definition, given, path)
        result = flow.lists.adopt(lowered.result, path, {})
    operands = tuple(values.raw(value) for value in passed.values() if value.kind.rep != "void")
    value = flow.compute(result, ir.Call(lowered.function.rep, lowered.function, operands))
    if result == kinds.NEVER:
        errors.propagate(flow, lowered.raises)
    errors.check(flow, lowered.raises)
    return constant(result.value) if isinstance(result, kinds.Static) else value


def _passable(flow: Flow, value: Value) -> Value:
    if value.items is None:
        return value
    return Value(kinds.Static(value.known)) if _only_static(value) else flow.stored(value)


def _only_static(value: Value) -> bool:
    """Such as a tuple of classes."""
    assert value.items is not None
    return value.is_known and any(callable(item.known) for item in value.items)


def _inline(
    flow: Flow,
    definition: Definition,
    arguments: Arguments,
    parent: Scope | None,
    path: tuple[Hashable, ...],
    consumer: Callable[[Value], None] | None = None,
) -> Value:
    outer = flow.context

    def whole(done: Junction) -> None:
        scope = Scope(definition, definition.names, parent)
        inner = Context(scope, Exit(done, 0), path, outer.site, outer.handler, consumer=consumer)
        with flow.inside(inner):
            for name, value in arguments.items():
                if value.items is not None and name in scope.names.once:
                    flow.bindings[scope, name] = flow.copy(value)
                else:
                    flow.bind(scope, name, value)
            statements.lower_all(flow, definition.body)

    return flow.meet(whole)


def _lower_apart(
    unit: Unit, definition: Definition, given: Mapping[str, Kind], path: tuple[Hashable, ...]
) -> Lowered:
    """A function that is handed no list depends on its arguments' kinds alone."""
    key = (definition, *given.values())
    shared = definition.in_library and not any(isinstance(k, kinds.Static) for k in given.values())
    cache: dict[Hashable, Any] = _library if shared else unit.cache
    if key not in cache:
        cache[key] = settled(lambda lists: _lower_function(unit, lists, definition, given, path))
    lowered: Lowered = cache[key]
    return lowered


def settled(lower: Callable[[kinds.Lists], Lowered]) -> Lowered:
    """Lowers until what the lists hold has stopped growing."""
    lists = kinds.Lists()
    for lists.round in range(_MOST_ROUNDS):
        lists.stale = False
        lowered = lower(lists)
        if not lists.stale:
            return lowered
    raise NotCompiledError("lists that nest without end")


def _lower_function(
    unit: Unit,
    lists: kinds.Lists,
    definition: Definition,
    given: Mapping[str, Kind],
    path: tuple[Hashable, ...],
) -> Lowered:
    scope = Scope(definition, definition.names)
    parameters = {n: scope.variable(n, k.rep) for n, k in given.items() if k.rep != "void"}

    def body(flow: Flow) -> None:
        for name, kind in given.items():
            value = values.member(Value(kind, parameters.get(name)), kind)
            flow.bindings[scope, name] = constant(value.known) if value.code is None else value
        statements.lower_all(flow, definition.body)

    return function(unit, lists, scope, definition.name, list(parameters.values()), body, path)


def function(
    unit: Unit,
    lists: kinds.Lists,
    scope: Scope,
    name: str,
    parameters: list[ir.Variable],
    body: Callable[[Flow], Value | None],
    path: tuple[Hashable, ...] = (),
) -> Lowered:
    done = Junction()
    flow = Flow(unit, lists, Context(scope, Exit(done, 0), path))
    code = flow.block(lambda: flow.arrive(done, body(flow) or values.NONE))
    results = [edge.value for edge in done.edges]
    kind = kinds.join_all(value.kind for value in results)
    if not isinstance(kind, kinds.Static):
        kind, results = flow.settle(done)
    for edge, value in zip(done.edges, results, strict=True):
        edge.patch.append(ir.Return(None if kind.rep == "void" else values.code_as(kind, value)))
    made = ir.Function(name, kind.rep, parameters, code)
    return Lowered(made, kind, flow.raises)
