"""Counts new data in the bins of a profile."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from twinudf.features import arrays
from twinudf.features.engines.memory.frames import Inputs
from twinudf.features.fitting.profile import (
    CATEGORIES,
    TAIL_BUCKETS,
    ColumnProfile,
    digests,
    tail_of,
)
from twinudf.features.storage.tables import Table
from twinudf.features.workflow import Workflow
from twinudf.interop.libraries import is_spark_frame

if TYPE_CHECKING:
    from twinudf.features.engines.spark.workspace import Workspace


class Counts(NamedTuple):
    bins: Any
    """One for each bin of numbers, or for each common category and then the tail's buckets."""
    nulls: int
    unseen: int = 0

    @property
    def present(self) -> int:
        return int(self.bins.sum())


def reference(profile: ColumnProfile) -> Counts:
    common = profile.common.arrow()
    sizes = common["count"].to_numpy()
    if profile.kind == CATEGORIES:
        return Counts(np.append(sizes, profile.tail), profile.nulls)
    return Counts(_sums(common["k0"].to_numpy(), sizes, len(profile.edges) + 1), profile.nulls)


def count(workflow: Workflow, data: Any, names: Sequence[str]) -> list[Counts]:
    profiles, fitted = {name: workflow.profile[name] for name in names}, workflow._need_fit()
    if not is_spark_frame(data):
        columns = Inputs(data, [p.column for p in profiles.values()], fitted.types, fitted.zone)
        totals = [_zeros(profile) for profile in profiles.values()]
        for _, batch in columns.batches():
            for place, profile in enumerate(profiles.values()):
                keys, sizes = profile.in_arrow(batch[profile.column]).value_counts().flatten()
                more = _binned(profile, keys, sizes.to_numpy())
                totals[place] = Counts(*(a + b for a, b in zip(totals[place], more, strict=True)))
        return totals
    from twinudf.features.engines.spark import profiles as in_spark_sql
    from twinudf.features.engines.spark.workspace import THREADS

    space = workflow._workspace(data.sparkSession)
    tables = in_spark_sql.count(space, data, fitted, list(profiles.values()))
    with ThreadPool(THREADS) as pool:
        return pool.starmap(
            partial(_bin_in_spark, space), zip(profiles.values(), tables, strict=True)
        )


def _zeros(profile: ColumnProfile) -> Counts:
    return Counts(np.zeros_like(reference(profile).bins), 0)


def _binned(profile: ColumnProfile, keys: pa.Array, sizes: Any) -> Counts:
    is_null = arrays.nulls(keys)
    nulls, keys, sizes = int(sizes[is_null].sum()), keys.drop_null(), sizes[~is_null]
    if profile.kind != CATEGORIES:
        return Counts(_sums(keys.to_numpy(), sizes, len(profile.edges) + 1), nulls)
    keys = digests(keys) if profile.has_digests else keys
    places = profile.common.find([keys])
    rare = places < 0
    common = _sums(places[~rare], sizes[~rare], len(profile.common.arrow()))
    bins = np.append(common, tail_of(keys.filter(rare), sizes[rare]))
    return Counts(bins, nulls, int(sizes[profile.counts.find([keys]) < 0].sum()))


def _bin_in_spark(space: Workspace, profile: ColumnProfile, tally: Table) -> Counts:
    """Executors match a large one, and the driver gets a row for each bin."""
    if profile.kind != CATEGORIES or (space.is_small(tally) and space.is_small(profile.counts)):
        rows = tally.read()
        return _binned(profile, rows["k0"].combine_chunks(), rows["count"].to_numpy())
    from twinudf.features.engines.spark.profiles import digest, tail_bucket

    common = profile.common.arrow()
    places = Table.keyed([common["k0"]], {"place": pa.array(np.arange(len(common)))})
    seen = space.read(profile.counts, {"k0": "k0", "count": "before"}).hint("merge")
    rows = space.read(tally)
    rows = rows.withColumn("k0", digest(tally)) if profile.has_digests else rows
    joined = rows.join(seen, "k0", "left")
    joined = joined.join(space.read(places).hint("broadcast"), "k0", "left")
    kinds = joined.groupBy("place", tail_bucket(profile.counts), joined["before"].isNull())
    bins, nulls, unseen = np.zeros(len(common) + TAIL_BUCKETS, np.int64), 0, 0
    for place, bucket, is_new, size in kinds.sum("count").collect():
        if bucket is None:
            nulls += size
        else:
            bins[len(common) + bucket if place is None else place] += size
            unseen += size * is_new
    return Counts(bins, nulls, unseen)


def _sums(places: Any, sizes: Any, count: int) -> Any:
    return np.bincount(places, sizes, count).astype(np.int64)
