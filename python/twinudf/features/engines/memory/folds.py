"""Rows' identities in memory. `fitting.folds` explains them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays
from twinudf.features.datatypes import DOUBLE, LONG, Type
from twinudf.features.engines.memory.frames import Inputs
from twinudf.features.engines.memory.tallies import Record, take
from twinudf.features.fitting import fold_samples, folds
from twinudf.features.fitting.fitted import Fitted
from twinudf.features.fitting.folds import DIGEST_RANGE, DIGEST_TALLIES, Digest, Folds, Overlap
from twinudf.features.graph.nodes import Step
from twinudf.features.graph.plan import value_inputs
from twinudf.features.inputs.tables import names_of
from twinudf.features.storage.tables import Table
from twinudf.interop.libraries import library_of


class Identities(NamedTuple):
    """Of the rows that are being fitted."""

    identity: pa.Array | None
    """None if every step with folds follows a Groupby, which gives its own."""
    records: dict[str, list[Record]]
    """For the tallies that `learn` takes."""


class _Hashes(NamedTuple):
    content: pa.Array
    label: pa.Array
    keys: pa.Array
    """Of the keys and the targets."""

    def shares(self) -> list[Any]:
        """What each row adds to the digests of keys and of contents."""
        hashes = self.keys, arrays.xxhash64([self.content, self.label])
        return [x.to_numpy() % DIGEST_RANGE for x in hashes]


def is_hashable(kind: Type) -> bool:
    return "map<" not in str(kind)


def identify_for_fitting(fitted: Fitted, steps: Sequence[Step], data: Any) -> Identities:
    """The repeats' numbers go on from those that are known, or equal labels would share a fold."""
    known, hashes = folds.required(fitted.folds), _hash(fitted, steps, data, is_training=True)
    if not isinstance(hashes, _Hashes):
        return Identities(hashes, {})
    pair = [hashes.content, hashes.label]
    _, places, sizes = np.unique(pair[0].to_numpy(), return_inverse=True, return_counts=True)
    repeats, number = sizes[places] > 1, _row_numbers(pair)
    if known.labels:
        number += known.labels.lookup(pair, ["count"])[0].fill_null(0).to_numpy()
    of_repeats = arrays.xxhash64([*pair, pa.array(number)])
    content, label = (pa.array(x.to_numpy(), mask=~repeats) for x in pair)
    shares = [pa.array(share, DOUBLE) for share in hashes.shares()]
    records = {
        "contents": [Record([content])],
        "labels": [Record([content, label])],
        "by_keys": [Record([hashes.keys], shares[1])],
        **{name: [Record((), x)] for name, x in zip(DIGEST_TALLIES, shares, strict=True)},
    }
    return Identities(pc.if_else(repeats, of_repeats, _of_unique_rows(hashes.content)), records)


def learn(known: Folds, tallies: Mapping[str, Table]) -> Folds:
    has_repeats = len(tallies["contents"].read().drop_null()) > 0
    return known.extended(tallies, _least(tallies["by_keys"]), has_repeats=has_repeats)


def identify(
    fitted: Fitted, steps: Sequence[Step], data: Any, *, is_training: bool
) -> pa.Array | None:
    """The rows' identities, after a check that they are the right rows."""
    known, hashes = (
        folds.required(fitted.folds),
        _hash(fitted, steps, data, is_training=is_training),
    )
    if not isinstance(hashes, _Hashes):
        return hashes
    content, pair, shares = hashes.content, [hashes.content, hashes.label], hashes.shares()
    rows, unique = len(content), _of_unique_rows(content)

    def sample() -> fold_samples.Sample:
        return _least(take([Record([hashes.keys], pa.array(shares[1], DOUBLE))], None))

    digest = Digest(rows, *(int(share.sum()) for share in shares))
    if not (known.contents and known.labels):
        known.are_fitted_rows(digest, None, sample, is_training=is_training)
        return unique
    (size,) = map(arrays.numbers, known.contents.lookup([content], ["count"]))
    (count,) = map(arrays.numbers, known.labels.lookup(pair, ["count"]))
    number, repeats = _row_numbers(pair), ~np.isnan(size)
    matched = int((number <= count).sum())
    overlap = Overlap(
        new_labels=int((repeats & np.isnan(count)).sum()),
        extra=int(repeats.sum()) - matched,
        absent=int(np.nansum(size[_row_numbers([content]) == 1])) - matched,
        label_weight=float(np.nansum(1 / size)),
    )
    if not known.are_fitted_rows(digest, overlap, sample, is_training=is_training):
        return unique
    number = (number - 1) % np.nan_to_num(count, nan=1).astype(np.int64) + 1
    return pc.if_else(np.isnan(count), unique, arrays.xxhash64([*pair, pa.array(number)]))


def _hash(
    fitted: Fitted, steps: Sequence[Step], data: Any, *, is_training: bool
) -> _Hashes | pa.Array | None:
    """The rows' hashes or, where nothing is left to check, their identities."""
    known = folds.required(fitted.folds)
    if grouped := folds.grouped_inputs(steps):
        for name, kind in Inputs(data, grouped, known.types, fitted.zone).types.items():
            known.read_as(name, kind, exactly=True)
    if not (steps := folds.of_input_rows(steps)):
        return None
    hashed, targets = known.columns(names_of(data), is_training=is_training)
    columns = {name: _column(known, data, name, fitted.zone) for name in [*hashed, *targets]}
    rows = len(data[value_inputs(steps[0].inputs)[0]])
    if any(len(column) != rows for column in columns.values()):
        lengths = {name: len(column) for name, column in columns.items()}
        raise ValueError(f"The columns must all have {rows} rows, got {lengths}.")

    def hash_of(names: Sequence[str]) -> pa.Array:
        return arrays.row_hash([columns[n] for n in names if is_hashable(columns[n].type)], rows)

    content = hash_of(hashed)
    if known.by_order:
        order = [x for name in targets for x in (columns[name].is_valid(), columns[name])]
        return arrays.xxhash64([content, pa.array(_row_numbers([content], order), pa.int32())])
    if not targets:
        return _of_unique_rows(content)
    keys = [name for name in columns if name in (*known.keys, *targets)]
    return _Hashes(content, hash_of(targets), hash_of(keys))


def _of_unique_rows(content: pa.Array) -> pa.Array:
    return arrays.xxhash64([content, arrays.constant(1, len(content))])


def _least(by_keys: Table) -> fold_samples.Sample:
    least = by_keys.read().select(["k0", "count", "min"]).sort_by("k0")[: fold_samples.SAMPLE_SIZE]
    return [list(map(int, row.values())) for row in least.to_pylist()]


def _column(known: Folds, data: Any, name: str, zone: str) -> pa.Array:
    try:
        given = Inputs(data, [name], known.types, zone)
        column = pa.concat_arrays([batch[name] for _, batch in given.batches()])
    except (TypeError, ValueError) as error:
        cause = str(error).rstrip(".")
        raise folds.unknown_fold_error(cause[0].lower() + cause[1:]) from error
    known.read_as(name, column.type)
    if not known.by_order:
        return arrays.each(column, partial(_normalized, name in known.keys))
    is_float = pa.types.is_floating(column.type)
    if is_float and column.null_count and library_of(data[name]) == "pandas":
        raise folds.unknown_fold_error(
            "this workflow was fitted in format 1, whose folds tell NaN from NULL, and pandas "
            f"does not in the column {name!r}. Pass a PyArrow table, or fit it again"
        )
    return column


def _normalized(exact: bool, x: pa.Array) -> pa.Array:
    """The same for a number, whatever its type."""
    if pa.types.is_floating(x.type) or pa.types.is_decimal(x.type):
        with np.errstate(over="ignore"):
            return arrays.from_numbers(arrays.numbers(x), pa.float64() if exact else pa.float32())
    return x.cast(LONG) if pa.types.is_integer(x.type) else x


def _row_numbers(groups: Sequence[pa.Array], order: Sequence[pa.Array] = ()) -> Any:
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
