"""Gives a value that only the compiler knows, such as a captured dict, a form at run time."""

from __future__ import annotations

from datetime import datetime, time, timedelta, timezone, tzinfo

from twinudf.compiler.capture import environment, suggestions, zones
from twinudf.compiler.library.dates import zones as in_library
from twinudf.compiler.lower import choices, containers, copies, kinds, records, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError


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
            return records.read_only(flow, flow.call(type(known), value), "captured")
    if type(known) not in environment.RECORDS:
        return None
    if isinstance(known, tzinfo):
        return records.new(flow, tzinfo, _zone_parts(known))
    if type(known) is time and known.tzinfo:
        raise NotCompiledError("a time with a zone", "Use a datetime.")
    moment = known if type(known) is datetime else datetime.combine(datetime(1970, 1, 1), known)
    wall = (moment.replace(tzinfo=None) - datetime(1970, 1, 1)) // timedelta.resolution
    zone = _zone_parts(known.tzinfo) if type(known) is datetime else []
    return records.new(flow, type(known), [constant(2 * wall + known.fold), *zone])


def _zone_parts(zone: tzinfo | None) -> list[Value]:
    if zone is None:
        return [constant(in_library.NAIVE), constant(b"")]
    if type(zone) not in environment.RECORDS:
        raise NotCompiledError(f"a time zone of {type(zone).__module__}", "Use zoneinfo.")
    offset = values.counted(zone.utcoffset(None)) if isinstance(zone, timezone) else 0
    return [constant(offset), constant(zones.rules_of(zone))]
