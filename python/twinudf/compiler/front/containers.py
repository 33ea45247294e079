"""Lists, tuples and Rows. Their items are boxed."""

from __future__ import annotations

import ast
import operator
from contextlib import suppress

from twinudf.compiler import ir
from twinudf.compiler.front import (
    calls,
    captured,
    errors,
    kinds,
    mistakes,
    operators,
    overloads,
    records,
    values,
)
from twinudf.compiler.front.flow import Flow
from twinudf.compiler.front.values import Value, constant, operation, raw
from twinudf.compiler.library import comparing, lists, registry
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError

_MOST_UNROLLED = 8
_INDEXED = (dict, list, tuple)


def _allocated(flow: Flow, kind: kinds.Kind, name: str, size: int) -> Value:
    made = flow.copy(operation(kind, name, raw(constant(size))))
    errors.check(flow, errors.FATAL)
    return made


def new_list(flow: Flow, room: int, part: object = None) -> Value:
    return _allocated(flow, flow.lists.made_at((*flow.origin, part)), "new_list", room)


def filled(flow: Flow, kind: kinds.Kind, items: list[Value]) -> Value:
    """A new tuple or record, of stored items."""
    made = _allocated(flow, kind, f"new_{kind.tag}", len(items))
    for index, item in enumerate(items):
        flow.do("put", raw(made), raw(constant(index)), values.boxed(item))
    return made


def materialise(flow: Flow, value: Value) -> Value:
    if value.items is not None:
        items = [flow.stored(item) for item in value.items]
        return filled(flow, kinds.Tuple(tuple(item.kind for item in items)), items)
    if type(value.known) is tuple:
        return materialise(flow, values.tuple_of(*map(constant, value.known)))
    if type(value.known) is list:
        copy = calls.call(flow, list, value)
        assert isinstance(copy.kind, kinds.List)
        copy.kind.mark("captured")
        return copy
    if made_now := records.of_captured(flow, value):
        return made_now
    if values.is_iterator(value):
        raise NotCompiledError("an iterator as a value", "Wrap it in list(...).")
    name = "function" if value.kind.name in ("Closure", "Method") else value.kind.name
    raise NeedsConstantError(f"a {name} as a value", "Take what you need from it here.")


def row(flow: Flow, fields: tuple[str, ...], items: list[Value]) -> Value:
    made = flow.stored(values.tuple_of(*items))
    assert isinstance(made.kind, kinds.Tuple)
    return Value(kinds.Tuple(made.kind.items, fields, None), made.code)


def push(flow: Flow, made: Value, item: Value) -> None:
    item = flow.stored(item)
    assert isinstance(made.kind, kinds.List)
    made.kind.hold(item.kind)
    flow.do("push", raw(made), values.boxed(item))
    errors.check(flow, errors.FATAL)


def unchecked_item(flow: Flow, holder: Value, index: Value) -> Value:
    kind = holder.kind
    if isinstance(kind, kinds.Tuple) and index.is_constant:
        if holder.items is not None:
            return holder.items[int(index.known)]
        element = kind.items[index.known]
        index = constant(index.known % len(kind.items))
    elif isinstance(kind, kinds.Tuple):
        holder = flow.stored(holder)
        assert isinstance(holder.kind, kinds.Tuple)
        element = kinds.join_all(holder.kind.items)
    elif isinstance(kind, kinds.List):
        element = kind.element()
    else:
        element = kinds.BOXED if kinds.python_type(kind) else kinds.FLOAT64
    if isinstance(element, kinds.Conflict):
        raise NeedsConstantError(*element.refusal().args)
    if element == kinds.NEVER:
        flow.impossible()
    found = Value(element, ir.Operation("any", "item", (raw(holder), raw(index))))
    return flow.compute(element, raw(found))


def items_of(flow: Flow, whole: Value) -> list[Value]:
    """Of a tuple, or of a captured collection."""
    if isinstance(whole.kind, kinds.Static):
        return list(map(constant, whole.known))
    assert isinstance(whole.kind, kinds.Tuple)
    return [
        flow.copy(unchecked_item(flow, whole, constant(i))) for i in range(len(whole.kind.items))
    ]


def item(flow: Flow, holder: Value, index: Value) -> Value:
    def one(whole: Value) -> Value:
        kind = whole.kind
        if isinstance(kind, kinds.Tuple) and index.is_constant:
            fields, size = (not kind.python and kind.fields) or (), len(kind.items)
            if index.kind is kinds.STR and index.known in fields:
                return unchecked_item(flow, whole, constant(fields.index(index.known)))
            if index.kind is kinds.INT and -size <= index.known < size:
                return unchecked_item(flow, whole, index)
        if isinstance(kind, kinds.Static) and type(kind.value) in _INDEXED and index.is_constant:
            with suppress(LookupError, TypeError):
                return constant(kind.value[index.known])
        if flow.in_library and index.kind is kinds.INT and kind.tag in ("list", "tuple"):
            return unchecked_item(flow, whole, index)
        if flow.in_library and kind is kinds.BYTES:
            return flow.copy(operation(kinds.INT, "byte_at", raw(whole), raw(index)))
        return calls.call(flow, operator.getitem, whole, index)

    return flow.each([holder], one)


def set_item(flow: Flow, holder: Value, index: Value, value: Value) -> None:
    if not flow.in_library or not isinstance(holder.kind, kinds.List):
        calls.call(flow, operator.setitem, holder, index, value)
        return
    value = flow.stored(value)
    holder.kind.hold(value.kind)
    flow.do("put", raw(holder), raw(index), values.boxed(value))


def delete_item(flow: Flow, holder: Value, index: Value) -> None:
    calls.call(flow, operator.delitem, holder, index)


def sliced(flow: Flow, holder: Value, *bounds: Value) -> Value:
    def one(whole: Value) -> Value:
        known = [bound.known for bound in bounds if bound.is_constant]
        plain = len(known) == len(bounds) and all(isinstance(n, int | None) for n in known)
        if isinstance(whole.kind, kinds.Tuple) and plain and known[2] != 0:
            return values.tuple_of(*items_of(flow, whole)[slice(*known)])
        return calls.call(flow, registry.slice_of, whole, *bounds)

    return flow.each([holder], one)


def contains(flow: Flow, holder: Value, wanted: Value) -> Value:
    both_known = wanted.is_constant and holder.is_known and captured.is_collection(holder.known)
    if both_known and not isinstance(holder.known, range) and wanted.known == wanted.known:
        return constant(wanted.known in holder.known)
    if wanted.is_constant and holder.is_constant and wanted.kind is holder.kind is kinds.STR:
        return constant(wanted.known in holder.known)
    if holder.items is None:
        return calls.call(flow, operator.contains, holder, wanted)
    if len(holder.items) > _MOST_UNROLLED and holder.is_known:
        table = flow.unit.once((flow.context.node, repr(holder.known)), lambda: holder.known)
        return calls.call(flow, operator.contains, constant(table), wanted)
    wanted = flow.simple(wanted)

    def among(items: tuple[Value, ...]) -> Value:
        if not items:
            return values.FALSE
        if isinstance(items[0].kind, kinds.Static) and isinstance(items[0].known, type):
            same = operators.compare(flow, ast.Eq(), wanted, items[0])
        else:
            same = calls.call(flow, comparing.same, items[0], wanted)
        return flow.choose(same, lambda: values.TRUE, lambda: among(items[1:]))

    return among(holder.items)


def unpack(flow: Flow, whole: Value, count: int, star: int | None) -> list[Value]:
    if isinstance(whole.kind, kinds.Tuple) and star is None and len(whole.kind.items) == count:
        return items_of(flow, whole)
    if whole.is_known and type(whole.known) is list and star is None and len(whole.known) == count:
        return items_of(flow, whole)
    if not overloads.is_iterable(whole):
        mistakes.as_python_would(flow, registry.unpack, [whole], {})
    if star is None:
        found = calls.call(flow, lists.exactly, whole, constant(count))
        return [unchecked_item(flow, found, constant(i)) for i in range(count)]
    found = calls.call(flow, lists.at_least, whole, constant(count - 1))
    after = count - 1 - star
    rest = sliced(flow, found, constant(star), constant(-after or None), values.NONE)
    ends = [calls.call(flow, operator.getitem, found, constant(i)) for i in range(-after, star)]
    return [*ends[after:], rest, *ends[:after]]
