"""Makes and reads the objects of the library's classes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from twinudf.compiler.lower import kinds, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value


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
