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
_MOST_OVER_A_COPY = 1.5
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


def _workflow(df: DataFrame) -> DataFrame:
    result: DataFrame = Workflow(criteo.workflow_columns()).fit_transform(df)
    return result


def _spark_ml(df: DataFrame) -> DataFrame:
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


def _copy(df: DataFrame) -> DataFrame:
    return df


class _Table:
    def __init__(self, df: DataFrame, rows: int, folder: Path) -> None:
        self.rows, self._output = rows, str(folder / "output")
        df.write.parquet(str(folder / "input"))
        self.size = sum(file.stat().st_size for file in (folder / "input").glob("*.parquet"))
        self.spark = df.sparkSession
        self._df = self.spark.read.parquet(str(folder / "input"))

    def bytes_in_memory(self) -> float:
        sample = pq.read_table(min(self._df.inputFiles()))
        return float(sample.nbytes * self.rows / len(sample))

    def seconds(self, job: Job) -> float:
        start = time.perf_counter()
        job(self._df).write.mode("overwrite").parquet(self._output)
        taken = time.perf_counter() - start
        result = self.spark.read.parquet(self._output)
        if job is _copy:
            check(result.count() == self.rows, "The copy of Criteo's files")
        else:
            self._check(result, is_workflow=job is _workflow)
        return taken

    def _check(self, result: DataFrame, *, is_workflow: bool) -> None:
        """By a plain count of the largest column, and the moments of another."""
        counts = self._df.where("C1 IS NOT NULL").groupBy("C1").count()
        kept = counts.where(F.col("count") >= (criteo.THRESHOLD if is_workflow else 1))
        values, most = kept.select(F.count("*"), F.max("count")).collect()[0]
        first = 3 if is_workflow else 0
        found = result.select(F.count("*"), F.max("C1"), F.count(F.when(F.col("C1") == first, 1)))
        check(
            tuple(found.collect()[0]) == (self.rows, first + values - 1, most or 0), "Criteo's ids"
        )
        if is_workflow:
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


def _growth(small: _Table, large: _Table, case: str) -> Result:
    """Each job runs once, after a warm-up on the small table."""
    small.seconds(_workflow)
    linear, taken = small.seconds(_workflow) * _GROWTH, large.seconds(_workflow)
    rate = {"rows_per_second": large.rows / taken}
    return Result("features", case, large.size, taken, "linear growth", linear, 1 / _ALLOWED, rate)


def on_cpu(options: Options) -> Iterator[Result]:
    with _tables(bench_session("cpu"), options.clicks or 5_000_000) as (small, large):
        yield (ours := _growth(small, large, "Criteo, cpu"))
        small.seconds(_spark_ml)
        peer = large.seconds(_spark_ml)
        yield Result("features", ours.case, large.size, ours.seconds, "Spark ML", peer, 3)


def on_gpu(options: Options) -> Iterator[Result]:
    with _tables(bench_session("gpu", _FOR_SPEED), options.clicks or 200_000_000) as (small, large):
        yield (ours := _growth(small, large, "Criteo, gpu"))
        small.seconds(_copy)
        figures = "features", ours.case, large.size, ours.seconds, "reading and writing"
        yield Result(*figures, large.seconds(_copy), 1 / _MOST_OVER_A_COPY)


def on_both(options: Options) -> Iterator[Result]:
    """The GPU and the same machine's cores, on the same files."""
    rows, times = options.clicks or 20_000_000, {}
    with _tables(bench_session("gpu", _FOR_SPEED), rows) as (small, large):
        for device in ("gpu", "cpu"):
            large.spark.conf.set("spark.rapids.sql.enabled", device == "gpu")
            small.seconds(_workflow)
            times[device] = large.seconds(_workflow)
        figures = "features", "Criteo, gpu", large.size, times["gpu"]
        yield Result(*figures, "twinudf on the CPU", times["cpu"])


def in_a_small_pool(options: Options) -> Iterator[Result]:
    """The target is that it completes, so its time is set beside the one for 15M rows/s."""
    spark, rows = bench_session("gpu", _FOR_A_SMALL_POOL), options.clicks or 40_000_000
    jvm: Any = spark._jvm
    pool = jvm.ai.rapids.cudf.Rmm.getPoolSize()
    check(0 < pool <= _POOL_BYTES, "The size of the plugin's pool")
    with tempfile.TemporaryDirectory(prefix="twinudf-bench-") as folder:
        table = _Table(criteo.generate(spark, rows), rows, Path(folder))
        figures = "features", "Criteo, 2 GiB pool", table.size, table.seconds(_workflow)
        sizes = {"data_over_pool": table.bytes_in_memory() / pool}
        yield Result(*figures, "15M rows/s", rows / _GPU_ROWS_A_SECOND, None, sizes)
