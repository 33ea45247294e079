"""How pandas' objects are held. Nothing changes one once it is made.

A Series is its values and its Index. The values are one of the library's NumPy arrays, with
`Indices` for int32, or a list of strings, dates or bools in which None stands for a missing one.
"""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from math import nan
from typing import Any, TypeVar

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays import sequences
from twinudf.compiler.library.arrays import storage as arrays
from twinudf.compiler.library.arrays.storage import Array, Floats, Indices, Ints
from twinudf.compiler.library.registry import implements, inline

Function = TypeVar("Function", bound=Callable[..., Any])

ALL = 1 << 62
_TIES = "the order of equal items showed, which depends on the processor"

PROPERTIES: set[Hashable] = set()


@dataclass(frozen=True)
class Workers:
    """What differs between the versions of the workers' libraries."""

    is_pandas_3: bool
    sums_in_chunks: bool
    """Before 2.3, NumPy sums each 8,192 floats apart."""
    has_bottleneck: bool
    has_numexpr: bool


def workers() -> Workers:
    """An intrinsic. Programs share the functions that are not inline, so one of those may call it
    only if it takes an Index, whose note tells the programs apart."""


class Held:
    def __bool__(self) -> bool:
        """Lowering takes a record without this for true."""
        raise ValueError


class Series(Held):
    """Its values and its Index."""


class Index(Held):
    """Its labels, the first label, how many leading labels are sure, and how many there are.

    With no labels they count up from the first. After a sort that is not stable, only those before
    the first tie are sure."""


class Offsets(Ints):
    """The labels of a window's frame, less the unknown one of its first row."""


class DataFrame(Held):
    """Its Columns and its Index."""


class Columns(tuple[Any, ...]):
    """The values of those columns that the function reads, as a named tuple."""

    __match_args__ = ()


def names_of(frame: Any) -> tuple[str, ...]:
    """An intrinsic: the fields of its Columns."""


class DataFrameRow(Held):
    """The DataFrame, and the row's place."""


class StringMethods(Held):
    """The values of a Series, for its `str`."""


class ObjectArray(Held):
    """What `values` gives for a list: NumPy's array of objects, or pandas' own of strings."""


class iloc(Held):
    """The Series or DataFrame."""


class loc(Held):
    """The Series or DataFrame."""


class SeriesGroupBy(Held):
    """The Series, and an array with each row's key."""


def method(*names: str, of: str = "Series") -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        return implements(*(f"{of}.{name}" for name in names))(inline(function))

    return register


def attribute(*names: str, of: str = "Series") -> Callable[[Function], Function]:
    PROPERTIES.update(f"{of}.{name}" for name in names)
    return method(*names, of=of)


@inline
def values_of(held: Any) -> Any:
    return p.part(held, 0)


@inline
def index_of(held: Any) -> Any:
    return p.part(held, 1)


@inline
def with_values(s: Any, values: Any) -> Any:
    return p.record(Series, values, index_of(s))


@inline
def numbers_of(s: Any) -> Any:
    if not isinstance(values_of(s), Array):
        return p.refuse("this on a Series of strings or dates", "Write it with a loop.")
    return values_of(s)


@inline
def size(values: Any) -> int:
    return arrays.length(values) if isinstance(values, Array) else len(values)


@inline
def get(values: Any, place: int) -> Any:
    """As Python's own value."""
    return arrays.at(values, place) if isinstance(values, Array) else values[place]


@inline
def is_missing(x: Any) -> bool:
    return x != x if isinstance(x, float) else x is None


@inline
def shown(values: Any, place: int) -> Any:
    """As a loop over a Series gives it."""
    if isinstance(values, Array):
        return arrays.at(values, place)
    if p.may_hold(values, (bool,)):
        return p.refuse("an item of bools that were shifted", "Only compare them.")
    x = values[place]
    return nan if workers().is_pandas_3 and p.may_hold(values, (str,)) and x is None else x


@inline
def item(values: Any, place: int) -> Any:
    """As indexing gives it."""
    return sequences.item_at(values, place) if isinstance(values, Array) else shown(values, place)


@inline
def own_kind(values: Any) -> Any:
    if isinstance(values, Offsets):
        return Offsets
    return Indices if isinstance(values, Indices) else arrays.kind_of(values)


@inline
def first_of(values: Any, count: int) -> Any:
    """Of an array."""
    return p.record(own_kind(values), p.view(p.part(values, 0), 0, 8 * count))


def gathered(values: Any, places: Any) -> Any:
    if not isinstance(values, Array):
        return [values[arrays.at(places, at)] for at in range(arrays.length(places))]
    made = arrays.new(own_kind(values), arrays.length(places))
    for at in range(arrays.length(places)):
        arrays.put(made, at, arrays.at(values, arrays.at(places, at)))
    return made


@inline
def like(model: Any, items: list[Any]) -> Any:
    """Values of the model's dtype."""
    if not isinstance(model, Array):
        return items
    return arrays.of_list(items, own_kind(model), False)


@inline
def within(kind: Any, x: Any) -> Any:
    if kind is Indices and not -(2**31) <= x < 2**31:
        raise p.HandOver("an int32 went past 32 bits")
    return x


@inline
def as_floats(values: Any) -> Any:
    return arrays.converted(values, Floats)


@inline
def new_index(labels: Any, first: int, sure: int, count: int) -> Any:
    return p.record(Index, labels, first, sure, count, note=workers())


@inline
def counting_up(count: int, kind: Any = Ints) -> Any:
    return new_index(p.record(kind, b""), 0, ALL, count)


@inline
def numbered(values: Any) -> Any:
    return p.record(Series, values, counting_up(size(values)))


@inline
def count_of(index: Any) -> int:
    count: int = p.part(index, 3)
    return count


@inline
def has_places(index: Any) -> bool:
    """Whether its labels are of a kind that may count up."""
    return isinstance(p.part(index, 0), Ints)


@inline
def raw_label(index: Any, place: int) -> Any:
    labels = p.part(index, 0)
    if has_places(index) and size(labels) == 0:
        return p.part(index, 1) + place
    return get(labels, place)


@inline
def check_sure(index: Any, count: int) -> None:
    """Of so many leading labels, which are about to show."""
    if isinstance(p.part(index, 0), Offsets):
        p.refuse("a label of a window's frame", "Use iloc, argmax and argmin.")
    if count > p.part(index, 2):
        raise p.HandOver(_TIES)


@inline
def label(index: Any, place: int) -> Any:
    check_sure(index, place + 1)
    if has_places(index) and size(p.part(index, 0)) == 0:
        return p.part(index, 1) + place
    return item(p.part(index, 0), place)


def index_at(index: Any, places: Any) -> Any:
    labels, count = p.part(index, 0), arrays.length(places)
    sure = ALL if p.part(index, 2) >= count_of(index) else 0
    if not has_places(index) or size(labels) > 0:
        return new_index(gathered(labels, places), 0, sure, count)
    if p.part(index, 1) == 0:
        return new_index(p.record(own_kind(labels), p.part(places, 0)), 0, sure, count)
    made = arrays.new(own_kind(labels), count)
    for at in range(count):
        arrays.put(made, at, raw_label(index, arrays.at(places, at)))
    return new_index(made, 0, sure, count)


def check_aligned(a: Any, b: Any) -> None:
    """pandas matches rows by their labels. Compiled code matches them by their places."""
    one, other, count = p.part(a, 0), p.part(b, 0), count_of(a)
    is_same = count == count_of(b) and isinstance(one, Offsets) == isinstance(other, Offsets)
    if is_same and has_places(a) and has_places(b):
        are_ranges = size(one) == 0 and size(other) == 0
        if are_ranges and p.part(a, 1) == p.part(b, 1):
            return
        if not are_ranges and p.is_same_view(p.part(one, 0), p.part(other, 0)):
            return
    if min(p.part(a, 2), p.part(b, 2)) < count:
        raise p.HandOver(_TIES)
    if not is_same or any(raw_label(a, at) != raw_label(b, at) for at in range(count)):
        raise p.HandOver("two Series have different labels")
