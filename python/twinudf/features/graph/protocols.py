"""What a step may ask of the engine that runs it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import tzinfo
from typing import Any, Protocol

import pyarrow as pa

from twinudf.features.datatypes import Type
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table


class Query(Protocol):
    """The Spark query that a step adds to. Each result is SQL over the query's columns."""

    identity: str | None
    """For steps that are out of fold: a column with a pseudo-random number for each row."""
    position: str | None
    """A column that ascends in the order in which Spark read the rows."""

    @property
    def zone(self) -> str:
        """The session's time zone."""

    def is_in_zone(self, zone: tzinfo) -> bool: ...

    def lookup(
        self,
        table: Table,
        keys: Sequence[Sql],
        wanted: Sequence[str],
        *,
        on: Sequence[str] | None = None,
        nulls_match: bool = False,
    ) -> list[str]:
        """The `wanted` columns of the row that has the `keys`, or NULL."""

    def id_function(
        self, vocabulary: Table, first: int, unseen: int
    ) -> Callable[[Sql], str] | None:
        """From a key to its id, and from NULL to NULL. The vocabulary's ids count up from `first`.
        It is None if the vocabulary needs `lookup`."""

    def per_element(self, x: Sql, build: Callable[[Sql], str]) -> str:
        """`sql.each` for an expression that needs `lookup`."""

    def regroup(self, keys: Sequence[str], aggregates: Sequence[str]) -> list[str]:
        """One row for each key. No earlier column is left."""

    def expression(self, text: str, columns: Mapping[str, str], kind: Type) -> str:
        """A column with a user's SQL, whose names stand for the `columns`."""

    def udf(
        self,
        function: Callable[..., Any],
        inputs: Sequence[str],
        kind: Type,
        *,
        takes_pandas: bool = False,
    ) -> str:
        """A column with the results of a compiled UDF."""

    def call(
        self, function: Callable[[Sequence[pa.Array]], pa.Array], inputs: Sequence[Sql], kind: Type
    ) -> str:
        """The result of a function of Arrow arrays. All such calls share one Python worker."""


class Sorter(Protocol):
    """Does what needs a tally in order, which may be too large for this process."""

    def grow_vocabulary(
        self, counts: Table, before: Table | None, *, least_count: int, next_id: int, room: int
    ) -> tuple[Table, int]:
        """`before` and up to `room` new keys, by count and then by value; and how many are new."""

    def median(self, counts: Table) -> float | None:
        """Of the keys, each taken as often as it was counted. It is None if all are NULL."""
