"""LambdaOp, and the step that calls a user's function."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from datetime import tzinfo
from functools import cached_property, partial
from typing import Any

import pyarrow as pa

from twinudf.compute.rows import types
from twinudf.features.datatypes import Type
from twinudf.features.graph.computation import Computation, State
from twinudf.features.graph.nodes import Columns, Feature, Operator, Selection, Step, as_operator
from twinudf.features.graph.protocols import Query
from twinudf.features.ops import options
from twinudf.features.ops.columns import AddMetadata
from twinudf.features.ops.expressions import Expression, SqlText
from twinudf.features.schema import Field
from twinudf.features.sql import Sql
from twinudf.features.udfs import inference, on_arrow, on_pandas, on_values, source
from twinudf.features.udfs.udf import ARROW, KINDS, PANDAS, VALUES, Udf, has_timestamps, time_zone


@dataclass(frozen=True)
class LambdaOp(Operator):
    """Replaces each column with `f(column, *dependency)`. A row's result must not depend on the
    other rows.

    `f` takes one row's values, pandas Series or PyArrow arrays. The first two are compiled. A
    second argument that is read as `table["name"]` holds those columns, as in NVTabular. `f` may
    also be a Spark SQL expression, in which the column is `x` and a dependency has its own name.

    `takes` is "values", "pandas" or "arrow", and `dtype` is the type of the result. To find those
    that are left out, `f` is called on a few made-up rows. A function of values gives NULL for a
    NULL argument that it does not test itself; `skip_nulls` decides that instead. `tags` and
    `properties` are AddMetadata's.
    """

    f: Callable[..., Any] | str
    dependency: Selection | None = ()
    _: KW_ONLY
    dtype: Any = None
    takes: str | None = None
    skip_nulls: bool | None = None
    tags: str | Sequence[str] = ()
    properties: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        if not (callable(self.f) or isinstance(self.f, str)):
            raise TypeError(f"LambdaOp takes a function or a SQL expression, got {self.f!r}.")
        if self.takes is not None:
            options.choice("LambdaOp: takes", self.takes, KINDS)
        if self.dtype is not None:
            options.set_fields(self, dtype=options.data_type("LambdaOp: dtype", self.dtype))

    def apply(self, columns: Columns) -> Columns:
        others = columns.find(() if self.dependency is None else self.dependency)
        steps = ((self._step(x, others, columns), x.name) for x in columns.features)
        result = Columns(tuple(tuple(step.outputs([name])) for step, name in steps))
        if self.tags or self.properties:
            return result >> AddMetadata(self.tags, self.properties)
        return result

    def _step(self, column: Feature, others: tuple[Feature, ...], columns: Columns) -> Step:
        if isinstance(self.f, str):
            if any(other.name.lower() == "x" for other in others):
                raise ValueError("LambdaOp: in SQL, x is the column itself. Rename the dependency.")
            named = {"x": column} | {feature.name: feature for feature in others}
            return Step(Expression(SqlText(self.f), [*named], self.dtype), (*named.values(),))
        table: list[str] = []
        known = {feature.name: feature for feature in (*columns.features, *others)}
        if len(parameters := source.parameters(self.f)) == 2 and parameters[1] not in known:
            reads = source.column_reads(self.f, parameters[1], known)
            table = reads.names if reads.is_all or not reads.names else [*known]
        inputs = (column, *(map(known.__getitem__, table) if table else others))
        if len(parameters) > (2 if table else len(inputs)):
            raise TypeError(
                f"LambdaOp: its function takes {', '.join(parameters)}, and is given only "
                f"{[feature.name for feature in inputs]}. Name the other columns in dependency."
            )
        takes, result = inference.from_hints(self.f)
        result = result if self.dtype is None else self.dtype
        skips = skipped_nulls(self.f, len(inputs), table, self.skip_nulls)
        return Step(Call(self.f, result, self.takes or takes, table, skips), inputs)


as_operator.register(Callable, LambdaOp)  # type: ignore[call-overload]


def skipped_nulls(
    function: Callable[..., Any], count: int, table: Sequence[str], chosen: bool | None
) -> list[bool]:
    """For each of `count` inputs, of which the last are the `table`'s."""
    if chosen is not None:
        return [bool(chosen)] * count
    tested, own = source.tested_for_null(function), count - len(table)
    parameters = [*source.parameters(function), *[""] * count]
    skips = [(name,) not in tested for name in parameters[:own]]
    reads = source.column_reads(function, parameters[own], table) if table else None
    if reads and len(table) == 1 and not reads.names:  # it may be given the column itself
        return [*skips, (parameters[own],) not in tested]
    is_known = bool(reads and reads.is_all)
    return skips + [is_known and (parameters[own], name) not in tested for name in table]


@dataclass(frozen=True)
class Call(Computation):
    """Its fields are those of a `Udf`."""

    function: Callable[..., Any]
    result: Type | None
    takes: str | None
    names: Sequence[str]
    skips_null: Sequence[bool]

    title = "LambdaOp"
    needs_context = True

    @cached_property
    def _inferred(self) -> dict[tuple[Type, ...], Udf]:
        return {}

    def _udf(self, inputs: Sequence[Any], column: str = "") -> Udf:
        """For fields, columns or arrays."""
        kinds = tuple(x.type for x in inputs)
        if kinds not in self._inferred:
            given = self.takes, self.result, self.names, self.skips_null, self.drops_rows
            udf = inference.infer(Udf(self.function, *given), kinds, column)
            if udf.takes == VALUES:
                types.returned(udf.result)  # it refuses a map
            self._inferred[kinds] = udf
        return self._inferred[kinds]

    @cached_property
    def _given(self) -> Callable[..., Any]:
        """The user's own function, of which `function` may be a snapshot."""
        return self.function

    def with_snapshot(self, take: Callable[[Any], Any]) -> Computation:
        if (function := take(self._given)) is self.function:
            return self
        copy = replace(self, function=function)
        options.set_fields(copy, _given=self._given)
        return copy

    def with_inferred_options(self, inputs: Sequence[Field]) -> Computation:
        """A PyArrow function's result follows the width of its inputs, so that stays open."""
        udf = self._udf(inputs)
        result = self.result if udf.takes == ARROW else udf.result
        return replace(self, result=result, takes=udf.takes, names=udf.names)

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        return [inputs[0].computed(self._udf(inputs, inputs[0].name).result)]

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        udf, column = self._udf(inputs), None
        if udf.takes != ARROW:
            zone = _zone(udf, inputs, state)
            if _uses_zone(udf, inputs) and not state["zone"] and not query.is_in_zone(zone):
                raise ValueError(
                    f"{self.title}: {udf.name} works on timestamps, and a workflow that has not "
                    f"been fitted has no time zone. Call fit first, to keep {query.zone}."
                )
            in_sql = on_pandas.in_sql if udf.takes == PANDAS else on_values.in_sql
            column = in_sql(udf, zone, query, inputs)
        return [column or query.call(self._on_arrays(inputs, state), inputs, udf.result)]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        return [self._on_arrays(inputs, state)(inputs)]

    def _on_arrays(self, inputs: Sequence[Any], state: State) -> Callable[[Any], pa.Array]:
        udf = self._udf(inputs)
        if udf.takes == ARROW:
            return partial(on_arrow.evaluate, udf)
        evaluate = on_pandas.evaluate if udf.takes == PANDAS else on_values.evaluate
        return partial(evaluate, udf, _zone(udf, inputs, state))


def _uses_zone(udf: Udf, inputs: Sequence[Any]) -> bool:
    return has_timestamps([udf.result, *(x.type for x in inputs)])


def _zone(udf: Udf, inputs: Sequence[Any], state: State) -> tzinfo:
    """UTC where it does not matter, since Python lacks some of Spark's names for zones."""
    return time_zone(state["zone"] if _uses_zone(udf, inputs) else None)
