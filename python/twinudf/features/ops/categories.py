"""Categorify: values become ids."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from twinudf.features import arrays, sql
from twinudf.features.datatypes import (
    LONG,
    element,
    from_arrow,
    is_list,
    key_type,
    shaped_like,
    sql_name,
)
from twinudf.features.graph import Columns, Feature, Operator, Step
from twinudf.features.ops import options
from twinudf.features.ops.work import Record, State, Work
from twinudf.features.schema import Encoding, Field
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table
from twinudf.interop.containers import to_chunks
from twinudf.native.host import NOT_FOUND

if TYPE_CHECKING:
    from twinudf.features.spark.query import Query
    from twinudf.features.spark.workspace import Workspace

NULL_ID, FIRST_UNSEEN_ID = 1, 2  # 0 is for padding
_HUGE = 2**62


@dataclass(frozen=True)
class Categorify(Operator):
    """Gives each value, or list element, an id: 1 for NULL and NaN, then `num_buckets` ids into
    which unseen and rare values are hashed, then the vocabulary by count and then by value.

    `freq_threshold` keeps values seen that often. `max_size` limits the ids, reserved ones too.
    These three are each a number, or a dict by column. A group of columns shares a vocabulary
    under `encode_type="joint"`, and becomes one column `a_b` under `"combo"`; in a dict its name
    is `a_b` either way. `vocabs` gives some columns their values, in the order of their ids.
    """

    freq_threshold: int | Mapping[str, int] = 0
    _: KW_ONLY
    max_size: int | Mapping[str, int] = 0
    num_buckets: int | Mapping[str, int] = 1
    encode_type: str = "joint"
    vocabs: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        options.choice("Categorify: encode_type", self.encode_type, ("joint", "combo"))
        if not isinstance(self.vocabs, Mapping | None):
            raise TypeError("Categorify: vocabs must be a dict from a column's name to its values.")

    def apply(self, columns: Columns) -> Iterable[Feature]:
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
            least = options.whole("Categorify: freq_threshold", least, 0, _HUGE)
            buckets = options.whole("Categorify: num_buckets", buckets, 1)
            first = FIRST_UNSEEN_ID + buckets
            most = options.whole("Categorify: max_size", most, first, _HUGE) if most else 0
            if least and most:
                raise ValueError(f"Categorify: give {name!r} freq_threshold or max_size, not both.")
            combo = self.encode_type == "combo" and len(group) > 1
            given = None if values is False else _given(name, values, first, len(group) * combo)
            step = Step(Encode(least, most, buckets, combo, given), group)
            yield from step.outputs([name] if combo else [feature.name for feature in group])


def _given(name: str, values: Any, first: int, parts: int) -> Table:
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


@dataclass(frozen=True)
class Encode(Work):
    least_count: int
    most_ids: int
    buckets: int
    combo: bool
    given: Table | None

    title = "Categorify"
    reads_keys = True

    @property
    def learns(self) -> bool:
        return self.given is None

    @property
    def first_id(self) -> int:
        return FIRST_UNSEEN_ID + self.buckets

    def _vocabulary(self, state: State) -> Table:
        return self.given or state["vocabulary"]

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        for field in inputs:
            self.need_key(field, lists=not self.combo)
        kinds = [element(field.type) for field in inputs]
        for position, (field, kind) in enumerate(zip(inputs, kinds, strict=True)):
            wanted = kind if self.combo else kinds[0]
            if self.given:
                wanted = self.given.types[f"k{position * self.combo}"]
            if key_type(kind) != key_type(wanted):
                raise TypeError(
                    f"Categorify: {field.name!r} holds {sql_name(kind)}, and its vocabulary "
                    f"{sql_name(wanted)}. Cast the column first."
                )
        size, encoding = None, None
        if self.given or state:
            size = self.first_id + (len(self.given.arrow()) if self.given else state["size"])
            parts = {field.name: kind for field, kind in zip(inputs, kinds, strict=True)}
            if not self.combo:
                parts = {"value": kinds[0] if len(set(kinds)) == 1 else key_type(kinds[0])}
            encoding = Encoding(self._vocabulary(state), parts)
        models = [Field("", LONG)] if self.combo else inputs
        return [x.categorical(shaped_like(x.type, LONG), size, encoding) for x in models]

    def records(
        self, query: Query, inputs: Sequence[Sql], studied: Sequence[Sql]
    ) -> dict[str, list[Record]]:
        keys = list(map(sql.element_keys, inputs))
        return {"counts": [Record(keys)] if self.combo else [Record([key]) for key in keys]}

    def learn(self, space: Workspace, tallies: Mapping[str, Table], before: State) -> State:
        from twinudf.features.spark import ordering

        size = before.get("size", 0)
        vocabulary, added = ordering.grow_vocabulary(
            space,
            tallies["counts"],
            before.get("vocabulary"),
            least_count=self.least_count,
            next_id=self.first_id + size,
            room=(self.most_ids or _HUGE) - self.first_id - size,
        )
        return {"vocabulary": vocabulary, "size": size + added}

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        vocabulary = self._vocabulary(state)
        id_of = query.id_function(vocabulary, self.first_id, FIRST_UNSEEN_ID)

        def encode(*values: Sql) -> str:
            keys = list(map(sql.key, values))
            is_null = " AND ".join(f"{key} IS NULL" for key in keys)
            unseen = f"{FIRST_UNSEEN_ID}L"
            if self.buckets > 1:
                unseen += f" + {sql.bucket(keys, self.buckets)}"
            if not id_of:
                (found,) = query.lookup(vocabulary, keys, ["id"], nulls_match=self.combo)
                return f"coalesce({found}, IF({is_null}, {NULL_ID}L, {unseen}))"
            if self.buckets == 1:
                return f"coalesce({id_of(*keys)}, {NULL_ID}L)"
            # Every bucket is below the vocabulary's ids.
            return f"IF({is_null}, {NULL_ID}L, greatest({id_of(*keys)}, {unseen}))"

        if self.combo:
            return [encode(*inputs)]
        per_element = sql.each if id_of else query.per_element
        return [per_element(x, encode) if is_list(x.type) else encode(x) for x in inputs]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        vocabulary = self._vocabulary(state)
        ids = vocabulary.numbers("id", (NULL_ID, FIRST_UNSEEN_ID))  # for NULL_KEY and NOT_FOUND

        def encode(*values: pa.Array) -> pa.Array:
            keys = list(map(arrays.key, values))
            rows = vocabulary.find(keys)
            found = ids.take(rows)
            if self.buckets > 1 and (unseen := rows == NOT_FOUND).any():
                found[unseen] += arrays.bucket([key.filter(unseen) for key in keys], self.buckets)
            return arrays.wrap(found, LONG)

        return [encode(*inputs)] if self.combo else [arrays.each(x, encode) for x in inputs]
