"""Finds what a call stands for: the user's helper, a closure, an intrinsic or the library."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from types import BuiltinMethodType, FunctionType, ModuleType
from typing import Any

from twinudf.compiler.capture import environment
from twinudf.compiler.capture.source import Definition
from twinudf.compiler.library.registry import FOLDED, IMPLEMENTATIONS
from twinudf.compiler.lower import (
    attributes,
    containers,
    copies,
    intrinsics,
    kinds,
    overloads,
    values,
)
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.functions import Arguments, bind, defaults_of, definition_of, invoke
from twinudf.compiler.lower.paths import Ended
from twinudf.compiler.lower.values import Closure, Value, constant
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError

_SPARKS_ROW = "pyspark.sql.types", "Row"


def call_value(flow: Flow, callee: Value, arguments: Sequence[Value], keywords: Arguments) -> Value:
    if not isinstance(callee.kind, kinds.Static):
        raise NotCompiledError(
            f"a call of a value of type {callee.kind.name}", "Call a function by its own name."
        )
    target = callee.known
    if not flow.in_library:
        flow.unit.reads.note(target)
    if arguments and not flow.in_library:
        copies.check_call(target, arguments[0].kind)
    call = partial(_call_target, flow, target, arguments, keywords)
    return flow.unit.sets.in_a_call(target, flow.origin, "key" in keywords, flow.in_library, call)


def _call_target(flow: Flow, target: Any, arguments: Sequence[Value], keywords: Arguments) -> Value:
    if isinstance(target, Closure):
        bound = _bound(target.definition, target.defaults, arguments, keywords)
        return invoke(flow, target.definition, bound, target.scope)
    if isinstance(target, values.Method):
        return call_value(flow, target.callee, [*target.first, *arguments], keywords)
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
        if target in IMPLEMENTATIONS:
            return overloads.call(flow, target, arguments, keywords)
        if target in FOLDED:
            return _folded(flow, target, arguments)
    if isinstance(target, type) and (target.__module__, target.__name__) == _SPARKS_ROW:
        if arguments:
            raise NotCompiledError("a Row with no names", "Name its fields, as in Row(a=1).")
        return containers.row(flow, tuple(keywords), list(keywords.values()))
    if isinstance(target, FunctionType) and not environment.is_foreign(target):
        call = partial(_call_helper, flow, target, arguments, keywords)
        return _or_as_a_whole(flow, target, call) if flow.unit.is_third_party(target) else call()
    raise environment.unknown_call(target)


def is_built_in(target: object) -> bool:
    """Whether a call of it may compile, and not from its own source."""
    if isinstance(target, BuiltinMethodType) and not isinstance(target.__self__, ModuleType | type):
        return environment.has_methods(target.__self__) or constant(target.__self__).is_constant
    if isinstance(target, type) and (target.__module__, target.__name__) == _SPARKS_ROW:
        return True
    tables = intrinsics.HANDLERS, IMPLEMENTATIONS, FOLDED
    is_listed = isinstance(target, Hashable) and any(target in table for table in tables)
    return is_listed or isinstance(target, values.Method)


def _call_helper(
    flow: Flow, helper: FunctionType, arguments: Sequence[Value], keywords: Arguments
) -> Value:
    definition = definition_of(flow.unit, helper)
    bound = _bound(definition, defaults_of(definition), arguments, keywords)
    return invoke(flow, definition, bound)


def _or_as_a_whole(flow: Flow, helper: FunctionType, call: Callable[[], Value]) -> Value:
    """An installed package's function that cannot return, or that keeps state of its own, is one
    construct that the compiler lacks."""
    with suppress(Ended, NotCompiledError), flow.undone_on(Ended, NotCompiledError):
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
