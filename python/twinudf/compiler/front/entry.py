"""The function that a back end calls: from a row's arguments to what Spark would store."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from types import FunctionType
from typing import cast

from twinudf.compiler import ir
from twinudf.compiler.columns import BITS, ColumnType
from twinudf.compiler.front import calls, containers, errors, kinds, values
from twinudf.compiler.front.flow import Flow, Unit
from twinudf.compiler.front.values import Scope, Value, constant
from twinudf.compiler.library import columns
from twinudf.compiler.refusal import WrongResultError

_KINDS: dict[str, kinds.Kind] = dict.fromkeys(BITS, kinds.INT) | {
    "boolean": kinds.BOOL,
    "float": kinds.FLOAT,
    "double": kinds.FLOAT,
    "string": kinds.STR,
    "binary": kinds.BYTES,
    "void": kinds.NONE,
    "vector": kinds.VECTOR,
}
_EXACT_BITS = {"float": 24, "double": 53}
_ANYTHING = kinds.Plain("a column's value", "any", "any")


def lower(
    unit: Unit, function: FunctionType, given: Sequence[ColumnType], result: ColumnType, arrow: bool
) -> ir.Function:
    definition = calls.definition_of(unit, function)
    site = definition.site(definition.node.lineno)
    parameters = [ir.Variable("any", "argument") for _ in given]
    scope = Scope(
        calls.definition_of(unit, cast(FunctionType, columns.check_text)), definition.names
    )

    def body(flow: Flow) -> Value:
        with flow.inside(site=site):
            arguments = []
            for at, column in enumerate(given):  # Spark passes a repeated column as one object
                kind = _kind(flow, column, (at,), is_shared=given.count(column) > 1)
                arguments.append(values.member(Value(kind, parameters[at]), kind))
            for argument, column in zip(arguments, given, strict=True):
                _check_text(flow, argument, column)
            found = _conformed(flow, calls.call(flow, function, *arguments), result, arrow)
        return Value(_ANYTHING, values.boxed(flow.stored(found)))

    lowered = calls.settled(
        lambda lists: calls.function(unit, lists, scope, "row", parameters, body)
    )
    return lowered.function


def _kind(flow: Flow, column: ColumnType, place: tuple[int, ...], is_shared: bool) -> kinds.Kind:
    inner = tuple(
        _kind(flow, child, (*place, at), is_shared) for at, child in enumerate(column.children)
    )
    kind: kinds.Kind
    if column.name == "array":
        kind = flow.lists.made_at(place)
        kind.hold(inner[0])
        if is_shared:
            kind.mark("shared")
    else:
        kind = kinds.Tuple(inner, column.fields) if column.name == "struct" else _KINDS[column.name]
    return kinds.join(kind, kinds.NONE) if column.nullable else kind


def _check_text(flow: Flow, value: Value, column: ColumnType) -> None:
    def one(present: Value) -> None:
        if present.kind is kinds.STR:
            calls.call(flow, columns.check_text, present)
        elif column.name == "array" and isinstance(present.kind, kinds.List):
            calls.iterate(flow, present, lambda item: _check_text(flow, item, column.children[0]))
        elif column.name == "struct" and isinstance(present.kind, kinds.Tuple):
            for item, child in zip(
                containers.items_of(flow, present), column.children, strict=False
            ):
                _check_text(flow, item, child)

    if any(node.name == "string" for node in column.nodes()):
        flow.each([value], one)


def _fits(kind: kinds.Kind, column: ColumnType) -> bool:
    """Whether it can be stored as it is."""
    if isinstance(kind, kinds.Union):
        return all(_fits(member, column) for member in kind.members)
    if kind is kinds.NONE:
        return column.nullable
    if isinstance(kind, kinds.List):
        return column.name == "array" and _fits(kind.element(), column.children[0])
    return kind is _KINDS.get(column.name) and BITS.get(column.name, 64) == 64


def _conformed(flow: Flow, value: Value, column: ColumnType, arrow: bool) -> Value:
    if _fits(value.kind, column):
        return value
    return flow.each([value], partial(_coerced, flow, column, arrow))


def _coerced(flow: Flow, column: ColumnType, arrow: bool, value: Value) -> Value:
    """Spark coerces in one way when it pickles and in another with Arrow. Both are tested."""
    kind, python = value.kind, kinds.python_type(value.kind)
    if _fits(kind, column):
        return value
    if kind is kinds.NONE:
        errors.fail(flow, errors.Fatal, "the result has None where its type allows no NULL")
    if kind is kinds.INT and column.name in BITS:
        return calls.call(
            flow, columns.within, value, constant(BITS[column.name]), constant(not arrow)
        )
    if kind is kinds.INT and column.name in _EXACT_BITS:
        if not arrow:
            return _coerced(flow, column, arrow, values.NONE)
        return calls.call(flow, columns.exact_float, value, constant(_EXACT_BITS[column.name]))
    if column.name == "string" and kind is kinds.BOOL:
        return calls.call(flow, columns.flag_as_text, value)
    if column.name == "string" and (kind is kinds.INT or (arrow and kind is kinds.FLOAT)):
        return calls.call(flow, str, value)
    if column.name == "array" and python is list:
        made = containers.new_list(flow, 0, id(column))

        def add(item: Value) -> None:
            containers.push(flow, made, _conformed(flow, item, column.children[0], arrow))

        calls.iterate(flow, value, add)
        return made
    is_tuple = python is tuple and isinstance(kind, kinds.Tuple)
    if column.name == "struct" and is_tuple:
        items = containers.items_of(flow, value)
        if len(items) == len(column.children):
            pairs = zip(items, column.children, strict=True)
            return values.tuple_of(*(_conformed(flow, *pair, arrow) for pair in pairs))
    raise WrongResultError(
        f"a result that may be {kind.name} where {column.name} is declared",
        "Convert the result, or change returnType.",
        flow.unit.returned_at.get(kind.name),
    )
