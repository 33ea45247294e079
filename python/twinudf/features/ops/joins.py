"""JoinExternal: columns from another table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from twinudf.features import arrays, sql
from twinudf.features.datatypes import key_type, sql_name
from twinudf.features.graph.computation import Computation, State
from twinudf.features.graph.nodes import Columns, Operator, Selection, Step
from twinudf.features.graph.protocols import Query
from twinudf.features.inputs.tables import keyed_table, names_of
from twinudf.features.ops import options
from twinudf.features.ops.filters import Dropna, filtered
from twinudf.features.schema import Field
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table


class JoinExternal(Operator):
    """Adds the `columns_ext` (by default all) of `df_ext`, whose `on_ext` equal our `on`.

    `df_ext` is a Spark DataFrame, or a table in memory, with one row for each key.
    `drop_duplicates_ext` first drops rows that repeat. `how` is "left", or "inner" to drop the
    rows with no match. A NULL key matches nothing. The table is saved with the workflow.
    """

    def __init__(
        self,
        df_ext: Any,
        on: Selection,
        how: str = "left",
        *,
        on_ext: str | Sequence[str] | None = None,
        columns_ext: str | Sequence[str] | None = None,
        drop_duplicates_ext: bool = False,
    ) -> None:
        self._on = on
        self._how = options.choice("JoinExternal: how", how, ("left", "inner"))
        ours = Columns.of(on).names
        keys = ours if on_ext is None else options.listed(on_ext)
        if not keys or len(keys) != len(ours):
            raise ValueError("JoinExternal: on and on_ext must name as many columns, and some.")
        wanted = names_of(df_ext) if columns_ext is None else options.listed(columns_ext)
        self._names = [name for name in wanted if name not in keys]
        self._table = keyed_table(
            df_ext, keys, self._names, "JoinExternal's table", distinct=drop_duplicates_ext
        )

    def apply(self, columns: Columns) -> Columns:
        step = Step(Lookup(self._table), columns.find(self._on))
        match, *added = step.outputs(["the match", *self._names])
        joined = columns + Columns(tuple((feature,) for feature in added))
        return filtered(Dropna(), [match], joined) if self._how == "inner" else joined


@dataclass(frozen=True)
class Lookup(Computation):
    """Gives the table's first key, which is NULL where nothing matches, and then its values."""

    table: Table

    title = "JoinExternal"
    reads_keys = True

    @property
    def _wanted(self) -> list[str]:
        return ["k0", *(name for name in self.table.types if name not in self.table.keys)]

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        for field, key in zip(inputs, self.table.keys, strict=True):
            self.require_key(field)
            if key_type(field.type) != self.table.types[key]:
                raise TypeError(
                    f"JoinExternal: {field.name!r} is {sql_name(field.type)}, and the table's key "
                    f"is {sql_name(self.table.types[key])}. Cast one of them first."
                )
        return [Field("", self.table.types[name]) for name in self._wanted]

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        return query.lookup(self.table, list(map(sql.key, inputs)), self._wanted)

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        return self.table.lookup(list(map(arrays.key, inputs)), self._wanted)
