"""Pandas UDFs, aggregates and table functions, beside the same query with them in Python."""

from __future__ import annotations

import os
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

import twinudf
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.commands.bench.tables import bench_session
from twinudf.commands.bench.udf_tables import checksum_query, timed_query
from twinudf.commands.bench.udfs import batches
from twinudf.commands.bench.udfs.rows import TABLES
from twinudf.spark.state import activate

pandas_udf: Any = vars(F)["pandas_udf"]  # its stubs lack the form that reads type hints

_TIMES_THE_SCAN = 1.5
_NO_LOSS = {"cpu": 1.0, "gpu": 1.0}
_FRAME = ("quantity", "price", "country")
_TOTALS = "quantity int, price double, country string, total double"
_median = cache(lambda: pandas_udf(batches.median_price, "double"))


class _Case(NamedTuple):
    columns: tuple[str, ...]
    query: Callable[[DataFrame], DataFrame]
    targets: dict[str, float]
    """The speed-up over Python that is wanted, by device."""
    is_elementwise: bool = False


def _elementwise(function: Any, result: str, *columns: str) -> _Case:
    udf = cache(lambda: pandas_udf(function, result))  # it needs a session

    def query(sales: DataFrame) -> DataFrame:
        return sales.withColumn("found", udf()(*columns))

    return _Case(columns, query, {"cpu": 3, "gpu": 1}, True)


def _aggregate(function: Any, key: str, *columns: str) -> _Case:
    """The order of a group's rows is open, and with it the last bits of a sum."""

    udf = cache(lambda: pandas_udf(function, "double"))

    def query(sales: DataFrame) -> DataFrame:
        return sales.groupBy(key).agg(udf()(*columns).cast("float").alias("found"))

    return _Case((key, *columns), query, {"cpu": 10, "gpu": 30} if key == "basket" else _NO_LOSS)


def _by_country(function: Any) -> _Case:
    return _Case(
        _FRAME, lambda df: df.groupBy("country").applyInPandas(function, _TOTALS), _NO_LOSS
    )


def _median_in_a_window(sales: DataFrame) -> DataFrame:
    median = _median()("price")
    return sales.withColumn("found", median.over(Window.partitionBy("country")))


def _words(sales: DataFrame) -> DataFrame:
    spark = sales.sparkSession
    if not spark.catalog.tableExists("sales"):
        spark.udtf.register("words", F.udtf(batches.Words, returnType="at int, word string"))  # type: ignore[arg-type]
    sales.createOrReplaceTempView("sales")
    return spark.sql("SELECT basket, w.* FROM sales, LATERAL words(description) w")


_CASES = {
    "revenue": _elementwise(batches.revenue, "double", "quantity", "price"),
    "pieces": _elementwise(batches.pieces, "bigint", "quantity"),
    "label": _elementwise(batches.label, "string", "description"),
    "band": _elementwise(batches.band, "string", "price"),
    "word_count": _elementwise(batches.word_count, "bigint", "description"),
    "weighted_price": _aggregate(batches.weighted_price, "basket", "price", "quantity"),
    "median_by_country": _aggregate(batches.median_price, "country", "price"),
    "median_by_item": _aggregate(batches.median_price, "item", "price"),
    "median_in_a_window": _Case(("country", "price"), _median_in_a_window, _NO_LOSS),
    "country_summary": _Case(
        ("country", "price"),
        lambda df: df.groupBy("country").applyInPandas(
            batches.country_summary, "median double, sales bigint"
        ),
        _NO_LOSS,
    ),
    "words": _Case(("basket", "description"), _words, {"cpu": 5, "gpu": 20}),
    "totals": _Case(_FRAME, lambda df: df.mapInPandas(batches.totals, _TOTALS), _NO_LOSS),
    "paid_totals": _Case(_FRAME, lambda df: df.mapInPandas(batches.paid_totals, _TOTALS), _NO_LOSS),
    "country_totals": _by_country(batches.country_totals),
    "paid_country_totals": _by_country(batches.paid_country_totals),
}


def on_cpu(options: Options) -> Iterator[Result]:
    return _run(options, "cpu")


def on_gpu(options: Options) -> Iterator[Result]:
    return _run(options, "gpu")


def _write_sales(options: Options, folder: Path) -> pa.Table:
    """Whole copies of the real sales, each with baskets of its own. Every other sale has no item,
    which makes one huge group among thousands."""
    real = TABLES["sales"](options.data).slice(0, options.rows)
    invoices = real["invoice"].combine_chunks().dictionary_encode()
    items = real["description"].combine_chunks().dictionary_encode().indices
    is_known = np.arange(len(real)) % 2 == 0
    copies = -(-options.rows // len(real))

    def write(copy: int) -> pa.Table:
        baskets = pc.add(invoices.indices.cast(pa.int64()), copy * len(invoices.dictionary))
        table = real.append_column("basket", baskets)
        table = table.append_column("item", pc.if_else(is_known, items, None))
        pq.write_table(table, folder / f"{copy}.parquet")
        return table

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sales = pa.concat_tables(pool.map(write, range(copies)))
    print(f"{len(sales):,} sales in {copies * len(invoices.dictionary):,} baskets")
    return sales


def _run(options: Options, device: str) -> Iterator[Result]:
    warnings.filterwarnings("ignore", "PySpark does not yet fully")
    spark = bench_session(device)
    with tempfile.TemporaryDirectory(prefix="twinudf-bench-") as folder:
        sales = _write_sales(options, Path(folder))
        try:
            for name in filter(options.wants, _CASES):
                size = sales.select(list(_CASES[name].columns)).nbytes
                yield from _contest(spark, folder, name, size, device, options)
        finally:
            activate(spark)


def _contest(
    parent: SparkSession, folder: str, name: str, size: int, device: str, options: Options
) -> Iterator[Result]:
    case, spark = _CASES[name], twinudf.accelerate(parent.newSession())  # with a report of its own
    activate(spark)
    spark.conf.set("spark.rapids.sql.enabled", device == "gpu")
    spark.conf.set("spark.twinudf.strict", "true")
    sales = spark.read.parquet(folder).select(*case.columns)

    def checksum(rows: DataFrame = sales) -> object:
        found = case.query(rows)
        return checksum_query(found, found.columns, []).collect()[0][0]

    expected = checksum()
    entrants: dict[str, Callable[[], object]] = {"compiled": checksum}
    if case.is_elementwise and device == "gpu":
        entrants["alone"] = lambda: timed_query(case.query(sales), ["found"]).collect()
        entrants["scan"] = lambda: timed_query(sales, case.columns).collect()
    times = race(entrants, rounds=options.rounds, budget=30)
    udf = max(twinudf.report(spark), key=lambda udf: (udf.place == "python", udf.rows or 0))
    extra = {"handed_over": sum(udf.handed_over.values()) / (udf.rows or 1)}
    place = "left to Python" if udf.place == "python" else f"on the {udf.place.upper()}"
    label, suite = f"{name}, {place}", f"pandas-{device}"
    if "scan" in times:
        target = 1 / _TIMES_THE_SCAN
        yield Result(suite, label, size, times["alone"], "the scan", times["scan"], target)
    if not options.python:
        yield Result(
            suite, label, size, times["compiled"], "itself", times["compiled"], None, extra
        )
        return
    spark.conf.set("spark.twinudf.compile", "false")
    spark.conf.set("spark.twinudf.strict", "false")
    peer = "Python"
    if device == "gpu" and name == "weighted_price":  # the plugin takes minutes over so many groups
        spark.conf.set("spark.rapids.sql.enabled", "false")
        peer = "Python on CPU Spark"
    checksum(sales.sample(0.001, seed=0))  # starts the workers
    start = time.perf_counter()
    check(checksum() == expected, name)
    in_python = time.perf_counter() - start
    wanted = None if udf.place == "python" else case.targets[device]  # the same operator ran twice
    yield Result(suite, label, size, times["compiled"], peer, in_python, wanted, extra)
