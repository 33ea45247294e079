"""Categorify: its options, and the steps that they make."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.features import arrays
from twinudf.features.datatypes import LONG, from_arrow
from twinudf.features.graph.nodes import Columns, Feature, Operator, Step
from twinudf.features.ops import options
from twinudf.features.ops.categories import (
    FIRST_UNSEEN_ID,
    NULL_ID,
    UNLIMITED,
    Encode,
    check_ids_fit,
)
from twinudf.features.ops.single_table import SingleTable
from twinudf.features.storage.tables import Table
from twinudf.interop.containers import to_chunks


@dataclass(frozen=True)
class Categorify(Operator):
    """Gives each value, or list element, an id: 1 for NULL and NaN, then `num_buckets` ids into
    which unseen and rare values are hashed, then the vocabulary by count and then by value.

    `freq_threshold` keeps values seen that often. `max_size` limits the ids, reserved ones too.
    These three are each a number, or a dict by column. A group of columns shares a vocabulary
    under `encode_type="joint"`, and becomes one column `a_b` under `"combo"`; in a dict its name
    is `a_b` either way. `vocabs` gives some columns their values, in the order of their ids.

    `single_table` gives each vocabulary a range of ids of its own, so that the columns can share
    one table of embeddings. `dtype` is the integer type of the ids.
    """

    freq_threshold: int | Mapping[str, int] = 0
    _: KW_ONLY
    max_size: int | Mapping[str, int] = 0
    num_buckets: int | Mapping[str, int] = 1
    encode_type: str = "joint"
    vocabs: Mapping[str, Any] | None = None
    single_table: bool = False
    dtype: Any = None

    def __post_init__(self) -> None:
        options.choice("Categorify: encode_type", self.encode_type, ("joint", "combo"))
        if not isinstance(self.vocabs, Mapping | None):
            raise TypeError("Categorify: vocabs must be a dict from a column's name to its values.")
        kind = LONG if self.dtype is None else options.data_type("Categorify: dtype", self.dtype)
        if not pa.types.is_integer(kind):
            raise ValueError(f"Categorify: dtype must be an integer type, got {kind}.")
        options.set_fields(self, dtype=kind)

    def apply(self, columns: Columns) -> Iterable[Feature]:
        encodes, groups, names = zip(*self._parts(columns), strict=True)
        known = [e.cardinality({"size": 0}) for e in encodes]
        try:
            check_ids_fit(sum(known) if self.single_table else max(known), self.dtype)
        except OverflowError as error:
            raise ValueError(f"Categorify: {error}.") from None
        if self.single_table:
            computation = SingleTable(encodes, list(map(len, groups)), self.dtype)
            return Step(computation, sum(groups, ())).outputs(chain(*names))
        steps = (
            Step(replace(e, id_type=self.dtype), g) for e, g in zip(encodes, groups, strict=True)
        )
        return chain(*map(Step.outputs, steps, names))

    def _parts(self, columns: Columns) -> Iterator[tuple[Encode, tuple[Feature, ...], list[str]]]:
        """Each vocabulary's computation, its columns, and the names of its outputs."""
        names = ["_".join(feature.name for feature in group) for group in columns.groups]
        settings = zip(
            options.by_column("Categorify: freq_threshold", self.freq_threshold, names, 0),
            options.by_column("Categorify: max_size", self.max_size, names, 0),
            options.by_column("Categorify: num_buckets", self.num_buckets, names, 1),
            options.by_column("Categorify: vocabs", self.vocabs or {}, names, False),
            strict=True,
        )
        for group, name, (least, most, buckets, values) in zip(
            columns.groups, names, settings, strict=True
        ):
            least = options.integer("Categorify: freq_threshold", least, 0, UNLIMITED)
            buckets = options.integer("Categorify: num_buckets", buckets, 1)
            first = FIRST_UNSEEN_ID + buckets
            most = options.integer("Categorify: max_size", most, first, UNLIMITED) if most else 0
            if least and most:
                raise ValueError(f"Categorify: give {name!r} freq_threshold or max_size, not both.")
            combo = self.encode_type == "combo" and len(group) > 1
            given = (
                None
                if values is False
                else _given_vocabulary(name, values, first, len(group) * combo)
            )
            outputs = [name] if combo else [feature.name for feature in group]
            yield Encode(least, most, buckets, combo, given), group, outputs


def _given_vocabulary(name: str, values: Any, first: int, parts: int) -> Table:
    """A combination's values are tuples."""
    what = f"Categorify: the vocabulary of {name!r}"
    if parts and any(not isinstance(v, tuple | list) or len(v) != parts for v in values):
        raise TypeError(f"{what} must hold tuples of {parts} values.")
    columns = [to_chunks(c, what) for c in (zip(*values, strict=True) if parts else [values])]
    if not columns or not len(columns[0]):
        raise ValueError(f"{what} is empty.")
    keys = [arrays.key(c.cast(from_arrow(c.type, what)).combine_chunks()) for c in columns]
    if np.all([arrays.nulls(key) for key in keys], axis=0).any():
        raise ValueError(f"{what} holds NULL or NaN, whose id is always {NULL_ID}.")
    table = Table.keyed(keys, {"id": pa.array(np.arange(first, first + len(keys[0])))})
    table.check_unique(what)
    return table
