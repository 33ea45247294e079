"""ColumnSimilarity: how alike two rows of sparse matrices are."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.features import arrays, sql
from twinudf.features.graph.computation import Computation, State
from twinudf.features.graph.nodes import Columns, Feature, Operator, Step
from twinudf.features.graph.protocols import Query
from twinudf.features.ops import options
from twinudf.features.schema import Field
from twinudf.features.sql import Sql
from twinudf.features.storage.tables import Table

_PARTS = ["columns", "weights"]


class ColumnSimilarity(Operator):
    """For a pair of columns of row numbers, the similarity of that row of `left_features` and that
    of `right_features` (by default the same matrix), as the FLOAT `a_b_sim`.

    The matrices are SciPy's sparse ones or NumPy's. `metric` is "inner", "cosine", or "tfidf": the
    cosine after weighing each column by ln(rows / rows that have it). A row that the matrix lacks
    gives NULL, and a row of zeros gives 0.
    """

    def __init__(self, left_features: Any, right_features: Any = None, metric: str = "tfidf"):
        options.choice("ColumnSimilarity: metric", metric, ("inner", "cosine", "tfidf"))
        left, width = _rows_of(left_features, metric)
        right, other = (left, width) if right_features is None else _rows_of(right_features, metric)
        if width != other:
            raise ValueError(f"ColumnSimilarity: the matrices have {width} and {other} columns.")
        self._computation = InnerProduct(left, right)

    def apply(self, columns: Columns) -> Iterable[Feature]:
        loose = tuple(group[0] for group in columns.groups if len(group) == 1)
        for pair in [*filter(None, [loose]), *(g for g in columns.groups if len(g) > 1)]:
            if len(pair) != 2:
                names = [feature.name for feature in pair]
                raise ValueError(f"ColumnSimilarity takes pairs of columns, got {names}.")
            yield from Step(self._computation, pair).outputs([f"{pair[0].name}_{pair[1].name}_sim"])


def _rows_of(matrix: Any, metric: str) -> tuple[Table, int]:
    """Weighted so that the metric is an inner product, and the matrix's width."""
    matrix = matrix if hasattr(matrix, "tocoo") else np.asarray(matrix)
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
        raise TypeError("ColumnSimilarity needs a matrix of numbers, sparse or dense.")
    if hasattr(matrix, "tocoo"):
        matrix = matrix.tocsr(copy=True)
        matrix.sum_duplicates()
    (height, width), (rows, columns) = matrix.shape, matrix.nonzero()
    weights = np.asarray(matrix[rows, columns], np.float64).ravel() if len(rows) else np.empty(0)
    if not np.isfinite(weights).all():
        raise ValueError("ColumnSimilarity: a matrix holds NaN or an infinity.")
    if metric == "tfidf":
        _, places, counts = np.unique(columns, return_inverse=True, return_counts=True)
        weights = weights * np.log(height / counts)[places]
    if metric != "inner":
        norms = np.sqrt(np.bincount(rows, weights**2, height))
        weights = weights / np.where(norms > 0, norms, 1)[rows]
    offsets = pa.array(rows.searchsorted(np.arange(height + 1)), pa.int32())
    parts = (pa.ListArray.from_arrays(offsets, x) for x in (columns.astype(np.int64), weights))
    return Table.keyed([pa.array(np.arange(height))], dict(zip(_PARTS, parts, strict=True))), width


@dataclass(frozen=True)
class InnerProduct(Computation):
    left: Table
    right: Table

    title = "ColumnSimilarity"
    reads_keys = True

    def fields(self, inputs: Sequence[Field], state: State) -> list[Field]:
        for field in inputs:
            self.require(field, pa.types.is_integer, "integers", lists=False)
        return [Field("", pa.float32()).continuous(pa.float32())]

    def in_sql(self, query: Query, inputs: Sequence[Sql], state: State) -> list[str]:
        left, right = (
            "map_from_arrays({}, {})".format(*query.lookup(table, [sql.key(x)], _PARTS))
            for table, x in zip((self.left, self.right), inputs, strict=True)
        )
        products = f"map_values(map_zip_with({left}, {right}, (k, a, b) -> coalesce(a * b, 0D)))"
        return [f"CAST(aggregate({products}, 0D, (total, p) -> total + p) AS FLOAT)"]

    def in_arrow(self, inputs: Sequence[pa.Array], state: State) -> list[pa.Array]:
        sides = [
            table.lookup([arrays.key(x)], _PARTS)
            for table, x in zip((self.left, self.right), inputs, strict=True)
        ]
        count = len(inputs[0])
        rows = [np.repeat(np.arange(count), arrays.lengths(columns)) for columns, _ in sides]
        cells = [c.flatten().to_numpy() * count + r for (c, _), r in zip(sides, rows, strict=True)]
        _, *shared = np.intersect1d(cells[0], cells[1], assume_unique=True, return_indices=True)
        a, b = (w.flatten().to_numpy()[s] for (_, w), s in zip(sides, shared, strict=True))
        totals = np.bincount(rows[0][shared[0]], a * b, count)
        unknown = arrays.nulls(sides[0][0]) | arrays.nulls(sides[1][0])
        return [arrays.from_numbers(np.where(unknown, np.nan, totals), pa.float32())]
