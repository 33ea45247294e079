"""The steps of a LambdaOp or a Filter that is written in Spark SQL. They run only in Spark."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from twinudf.features import sql
from twinudf.features.datatypes import Type, element, sql_name
from twinudf.features.graph.computation import Computation, State
from twinudf.features.graph.protocols import Query
from twinudf.features.schema import Field
from twinudf.features.sql import Sql
from twinudf.features.udfs.udf import has_timestamps, time_zone


@dataclass(frozen=True)
class SqlText:
    """SQL can call any Java method, so a saved workflow holds it as code and not as a string."""

    text: str


@dataclass(frozen=True)
class Expression(Computation):
    expression: SqlText
    names: Sequence[str]
    """What the expression calls its inputs."""
    result: Type | None

    title = "LambdaOp"
    needs_context = True

    def __post_init__(self) -> None:
        if not isinstance(self.expression, SqlText):
            raise TypeError(f"Expected SqlText, got {type(self.expression).__name__}.")

    @cached_property
    def _analyzed(self) -> dict[tuple[Type, ...], Type]:
        return {}

    def check_runs_in_memory(self) -> None:
        raise TypeError(
            f"{self.title}: the SQL expression {self.expression.text!r} runs only in Spark. Pass a "
            "Spark DataFrame, or write it as a Python function, which also runs in memory."
        )

    def _result(self, kinds: tuple[Type, ...]) -> Type:
        """Spark checks the expression, if it is running."""
        sessions = sys.modules.get("pyspark.sql")
        spark = sessions and sessions.SparkSession.getActiveSession()
        if spark and kinds not in self._analyzed:
            from twinudf.features.inputs import expressions

            columns = dict(zip(self.names, kinds, strict=True))
            found = expressions.type_of(spark, self.title, self.expression.text, columns)
            if self.drops_rows and found != pa.bool_():
                raise TypeError(f"Filter: its expression must be BOOLEAN, got {sql_name(found)}.")
            self._analyzed[kinds] = found
        if self.result is None and kinds not in self._analyzed:
            self.check_runs_in_memory()
        return self._analyzed[kinds] if self.result is None else self.result

    def with_inferred_options(self, inputs: Sequence[Field]) -> Computation:
        return replace(self, result=self._result(tuple(x.type for x in inputs)))

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        return [inputs[0].computed(self._result(tuple(x.type for x in inputs)))]

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        kinds, zone = tuple(x.type for x in inputs), state["zone"]
        result = self._result(kinds)
        is_moved = zone not in (None, query.zone) and has_timestamps([*kinds, result])
        if is_moved and not query.is_in_zone(time_zone(zone)):
            raise ValueError(
                f"{self.title}: {self.expression.text!r} was fitted in the time zone {zone}, and "
                f"this session has {query.zone}. Set spark.sql.session.timeZone to {zone}."
            )
        columns = {name: _without_nan(x) for name, x in zip(self.names, inputs, strict=True)}
        return [_without_nan(Sql(query.expression(self.expression.text, columns, result), result))]


def _without_nan(x: Sql) -> str:
    return sql.each(x, sql.present) if pa.types.is_floating(element(x.type)) else x.text


@dataclass(frozen=True)
class Condition(Expression):
    title = "Filter"
    drops_rows = True
