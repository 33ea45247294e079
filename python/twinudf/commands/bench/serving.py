"""Criteo's fitted workflow on tables in memory, on one core."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.commands.bench.tables import bench_session
from twinudf.datasets import criteo
from twinudf.features import Workflow

_CHECKED_ROWS = 2000


@contextmanager
def fitted_criteo(options: Options) -> Iterator[tuple[Workflow, Path]]:
    """The workflow, and a folder that has the `raw` data."""
    spark = bench_session("cpu")
    with tempfile.TemporaryDirectory(prefix="twinudf-bench-") as folder:
        criteo.generate(spark, options.clicks or 1_000_000).write.parquet(f"{folder}/raw")
        raw = spark.read.parquet(f"{folder}/raw")
        yield Workflow(criteo.workflow_columns()).fit(raw), Path(folder)


def run(options: Options) -> Iterator[Result]:
    with fitted_criteo(options) as (workflow, folder):
        table = pq.read_table(folder / "raw").combine_chunks()
        pq.write_table(table[:_CHECKED_ROWS], folder / "head.parquet")
        head = bench_session("cpu").read.parquet(str(folder / "head.parquet"))
        expected = [row.asDict() for row in workflow.transform(head).collect()]
    check(workflow.transform(table[:_CHECKED_ROWS]).to_pylist() == expected, "transform")
    check(workflow.transform(table[:1]).to_pylist() == expected[:1], "transform of one row")

    def each(batches: list[pa.Table]) -> None:
        for batch in batches:
            workflow.transform(batch)

    for size, count, goal, seconds in (
        (1, 500, "1 ms", 1e-3),
        (1024, 100, "1M rows/s", 1024e-6),
        (65_536, 15, "1M rows/s", 65_536e-6),
    ):
        starts = range(0, min(size * count, len(table) - size + 1), size)
        if batches := [table.slice(start, size) for start in starts]:
            taken = race({"ours": partial(each, batches)})["ours"] / len(batches)
            target, rate = None if size == 1024 else 1, {"rows_per_second": size / taken}
            case = f"Criteo, {size:,} at a time"
            yield Result("serving", case, batches[0].nbytes, taken, goal, seconds, target, rate)
