"""What a DataFrame does with its columns, whose names must be constants."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from twinudf.compiler.groups.group import class_of
from twinudf.compiler.library.groups import ordering, selecting, storage
from twinudf.compiler.lower import containers, kinds, records, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.intrinsics import handles
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError

_ONLY_IN_PANDAS_2 = (
    "applymap",
    "backfill",
    "bool",
    "first",
    "last",
    "pad",
    "ravel",
    "swapaxes",
    "view",
)


@dataclass
class Reads:
    """Which columns the function reads. The DataFrame that it is given holds only those."""

    refusals: Mapping[str, NotCompiledError]
    """Of the columns whose types do not compile."""
    names: set[str] = field(default_factory=set)


class _Width:
    """The second item of `shape`, which is not known."""


def is_frame(value: Value) -> bool:
    return class_of(value.kind) is storage.DataFrame


def _reads(flow: Flow) -> Reads:
    found: Reads = flow.unit.cache[Reads]
    return found


def _names(frame: Value) -> tuple[str, ...]:
    assert isinstance(frame.kind, kinds.Record)
    columns = frame.kind.items[0]
    assert isinstance(columns, kinds.Tuple)
    return columns.fields or ()


@handles(storage.names_of)
def _(flow: Flow, frame: Value) -> Value:
    return Value(kinds.Static(_names(frame)))


def new(flow: Flow, columns: Mapping[str, Value], index: Value) -> Value:
    held = containers.new_tuple(flow, list(columns.values()), tuple(columns), storage.Columns)
    return records.new(flow, storage.DataFrame, [held, index])


def _columns(flow: Flow, frame: Value) -> dict[str, Value]:
    held = containers.items_of(flow, records.part(flow, frame, 0))
    return dict(zip(_names(frame), held, strict=True))


def _values(flow: Flow, frame: Value, name: str) -> Value:
    _reads(flow).names.add(name)
    if name not in _names(frame):
        missing = NotCompiledError(f"the column {name!r} here", "Check its spelling.")
        raise _reads(flow).refusals.get(name, missing)
    return _columns(flow, frame)[name]


def column(flow: Flow, frame: Value, name: str) -> Value:
    return records.new(flow, storage.Series, [_values(flow, frame, name), _index(flow, frame)])


def _index(flow: Flow, held: Value) -> Value:
    return records.part(flow, held, 1)


def listed(value: Value) -> list[str]:
    """One name, or a list of them."""
    known = value.known if value.is_known else None
    found: list[Any] = known if type(known) is list else [known]
    if not found or not all(type(name) is str for name in found) or len(set(found)) < len(found):
        raise NeedsConstantError("a column whose name is not a constant", "Write the name here.")
    return found


def name_of(value: Value) -> str:
    if value.kind is not kinds.STR:
        raise NotCompiledError(f"a column that is named by a {value.kind.name}", "Use its name.")
    return listed(value)[0]


def attribute(flow: Flow, holder: Value, name: str) -> Value | None:
    """Of a DataFrame or of one of its rows."""
    if (kind := class_of(holder.kind)) not in (storage.DataFrame, storage.DataFrameRow):
        return None
    pandas = sys.modules["pandas"]
    if kind is storage.DataFrame and name == "shape":
        return values.tuple_of(flow.call(len, holder), constant(_Width))
    owner = pandas.DataFrame if kind is storage.DataFrame else pandas.Series
    if hasattr(owner, name) or name in _ONLY_IN_PANDAS_2 or name.startswith("_"):
        return None
    return item(flow, holder, constant(name))


def item(flow: Flow, holder: Value, key: Value) -> Value | None:
    """None leaves it to the library, which chooses rows."""
    if is_frame(holder) and key.kind is kinds.STR:
        return column(flow, holder, name_of(key))
    if is_frame(holder) and kinds.python_type(key.kind) is list:
        chosen = {name: _values(flow, holder, name) for name in listed(key)}
        return new(flow, chosen, _index(flow, holder))
    if class_of(holder.kind) is storage.DataFrameRow and key.kind is kinds.STR:
        return _cell(flow, holder, name_of(key))
    pair = key.items if class_of(holder.kind) is storage.loc else None
    if pair and len(pair) == 2 and is_frame(frame := records.part(flow, holder, 0)):
        s = column(flow, frame, name_of(pair[1]))
        return containers.item(flow, flow.call(selecting.by_label, s), pair[0])
    return None


def _cell(flow: Flow, row: Value, name: str) -> Value:
    """A row is a Series, so its cells keep their types only if one of them is no number."""
    frame, place = records.part(flow, row, 0), records.part(flow, row, 1)
    objects = [n for n, held in _columns(flow, frame).items() if isinstance(held.kind, kinds.List)]
    if not objects:
        suggestion = "Take the column first, as in df['x'].iloc[0]."
        raise NotCompiledError("a row of a DataFrame that has only numbers", suggestion)
    _reads(flow).names.add(objects[0])
    return flow.call(storage.item, _values(flow, frame, name), place)


def with_column(flow: Flow, frame: Value, name: str, value: Value) -> Value:
    if class_of(value.kind) is not storage.Series:
        raise NotCompiledError(f"a column that is a {value.kind.name}", "Keep it in a variable.")
    flow.call(storage.check_aligned, _index(flow, frame), _index(flow, value))
    columns = _columns(flow, frame) | {name: records.part(flow, value, 0)}
    return new(flow, columns, _index(flow, frame))


def _assign(flow: Flow, frame: Value, /, **columns: Value) -> Value:
    for name, value in columns.items():
        given = flow.call_value(value, [frame], {}) if kinds.is_a_function(value.kind) else value
        frame = with_column(flow, frame, name, given)
    return frame


def _dropna(flow: Flow, frame: Value, /, *, subset: Value | None = None) -> Value:
    names = listed(subset) if subset else [*_names(frame), *_reads(flow).refusals]
    places = values.NONE
    for name in names:
        places = flow.call(selecting.present_places, _values(flow, frame, name), places)
    return flow.call(selecting.taken, frame, places) if names else frame


def _sort_values(
    flow: Flow,
    frame: Value,
    /,
    by: Value,
    *,
    ascending: Value = values.TRUE,
    kind: Value | None = None,
    ignore_index: Value = values.FALSE,
) -> Value:
    """By several columns it is stable, whatever the kind."""
    names, count = listed(by), flow.call(len, frame)
    known = ascending.known if ascending.is_known else None
    ways = known if type(known) is list else [known] * len(names)
    if len(ways) != len(names) or {*map(type, ways)} != {bool} or ignore_index.kind != kinds.BOOL:
        raise NeedsConstantError("an order that is not a constant", "Write True or False here.")
    if len(names) == 1:
        options = count, constant(ways[0]), kind or constant("quicksort")
        order = flow.call(ordering.order_of_rows, _values(flow, frame, names[0]), *options)
    else:
        order = flow.call(ordering.all_places, count)
        for name, way in reversed(list(zip(names, ways, strict=True))):
            order = flow.call(ordering.order_by, _values(flow, frame, name), order, constant(way))
    made = flow.call(selecting.taken, frame, order)
    renumbered = {"drop": values.TRUE}
    return flow.choose(
        ignore_index,
        lambda: flow.call_value(constant(selecting.reset_index), [made], renumbered),
        lambda: made,
    )


METHODS: dict[str, Callable[..., Value]] = {
    "assign": _assign,
    "dropna": _dropna,
    "sort_values": _sort_values,
}
