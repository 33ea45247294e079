"""Lowers calls of the primitives in ir/primitives/ and the intrinsics in library/intrinsics/."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeAlias

from twinudf.compiler.ir import nodes
from twinudf.compiler.ir.operations import SIGNATURES
from twinudf.compiler.ir.primitives.effects import STUBS
from twinudf.compiler.library import primitives
from twinudf.compiler.lower import boxing, containers, formats, kinds, records, tables, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError

Handler: TypeAlias = Callable[[Flow, Sequence[Value], Mapping[str, Value]], Value | None]

HANDLERS: dict[Hashable, Handler] = {}
"""A handler that gives None leaves the call to the library."""

_RESULTS = {kind.name: kind for kind in kinds.SCALARS.values()}


def handles(target: Hashable) -> Callable[[Callable[..., Value | None]], None]:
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


def _primitive(stub: Callable[..., Any]) -> None:
    name = stub.__name__
    wanted, result, effects = SIGNATURES[name]

    @handles(stub)
    def _(flow: Flow, *operands: Value) -> Value:
        assert not any(isinstance(value.kind, kinds.Union) for value in operands), name
        kind = operands[0].kind if result == "Text" else _RESULTS[result]
        given = [
            values.as_number(value, kinds.INT) if hint == "int" else flow.stored(value)
            for hint, value in zip(wanted or (), operands, strict=True)
        ]
        return flow.compute(kind, name, *given) if effects else values.operation(kind, name, *given)


for _stub in STUBS:
    _primitive(_stub)


@handles(primitives.parsed_int)
def _(flow: Flow, low: Value, is_wide: Value, text: Value, base: Value, remainder: Value) -> Value:
    operands = low, is_wide, text, base
    (*_, call) = flow.block(lambda: flow.call_value(remainder, [*operands, base], {}))
    assert isinstance(call, nodes.Call)
    return flow.compute(kinds.INT, "parsed_int", *operands, attribute=call.function)


@handles(primitives.bounds)
def _(flow: Flow, numbers: Value) -> Value:
    return values.tuple_of(*numbers.known.bounds)


@handles(primitives.items_of)
def _(flow: Flow, items: Value) -> Value:
    return constant(values.Iterator(lambda consume: flow.for_each(items, consume)))


@handles(primitives.row_cache)
def _(flow: Flow) -> Value:
    return flow.compute(flow.lists.made_at(flow.origin), "row_cache")


@handles(primitives.as_bytes)
def _(flow: Flow, text: Value) -> Value:
    if text.is_constant and text.kind is kinds.STR:
        values.check_constant(text.known)
        return constant(text.known.encode())
    return values.cast(kinds.BYTES, text)


@handles(primitives.like)
def _(flow: Flow, model: Value, text: Value, ascii_only: Value) -> Value:
    return flow.compute(model.kind, "as_str", text, ascii_only)


@handles(primitives.count)
def _(flow: Flow, items: Value) -> Value:
    if isinstance(items.kind, kinds.Tuple):
        return constant(len(items.kind.items))
    if isinstance(items.kind, kinds.Static):
        return constant(len(items.known))
    if kinds.is_variable_tuple(items.kind):
        return flow.call(len, items)
    return flow.compute(kinds.INT, "count", items)


@handles(primitives.push)
def _(flow: Flow, items: Value, item: Value) -> Value:
    containers.push(flow, items, item)
    return values.NONE


@handles(primitives.mark_mutated)
def _(flow: Flow, items: Value) -> Value:
    assert isinstance(items.kind, kinds.List)
    items.kind.mark("changed")
    return values.NONE


@handles(primitives.recast)
def _(flow: Flow, value: Value, name: Value) -> Value:
    plain = (*kinds.SCALARS.values(), *kinds.COUNTED.values())
    return values.cast(next(kind for kind in plain if kind.name == name.known), value)


@handles(primitives.record)
def _(flow: Flow, python: Value, *parts: Value, note: Value = values.NONE) -> Value:
    if not note.is_known:
        raise NeedsConstantError("a name that is not a constant", "Write it in the call.")
    return records.new(flow, python.known, parts, note.known)


@handles(primitives.part)
def _(flow: Flow, record: Value, index: Value) -> Value:
    return flow.each([record], lambda one: records.part(flow, one, index.known))


@handles(primitives.set_part)
def _(flow: Flow, record: Value, index: Value, value: Value) -> Value:
    flow.do("set_part", record, value, attribute=index.known)
    return values.NONE


@handles(primitives.notes)
def _(flow: Flow, record: Value) -> Value:
    kind = record.kind
    assert isinstance(kind, kinds.Record)
    return constant(flow.unit.once(kind.notes, lambda: kind.notes))


@handles(primitives.as_class)
def _(flow: Flow, record: Value, python: Value) -> Value:
    assert isinstance(record.kind, kinds.Record)
    return values.cast(kinds.Record(record.kind.items, python.known), record)


@handles(primitives.as_named_tuple)
def _(flow: Flow, python: Value, items: Value, fields: Value = values.NONE) -> Value:
    made, kind = flow.stored(items), python.known
    assert isinstance(made.kind, kinds.Tuple)
    return values.cast(
        kinds.Tuple(made.kind.items, fields.known or kind.__match_args__, kind), made
    )


@handles(primitives.map_tuple)
def _(flow: Flow, function: Value, items: Value) -> Value:
    found = (flow.call_value(function, [item], {}) for item in containers.items_of(flow, items))
    return values.tuple_of(*map(flow.simple, found))


@handles(primitives.unrolled)
def _(flow: Flow, items: Value) -> Value:
    return values.unrolled(containers.items_of(flow, items))


@handles(primitives.concatenated)
def _(flow: Flow, parts: Value) -> Value:
    return formats.concatenated(flow, containers.items_of(flow, parts))


@handles(primitives.box)
def _(flow: Flow, value: Value) -> Value:
    return boxing.box(flow, value)


@handles(primitives.unbox)
def _(flow: Flow, boxed: Value) -> Value:
    return boxing.unbox(flow, boxed)


@handles(primitives.as_items)
def _(flow: Flow, items: Value) -> Value:
    return flow.each([items], lambda one: values.cast(kinds.ANY_LIST, one))


@handles(primitives.as_json)
def _(flow: Flow, boxed: Value) -> Value:
    return boxing.as_json(flow, flow.simple(boxed))


@handles(primitives.may_hold)
def _(flow: Flow, items: Value, classes: Value) -> Value:
    assert isinstance(items.kind, kinds.List)
    return constant(any(kinds.python_type(k) in classes.known for k in items.kind.read().members))


@handles(primitives.is_recursive)
def _(flow: Flow, value: Value) -> Value:
    return constant(kinds.is_recursive(value.kind))


@handles(primitives.mixes_types)
def _(flow: Flow, *held: Value) -> Value:
    found = [value.kind.read() for value in held if isinstance(value.kind, kinds.List)]
    flow.unit.mixes_types |= all(len({k.tag for k in x.members} - {"none"}) > 1 for x in found)
    return values.NONE


@handles(primitives.needs_order)
def _(flow: Flow, items: Value) -> Value:
    return constant(flow.unit.sets.needs_order(is_captured=items.is_known))


@handles(primitives.orders_sets)
def _(flow: Flow) -> Value:
    return constant(flow.unit.sets.are_ordered)


@handles(primitives.in_workers_order)
def _(flow: Flow, table: Value) -> Value:
    if any(map(_holds_an_object, table.known)):  # a worker would send copies of them
        raise NotCompiledError("a loop over a set of objects", "Keep them in a list.")
    listed = flow.unit.once(("order", table.kind), lambda: flow.unit.worker.in_order(table.known))
    if listed is None:
        raise NotCompiledError("a loop in which the order of this set shows", "Use sorted(...).")
    return constant(listed)


def _holds_an_object(key: object) -> bool:
    return any(map(_holds_an_object, key)) if type(key) is tuple else kinds.can_be_chosen(key)


@handles(primitives.hash_key)
def _(flow: Flow) -> Value:
    return constant(flow.unit.worker.hash_key)


@handles(primitives.in_visible_order)
def _(flow: Flow, items: Value) -> Value:
    def run(consume: Callable[[Value], None]) -> None:
        with flow.unit.sets.ignoring_order(False):
            flow.iterate(items, consume)

    return constant(values.Iterator(run))


@handles(primitives.local_zone)
def _(flow: Flow) -> Value:
    return constant(flow.unit.once("local zone", flow.unit.worker.local_zone))


@handles(primitives.refuse)
def _(flow: Flow, construct: Value, suggestion: Value) -> Value:
    raise NotCompiledError(construct.known, suggestion.known)


@handles(primitives.is_known)
def _(flow: Flow, value: Value) -> Value:
    return constant(value.is_known)


@handles(primitives.prefer_a_constant)
def _(flow: Flow) -> Value:
    if flow.unit.may_find_constants:
        raise NeedsConstantError("a value that is not a constant")
    return values.NONE


@handles(primitives.type_name)
def _(flow: Flow, value: Value) -> Value:
    def one(member: Value) -> Value:
        return constant(getattr(kinds.python_type(member.kind), "__name__", member.kind.name))

    return flow.each([value], one)


@handles(primitives.entry)
def _(flow: Flow, table: Value, index: Value) -> Value:
    return tables.entry(flow, table.known, index)


@handles(primitives.value_entry)
def _(flow: Flow, table: Value, index: Value) -> Value:
    return tables.entry(flow, table.known, index, of_values=True)


@handles(primitives.hash_index)
def _(flow: Flow, table: Value) -> Value:
    return constant(tables.index_of(flow, table.known))
