"""Reads a group's arrays as the values that pandas would hold."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from twinudf.compiler.columns import ColumnType
from twinudf.compiler.groups.group import group_of
from twinudf.compiler.ir.types import COLUMN
from twinudf.compiler.library.arrays.storage import Flags, Floats, Indices, Ints
from twinudf.compiler.library.groups import reading
from twinudf.compiler.lower import arguments, kinds, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant, operation
from twinudf.compiler.refusal import NotCompiledError

_ARRAYS = {"double": Floats, "long": Ints, "integer": Indices, "boolean": Flags}
_LISTS = ("string", "date")
_SUGGESTIONS = {
    **dict.fromkeys(("byte", "short"), "Cast it to int outside the function."),
    "float": "Cast it to double outside the function.",
    "decimal": "Pass it as a bigint of its smallest unit, such as cents.",
    **dict.fromkeys(("timestamp", "timestamp_ntz"), "Pass unix_micros of it, or its date."),
}


@dataclass(frozen=True)
class Column:
    flow: Flow
    place: int
    element: ColumnType
    holder: Value
    first: Value
    count: Value

    @property
    def may_turn_float(self) -> bool:
        return self.element.name in ("long", "integer") and not group_of(self.flow).is_arrow

    @property
    def refusal(self) -> NotCompiledError | None:
        name, group = self.element.name, group_of(self.flow)
        if name == "boolean" and group.is_a_frame and not group.is_arrow:
            return NotCompiledError("bools in a window's frame", "Cast them to int outside it.")
        if name in _ARRAYS or name in _LISTS:
            return None
        suggestion = _SUGGESTIONS.get(name, "Pass its parts as columns of their own.")
        return NotCompiledError(f"a group of {name} values", suggestion)

    def has_null(self) -> Value:
        def is_null(source: Value, at: Value) -> Value:
            return self.flow.compute(kinds.BOOL, "is_null", source, at)

        return self.flow.simple(self.flow.call(any, self._each(is_null)))

    def values(self, as_floats: bool) -> Value:
        if refusal := self.refusal:
            raise refusal
        flow, reader = self.flow, arguments.ColumnReader(self.flow, arrow=True, is_shared=False)
        items = self._each(
            lambda source, at: reader.read_value(source, at, self.element, (self.place,))
        )
        with flow.inside(path=("column", self.place)):
            if self.element.name in _LISTS or group_of(flow).is_arrow:
                return flow.call(list, items)
            kind = Floats if as_floats else _ARRAYS[self.element.name]
            return flow.call(reading.array_of, constant(kind), self.count, items)

    def _each(self, read: Callable[[Value, Value], Value]) -> Value:
        def run(consume: Callable[[Value], None]) -> None:
            last = operation(kinds.INT, "+", self.first, self.count)
            source = arguments.child_node(self.holder, 1)
            places = self.flow.call(range, self.first, last)
            self.flow.iterate(places, lambda at: consume(read(source, at)))

        return constant(values.Iterator(run))


def columns_of(flow: Flow, row: Value, given: Sequence[ColumnType]) -> list[Column]:
    """Their items are not read yet."""
    found, node = [], 0
    for place, array in enumerate(given):
        at = operation(kinds.INT, "position", operation(kinds.INT, "row_number"), constant(place))
        holder = flow.compute(COLUMN, "read_array", arguments.child_node(row, node), at)
        first, count = (
            flow.compute(kinds.INT, name, holder, at) for name in ("first_element", "element_count")
        )
        found.append(Column(flow, place, array.children[0], holder, first, count))
        node += len(list(array.nodes()))
    return found
