"""Replacements of Spark's functions on real rows, beside the scan and beside the plugin alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession

import twinudf
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.commands.bench.spark_function_cases import BINARY, COLUMNS, FAMILIES, FILES
from twinudf.commands.bench.tables import Table, bench_session, parquet_table
from twinudf.spark import plans

_REPLACES = "spark.twinudf.replaceBuiltins"
_NEAR_THE_SCAN = 1 / 1.5
_FEWER_FOR_THE_BRIDGE = 16
"""The plugin alone takes many seconds for a call, so that race has this share of the rows."""
_DECISIVE = 1.5
"""A smaller gain on those rows is mostly a query's fixed cost, so the race is rerun on all rows."""


def run(options: Options) -> Iterator[Result]:
    spark = bench_session("gpu")
    settings = {"spark.sql.session.timeZone": "Europe/London", "spark.twinudf.strict": "true"}
    with plans.settings(spark.range(0), settings | {_REPLACES: "true"}):
        yield from _run(spark, options)


def _run(spark: SparkSession, options: Options) -> Iterator[Result]:
    families = {
        name: chosen
        for name, calls in FAMILIES.items()
        if (chosen := [c for c in calls if options.wants(name) or options.wants(_function(c))])
    }
    calls = [call for chosen in families.values() for call in chosen]
    block = block_of(spark, options)
    copies = max(options.rows // len(block), 1)
    with parquet_table(spark, block, max(copies // _FEWER_FOR_THE_BRIDGE, 1)) as small:
        with plans.setting(small.df, "spark.rapids.sql.enabled", "false"):
            expected = dict(zip(calls, _digests(small.df, calls).collect()[0], strict=True))
        twinudf.explain(_digests(small.df, calls), show=False)  # compiles them all at once
        expected = {call: digest // small.copies for call, digest in expected.items()}
        with parquet_table(spark, block, copies) as table:
            for name, chosen in families.items():
                yield from _beside_the_scan(
                    table, name, {call: expected[call] for call in chosen}, options.rounds
                )
            for call in calls:
                found = _beside_the_plugin(small, call, expected[call])
                if found.speedup < _DECISIVE:
                    found = _beside_the_plugin(table, call, expected[call])
                yield found


def _function(call: str) -> str:
    return call.partition("(")[0]


def block_of(spark: SparkSession, options: Options) -> pa.Table:
    """Each sale with a request and a link, which repeat, and the columns that follow from those."""
    sales, requests, links = (pq.read_table(options.data / name) for name in FILES)
    sales = sales.slice(0, options.rows)
    for name, column in ("target", requests["target"]), ("url", links["url"]):
        sales = sales.append_column(name, column.take(np.arange(len(sales)) % len(column)))
    with (
        parquet_table(spark, sales, 1) as raw,
        plans.setting(raw.df, "spark.rapids.sql.enabled", "false"),
    ):
        return raw.df.selectExpr(*(f"{sql} AS {n}" for n, sql in COLUMNS.items())).toArrow()


def _digests(df: DataFrame, calls: list[str]) -> DataFrame:
    """Each sum depends on every row's whole answer, and cannot overflow."""
    hashed = (f"string({call})" if call in BINARY else call for call in calls)
    return df.selectExpr(*(f"sum(shiftright(xxhash64({value}), 32))" for value in hashed))


def _timed(table: Table, call: str, expected: int | None, *, replaces: bool = True) -> None:
    with plans.setting(table.df, _REPLACES, str(replaces)):
        found = _digests(table.df, [call]).collect()[0][0]
    check(expected is None or found == expected * table.copies, call)


def _beside_the_scan(
    table: Table, family: str, expected: dict[str, int], rounds: int
) -> Iterator[Result]:
    ours = scans = 0.0
    scan_times: dict[str, float] = {}
    for call, digest in expected.items():
        left = twinudf.explain(_digests(table.df, [call]), show=False).off_gpu
        check(not left, f"{call}, of which {left} left the GPU,")
        read = ", ".join(name for name in COLUMNS if re.search(rf"\b{name}\b", call))
        entrants = {"ours": partial(_timed, table, call, digest)}
        if read not in scan_times:
            entrants["scan"] = partial(_timed, table, read, None)
        times = race(entrants, rounds=rounds)
        times["scan"] = scan_times.setdefault(read, times.get("scan", 0))
        ours, scans = ours + times["ours"], scans + times["scan"]
        yield Result("spark-functions", call, table.size, times["ours"], "the scan", times["scan"])
    case = f"{family}, {len(expected)} calls"
    yield Result("spark-functions", case, table.size, ours, "their scans", scans, _NEAR_THE_SCAN)


def _beside_the_plugin(table: Table, call: str, expected: int) -> Result:
    query = partial(_timed, table, call, expected)
    times = race({"ours": query, "plugin": partial(query, replaces=False)}, rounds=1)
    ours, theirs, extra = times["ours"], times["plugin"], {"copies": float(table.copies)}
    return Result("spark-functions", call, table.size, ours, "the plugin alone", theirs, 1, extra)
