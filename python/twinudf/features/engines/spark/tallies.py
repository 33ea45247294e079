"""Takes any number of tallies in one pass. Each row becomes a row for each record, under the
number of its tally, and one aggregation counts them all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import compress
from multiprocessing.pool import ThreadPool

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from twinudf.features import sql
from twinudf.features.datatypes import DOUBLE, LONG, Type, element, is_list
from twinudf.features.engines.spark.workspace import Workspace, writer
from twinudf.features.graph.computation import Record
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Stored, Table
from twinudf.spark import plans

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

    Counting is much cheaper with no moments beside it. A columnar file gives each aggregation only
    its own columns, so there the two kinds are taken apart.
    """
    kinds = [bool(records[0].value) for records in tallies]
    if len(set(kinds)) == 1 or not plans.is_columnar_scan(df):
        return _together(space, df, tallies, earlier)

    def of_kind(kind: bool) -> Iterator[Table]:
        own = [k == kind for k in kinds]
        return iter(_together(space, df, [*compress(tallies, own)], [*compress(earlier, own)]))

    with ThreadPool(2) as pool:
        tables = pool.map(of_kind, (False, True))
    return [next(tables[kind]) for kind in kinds]


def _together(
    space: Workspace,
    df: DataFrame,
    tallies: Sequence[Sequence[Record]],
    earlier: Sequence[Table | None],
) -> list[Table]:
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
    types = {slot: kind for (kind, _), slot in slots.items()}
    types |= {name: kind for name, (kind, *_) in _MEASURES.items()}
    return [
        Table(
            {name: types[slot] for name, slot in layout.items()},
            Stored.found(folder / f"tally={number}", layout),
        )
        for number, layout in enumerate(layouts)
    ]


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
