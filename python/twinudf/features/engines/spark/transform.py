"""Turns a workflow's steps into one Spark query."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from twinudf.features import sql
from twinudf.features.datatypes import LONG, Type, element, is_list, sql_name
from twinudf.features.engines.spark import folds as fold_columns
from twinudf.features.engines.spark.query import SparkQuery
from twinudf.features.engines.spark.workspace import Workspace
from twinudf.features.fitting import folds
from twinudf.features.fitting.fitted import Fitted
from twinudf.features.graph.nodes import Slot
from twinudf.features.graph.plan import Plan, conform, named
from twinudf.features.inputs import frames
from twinudf.features.schema import METADATA_KEY, Encoding, Field, Schema
from twinudf.features.sql import Sql


def transform(
    space: Workspace, plan: Plan, fitted: Fitted, df: DataFrame, *, training: bool | None
) -> DataFrame:
    steps = folds.out_of_fold(plan, df.columns, training)
    identify = None
    if steps:
        identify = partial(
            fold_columns.identify, folds.required(fitted.folds), steps, bool(training)
        )
    query, values, fields = run(space, plan, fitted.out_of_fold_in(steps), df, identify)
    return query.df.select(
        [
            F.col(values[feature.slot].text).alias(field.name, metadata=_metadata(field))
            for feature, field in zip(plan.outputs, fields, strict=True)
        ]
    )


def _metadata(field: Field) -> dict[str, Any]:
    """Spark keeps it in the Parquet files that it writes."""
    known = {"tags": sorted(field.tags), "cardinality": field.cardinality}
    return {METADATA_KEY: {key: value for key, value in known.items() if value}}


def types_to_read(df: DataFrame, names: Sequence[str], fitted: Fitted) -> dict[str, Type]:
    given = frames.types_of(df, names)
    return {name: conform(name, kind, fitted.types) for name, kind in given.items()}


def run(
    space: Workspace,
    plan: Plan,
    fitted: Fitted,
    df: DataFrame,
    identify: Callable[[SparkQuery, DataFrame], None] | None = None,
) -> tuple[SparkQuery, dict[Slot, Sql], list[Field]]:
    """The query, the column of each of the plan's outputs, and their fields.

    `identify` gives the rows their identities, if a step is to be out of fold.
    """
    fitted = fitted.with_context(plan)
    types = types_to_read(df, plan.inputs, fitted)
    fields = plan.fields(types, fitted.states)
    given = frames.types_of(df, plan.inputs)
    rows, ours = frames.numbered(df)
    if casts := [name for name in types if types[name] != given[name]]:
        rows = rows.withColumns(
            {ours[name]: F.col(ours[name]).cast(frames.spark_type(types[name])) for name in casts}
        )
    query = SparkQuery(space, rows)
    if any(step.computation.needs_position for step in plan.steps):
        query.position = "position"
        query.df = query.df.withColumn(query.position, F.monotonically_increasing_id())
    if identify:
        identify(query, df)

    last_use = {
        feature.slot: turn
        for turn, wave in enumerate(plan.waves)
        for step in wave
        for feature in step.inputs
    } | {feature.slot: len(plan.waves) for feature in plan.outputs}
    texts: dict[Slot, str] = {(None, name): ours[name] for name in plan.inputs}

    def column(slot: Slot) -> Sql:
        return Sql(texts[slot], fields[slot].type)

    # A projection for each wave keeps an expression from being copied into all that use it.
    for turn, wave in enumerate([[], *plan.waves], -1):
        conditions = []
        with query.functions:
            for step in wave:
                inputs = [column(feature.slot) for feature in step.inputs]
                outputs = step.computation.in_sql(query, inputs, fitted.states.get(step, {}))
                if step.computation.drops_rows:
                    conditions += outputs
                else:
                    texts |= {(step, index): text for index, text in enumerate(outputs)}
            live = [slot for slot in texts if last_use.get(slot, -1) > turn]
            names = query.project([texts[slot] for slot in live], conditions)
        texts = dict(zip(live, names, strict=True))
    return query, {slot: column(slot) for slot in texts}, named(plan.outputs, fields)


def inverse_transform(
    space: Workspace, schema: Schema, df: DataFrame, names: Sequence[str]
) -> DataFrame:
    types = frames.types_of(df, names)
    for name, kind in types.items():
        if not pa.types.is_integer(element(kind)):
            raise TypeError(f"The column {name!r} must hold ids, got {sql_name(kind)}.")
    numbered, ours = frames.numbered(df)
    query = SparkQuery(space, numbered)
    columns = dict(zip(numbered.columns, map(F.col, numbered.columns), strict=True))
    for name, kind in types.items():
        encoding, ids = schema[name].encoding, Sql(ours[name], kind)
        assert encoding
        decode = partial(_decode, query, encoding)
        columns[ids.text] = F.expr(query.per_element(ids, decode) if is_list(kind) else decode(ids))
    return query.df.select([c.alias(n) for c, n in zip(columns.values(), df.columns, strict=True)])


def _decode(query: SparkQuery, encoding: Encoding, ids: Sql) -> str:
    vocabulary, parts = encoding
    key = Sql(sql.cast(ids, LONG), LONG)
    *keys, found = query.lookup(vocabulary, [key], [*vocabulary.keys, "id"], on=["id"])
    keys = [sql.cast(key, kind) for key, kind in zip(keys, parts.values(), strict=True)]
    if len(keys) == 1:
        return keys[0]
    members = (
        f"{sql.literal(name, pa.string())}, {k}" for name, k in zip(parts, keys, strict=True)
    )
    return f"IF({found} IS NULL, NULL, named_struct({', '.join(members)}))"
