"""Categorify's `single_table`: the columns' ids lie side by side, for one table of embeddings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from twinudf.features import arrays, sql
from twinudf.features.datatypes import LONG, Type, shaped_like
from twinudf.features.graph.computation import Computation, Record, State
from twinudf.features.graph.protocols import Query, Sorter
from twinudf.features.ops.categories import Encode, check_ids_fit
from twinudf.features.schema import Field
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table

Item = TypeVar("Item")
Ranges = Sequence[Sequence[int]]
"""Of one vocabulary, a range for each fit: the first of its own ids, and what is added to them."""


class Part(NamedTuple):
    number: int
    encode: Encode
    inputs: slice

    def key(self, name: str) -> str:
        """Its name for a tally, or for another part of the state."""
        return f"{name} {self.number}"

    def own(self, named: Mapping[str, Item]) -> dict[str, Item]:
        end = self.key("")
        return {name.removesuffix(end): x for name, x in named.items() if name.endswith(end)}


@dataclass(frozen=True)
class SingleTable(Computation):
    """Each vocabulary takes the next free range of ids. The values that `partial_fit` adds take
    ranges after all of those, so that old ids stay."""

    encodes: Sequence[Encode]
    widths: Sequence[int]
    """How many of the inputs each of them has."""
    id_type: Type

    title = "Categorify"
    reads_keys = True

    @property
    def learns(self) -> bool:
        return any(encode.learns for encode in self.encodes)

    def parts(self) -> Iterator[Part]:
        ends = np.cumsum([0, *self.widths]).tolist()
        for number, encode in enumerate(self.encodes):
            yield Part(number, encode, slice(*ends[number : number + 2]))

    def _layout(self, state: State, before: State) -> State:
        """The ranges of all the ids in `state`, of which those `before` stay."""
        layout: dict[str, Any] = {}
        total = before.get("total", 0)
        for part in self.parts():
            ranges = list(part.own(before).get("ranges", ()))
            old = part.encode.cardinality(part.own(before)) if ranges else 0
            if (new := part.encode.cardinality(part.own(state))) > old:
                ranges.append([old, total - old])
            layout[part.key("ranges")], total = ranges, total + new - old
        return layout | {"total": total}

    def _complete(self, state: State) -> State:
        """Vocabularies that were all given need no fit."""
        return state if self.learns else self._layout({}, {})

    def records(
        self, query: Query, inputs: Sequence[Sql], fit_inputs: Sequence[Sql]
    ) -> dict[str, list[Record]]:
        return {
            part.key(name): records
            for part in self.parts()
            if part.encode.learns
            for name, records in part.encode.records(query, inputs[part.inputs], ()).items()
        }

    def learn(self, sorter: Sorter, tallies: Mapping[str, Table], before: State) -> State:
        state = {
            part.key(name): value
            for part in self.parts()
            if part.encode.learns
            for name, value in part.encode.learn(
                sorter, part.own(tallies), part.own(before)
            ).items()
        }
        layout = self._layout(state, before)
        check_ids_fit(layout["total"], self.id_type)
        return {**state, **layout}

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        state, fields = self._complete(state), []
        for part in self.parts():
            for x in part.encode.fields(inputs[part.inputs], part.own(state)):
                encoding = x.encoding if state else None
                if encoding:
                    moved = _MovedVocabulary(encoding.vocabulary, part.own(state)["ranges"])
                    encoding = encoding._replace(vocabulary=moved)
                kind = shaped_like(x.type, self.id_type)
                fields.append(
                    replace(x, type=kind, cardinality=state.get("total"), encoding=encoding)
                )
        return fields

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        outputs = []
        for part in self.parts():
            own, columns = part.own(self._complete(state)), inputs[part.inputs]
            for x, ids in zip(columns, part.encode.in_sql(query, columns, own), strict=False):
                moved = partial(_moved_in_sql, own["ranges"], self.id_type)
                outputs.append(sql.each(Sql(ids, shaped_like(x.type, LONG)), moved))
        return outputs

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        outputs = []
        for part in self.parts():
            own = part.own(self._complete(state))
            moved = partial(_moved_in_arrow, own["ranges"], self.id_type)
            ids = part.encode.in_arrow(inputs[part.inputs], own)
            outputs += [arrays.each(x, moved) for x in ids]
        return outputs


def _moved_in_sql(ranges: Ranges, kind: Type, ids: Sql) -> str:
    (_, first), *later = ranges
    cases = "".join(f"WHEN {ids} >= {int(at)}L THEN {int(offset)}L " for at, offset in later[::-1])
    offset = f"CASE {cases}ELSE {int(first)}L END" if later else f"{int(first)}L"
    return sql.cast(f"{ids} + {offset}", kind)


def _moved_in_arrow(ranges: Ranges, kind: Type, ids: pa.Array) -> pa.Array:
    (starts, offsets), own = np.array(ranges).T, ids.to_numpy()
    return pa.array(own + offsets[starts.searchsorted(own, "right") - 1]).cast(kind)


class _MovedVocabulary(Table):
    """With the ids that the outputs have. Only `vocabulary` and `inverse_transform` read it."""

    def __init__(self, own: Table, ranges: Ranges) -> None:
        super().__init__(own.types, None)
        self._own, self._ranges = own, ranges

    def read(self) -> pa.Table:
        rows = self._own.read()
        moved = _moved_in_arrow(self._ranges, LONG, arrays.whole(rows["id"]))
        return rows.set_column(rows.column_names.index("id"), "id", moved)
