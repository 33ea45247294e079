"""Distinct values, their counts, and a Series that is grouped again by whole numbers."""

from __future__ import annotations

import operator
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays import elementwise
from twinudf.compiler.library.arrays import storage as arrays
from twinudf.compiler.library.arrays.storage import Flags, Floats, Ints, at, length, put
from twinudf.compiler.library.groups import ordering, reductions, selecting, storage
from twinudf.compiler.library.groups.storage import (
    ALL,
    Series,
    SeriesGroupBy,
    attribute,
    get,
    index_of,
    is_missing,
    method,
    size,
    values_of,
    workers,
)
from twinudf.compiler.library.registry import inline

_MOST_SEARCHED = 24
"""Up to so many rows, comparing each with those before it beats a hash table."""


def _counts(values: Any) -> dict[Any, int]:
    """Of those that are present, in the order in which they first appear."""
    counts: dict[Any, int] = {}
    for place in range(size(values)):
        x = get(values, place)
        if x is not None and not is_missing(x):
            counts[x] = counts.get(x, 0) + 1
    return counts


def _count_distinct(values: Any) -> int:
    if size(values) > _MOST_SEARCHED:
        return len(_counts(values))
    count = 0
    for place in range(size(values)):
        x = get(values, place)
        count += not is_missing(x) and not any(get(values, other) == x for other in range(place))
    return count


@method("nunique")
def count_distinct(s: Series, /, dropna: bool = True) -> int:
    return _count_distinct(values_of(s)) + (not dropna and selecting.has_missing(s))


@attribute("is_unique")
def is_unique(s: Series, /) -> bool:
    return count_distinct(s, False) == size(values_of(s))


def _first_places(values: Any) -> Any:
    made, used, seen, has_missing = arrays.new(Ints, size(values)), 0, set(), False
    for place in range(size(values)):
        x = get(values, place)
        put(made, used, place)
        if x is None or is_missing(x):
            used, has_missing = used + (not has_missing), True
        elif x not in seen:
            seen.add(x)
            used += 1
    return storage.first_of(made, used)


@method("unique")
def distinct(s: Series, /) -> Any:
    return selecting.as_array(storage.gathered(values_of(s), _first_places(values_of(s))))


@method("drop_duplicates")
def without_repeats(s: Series, /) -> Any:
    return selecting.taken(s, _first_places(values_of(s)))


@inline
def _check_one_zero(values: Any) -> None:
    if isinstance(values, Floats):
        for place in range(length(values)):
            elementwise.check_zeros(0.0, at(values, place))


@method("mode")
def modes(s: Series, /) -> Any:
    _check_one_zero(values_of(s))
    counts = _counts(values_of(s))
    most = max(counts.values(), default=0)
    best = sorted(x for x, count in counts.items() if count == most)
    return storage.numbered(storage.like(values_of(s), best))


@inline
def _by_label(labels: Any, values: Any) -> Any:
    return p.record(Series, values, storage.new_index(labels, 0, ALL, size(values)))


@method("value_counts")
def value_counts(s: Series, /, normalize: bool = False, *, ascending: bool = False) -> Any:
    """Only pandas 3 sorts them in a stable way."""
    if not p.is_known(normalize):
        return p.refuse("a `normalize` that is not a constant", "Write it in the call.")
    _check_one_zero(values_of(s))
    counts = _counts(values_of(s))
    found = _by_label(
        storage.like(values_of(s), list(counts)), arrays.of_list(list(counts.values()), Ints, False)
    )
    kind = "stable" if workers().is_pandas_3 else "quicksort"
    ordered = ordering.sort_values(found, ascending=ascending, kind=kind)
    return ordered / reductions.present_in(values_of(s)) if normalize else ordered


@method("groupby")
def grouped(s: Series, by: Series, /) -> Any:
    if not isinstance(values_of(by), Ints):
        return p.refuse("groupby on anything but int64", "Write it with a dict and a loop.")
    storage.check_aligned(index_of(s), index_of(by))
    return p.record(SeriesGroupBy, s, values_of(by))


def _totals(term: Any, values: Any, keys: Any) -> tuple[Any, Any, Any]:
    """The keys in order, the total of each, and each row's running total."""
    totals: dict[int, int] = {}
    running = arrays.new(Ints, length(keys))
    for place in range(length(keys)):
        total = operator.add(totals.get(at(keys, place), 0), term(get(values, place)))
        totals[at(keys, place)] = total
        put(running, place, total)
    labels = sorted(totals)
    sums = [totals[key] for key in labels]
    return arrays.of_list(labels, Ints, False), arrays.of_list(sums, Ints, False), running


def _one(_: Any) -> int:
    return 1


def _one_if_present(x: Any) -> int:
    return int(not is_missing(x))


@inline
def _totals_of(term: Any, groups: Any) -> Any:
    values = values_of(p.part(groups, 0))
    if term is int and not isinstance(values, (Ints, Flags)):
        return p.refuse("a sum by group of anything but int64 or bools", "Write it with a loop.")
    return _totals(term, values, p.part(groups, 1))


def _total_by_group(name: str, term: Any) -> None:
    @method(name, of="SeriesGroupBy")
    def total(groups: SeriesGroupBy, /) -> Any:
        labels, sums, _ = _totals_of(term, groups)
        return _by_label(labels, sums)


_total_by_group("size", _one)
_total_by_group("count", _one_if_present)
_total_by_group("sum", int)


@method("cumsum", of="SeriesGroupBy")
def running_totals(groups: SeriesGroupBy, /) -> Any:
    return storage.with_values(p.part(groups, 0), _totals_of(int, groups)[2])


@method("cumcount", of="SeriesGroupBy")
def running_counts(groups: SeriesGroupBy, /) -> Any:
    return storage.with_values(p.part(groups, 0), _totals_of(_one, groups)[2] - 1)
