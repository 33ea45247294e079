"""Rows' identities in memory. `features.folds` explains them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays, folds, witnesses
from twinudf.features.datatypes import LONG
from twinudf.features.folds import DIGEST_RANGE, Digest, Folds, Overlap
from twinudf.features.memory.frames import Inputs
from twinudf.features.storage.given import names_of
from twinudf.interop.libraries import library_of


def identities(known: Folds, data: Any, rows: int, zone: str, *, is_training: bool) -> pa.Array:
    hashed, targets = known.columns(names_of(data), is_training=is_training)
    columns = {name: _column(known, data, name, zone) for name in [*hashed, *targets]}
    if any(len(column) != rows for column in columns.values()):
        lengths = {name: len(column) for name, column in columns.items()}
        raise ValueError(f"The columns must all have {rows} rows, got {lengths}.")

    def hash_of(names: Sequence[str]) -> pa.Array:
        values = [columns[name] for name in names if "map<" not in str(columns[name].type)]
        return arrays.row_hash(values, rows)

    content = hash_of(hashed)
    if known.by_order:
        order = [x for name in targets for x in (columns[name].is_valid(), columns[name])]
        return arrays.xxhash64([content, pa.array(_numbers([content], order), pa.int32())])
    alone = arrays.xxhash64([content, arrays.constant(1, rows)])
    if not targets:
        return alone

    pair = [content, hash_of(targets)]
    keys = hash_of([name for name in columns if name in (*known.keys, *targets)])
    shares = [x.to_numpy() % DIGEST_RANGE for x in (keys, arrays.xxhash64(pair))]
    digest = Digest(rows, *(int(share.sum()) for share in shares))
    sample = partial(_sample, keys, pa.array(shares[1]))
    if not (known.contents and known.labels):
        known.are_fitted_rows(digest, None, sample, is_training=is_training)
        return alone
    (size,) = map(arrays.numbers, known.contents.lookup([content], ["count"]))
    (count,) = map(arrays.numbers, known.labels.lookup(pair, ["count"]))
    number, repeats = _numbers(pair), ~np.isnan(size)
    matched = int((number <= count).sum())
    overlap = Overlap(
        novel=int((repeats & np.isnan(count)).sum()),
        surplus=int(repeats.sum()) - matched,
        lacking=int(np.nansum(size[_numbers([content]) == 1])) - matched,
        sway=float(np.nansum(1 / size)),
    )
    if not known.are_fitted_rows(digest, overlap, sample, is_training=is_training):
        return alone
    number = (number - 1) % np.nan_to_num(count, nan=1).astype(np.int64) + 1
    return pc.if_else(np.isnan(count), alone, arrays.xxhash64([*pair, pa.array(number)]))


def _sample(keys: pa.Array, content: pa.Array) -> witnesses.Sample:
    rows = pa.table({"keys": keys, "content": content})
    pairs = rows.group_by("keys").aggregate([("content", "count"), ("content", "min")])
    least = pairs.sort_by("keys").select(["keys", "content_count", "content_min"])
    return [list(row.values()) for row in least[: witnesses.SAMPLE_SIZE].to_pylist()]


def _column(known: Folds, data: Any, name: str, zone: str) -> pa.Array:
    try:
        given = Inputs(data, [name], known.types, zone)
        column = pa.concat_arrays([batch[name] for _, batch in given.batches()])
    except (TypeError, ValueError) as error:
        cause = str(error).rstrip(".")
        raise folds.unknown(cause[0].lower() + cause[1:]) from error
    known.read_as(name, column.type)
    if not known.by_order:
        return arrays.each(column, partial(_plain, name in known.keys))
    is_float = pa.types.is_floating(column.type)
    if is_float and column.null_count and library_of(data[name]) == "pandas":
        raise folds.unknown(
            "this workflow was fitted in format 1, whose folds tell NaN from NULL, and pandas "
            f"does not in the column {name!r}. Pass a PyArrow table, or fit it again"
        )
    return column


def _plain(exact: bool, x: pa.Array) -> pa.Array:
    """The same for a number, whatever its type."""
    if pa.types.is_floating(x.type) or pa.types.is_decimal(x.type):
        with np.errstate(over="ignore"):
            return arrays.from_numbers(arrays.numbers(x), pa.float64() if exact else pa.float32())
    return x.cast(LONG) if pa.types.is_integer(x.type) else x


def _numbers(groups: Sequence[pa.Array], order: Sequence[pa.Array] = ()) -> Any:
    """The twin of row_number. Rows that `order` does not part keep their own order."""
    table = pa.table({str(place): x for place, x in enumerate([*groups, *order])})
    picks = pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()
    places, starts = np.arange(len(picks)), np.zeros(len(picks), bool)
    for group in groups:
        ordered = group.to_numpy()[picks]
        starts[1:] |= ordered[1:] != ordered[:-1]
    numbers = np.empty_like(places)
    numbers[picks] = places - np.maximum.accumulate(places * starts) + 1
    return numbers
