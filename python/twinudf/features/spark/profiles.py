"""Takes profiles: one pass for the quantiles of the numbers, and one that counts every column."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise
from multiprocessing.pool import ThreadPool

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from twinudf.features import arrays, sql
from twinudf.features.datatypes import DOUBLE, is_list, shaped_like
from twinudf.features.fitted import Fitted
from twinudf.features.graph import Columns, Feature
from twinudf.features.ops.work import Record
from twinudf.features.plan import Plan
from twinudf.features.profile import (
    CATEGORIES,
    COMMON_VALUES,
    DIGESTS,
    LENGTHS,
    NUMBERS,
    TAIL_BUCKETS,
    Binning,
    ColumnProfile,
    digests,
    kind_of,
    named,
    tail_of,
)
from twinudf.features.spark import tallies, transform
from twinudf.features.spark.workspace import THREADS, Workspace
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table

_SHARES = [0.001, 0.25, 0.75, 0.999, *(n / 50 for n in range(1, 50))]
_FAR_OUT = 3  # Tukey's, in interquartile ranges
_SLACK = 1e-4

_Cuts = tuple[Sequence[float], Sequence[float]]


def take(
    space: Workspace,
    outputs: Sequence[Feature],
    df: DataFrame,
    fitted: Fitted,
    names: Sequence[str],
    before: Mapping[str, ColumnProfile],
) -> dict[str, ColumnProfile]:
    """Adds `df` to the profiles `before`, whose bins stay. A list also gets one of its length."""
    rows, columns = _inputs(space, df, fitted, names)
    binnings = {}
    for name in names:
        binnings[name] = Binning(name, kind_of(name, fitted.types[name], outputs))
        if is_list(fitted.types[name]):
            binnings.setdefault(f"size({name})", Binning(name, LENGTHS))
    cuts: dict[str, _Cuts] = {
        key: (old.edges, old.marks) for key, old in before.items() if old.present
    }
    fresh = {
        key: binning.values_in_sql(columns[binning.column])
        for key, binning in binnings.items()
        if binning.kind in (NUMBERS, LENGTHS) and key not in cuts
    }
    cuts = dict.fromkeys(binnings, ((), ())) | cuts | (_edges(rows, fresh) if fresh else {})
    binned = [replace(binning, edges=cuts[key][0]) for key, binning in binnings.items()]
    olds = [before.get(key) for key in binnings]
    earlier = [old.counts if old and not old.has_digests else None for old in olds]
    tables = _counted(space, rows, columns, binned, earlier)
    parts = zip(binned, (cuts[key][1] for key in binnings), tables, olds, strict=True)
    with ThreadPool(THREADS) as pool:
        return dict(zip(binnings, pool.starmap(partial(_profile, space), parts), strict=True))


def count(
    space: Workspace, df: DataFrame, fitted: Fitted, binnings: Sequence[Binning]
) -> list[Table]:
    """Each one's keys and their counts, in one pass."""
    rows, columns = _inputs(space, df, fitted, [binning.column for binning in binnings])
    return _counted(space, rows, columns, binnings, [None] * len(binnings))


def _inputs(
    space: Workspace, df: DataFrame, fitted: Fitted, names: Sequence[str]
) -> tuple[DataFrame, dict[str, Sql]]:
    plan = Plan(Columns.of(list(names)).features)
    query, columns, _ = transform.run(space, plan, fitted, df)
    return query.df, {name: columns[None, name] for name in names}


def _counted(
    space: Workspace,
    rows: DataFrame,
    columns: Mapping[str, Sql],
    binnings: Sequence[Binning],
    earlier: Sequence[Table | None],
) -> list[Table]:
    records = [[Record([binning.in_sql(columns[binning.column])])] for binning in binnings]
    return tallies.take(space, rows, records, earlier)


def _edges(rows: DataFrame, columns: Mapping[str, Sql]) -> dict[str, _Cuts]:
    stacked = tallies.stack(
        rows,
        [
            {"place": Sql(f"{place}D", DOUBLE)}
            | {"value": Sql(sql.each(x, sql.finite), shaped_like(x.type, DOUBLE))}
            for place, x in enumerate(columns.values())
        ],
    )
    shares = ", ".join(f"{share}D" for share in _SHARES)
    found = stacked.groupBy("place").agg(F.expr(f"percentile_approx(value, array({shares}))"))
    names = list(columns)
    return {names[int(place)]: _fenced(*cuts) for place, cuts in found.collect() if cuts}


def _fenced(low: float, lower: float, upper: float, high: float, *quantiles: float) -> _Cuts:
    """The edges, and their marks.

    The fences also take in all but a thousandth at each end, so that a long tail is no outlier. A
    value that fills several quantiles gets a bin of its own. An edge keeps a little away from its
    mark, so that rounding a common value does not move it to another bin.
    """
    reach = _FAR_OUT * (upper - lower)
    marks = sorted(
        {x + 0.0 for x in (min(low, lower - reach), max(high, upper + reach), *quantiles)}
    )
    closed = {marks[-1], *(a for a, b in pairwise(quantiles) if a == b)}
    gaps = [math.inf, *(b - a for a, b in pairwise(marks)), math.inf]
    cuts: dict[float, float] = {}
    for mark, gap in zip(marks, map(min, pairwise(gaps)), strict=True):
        slack = max(min(_SLACK * abs(mark), gap / 10), math.ulp(mark))
        cuts |= {mark - slack: mark} | ({mark + slack: mark} if mark in closed else {})
    return sorted(cuts), [cuts[edge] for edge in sorted(cuts)]


def _profile(
    space: Workspace,
    binning: Binning,
    marks: Sequence[float],
    tally: Table,
    old: ColumnProfile | None,
) -> ColumnProfile:
    """`tally` has the rows of `old` too, unless that has digests. No rare value is kept."""
    if binning.kind != CATEGORIES:
        return _summed_up(space, binning, marks, tally)
    earlier = [old] if old and old.has_digests else []
    counts = _digested(space, tally, [each.counts for each in earlier])
    profile = _summed_up(space, binning, marks, counts)
    common = profile.common.arrow()
    values = pa.concat_arrays(
        [_values(space, tally, common["k0"].to_pylist()), *(each.names() for each in earlier)]
    )
    names = values.take(arrays.whole(pc.index_in(common["k0"], digests(values))))
    names = named(names, common["count"].to_numpy(), profile.present)
    return replace(profile, common=Table.of(common.append_column("name", names)))


def _digested(space: Workspace, tally: Table, earlier: Sequence[Table]) -> Table:
    """The counts of `tally` by digest, added to those of `earlier`."""
    if all(map(space.is_small, [tally, *earlier])):
        rows = tally.read()
        rows = pa.table({"k0": digests(arrays.whole(rows["k0"])), "count": rows["count"]})
        rows = pa.concat_tables([rows, *(table.read() for table in earlier)])
        sums = rows.group_by("k0").aggregate([("count", "sum")])
        return Table.of(pa.table({"k0": sums["k0"], "count": sums["count_sum"]}))
    df = space.read(tally).withColumn("k0", digest(tally))
    df = reduce(lambda a, b: a.unionByName(b), map(space.read, earlier), df)
    return space.write(df.groupBy("k0").agg(F.sum("count").alias("count")))


def _values(space: Workspace, tally: Table, wanted: Sequence[int]) -> pa.Array:
    """Some of the keys of `tally`, with all those whose digests are wanted."""
    if not space.is_small(tally):
        tally = space.write(space.read(tally).where(digest(tally).isin(list(wanted))))
    return arrays.whole(tally.read()["k0"])


def _summed_up(
    space: Workspace, binning: Binning, marks: Sequence[float], counts: Table
) -> ColumnProfile:
    tail = np.zeros(TAIL_BUCKETS, np.int64)
    if binning.kind != CATEGORIES or space.is_small(counts):
        rows = counts.read()
        common = rows.drop_null().sort_by([("count", "descending"), ("k0", "ascending")])
        sizes = common["count"].to_numpy()
        total, once = pc.sum(rows["count"], min_count=0).as_py(), int((sizes == 1).sum())
        present = int(sizes.sum())
        if binning.kind == CATEGORIES:
            common, rest = common[:COMMON_VALUES], common["k0"][COMMON_VALUES:]
            tail = tail_of(rest.combine_chunks(), sizes[COMMON_VALUES:])
    else:
        df = space.read(counts)
        top = df.where("k0 IS NOT NULL").orderBy(F.desc("count"), "k0").limit(COMMON_VALUES)
        common, total, once = space.write(top).read(), 0, 0
        sums = F.sum("count"), F.count_if(F.col("count") == 1)
        for bucket, size, singles in df.groupBy(tail_bucket(counts)).agg(*sums).collect():
            total += size
            if bucket is not None:
                tail[bucket], once = size, once + singles
        present = int(tail.sum())
        tail -= tail_of(common["k0"].combine_chunks(), common["count"].to_numpy())
    return ColumnProfile(
        **vars(binning),
        marks=marks,
        counts=counts,
        common=Table.of(common),
        tail=tail.tolist(),
        nulls=total - present,
        present=present,
        seen_once=once,
    )


def digest(tally: Table) -> Column:
    """The twin of `digests`."""
    return _bucket(tally, DIGESTS)


def tail_bucket(tally: Table) -> Column:
    """The twin of `tail_of`'s buckets, with NULL for NULL."""
    return _bucket(tally, TAIL_BUCKETS).alias("bucket")


def _bucket(tally: Table, count: int) -> Column:
    return F.expr(f"IF(k0 IS NULL, NULL, {sql.bucket([Sql('k0', tally.types['k0'])], count)})")
