"""Criteo from Parquet: fit, transform and write, beside the same steps in Spark ML."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from pyspark.ml import Pipeline
from pyspark.ml.feature import Imputer, StandardScaler, StringIndexer, VectorAssembler
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check
from twinudf.commands.bench.tables import bench_session
from twinudf.datasets import criteo
from twinudf.datasets.criteo import CATEGORICAL, CONTINUOUS, LABEL
from twinudf.features import Workflow

Job = Callable[[DataFrame], DataFrame]

_GROWTH, _ALLOWED = 10, 1.2
_GPU_ROWS_A_SECOND = 15e6
_POOL_BYTES = 2 << 30
_FOR_SPEED = {
    "spark.sql.files.maxPartitionBytes": "512m",
    "spark.sql.shuffle.partitions": os.cpu_count(),
    "spark.rapids.memory.pinnedPool.size": "12g",
}
_FOR_A_SMALL_POOL = {
    "spark.rapids.memory.gpu.allocSize": _POOL_BYTES,
    "spark.rapids.memory.gpu.minAllocFraction": 0,
    "spark.rapids.sql.batchSizeBytes": "128m",
    "spark.rapids.sql.reader.chunked.limitMemoryUsage": True,
    "spark.rapids.sql.concurrentGpuTasks": 1,
    "spark.rapids.sql.concurrentGpuTasks.dynamic": False,
}


def _ours(df: DataFrame) -> DataFrame:
    result: DataFrame = Workflow(criteo.workflow_columns()).fit_transform(df)
    return result


def _sparks(df: DataFrame) -> DataFrame:
    """Spark ML has no threshold, and its Imputer no constant, so those two steps differ."""
    ids, logs = [f"{name}_id" for name in CATEGORICAL], [f"{name}_log" for name in CONTINUOUS]
    clipped = [F.log1p(F.when(F.col(name) < 0, 0).otherwise(F.col(name))) for name in CONTINUOUS]
    df = df.withColumns(dict(zip(logs, clipped, strict=True)))
    stages: list[Any] = [
        StringIndexer(inputCols=CATEGORICAL, outputCols=ids, handleInvalid="keep"),
        Imputer(inputCols=logs, outputCols=logs),
        VectorAssembler(inputCols=logs, outputCol="logs"),
        StandardScaler(inputCol="logs", outputCol="scaled", withMean=True),
    ]
    table = Pipeline(stages=stages).fit(df).transform(df)
    # The ids' metadata lists every value, and would go into the footer of each file.
    plain = [
        (F.col(i).cast("long")).alias(n, metadata={}) for i, n in zip(ids, CATEGORICAL, strict=True)
    ]
    return table.select(*plain, "scaled", LABEL)


class _Table:
    def __init__(self, df: DataFrame, rows: int, folder: Path) -> None:
        self.rows, self._output = rows, str(folder / "output")
        df.write.parquet(str(folder / "input"))
        self.size = sum(file.stat().st_size for file in (folder / "input").glob("*.parquet"))
        self._df = df.sparkSession.read.parquet(str(folder / "input"))

    def bytes_in_memory(self) -> float:
        sample = pq.read_table(min(self._df.inputFiles()))
        return float(sample.nbytes * self.rows / len(sample))

    def warm_up(self, job: Job) -> None:
        first = self._df.sparkSession.read.parquet(min(self._df.inputFiles()))
        job(first).write.mode("overwrite").parquet(self._output)

    def seconds(self, job: Job) -> float:
        start = time.perf_counter()
        job(self._df).write.mode("overwrite").parquet(self._output)
        taken = time.perf_counter() - start
        self._check(self._df.sparkSession.read.parquet(self._output), ours=job is _ours)
        return taken

    def _check(self, result: DataFrame, *, ours: bool) -> None:
        """By a plain count of the largest column, and the moments of another."""
        counts = self._df.where("C1 IS NOT NULL").groupBy("C1").count()
        kept = counts.where(F.col("count") >= (criteo.THRESHOLD if ours else 1))
        values, most = kept.select(F.count("*"), F.max("count")).collect()[0]
        first = 3 if ours else 0
        found = result.select(F.count("*"), F.max("C1"), F.count(F.when(F.col("C1") == first, 1)))
        check(
            tuple(found.collect()[0]) == (self.rows, first + values - 1, most or 0), "Criteo's ids"
        )
        if ours:
            mean, deviation = result.select(F.mean("I2"), F.stddev("I2")).collect()[0]
            check(abs(mean) < 1e-5 and abs(deviation - 1) < 1e-5, "Criteo's normalised counts")


@contextmanager
def _tables(spark: SparkSession, rows: int) -> Iterator[tuple[_Table, _Table]]:
    with tempfile.TemporaryDirectory(prefix="twinudf-bench-") as folder:
        small, large = (
            _Table(criteo.generate(spark, count), count, Path(folder, name))
            for name, count in (("small", max(rows // _GROWTH, 100)), ("large", rows))
        )
        yield small, large


def _own_results(small: _Table, large: _Table, case: str) -> Result:
    """Each job runs once, after a warm-up on the small table."""
    small.seconds(_ours)
    linear, ours = small.seconds(_ours) * _GROWTH, large.seconds(_ours)
    rate = {"rows_per_second": large.rows / ours}
    return Result("features", case, large.size, ours, "linear growth", linear, 1 / _ALLOWED, rate)


def on_cpu(options: Options) -> Iterator[Result]:
    with _tables(bench_session("cpu"), options.clicks or 5_000_000) as (small, large):
        yield (ours := _own_results(small, large, "Criteo, cpu"))
        small.seconds(_sparks)
        yield Result(
            "features", ours.case, large.size, ours.seconds, "Spark ML", large.seconds(_sparks), 3
        )


def on_gpu(options: Options) -> Iterator[Result]:
    """The CPU runs a tenth of the rows, and its time is scaled up."""
    with _tables(bench_session("gpu", _FOR_SPEED), options.clicks or 200_000_000) as (small, large):
        yield (ours := _own_results(small, large, "Criteo, gpu"))
        figures = "features", ours.case, large.size, ours.seconds
        yield Result(*figures, "15M rows/s", large.rows / _GPU_ROWS_A_SECOND, 1)
        bench_session("cpu")
        small.warm_up(_ours)
        yield Result(*figures, "twinudf on the CPU", small.seconds(_ours) * _GROWTH, 8)


def in_a_small_pool(options: Options) -> Iterator[Result]:
    """The target is that it completes, so its time is set beside the one for 15M rows/s."""
    spark, rows = bench_session("gpu", _FOR_A_SMALL_POOL), options.clicks or 40_000_000
    jvm: Any = spark._jvm
    pool = jvm.ai.rapids.cudf.Rmm.getPoolSize()
    check(0 < pool <= _POOL_BYTES, "The size of the plugin's pool")
    with tempfile.TemporaryDirectory(prefix="twinudf-bench-") as folder:
        table = _Table(criteo.generate(spark, rows), rows, Path(folder))
        figures = "features", "Criteo, 2 GiB pool", table.size, table.seconds(_ours)
        sizes = {"data_over_pool": table.bytes_in_memory() / pool}
        yield Result(*figures, "15M rows/s", rows / _GPU_ROWS_A_SECOND, None, sizes)
