"""Reads a row's arguments from their columns, as the values that a Python worker would pass."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from twinudf.compiler.columns import ColumnType
from twinudf.compiler.ir.types import COLUMN
from twinudf.compiler.library import arithmetic, columns, dicts, pickled_maps, vectors
from twinudf.compiler.library.decimals import columns as decimals
from twinudf.compiler.lower import containers, kinds, records, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant, operation
from twinudf.spark_types import DATETIME_TYPES, INTEGER_BITS

KINDS: dict[str, kinds.Kind] = dict.fromkeys(INTEGER_BITS, kinds.INT) | {
    "boolean": kinds.BOOL,
    "float": kinds.FLOAT,
    "double": kinds.FLOAT,
    "string": kinds.STR,
    "binary": kinds.BYTES,
}
STORED_AS = {"date": "integer", "timestamp": "long", "timestamp_ntz": "long"}

VECTOR = ColumnType(
    "struct",
    (
        ColumnType("byte", nullable=False),
        ColumnType("integer"),
        ColumnType("array", (ColumnType("integer", nullable=False),)),
        ColumnType("array", (ColumnType("double", nullable=False),), nullable=False),
    ),
)
"""VectorUDT's fields: whether it is dense, a sparse one's size and indices, and the values."""


def read_all(
    flow: Flow, holder: Value, given: Sequence[ColumnType], arrow: bool, *, makes_dicts: bool = True
) -> list[Value]:
    """Unless it `makes_dicts`, a map is a list of its pairs, in which a key may repeat."""
    row = operation(kinds.INT, "row_number")
    found, node = [], 0
    for at, column in enumerate(given):
        # Spark passes a repeated column as one object.
        reader = ColumnReader(
            flow, arrow, is_shared=given.count(column) > 1, makes_dicts=makes_dicts
        )
        found.append(reader.field(holder, row, at, node, column, (at,)))
        node += len(list(column.nodes()))
    return found


@dataclass
class ColumnReader:
    flow: Flow
    arrow: bool
    is_shared: bool
    makes_dicts: bool = True

    def field(
        self,
        holder: Value,
        at: Value,
        index: int,
        node: int,
        column: ColumnType,
        place: tuple[int, ...],
    ) -> Value:
        """`place` tells the lists of different fields apart."""
        position = operation(kinds.INT, "position", at, constant(index))
        return self.read_value(child_node(holder, node), position, column, place)

    def read_value(
        self, source: Value, at: Value, column: ColumnType, place: tuple[int, ...]
    ) -> Value:
        flow = self.flow
        if column.name == "void":
            return values.NONE
        is_null = (
            flow.compute(kinds.BOOL, "is_null", source, at) if column.nullable else values.FALSE
        )
        with flow.inside(path=("argument", place)):
            return flow.choose(
                is_null, lambda: None, lambda: self._present(source, at, column, place)
            )

    def _present(
        self, source: Value, at: Value, column: ColumnType, place: tuple[int, ...]
    ) -> Value:
        flow = self.flow
        if column.name == "vector":
            holder = flow.compute(COLUMN, "read_struct", source, at, constant(4))
            parts = enumerate(VECTOR.children[1:], 1)
            return flow.call(
                vectors.of_fields, *(self.field(holder, at, i, 0, c, (*place, i)) for i, c in parts)
            )
        if column.name == "struct":
            holder = flow.compute(COLUMN, "read_struct", source, at, constant(len(column.children)))
            fields, node = [], 1
            for index, child in enumerate(column.children):
                fields.append(self.field(holder, at, index, node, child, (*place, index)))
                node += len(list(child.nodes()))
            return containers.row(flow, column.fields, fields)
        if column.name == "array":
            holder = flow.compute(COLUMN, "read_array", source, at)
            made = self._listed(
                at,
                holder,
                lambda i: self.read_value(
                    child_node(holder, 1), i, column.children[0], (*place, 0)
                ),
            )
            assert isinstance(made.kind, kinds.List)
            made.kind.mark(*["shared"] * self.is_shared)
            return made
        if column.name == "map":
            return self._map(source, at, *column.children[0].children, place=place)
        if column.name == "decimal":
            return self._decimal(source, at, column)
        name = STORED_AS.get(column.name, column.name)
        value = flow.compute(KINDS[name], f"read_{name}", source, at)
        if column.name == "string":
            flow.call(columns.check_text, value)
        elif column.name == "date":
            return flow.call(columns.to_date, value)
        elif column.name in DATETIME_TYPES:
            options = map(constant, (column.name == "timestamp", self.arrow))
            return flow.call(columns.to_datetime, value, *options)
        return value

    def _decimal(self, source: Value, at: Value, column: ColumnType) -> Value:
        flow, scale = self.flow, constant(column.scale)

        def read(name: str) -> Value:
            return flow.compute(kinds.INT, name, source, at, constant(column.precision), scale)

        number = read("read_decimal")
        is_wide = operation(kinds.BOOL, "==", number, constant(arithmetic.LEAST))
        found = flow.choose(
            is_wide if column.is_wide else values.FALSE,
            lambda: flow.call(
                decimals.of_words, read("read_decimal_low"), read("read_decimal_high"), scale
            ),
            lambda: flow.call(decimals.of_unscaled, number, scale),
        )
        return found if self.arrow else flow.call(decimals.as_pickled, found, scale)

    def _listed(self, at: Value, holder: Value, read: Callable[[Value], Value]) -> Value:
        flow = self.flow
        first, count = (
            flow.compute(kinds.INT, name, holder, at) for name in ("first_element", "element_count")
        )
        made = containers.new_list(flow, count)
        places = flow.call(range, first, operation(kinds.INT, "+", first, count))
        flow.iterate(places, lambda place: containers.push(flow, made, read(place)))
        return made

    def _map(self, source: Value, at: Value, *parts: ColumnType, place: tuple[int, ...]) -> Value:
        flow, (key, held) = self.flow, parts
        keys, others = (
            flow.compute(COLUMN, f"read_{name}", source, at) for name in ("keys", "values")
        )

        def pair(index: Value) -> Value:
            first = self.read_value(child_node(keys, 2), index, key, (*place, 0))
            return values.tuple_of(
                first, self.read_value(child_node(others, 3), index, held, (*place, 1))
            )

        pairs = self._listed(at, keys, pair)
        if not self.makes_dicts:
            return pairs
        if not self.arrow:
            pairs = flow.call(pickled_maps.as_argument, pairs, constant(key.name == "long"))
        made = flow.call(dict)
        flow.iterate(pairs, lambda one: flow.call(dicts.put, made, *containers.items_of(flow, one)))
        return records.read_only(flow, made, "shared") if self.is_shared else made


def child_node(holder: Value, node: int) -> Value:
    return operation(COLUMN, "child", holder, constant(node))
