"""Operators on one number at a time, in a column or in its lists."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays, sql
from twinudf.features.datatypes import DOUBLE, Type, element, scalar, shaped_like
from twinudf.features.graph.computation import Record, State
from twinudf.features.graph.nodes import Columns, Feature, Step
from twinudf.features.graph.protocols import Query, Sorter
from twinudf.features.ops import options
from twinudf.features.ops.per_column import PerColumn
from twinudf.features.schema import Field
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table

MOST_BOUNDARIES = 1000


class _Elementwise(PerColumn):
    by_value = True

    def field(self, x: Field) -> Field:
        raise NotImplementedError

    def value_in_sql(self, x: Sql, state: State) -> str:
        raise NotImplementedError

    def value_in_arrow(self, x: pa.Array, state: State) -> pa.Array:
        raise NotImplementedError

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        self.require_number(inputs[0])
        return [self.field(inputs[0])]

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        return [sql.each(inputs[0], lambda x: self.value_in_sql(x, state))]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        return [arrays.each(inputs[0], lambda x: self.value_in_arrow(x, state))]


@dataclass(frozen=True)
class Clip(_Elementwise):
    """Keeps values from `min_value` to `max_value`. One of them may be left out."""

    min_value: float | None = None
    max_value: float | None = None

    def __post_init__(self) -> None:
        for name in ("min_value", "max_value"):
            if (value := getattr(self, name)) is not None:
                options.set_fields(self, **{name: options.real(f"Clip: {name}", value)})
        low, high = self.min_value, self.max_value
        if low is None and high is None:
            raise ValueError("Clip needs min_value, max_value or both.")
        if low is not None and high is not None and low > high:
            raise ValueError(f"Clip: min_value {low} is above max_value {high}.")

    def _type(self, kind: Type, name: str = "") -> Type:
        return self.common_type(name, kind, [self.min_value, self.max_value])

    def field(self, x: Field) -> Field:
        return x.continuous(shaped_like(x.type, self._type(element(x.type), x.name)))

    def value_in_sql(self, x: Sql, state: State) -> str:
        kind = self._type(x.type)
        value = clipped = sql.cast(sql.present(x), kind)
        for bound, beyond in ((self.min_value, "<"), (self.max_value, ">")):
            if bound is not None:
                limit = sql.literal(bound, kind)
                clipped = f"IF({value} {beyond} {limit}, {limit}, {clipped})"
        return clipped

    def value_in_arrow(self, x: pa.Array, state: State) -> pa.Array:
        x = arrays.cast(arrays.present(x), self._type(x.type))
        for bound, beyond in ((self.min_value, pc.less), (self.max_value, pc.greater)):
            if bound is not None:
                limit = scalar(bound, x.type)
                x = pc.if_else(beyond(x, limit), limit, x)
        return x


@dataclass(frozen=True)
class LogOp(_Elementwise):
    """ln(1 + x) as a FLOAT, and NULL for -1 or less."""

    def field(self, x: Field) -> Field:
        return x.continuous(shaped_like(x.type, pa.float32()))

    def value_in_sql(self, x: Sql, state: State) -> str:
        return f"CAST(log1p({sql.number(x)}) AS FLOAT)"

    def value_in_arrow(self, x: pa.Array, state: State) -> pa.Array:
        values = arrays.numbers(x)
        logs = np.log1p(values)  # NaN under -1
        logs[values == -1] = np.nan
        return arrays.from_numbers(logs, pa.float32())


@dataclass(frozen=True)
class _Rescale(_Elementwise):
    """(x - shift) / scale, from the moments of the finite values."""

    out_dtype: Any = "float64"

    def __post_init__(self) -> None:
        name = np.dtype(self.out_dtype).name if isinstance(self.out_dtype, type) else self.out_dtype
        what = f"{self.title}: out_dtype"
        options.set_fields(self, out_dtype=options.choice(what, str(name), ("float32", "float64")))

    def terms(self, moments: Mapping[str, Any]) -> tuple[float, float]:
        raise NotImplementedError

    def records(
        self, query: Query, inputs: Sequence[Sql], fit_inputs: Sequence[Sql]
    ) -> dict[str, list[Record]]:
        (x,) = inputs
        return {"moments": [Record((), Sql(sql.each(x, sql.finite), shaped_like(x.type, DOUBLE)))]}

    def learn(self, sorter: Sorter, tallies: Mapping[str, Table], before: State) -> State:
        rows = tallies["moments"].arrow().to_pylist()
        shift, scale = self.terms(rows[0]) if rows and rows[0]["n"] else (0.0, 1.0)
        if not math.isfinite(shift + scale):
            raise OverflowError("its values are too large to add up. Clip them first")
        return {"shift": shift, "scale": scale}

    def field(self, x: Field) -> Field:
        return x.continuous(shaped_like(x.type, pa.type_for_alias(self.out_dtype)))

    def value_in_sql(self, x: Sql, state: State) -> str:
        shift, scale = sql.literal(state["shift"]), sql.literal(state["scale"])
        value = f"({sql.number(x)} - {shift}) / {scale}"
        if not state["scale"]:
            value = f"IF({sql.number(x)} IS NULL, NULL, 0.5D)"
        return sql.cast(value, pa.type_for_alias(self.out_dtype))

    def value_in_arrow(self, x: pa.Array, state: State) -> pa.Array:
        values = arrays.numbers(x)
        if state["scale"]:
            values = (values - state["shift"]) / state["scale"]
        else:
            values = np.where(np.isnan(values), np.nan, 0.5)
        return arrays.from_numbers(values, pa.type_for_alias(self.out_dtype))


@dataclass(frozen=True)
class Normalize(_Rescale):
    """(x - mean) / the sample's standard deviation. A constant column is only centred."""

    def terms(self, moments: Mapping[str, Any]) -> tuple[float, float]:
        if moments["min"] == moments["max"]:  # its sum may have rounded
            return moments["min"], 1.0
        return moments["sum"] / moments["n"], math.sqrt(moments["m2"] / (moments["n"] - 1)) or 1.0


@dataclass(frozen=True)
class NormalizeMinMax(_Rescale):
    """(x - min) / (max - min), which new data can leave. A constant column gives 0.5."""

    def terms(self, moments: Mapping[str, Any]) -> tuple[float, float]:
        return moments["min"], moments["max"] - moments["min"]


@dataclass(frozen=True)
class Bucketize(_Elementwise):
    """How many of the ascending `boundaries` are at most x. NULL and NaN go in the last bucket.

    `boundaries` is a list, or a dict with a list for each column.
    """

    boundaries: Any

    def __post_init__(self) -> None:
        if isinstance(self.boundaries, Mapping):
            for boundaries in self.boundaries.values():
                Bucketize(boundaries)
            return
        what = "Bucketize: each boundary"
        edges = [float(options.real(what, edge)) for edge in options.listed(self.boundaries)]
        options.integer("Bucketize: the number of boundaries", len(edges), 1, MOST_BOUNDARIES)
        if any(low > high for low, high in pairwise(edges)):
            raise ValueError("Bucketize: the boundaries must ascend.")
        options.set_fields(self, boundaries=edges)

    def apply(self, columns: Columns) -> Iterable[Feature]:
        given = options.by_column("Bucketize: boundaries", self.boundaries, columns.names)
        for feature, boundaries in zip(columns.features, given, strict=True):
            yield from Step(Bucketize(boundaries), (feature,)).outputs([feature.name])

    def field(self, x: Field) -> Field:
        return x.categorical(shaped_like(x.type, pa.int32()), len(self.boundaries) + 1)

    def _edges(self, kind: Type) -> Any:
        """A FLOAT 0.7 lies under the DOUBLE 0.7, so its boundaries round as it did."""
        return np.array(self.boundaries, np.float32 if kind == pa.float32() else np.float64)

    def value_in_sql(self, x: Sql, state: State) -> str:
        edges = self._edges(x.type).tolist()

        def search(first: int, last: int) -> str:
            if first == last:
                return str(first)
            middle = (first + last) // 2
            below = f"{sql.cast(x, DOUBLE)} < {sql.literal(edges[middle])}"
            return f"IF({below}, {search(first, middle)}, {search(middle + 1, last)})"

        return search(0, len(edges))

    def value_in_arrow(self, x: pa.Array, state: State) -> pa.Array:
        return pa.array(self._edges(x.type).searchsorted(arrays.numbers(x), "right"), pa.int32())
