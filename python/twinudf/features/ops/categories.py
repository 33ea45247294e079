"""The step of Categorify, in which values become ids."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from twinudf.features import arrays, sql
from twinudf.features.datatypes import (
    LONG,
    Type,
    element,
    integer_range,
    is_list,
    key_type,
    shaped_like,
    sql_name,
)
from twinudf.features.graph.computation import Computation, Record, State
from twinudf.features.graph.protocols import Query, Sorter
from twinudf.features.schema import Encoding, Field
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table
from twinudf.native.host import NOT_FOUND

NULL_ID, FIRST_UNSEEN_ID = 1, 2  # 0 is for padding
UNLIMITED = 2**62


def check_ids_fit(count: int, kind: Type) -> None:
    if count - 1 not in integer_range(kind):
        raise OverflowError(f"its {count:,} ids do not fit in {kind}. Pass a wider dtype")


@dataclass(frozen=True)
class Encode(Computation):
    least_count: int
    most_ids: int
    buckets: int
    combo: bool
    given: Table | None
    id_type: Type = LONG

    title = "Categorify"
    reads_keys = True

    @property
    def learns(self) -> bool:
        return self.given is None

    @property
    def first_id(self) -> int:
        return FIRST_UNSEEN_ID + self.buckets

    def cardinality(self, state: State) -> int:
        return self.first_id + int(len(self.given.arrow()) if self.given else state["size"])

    def _vocabulary(self, state: State) -> Table:
        return self.given or state["vocabulary"]

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        for field in inputs:
            self.require_key(field, lists=not self.combo)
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
            size = self.cardinality(state)
            parts = {field.name: kind for field, kind in zip(inputs, kinds, strict=True)}
            if not self.combo:
                parts = {"value": kinds[0] if len(set(kinds)) == 1 else key_type(kinds[0])}
            encoding = Encoding(self._vocabulary(state), parts)
        models = [Field("", LONG)] if self.combo else inputs
        return [x.categorical(shaped_like(x.type, self.id_type), size, encoding) for x in models]

    def records(
        self, query: Query, inputs: Sequence[Sql], fit_inputs: Sequence[Sql]
    ) -> dict[str, list[Record]]:
        keys = list(map(sql.element_keys, inputs))
        return {"counts": [Record(keys)] if self.combo else [Record([key]) for key in keys]}

    def learn(self, sorter: Sorter, tallies: Mapping[str, Table], before: State) -> State:
        size = before.get("size", 0)
        vocabulary, added = sorter.grow_vocabulary(
            tallies["counts"],
            before.get("vocabulary"),
            least_count=self.least_count,
            next_id=self.first_id + size,
            room=(self.most_ids or UNLIMITED) - self.first_id - size,
        )
        check_ids_fit(self.first_id + size + added, self.id_type)
        return {"vocabulary": vocabulary, "size": size + added}

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        vocabulary = self._vocabulary(state)
        id_of = query.id_function(vocabulary, self.first_id, FIRST_UNSEEN_ID)

        def encode(*values: Sql) -> str:
            ids = wide_ids(*values)
            return ids if self.id_type == LONG else sql.cast(ids, self.id_type)

        def wide_ids(*values: Sql) -> str:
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
            return arrays.cast(arrays.wrap(found, LONG), self.id_type)

        return [encode(*inputs)] if self.combo else [arrays.each(x, encode) for x in inputs]
