"""Operators that fill in NULL and NaN."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from twinudf.features import arrays, sql
from twinudf.features.datatypes import (
    DOUBLE,
    Constant,
    Type,
    common_type,
    element,
    scalar,
    shaped_like,
)
from twinudf.features.graph.computation import Record, State
from twinudf.features.graph.protocols import Query, Sorter
from twinudf.features.ops import options
from twinudf.features.ops.per_column import PerColumn
from twinudf.features.schema import Field
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table


class _Fill(PerColumn):
    add_binary_cols: bool
    by_value = True

    def fill_value(self, kind: Type, state: State) -> tuple[Constant | None, Type]:
        """The value that goes in a column of this type, and the type of the result."""
        raise NotImplementedError

    def names(self, name: str) -> list[str]:
        return [name, f"{name}_filled"] if self.add_binary_cols else [name]

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        (x,) = inputs
        kind = shaped_like(x.type, self.fill_value(element(x.type), state)[1])
        filled = x if kind == x.type else replace(x, type=kind, cardinality=None, encoding=None)
        return [filled, Field("", shaped_like(x.type, pa.bool_()))][: 1 + self.add_binary_cols]

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        (x,) = inputs
        value, kind = self.fill_value(element(x.type), state)
        fill = "NULL" if value is None else sql.literal(value, kind)
        filled = sql.each(x, lambda e: f"coalesce({sql.cast(sql.present(e), kind)}, {fill})")
        marks = sql.each(x, lambda e: f"{sql.present(e)} IS NULL")
        return [filled, marks][: 1 + self.add_binary_cols]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        (x,) = inputs
        value, kind = self.fill_value(element(x.type), state)

        def fill(e: pa.Array) -> pa.Array:
            e = arrays.cast(arrays.present(e), kind)
            return e.fill_null(scalar(value, kind)) if e.null_count and value is not None else e

        if not self.add_binary_cols:
            return [arrays.each(x, fill)]
        return [arrays.each(x, fill), arrays.each(x, lambda e: e.is_null(nan_is_null=True))]


@dataclass(frozen=True)
class FillMissing(_Fill):
    """Puts `fill_val` in place of NULL and NaN. `add_binary_cols` adds `<column>_filled`."""

    fill_val: Constant = 0
    add_binary_cols: bool = False

    def __post_init__(self) -> None:
        value = options.constant("FillMissing: fill_val", self.fill_val)
        options.set_fields(self, fill_val=value, add_binary_cols=bool(self.add_binary_cols))

    def fill_value(self, kind: Type, state: State) -> tuple[Constant | None, Type]:
        return self.fill_val, common_type(kind, self.fill_val)

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        self.common_type(inputs[0].name, element(inputs[0].type), [self.fill_val])
        return super().fields(inputs, state)


@dataclass(frozen=True)
class FillMedian(_Fill):
    """Puts the exact median of the finite values in place of NULL and NaN. Integers become
    doubles. `add_binary_cols` adds `<column>_filled`."""

    add_binary_cols: bool = False

    def fill_value(self, kind: Type, state: State) -> tuple[Constant | None, Type]:
        return state.get("median"), kind if kind == pa.float32() else DOUBLE

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        self.require_number(inputs[0])
        return super().fields(inputs, state)

    def records(
        self, query: Query, inputs: Sequence[Sql], fit_inputs: Sequence[Sql]
    ) -> dict[str, list[Record]]:
        (x,) = inputs
        values = sql.each(x, lambda e: f"{sql.finite(e)} + 0D")
        return {"counts": [Record([Sql(values, shaped_like(x.type, DOUBLE))])]}

    def learn(self, sorter: Sorter, tallies: Mapping[str, Table], before: State) -> State:
        return {"median": sorter.median(tallies["counts"])}
