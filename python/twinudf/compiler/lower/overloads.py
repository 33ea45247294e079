"""Picks the library's function for a built-in, by its annotations."""

from __future__ import annotations

import ast
import calendar
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, time, timezone, tzinfo
from functools import cache
from ipaddress import IPv4Network, IPv6Network
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

from twinudf.compiler.capture import environment, objects
from twinudf.compiler.capture.source import Definition
from twinudf.compiler.library.hints import OMITTED
from twinudf.compiler.library.registry import overloads_of
from twinudf.compiler.lower import arrays, choices, functions, kinds, type_errors, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, as_number, constant

_LAZY = (enumerate, reversed, zip, map, filter)
_SIZED = ("str", "bytes", "list", "tuple", "hashed")
_STORED = ("list", "tuple", "dict", "set", "datetime", "time", "tzinfo")
_KEYS: type = type({}.keys())
_GROUP: type = type(next(groupby("a"))[1])


def _static(value: Value, *types: type) -> bool:
    return isinstance(value.kind, kinds.Static) and type(value.known) in types


def _is_a(*classes: type) -> Callable[[Value], bool]:
    """A captured one counts if it is of the class itself."""

    def test(value: Value) -> bool:
        if isinstance(value.kind, kinds.Record):
            return issubclass(value.kind.python, classes)
        return _static(value, *classes)

    return test


def is_a_sequence(known: object) -> bool:
    """Whether it is an enum, or a named tuple of the user's."""
    is_a_tuple = objects.is_object(known) and isinstance(known, tuple)
    return objects.is_enum(known) or (
        is_a_tuple and objects.behaves_as_its_mixin(type(known), "__iter__")
    )


def has_its_own_loop(value: Value) -> bool:
    """Whether it is an object of the user's whose `__iter__` is a generator function."""
    kind: Any = kinds.python_type(value.kind)
    method = objects.lookup(kind, "__iter__") if objects.is_class(kind) else None
    return objects.has_source(method) and inspect.isgeneratorfunction(method)


def is_iterable(value: Value) -> bool:
    sized = value.kind.tag in _SIZED and value.kind is not kinds.CAUGHT
    sized |= (
        kinds.is_variable_tuple(value.kind)
        or arrays.is_array(value.kind)
        or arrays.is_vector(value.kind)
    )
    known = choices.options(value.kind)
    if known and all(map(is_a_sequence, known)):
        return True
    if kinds.python_type(value.kind) is _GROUP or has_its_own_loop(value):
        return True
    return sized or values.is_iterator(value) or _static(value, *environment.COLLECTIONS)


_TESTS: dict[str, Callable[[Value], bool]] = {
    "Any": lambda v: True,
    "object": lambda v: True,
    "Plain": lambda v: kinds.python_type(v.kind) in (*kinds.SCALARS, list, tuple),
    "int": lambda v: v.kind in (kinds.INT, kinds.BOOL),
    "Real": lambda v: v.kind in kinds.NUMBERS,
    "Number": lambda v: v.kind in kinds.NUMBERS or arrays.is_scalar(v.kind),
    "NumpyScalar": lambda v: arrays.is_scalar(v.kind),
    "ArrayLike": lambda v: (
        kinds.python_type(v.kind) in (list, tuple)
        or arrays.is_array(v.kind)
        or arrays.is_vector(v.kind)
    ),
    "Text": lambda v: v.kind in (kinds.STR, kinds.BYTES),
    "list": lambda v: isinstance(v.kind, kinds.List) or _static(v, list),
    "RowList": lambda v: isinstance(v.kind, kinds.List),
    "CapturedList": lambda v: _static(v, list),
    "tuple": lambda v: kinds.python_type(v.kind) is tuple,
    "Items": lambda v: isinstance(v.kind, kinds.List | kinds.Tuple),
    "Iterable": is_iterable,
    "Iterator": lambda v: values.is_iterator(v) and not v.known.bounds,
    "range": lambda v: values.is_iterator(v) and bool(v.known.bounds),
    "CapturedCollection": lambda v: _static(v, *environment.COLLECTIONS),
    "CapturedSequence": lambda v: _static(v, list, tuple, range),
    "CapturedDict": lambda v: _static(v, dict),
    "dict": _is_a(dict),
    "set": _is_a(set),
    "SetLike": _is_a(set, frozenset, _KEYS),
    "HashTable": lambda v: v.kind.tag == "hashed",
    "CalendarNames": lambda v: _static(v, type(calendar.month_name), type(calendar.day_name)),
    "CapturedNetwork": lambda v: _static(v, IPv4Network, IPv6Network),
    "Pattern": lambda v: _static(v, re.Pattern) or _is_named(v, "Pattern"),
    "Callback": lambda v: (
        v.is_known and (callable(v.known) or _static(v, values.Closure, values.Method))
    ),
    "UrlParts": lambda v: v.kind.name in ("SplitResult", "ParseResult"),
    "datetime": _is_a(datetime),
    "time": _is_a(time),
    "tzinfo": _is_a(tzinfo, timezone, ZoneInfo),
}


@cache
def _choices(annotation: ast.expr | None) -> tuple[str, ...]:
    if isinstance(annotation, ast.BinOp):
        return _choices(annotation.left) + _choices(annotation.right)
    if isinstance(annotation, ast.Subscript):
        return _choices(annotation.value)
    assert annotation
    return (ast.unparse(annotation),)


def _choice(annotation: ast.expr | None, value: Value) -> str | None:
    for name in _choices(annotation):
        if _TESTS[name](value) if name in _TESTS else _is_named(value, name):
            return name
    return None


def _is_named(value: Value, name: str) -> bool:
    """A user's own class may have any name."""
    if isinstance(value.kind, kinds.Static):
        return name == "Omitted" and value.known is OMITTED
    is_the_users = isinstance(value.kind, kinds.Choice | kinds.Instance)
    return (
        name == value.kind.name
        and not is_the_users
        and not objects.is_class(kinds.python_type(value.kind))
    )


def call(
    flow: Flow, target: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    """Unions are split until an overload fits, so that `Any` takes them whole."""
    owner = getattr(target, "__objclass__", None)
    for function in overloads_of(target):
        definition = functions.definition_of(flow.unit, function)
        try:
            bound = functions.bind(
                definition, functions.defaults_of(definition), arguments, keywords
            )
        except TypeError:
            continue
        typed = [
            (parameter.annotation, bound[parameter.arg])
            for parameter, p in definition.parameters
            if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
            and _choices(parameter.annotation) != ("Any",)
        ]
        unions = [value for _, value in typed if isinstance(value.kind, kinds.Union)]
        if not all(value in unions or _choice(annotation, value) for annotation, value in typed):
            continue
        if unions:
            return _split(flow, target, arguments, keywords, unions[0])
        receives = not owner or issubclass(kinds.python_type(arguments[0].kind) or object, owner)
        if receives and (fitted := _fitted(flow, definition, bound)) is not None:
            result = functions.invoke(flow, definition, fitted)
            if target is range:
                bounds = (
                    fitted.get("start", constant(0)),
                    fitted["stop"],
                    fitted.get("step", constant(1)),
                )
                result.known.bounds = tuple(map(flow.simple, bounds))
            return result
    given = (*arguments, *keywords.values())
    if union := next((v for v in given if isinstance(v.kind, kinds.Union)), None):
        return _split(flow, target, arguments, keywords, union)
    if choices.any_is_choice(*given):

        def with_known(*known: Value) -> Value:
            named = dict(zip(keywords, known[len(arguments) :], strict=True))
            return flow.call_value(Value(kinds.Static(target)), known[: len(arguments)], named)

        return choices.each(flow, given, with_known)
    return type_errors.raise_as_python(flow, target, arguments, keywords)


def _split(
    flow: Flow,
    target: Any,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
    union: Value,
) -> Value:
    def again(one: Value) -> Value:
        named = {name: one if v is union else v for name, v in keywords.items()}
        listed = [one if v is union else v for v in arguments]
        return flow.call_value(Value(kinds.Static(target)), listed, named)

    def as_bound(one: Value) -> Value:
        if one.kind not in (kinds.INT, kinds.BOOL):
            again(one)  # which raises
        return as_number(one, kinds.INT)

    if target is range:
        return again(flow.each([union], as_bound))
    if target not in _LAZY:
        return flow.each([union], again)

    def run(consumer: Callable[[Value], None]) -> None:  # iterators cannot meet, so loops do
        flow.each([union], lambda one: flow.iterate(again(one), consumer))

    def fail_now_if_mistyped(one: Value) -> None:
        again(one)

    union = flow.simple(held := union)
    arguments = [union if v is held else flow.simple(v) for v in arguments]
    keywords = {name: union if v is held else flow.simple(v) for name, v in keywords.items()}
    flow.each([union], fail_now_if_mistyped)
    return constant(values.Iterator(run))


def _fitted(
    flow: Flow, definition: Definition, bound: Mapping[str, Value]
) -> dict[str, Value] | None:
    chosen = {
        arg.arg: "Any"
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        else _choice(arg.annotation, bound[arg.arg])
        for arg, p in definition.parameters
    }
    texts = {bound[name].kind for name, choice in chosen.items() if choice == "Text"}
    if None in chosen.values() or len(texts) > 1:
        return None
    return {name: _converted(flow, value, chosen[name]) for name, value in bound.items()}


def _converted(flow: Flow, value: Value, choice: str | None) -> Value:
    if choice in ("int", "Real"):
        return as_number(value, kinds.INT if choice == "int" else kinds.FLOAT)
    return flow.stored(value) if choice in _STORED and value.items is None else value
