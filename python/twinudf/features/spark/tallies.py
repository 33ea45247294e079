"""Takes any number of tallies in one pass.

In general each row becomes a row for each record, under the number of its tally, and one
aggregation counts them all. Tallies of single columns have two faster ways.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain, compress
from multiprocessing.pool import ThreadPool
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from twinudf.features import sql
from twinudf.features.datatypes import DOUBLE, LONG, Type, element, is_list
from twinudf.features.memory.tallies import merge
from twinudf.features.spark import frames
from twinudf.features.spark.workspace import Workspace, writer
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Stored, Table
from twinudf.features.work import Record
from twinudf.spark import plans

_COUNTER = "io.twinudf.catalyst.ValueCounts"
_MOST_CANCELLATION = 1e4  # a variance from a sum of squares loses so many times a double's error
_MEAN = "sum / nullif(n, 0)"

# Each measure's type, how to take it, and how to merge two of it (Chan, Golub and LeVeque).
_MEASURES = {
    "count": (LONG, "count(*)", "sum(count)"),
    "n": (LONG, "count(value)", "sum(n)"),
    "sum": (DOUBLE, "sum(value)", "sum(sum)"),
    "m2": (
        DOUBLE,
        sql.spread("var_pop", "value") + " * count(value)",
        f"sum(m2) + pow(max({_MEAN}) - min({_MEAN}), 2) * min(n) * max(n) / nullif(sum(n), 0)",
    ),
    "min": (DOUBLE, "min(value)", "min(min)"),
    "max": (DOUBLE, "max(value)", "max(max)"),
}


def take(
    space: Workspace,
    df: DataFrame,
    tallies: Sequence[Sequence[Record]],
    earlier: Sequence[Table | None],
) -> list[Table]:
    """Each of the `tallies` over `df`, added to its `earlier` one.

    A columnar file gives each aggregation only its own columns. So there counts and moments are
    taken apart, each in the way that is fastest for it.
    """
    if not plans.is_columnar_scan(df):
        return _grouped(space, df, tallies, earlier)
    kinds = [bool(records[0].value) for records in tallies]
    can_combine = not all(kinds) and not space.uses_gpu and space.has_twins

    def of_kind(has_value: bool) -> Iterator[Table]:
        own = [kind == has_value for kind in kinds]
        chosen, before = [*compress(tallies, own)], [*compress(earlier, own)]
        if not chosen:
            return iter(())
        if has_value and all(len(x) == 1 and _is_one_column(x[0]) for x in chosen):
            return iter(_ungrouped(space, df, chosen, before))
        combine = can_combine and not has_value and all(map(_is_one_column, chain(*chosen)))
        return iter(_grouped(space, df, chosen, before, combine=combine))

    with ThreadPool(2) as pool:
        tables = pool.map(of_kind, (False, True))
    return [next(tables[kind]) for kind in kinds]


def _is_one_column(record: Record) -> bool:
    first, *others = filter(None, [*record.keys, record.value])
    return not others and not is_list(first.type)


def _ungrouped(
    space: Workspace,
    df: DataFrame,
    tallies: Sequence[Sequence[Record]],
    earlier: Sequence[Table | None],
) -> list[Table]:
    """Moments with no keys, side by side in one row."""
    values = df.selectExpr(*(f"{x[0].value} AS v{place}" for place, x in enumerate(tallies)))
    measures = "count({0})", "sum({0})", "var_pop({0}) * count({0})", "min({0})", "max({0})"
    columns = [measure.format(name) for name in values.columns for measure in measures]
    count, *found = values.selectExpr("count(*)", *columns).collect()[0]
    schema = pa.schema((name, kind) for name, (kind, *_) in _MEASURES.items())
    tables, imprecise = [], []
    for place, before in enumerate(earlier):
        own = found[place * len(measures) :][: len(measures)]
        row = dict(zip(_MEASURES, [count, *own], strict=True))
        if row["n"] and row["min"] == row["max"]:
            row["m2"] = 0.0
        elif row["n"] and space.uses_gpu and _may_have_cancelled(row):
            imprecise.append(place)
        rows = pa.Table.from_pylist([row] if count else [], schema)
        tables.append(Table.of(merge(before.read(), rows, []) if before else rows))
    if imprecise:
        again = _grouped(
            space, df, [tallies[i] for i in imprecise], [earlier[i] for i in imprecise]
        )
        for place, table in zip(imprecise, again, strict=True):
            tables[place] = table
    return tables


def _may_have_cancelled(row: dict[str, Any]) -> bool:
    """With no keys, the plugin takes a variance from a sum of squares. See `sql.spread`."""
    squared_mean = (mean := row["sum"] / row["n"]) * mean
    return not squared_mean <= _MOST_CANCELLATION * row["m2"] / row["n"] < math.inf


def _grouped(
    space: Workspace,
    df: DataFrame,
    tallies: Sequence[Sequence[Record]],
    earlier: Sequence[Table | None],
    *,
    combine: bool = False,
) -> list[Table]:
    """With `combine`, each task first counts in Java, and Spark only adds up those counts."""
    slots: dict[tuple[Type, int], str] = {}  # tallies share their key columns
    layouts = [_layout(records[0], slots) for records in tallies]
    rows = [
        {"tally": Sql(str(number), pa.int32())}
        | {layout[f"k{i}"]: key for i, key in enumerate(record.keys)}
        | ({"value": record.value} if record.value else {})
        for number, (records, layout) in enumerate(zip(tallies, layouts, strict=True))
        for record in records
    ]
    keys = ["tally", *slots.values()]
    measures = [name for name in _MEASURES if any(name in layout for layout in layouts)]

    def aggregate(df: DataFrame, way: int) -> DataFrame:
        return df.groupBy(keys).agg(*(F.expr(f"{_MEASURES[m][way]} AS {m}") for m in measures))

    types = {slot: kind for (kind, _), slot in slots.items()}
    if combine:
        counted = aggregate(_partial_counts(space, df, rows, types), 2)
    else:
        counted = aggregate(stack(df, rows), 1)
    before = [
        space.read(table, layout).withColumn("tally", F.lit(number))
        for number, (table, layout) in enumerate(zip(earlier, layouts, strict=True))
        if table
    ]
    if before:
        counted = aggregate(reduce(lambda a, b: a.unionByName(b, True), before, counted), 2)
    folder = space.new_folder()
    writer(counted).partitionBy("tally").parquet(folder.uri)
    types |= {name: kind for name, (kind, *_) in _MEASURES.items()}
    return [
        Table(
            {name: types[slot] for name, slot in layout.items()},
            Stored.found(folder / f"tally={number}", layout),
        )
        for number, layout in enumerate(layouts)
    ]


def _partial_counts(
    space: Workspace, df: DataFrame, rows: Sequence[dict[str, Sql]], slots: dict[str, Type]
) -> DataFrame:
    """As `stack` with a `count`, in far fewer rows. Each of `rows` has a tally and one key."""
    types = {"tally": pa.int32(), **slots, "count": LONG}
    own = [next(name for name in row if name in slots) for row in rows]
    keys = df.selectExpr(*(row[slot].text for row, slot in zip(rows, own, strict=True)))
    counts = space.instance(_COUNTER).partial(
        space.spark._jsparkSession,
        keys._jdf.queryExecution(),
        [int(row["tally"].text) for row in rows],
        [list(types).index(slot) for slot in own],
        frames.spark_schema(types).json(),
    )
    return DataFrame(counts, space.spark)


def _layout(record: Record, slots: dict[tuple[Type, int], str]) -> dict[str, str]:
    """For each column of a tally, the column of the shared table that holds it."""
    used: Counter[Type] = Counter()
    layout = {}
    for position, key in enumerate(record.keys):
        kind = element(key.type)
        layout[f"k{position}"] = slots.setdefault((kind, used[kind]), f"s{len(slots)}")
        used[kind] += 1
    return layout | {name: name for name in (_MEASURES if record.value else ["count"])}


def stack(df: DataFrame, rows: Sequence[dict[str, Sql]]) -> DataFrame:
    """Each of `rows` for each row of `df`, and for each element of a list in it.

    UNPIVOT copies no values, as `explode` would, and several columns at once need its SQL form.
    """
    rows = [{name + "_list" * is_list(x.type): x for name, x in row.items()} for row in rows]
    types = {name: x.type for row in rows for name, x in row.items()}
    filled = [
        [row[name].text if name in row else sql.cast("NULL", kind) for name, kind in types.items()]
        for row in rows
    ]
    texts = dict.fromkeys(text for row in filled for text in row)
    names = {text: f"t{number}" for number, text in enumerate(texts)}
    wide = df.selectExpr(*(f"{text} AS {name}" for text, name in names.items()))
    tuples = ", ".join(f"({', '.join(names[text] for text in row)})" for row in filled)
    columns = ", ".join(types)
    unpivot = f"UNPIVOT INCLUDE NULLS (({columns}) FOR name IN ({tuples}))"
    stacked = df.sparkSession.sql(f"SELECT {columns} FROM {{wide}} {unpivot}", wide=wide)
    for name in filter(lambda name: name.endswith("_list"), types):
        slot = name.removesuffix("_list")
        stacked = stacked.withColumn(name, F.explode_outer(name))
        stacked = stacked.withColumn(slot, F.coalesce(name, *[slot] * (slot in types)))
    return stacked
