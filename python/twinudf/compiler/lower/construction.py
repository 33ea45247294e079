"""Calls of the user's classes: plain ones, dataclasses, named tuples and enums."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from dataclasses import Field
from datetime import date, datetime
from enum import Enum
from types import FunctionType
from typing import Any, NoReturn

from twinudf.compiler.capture import objects as classes
from twinudf.compiler.capture import suggestions
from twinudf.compiler.capture.objects import MISSING, lookup
from twinudf.compiler.library.language import objects as in_library
from twinudf.compiler.library.language import tuples
from twinudf.compiler.lower import containers, kinds, objects, records, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.functions import Arguments
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import NotCompiledError

MESSAGE = "<message>"
"""The attribute in which an exception keeps what it passed to `Exception.__init__`."""
_OF_NAMESPACES = ("types", "argparse")
_OF_A_TUPLE = ("__str__", "__repr__", "__format__")


def construct(flow: Flow, kind: type, arguments: Sequence[Value], keywords: Arguments) -> Value:
    flow.unit.reads.note(kind)
    if issubclass(kind, Enum):
        return _member(flow, kind, arguments, keywords)
    if issubclass(kind, tuple):
        if classes.has_source(next(classes.functions_in(lookup(kind, "__new__")))):
            _refuse(kind, "defines __new__")
        given = _bound(kind, lookup(kind, "__new__").__func__, arguments, keywords, defaults=True)
        return named_tuple(flow, kind, list(given.values()))
    for hook in ("__new__", "__del__"):
        if any(classes.functions_in(lookup(kind, hook))):
            _refuse(kind, f"defines {hook}")
    start = lookup(kind, "__init__")
    if inspect.isabstract(kind) or any(base.__module__ in _OF_NAMESPACES for base in kind.__mro__):
        _refuse(kind, "is abstract or a namespace")
    if classes.is_frozen(kind):
        given = _fields(flow, kind, start, arguments, keywords)
        return _instance(flow, kind, given, has_cells=False)
    names = classes.attribute_names(kind) + (MESSAGE,) * issubclass(kind, BaseException)
    empty = {name: containers.new_list(flow, 1, name) for name in names}
    made = _instance(flow, kind, empty, has_cells=True)
    if flow.call_value(constant(start), [made, *arguments], keywords).kind is not kinds.NONE:
        _refuse(kind, "returns a value from __init__")
    return made


def _instance(flow: Flow, kind: type, parts: Arguments, *, has_cells: bool) -> Value:
    held = [flow.stored(part) for part in parts.values()]
    items = tuple(part.kind for part in held)
    made = kinds.Instance(items, kind, fields=tuple(parts), has_cells=has_cells)
    return flow.compute(made, "compose", *held)


def named_tuple(flow: Flow, kind: type, items: list[Value]) -> Value:
    """Compiled code takes it for a tuple, so the class may only change how it is shown."""
    for name, member in (pair for base in kind.__mro__ for pair in vars(base).items()):
        is_special = name.startswith("__") and name not in _OF_A_TUPLE
        if is_special and any(map(classes.has_source, classes.functions_in(member))):
            _refuse(kind, f"defines {name}")
    return containers.new_tuple(flow, items, lookup(kind, "_fields"), kind)


def _member(flow: Flow, kind: Any, arguments: Sequence[Value], keywords: Arguments) -> Value:
    by_value = vars(kind)["_value2member_map_"]
    is_hashed = len(by_value) == len(kind) and classes.compares_by_identity(kind)
    if len(arguments) != 1 or keywords or not (is_hashed or classes.compares_by_value(kind)):
        _refuse(kind, "is not called with one hashable value")
    if kinds.has_lists(arguments[0].kind):
        _refuse(kind, "is given a list or a dict")
    own = next(classes.functions_in(lookup(kind, "_missing_")))
    missing = objects.attribute(flow, constant(kind), "_missing_")
    missing = missing if classes.has_source(own) else values.NONE
    return flow.call(in_library.member_of, constant(kind), constant(by_value), missing, *arguments)


def inherited_call(
    flow: Flow, target: object, arguments: Sequence[Value], keywords: Arguments
) -> Value | None:
    """Of a method that has no source: a dataclass's, a named tuple's or `object`'s."""
    kind = objects.class_of(arguments[0].kind) if arguments else None
    name = getattr(target, "__name__", None) if kind and inspect.isroutine(target) else None
    if not kind or not name or classes.has_source(target):
        return None
    holder, *rest = arguments
    if name == "__init__" and isinstance(target, FunctionType) and classes.is_generated(target):
        is_frozen = classes.is_generated(vars(classes.owner_of(kind, target)).get("__setattr__"))
        for field, value in _fields(flow, kind, target, rest, keywords).items():
            objects.set_attribute(flow, holder, field, value, is_direct=is_frozen)
        if "__post_init__" in target.__code__.co_names:
            flow.call_value(objects.attribute(flow, holder, "__post_init__"), [], {})
        return values.NONE
    if name == "__init__" and not keywords:
        return _start(flow, target, holder, rest)
    if target is object.__setattr__ and len(rest) == 2 and rest[0].is_constant:
        objects.set_attribute(flow, holder, rest[0].known, rest[1], is_direct=True)
        return values.NONE
    if issubclass(kind, tuple) and not rest and target is lookup(kind, name):
        items = containers.items_of(flow, objects.plain(flow, holder))
        fields = dict(zip(lookup(kind, "_fields"), items, strict=True))
        if name == "_asdict" and not keywords:
            return containers.new_dict(flow, fields)
        if name == "_replace" and fields.keys() >= keywords.keys():
            return named_tuple(flow, kind, list({**fields, **keywords}.values()))
    return None


def _start(flow: Flow, target: Any, holder: Value, given: Sequence[Value]) -> Value | None:
    owner, kind = getattr(target, "__objclass__", None), holder.kind
    if owner is object and not given:
        return values.NONE
    if not (owner and isinstance(kind, kinds.Instance) and MESSAGE in kind.fields):
        return None
    text = given[0] if len(given) == 1 and given[0].kind is kinds.STR else constant("")
    flow.call(in_library.fill, records.part(flow, holder, kind.fields.index(MESSAGE)), text)
    return values.NONE


def _fields(
    flow: Flow, kind: type, start: FunctionType, arguments: Sequence[Value], keywords: Arguments
) -> dict[str, Value]:
    """What a dataclass's `__init__` assigns."""
    owner, found = classes.owner_of(kind, start), {}
    fields = classes.fields_of(owner)
    given = _bound(kind, start, arguments, keywords, defaults=False)
    if start.__code__.co_argcount + start.__code__.co_kwonlyargcount > 1 + sum(
        field.init for field in fields
    ):
        _refuse(kind, "has an InitVar")
    for field in fields:
        if field.name in given:
            found[field.name] = given[field.name]
        elif classes.has_default(field.default_factory):
            with flow.inside(path=(*flow.context.path, field.name)):
                found[field.name] = flow.simple(flow.call(field.default_factory))
        elif classes.has_default(field.default) and (field.init or "__slots__" in vars(owner)):
            found[field.name] = constant(field.default)
    return found


def _bound(
    kind: type, function: Any, arguments: Sequence[Value], keywords: Arguments, *, defaults: bool
) -> dict[str, Value]:
    try:
        bound = inspect.signature(function).bind(MISSING, *arguments, **keywords)
    except TypeError as error:
        construct = f"this call of {kind.__name__}: {error}"
        raise NotCompiledError(construct, "Pass what its signature asks for.") from None
    if defaults:
        bound.apply_defaults()
    _, *pairs = bound.arguments.items()
    return {name: v if isinstance(v, Value) else constant(v) for name, v in pairs}


def replaced(flow: Flow, old: Value, changes: Arguments) -> Value:
    """`dataclasses.replace`"""
    kind, fields = _dataclass_of(old)
    kept = (field.name for field in fields if field.init and field.name not in changes)
    given = {name: flow.simple(objects.attribute(flow, old, name)) for name in kept}
    return construct(flow, kind, [], {**changes, **given})


def as_dict(flow: Flow, value: Value) -> Value:
    """`dataclasses.asdict`, which copies whatever is not a plain value."""
    kind, fields = _dataclass_of(value)
    found = {f.name: flow.simple(objects.attribute(flow, value, f.name)) for f in fields}
    plain = (*kinds.SCALARS, date, datetime)
    if any(kinds.python_type(k) not in plain for v in found.values() for k in v.kind.members):
        _refuse(kind, "has a field that asdict would copy")
    return containers.new_dict(flow, found)


def _dataclass_of(value: Value) -> tuple[type, list[Field[Any]]]:
    kind = objects.class_of(value.kind)
    if not kind or not (fields := classes.fields_of(kind)):
        raise NotCompiledError(f"a {value.kind.name} as a dataclass", "Test it for None first.")
    return kind, fields


def as_a_struct(flow: Flow, value: Value, fields: Sequence[str]) -> Value | None:
    """Spark reads a result's fields from its `__dict__`, unless it is a tuple."""
    if kinds.is_variable_tuple(value.kind):
        items = flow.call(tuples.of_length, value, constant(len(fields)))
        places = map(constant, range(len(fields)))
        return values.tuple_of(*(containers.unchecked_item(flow, items, at) for at in places))
    kind = objects.class_of(value.kind)
    if not kind:
        return None
    if issubclass(kind, tuple):
        return objects.plain(flow, value)
    has_slots = any(vars(base).get("__slots__") for base in kind.__mro__)
    if has_slots or issubclass(kind, Enum) or not objects.has_a_dict(kind):
        return None
    found = [objects.instance_attribute(flow, value, name, lambda: values.NONE) for name in fields]
    return values.tuple_of(*map(flow.simple, found))


def _refuse(kind: type, why: str) -> NoReturn:
    raise NotCompiledError(f"the class {kind.__name__}, which {why}", suggestions.OF_A_CLASS)
