"""A workflow's fitted tables as lookups, beside the same tables as broadcast joins."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from twinudf import features as ops
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.commands.bench.tables import bench_session
from twinudf.datasets import criteo
from twinudf.features.engines.spark.lookups import MAX_BYTES
from twinudf.spark import plans

_KEYS = ["C2", "C5", "C12", "C23"]  # of 20,000 to 420,000 values
_PAIRS = [["C2", "C6"], ["C5", "C17"], ["C8", "C9"], ["C16", "C25"]]
_COUNT = "I1"


def on_cpu(options: Options) -> Iterator[Result]:
    return run(bench_session("cpu"), "cpu", options.clicks or 5_000_000)


def on_gpu(options: Options) -> Iterator[Result]:
    return run(bench_session("gpu"), "gpu", options.clicks or 40_000_000)


def run(spark: SparkSession, device: str, rows: int) -> Iterator[Result]:
    """Each case has four tables. A time is that of `transform` and a sum of each output."""
    names = [*dict.fromkeys([*_KEYS, *(name for pair in _PAIRS for name in pair)])]
    with tempfile.TemporaryDirectory(prefix="twinudf-bench-") as folder:
        clicks = criteo.generate(spark, rows).select(*names, _COUNT, criteo.LABEL)
        clicks.write.mode("overwrite").parquet(folder)
        size = sum(file.stat().st_size for file in Path(folder).glob("*.parquet"))
        df = spark.read.parquet(folder)
        cases = _cases(df)
        fitted = ops.Workflow(list(cases.values())).fit(df)
        for case, columns in cases.items():
            times = _race(fitted.select(columns.names), df, case)
            figures = "lookups", f"{case}, {device}", size, times["lookups"]
            yield Result(*figures, "broadcast joins", times["joins"], 1)


def _cases(df: DataFrame) -> dict[str, ops.Columns]:
    def external(key: str) -> ops.Columns:
        table = df.groupBy(key).agg(
            F.count("*").alias(f"{key}_views"), F.max(_COUNT).alias(f"{key}_most")
        )
        return ([key] >> ops.JoinExternal(table, key)) - key

    return {
        "TargetEncoding": _KEYS >> ops.TargetEncoding(criteo.LABEL, kfold=1),
        "JoinGroupby": _KEYS >> ops.JoinGroupby(_COUNT, ["mean", "std"]),
        "JoinExternal": ops.Columns.of(list(map(external, _KEYS))),
        "combined keys": _PAIRS >> ops.Categorify(encode_type="combo"),
    }


def _race(workflow: ops.Workflow, df: DataFrame, case: str) -> dict[str, float]:
    results: dict[str, DataFrame] = {}
    sums: dict[str, tuple[float, ...]] = {}

    def lookups(name: str = "lookups") -> None:
        results[name] = workflow.transform(df)
        sums[name] = results[name].agg(*map(F.sum, workflow.output_names)).collect()[0]

    def joins() -> None:
        with plans.setting(df, MAX_BYTES, "0"):
            lookups("joins")

    times = race({"lookups": lookups, "joins": joins}, rounds=3)
    same = map(partial(math.isclose, rel_tol=1e-9), *sums.values())
    has_joins = ["Join" in plans.text_of(result) for result in results.values()]
    check(all(same) and has_joins == [False, True], case)
    return times
