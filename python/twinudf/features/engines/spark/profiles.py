"""The parts of a profile that Spark computes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import numpy as np
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from twinudf.features import sql
from twinudf.features.datatypes import DOUBLE, shaped_like
from twinudf.features.engines.spark import tallies, transform
from twinudf.features.engines.spark.workspace import Workspace
from twinudf.features.fitting.fitted import Fitted
from twinudf.features.fitting.profile import (
    COMMON_VALUES,
    DIGESTS,
    TAIL_BUCKETS,
    Binning,
    Summary,
    tail_of,
)
from twinudf.features.graph.computation import Record
from twinudf.features.graph.nodes import Columns
from twinudf.features.graph.plan import Plan
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table


def count(
    space: Workspace,
    df: DataFrame,
    fitted: Fitted,
    binnings: Sequence[Binning],
    earlier: Sequence[Table | None] = (),
) -> list[Table]:
    """Each one's keys and their counts, in one pass, added to the `earlier` ones."""
    rows, columns = _inputs(space, df, fitted, binnings)
    records = [[Record([binning.in_sql(columns[binning.column])])] for binning in binnings]
    return tallies.take(space, rows, records, earlier or [None] * len(binnings))


def quantiles(
    space: Workspace,
    df: DataFrame,
    fitted: Fitted,
    binnings: Sequence[Binning],
    shares: Sequence[float],
) -> list[Sequence[float]]:
    """Of each one's finite values, in one pass."""
    rows, columns = _inputs(space, df, fitted, binnings)
    values = [binning.values_in_sql(columns[binning.column]) for binning in binnings]
    stacked = tallies.stack(
        rows,
        [
            {"place": Sql(f"{place}D", DOUBLE)}
            | {"value": Sql(sql.each(x, sql.finite), shaped_like(x.type, DOUBLE))}
            for place, x in enumerate(values)
        ],
    )
    listed = ", ".join(f"{share}D" for share in shares)
    grouped = stacked.groupBy("place").agg(F.expr(f"percentile_approx(value, array({listed}))"))
    found = {int(row[0]): row[1] for row in grouped.collect()}
    return [found.get(place) or [] for place in range(len(values))]


def _inputs(
    space: Workspace, df: DataFrame, fitted: Fitted, binnings: Sequence[Binning]
) -> tuple[DataFrame, dict[str, Sql]]:
    names = [binning.column for binning in binnings]
    query, columns, _ = transform.run(space, Plan(Columns.of(names).features), fitted, df)
    return query.df, {name: columns[None, name] for name in names}


def count_by_digest(space: Workspace, tally: Table, earlier: Sequence[Table]) -> Table:
    """The counts of `tally` by digest, added to those of `earlier`."""
    df = space.read(tally).withColumn("k0", digest(tally))
    df = reduce(lambda a, b: a.unionByName(b), map(space.read, earlier), df)
    return space.write(df.groupBy("k0").agg(F.sum("count").alias("count")))


def with_digests(space: Workspace, tally: Table, wanted: Sequence[int]) -> Table:
    """The rows of `tally` whose keys have these digests."""
    return space.write(space.read(tally).where(digest(tally).isin(list(wanted))))


def summarize(space: Workspace, counts: Table) -> Summary:
    """Of categories that are too many for the driver."""
    df, tail = space.read(counts), np.zeros(TAIL_BUCKETS, np.int64)
    top = df.where("k0 IS NOT NULL").orderBy(F.desc("count"), "k0").limit(COMMON_VALUES)
    common, total, once = space.write(top).read(), 0, 0
    sums = F.sum("count"), F.count_if(F.col("count") == 1)
    for bucket, size, singles in df.groupBy(tail_bucket(counts)).agg(*sums).collect():
        total += size
        if bucket is not None:
            tail[bucket], once = size, once + singles
    present = int(tail.sum())
    tail -= tail_of(common["k0"].combine_chunks(), common["count"].to_numpy())
    return Summary(Table.of(common), tail.tolist(), total - present, present, once)


def digest(tally: Table) -> Column:
    """The twin of `digests`."""
    return _bucket(tally, DIGESTS)


def tail_bucket(tally: Table) -> Column:
    """The twin of `tail_of`'s buckets, with NULL for NULL."""
    return _bucket(tally, TAIL_BUCKETS).alias("bucket")


def _bucket(tally: Table, count: int) -> Column:
    return F.expr(f"IF(k0 IS NULL, NULL, {sql.bucket([Sql('k0', tally.types['k0'])], count)})")
