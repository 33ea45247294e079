"""Operators that hash values into buckets, with Spark's xxhash64."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from twinudf.features import arrays, sql
from twinudf.features.datatypes import shaped_like
from twinudf.features.graph.computation import Computation, State
from twinudf.features.graph.nodes import Columns, Feature, Operator, Step
from twinudf.features.graph.protocols import Query
from twinudf.features.ops import options
from twinudf.features.schema import Field
from twinudf.features.sql import Sql


@dataclass(frozen=True)
class _Hash(Computation, Operator):
    num_buckets: Any

    reads_keys = True

    def __post_init__(self) -> None:
        if not isinstance(self.num_buckets, Mapping):
            count = options.integer(f"{self.title}: num_buckets", self.num_buckets, 1)
            options.set_fields(self, num_buckets=count)

    def _steps(self, groups: Sequence[tuple[Feature, ...]]) -> Iterable[Feature]:
        names = ["_X_".join(feature.name for feature in group) for group in groups]
        counts = options.by_column(f"{self.title}: num_buckets", self.num_buckets, names)
        for group, name, count in zip(groups, names, counts, strict=True):
            yield from Step(type(self)(count), group).outputs([name])

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        for field in inputs:
            self.require_key(field, lists=len(inputs) == 1)
        model = inputs[0] if len(inputs) == 1 else Field("", pa.int32())
        return [model.categorical(shaped_like(model.type, pa.int32()), self.num_buckets)]

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        def bucket(first: Sql) -> str:
            keys = [sql.key(x) for x in (first, *inputs[1:])]
            return sql.cast(sql.bucket(keys, self.num_buckets), pa.int32())

        return [sql.each(inputs[0], bucket)]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        def bucket(first: pa.Array) -> pa.Array:
            keys = [arrays.key(x) for x in (first, *inputs[1:])]
            return pa.array(arrays.bucket(keys, self.num_buckets), pa.int32())

        return [arrays.each(inputs[0], bucket)]


@dataclass(frozen=True)
class HashBucket(_Hash):
    """Each value's or list element's hash modulo `num_buckets`: a number, or a dict by column."""

    def apply(self, columns: Columns) -> Iterable[Feature]:
        return self._steps([(feature,) for feature in columns.features])


@dataclass(frozen=True)
class HashedCross(_Hash):
    """The hash of several columns together modulo `num_buckets`, named `a_X_b`.

    The columns that are in no group make one cross, and each group makes another.
    """

    def apply(self, columns: Columns) -> Iterable[Feature]:
        loose = tuple(group[0] for group in columns.groups if len(group) == 1)
        if len(loose) == 1:
            raise ValueError(f"HashedCross has no column to cross {loose[0].name!r} with.")
        return self._steps([group for group in (loose, *columns.groups) if len(group) > 1])
