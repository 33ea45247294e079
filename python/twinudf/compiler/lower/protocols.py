"""Operators and built-ins on the user's objects, which call their special methods."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial
from typing import Any, NoReturn

from twinudf.compiler.capture import environment
from twinudf.compiler.capture import objects as classes
from twinudf.compiler.capture.objects import MISSING, lookup
from twinudf.compiler.library import tables
from twinudf.compiler.lower import arrays, choices, formats, kinds, objects, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant, operation
from twinudf.compiler.refusal import NotCompiledError

_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")
_MIRRORS = {"eq": "eq", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_BINARY: dict[Any, tuple[str, str]] = {
    getattr(operator, f"__{name}__"): (f"__{name}__", f"__{mirror}__")
    for name, mirror in (_MIRRORS | {name: f"r{name}" for name in _ARITHMETIC}).items()
}
_IN_PLACE: dict[Any, Any] = {
    getattr(operator, f"__i{name}__"): getattr(operator, f"__{name}__") for name in _ARITHMETIC
}
_OF_THE_FIRST: dict[Any, tuple[str, kinds.Kind | None]] = {
    int: ("__int__", kinds.INT),
    float: ("__float__", kinds.FLOAT),
    len: ("__len__", kinds.INT),
    abs: ("__abs__", None),
    operator.neg: ("__neg__", None),
    operator.getitem: ("__getitem__", None),
    operator.setitem: ("__setitem__", None),
    operator.contains: ("__contains__", kinds.BOOL),
}
"""The method that each calls, and the kind that it must return."""
_SHOWING = ("__str__", "__repr__", "__format__")


def any_is_user_object(*operands: Value) -> bool:
    """Whether one of them may be an object of the user's, or an enum."""
    return any(_is_special(kind) for value in operands for kind in value.kind.members)


def _is_special(kind: kinds.Kind) -> bool:
    is_enum = isinstance(kind, kinds.Static) and classes.is_enum(kind.value)
    return is_enum or isinstance(kind, kinds.Choice) or objects.class_of(kind) is not None


def classes_of(kind: kinds.Kind) -> set[type]:
    """Those that a value of this kind, which is no union, may have."""
    return set(map(type, choices.options(kind))) or {kinds.python_type(kind) or object}


def call(flow: Flow, target: Any, arguments: Sequence[Value]) -> Value | None:
    """None leaves the call to the library."""
    is_binary = target in _BINARY or target in _IN_PLACE
    if is_binary and len(arguments) == 2 and any_is_user_object(*arguments):
        return flow.each(arguments, partial(_binary, flow, target))
    lower = _of_the_first if target in _OF_THE_FIRST else _HANDLERS.get(target)
    takes_more = target in (format, operator.getitem, operator.setitem, operator.contains)
    if not lower or not any_is_user_object(*arguments[:1]) or (len(arguments) > 1) != takes_more:
        return None

    def one(first: Value) -> Value:
        if not any_is_user_object(first):
            return flow.call(target, first, *arguments[1:])
        flow.unit.reads.note(objects.class_of(first.kind))
        return lower(flow, target, first, *arguments[1:])

    is_whole = target in (tables.hash_of, tables.hashable)
    return flow.each(arguments[:1], one) if is_whole else choices.each(flow, arguments[:1], one)


def _binary(flow: Flow, target: Any, a: Value, b: Value) -> Value:
    if not any_is_user_object(a, b):
        return flow.call(target, a, b)
    both = classes_of(a.kind) | classes_of(b.kind)
    for kind in both:
        flow.unit.reads.note(kind)
    if target is operator.eq and choices.options(a.kind) and choices.options(b.kind):
        kind, *others = both
        is_one_enum = not others and issubclass(kind, Enum) and classes.compares_by_value(kind)
        if is_one_enum or all(map(classes.compares_by_identity, both)):
            return identical(flow, a, b)
    names: tuple[str, ...] = _BINARY[_IN_PLACE.get(target, target)]
    if target is operator.eq or target in _IN_PLACE:
        names += ("__ne__" if target is operator.eq else f"__{target.__name__}__",)
    unwrapped = [_unwrapped(flow, value, names) for value in (a, b)]
    if unwrapped[0] is not a or unwrapped[1] is not b:
        return flow.call(target, *unwrapped)
    return choices.each(flow, [a, b], partial(_by_methods, flow, target))


def _unwrapped(flow: Flow, value: Value, names: Sequence[str]) -> Value:
    found = classes_of(value.kind)
    if all(classes.is_class(k) and classes.behaves_as_its_mixin(k, *names) for k in found):
        return choices.each(flow, [value], partial(objects.plain, flow))
    return value


def identical(flow: Flow, a: Value, b: Value) -> Value:
    """Of two known objects, or choices among them."""
    if a.is_known and b.is_known:
        return constant(a.known is b.known)
    return operation(kinds.BOOL, "==", choices.number(flow, a), choices.number(flow, b))


def _by_methods(flow: Flow, target: Any, a: Value, b: Value) -> Value:
    left, right = objects.class_of(a.kind), objects.class_of(b.kind)
    is_derived = left and right and left is not right and issubclass(right, left)
    # A built-in takes an enum that is a number or a string for one, and extends a list by anything.
    is_taken = not left and (
        (right and classes.mixin_of(right)) or a.kind.tag in ("list", "hashed")
    )
    is_unknown = not all(map(_leaves_it_to_the_other, (a, b)))
    if is_derived or is_unknown or (is_taken and target is not operator.eq) or not (left or right):
        _refuse(target, a, b)
    turns = zip((a, b), (b, a), _BINARY[_IN_PLACE.get(target, target)], strict=True)
    first = [(a, b, f"__{target.__name__}__")] * (target in _IN_PLACE)
    for holder, other, name in (*first, *turns):
        kind = objects.class_of(holder.kind)
        method = lookup(kind, name) if kind else MISSING
        if (
            kind
            and target is operator.eq
            and lookup(kind, "__ne__") is not lookup(object, "__ne__")
        ):
            _refuse(target, a, b)
        if classes.is_generated(method) and left is right:
            compared = [_compared(flow, value, method) for value in (holder, other)]
            return flow.call(getattr(operator, name), *compared)
        if classes.has_source(method):
            result = flow.call(method, holder, other)
            if not (result.is_known and result.known is NotImplemented):
                is_a_test = target.__name__ in _MIRRORS
                return _of_kind(result, kinds.BOOL if is_a_test else None, name)
        elif not (
            method is MISSING or method is lookup(object, name) or classes.is_generated(method)
        ):
            _refuse(target, a, b)
    if target in (operator.mul, operator.imul):  # a sequence may be repeated by its `__index__`
        _refuse(target, a, b)
    if target is not operator.eq:
        flow.fail(TypeError)
    if a.is_known and b.is_known:
        return constant(a.known is b.known)
    if left is right:
        _refuse(target, a, b)
    return values.FALSE


def _leaves_it_to_the_other(value: Value) -> bool:
    """As a built-in does with an object of the user's, and as NumPy does not."""
    if arrays.any_is_numpy(value) or arrays.is_vector(value.kind):
        return False
    if isinstance(value.kind, kinds.Static):
        return classes.is_object(value.known) or environment.has_methods(value.known)
    return bool(kinds.python_type(value.kind)) or isinstance(value.kind, kinds.Tuple)


def _compared(flow: Flow, value: Value, method: object) -> Value:
    """A dataclass's fields, as a tuple."""
    fields = classes.fields_of(classes.owner_of(_class_of(value), method))
    found = [objects.attribute(flow, value, field.name) for field in fields if field.compare]
    return values.tuple_of(*map(flow.simple, found))


def _of_the_first(flow: Flow, target: Any, holder: Value, *rest: Value) -> Value:
    name, wanted = _OF_THE_FIRST[target]
    if objects.is_class(holder):
        if target is operator.getitem:
            return flow.call(target, objects.by_name(flow, holder.known), *rest)
        # Python's versions disagree on whether an enum contains its values.
        is_a_member = all(k is holder.known for v in rest for k in classes_of(v.kind))
        if target is len or (target is operator.contains and is_a_member):
            return flow.call(target, objects.plain(flow, holder), *rest)
        _refuse(target, holder)
    kind = _class_of(holder)
    if classes.behaves_as_its_mixin(kind, name):
        return flow.call(target, objects.plain(flow, holder), *rest)
    if not classes.has_source(method := lookup(kind, name)):
        _refuse(target, holder)
    result = _of_kind(flow.call(method, holder, *rest), wanted, name)
    if target is len:
        flow.when(operation(kinds.BOOL, "<", result, constant(0)), partial(flow.fail, ValueError))
    return result


def truth(flow: Flow, value: Value) -> Value:
    """Of one of the user's objects."""
    kind = _class_of(value)
    flow.unit.reads.note(kind)
    if classes.has_source(method := lookup(kind, "__bool__")):
        return _of_kind(flow.call(method, value), kinds.BOOL, "__bool__")
    if classes.behaves_as_its_mixin(kind, "__bool__", "__len__"):
        return flow.call(bool, objects.plain(flow, value))
    if method is not MISSING:
        _refuse(bool, value)
    if lookup(kind, "__len__") is MISSING:
        return values.TRUE
    return flow.call(bool, flow.call(len, value))


def _shown(flow: Flow, target: Any, value: Value, spec: Value | None = None) -> Value:
    if objects.is_class(value):
        _refuse(target, value)
    kind, name = _class_of(value), f"__{target.__name__}__"
    method, rest = lookup(kind, name), [spec] if spec else []
    if classes.has_source(method):
        return _of_kind(flow.call(method, value, *rest), kinds.STR, name)
    is_changed = any(classes.has_source(lookup(kind, other)) for other in _SHOWING)
    if issubclass(kind, Enum) and not is_changed and all(v.is_constant for v in rest):
        try:  # each version of Python has a way of its own
            return constant(target(value.known, *(v.known for v in rest)))
        except (TypeError, ValueError):
            _refuse(target, value)
    is_usual = method is lookup(object, name)
    is_an_enums = method is lookup(Enum, name) and not classes.mixin_of(kind)
    if spec and spec.is_constant and spec.known == "" and (is_usual or is_an_enums):
        return flow.call(str, value)
    if target is str and is_usual:
        return flow.call(repr, value)
    if target is repr and issubclass(kind, tuple):
        return with_fields(flow, kind.__name__, _read(flow, value, lookup(kind, "_fields")))
    if target is repr and classes.is_generated(method) and not kinds.is_recursive(value.kind):
        names = [
            field.name for field in classes.fields_of(classes.owner_of(kind, method)) if field.repr
        ]
        return with_fields(flow, kind.__qualname__, _read(flow, value, names))
    return _refuse(target, value)


def _read(flow: Flow, holder: Value, names: Sequence[str]) -> dict[str, Value]:
    return {name: flow.simple(objects.attribute(flow, holder, name)) for name in names}


def with_fields(flow: Flow, title: str, fields: dict[str, Value]) -> Value:
    """As in `Point(x=1, y=2)`."""
    parts = [constant(f"{title}(")]
    for at, (name, value) in enumerate(fields.items()):
        parts += [constant(f"{', ' if at else ''}{name}="), flow.call(repr, value)]
    return formats.concatenated(flow, [*parts, constant(")")])


def _as_a_key(flow: Flow, target: Any, key: Value) -> Value:
    """As lower/tables.py hashes the keys of a captured collection."""
    found = classes_of(key.kind)
    if all(map(classes.compares_by_value, found)):
        code = flow.call(tables.hash_of, choices.each(flow, [key], partial(objects.plain, flow)))
    elif choices.options(key.kind) and all(map(classes.compares_by_identity, found)):
        code = flow.call(tables.hash_of, choices.number(flow, key))
    else:
        raise NotCompiledError(f"a {key.kind.name} as a key", "Use a tuple of its attributes.")
    return code if target is tables.hash_of else key


_HANDLERS: dict[Any, Callable[..., Value]] = {
    **dict.fromkeys((str, repr, format), _shown),
    **dict.fromkeys((tables.hash_of, tables.hashable), _as_a_key),
}


def _class_of(value: Value) -> type:
    kind = objects.class_of(value.kind)
    assert kind
    return kind


def _of_kind(result: Value, wanted: kinds.Kind | None, method: str) -> Value:
    if wanted and result.kind is not wanted:
        raise NotCompiledError(
            f"a {method} that may return {result.kind.name}", f"Return only a {wanted.name}."
        )
    return result


def _refuse(target: Any, *operands: Value) -> NoReturn:
    given = ", ".join(value.kind.name for value in operands)
    raise NotCompiledError(f"{target.__name__}({given})", "Apply it to the object's attributes.")
