"""Lists, tuples and Rows."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from contextlib import suppress

from twinudf.compiler.capture import objects
from twinudf.compiler.library import dicts, lists, registry
from twinudf.compiler.lower import kinds, overloads, type_errors, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError

_INDEXED = (dict, list, tuple)


def new_list(flow: Flow, room: int | Value, part: object = None) -> Value:
    kind = flow.lists.made_at((*flow.origin, part))
    return flow.compute(kind, "new_list", constant(room) if isinstance(room, int) else room)


def new_tuple(
    flow: Flow,
    items: list[Value],
    fields: tuple[str, ...] | None = None,
    python: type | None = tuple,
) -> Value:
    items = [flow.stored(item) for item in items]
    kind = kinds.Tuple(tuple(item.kind for item in items), fields, python)
    return flow.compute(kind, "compose", *items)


def row(flow: Flow, fields: tuple[str, ...], items: list[Value]) -> Value:
    return new_tuple(flow, items, fields, None)


def new_dict(flow: Flow, items: Mapping[str, Value]) -> Value:
    made = flow.call(dict)
    for name, value in items.items():
        flow.call(dicts.add, made, constant(name), flow.stored(value))
    return made


def push(flow: Flow, made: Value, item: Value) -> None:
    item = flow.stored(item)
    assert isinstance(made.kind, kinds.List)
    made.kind.hold(item.kind)
    flow.do("push", made, item)


def unchecked_item(flow: Flow, holder: Value, index: Value) -> Value:
    kind, name = holder.kind, "item"
    if isinstance(kind, kinds.Tuple) and index.is_constant:
        if holder.items is not None:
            return holder.items[int(index.known)]
        at = index.known % len(kind.items)
        return flow.compute(kind.items[at], "field", holder, attribute=at)
    if isinstance(kind, kinds.Tuple):
        holder, name = flow.stored(holder), "field_at"
        assert isinstance(holder.kind, kinds.Tuple)
        element = kinds.join_all(holder.kind.items)
    elif isinstance(kind, kinds.List):
        element = kind.read()
    else:
        element = kinds.ANY
    if isinstance(element, kinds.Conflict):
        raise NeedsConstantError(*element.refusal().args)
    if element == kinds.NEVER:
        flow.impossible()
    return flow.compute(element, name, holder, index)


def items_of(flow: Flow, whole: Value) -> list[Value]:
    """Of a tuple, or of a captured collection."""
    if isinstance(whole.kind, kinds.Static):
        return list(map(constant, whole.known))
    if kinds.is_variable_tuple(whole.kind):
        raise NotCompiledError("a tuple of any length here", "Write its items out, as in (a, b).")
    assert isinstance(whole.kind, kinds.Tuple)
    return [
        flow.simple(unchecked_item(flow, whole, constant(i))) for i in range(len(whole.kind.items))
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
        is_known = index.is_constant or (index.is_known and _is_a_member(index.known))
        if isinstance(kind, kinds.Static) and type(kind.value) in _INDEXED and is_known:
            with suppress(LookupError, TypeError):
                return constant(kind.value[index.known])
        if flow.in_library and index.kind is kinds.INT and kind.tag in ("list", "tuple"):
            return unchecked_item(flow, whole, index)
        if flow.in_library and kind is kinds.BYTES:
            return flow.compute(kinds.INT, "byte_at", whole, index)
        return flow.call(operator.getitem, whole, index)

    return flow.each([holder], one)


def _is_a_member(key: object) -> bool:
    """Of an enum, and one that can be looked up with none of the user's code."""
    kind = type(key)
    is_usual = objects.compares_by_identity(kind) or objects.compares_by_value(kind)
    return objects.is_enum(kind) and is_usual


def set_item(flow: Flow, holder: Value, index: Value, value: Value) -> None:
    if not flow.in_library or not isinstance(holder.kind, kinds.List):
        flow.call(operator.setitem, holder, index, value)
        return
    value = flow.stored(value)
    holder.kind.hold(value.kind)
    flow.do("put", holder, index, value)


def delete_item(flow: Flow, holder: Value, index: Value) -> None:
    flow.call(operator.delitem, holder, index)


def sliced(flow: Flow, holder: Value, *bounds: Value) -> Value:
    def one(whole: Value) -> Value:
        known = [bound.known for bound in bounds if bound.is_constant]
        plain = len(known) == len(bounds) and all(isinstance(n, int | None) for n in known)
        if isinstance(whole.kind, kinds.Tuple) and plain and known[2] != 0:
            return values.tuple_of(*items_of(flow, whole)[slice(*known)])
        return flow.call(registry.slice_of, whole, *bounds)

    return flow.each([holder], one)


def unpack(flow: Flow, whole: Value, count: int, star: int | None) -> list[Value]:
    if isinstance(whole.kind, kinds.Tuple) and star is None and len(whole.kind.items) == count:
        return items_of(flow, whole)
    if whole.is_known and type(whole.known) is list and star is None and len(whole.known) == count:
        return items_of(flow, whole)
    if not overloads.is_iterable(whole):
        type_errors.raise_as_python(flow, registry.unpack, [whole], {})
    if star is None:
        found = flow.call(lists.exactly, whole, constant(count))
        return [unchecked_item(flow, found, constant(i)) for i in range(count)]
    found = flow.call(lists.at_least, whole, constant(count - 1))
    after = count - 1 - star
    rest = sliced(flow, found, constant(star), constant(-after or None), values.NONE)
    ends = [flow.call(operator.getitem, found, constant(i)) for i in range(-after, star)]
    return [*ends[after:], rest, *ends[:after]]
