"""Objects of the library's classes, and values that nest to any depth."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta, timezone, tzinfo

from twinudf.compiler.capture import environment, suggestions, zones
from twinudf.compiler.library.dates import zones as in_library
from twinudf.compiler.lower import choices, containers, copies, kinds, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError

_JSON_SCALARS = (kinds.NONE, kinds.BOOL, kinds.INT, kinds.FLOAT, kinds.STR)
_DATETIME = kinds.Record((kinds.INT, kinds.INT, kinds.BYTES), datetime)


def _dict_of(keys: kinds.Kind, held: kinds.Kind) -> kinds.Record:
    """As library/hashed.py lays it out."""
    return kinds.Record((keys, held, kinds.BYTES, kinds.INT), dict)


_OPENED = kinds.Union(
    (
        *(*_JSON_SCALARS, kinds.BYTES, kinds.ANY_LIST, kinds.ANY_TUPLE),
        *(_dict_of(kinds.ANY_LIST, kinds.ANY_LIST), _DATETIME, kinds.DATE, kinds.SPAN),
    )
)


def new(flow: Flow, python: type, parts: Sequence[Value], note: Hashable = None) -> Value:
    parts = [flow.stored(part) for part in parts]
    notes = frozenset(() if note is None else (note,))
    kind = kinds.Record(tuple(part.kind for part in parts), python, notes)
    return flow.compute(kind, "new_record" if kind.is_mutable else "compose", *parts)


def part(flow: Flow, record: Value, index: int) -> Value:
    record = flow.stored(record)
    assert isinstance(record.kind, kinds.Record)
    name = "part" if record.kind.is_mutable else "field"
    return flow.compute(record.kind.items[index], name, record, attribute=index)


def stored(flow: Flow, value: Value) -> Value:
    """Of a tuple of values or a captured object, a row's own copy."""
    if value.items is not None:
        return containers.new_tuple(flow, list(value.items))
    if type(value.known) is tuple:
        return containers.new_tuple(flow, list(map(constant, value.known)))
    if type(value.known) is list:
        copy = flow.call(list, value)
        assert isinstance(copy.kind, kinds.List)
        copies.mark_list(copy.kind, len(value.known))
        return copy
    if kinds.can_be_chosen(value.known):
        return choices.chosen(flow, value)
    if made_now := _of_captured(flow, value):
        return made_now
    if values.is_iterator(value):
        raise NotCompiledError("an iterator as a value", "Wrap it in list(...).")
    name = "function" if kinds.is_a_function(value.kind) else value.kind.name
    suggestion = suggestions.OF_A_VALUE
    if name == "function":
        suggestion = "Use it where it is chosen, inside each branch, and keep only its result."
    raise NeedsConstantError(f"a {name} as a value", suggestion)


def _of_captured(flow: Flow, value: Value) -> Value | None:
    known = value.known
    if type(known) in (dict, set, frozenset):
        copies.check_keys(len(known))
        with flow.inside(path=(*flow.context.path, id(known))):
            return read_only(flow, flow.call(type(known), value), "captured")
    if type(known) not in environment.RECORDS:
        return None
    if isinstance(known, tzinfo):
        return new(flow, tzinfo, _zone_parts(known))
    if type(known) is time and known.tzinfo:
        raise NotCompiledError("a time with a zone", "Use a datetime.")
    moment = known if type(known) is datetime else datetime.combine(datetime(1970, 1, 1), known)
    wall = (moment.replace(tzinfo=None) - datetime(1970, 1, 1)) // timedelta.resolution
    zone = _zone_parts(known.tzinfo) if type(known) is datetime else []
    return new(flow, type(known), [constant(2 * wall + known.fold), *zone])


def _zone_parts(zone: tzinfo | None) -> list[Value]:
    if zone is None:
        return [constant(in_library.NAIVE), constant(b"")]
    if type(zone) not in environment.RECORDS:
        raise NotCompiledError(f"a time zone of {type(zone).__module__}", "Use zoneinfo.")
    offset = values.counted(zone.utcoffset(None)) if isinstance(zone, timezone) else 0
    return [constant(offset), constant(zones.rules_of(zone))]


def read_only(flow: Flow, table: Value, use: str) -> Value:
    """A dict or a set that has just been filled, as one whose later changes are refused."""
    assert isinstance(table.kind, kinds.Record)
    parts = list(table.kind.items)
    for at, filled in enumerate(parts):
        if isinstance(filled, kinds.List):
            parts[at] = marked = flow.lists.made_at((*flow.origin, use, at))
            marked.hold(filled.read())
            marked.mark(use)
    return flow.simple(values.cast(replace(table.kind, items=tuple(parts)), table))


def erased(flow: Flow, value: Value) -> Value:
    value = flow.stored(value)
    for kind in (*value.kind.members, *kinds.within(value.kind)):
        is_dict = isinstance(kind, kinds.Record) and issubclass(kind.python, dict)
        is_sequence = isinstance(kind, kinds.List | kinds.Tuple)
        if kind not in (*_OPENED.members, kinds.ANY) and not is_dict and not is_sequence:
            raise NotCompiledError(f"a {kind.name} in JSON", "Convert it to a list or a string.")
    return values.cast(kinds.ANY, value)


def opened(flow: Flow, boxed: Value) -> Value:
    return flow.simple(values.cast(_OPENED, boxed))


def as_json(flow: Flow, boxed: Value) -> Value:
    """Its lists and dicts all share one kind, which holds itself."""
    items, keys = (flow.lists.made_at((*flow.origin, name)) for name in ("items", "keys"))
    keys.hold(kinds.STR)
    items.hold(kind := kinds.join_all([*_JSON_SCALARS, items, _dict_of(keys, items)]))
    flow.unit.mixes_types = True
    return flow.simple(values.cast(kind, boxed))
