"""The attributes of the user's objects and classes, found in the order in which Python finds them.

A captured object's attributes are constants. An object that a row makes is a record of cells, one
for each attribute that its class may give it. A frozen dataclass holds the values themselves.
"""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable
from enum import Enum
from functools import cached_property
from types import DynamicClassAttribute, FunctionType, MemberDescriptorType
from typing import Any, NoReturn

from twinudf.compiler.capture import objects as classes
from twinudf.compiler.capture import probes, suggestions
from twinudf.compiler.capture.objects import MISSING, lookup
from twinudf.compiler.ir.operations import varies
from twinudf.compiler.library.language import objects as cells
from twinudf.compiler.lower import containers, kinds, records, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import KEEP_NO_STATE, NotCompiledError, SharedStateError

_TUPLE_FIELD = type(namedtuple("Pair", "first").first)  # type: ignore[attr-defined]


def class_of(kind: kinds.Kind) -> type | None:
    """Of one of the user's objects, and None for any other kind."""
    python = kinds.python_type(kind)
    return python if isinstance(kind, kinds.Instance) or classes.is_class(python) else None


def is_class(value: Value) -> bool:
    return isinstance(value.kind, kinds.Static) and classes.is_class(value.known)


def plain(flow: Flow, value: Value) -> Value:
    """An enum's member or a named tuple as the built-in that it is, and an enum as a list."""
    if isinstance(value.kind, kinds.Tuple):
        return values.tuple_of(*containers.items_of(flow, value))
    known = value.known
    if isinstance(known, tuple):
        return values.tuple_of(*map(constant, classes.plain_value(known)))
    if classes.is_enum(known):
        flow.unit.reads.note(known)
        return constant(flow.unit.once(("members", value.kind), lambda: list(known)))
    return constant(classes.plain_value(known))


def attribute(flow: Flow, holder: Value, name: str, after: type | None = None) -> Value:
    """`after` is the class whose `super()` asks."""
    if is_class(holder):
        return _of_a_class(flow, holder, name, after)
    kind = class_of(holder.kind)
    assert kind
    flow.unit.reads.note(kind)
    holder, found = flow.simple(holder), lookup(kind, name, after)
    if name == "__class__":
        return constant(kind)
    if isinstance(found, property | DynamicClassAttribute):
        return _of_a_property(flow, holder, name, found)
    if isinstance(found, _TUPLE_FIELD):
        at = constant(lookup(kind, "_fields").index(name))
        return containers.unchecked_item(flow, plain(flow, holder), at)
    if not isinstance(found, MemberDescriptorType) and hasattr(type(found), "__set__"):
        _refuse(kind, name)

    def inherited() -> Value:
        if found is not MISSING and not isinstance(found, MemberDescriptorType):
            return _bound(flow, holder, kind, name, found)
        fallback = MISSING if after else lookup(kind, "__getattr__")
        if fallback is MISSING:
            flow.fail(AttributeError)
        return flow.call(fallback, holder, constant(name))

    return inherited() if after else instance_attribute(flow, holder, name, inherited)


def special_method(flow: Flow, holder: Value, name: str) -> Value:
    """A method that Python looks up on the class alone."""
    kind = class_of(holder.kind)
    assert kind
    flow.unit.reads.note(kind)
    if (found := lookup(kind, name)) is MISSING:
        flow.fail(TypeError)
    return _bound(flow, flow.simple(holder), kind, name, found)


def instance_attribute(
    flow: Flow, holder: Value, name: str, otherwise: Callable[[], Value]
) -> Value:
    """What the object itself holds under this name, or else `otherwise()`."""
    kind, found = holder.kind, None
    if isinstance(kind, kinds.Static):
        held = probes.attributes_of(kind.value)
        found = constant(held[name]) if name in held else None
    elif isinstance(kind, kinds.Instance) and name in kind.fields:
        found = part = records.part(flow, holder, kind.fields.index(name))
        if kind.has_cells:
            is_filled = flow.call(cells.is_filled, part)
            return flow.choose(is_filled, lambda: flow.call(cells.content, part), otherwise)
    return found or otherwise()


def _of_a_property(flow: Flow, holder: Value, name: str, found: Any) -> Value:
    kind = class_of(holder.kind)
    assert kind
    if issubclass(kind, Enum) and name in ("name", "value") and not classes.has_source(found.fget):
        return constant(vars(holder.known)[f"_{name}_"])
    # A property that raises AttributeError falls back on `__getattr__`.
    if type(found) is not property or not found.fget or lookup(kind, "__getattr__") is not MISSING:
        _refuse(kind, name)
    return flow.call(found.fget, holder)


def _bound(flow: Flow, holder: Value, kind: type, name: str, found: Any) -> Value:
    """What the class holds, as seen from one of its objects."""
    if type(found) is cached_property and isinstance(holder.kind, kinds.Static):
        return unchanging(
            flow, lambda: flow.call(found.func, holder), f"the cached property {name}"
        )
    if isinstance(found, FunctionType | classes.CACHED) or name in ("__init__", "__setattr__"):
        return constant(values.Method(constant(found), (holder,)))
    if callable(found) and (base := classes.mixin_of(kind)) and found is lookup(base, name):
        return constant(values.Method(constant(found), (plain(flow, holder),)))
    return _unbound(kind, name, found)


def _unbound(kind: type, name: str, found: Any) -> Value:
    if type(found) is staticmethod:
        return constant(found.__func__)
    if type(found) is classmethod:
        return constant(values.Method(constant(found.__func__), (constant(kind),)))
    is_special = name.startswith("__") and name.endswith("__")
    if is_special or hasattr(type(found), "__get__"):
        _refuse(kind, name)
    return constant(found)


def _of_a_class(flow: Flow, holder: Value, name: str, after: type | None) -> Value:
    kind = holder.known
    flow.unit.reads.note(kind)
    found = lookup(kind, name, after)
    if name == "__name__":
        return constant(kind.__name__)
    if issubclass(kind, Enum) and name in kind.__members__:
        return constant(kind.__members__[name])
    if issubclass(kind, Enum) and name == "__members__":
        return by_name(flow, kind)
    if found is MISSING and not hasattr(type(kind), name):
        flow.fail(AttributeError)
    if found is MISSING:
        _refuse(kind, name)
    is_a_function = isinstance(found, FunctionType | classes.CACHED)
    return constant(found) if is_a_function else _unbound(kind, name, found)


def by_name(flow: Flow, kind: Any) -> Value:
    """An enum's members."""
    flow.unit.reads.note(kind)
    return constant(flow.unit.once(("by name", kinds.Static(kind)), lambda: dict(kind.__members__)))


def unchanging(flow: Flow, call: Callable[[], Value], what: str) -> Value:
    """Python gives every row the same cached object, so a change to it would last."""
    start, result = len(flow.statements), call()
    if varies(flow.statements[start:]):
        raise SharedStateError(f"{what}, which caches the time or a random value", KEEP_NO_STATE)
    if kinds.has_lists(result.kind):
        raise NotCompiledError(
            f"{what}, whose cached result could be changed", "Return a tuple, or remove the cache."
        )
    return result


def set_attribute(
    flow: Flow, holder: Value, name: str, value: Value, *, is_direct: bool = False
) -> None:
    """`is_direct` passes by the class's `__setattr__`, as `object.__setattr__` does."""
    kind = holder.kind
    if isinstance(kind, kinds.Static) and (class_of(kind) or is_class(holder)):
        what = kind.value.__name__ if is_class(holder) else f"a captured {kind.name}"
        construct = f"a change to `{name}` of {what}, which would last from row to row"
        raise SharedStateError(construct, KEEP_NO_STATE)
    if isinstance(kind, kinds.Instance) and kind.has_cells:
        found, setter = lookup(kind.python, name), lookup(kind.python, "__setattr__")
        is_usual = is_direct or not isinstance(setter, FunctionType)
        if is_usual and type(found) is property and found.fset:
            flow.call(found.fset, holder, value)
            return
        has_a_place = isinstance(found, MemberDescriptorType) or (
            has_a_dict(kind.python) and not hasattr(type(found), "__set__")
        )
        if is_usual and has_a_place and name in kind.fields:
            flow.call(cells.fill, records.part(flow, holder, kind.fields.index(name)), value)
            return
    raise NotCompiledError(
        f"an assignment to `{name}` of a {kind.name}",
        "Keep the value in a local variable, or in an attribute that `__init__` sets.",
    )


def has_a_dict(kind: type) -> bool:
    return lookup(kind, "__dict__") is not MISSING


def _refuse(kind: type, name: str) -> NoReturn:
    raise NotCompiledError(f"the attribute `{name}` of {kind.__name__}", suggestions.OF_A_VALUE)
