"""Operators that fit statistics for each key, and join them back. NULL is a key like any other."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.features import arrays, sql
from twinudf.features.datatypes import DOUBLE, FLOAT, LONG, Type
from twinudf.features.graph.computation import Computation, Record, State
from twinudf.features.graph.nodes import Columns, Feature, Operator, Selection, Step
from twinudf.features.graph.protocols import Query, Sorter
from twinudf.features.ops import options
from twinudf.features.schema import Field
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table

_MOMENTS = ["n", "sum", "m2", "min", "max"]

# From the moments: as SQL, and on NumPy arrays in which NaN is NULL.
_STATISTICS: dict[str, tuple[str, Any]] = {
    "sum": ("{sum}", lambda m: m["sum"]),
    "mean": ("{sum} / nullif({n}, 0)", lambda m: m["sum"] / m["n"]),
    "var": ("{m2} / nullif({n} - 1, 0)", lambda m: m["m2"] / (m["n"] - 1)),
    "std": ("sqrt({m2} / nullif({n} - 1, 0))", lambda m: np.sqrt(m["m2"] / (m["n"] - 1))),
    "min": ("{min}", lambda m: m["min"]),
    "max": ("{max}", lambda m: m["max"]),
}


def _joined(group: Sequence[Feature]) -> str:
    return "_".join(feature.name for feature in group)


@dataclass(frozen=True)
class JoinGroupby(Operator):
    """For each column or group of columns, the `stats` of its keys in the fitted data.

    "count" gives `<key>_count`. "sum", "mean", "std", "var", "min" and "max" give
    `<key>_<column>_<stat>` for each of `cont_cols`, over its finite values.
    """

    cont_cols: Selection = ()
    stats: str | Sequence[str] = ("count",)

    def __post_init__(self) -> None:
        known = ["count", *_STATISTICS]
        stats = [options.choice("JoinGroupby: stats", s, known) for s in options.listed(self.stats)]
        if not stats or (set(stats) != {"count"} and not Columns.of(self.cont_cols).groups):
            raise ValueError("JoinGroupby needs stats, and cont_cols for any but the count.")
        options.set_fields(self, stats=stats)

    def apply(self, columns: Columns) -> Iterable[Feature]:
        stats = [stat for stat in self.stats if stat != "count"]
        if not stats and columns.find(self.cont_cols):
            raise ValueError(
                'JoinGroupby: cont_cols needs stats other than "count", such as "mean".'
            )
        for group in columns.groups:
            if "count" in self.stats:
                yield from Step(KeyCount(), group).outputs([f"{_joined(group)}_count"])
            for value in columns.find(self.cont_cols) if stats else ():
                names = [f"{_joined(group)}_{value.name}_{stat}" for stat in stats]
                yield from Step(KeyStatistics(stats), group, (value,)).outputs(names)


class _ByKey(Computation):
    title = "JoinGroupby"
    reads_keys = True

    def _continuous(self, inputs: Sequence[Field], *kinds: pa.DataType) -> list[Field]:
        for field in inputs:
            self.require_key(field)
        return [Field("", kind).continuous(kind) for kind in kinds]

    def records(
        self, query: Query, inputs: Sequence[Sql], fit_inputs: Sequence[Sql]
    ) -> dict[str, list[Record]]:
        value = Sql(sql.finite(fit_inputs[0]), DOUBLE) if fit_inputs else None
        return {"keys": [Record(list(map(sql.key, inputs)), value)]}


def _look_in_sql(query: Query, table: Table, keys: Sequence[Sql], names: list[str]) -> list[str]:
    return query.lookup(table, list(map(sql.key, keys)), names, nulls_match=True)


def _look_in_arrow(table: Table, keys: Sequence[pa.Array], names: list[str]) -> list[pa.Array]:
    return table.lookup(list(map(arrays.key, keys)), names, nulls_match=True)


@dataclass(frozen=True)
class KeyCount(_ByKey):
    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        return self._continuous(inputs, LONG)

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        return [f"coalesce({_look_in_sql(query, state['keys'], inputs, ['count'])[0]}, 0L)"]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        return [_look_in_arrow(state["keys"], inputs, ["count"])[0].fill_null(0)]


@dataclass(frozen=True)
class KeyStatistics(_ByKey):
    stats: Sequence[str]

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        return self._continuous(inputs, *[DOUBLE] * len(self.stats))

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        found = _look_in_sql(query, state["keys"], inputs, _MOMENTS)
        moments = dict(zip(_MOMENTS, found, strict=True))
        return [f"nanvl({_STATISTICS[stat][0].format(**moments)}, NULL)" for stat in self.stats]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        found = _look_in_arrow(state["keys"], inputs, _MOMENTS)
        moments = dict(zip(_MOMENTS, map(arrays.numbers, found), strict=True))
        return [arrays.from_numbers(_STATISTICS[stat][1](moments)) for stat in self.stats]


@dataclass(frozen=True)
class TargetEncoding(Operator):
    """For each column or group of columns, and each `target`, the key's mean target drawn towards
    the overall mean: (sum + p_smooth * mean) / (count + p_smooth), as `TE_<keys>_<target>`.

    On data that has the target, a row's own fold is left out of its key's sum and count. `kfold=1`
    has no folds. Other data gets the plain formula.

    `out_col` names the outputs instead: a name for each column or group, or with several targets
    a list of names for each. `out_dtype` is float32 or float64.
    """

    target: Selection
    _: KW_ONLY
    kfold: int = 3
    fold_seed: int = 42
    p_smooth: float = 20
    out_col: str | Sequence[str | Sequence[str]] | None = None
    out_dtype: Any = None

    def __post_init__(self) -> None:
        smoothing = options.real("TargetEncoding: p_smooth", self.p_smooth)
        if not 0 <= smoothing < math.inf:
            raise ValueError(f"TargetEncoding: p_smooth must be 0 or more, got {smoothing}.")
        if not Columns.of(self.target).groups:
            raise ValueError("TargetEncoding needs a target.")
        folds = options.integer("TargetEncoding: kfold", self.kfold, 1)
        seed = options.integer("TargetEncoding: fold_seed", self.fold_seed)
        options.set_fields(self, kfold=folds, fold_seed=seed, p_smooth=float(smoothing))
        kind = "float32" if self.out_dtype is None else self.out_dtype
        options.set_fields(self, out_dtype=options.float_type("TargetEncoding: out_dtype", kind))

    def apply(self, columns: Columns) -> Iterable[Feature]:
        computation = TargetMean(self.kfold, self.fold_seed, self.p_smooth, self.out_dtype)
        targets = columns.find(self.target)
        for group, names in zip(columns.groups, self._names(columns, targets), strict=True):
            for target, name in zip(targets, names, strict=True):
                yield from Step(computation, group, (target,)).outputs([name])

    def _names(self, columns: Columns, targets: Sequence[Feature]) -> list[list[str]]:
        if self.out_col is None:
            return [[f"TE_{_joined(g)}_{t.name}" for t in targets] for g in columns.groups]
        names = list(map(options.listed, options.listed(self.out_col)))
        if list(map(len, names)) != [len(targets)] * len(columns.groups) or not all(
            isinstance(name, str) and name for own in names for name in own
        ):
            raise ValueError(
                f"TargetEncoding: out_col needs an entry for each of {len(columns.groups)} columns "
                f"or groups, with a name for each of {len(targets)} targets, got {self.out_col!r}."
            )
        return names


@dataclass(frozen=True)
class TargetMean(_ByKey):
    folds: int
    seed: int
    smoothing: float
    result: Type = FLOAT

    title = "TargetEncoding"

    @property
    def needs_identity(self) -> bool:
        return self.folds > 1

    def _fold(self, query: Query) -> Sql:
        return Sql(f"pmod(xxhash64({query.identity}, {self.seed}), {self.folds}L)", LONG)

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        return self._continuous(inputs, self.result)

    def records(
        self, query: Query, inputs: Sequence[Sql], fit_inputs: Sequence[Sql]
    ) -> dict[str, list[Record]]:
        records = super().records(query, inputs, fit_inputs)
        keys, target = records["keys"][0]
        records["overall"] = [Record((), target)]
        if self.folds > 1:
            records["folds"] = [Record([*keys, self._fold(query)], target)]
        return records

    def learn(self, sorter: Sorter, tallies: Mapping[str, Table], before: State) -> State:
        rows = tallies["overall"].arrow().to_pylist()
        mean = rows[0]["sum"] / rows[0]["n"] if rows and rows[0]["n"] else None
        if not math.isfinite(mean or 0):
            raise OverflowError("its target is too large to add up. Clip it first")
        return {"mean": mean}

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        if state["mean"] is None:
            return [sql.cast("NULL", self.result)]
        found = _look_in_sql(query, state["keys"], inputs, ["n", "sum"])
        terms = [f"coalesce({name}, 0D)" for name in found]
        if "folds" in state:
            own = _look_in_sql(query, state["folds"], [*inputs, self._fold(query)], ["n", "sum"])
            terms = [f"({a} - coalesce({b}, 0D))" for a, b in zip(terms, own, strict=True)]
        (n, total), mean, p = terms, sql.literal(state["mean"]), sql.literal(self.smoothing)
        return [
            sql.cast(f"IF({n} > 0, ({total} + {p} * {mean}) / ({n} + {p}), {mean})", self.result)
        ]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        return self._encoded(_counts_and_sums(state["keys"], inputs), state)

    def out_of_fold_in_arrow(
        self, inputs: Sequence[pa.Array], state: State, identity: pa.Array
    ) -> list[pa.Array]:
        hashes = arrays.xxhash64([identity, arrays.constant(self.seed, len(identity))])
        fold = pa.array(hashes.to_numpy() % self.folds)
        own = _counts_and_sums(state["folds"], [*inputs, fold])
        return self._encoded(_counts_and_sums(state["keys"], inputs) - own, state)

    def _encoded(self, counts_and_sums: Any, state: State) -> list[pa.Array]:
        n, total = counts_and_sums
        mean, p = math.nan if state["mean"] is None else state["mean"], self.smoothing
        encoded = np.where(n > 0, (total + p * mean) / (n + p), mean)
        return [arrays.from_numbers(encoded, self.result)]


def _counts_and_sums(table: Table, keys: Sequence[pa.Array]) -> Any:
    """As two rows of NumPy, with 0 for a key that is not there."""
    found = np.array([arrays.numbers(x) for x in _look_in_arrow(table, keys, ["n", "sum"])])
    return np.where(np.isnan(found), 0, found)
