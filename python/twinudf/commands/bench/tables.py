"""Parquet tables for the Spark suites, and the timing of a query over one."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession

import twinudf
from twinudf.commands.bench.results import check, race
from twinudf.errors import SetupError
from twinudf.spark.jar import has_plugin

SHORT_ROW_BYTES = 60


def bench_session(device: str, settings: Mapping[str, object] | None = None) -> SparkSession:
    conf = {
        "spark.driver.memory": f"{max(2, (os.cpu_count() or 1) // 2)}g",
        "spark.sql.catalogImplementation": "in-memory",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "ERROR",
        "spark.rapids.memory.pinnedPool.size": "4g",
        "spark.rapids.memory.gpu.allocFraction": 0.5,  # the rest is for Python workers
        "spark.twinudf.replaceBuiltins": False,
        "spark.twinudf.compile": False,  # so that a Python UDF is one
    }
    spark = twinudf.session(conf={**conf, **(settings or {})})
    if device == "gpu" and not has_plugin(spark):
        raise SetupError("This suite needs the RAPIDS plugin, and the session started without it.")
    spark.conf.set("spark.rapids.sql.enabled", device == "gpu")
    twinudf.register(spark, route="jvm")
    return spark


class Query(NamedTuple):
    """The sum of an expression, its value for one block, and where our functions must run."""

    expression: str
    block_sum: float
    device: str | None = None


@dataclass(frozen=True)
class Table:
    df: DataFrame
    copies: int
    size: int

    def race(self, queries: Mapping[str, Query], rounds: int = 5) -> dict[str, float]:
        """Times the queries, and checks their answers and devices."""
        ran: dict[Query, DataFrame] = {}

        def run(query: Query) -> None:
            ran[query] = self.df.selectExpr(f"sum({query.expression})")
            found, expected = ran[query].collect()[0][0], query.block_sum * self.copies
            exact = isinstance(expected, int)
            check(
                found == expected if exact else abs(found / expected - 1) < 1e-4, query.expression
            )

        times = race({name: partial(run, query) for name, query in queries.items()}, rounds=rounds)
        for query, total in ran.items():
            if query.device:
                devices = {placement.device for placement in twinudf.explain(total, show=False)}
                check(devices == {query.device}, f"{query.expression} on the {query.device}")
        return times


@contextmanager
def parquet_table(
    spark: SparkSession, block: pa.Table, copies: int, layout: Mapping[str, object] | None = None
) -> Iterator[Table]:
    """`layout` holds options of PyArrow's writer."""
    with tempfile.TemporaryDirectory(prefix="twinudf-bench-") as folder:
        first = Path(folder, "0.parquet")
        pq.write_table(block, first, **{"use_dictionary": False, **(layout or {})})
        others = [first.with_stem(str(copy)) for copy in range(1, copies)]
        with ThreadPoolExecutor() as threads:
            list(threads.map(partial(shutil.copyfile, first), others))
        yield Table(spark.read.parquet(folder), copies, block.nbytes * copies)
