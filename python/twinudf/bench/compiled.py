"""Whole queries with a compiled UDF, beside the scan alone and beside the Python UDF."""

from __future__ import annotations

import statistics
import time
import warnings
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

import twinudf
from twinudf.bench import library_udfs, udfs
from twinudf.bench.options import Options
from twinudf.bench.results import Result, check
from twinudf.bench.tables import Query, Table, bench_session, parquet_table

_BLOCK_ROWS = 250_000


class _Targets(NamedTuple):
    """Speed-ups over the scan alone and over Python, for each UDF and for their mean."""

    each_to_scan: float | None = None
    each_to_python: float | None = None
    mean_to_scan: float | None = None
    mean_to_python: float | None = None


def on_cpu(options: Options) -> Iterator[Result]:
    return _run(options, "cpu", udfs, _Targets(each_to_python=3, mean_to_scan=1 / 2.5))


def on_gpu(options: Options) -> Iterator[Result]:
    return _run(options, "gpu", udfs, _Targets(1 / 3, mean_to_scan=1 / 1.5, mean_to_python=25))


def library_on_cpu(options: Options) -> Iterator[Result]:
    return _run(options, "cpu", library_udfs, _Targets(each_to_python=1, mean_to_python=5))


def library_on_gpu(options: Options) -> Iterator[Result]:
    return _run(options, "gpu", library_udfs, _Targets(each_to_python=1, mean_to_python=25))


def _summable(expression: str, values: list[Any]) -> tuple[str, float]:
    present = [value for value in values if value is not None]
    if isinstance(present[0], str):
        return f"octet_length({expression})", sum(len(text.encode()) for text in present)
    if isinstance(present[0], list):
        return f"size({expression})", sum(map(len, present))
    if isinstance(present[0], datetime):
        return f"unix_seconds({expression})", sum(value.timestamp() for value in present)
    return f"abs({expression})", sum(map(abs, present))


def _run(options: Options, device: str, suite: ModuleType, targets: _Targets) -> Iterator[Result]:
    """Python runs once in each mode, on fewer rows if asked, and its time is scaled up."""
    warnings.filterwarnings("ignore", "Cannot infer the eval type|PySpark does not yet fully")
    spark = bench_session(device)
    block = suite.table(min(_BLOCK_ROWS, options.rows))
    copies = options.rows // len(block)
    few = min(max((options.python_rows or options.rows) // len(block), 1), copies)
    times: list[tuple[float, float, float]] = []
    with parquet_table(spark, block, copies) as table:
        sample = spark.read.parquet(*sorted(table.df.inputFiles())[:few])
        sample.select(F.udf(udfs.clean)("text")).write.format("noop").mode("append").save()
        for case in (case for case in suite.CASES if options.wants(case.function.__name__)):
            size = block.select(list(case.columns)).nbytes * copies
            ours, scan, python, compiling = _race(table, block, case, device, sample, few)
            times.append((ours, scan, python))
            result = partial(Result, "udfs", f"{case.function.__name__}, {device}", size, ours)
            yield result("the scan alone", scan, targets.each_to_scan, {"compiling_s": compiling})
            yield result("the Python UDF", python, targets.each_to_python)
    ours, scan, python = map(statistics.geometric_mean, zip(*times, strict=True))
    overall = partial(Result, "udfs", f"geometric mean, {device}", 0, ours)
    yield overall("the scan alone", scan, targets.mean_to_scan)
    yield overall("the Python UDF", python, targets.mean_to_python)


def _race(
    table: Table, block: pa.Table, case: udfs.Case, device: str, sample: DataFrame, few: int
) -> tuple[float, float, float, float]:
    spark, columns = table.df.sparkSession, [block[name].to_pylist() for name in case.columns]
    call = f"subject({', '.join(case.columns)})"
    expression, total = _summable(call, list(map(case.function, *columns)))
    scans, totals = zip(*map(_summable, case.columns, columns), strict=True)

    name = case.function.__name__ + "_compiled"
    start = time.perf_counter()
    twinudf.register(spark, functions={name: twinudf.udf(case.function, case.result, strict=True)})
    table.df.selectExpr(call.replace("subject", name))
    compiling = time.perf_counter() - start
    queries = {
        "ours": Query(expression.replace("subject", name), total, device),
        "scan": Query(" + ".join(scans), sum(totals)),
    }
    ours, scan = table.race(queries, rounds=3).values()

    def in_python(arrow: bool) -> float:
        name = f"{case.function.__name__}_{arrow}"
        spark.udf.register(name, F.udf(case.function, case.result, useArrow=arrow))
        start = time.perf_counter()
        found = sample.selectExpr(f"sum({expression.replace('subject', name)})").collect()[0][0]
        check(abs(found / (total * few) - 1) < 1e-9, f"The Python UDF {name}")
        return (time.perf_counter() - start) * table.copies / few

    return ours, scan, min(map(in_python, (True, False))), compiling
