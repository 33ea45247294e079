"""Fitting two principal components to floats in Parquet, beside Spark ML on the same machine."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.ml import feature
from pyspark.ml.functions import array_to_vector
from pyspark.sql import DataFrame

from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check
from twinudf.commands.bench.tables import bench_session, parquet_table
from twinudf.deploy.machine import find_gpu
from twinudf.ml import PCA

_FILES = 16


def _fit(kind: Any, df: DataFrame) -> tuple[float, Any]:
    """Once, after a warm-up on its first columns, which starts every worker."""
    small, whole = (
        part if kind is PCA else part.select(array_to_vector(part["x"]).alias("x"))
        for part in (df.selectExpr("slice(x, 1, 8) AS x"), df)
    )
    estimator = kind(k=2, inputCol="x", outputCol="y")
    estimator.fit(small)
    start = time.perf_counter()
    model = estimator.fit(whole)
    return time.perf_counter() - start, model.pc.toArray()


def run(options: Options) -> Iterator[Result]:
    rows, width = options.matrix
    block = np.random.default_rng(0).random((max(rows // _FILES, 2), max(width, 2)), np.float32)
    block[:, :2] *= [4, 3]  # so that two components stand out, and can be compared
    lists = pa.ListArray.from_arrays(np.arange(0, block.size + 1, block.shape[1]), block.ravel())
    device = "gpu" if find_gpu() else "cpu"
    spark = bench_session(device)
    spark.conf.set("spark.sql.parquet.columnarReaderBatchSize", 256)
    with parquet_table(spark, pa.table({"x": lists}), _FILES) as table:
        seconds, ours = _fit(PCA, table.df)
        bench_session("cpu")
        peer_seconds, theirs = _fit(feature.PCA, table.df)
    check(np.allclose(np.abs(ours), np.abs(theirs), atol=1e-6), "PCA")
    case, target = f"{len(block) * _FILES:,} x {width:,}, {device}", 15 if device == "gpu" else 3
    yield Result("pca", case, table.size, seconds, "Spark ML", peer_seconds, target)
