"""Operators that drop rows, from every column of the workflow."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays, sql
from twinudf.features.datatypes import Constant, Type, scalar
from twinudf.features.graph.computation import Computation, State
from twinudf.features.graph.nodes import Columns, Feature, Operator, Step
from twinudf.features.graph.protocols import Query
from twinudf.features.ops import options
from twinudf.features.ops.expressions import Condition, SqlText
from twinudf.features.ops.functions import Call, skipped_nulls
from twinudf.features.schema import Field
from twinudf.features.sql import Sql
from twinudf.features.udfs import inference, source
from twinudf.features.udfs.udf import KINDS

_COMPARISONS = {
    "==": "equal",
    "!=": "not_equal",
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
}


class _RowFilter(Computation):
    drops_rows = True

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        return [Field("", pa.bool_())]


def filtered(test: Computation, tested: Sequence[Feature], columns: Columns) -> Columns:
    """`columns`, in the rows where `tested` pass."""
    rows = frozenset().union(*(feature.rows for feature in columns.features))
    step = Step(test, tuple(replace(f, rows=f.rows | rows) for f in tested))
    rows = step.rows | {step}
    return Columns(tuple(tuple(replace(f, rows=rows) for f in group) for group in columns.groups))


@dataclass(frozen=True)
class Dropna(_RowFilter, Operator):
    """Drops the rows in which any of its columns is NULL or NaN."""

    def apply(self, columns: Columns) -> Columns:
        return filtered(self, columns.features, columns)

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        return [" AND ".join(f"{sql.present(x)} IS NOT NULL" for x in inputs)]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        return [reduce(pc.and_, (arrays.present(x).is_valid() for x in inputs))]


class Filter(Operator):
    """Keeps the rows that meet every condition. NULL and NaN meet no comparison.

    A condition is one of these:

    - `(column, comparison, value)`, with ==, !=, <, <=, >, >=, "in" or "not in";
    - a Spark SQL expression of the columns;
    - a function, whose parameters are named after columns, or which takes the only column, or one
      row or table of them all. `takes` and `skip_nulls` are as for LambdaOp. A function of a pandas
      DataFrame may also return the rows to keep.

    `f` is NVTabular's name for a condition.
    """

    def __init__(
        self,
        *conditions: tuple[str, str, Any] | str | Callable[..., Any],
        f: Callable[..., Any] | None = None,
        takes: str | None = None,
        skip_nulls: bool | None = None,
    ) -> None:
        conditions += () if f is None else (f,)
        for condition in conditions or [None]:
            is_comparison = isinstance(condition, tuple) and len(condition) == 3
            if not (is_comparison or callable(condition) or isinstance(condition, str)):
                raise TypeError(
                    'Filter takes conditions such as ("clicks", ">=", 2), functions and SQL '
                    f"expressions, got {condition!r}."
                )
        self._conditions = [
            (c[0], Compare(c[1], c[2])) if isinstance(c, tuple) else c for c in conditions
        ]
        self._takes = None if takes is None else options.choice("Filter: takes", takes, KINDS)
        self._skip_nulls = skip_nulls

    def apply(self, columns: Columns) -> Columns:
        for condition in self._conditions:
            if isinstance(condition, tuple):
                columns = filtered(condition[1], columns.find(condition[0]), columns)
            elif isinstance(condition, str):
                computation = Condition(SqlText(condition), columns.names, pa.bool_())
                columns = filtered(computation, columns.features, columns)
            else:
                columns = self._by_function(condition, columns)
        return columns

    def _by_function(self, function: Callable[..., Any], columns: Columns) -> Columns:
        parameters, names = source.parameters(function), columns.names
        reads = source.column_reads(function, "".join(parameters[:1]), names)
        table: list[str] = []
        if len(parameters) > 1:
            by_position = len(parameters) == len(names) and {*parameters}.isdisjoint(names)
            inputs = columns.find(names if by_position else parameters)
        elif len(names) > 1 and {*parameters} & {*names} and not reads.names:
            inputs = columns.find(parameters)
        else:
            table = reads.names if reads.is_all else names
            inputs = columns.find(table)
        takes = self._takes or inference.from_hints(function)[0]
        skips = skipped_nulls(function, len(inputs), table, self._skip_nulls)
        return filtered(Predicate(function, pa.bool_(), takes, table, skips), inputs, columns)


@dataclass(frozen=True)
class Compare(_RowFilter):
    comparison: str
    value: Any

    title = "Filter"

    def __post_init__(self) -> None:
        options.choice("Filter: a comparison", self.comparison, [*_COMPARISONS, "in", "not in"])
        check = partial(options.constant, "Filter: a value")
        if self.comparison in _COMPARISONS:
            options.set_fields(self, value=check(self.value))
        elif (
            isinstance(self.value, str)
            or not isinstance(self.value, Iterable)
            or not len(values := list(self.value))
        ):
            raise TypeError(f"Filter: {self.comparison!r} needs a list with some values.")
        else:
            options.set_fields(self, value=list(map(check, values)))

    def _typed(self, kind: Type, name: str = "") -> tuple[list[Constant], Type]:
        values = options.listed(self.value)
        return values, self.common_type(name, kind, values)

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        self._typed(inputs[0].type, inputs[0].name)
        return super().fields(inputs, state)

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        values, kind = self._typed(inputs[0].type)
        x = sql.cast(sql.present(inputs[0]), kind) + " + 0F" * pa.types.is_floating(kind)
        return [f"{x} {self.comparison} ({', '.join(sql.literal(v, kind) for v in values)})"]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        values, kind = self._typed(inputs[0].type)
        x, held = arrays.cast(arrays.present(inputs[0]), kind), [scalar(v, kind) for v in values]
        if self.comparison in _COMPARISONS:
            return [pc.call_function(_COMPARISONS[self.comparison], [x, *held])]
        found = pc.is_in(arrays.key(x), arrays.key(pa.array(held, kind)))
        return [found if self.comparison == "in" else pc.and_not(x.is_valid(), found)]


@dataclass(frozen=True)
class Predicate(Call):
    title = "Filter"
    drops_rows = True
