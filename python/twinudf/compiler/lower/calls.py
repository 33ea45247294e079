"""Finds what a call stands for: the user's helper, a closure, an intrinsic or the library."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any

from twinudf.compiler.capture import environment, seeding
from twinudf.compiler.capture import objects as classes
from twinudf.compiler.capture.source import Definition
from twinudf.compiler.library import tables
from twinudf.compiler.library.registry import FOLDED, overloads_of
from twinudf.compiler.lower import (
    arrays,
    attributes,
    choices,
    construction,
    containers,
    copies,
    intrinsics,
    kinds,
    log_calls,
    objects,
    overloads,
    protocols,
    pure_calls,
    rows,
    values,
)
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.functions import Arguments, bind, defaults_of, definition_of, invoke
from twinudf.compiler.lower.paths import PathEnded
from twinudf.compiler.lower.values import Closure, Value, constant
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError, function_behind


def call_value(flow: Flow, callee: Value, arguments: Sequence[Value], keywords: Arguments) -> Value:
    if choices.any_is_choice(callee):
        return choices.each(flow, [callee], lambda one: call_value(flow, one, arguments, keywords))
    if objects.class_of(callee.kind):
        return call_value(
            flow, objects.special_method(flow, callee, "__call__"), arguments, keywords
        )
    if not isinstance(callee.kind, kinds.Static):
        raise NotCompiledError(
            f"a call of a value of type {callee.kind.name}", "Call a function by its own name."
        )
    target = callee.known
    if not flow.in_library:
        flow.unit.reads.note(target)
    if inner := underlying_call(target):
        return call_value(
            flow, inner.callee, [*inner.first, *arguments], {**inner.named, **keywords}
        )
    if arguments and not flow.in_library:
        copies.check_call(target, arguments[0].kind)
        arguments = arrays.as_taken(flow, target, arguments)
    call = partial(_call_target, flow, target, arguments, keywords)
    return flow.unit.sets.in_a_call(target, flow.origin, "key" in keywords, flow.in_library, call)


def underlying_call(target: object) -> values.Method | None:
    """The call that a method or a `partial` makes."""
    if type(target) is partial:
        named = {name: constant(value) for name, value in target.keywords.items()}
        return values.Method(constant(target.func), tuple(map(constant, target.args)), named)
    owner = target.__self__ if isinstance(target, MethodType) else None
    if isinstance(target, MethodType) and (classes.is_object(owner) or classes.is_class(owner)):
        return values.Method(constant(target.__func__), (constant(owner),))
    return target if isinstance(target, values.Method) else None


def _call_target(flow: Flow, target: Any, arguments: Sequence[Value], keywords: Arguments) -> Value:
    if isinstance(target, Closure):
        bound = _bound(flow, target.definition, target.defaults, arguments, keywords)
        return invoke(flow, target.definition, bound, target.scope)
    if found := _of_the_language(flow, target, arguments, keywords):
        return found
    if not keywords and (found := _of_constant_texts(target, arguments)):
        return found
    owner = target.__self__ if isinstance(target, BuiltinMethodType) else None
    if owner is not None and not isinstance(owner, ModuleType | type) and is_built_in(target):
        callee, *first = attributes.method(flow, constant(owner), target.__name__)
        return call_value(flow, callee, [*first, *arguments], keywords)
    if isinstance(target, Hashable):
        handler = intrinsics.HANDLERS.get(target)
        if handler and (result := handler(flow, arguments, keywords)) is not None:
            return result
        if overloads_of(target):
            if seeding.is_a_draw(target):
                seeding.rely_on(flow.unit.reads)
            return overloads.call(flow, target, arguments, keywords)
        if target in FOLDED:
            return _folded(flow, target, arguments)
    if classes.is_class(target):
        return construction.construct(flow, target, arguments, keywords)
    if isinstance(target, classes.CACHED) and classes.has_source(function_behind(target)):
        return _cached(flow, target, arguments, keywords)
    if isinstance(target, FunctionType) and not environment.is_foreign(target):
        call = partial(_call_helper, flow, target, arguments, keywords)
        return _or_as_a_whole(flow, target, call) if flow.unit.is_third_party(target) else call()
    raise environment.unknown_call(target)


def _of_the_language(
    flow: Flow, target: Any, arguments: Sequence[Value], keywords: Arguments
) -> Value | None:
    """The calls that the library has no part in."""
    if found := rows.call(flow, target, arguments, keywords):
        return found
    is_hashable = inspect.isroutine(target) or isinstance(target, type)
    if is_hashable and not keywords and (found := protocols.call(flow, target, arguments)):
        return found
    if flow.in_library:
        return None
    if getattr(target, "__module__", None) == "re" and choices.any_is_choice(*arguments[:1]):
        first, *rest = arguments  # each pattern has a table of its own
        return choices.each(
            flow, [first], lambda one: flow.call_value(constant(target), [one, *rest], keywords)
        )
    return (
        construction.inherited_call(flow, target, arguments, keywords)
        or log_calls.call(flow, target, arguments, keywords)
        or pure_calls.call(flow, target, arguments, keywords)
    )


def _cached(flow: Flow, target: Any, arguments: Sequence[Value], keywords: Arguments) -> Value:
    """A cache changes no answer of a function that compiles, but it hashes the arguments."""
    for value in (*arguments, *keywords.values()):
        members = {*value.kind.members}
        if len(members & {*kinds.NUMBERS}) > 1 or kinds.DECIMAL in members:  # 1.0 would pass for 1
            raise NotCompiledError(
                f"{target.__name__}, whose cache is given {value.kind.name}",
                "Pass ints or strings.",
            )
        if any(kind not in kinds.SCALARS.values() for kind in value.kind.members):
            flow.call(tables.hashable, value)
    call = partial(flow.call_value, constant(target.__wrapped__), arguments, keywords)
    return objects.unchanging(flow, call, target.__name__)


def is_built_in(target: object) -> bool:
    """Whether a call of it may compile, and not from its own source."""
    if isinstance(target, BuiltinMethodType) and not isinstance(target.__self__, ModuleType | type):
        return environment.has_methods(target.__self__) or constant(target.__self__).is_constant
    if rows.is_the_class(target) or rows.is_the_class(type(target)):
        return True
    is_listed = isinstance(target, Hashable) and (
        target in intrinsics.HANDLERS or target in FOLDED or bool(overloads_of(target))
    )
    return is_listed or isinstance(target, values.Method)


def _call_helper(
    flow: Flow, helper: FunctionType, arguments: Sequence[Value], keywords: Arguments
) -> Value:
    definition = definition_of(flow.unit, helper)
    bound = _bound(flow, definition, defaults_of(definition), arguments, keywords)
    return invoke(flow, definition, bound)


def _or_as_a_whole(flow: Flow, helper: FunctionType, call: Callable[[], Value]) -> Value:
    """An installed package's function that cannot return, or that keeps state of its own, is one
    construct that the compiler lacks."""
    with suppress(PathEnded, NotCompiledError), flow.undone_on(PathEnded, NotCompiledError):
        result = call()
        flow.unit.entered.add(helper)
        return result
    raise environment.unknown_call(helper)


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
            "Write it in the call, or in a variable outside the function. If a row chooses among"
            " a few, make the call in a branch for each.",
        )
    known = [value.known for value in arguments]
    key = function, *(x if isinstance(x, Hashable) else repr(x) for x in known), *map(type, known)
    return constant(flow.unit.once(key, lambda: function(*known)))


def _bound(
    flow: Flow,
    definition: Definition,
    defaults: Arguments,
    arguments: Sequence[Value],
    keywords: Arguments,
) -> dict[str, Value]:
    try:
        bound = bind(definition, defaults, arguments, keywords)
    except NotCompiledError:
        raise
    except TypeError as error:
        raise NotCompiledError(
            f"this call of {definition.name}: {error}", "Pass what its signature asks for."
        ) from None
    if (rest := definition.node.args.kwarg) and not definition.in_library:
        named = {name: flow.simple(value) for name, value in bound[rest.arg].known.named.items()}
        if definition.passes_keywords_on:
            bound[rest.arg] = constant(values.Keywords(named))
        else:
            with flow.inside(path=(*flow.context.path, rest)):
                bound[rest.arg] = containers.new_dict(flow, named)
    return bound
