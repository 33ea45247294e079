"""The sums behind a covariance, in NumPy or CuPy.

Rows are shifted by their first batch's mean before they are multiplied, and partitions are merged
about their own means (Chan, Golub and LeVeque), so that a large mean costs no precision.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.extras import require

MAX_DIMENSIONS = 10_000
"""The driver holds their square in doubles."""


class Scatter(NamedTuple):
    rows: int
    mean: Any
    products: Any
    """The sum of the outer products of the rows less their mean."""


def matrix_of(lists: pa.Array, width: int) -> Any:
    """With no copy."""
    if lists.null_count or (values := lists.flatten()).null_count:
        raise ValueError("PCA: the column has NULL. Drop or fill those rows first.")
    if (sizes := pc.min_max(pc.list_value_length(lists)).as_py()) != {"min": width, "max": width}:
        other = sizes["min"] if sizes["min"] != width else sizes["max"]
        raise ValueError(f"PCA: every vector must have {width} elements, and one has {other}.")
    return values.to_numpy().reshape(-1, width)


def accumulate(matrices: Iterable[Any], xp: Any) -> Scatter | None:
    """`xp` is NumPy or CuPy. The result is on the host."""
    rows, shift, sums, products = 0, None, 0, 0
    for matrix in matrices:
        block = xp.asarray(matrix)
        shift = block.mean(0, xp.float64) if shift is None else shift
        block = block - shift
        rows, sums = rows + len(block), sums + block.sum(0)
        products += block.T @ block
    if shift is None:
        return None
    parts = shift + sums / rows, products - xp.outer(sums, sums) / rows
    mean, centred = parts if xp is np else map(xp.asnumpy, parts)
    if not np.isfinite(centred.diagonal()).all():
        raise ValueError("PCA: the column has NaN, an infinity, or values too large to square.")
    return Scatter(rows, mean, centred)


def merged(counts: Any, means: Any, products: Any) -> Scatter:
    """Of parts with these counts and means, whose own `products` have been added up."""
    mean = means[0] + np.average(means - means[0], 0, counts)
    apart = (means - mean) * np.sqrt(counts)[:, None]
    return Scatter(int(sum(counts)), mean, products + apart.T @ apart)


def components(scatter: Scatter, k: int) -> tuple[Any, Any]:
    """As columns, each with its largest element positive; and their shares of the variance."""
    require("twinudf.ml.PCA", "pca")
    from scipy.linalg import eigh  # only the driver needs SciPy

    total, width = scatter.products.trace(), len(scatter.products)
    values, vectors = eigh(scatter.products, subset_by_index=(width - k, width - 1))
    values, vectors = values[::-1].clip(0), vectors[:, ::-1]
    signs = np.sign(vectors[np.abs(vectors).argmax(0), np.arange(k)])
    return vectors * signs, values / total if total > 0 else values
