"""Whole queries with compiled UDFs, beside the scan alone, Spark SQL and the Python UDFs."""

from __future__ import annotations

import os
import time
import warnings
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from itertools import groupby

from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql import functions as F

import twinudf
from twinudf.commands.bench import udf_results
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check
from twinudf.commands.bench.tables import bench_session
from twinudf.commands.bench.udf_results import FIRST, PYTHON, SCAN, SECOND, SQL, Times
from twinudf.commands.bench.udf_tables import UdfTable, checksum_query, timed_query, udf_table
from twinudf.commands.bench.udfs.cases import OF_SALES, Case, chosen
from twinudf.commands.bench.udfs.sample import sample_of


def on_cpu(options: Options) -> Iterator[Result]:
    return _run(options, "cpu", chosen(options.only))


def on_gpu(options: Options) -> Iterator[Result]:
    cases = chosen(options.only)
    yield from _run(options, "gpu", cases)
    if not find_spec("cupy"):
        print("The kernels alone are skipped: they need CuPy.")
        return
    from twinudf.commands.bench.udf_kernels import kernels_alone

    yield from kernels_alone(options, cases, both_wordings=False)


def _run(options: Options, device: str, cases: Sequence[Case]) -> Iterator[Result]:
    if not cases:
        return
    warnings.filterwarnings("ignore", "Cannot infer the eval type|PySpark does not yet fully")
    spark = bench_session(device)
    if options.python:
        _start_workers(spark)
    contest = _Contest(spark, device, options)
    for name, of_table in groupby(cases, lambda case: case.table):
        sample, timed = sample_of(name, options.data, options.rows), []
        with udf_table(spark, sample, dictionary=name in OF_SALES) as table:
            for case in of_table:
                size, (cold, warm) = table.size(case), contest.run(table, case)
                yield from udf_results.beside_peers(device, case, size, warm)
                yield udf_results.wordings(f"udfs-{device}", case, size, warm)
                if cold:
                    yield udf_results.first_run(device, case, size, cold, warm)
                timed.append(warm)
        yield from udf_results.means(device, name, timed)


def _start_workers(spark: SparkSession) -> None:
    """So that the first Python UDF does not pay for them."""
    cores = os.cpu_count() or 1
    spark.range(cores, numPartitions=cores).select(F.udf(lambda n: n, "long")("id")).collect()


class _Contest:
    """Times the cases of one session, and checks their answers and devices."""

    def __init__(self, spark: SparkSession, device: str, options: Options) -> None:
        self._spark, self._device, self._options = spark, device, options
        self._compiled: set[str] = set()
        self._scans: dict[tuple[str, tuple[str, ...]], float] = {}

    def run(self, table: UdfTable, case: Case) -> tuple[Times | None, Times]:
        """The first runs, unless an earlier table had these UDFs compiled, and the warm ones."""
        scan = self._scan(table, case)  # first, so that no UDF pays for opening the table
        is_new = case.name not in self._compiled
        self._compiled.add(case.name)
        entrants = {FIRST: _calls(case, "first"), SECOND: _calls(case, "second")}
        if is_new:
            self._register(case)
        if sql := [udf.sql for udf in case.udfs if udf.sql]:
            entrants[SQL] = sql

        cold = {name: _time(table.df, calls)[0] for name, calls in entrants.items() if is_new}
        expected = table.checksum_in_cpython(case)
        for name, calls in entrants.items():
            found = checksum_query(table.df, case.columns, calls).collect()[0][0]
            check(found == expected, f"{case.label}: {name}")

        warm = dict.fromkeys(entrants, float("inf"))
        for round_ in range(self._options.rounds):
            for name, calls in entrants.items():
                seconds, answer, query = _time(table.df, calls)
                warm[name] = min(warm[name], seconds)
                if round_ == 0 and name != SQL:
                    devices = {use.device for use in twinudf.explain(query, show=False)}
                    check(devices == {self._device}, f"{case.label}: {name} on the {self._device}")
        if self._options.python:
            warm[PYTHON], found, _ = _time(table.df, _calls(case, "python"))
            check(found == answer, f"{case.label}: {PYTHON}")
        return cold or None, warm | {SCAN: scan}

    def _scan(self, table: UdfTable, case: Case) -> float:
        key = case.table, case.columns
        if key not in self._scans:
            runs = range(self._options.rounds + 2)  # as many as a UDF has, with its warm-ups
            self._scans[key] = min(_time(table.df, case.columns)[0] for _ in runs)
        return self._scans[key]

    def _register(self, case: Case) -> None:
        """It compiles nothing: the first query that calls a UDF does."""
        compiled = {
            f"{case.name}_{udf.name}_{entrant}": twinudf.udf(function, udf.result, strict=True)
            for udf in case.udfs
            for entrant, function in zip(("first", "second"), udf.wordings, strict=True)
        }
        twinudf.register(self._spark, functions=compiled)
        for udf in case.udfs if self._options.python else ():
            in_python = F.udf(udf.wordings[0], udf.result)
            self._spark.udf.register(f"{case.name}_{udf.name}_python", in_python)


def _calls(case: Case, entrant: str) -> list[str]:
    """A UDF has another name in each case, so that it is compiled anew for the projection."""
    return [f"{case.name}_{udf.name}_{entrant}({', '.join(udf.columns)})" for udf in case.udfs]


def _time(df: DataFrame, expressions: Sequence[str]) -> tuple[float, Row, DataFrame]:
    """The time includes planning, which is when a UDF is compiled."""
    start = time.perf_counter()
    query = timed_query(df, expressions)
    answer = query.collect()[0]
    return time.perf_counter() - start, answer, query
