"""What a step of a workflow must be able to do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from twinudf.features import datatypes
from twinudf.features.datatypes import Constant, Type, element, sql_name
from twinudf.features.graph.protocols import Query, Sorter
from twinudf.features.schema import Field
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table

State = Mapping[str, Any]
"""Numbers and tables. It includes the step's tallies, under their names."""


class Record(NamedTuple):
    """What each row adds to a tally. A list adds each of its elements.

    A tally is a table with the keys as k0, k1 and so on, and their `count`. With a value it also
    has `n`, `sum`, `m2` (the sum of squared deviations), `min` and `max`, leaving out NULL.
    """

    keys: Sequence[Sql] = ()
    value: Sql | None = None


class Computation(ABC):
    """A frozen dataclass. Saved workflows hold its name, its fields and its state's names."""

    drops_rows = False
    """Its one output says which rows stay."""
    merges_rows = False
    needs_other_rows = False
    reads_keys = False
    """It takes its inputs as categories, even if they are numbers."""
    by_value = False
    """It has one input, and each output row depends on only that row and on its state."""
    needs_context = False
    """Its state also has the workflow's time "zone" and the fields of its "inputs". Both are None
    in a workflow that has not been fitted."""
    drops_columns = False
    """It has one input, which a fitted workflow leaves out unless the computation `keeps` it."""

    @property
    def title(self) -> str:
        """The operator that the user wrote."""
        return type(self).__name__

    @property
    def learns(self) -> bool:
        return type(self).records is not Computation.records

    @property
    def needs_identity(self) -> bool:
        """Whether it reads the rows' identities, when it is fitted or out of fold."""
        return False

    @property
    def needs_position(self) -> bool:
        return False

    @abstractmethod
    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        """Its outputs, or a TypeError. Their names do not count."""

    def keeps(self, field: Field) -> bool:
        return True

    def with_inferred_options(self, inputs: Sequence[Field]) -> Computation:
        """What is saved, so that loading need not infer anything again."""
        return self

    def with_snapshot(self, take: Callable[[Any], Any]) -> Computation:
        """What is fitted. `take` copies a user's function, with the values that it captures."""
        return self

    def check_runs_in_memory(self) -> None:  # noqa: B027
        """Raises TypeError if it needs Spark."""

    def check_fit_inputs(self, fit_inputs: Sequence[Field]) -> None:
        for field in fit_inputs:
            self.require_number(field, lists=False)

    def records(
        self, query: Query, inputs: Sequence[Sql], fit_inputs: Sequence[Sql]
    ) -> dict[str, list[Record]]:
        """The tallies that fitting is to take, by name."""
        return {}

    def learn(self, sorter: Sorter, tallies: Mapping[str, Table], before: State) -> State:
        """The rest of its state. The tallies cover all the data so far."""
        return {}

    @abstractmethod
    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]: ...

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        raise NotImplementedError  # only with needs_other_rows

    def out_of_fold_in_arrow(
        self, inputs: Sequence[pa.Array], state: State, identity: pa.Array
    ) -> list[pa.Array]:
        raise NotImplementedError  # only with needs_identity

    def require(
        self, field: Field, test: Callable[[Type], bool], what: str, *, lists: bool
    ) -> None:
        if not test(element(field.type) if lists else field.type):
            raise TypeError(
                f"{self.title}: {field.name!r} must hold {what}{', or lists of them' * lists}, "
                f"got {sql_name(field.type)}. Cast the column first."
            )

    def require_number(self, field: Field, *, lists: bool = True) -> None:
        self.require(field, datatypes.is_number, "numbers", lists=lists)

    def require_key(self, field: Field, *, lists: bool = False) -> None:
        what = "integers, floats, booleans, strings, dates or timestamps"
        self.require(field, datatypes.is_key, what, lists=lists)

    def common_type(self, name: str, kind: Type, values: Iterable[Constant | None]) -> Type:
        """The type that holds both a column's values and the operator's constants."""
        for value in values:
            wider = kind if value is None else datatypes.common_type(kind, value)
            if wider is None:
                zone = " with a tzinfo" * bool(getattr(kind, "tz", None))
                raise TypeError(
                    f"{self.title}: {name!r} is {sql_name(kind)}, which cannot hold {value!r}. "
                    f"Give a value of that type{zone}, or cast the column first."
                )
            kind = wider
        return kind
