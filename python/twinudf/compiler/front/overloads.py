"""Picks the library's function for a built-in, by its annotations."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, time, timezone, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from twinudf.compiler.front import calls, captured, kinds, mistakes, values
from twinudf.compiler.front.flow import Flow
from twinudf.compiler.front.source import Definition
from twinudf.compiler.front.values import Value, constant
from twinudf.compiler.library.registry import IMPLEMENTATIONS, OMITTED

_LAZY = (range, enumerate, reversed, zip, map, filter)
_SIZED = ("str", "bytes", "list", "tuple", "hashed")
_STORED = ("list", "tuple", "dict", "set", "datetime", "time", "tzinfo")
_KEYS: type = type({}.keys())


def _static(value: Value, *types: type) -> bool:
    return isinstance(value.kind, kinds.Static) and type(value.known) in types


def _is_a(*classes: type) -> Callable[[Value], bool]:
    """A captured one counts if it is of the class itself."""

    def test(value: Value) -> bool:
        if isinstance(value.kind, kinds.Record):
            return issubclass(value.kind.python, classes)
        return _static(value, *classes)

    return test


def is_iterable(value: Value) -> bool:
    sized = value.kind.tag in _SIZED and value.kind is not kinds.CAUGHT
    return sized or values.is_iterator(value) or _static(value, *captured.COLLECTIONS)


_TESTS: dict[str, Callable[[Value], bool]] = {
    "Any": lambda v: True,
    "object": lambda v: True,
    "Plain": lambda v: kinds.python_type(v.kind) in (*kinds.SCALARS, list, tuple),
    "int": lambda v: v.kind in (kinds.INT, kinds.BOOL),
    "Real": lambda v: v.kind in kinds.NUMBERS,
    "Text": lambda v: v.kind in (kinds.STR, kinds.BYTES),
    "list": lambda v: isinstance(v.kind, kinds.List) or _static(v, list),
    "tuple": lambda v: kinds.python_type(v.kind) is tuple,
    "Items": lambda v: isinstance(v.kind, kinds.List | kinds.Tuple),
    "Iterable": is_iterable,
    "Iterator": lambda v: values.is_iterator(v) and not v.known.is_range,
    "range": lambda v: values.is_iterator(v) and v.known.is_range,
    "Table": lambda v: _static(v, *captured.COLLECTIONS),
    "Listed": lambda v: _static(v, list, tuple, range),
    "Lookup": lambda v: _static(v, dict),
    "dict": _is_a(dict),
    "set": _is_a(set),
    "SetLike": _is_a(set, frozenset, _KEYS),
    "Hashed": lambda v: v.kind.tag == "hashed",
    "Pattern": lambda v: _static(v, re.Pattern),
    "Callback": lambda v: (
        v.is_known and (callable(v.known) or _static(v, values.Closure, values.Method))
    ),
    "Split": lambda v: v.kind.name in ("SplitResult", "ParseResult"),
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
    return name == value.kind.name


def call(
    flow: Flow, target: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    """Unions are split until an overload fits, so that `Any` takes them whole."""
    owner = getattr(target, "__objclass__", None)
    for function in IMPLEMENTATIONS[target]:
        definition = calls.definition_of(flow.unit, function)
        try:
            bound = calls.bind(definition, calls.defaults_of(definition), arguments, keywords)
        except TypeError:
            continue
        for parameter, _ in definition.parameters:
            value = bound[parameter.arg]
            if isinstance(value.kind, kinds.Union) and _choices(parameter.annotation) != ("Any",):
                return _split(flow, target, arguments, keywords, value)
        receives = not owner or issubclass(kinds.python_type(arguments[0].kind) or object, owner)
        if receives and (fitted := _fitted(flow, definition, bound)) is not None:
            result = calls.invoke(flow, definition, fitted)
            if target is range:
                result.known.is_range = True
            return result
    given = (*arguments, *keywords.values())
    if union := next((v for v in given if isinstance(v.kind, kinds.Union)), None):
        return _split(flow, target, arguments, keywords, union)
    return mistakes.as_python_would(flow, target, arguments, keywords)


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
        return calls.call_value(flow, Value(kinds.Static(target)), listed, named)

    if target not in _LAZY:
        return flow.each([union], again)

    def run(consumer: Callable[[Value], None]) -> None:  # iterators cannot meet, so loops do
        flow.each([union], lambda one: calls.iterate(flow, again(one), consumer))

    def fail_now_if_mistyped(one: Value) -> None:
        again(one)

    union = flow.copy(held := union)
    arguments = [union if v is held else flow.copy(v) for v in arguments]
    keywords = {name: union if v is held else flow.copy(v) for name, v in keywords.items()}
    flow.each([union], fail_now_if_mistyped)
    return constant(values.Iterator(run, target is range))


def _fitted(
    flow: Flow, definition: Definition, bound: Mapping[str, Value]
) -> dict[str, Value] | None:
    chosen = {
        arg.arg: "Any" if p.kind is p.VAR_POSITIONAL else _choice(arg.annotation, bound[arg.arg])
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


def as_number(value: Value, kind: kinds.Kind) -> Value:
    """A bool as an int, or either as a float."""
    if value.kind is kind:
        return value
    if value.is_constant and abs(value.known) < 2**1023:
        return constant(int(value.known) if kind is kinds.INT else float(value.known))
    if value.kind is kinds.BOOL:
        return as_number(values.operation(kinds.INT, "from_bool", values.raw(value)), kind)
    return values.operation(kinds.FLOAT, "to_float", values.raw(value))
