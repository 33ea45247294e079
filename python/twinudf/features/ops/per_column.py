"""Bases for the operators that treat each column by itself."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from twinudf.features.graph import Columns, Feature, Operator, Step
from twinudf.features.schema import Field
from twinudf.features.sql import Sql
from twinudf.features.work import State, Work

if TYPE_CHECKING:
    from twinudf.features.spark.query import Query


class PerColumn(Work, Operator):
    """An operator that is its own work, once for each column."""

    keeps_groups = True

    def names(self, name: str) -> list[str]:
        return [name]

    def apply(self, columns: Columns) -> Iterable[Feature]:
        for feature in columns.features:
            yield from Step(self, (feature,)).outputs(self.names(feature.name))


class Unchanged(PerColumn):
    """An operator that leaves the values as they are."""

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        return list(inputs)

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        return [inputs[0].text]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        return list(inputs)
