"""Calls that the front end lowers itself: the primitives, and built-ins that look at types."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import UnionType
from typing import Any, TypeAlias

from twinudf.compiler import ir
from twinudf.compiler.front import containers, errors, formats, kinds, operators, tables, values
from twinudf.compiler.front.flow import Flow, has_tags
from twinudf.compiler.front.values import Value, constant, raw
from twinudf.compiler.library import primitives
from twinudf.compiler.refusal import NotCompiledError

Handler: TypeAlias = Callable[[Flow, Sequence[Value], Mapping[str, Value]], Value | None]

HANDLERS: dict[Hashable, Handler] = {}
"""A handler that gives None leaves the call to the library."""

_RESULTS = {kind.name: kind for kind in kinds.SCALARS.values()}


def _handles(target: Hashable) -> Callable[[Callable[..., Value | None]], None]:
    def register(function: Callable[..., Value | None]) -> None:
        signature = inspect.signature(function)

        def handler(
            flow: Flow, listed: Sequence[Value], named: Mapping[str, Value]
        ) -> Value | None:
            try:
                signature.bind(flow, *listed, **named)
            except TypeError:
                return None
            return function(flow, *listed, **named)

        HANDLERS[target] = handler

    return register


def _primitive(declared: Callable[..., Any], effect: str) -> None:
    result = declared.__annotations__["return"]

    @_handles(declared)
    def _(flow: Flow, *operands: Value) -> Value:
        assert not any(isinstance(value.kind, kinds.Union) for value in operands), declared
        kind = operands[0].kind if result == "Text" else _RESULTS[result]
        code = ir.Operation(
            kind.rep, declared.__name__, tuple(raw(flow.stored(v)) for v in operands)
        )
        value = Value(kind, code) if effect == "pure" else flow.compute(kind, code)
        errors.check(flow, errors.FATAL if effect == "fails" else frozenset())
        return value


for _declared, _effect in primitives.DECLARED.items():
    _primitive(_declared, _effect)


@_handles(primitives.as_bytes)
def _(flow: Flow, text: Value) -> Value:
    return Value(kinds.BYTES, raw(text))


@_handles(primitives.like)
def _(flow: Flow, model: Value, text: Value, ascii_only: Value) -> Value:
    return values.operation(model.kind, "as_str", raw(text), raw(ascii_only))


@_handles(primitives.count)
def _(flow: Flow, items: Value) -> Value:
    if isinstance(items.kind, kinds.Tuple):
        return constant(len(items.kind.items))
    if isinstance(items.kind, kinds.Static):
        return constant(len(items.known))
    return flow.copy(values.operation(kinds.INT, "count", raw(items)))


@_handles(primitives.push)
def _(flow: Flow, items: Value, item: Value) -> Value:
    containers.push(flow, items, item)
    return values.NONE


@_handles(primitives.will_change)
def _(flow: Flow, items: Value) -> Value:
    assert isinstance(items.kind, kinds.List)
    items.kind.mark("changed")
    return values.NONE


@_handles(primitives.recast)
def _(flow: Flow, value: Value, name: Value) -> Value:
    plain = (*kinds.SCALARS.values(), kinds.NDARRAY)
    return Value(next(kind for kind in plain if kind.name == name.known), raw(value))


@_handles(primitives.refuse)
def _(flow: Flow, construct: Value, way_round: Value) -> Value:
    raise NotCompiledError(construct.known, way_round.known)


@_handles(primitives.is_known)
def _(flow: Flow, value: Value) -> Value:
    return constant(value.is_known)


@_handles(primitives.type_name)
def _(flow: Flow, value: Value) -> Value:
    def one(member: Value) -> Value:
        return constant(getattr(kinds.python_type(member.kind), "__name__", member.kind.name))

    return flow.each([value], one)


@_handles(primitives.entry)
def _(flow: Flow, table: Value, index: Value) -> Value:
    return tables.entry(flow, table.known, index)


@_handles(primitives.value_entry)
def _(flow: Flow, table: Value, index: Value) -> Value:
    return tables.entry(flow, table.known, index, of_values=True)


@_handles(primitives.hash_index)
def _(flow: Flow, table: Value) -> Value:
    return constant(tables.index_of(flow, table.known))


def _view(name: str) -> None:
    @_handles(getattr(dict, name))
    def _(flow: Flow, table: Value, /) -> Value | None:
        if not isinstance(table.kind, kinds.Static):
            return None
        return constant(flow.unit.once((name, table.kind), getattr(table.known, name)))


for _name in ("keys", "values", "items"):
    _view(_name)


@_handles(bool)
def _(flow: Flow, value: Value = values.FALSE, /) -> Value:
    return operators.truth(flow, value)


@_handles(str)
def _(flow: Flow, value: Value, /) -> Value | None:
    return constant(str(value.known)) if value.is_constant else None


def _comparison(function: Hashable, op: ast.cmpop) -> None:
    @_handles(function)
    def _(flow: Flow, a: Value, b: Value, /) -> Value | None:
        numbers = a.kind in kinds.NUMBERS and b.kind in kinds.NUMBERS
        return operators.compare(flow, op, a, b) if numbers else None


for _op in (ast.Eq(), ast.Lt(), ast.LtE(), ast.Gt(), ast.GtE()):
    _comparison(operators.meaning(_op)[0], _op)


@_handles(str.maketrans)
def _(flow: Flow, /, *tables: Value) -> Value:
    try:
        if all(table.is_known for table in tables):
            made = str.maketrans(*(table.known for table in tables))
            return constant(flow.unit.once((flow.context.node, repr(made)), lambda: made))
    except (TypeError, ValueError):
        pass
    raise NotCompiledError("str.maketrans of these arguments", "Call it outside the function.")


@_handles(ord)
def _(flow: Flow, value: Value, /) -> Value | None:
    is_one = value.is_constant and value.kind is kinds.STR and len(value.known) == 1
    return constant(ord(value.known)) if is_one else None


@_handles(format)
def _(flow: Flow, value: Value, spec: Value | None = None, /) -> Value:
    return formats.field(flow, value, "", spec or constant(""))


HANDLERS[str.format] = formats.method


@_handles(type)
def _(flow: Flow, value: Value, /) -> Value:
    if not all(kinds.python_type(kind) for kind in value.kind.members) or values.is_inlined(value):
        raise NotCompiledError(f"the type of {value.kind.name}", "Use isinstance.")
    if isinstance(value.kind, kinds.Union):
        return constant(values.TypeOf(flow.simple(value)))
    return constant(kinds.python_type(value.kind))


@_handles(isinstance)
def _(flow: Flow, value: Value, classes: Value, /) -> Value:
    wanted = classes.known if classes.is_known else None
    listed = wanted if isinstance(wanted, tuple) else (wanted,)
    if not all(isinstance(one, type | UnionType) for one in listed):
        raise NotCompiledError("isinstance with this second argument", "Name the classes here.")

    def fits(kind: kinds.Kind) -> bool:
        python = kinds.python_type(kind)
        if not python and flow.in_library:
            return kind.name == "Row" and tuple in listed
        if not python or (values.is_inlined(value) and not flow.in_library):
            raise NotCompiledError(f"isinstance of {kind.name}", "Compare it with None.")
        return issubclass(python, listed)

    if not isinstance(value.kind, kinds.Union):
        return constant(fits(value.kind))
    return has_tags(flow.simple(value), [k.tag for k in value.kind.members if fits(k)])
