"""What it costs to hand none, a few or all of a compiled UDF's rows to Python."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from xml.sax import saxutils

import numpy as np
from pyspark.sql import functions as F

import twinudf
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.commands.bench.tables import bench_session
from twinudf.commands.bench.udf_tables import UdfTable, checksum_query, timed_query, udf_table
from twinudf.commands.bench.udfs.cases import Case, Udf
from twinudf.commands.bench.udfs.sample import Sample

_COLUMNS = ("description", "line")
_PLAIN, _NONE, _FEW, _ALL = "no such branch", "none", "1 in 1,000", "all"
_PYTHON = "the Python UDF"
_SHARES = {_NONE: 0, _FEW: 1, _ALL: 1000}
_NOISE, _FEW_TIMES, _FEW_SECONDS, _ALL_TIMES = 1.1, 1.3, 0.5, 1.5


def on_cpu(options: Options) -> Iterator[Result]:
    return _run(options, "cpu")


def on_gpu(options: Options) -> Iterator[Result]:
    return _run(options, "gpu")


def _listing(share: int | None) -> Callable[[str | None, int], str]:
    """So many rows of each thousand reach a call that the compiler lacks."""

    def plain(description: str | None, line: int) -> str:
        name = (description or "").strip().lower()
        return "" if line % 1000 < 0 else name

    def branching(description: str | None, line: int) -> str:
        name = (description or "").strip().lower()
        return saxutils.escape(name) if line % 1000 < (share or 0) else name

    return plain if share is None else branching


def _run(options: Options, device: str) -> Iterator[Result]:
    warnings.filterwarnings("ignore", "Cannot infer the eval type|PySpark does not yet fully")
    spark, sample = bench_session(device), Sample("sales", options.data, options.rows)
    rows = sample.rows.select([_COLUMNS[0]])
    sample.rows = rows.append_column(_COLUMNS[1], [np.arange(len(rows))])
    functions = {name: _listing(share) for name, share in ({_PLAIN: None} | _SHARES).items()}
    with udf_table(spark, sample, dictionary=True) as table:
        entrants = {}
        for number, (name, function) in enumerate(functions.items()):
            compiled = twinudf.udf(function, "string", strict=True)
            twinudf.register(spark, functions={f"listing{number}": compiled})
            entrants[name] = _checked(table, f"listing{number}", function, device)
        if options.python:
            spark.udf.register("listing", F.udf(functions[_ALL], "string"))
            entrants[_PYTHON] = _checked(table, "listing", functions[_ALL], None)
        times = race(entrants, rounds=options.rounds, budget=30)
        size = int(table.block.nbytes * table.files)

    def result(case: str, peer: str, most: float) -> Result:
        label = f"rows handed over: {case}"
        return Result(f"hand-over-{device}", label, size, times[case], peer, times[peer], 1 / most)

    yield result(_NONE, _PLAIN, _NOISE)
    yield result(_FEW, _NONE, max(_FEW_TIMES, 1 + _FEW_SECONDS / times[_NONE]))
    if options.python:
        yield result(_ALL, _PYTHON, _ALL_TIMES)


def _checked(
    table: UdfTable, name: str, function: Callable[..., str], device: str | None
) -> Callable[[], object]:
    calls = [f"{name}({', '.join(_COLUMNS)})"]
    case = Case("sales", name, (Udf((function, function), "string", _COLUMNS),))
    query = checksum_query(table.df, _COLUMNS, calls)
    check(query.collect()[0][0] == table.checksum_in_cpython(case), name)
    if device:
        devices = {use.device for use in twinudf.explain(query, show=False)}
        check(devices == {device}, f"{name} on the {device}")
    return lambda: timed_query(table.df, calls).collect()
