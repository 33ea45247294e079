"""Takes profiles: one pass for the quantiles of the numbers, and one that counts every column."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from multiprocessing.pool import ThreadPool

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays
from twinudf.features.datatypes import is_list
from twinudf.features.fitting.fitted import Fitted
from twinudf.features.fitting.passes import TrainingData
from twinudf.features.fitting.profile import (
    CATEGORIES,
    COMMON_VALUES,
    LENGTHS,
    NUMBERS,
    TAIL_BUCKETS,
    Binning,
    ColumnProfile,
    Summary,
    digests,
    kind_of,
    named,
    tail_of,
)
from twinudf.features.graph.nodes import Feature
from twinudf.features.storage.tables import Table

_SHARES = [0.001, 0.25, 0.75, 0.999, *(n / 50 for n in range(1, 50))]
_TUKEY_FENCE = 3  # in interquartile ranges
_EDGE_MARGIN = 1e-4

_Cuts = tuple[Sequence[float], Sequence[float]]


def take(
    outputs: Sequence[Feature], data: TrainingData, fitted: Fitted, names: Sequence[str]
) -> dict[str, ColumnProfile]:
    """Adds `data` to the profiles so far, whose bins stay. A list also gets one of its length."""
    binnings, before = {}, fitted.profile
    for name in names:
        binnings[name] = Binning(name, kind_of(name, fitted.types[name], outputs))
        if is_list(fitted.types[name]):
            binnings.setdefault(f"size({name})", Binning(name, LENGTHS))
    cuts: dict[str, _Cuts] = {
        key: (old.edges, old.marks) for key, old in before.items() if old.present
    }
    fresh = {k: x for k, x in binnings.items() if x.kind in (NUMBERS, LENGTHS) and k not in cuts}
    quantiles = data.quantiles(fitted, list(fresh.values()), _SHARES) if fresh else []
    cuts |= {key: _bin_edges(*x) for key, x in zip(fresh, quantiles, strict=True) if x}
    cuts = dict.fromkeys(binnings, ((), ())) | cuts
    binned = [replace(binning, edges=cuts[key][0]) for key, binning in binnings.items()]
    olds = [before.get(key) for key in binnings]
    earlier = [old.counts if old and not old.has_digests else None for old in olds]
    tables = data.count_bins(fitted, binned, earlier)
    parts = zip(binned, (cuts[key][1] for key in binnings), tables, olds, strict=True)
    with ThreadPool(data.threads) as pool:
        return dict(zip(binnings, pool.starmap(partial(_profile, data), parts), strict=True))


def _bin_edges(low: float, lower: float, upper: float, high: float, *quantiles: float) -> _Cuts:
    """The edges, and their marks.

    The fences also take in all but a thousandth at each end, so that a long tail is no outlier. A
    value that fills several quantiles gets a bin of its own. An edge keeps a little away from its
    mark, so that rounding a common value does not move it to another bin.
    """
    reach = _TUKEY_FENCE * (upper - lower)
    marks = sorted(
        {x + 0.0 for x in (min(low, lower - reach), max(high, upper + reach), *quantiles)}
    )
    closed = {marks[-1], *(a for a, b in pairwise(quantiles) if a == b)}
    gaps = [math.inf, *(b - a for a, b in pairwise(marks)), math.inf]
    cuts: dict[float, float] = {}
    for mark, gap in zip(marks, map(min, pairwise(gaps)), strict=True):
        margin = max(min(_EDGE_MARGIN * abs(mark), gap / 10), math.ulp(mark))
        cuts |= {mark - margin: mark} | ({mark + margin: mark} if mark in closed else {})
    return sorted(cuts), [cuts[edge] for edge in sorted(cuts)]


def _profile(
    data: TrainingData,
    binning: Binning,
    marks: Sequence[float],
    tally: Table,
    old: ColumnProfile | None,
) -> ColumnProfile:
    """`tally` has the rows of `old` too, unless that has digests. No rare value is kept."""
    of_column = partial(ColumnProfile, **vars(binning), marks=marks)
    if binning.kind != CATEGORIES:
        return of_column(counts=tally, **_summarize(tally, None)._asdict())
    earlier = [old] if old and old.has_digests else []
    counts, summary, tally = data.summarize_categories(tally, [each.counts for each in earlier])
    common = summary.common.arrow()
    values = pa.concat_arrays([arrays.whole(tally.read()["k0"]), *(x.names() for x in earlier)])
    names = values.take(arrays.whole(pc.index_in(common["k0"], digests(values))))
    names = named(names, common["count"].to_numpy(), summary.present)
    summary = summary._replace(common=Table.of(common.append_column("name", names)))
    return of_column(counts=counts, **summary._asdict())


def summarize_categories(tally: Table, earlier: Sequence[Table]) -> tuple[Table, Summary, Table]:
    """`TrainingData.summarize_categories`, for tables that fit in memory."""
    counts = _count_by_digest(tally, earlier)
    return counts, _summarize(counts, COMMON_VALUES), tally


def _count_by_digest(tally: Table, earlier: Sequence[Table]) -> Table:
    rows = tally.read()
    rows = pa.table({"k0": digests(arrays.whole(rows["k0"])), "count": rows["count"]})
    rows = pa.concat_tables([rows, *(table.read() for table in earlier)])
    sums = rows.group_by("k0").aggregate([("count", "sum")])
    return Table.of(pa.table({"k0": sums["k0"], "count": sums["count_sum"]}))


def _summarize(counts: Table, limit: int | None) -> Summary:
    """The keys after the `limit` commonest make up the tail."""
    rows, tail = counts.read(), np.zeros(TAIL_BUCKETS, np.int64)
    common = rows.drop_null().sort_by([("count", "descending"), ("k0", "ascending")])
    sizes = common["count"].to_numpy()
    total, present = pc.sum(rows["count"], min_count=0).as_py(), int(sizes.sum())
    if limit:
        common, rest = common[:limit], common["k0"][limit:]
        tail = tail_of(rest.combine_chunks(), sizes[limit:])
    once = int((sizes == 1).sum())
    return Summary(Table.of(common), tail.tolist(), total - present, present, once)
