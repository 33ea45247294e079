"""Tallies of Arrow arrays: the twin of `spark.tallies`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays
from twinudf.features.datatypes import DOUBLE
from twinudf.features.storage.tables import Table

# Each measure's input and aggregate. Arrow subtracts the mean before it squares.
_COUNT: dict[str, Any] = {"count": ([], "count_all")}
_MOMENTS = {
    "n": ("value", "count"),
    "sum": ("value", "sum"),
    "m2": ("value", "variance"),
    "min": ("value", "min"),
    "max": ("value", "max"),
}


class Record(NamedTuple):
    """As `computation.Record`, for one batch of rows. Only a lone key or value may be a list."""

    keys: Sequence[pa.Array] = ()
    value: pa.Array | None = None


def take(records: Sequence[Record], earlier: Table | None) -> Table:
    """The tally of all the `records`, added to the `earlier` one."""
    keys = [f"k{place}" for place in range(len(records[0].keys))]
    has_value = records[0].value is not None
    names = keys + ["value"] * has_value
    columns = ([*record.keys, record.value][: len(names)] for record in records)
    rows = pa.concat_tables(pa.table([*map(arrays.explode_outer, x)], names) for x in columns)
    tally = _aggregate(rows, keys, _COUNT | _MOMENTS if has_value else _COUNT)
    if has_value:
        tally = _with(tally, "m2", pc.multiply(tally["m2"], tally["n"].cast(DOUBLE)))
    return Table.of(_merge(earlier.read(), tally, keys) if earlier else tally)


def _merge(first: pa.Table, second: pa.Table, keys: Sequence[str]) -> pa.Table:
    """As Chan, Golub and LeVeque merge two sets of moments."""
    rows = pa.concat_tables([first.select(second.column_names), second])
    measures = {
        name: (name, name if name in ("min", "max") else "sum")
        for name in rows.column_names[len(keys) :]
    }
    if "m2" not in measures:
        return _aggregate(rows, keys, measures)
    rows = rows.append_column("mean", pc.divide(rows["sum"], rows["n"].cast(DOUBLE)))
    ends = {f"{name} {end}": (name, end) for name in ("mean", "n") for end in ("min", "max")}
    merged = _aggregate(rows, keys, measures | ends)
    low, high, few, many, n, m2 = (
        arrays.numbers(arrays.whole(merged[name])) for name in (*ends, "n", "m2")
    )
    with np.errstate(all="ignore"):
        m2 = m2 + (high - low) ** 2 * few * many / n
    return _with(merged.drop_columns([*ends]), "m2", pa.array(m2, mask=n == 0))


def _aggregate(rows: pa.Table, keys: Sequence[str], measures: dict[str, Any]) -> pa.Table:
    """One thread adds in one order, so that a fit can be repeated to the last digit."""
    grouped = rows.group_by(list(keys), use_threads=False).aggregate(list(measures.values()))
    values = grouped.drop_columns(list(keys)).columns
    table = pa.table([*(grouped[key] for key in keys), *values], [*keys, *measures])
    return table if len(rows) else table[:0]


def _with(table: pa.Table, name: str, column: Any) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, column)
