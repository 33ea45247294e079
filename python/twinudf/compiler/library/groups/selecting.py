"""Reading a Series, and choosing its rows by place, by label and by mask.

A DataFrame's rows are chosen in the same ways, so some of these take either.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays import sequences
from twinudf.compiler.library.arrays import storage as arrays
from twinudf.compiler.library.arrays.storage import (
    Array,
    Flags,
    Floats,
    Ints,
    at,
    length,
    plain,
    put,
)
from twinudf.compiler.library.groups import storage
from twinudf.compiler.library.groups.storage import (
    DataFrame,
    Function,
    Index,
    ObjectArray,
    Series,
    StringMethods,
    attribute,
    count_of,
    get,
    iloc,
    index_of,
    is_missing,
    loc,
    method,
    size,
    values_of,
)
from twinudf.compiler.library.hints import Number, ndarray
from twinudf.compiler.library.registry import inline


def _of_both(register: Any, *names: str) -> Callable[[Function], Function]:
    return lambda function: register(*names, of="DataFrame")(register(*names)(function))


@inline
def _named_as(frame: Any, columns: Any) -> Any:
    return p.as_named_tuple(storage.Columns, columns, storage.names_of(frame))


@inline
def taken(held: Any, places: Any) -> Any:
    index = storage.index_at(index_of(held), places)
    if isinstance(held, Series):
        return p.record(Series, storage.gathered(values_of(held), places), index)
    columns = p.map_tuple(lambda values: storage.gathered(values, places), values_of(held))
    return p.record(DataFrame, _named_as(held, columns), index)


@inline
def _with_index(held: Any, index: Any) -> Any:
    if isinstance(held, Series):
        return p.record(Series, values_of(held), index)
    return p.record(DataFrame, values_of(held), index)


@_of_both(method, "__len__")
def rows_in(held: Series | DataFrame, /) -> int:
    return count_of(index_of(held))


attribute("size")(rows_in)


@_of_both(attribute, "empty")
def is_empty(held: Series | DataFrame, /) -> bool:
    return rows_in(held) == 0


@attribute("shape")
def shape(s: Series, /) -> tuple[int]:
    return (rows_in(s),)


@_of_both(attribute, "index")
def index(held: Series | DataFrame, /) -> Any:
    return index_of(held)


@_of_both(method, "copy")
def copy(held: Series | DataFrame, /) -> Any:
    return held


@_of_both(method, "reset_index")
def reset_index(held: Series | DataFrame, /, *, drop: bool) -> Any:
    if not p.is_known(drop) or not drop:
        return p.refuse("reset_index that keeps the labels", "Pass drop=True.")
    return _with_index(held, storage.counting_up(rows_in(held)))


@inline
def as_array(values: Any) -> Any:
    return values if isinstance(values, Array) else p.record(ObjectArray, values)


@attribute("values")
@method("to_numpy")
def array_of(s: Series, /) -> Any:
    return as_array(values_of(s))


@method("to_numpy")
def converted(s: Series, /, dtype: Any) -> Any:
    return sequences.array(storage.numbers_of(s), dtype)


def _each(values: Any) -> Iterator[Any]:
    for place in range(size(values)):
        yield storage.shown(values, place)


@method("__iter__")
@method("__iter__", of="ObjectArray")
def each(held: Series | ObjectArray, /) -> Any:
    return _each(values_of(held))


def _each_label(labels: Any) -> Iterator[Any]:
    for place in range(count_of(labels)):
        yield plain(storage.label(labels, place))


@method("__iter__", of="Index")
def each_label(labels: Index, /) -> Any:
    return _each_label(labels)


@method("tolist", "to_list")
@method("tolist", of="ObjectArray")
def to_list(held: Series | ObjectArray, /) -> list[Any]:
    return list(each(held))


@method("tolist", "to_list", of="Index")
def labels_as_list(labels: Index, /) -> list[Any]:
    return list(_each_label(labels))


def _pairs(s: Any) -> Iterator[Any]:
    for place in range(rows_in(s)):
        yield plain(storage.label(index_of(s), place)), storage.shown(values_of(s), place)


@method("items")
def items(s: Series, /) -> Any:
    return _pairs(s)


@method("__len__", of="Index")
def count_labels(labels: Index, /) -> int:
    return count_of(labels)


@method("__len__", of="ObjectArray")
def count_objects(held: ObjectArray, /) -> int:
    return size(values_of(held))


attribute("size", of="Index")(count_labels)
attribute("size", of="ObjectArray")(count_objects)


@inline
def place_in(count: int, place: Any) -> int:
    if isinstance(plain(place), (bool, float)):
        p.refuse("a float or a bool as a place", "Wrap it in int(...).")
    return sequences.place(count, plain(place))


@method("__getitem__", of="Index")
def label_at(labels: Index, place: Number, /) -> Any:
    return storage.label(labels, place_in(count_of(labels), place))


@method("__getitem__", of="ObjectArray")
def object_at(held: ObjectArray, place: Number, /) -> Any:
    return storage.shown(values_of(held), place_in(size(values_of(held)), place))


@_of_both(attribute, "iloc")
def by_place(held: Series | DataFrame, /) -> Any:
    return p.record(iloc, held)


@_of_both(attribute, "loc")
def by_label(held: Series | DataFrame, /) -> Any:
    return p.record(loc, held)


@inline
def _row_at(held: Any, place: int) -> Any:
    if isinstance(held, DataFrame):
        return p.record(storage.DataFrameRow, held, place)
    return storage.item(values_of(held), place)


@method("__getitem__", of="iloc")
def item_at(indexer: iloc, place: Number, /) -> Any:
    return _row_at(p.part(indexer, 0), place_in(rows_in(p.part(indexer, 0)), place))


@method("item")
def only_item(s: Series, /) -> Any:
    if rows_in(s) != 1:
        raise ValueError
    return storage.shown(values_of(s), 0)


@inline
def _between(values: Any, first: int, last: int) -> Any:
    if not isinstance(values, Array):
        return values[first:last]
    return p.record(storage.own_kind(values), p.view(p.part(values, 0), 8 * first, 8 * last))


@inline
def _rows_between(held: Any, start: Any, stop: Any) -> Any:
    """Its numbers are not copied."""
    old, count = index_of(held), rows_in(held)
    first = 0 if start is None else sequences.slice_bound(count, start)
    last = count if stop is None else max(sequences.slice_bound(count, stop), first)
    labels = p.part(old, 0)
    kept = labels if size(labels) == 0 else _between(labels, first, last)
    sure = max(p.part(old, 2) - first, 0)
    made = storage.new_index(kept, p.part(old, 1) + first, sure, last - first)
    if isinstance(held, Series):
        return p.record(Series, _between(values_of(held), first, last), made)
    columns = p.map_tuple(lambda values: _between(values, first, last), values_of(held))
    return p.record(DataFrame, _named_as(held, columns), made)


@_of_both(method, "__slice__")
@method("__slice__", of="iloc")
def part(
    of: Series | DataFrame | iloc, start: int | None, stop: int | None, step: int | None
) -> Any:
    held = p.part(of, 0) if isinstance(of, iloc) else of
    if isinstance(p.part(index_of(held), 0), Floats):
        return p.refuse("a slice of a Series whose labels are floats", "Use tolist first.")
    if step is None:
        return _rows_between(held, start, stop)
    return taken(held, arrays.of_list(list(range(rows_in(held)))[start:stop:step], Ints, False))


@_of_both(method, "head")
def head(held: Series | DataFrame, /, n: int = 5) -> Any:
    return _rows_between(held, None, n)


@_of_both(method, "tail")
def tail(held: Series | DataFrame, /, n: int = 5) -> Any:
    return _rows_between(held, -n if n != 0 else rows_in(held), None)


@inline
def flags_of(held: Any, mask: Any) -> Any:
    flags = values_of(mask) if isinstance(mask, Series) else mask
    if not isinstance(flags, Flags):
        return p.refuse("a choice of rows by anything but bools", "Use a mask, or a loop.")
    if isinstance(mask, Series):
        storage.check_aligned(index_of(held), index_of(mask))
    elif length(flags) != rows_in(held):
        raise p.HandOver("a mask has another length than its Series")
    return flags


@_of_both(method, "__getitem__")
@method("__getitem__", of="loc")
def masked(of: Series | DataFrame | loc, mask: Series | ndarray, /) -> Any:
    held = p.part(of, 0) if isinstance(of, loc) else of
    return taken(held, sequences.nonzero(flags_of(held, mask)))


@method("__getitem__", of="Index")
def masked_labels(labels: Index, mask: Series | ndarray, /) -> Any:
    flags = values_of(mask) if isinstance(mask, Series) else mask
    return index_of(masked(p.record(Series, flags, labels), flags))


def _place_of(labels: Any, wanted: Any) -> int:
    """Or else -1."""
    if storage.has_places(labels) and isinstance(wanted, int) and size(p.part(labels, 0)) == 0:
        is_inside = p.part(labels, 1) <= wanted < p.part(labels, 1) + count_of(labels)
        return wanted - p.part(labels, 1) if is_inside else -1
    found = -1
    for place in range(count_of(labels)):
        if storage.raw_label(labels, place) == wanted:
            if found >= 0:
                raise p.HandOver("a label is there twice")
            found = place
    return found


@inline
def _lookup(s: Any, wanted: Any) -> int:
    """pandas 2 may take an integer for a place, if the labels are of another type."""
    labels, key = p.part(index_of(s), 0), plain(wanted)
    if isinstance(labels, Array):
        is_alike = not isinstance(key, str) and (
            arrays.kind_of(key) is arrays.kind_of(labels)
            or (isinstance(labels, Floats) and arrays.kind_of(key) is Ints and abs(key) < 2**53)
        )
    else:
        is_alike = isinstance(key, str) and p.may_hold(labels, (str,))
    if not is_alike:
        raise p.HandOver("a label is of another type than the Series has")
    place = _place_of(index_of(s), key)
    storage.check_sure(index_of(s), place + 1 if place >= 0 else rows_in(s))
    return place


@method("__getitem__")
@method("__getitem__", of="loc")
def labelled(of: Series | loc, wanted: Number | str, /) -> Any:
    held = p.part(of, 0) if isinstance(of, loc) else of
    place = _lookup(held, wanted)
    if place < 0:
        raise KeyError
    return _row_at(held, place)


def _places_of(labels: Any, wanted: Any) -> Any:
    made = arrays.new(Ints, count_of(wanted))
    if size(p.part(labels, 0)) > 0 or min(p.part(labels, 2), p.part(wanted, 2)) < length(made):
        raise p.HandOver("labels were looked up among some that were filtered or sorted")
    for turn in range(length(made)):
        put(made, turn, _place_of(labels, storage.raw_label(wanted, turn)))
        if at(made, turn) < 0:
            raise KeyError
    return made


@method("__getitem__")
@method("__getitem__", of="loc")
def all_labelled(of: Series | loc, wanted: Index, /) -> Any:
    held = p.part(of, 0) if isinstance(of, loc) else of
    own, others = p.part(index_of(held), 0), p.part(wanted, 0)
    are_places = isinstance(own, Ints) and isinstance(others, Ints)
    if not are_places or storage.own_kind(own) is not storage.own_kind(others):
        return p.refuse("labels of another kind than the Series has", "Use a mask.")
    return taken(held, _places_of(index_of(held), wanted))


@method("get")
def labelled_or(s: Series, key: Number | str, /, default: Any = None) -> Any:
    place = _lookup(s, key)
    return default if place < 0 else storage.item(values_of(s), place)


def present_places(values: Any, places: Any) -> Any:
    """Those of these at which it has a value. None stands for all."""
    count = size(values) if places is None else length(places)
    made, used = arrays.new(Ints, count), 0
    for turn in range(count):
        place = turn if places is None else at(places, turn)
        put(made, used, place)
        used += not is_missing(get(values, place))
    return storage.first_of(made, used)


@method("dropna")
def without_missing(s: Series, /) -> Any:
    values = values_of(s)
    if not isinstance(values, Array):
        index = storage.index_at(index_of(s), present_places(values, None))
        return p.record(Series, [x for x in values if x is not None], index)
    if not isinstance(values, Floats) or not has_missing(s):
        return s
    return taken(s, present_places(values, None))


@attribute("str")
def string_methods(s: Series, /) -> Any:
    if isinstance(values_of(s), Array) or not p.may_hold(values_of(s), (str,)):
        return p.refuse("`str` of a Series that holds no strings", "Use astype(str) first.")
    return p.record(storage.StringMethods, values_of(s))


@method("cat", of="StringMethods")
def joined(texts: StringMethods, /, *, sep: str = "") -> str:
    return sep.join([x for x in values_of(texts) if x is not None])


@attribute("hasnans")
def has_missing(s: Series, /) -> bool:
    return any(is_missing(get(values_of(s), place)) for place in range(rows_in(s)))
