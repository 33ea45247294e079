"""Operators that read other rows of a group, in order. `memory.sequences` has their twins."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace

import pyarrow as pa

from twinudf.features import datatypes, sql
from twinudf.features.datatypes import DOUBLE, LONG
from twinudf.features.graph.computation import Computation, State
from twinudf.features.graph.nodes import Columns, Feature, Operator, Selection, Step
from twinudf.features.graph.protocols import Query
from twinudf.features.ops import options
from twinudf.features.schema import Field
from twinudf.features.sql import Sql

_ORDERED = ("list", "first", "last")
_COUNTS = {"count": "count({})", "nunique": "count(DISTINCT {})"}
_ARITHMETIC = {
    "sum": "sum({})",
    "mean": "avg({})",
    "median": "percentile({}, 0.5)",
    "std": sql.spread("stddev_samp", "{0}"),
    "var": sql.spread("var_samp", "{0}"),
}
_AGGREGATES = (*_ORDERED, *_COUNTS, *_ARITHMETIC, "min", "max")


@dataclass(frozen=True)
class _InGroups(Computation):
    """Its inputs are `keys` columns, then `sorts` columns, then values."""

    keys: int
    sorts: int

    needs_other_rows = True

    def _check(self, inputs: Sequence[Field]) -> None:
        for field in inputs[: self.keys]:
            self.require_key(field)
        for field in inputs[self.keys : self.keys + self.sorts]:
            self._require_sortable(field)

    def _require_sortable(self, field: Field, *, lists: bool = False) -> None:
        self.require(field, lambda kind: not pa.types.is_nested(kind), "plain values", lists=lists)

    def _order(self, query: Query, inputs: Sequence[Sql]) -> list[str]:
        sorts = inputs[self.keys : self.keys + self.sorts]
        return list(map(sql.present, sorts)) or [str(query.position)]

    def step(self, inputs: tuple[Feature, ...]) -> Step:
        step = Step(self, inputs)
        if self.needs_position and any(other.computation.merges_rows for other in step.rows):
            raise ValueError(f"{self.title} needs sort_cols, since a Groupby's rows have no order.")
        return step


@dataclass(frozen=True)
class Groupby(Operator):
    """One row for each key of `groupby_cols`, over all partitions: the keys, and `<column>_<agg>`.

    `aggs` is one or several of list, first, last, count, nunique, sum, mean, median, std, var, min
    and max, for all the other columns or as a dict by column. Lists follow `sort_cols` and then
    their values, or else the order in which Spark reads the rows. `ascending` turns only the lists:
    first is always the earliest.
    """

    groupby_cols: Selection
    sort_cols: Selection = ()
    aggs: str | Sequence[str] | Mapping[str, str | Sequence[str]] = "list"
    _: KW_ONLY
    ascending: bool = True

    def apply(self, columns: Columns) -> Iterable[Feature]:
        keys, sorts = columns.find(self.groupby_cols), columns.find(self.sort_cols)
        if not keys:
            raise ValueError("Groupby needs groupby_cols.")
        by_name = isinstance(self.aggs, Mapping)
        values = [feature for feature in columns.features if by_name or feature not in keys]
        chosen = options.by_column("Groupby: aggs", self.aggs, [f.name for f in values], ())
        wanted = [
            (feature, options.choice("Groupby: aggs", aggregate, _AGGREGATES))
            for feature, aggregates in zip(values, chosen, strict=True)
            for aggregate in options.listed(aggregates)
        ]
        rows = frozenset().union(*(feature.rows for feature in columns.features))
        inputs = (*keys, *sorts, *(feature for feature, _ in wanted))
        computation = Gather(
            len(keys), len(sorts), [name for _, name in wanted], bool(self.ascending)
        )
        step = computation.step(tuple(replace(f, rows=f.rows | rows) for f in inputs))
        return step.outputs([*(f.name for f in keys), *(f"{f.name}_{agg}" for f, agg in wanted)])


@dataclass(frozen=True)
class Gather(_InGroups):
    aggregates: Sequence[str]
    """One for each value."""
    ascending: bool

    title = "Groupby"
    merges_rows = True

    def __post_init__(self) -> None:
        for name in self.aggregates:
            options.choice("Groupby: aggs", name, _AGGREGATES)

    @property
    def needs_position(self) -> bool:
        return not self.sorts and any(name in _ORDERED for name in self.aggregates)

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        self._check(inputs)
        values = zip(inputs[self.keys + self.sorts :], self.aggregates, strict=True)
        return [*inputs[: self.keys], *(self._field(*pair) for pair in values)]

    def _field(self, x: Field, aggregate: str) -> Field:
        if aggregate in _ARITHMETIC:
            self.require_number(x, lists=False)
            whole = aggregate == "sum" and (pa.types.is_integer(x.type) or x.type == pa.bool_())
            return x.continuous(LONG if whole else DOUBLE)
        self._require_sortable(x, lists=aggregate in _ORDERED)
        if aggregate in _COUNTS:
            return Field("", LONG).continuous(LONG)
        return x.resized(pa.list_(x.type)) if aggregate == "list" else x

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        values = list(zip(inputs[self.keys + self.sorts :], self.aggregates, strict=True))
        # One sorted list of whole rows keeps the columns' lists in step.
        listed = list(dict.fromkeys(sql.present(x) for x, name in values if name in _ORDERED))
        parts = [*self._order(query, inputs), *listed]
        row = ", ".join(f"{part} AS f{i}" for i, part in enumerate(parts))
        rows = f"collect_list(struct({row}))"

        def aggregate(x: Sql, name: str) -> str:
            value = sql.present(x)
            if name in _ORDERED:
                member = f"f{len(parts) - len(listed) + listed.index(value)}"
                if name == "list":
                    return f"sort_array({rows}, {self.ascending}).{member}"
                return f"element_at(sort_array({rows}).{member}, {1 if name == 'first' else -1})"
            if name in _ARITHMETIC:
                kind = self._field(Field("", x.type), name).type
                return sql.present(Sql(_ARITHMETIC[name].format(sql.cast(value, kind)), kind))
            return _COUNTS.get(name, name + "({})").format(value)

        keys = list(map(sql.present, inputs[: self.keys]))
        return query.regroup(keys, [aggregate(*pair) for pair in values])


@dataclass(frozen=True)
class DifferenceLag(Operator):
    """A value less the one `shift` rows earlier among the rows with the same `partition_cols`, as
    the FLOAT `<column>_difference_lag_<shift>`. Timestamps give seconds, and dates days.

    `shift` may be negative, or a list. Rows follow `sort_cols` and then the value, or else the
    order in which Spark reads them.
    """

    partition_cols: Selection
    shift: int | Sequence[int] = 1
    _: KW_ONLY
    sort_cols: Selection = ()

    def apply(self, columns: Columns) -> Iterable[Feature]:
        keys, sorts = columns.find(self.partition_cols), columns.find(self.sort_cols)
        shifts = [options.integer("DifferenceLag: shift", s) for s in options.listed(self.shift)]
        if not (keys and shifts):
            raise ValueError("DifferenceLag needs partition_cols and a shift.")
        for feature in columns.features:
            step = Lag(len(keys), len(sorts), shifts).step((*keys, *sorts, feature))
            yield from step.outputs(f"{feature.name}_difference_lag_{shift}" for shift in shifts)


@dataclass(frozen=True)
class Lag(_InGroups):
    shifts: Sequence[int]

    title = "DifferenceLag"

    @property
    def needs_position(self) -> bool:
        return not self.sorts

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        def has_differences(kind: pa.DataType) -> bool:
            return datatypes.is_number(kind) or pa.types.is_temporal(kind)

        self._check(inputs)
        self.require(inputs[-1], has_differences, "numbers, dates or timestamps", lists=False)
        return [inputs[-1].continuous(pa.float32())] * len(self.shifts)

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        x = inputs[-1]
        keys = ", ".join(map(sql.present, inputs[: self.keys]))
        order = ", ".join([*self._order(query, inputs), sql.present(x)])

        def difference(shift: int) -> str:
            function = f"lag({x}, {shift})" if shift >= 0 else f"lead({x}, {-shift})"
            other = Sql(f"{function} OVER (PARTITION BY {keys} ORDER BY {order})", x.type)
            if pa.types.is_date(x.type):
                return f"datediff({x}, {other})"
            if pa.types.is_timestamp(x.type) and not x.type.tz:
                return f"timestampdiff(MICROSECOND, {other}, {x}) / 1e6D"
            if pa.types.is_timestamp(x.type):
                return f"(unix_micros({x}) - unix_micros({other})) / 1e6D"
            if x.type == LONG:  # a double would round times in nanoseconds
                return f"CAST({x} AS DECIMAL(19)) - CAST({other} AS DECIMAL(19))"
            return f"nanvl({sql.cast(x, DOUBLE)} - {sql.cast(other, DOUBLE)}, NULL)"

        return [sql.cast(difference(shift), pa.float32()) for shift in self.shifts]
