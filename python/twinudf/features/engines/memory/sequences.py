"""Groupby and DifferenceLag on a whole table in memory: the twins of their SQL."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays
from twinudf.features.datatypes import LONG, is_list
from twinudf.features.graph.computation import Computation
from twinudf.features.ops.sequences import Gather, Lag

_ORDERED = ("list", "first", "last")


def run(computation: Computation, inputs: Sequence[pa.Array]) -> list[pa.Array]:
    """The outputs of a computation that needs the other rows of each group."""
    assert isinstance(computation, Gather | Lag)
    inputs = list(map(arrays.present, inputs))
    keys, rest = inputs[: computation.keys], inputs[computation.keys :]
    order, values = (
        rest[: computation.sorts] or [pa.array(np.arange(len(keys[0])))],
        rest[computation.sorts :],
    )
    if isinstance(computation, Lag):
        return _lags(computation, _Groups(keys, [*order, *values]), values[0])
    pairs = list(zip(values, computation.aggregates, strict=True))
    groups = _Groups(keys, [*order, *(x for x, name in pairs if name in _ORDERED)])
    keys = [_without_negative_zero(key.take(groups.order[groups.starts])) for key in keys]
    return [*keys, *(_aggregate(groups, x, name, computation.ascending) for x, name in pairs)]


def identities(computation: Computation, outputs: Sequence[pa.Array]) -> pa.Array:
    """Of a Groupby's rows."""
    assert isinstance(computation, Gather)
    keys = enumerate(outputs[: computation.keys])
    return arrays.xxhash64([x for i, key in keys for x in (arrays.constant(i, len(key)), key)])


class _Groups:
    """Rows sorted by their keys and then by some other columns."""

    def __init__(self, keys: Sequence[pa.Array], within: Sequence[pa.Array]) -> None:
        ranks = np.array([_ranks(x) for x in (*keys, *within)])
        self.order = np.lexsort(ranks[::-1])
        is_first = np.diff(ranks[: len(keys), self.order], prepend=-1).any(axis=0)
        self.starts = np.flatnonzero(is_first)
        self.sizes = np.diff(self.starts, append=len(self.order))
        self.numbers = is_first.cumsum() - 1
        """The group of each row of `order`."""

    def sums(self, values: Any) -> Any:
        return np.add.reduceat(values, self.starts)


def _ranks(x: pa.Array) -> Any:
    """Numbers in the order in which Spark sorts the values. That of NULL is 0."""
    if x.null_count == len(x):
        return np.zeros(len(x), np.int64)
    if is_list(x.type):
        parts = np.split(_ranks(x.flatten()), arrays.lengths(x).cumsum()[:-1])
        lists = [tuple(part) for part in parts]
        ranks = {items: rank for rank, items in enumerate(sorted(set(lists)), 1)}
        return np.where(arrays.nulls(x), 0, [ranks[items] for items in lists])
    encoded = _without_negative_zero(x).dictionary_encode()
    of_values = pa.array(pc.sort_indices(encoded.dictionary).to_numpy().argsort() + 1)
    return of_values.take(encoded.indices).fill_null(0).to_numpy()


def _without_negative_zero(x: pa.Array) -> pa.Array:
    return pc.add(x, pa.scalar(0.0, x.type)) if pa.types.is_floating(x.type) else x


def _aggregate(groups: _Groups, x: pa.Array, name: str, ascending: bool) -> pa.Array:
    x, starts, ends = x.take(groups.order), groups.starts, groups.starts + groups.sizes
    if name == "list":
        if not ascending:
            x = x.take((starts + ends - 1)[groups.numbers] - np.arange(len(x)))
        return pa.ListArray.from_arrays(pa.array(arrays.offsets_of(groups.sizes), pa.int32()), x)
    if name in _ORDERED:
        return x.take(starts if name == "first" else ends - 1)
    counts = groups.sums((~arrays.nulls(x)).astype(np.int64))
    if name == "count":
        return pa.array(counts, LONG)
    if name in ("sum", "mean", "std", "var"):
        return _moment(groups, x, name, counts)

    ranks = _ranks(x)
    by_value = np.lexsort([ranks, groups.numbers])  # with each group's NULLs first
    if name == "nunique":
        is_new = np.diff(ranks[by_value], prepend=0) != 0
        is_new[starts] = ranks[by_value[starts]] != 0
        return pa.array(groups.sums(is_new.astype(np.int64)), LONG)

    def nth(place: Any) -> pa.Array:
        return x.take(by_value[np.minimum(ends - counts + place, ends - 1)])

    if name == "median":
        low, high = (arrays.numbers(nth(place)) for place in ((counts - 1) // 2, counts // 2))
        return arrays.from_numbers(np.where(low == high, low, low / 2 + high / 2))
    return nth(0 if name == "min" else counts - 1)


def _moment(groups: _Groups, x: pa.Array, name: str, counts: Any) -> pa.Array:
    missing, values = arrays.nulls(x), arrays.numbers(x)
    sums = np.where(counts, groups.sums(np.where(missing, 0, values)), np.nan)
    if name == "sum" and (pa.types.is_integer(x.type) or x.type == pa.bool_()):
        exact = groups.sums(x.cast(LONG).fill_null(0).to_numpy())
        if (abs(exact - sums) > 2.0**63).any():
            raise ValueError("Groupby: a sum does not fit in a BIGINT. Cast the column to DOUBLE.")
        return pa.array(exact, LONG, mask=counts == 0)
    if name in ("sum", "mean"):
        return arrays.from_numbers(sums if name == "sum" else sums / counts)
    squares = groups.sums(np.where(missing, 0, values - (sums / counts)[groups.numbers]) ** 2)
    variances = np.where(counts > 1, squares / (counts - 1), np.nan)
    return arrays.from_numbers(variances if name == "var" else np.sqrt(variances))


def _lags(computation: Lag, groups: _Groups, x: pa.Array) -> list[pa.Array]:
    places = groups.order.argsort()  # of each row, in the sorted order
    starts, sizes = (each[groups.numbers[places]] for each in (groups.starts, groups.sizes))
    outputs = []
    for shift in computation.shifts:
        outside = (places - shift < starts) | (places - shift >= starts + sizes)
        other = x.take(pa.array(groups.order[np.where(outside, 0, places - shift)], mask=outside))
        outputs.append(arrays.from_numbers(_difference(x, other), pa.float32()))
    return outputs


def _difference(x: pa.Array, other: pa.Array) -> Any:
    """With NaN for NULL."""
    if pa.types.is_date(x.type):
        x, other = x.view(pa.int32()), other.view(pa.int32())
    if x.type != LONG and not pa.types.is_timestamp(x.type):
        return arrays.numbers(x) - arrays.numbers(other)
    a, b = (each.view(LONG).fill_null(0).to_numpy() for each in (x, other))
    distance = (np.maximum(a, b) - np.minimum(a, b)).view(np.uint64)  # exact, even where it wraps
    distance = distance.astype(np.float32) if x.type == LONG else distance / 1e6
    missing = arrays.nulls(x) | arrays.nulls(other)
    return np.where(missing, np.nan, np.where(a < b, -distance, distance))
