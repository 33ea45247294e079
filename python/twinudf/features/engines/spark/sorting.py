"""Sorts tallies that are too large for the driver."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from twinudf.features.engines.spark.workspace import Workspace
from twinudf.features.fitting.sorting import LocalSorter, middle_ranks
from twinudf.features.storage.tables import Table


class SparkSorter(LocalSorter):
    """A `protocols.Sorter` that leaves a large tally to the executors."""

    def __init__(self, space: Workspace) -> None:
        self._space = space

    def grow_vocabulary(
        self, counts: Table, before: Table | None, *, least_count: int, next_id: int, room: int
    ) -> tuple[Table, int]:
        if not self._space.are_small(counts, before):
            counts = _new_keys(self._space, counts, before, least_count)
            if not self._space.are_small(counts, before):
                return _append_keys(self._space, counts, before, next_id, room)
        return super().grow_vocabulary(
            counts, before, least_count=least_count, next_id=next_id, room=room
        )

    def _middle_values(self, counts: Table) -> list[float]:
        if self._space.is_small(counts):
            return super()._middle_values(counts)
        values = self._space.read(counts).where("k0 IS NOT NULL")
        ranked, total = _running_total(self._space, values, [F.asc("k0")], F.col("count"))
        low, high = middle_ranks(total)
        found = ranked.where(f"total >= {low} AND total - count < {high}").select("k0").collect()
        return [row[0] for row in found]


def _new_keys(space: Workspace, counts: Table, before: Table | None, least_count: int) -> Table:
    """The rows of `counts` whose keys may be added to the vocabulary `before`."""
    keys = counts.keys
    some_key = " OR ".join(f"{key} IS NOT NULL" for key in keys)
    new = space.read(counts).where(f"count >= {least_count} AND ({some_key})")
    if before:
        old = space.read(before, {key: f"old_{key}" for key in keys}).hint("merge")
        new = new.join(old, F.expr(" AND ".join(f"{k} <=> old_{k}" for k in keys)), "anti")
    return space.write(new)


def _append_keys(
    space: Workspace, counts: Table, before: Table | None, next_id: int, room: int
) -> tuple[Table, int]:
    """As `grow_vocabulary`, for counts that `_new_keys` gave."""
    order = [F.desc("count"), *map(F.asc_nulls_first, counts.keys)]
    ranked, total = _running_total(space, space.read(counts), order, F.lit(1))
    ids = (F.col("total") + (next_id - 1)).alias("id")
    added = ranked.where(F.col("total") <= room).select(*counts.keys, ids)
    return space.write(space.read(before).union(added) if before else added), min(total, room)


def _running_total(
    space: Workspace, df: DataFrame, order: Sequence[Column], weight: Column
) -> tuple[DataFrame, int]:
    """Adds `total`, the weight up to and with each row, and also returns the weight of them all.

    Each task sums one range. The ranges come from a sample, so they are written down first.
    """
    ranges = df.repartitionByRange(*order).withColumn("part", F.spark_partition_id())
    ranges = space.read(space.write(ranges))
    weights: dict[int, int] = dict(sorted(ranges.groupBy("part").agg(F.sum(weight)).collect()))
    *above, total = accumulate(weights.values(), initial=0)
    starts = pa.table({"part": pa.array(weights, pa.int32()), "above": pa.array(above, pa.int64())})
    so_far = Window.partitionBy("part").orderBy(*order).rowsBetween(Window.unboundedPreceding, 0)
    ranges = ranges.withColumn("within", F.sum(weight).over(so_far))
    ranges = ranges.join(space.read(Table.of(starts)).hint("broadcast"), "part")
    return ranges.withColumn("total", F.col("above") + F.col("within")), total
