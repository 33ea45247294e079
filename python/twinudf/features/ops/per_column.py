"""Bases for the operators that treat each column by itself."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import pyarrow as pa

from twinudf.features.graph.computation import Computation, State
from twinudf.features.graph.nodes import Columns, Feature, Operator, Step
from twinudf.features.graph.protocols import Query
from twinudf.features.schema import Field
from twinudf.features.sql import Sql


class PerColumn(Computation, Operator):
    """An operator that is its own computation, once for each column."""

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
