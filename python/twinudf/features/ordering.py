"""What needs a tally in order: vocabularies and medians. Executors sort a large one.

`space` is None when the workflow is fitted in memory.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays
from twinudf.features.storage.tables import Table

if TYPE_CHECKING:
    from twinudf.features.spark.workspace import Workspace


def grow_vocabulary(
    space: Workspace | None,
    counts: Table,
    before: Table | None,
    *,
    least_count: int,
    next_id: int,
    room: int,
) -> tuple[Table, int]:
    """`before` and up to `room` new keys, by count and then by value; and how many are new."""
    if space and not space.are_small(counts, before):
        from twinudf.features.spark import ordering

        counts = ordering.new_keys(space, counts, before, least_count)
        if not space.are_small(counts, before):
            return ordering.append_keys(space, counts, before, next_id, room)
    return _grow_in_memory(counts, before, least_count, next_id, room)


def _grow_in_memory(
    counts: Table, before: Table | None, least_count: int, next_id: int, room: int
) -> tuple[Table, int]:
    rows = counts.read()
    rows = rows.filter(pc.greater_equal(rows["count"], least_count))
    keys = [rows[key].combine_chunks() for key in counts.keys]
    known = np.all([arrays.nulls(key) for key in keys], axis=0)
    if before:
        known |= ~arrays.nulls(before.lookup(keys, ["id"], nulls_match=True)[0])
    rows = rows.filter(~known)
    # A NULL part of a combination goes first.
    order = {"count": pc.negate(rows["count"])}
    for key in counts.keys:
        order |= {f"has_{key}": rows[key].is_valid(), key: rows[key]}
    picks = pc.sort_indices(pa.table(order), [(name, "ascending") for name in order])[:room]
    added = rows.select(counts.keys).take(picks)
    added = added.append_column("id", pa.array(np.arange(next_id, next_id + len(added))))
    return Table.of(pa.concat_tables([before.arrow(), added]) if before else added), len(added)


def median(space: Workspace | None, counts: Table) -> float | None:
    if space and not space.is_small(counts):
        from twinudf.features.spark import ordering

        middle = ordering.values_at(space, counts, _middle_ranks)
    else:
        rows = counts.read().drop_null().sort_by("k0")
        totals = rows["count"].to_numpy().cumsum()
        places = totals.searchsorted(_middle_ranks(totals[-1])) if len(rows) else []
        middle = [rows["k0"][int(place)].as_py() for place in places]
    return min(middle) / 2 + max(middle) / 2 if middle else None


def _middle_ranks(total: int) -> tuple[int, int]:
    return (total + 1) // 2, total // 2 + 1
