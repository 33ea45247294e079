"""PCA's work in Spark. Executors add up the partitions' matrices, so the driver gets only one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql.pandas.functions import pandas_udf

from twinudf.compute import gpus
from twinudf.deploy.settings import COLUMNAR_INPUT
from twinudf.ml.pca import scatter
from twinudf.opting_out import internal
from twinudf.spark.state import is_local, version_of
from twinudf.spark.worker import task_device

_MEAN = -1  # in place of a matrix row's number: a partition's count, and then its mean
_ROWS = "row_number int, numbers binary"


class Placement(NamedTuple):
    device: str
    local: bool

    @staticmethod
    def of(spark: SparkSession, device: str) -> Placement:
        if version_of(spark) >= (4, 2):
            spark.conf.set(COLUMNAR_INPUT, "false")
        return Placement(device, is_local(spark))

    @contextmanager
    def library(self) -> Iterator[Any]:
        """In a task: NumPy, or CuPy on the task's GPU."""
        device = task_device(self.device, local=self.local)
        if device == "cpu" or (device == "auto" and not gpus.usable()):
            yield np
            return
        try:
            with gpus.current():
                yield gpus.import_cupy()
        finally:
            gpus.release_memory(0)


def scatter_of(vectors: DataFrame, width: int, device: str) -> scatter.Scatter:
    """Of a DataFrame of one column of arrays."""
    each = partial(_of_partition, width, Placement.of(vectors.sparkSession, device))
    parts = vectors.mapInArrow(internal("pca", each), _ROWS).repartition("row_number")
    parts = parts.mapInArrow(internal("pca", _sum_rows), _ROWS)
    products, means = np.zeros((width, width)), []
    for row, numbers in parts.collect():
        if row == _MEAN:
            means.append(np.frombuffer(numbers))
        else:
            products[row, row:] = products[row:, row] = np.frombuffer(numbers)
    table = np.array(sorted(means, key=bytes))
    return scatter.merged(table[:, 0], table[:, 1:], products)


def _of_partition(
    width: int, placement: Placement, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    with placement.library() as xp:
        found = scatter.accumulate((scatter.matrix_of(b[0], width) for b in batches if len(b)), xp)
    if found:
        upper = ((row, found.products[row, row:]) for row in range(width))
        yield _batch([(_MEAN, np.append(found.rows, found.mean)), *upper])


def _sum_rows(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    sums: dict[int, Any] = {}
    means = []
    for batch in batches:
        for row, numbers in zip(batch[0].to_pylist(), batch[1].to_pylist(), strict=True):
            if row == _MEAN:
                means.append((row, np.frombuffer(numbers)))
            else:
                sums[row] = sums.get(row, 0) + np.frombuffer(numbers)
    yield _batch([*means, *sums.items()])


def _batch(rows: list[tuple[int, Any]]) -> pa.RecordBatch:
    row_numbers = pa.array([row for row, _ in rows], pa.int32())
    numbers = pa.array([values.tobytes() for _, values in rows], pa.binary())
    return pa.record_batch([row_numbers, numbers], ["row_number", "numbers"])


def projected(arrays: Column, components: Any, placement: Placement) -> Column:
    """NULL for NULL."""

    def project(rows):  # type: ignore[no-untyped-def]  # Spark would read hints for its type
        present, result = rows.notna().to_numpy(), np.full(len(rows), None)
        if present.any():
            matrix = scatter.matrix_of(pa.array(list(rows[present])), len(components))
            with placement.library() as xp:
                product = xp.asarray(matrix) @ xp.asarray(components)
                product = product if xp is np else product.get()
            result[present] = pd.Series(list(product)).to_numpy()
        return pd.Series(result)

    udf: Any = pandas_udf
    result: Column = udf(internal("pca", project), "array<double>")(arrays)
    return result
