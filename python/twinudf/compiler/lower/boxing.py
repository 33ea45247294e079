"""Boxes values whose type the compiler does not follow, so that they can nest to any depth."""

from __future__ import annotations

from datetime import datetime

from twinudf.compiler.lower import kinds, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value
from twinudf.compiler.refusal import NotCompiledError

_JSON_SCALARS = (kinds.NONE, kinds.BOOL, kinds.INT, kinds.FLOAT, kinds.STR)
_DATETIME = kinds.Record((kinds.INT, kinds.INT, kinds.BYTES), datetime)


def _dict_of(keys: kinds.Kind, held: kinds.Kind) -> kinds.Record:
    """As library/hash_tables.py lays it out."""
    return kinds.Record((keys, held, kinds.BYTES, kinds.INT), dict)


_UNBOXED = kinds.Union(
    (
        *(*_JSON_SCALARS, kinds.BYTES, kinds.ANY_LIST, kinds.ANY_TUPLE),
        *(_dict_of(kinds.ANY_LIST, kinds.ANY_LIST), _DATETIME, kinds.DATE, kinds.SPAN),
    )
)


def box(flow: Flow, value: Value) -> Value:
    value = flow.stored(value)
    for kind in (*value.kind.members, *kinds.within(value.kind)):
        is_dict = isinstance(kind, kinds.Record) and issubclass(kind.python, dict)
        is_sequence = isinstance(kind, kinds.List | kinds.Tuple)
        if kind not in (*_UNBOXED.members, kinds.ANY) and not is_dict and not is_sequence:
            raise NotCompiledError(f"a {kind.name} in JSON", "Convert it to a list or a string.")
    return values.cast(kinds.ANY, value)


def unbox(flow: Flow, boxed: Value) -> Value:
    return flow.simple(values.cast(_UNBOXED, boxed))


def as_json(flow: Flow, boxed: Value) -> Value:
    """Its lists and dicts all share one kind, which holds itself."""
    items, keys = (flow.lists.made_at((*flow.origin, name)) for name in ("items", "keys"))
    keys.hold(kinds.STR)
    items.hold(kind := kinds.join_all([*_JSON_SCALARS, items, _dict_of(keys, items)]))
    flow.unit.mixes_types = True
    return flow.simple(values.cast(kind, boxed))
