"""What needs a tally in order: vocabularies and medians."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays
from twinudf.features.storage.tables import Table


class LocalSorter:
    """A `protocols.Sorter` that reads each tally into this process."""

    def grow_vocabulary(
        self, counts: Table, before: Table | None, *, least_count: int, next_id: int, room: int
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

    def median(self, counts: Table) -> float | None:
        middle = self._middle_values(counts)
        return min(middle) / 2 + max(middle) / 2 if middle else None

    def _middle_values(self, counts: Table) -> list[float]:
        rows = counts.read().drop_null().sort_by("k0")
        totals = rows["count"].to_numpy().cumsum()
        places = totals.searchsorted(middle_ranks(totals[-1])) if len(rows) else []
        return [rows["k0"][int(place)].as_py() for place in places]


def middle_ranks(total: int) -> tuple[int, int]:
    """They count from 1."""
    return (total + 1) // 2, total // 2 + 1
