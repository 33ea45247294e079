"""What a column held when the workflow was fitted, for comparing new data with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays, datatypes, sql
from twinudf.features.datatypes import LONG, Type, element, shaped_like
from twinudf.features.graph.nodes import Feature, Slot
from twinudf.features.graph.plan import Plan
from twinudf.features.ops.numbers import Bucketize
from twinudf.features.schema import Tags
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table

NUMBERS, LENGTHS, CATEGORIES, PRESENCE = "numbers", "lengths", "categories", "presence"
COMMON_VALUES = 50
TAIL_BUCKETS = 20
DIGESTS = 2**62

# A value with fewer rows, or a smaller share of them, may be private to one person.
_NAMED_ROWS, _NAMED_SHARE = 10, 0.001


@dataclass(frozen=True)
class Binning:
    """Turns a column's values into the keys that are counted."""

    column: str
    kind: str
    edges: Sequence[float] = ()
    """Of numbers, whose key is how many edges are at most the value. The first and the last are
    the fences, beyond which a value is an outlier."""

    def values_in_sql(self, x: Sql) -> Sql:
        return Sql(f"IF({x} IS NULL, NULL, size({x}))", pa.int32()) if self.kind == LENGTHS else x

    def in_sql(self, column: Sql) -> Sql:
        x = self.values_in_sql(column)
        if self.kind == CATEGORIES:
            return sql.element_keys(x)

        def key(e: Sql) -> str:
            place = "0"
            if self.edges:
                place = Bucketize(self.edges).value_in_sql(Sql(sql.number(e), datatypes.DOUBLE), {})
            return sql.cast(f"IF({sql.present(e)} IS NULL, NULL, {place})", LONG)

        return Sql(sql.each(x, key), shaped_like(x.type, LONG))

    def values_in_arrow(self, x: pa.Array) -> pa.Array:
        """A list gives each of its elements, and a NULL if it has none."""
        return pc.list_value_length(x) if self.kind == LENGTHS else arrays.explode_outer(x)

    def in_arrow(self, column: pa.Array) -> pa.Array:
        x = self.values_in_arrow(column)
        if self.kind == CATEGORIES:
            return arrays.key(x)
        values = arrays.numbers(x) if self.edges else np.zeros(len(x))
        places = np.searchsorted(self.edges, values, "right")
        return pa.array(places, LONG, mask=arrays.nulls(arrays.present(x)))


@dataclass(frozen=True, kw_only=True)
class ColumnProfile(Binning):
    marks: Sequence[float]
    """The value that each edge lies just under or just over."""
    counts: Table
    """`k0` and `count`, for every key and for NULL. A category's key is its digest."""
    common: Table
    """The same for all the bins of numbers, or the commonest categories, without NULL. A category
    also has its value as `name`, if it may be named."""
    tail: Sequence[int]
    """The counts of the other categories, in buckets by hash."""
    nulls: int
    present: int
    seen_once: int
    """How many keys have a count of 1."""

    @property
    def has_digests(self) -> bool:
        """The first release's profiles have the categories themselves as their keys."""
        return "name" in self.common.types

    def names(self) -> pa.Array:
        """The value of each of the commonest categories, or NULL if it may not be named."""
        common = self.common.arrow()
        values = arrays.whole(common["name" if self.has_digests else "k0"])
        return named(values, common["count"].to_numpy(), self.present)


class Summary(NamedTuple):
    """The fields of a `ColumnProfile` that follow from its counts."""

    common: Table
    tail: Sequence[int]
    nulls: int
    present: int
    seen_once: int


def digests(values: pa.Array) -> pa.Array:
    """They tell categories apart, and cannot be read. That of NULL is NULL."""
    return pa.array(arrays.bucket([values], DIGESTS), LONG, mask=arrays.nulls(values))


def named(values: pa.Array, counts: Any, present: int) -> pa.Array:
    """NULL in place of each value that too few of the `present` rows hold."""
    rare = counts < max(_NAMED_ROWS, _NAMED_SHARE * present)
    return values.take(pa.array(np.arange(len(values)), mask=rare))


def tail_of(keys: pa.Array, counts: Any) -> Any:
    buckets = arrays.bucket([keys], TAIL_BUCKETS)
    return np.bincount(buckets, counts, TAIL_BUCKETS).astype(np.int64)


def kind_of(name: str, kind: Type, outputs: Sequence[Feature]) -> str:
    """Times always move on, and so only their presence is profiled, unless they are keys."""
    held = element(kind)
    if held in (pa.string(), pa.bool_()) or (datatypes.is_key(held) and _is_key(name, outputs)):
        return CATEGORIES
    return NUMBERS if datatypes.is_number(held) else PRESENCE


def _is_key(name: str, outputs: Sequence[Feature]) -> bool:
    """Whether some step takes the input column, filled or not, as a category."""
    same: set[Slot] = {(None, name)}
    for step in Plan(outputs, fitting=True).steps:
        if any(feature.slot in same for feature in step.inputs):
            if step.computation.reads_keys or Tags.CATEGORICAL in getattr(
                step.computation, "tags", ()
            ):
                return True
            if step.computation.title in ("FillMissing", "AddTags"):
                same.add((step, 0))
    return False
