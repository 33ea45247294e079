"""Operators on how large a column is: its number of ids, its lists' lengths and its type."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from twinudf.features import arrays, sql
from twinudf.features.datatypes import (
    DOUBLE,
    INTEGERS,
    LONG,
    Type,
    element,
    integer_range,
    is_list,
    shaped_like,
    sql_name,
)
from twinudf.features.graph.computation import Record, State
from twinudf.features.graph.protocols import Query, Sorter
from twinudf.features.ops import options
from twinudf.features.ops.per_column import PerColumn, Unchanged
from twinudf.features.schema import VALUE_COUNT, Field
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table

_NO_VALUE = Sql(sql.cast("NULL", DOUBLE), DOUBLE)


@dataclass(frozen=True)
class DropLowCardinality(Unchanged):
    """Leaves out of a fitted workflow each categorical column whose largest id is below
    `min_cardinality`, and the outputs that are computed only from such columns.

    Reserved ids count, as in NVTabular. After Categorify, the default drops a constant column.
    """

    min_cardinality: int = 4

    drops_columns = True

    def __post_init__(self) -> None:
        least = options.integer("DropLowCardinality: min_cardinality", self.min_cardinality, 0)
        options.set_fields(self, min_cardinality=least)

    def keeps(self, field: Field) -> bool:
        return field.cardinality is None or field.cardinality > self.min_cardinality


def _value_range(tally: Table) -> State:
    rows = tally.arrow().to_pylist()
    return {"range": [int(rows[0]["min"]), int(rows[0]["max"])] if rows and rows[0]["n"] else None}


@dataclass(frozen=True)
class ValueCount(Unchanged):
    """Gives a column of lists the property "value_count", with the "min" and the "max" of the
    lengths that were fitted. NULL lists do not count, and other columns stay as they are."""

    def records(
        self, query: Query, inputs: Sequence[Sql], fit_inputs: Sequence[Sql]
    ) -> dict[str, list[Record]]:
        (x,) = inputs
        size = Sql(f"IF({x} IS NULL, NULL, {sql.cast(f'size({x})', DOUBLE)})", DOUBLE)
        return {"moments": [Record((), size if is_list(x.type) else _NO_VALUE)]}

    def learn(self, sorter: Sorter, tallies: Mapping[str, Table], before: State) -> State:
        return _value_range(tallies["moments"])

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        (x,) = inputs
        if not state.get("range"):
            return [x]
        lengths = dict(zip(("min", "max"), state["range"], strict=True))
        return [replace(x, properties={**x.properties, VALUE_COUNT: lengths})]


@dataclass(frozen=True)
class ReduceDtypeSize(PerColumn):
    """Gives integers the narrowest type that holds the fitted values and all the column's ids, and
    floats the type `float_dtype`. A later integer that does not fit is an error."""

    float_dtype: Any = "float32"

    needs_context = True

    def __post_init__(self) -> None:
        kind = options.float_type("ReduceDtypeSize: float_dtype", self.float_dtype)
        options.set_fields(self, float_dtype=kind)

    def records(
        self, query: Query, inputs: Sequence[Sql], fit_inputs: Sequence[Sql]
    ) -> dict[str, list[Record]]:
        (x,) = inputs
        values = Sql(sql.each(x, sql.number), shaped_like(x.type, DOUBLE))
        is_integer = pa.types.is_integer(element(x.type))
        return {"moments": [Record((), values if is_integer else _NO_VALUE)]}

    def learn(self, sorter: Sorter, tallies: Mapping[str, Table], before: State) -> State:
        return _value_range(tallies["moments"])

    def _element(self, x: Field, state: State) -> Type:
        kind = element(x.type)
        if pa.types.is_floating(kind):
            return self.float_dtype
        if not pa.types.is_integer(kind) or not (state.get("range") or x.cardinality):
            return kind
        low, high = state.get("range") or (0, 0)
        high = max(high, (x.cardinality or 0) - 1)
        fitting = (t for t in INTEGERS if low in integer_range(t) and high in integer_range(t))
        return next(fitting, LONG)  # a double rounds the largest BIGINT up

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        (x,) = inputs
        return [replace(x, type=shaped_like(x.type, self._element(x, state)))]

    def _overflow(self, state: State) -> str:
        (x,) = state["inputs"]
        return (
            f"ReduceDtypeSize: {x.name!r} has a value outside the range of "
            f"{sql_name(self._element(x, state))}, which held all that was fitted. Clip it first, "
            "or add these rows with partial_fit."
        )

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        (x,) = inputs
        kind = self._element(state["inputs"][0], state)
        if kind == element(x.type):
            return [x.text]
        if not pa.types.is_integer(kind) or kind.bit_width > element(x.type).bit_width:
            return [sql.cast(x, shaped_like(x.type, kind))]
        held = integer_range(kind)
        error = f"raise_error({sql.literal(self._overflow(state), pa.string())})"

        def narrowed(e: Sql) -> str:
            return sql.cast(f"IF({e} < {held[0]} OR {e} > {held[-1]}, {error}, {e})", kind)

        return [sql.each(x, narrowed)]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        kind = self._element(state["inputs"][0], state)
        try:
            return [arrays.each(inputs[0], lambda x: x.cast(kind))]
        except pa.ArrowInvalid:
            raise ValueError(self._overflow(state)) from None
