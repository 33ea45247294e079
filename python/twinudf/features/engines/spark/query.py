"""A DataFrame on its way through a workflow."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import tzinfo
from functools import cached_property, partial
from itertools import count
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.types import StructField, StructType

from twinudf.features.datatypes import Type
from twinudf.features.engines.spark import lookups
from twinudf.features.engines.spark.workspace import Workspace
from twinudf.features.inputs import expressions, frames
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table
from twinudf.features.udfs.udf import time_zone
from twinudf.opting_out import internal
from twinudf.spark.udf import CompiledUdf


class _Call(NamedTuple):
    function: Callable[[Sequence[pa.Array]], pa.Array]
    inputs: Sequence[Sql]
    name: str
    type: Type


class _PandasUdf(CompiledUdf):
    def _new_python(self) -> Any:
        return pandas_udf(self.func, self._return_type)  # type: ignore[call-overload]


class SparkQuery:
    """A `protocols.Query`. Its SQL is over the columns of `df`, and is valid until `project`."""

    def __init__(self, space: Workspace, df: DataFrame) -> None:
        self.space, self._df = space, df
        self._udfs: dict[str, Column] = {}
        self.identity: str | None = None
        self.position: str | None = None
        self.kept: list[str] = []
        """Other columns that outlast `project`."""
        self.functions = ExitStack()
        """Close it after `project`, to free the names that `id_function` took."""
        self._numbers = count()
        self._calls: list[_Call] = []

    @property
    def df(self) -> DataFrame:
        """UDFs' columns are added together. An operator for each would overflow a task's stack."""
        if self._udfs:
            self._df, self._udfs = self._df.withColumns(self._udfs), {}
        return self._df

    @df.setter
    def df(self, df: DataFrame) -> None:
        self._df, self._udfs = df, {}

    def new_name(self) -> str:
        return f"c{next(self._numbers)}"

    def project(self, expressions: Sequence[str], where: Sequence[str] = ()) -> list[str]:
        """Keeps only these expressions, and returns their new names."""
        if self._calls:
            self._run_calls()
        for condition in where:
            self.df = self.df.where(condition)
        names = [self.new_name() for _ in expressions]
        aliased = [f"{x} AS {name}" for x, name in zip(expressions, names, strict=True)]
        kept = filter(None, [self.identity, self.position, *self.kept])
        self.df = self.df.selectExpr(*aliased, *kept)
        return names

    def lookup(
        self,
        table: Table,
        keys: Sequence[Sql],
        wanted: Sequence[str],
        *,
        on: Sequence[str] | None = None,
        nulls_match: bool = False,
    ) -> list[str]:
        on = on or table.keys
        prefers_join = lookups.join_is_faster(self.space, table, on)
        if not prefers_join and lookups.can_look_up(self.space, table, on, wanted):
            with lookups.row_function(self.space, table, on, wanted, nulls_match=nulls_match) as f:
                self.df = self.df.selectExpr("*", f"{f(keys)} AS {(row := self.new_name())}")
            return [f"{row}.f{place}" for place in range(len(wanted))]
        names = {name: self.new_name() for name in dict.fromkeys([*on, *wanted])}
        # The hint also keeps Spark from broadcasting a large table of its own accord.
        way = "broadcast" if self.space.is_small(table) else "merge"
        equal = "<=>" if nulls_match else "="
        tests = (f"{key} {equal} {names[name]}" for key, name in zip(keys, on, strict=True))
        other = self.space.read(table, names).hint(way)
        self.df = self.df.join(other, F.expr(" AND ".join(tests)), "left")
        return [names[name] for name in wanted]

    def id_function(self, vocabulary: Table, first: int, unseen: int) -> lookups.IdOf | None:
        keys = vocabulary.keys
        if len(keys) > 1 or not lookups.can_look_up(self.space, vocabulary, keys, []):
            return None
        return self.functions.enter_context(
            lookups.id_function(self.space, vocabulary, first, unseen)
        )

    def per_element(self, x: Sql, build: Callable[[Sql], str]) -> str:
        """Each element becomes a row for a while, and a list's first carries the other columns."""
        others = self.df.columns
        row, place, value, result = (self.new_name() for _ in range(4))
        self.df = self.df.selectExpr("*", f"monotonically_increasing_id() AS {row}").selectExpr(
            "*", f"posexplode_outer({x}) AS ({place}, {value})"
        )
        built = build(Sql(value, x.type.value_type))
        carried = (f"IF({place} > 0, NULL, {name}) AS {name}" for name in others)
        item = f"IF({place} >= 0, struct({place}, {built} AS value), NULL) AS {value}"
        self.df = (
            self.df.selectExpr(row, item, *carried)
            .groupBy(row)
            .agg(
                F.expr(f"sort_array(collect_list({value})).value AS {result}"),
                *(F.expr(f"first({name}, true) AS {name}") for name in others),
            )
        )
        return f"IF({x} IS NULL, NULL, {result})"

    def regroup(self, keys: Sequence[str], aggregates: Sequence[str]) -> list[str]:
        names = [self.new_name() for _ in (*keys, *aggregates)]
        columns = [F.expr(f"{x} AS {n}") for x, n in zip((*keys, *aggregates), names, strict=True)]
        groups = self.df.groupBy(columns[: len(keys)])
        self.df = groups.agg(*columns[len(keys) :]) if aggregates else groups.count()
        if self.identity:
            parts = ", ".join(f"{i}, {name}" for i, name in enumerate(names[: len(keys)]))
            self.df = self.df.selectExpr("*", f"xxhash64({parts}) AS {self.identity}")
        self.position, self.kept = None, []
        return names

    @cached_property
    def zone(self) -> str:
        return str(self.space.spark.conf.get("spark.sql.session.timeZone"))

    def is_in_zone(self, zone: tzinfo) -> bool:
        with suppress(ValueError):
            return time_zone(self.zone) == zone
        return False

    def expression(self, text: str, columns: Mapping[str, str], kind: Type) -> str:
        self.df = expressions.with_column(self.df, name := self.new_name(), text, columns, kind)
        return name

    def udf(
        self,
        function: Callable[..., Any],
        inputs: Sequence[str],
        kind: Type,
        *,
        takes_pandas: bool = False,
    ) -> str:
        """Spark would run a deterministic one on rows that an earlier Filter's function drops, and
        would pass its results to the next one without converting them to their type."""
        made = (_PandasUdf if takes_pandas else CompiledUdf)(
            function, frames.spark_type(kind), arrow=False, strict=False
        )
        if not self._udfs.keys().isdisjoint(re.findall(r"\w+", " ".join(inputs))):
            self._df = self.df
        self._udfs[name := self.new_name()] = made.asNondeterministic()(*map(F.expr, inputs))
        return name

    def call(
        self, function: Callable[[Sequence[pa.Array]], pa.Array], inputs: Sequence[Sql], kind: Type
    ) -> str:
        self._calls.append(_Call(function, inputs, self.new_name(), kind))
        return self._calls[-1].name

    def _run_calls(self) -> None:
        added = [StructField(call.name, frames.spark_type(call.type)) for call in self._calls]
        schema = StructType([*self.df.schema, *added])
        run = internal("features", partial(_with_calls, self._calls))
        self.df, self._calls = self.df.mapInArrow(run, schema), []


def _with_calls(
    calls: Sequence[_Call], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        results = [c.function([batch[x.text].cast(x.type) for x in c.inputs]) for c in calls]
        names = [*batch.schema.names, *(call.name for call in calls)]
        yield pa.record_batch([*batch.columns, *results], names)
