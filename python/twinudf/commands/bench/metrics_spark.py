"""ndcg@10 of a Parquet table, beside RankingEvaluator and the grouping that it needs."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.ml.evaluation import RankingEvaluator
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from twinudf.commands.bench import data
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.commands.bench.tables import bench_session
from twinudf.metrics import evaluate

_GROWTH = 9  # from 11.3M rows to 100M
_ALLOWED = 1.2  # times the time that linear growth would take


def _ours(df: object) -> float:
    return evaluate(df, group="group", metrics="ndcg@10", convention="spark")["ndcg@10"]


def _sparks(df: DataFrame) -> float:
    ranked = F.sort_array(F.collect_list(F.struct("score", "item")), asc=False)["item"]
    relevant = F.collect_list(F.when(F.col("label") > 0, F.col("item")))
    lists = df.groupBy("group").agg(ranked.alias("prediction"), relevant.alias("label"))
    return RankingEvaluator(metricName="ndcgAtK", k=10).evaluate(lists)


def on_cpu(options: Options) -> Iterator[Result]:
    return _run(options, "cpu")


def on_gpu(options: Options) -> Iterator[Result]:
    return _run(options, "gpu")


def _run(options: Options, device: str) -> Iterator[Result]:
    spark = bench_session(device)
    columns = data.rankings(options.groups)
    expected, size = _ours(columns), sum(column.nbytes for column in columns.values())
    with tempfile.TemporaryDirectory(prefix="twinudf-bench-") as folder:
        paths = [str(_write(columns, options.groups, Path(folder), i)) for i in range(_GROWTH)]
        small, large = spark.read.parquet(paths[0]), spark.read.parquet(*paths)

        def seconds(function: partial[float]) -> float:
            def checked() -> None:
                check(abs(function() - expected) < 1e-6, "ndcg@10")

            return race({"it": checked}, rounds=3)["it"]

        for _ in range(2):  # HotSpot has not yet compiled the scan, which both entrants use
            small.select(F.sum("group"), F.sum("score"), F.sum("label"), F.sum("item")).collect()
        ours = seconds(partial(_ours, small))
        peer = seconds(partial(_sparks, small))
        target = 10 if device == "gpu" else 3
        yield Result("metrics", f"ndcg@10, {device}", size, ours, "RankingEvaluator", peer, target)
        case, grown = f"ndcg@10, {_GROWTH}x the rows, {device}", seconds(partial(_ours, large))
        linear = ours * _GROWTH
        yield Result("metrics", case, size * _GROWTH, grown, "linear growth", linear, 1 / _ALLOWED)
        if device == "gpu":
            spark.conf.set("spark.rapids.sql.enabled", False)
            peer, name = seconds(partial(_sparks, small)), "RankingEvaluator on CPU"
            yield Result("metrics", "ndcg@10, gpu", size, ours, name, peer, target)
        else:  # the rows of a group are packed together more cheaply where they are adjacent
            order = np.random.default_rng(0).permutation(len(columns["group"]))
            shuffled = {name: column[order] for name, column in columns.items()}
            df = spark.read.parquet(str(_write(shuffled, options.groups, Path(folder), _GROWTH)))
            ours, peer = (seconds(partial(entrant, df)) for entrant in (_ours, _sparks))
            case = "ndcg@10, shuffled rows, cpu"
            yield Result("metrics", case, size, ours, "RankingEvaluator", peer, target)


def _write(columns: dict[str, np.ndarray], groups: int, root: Path, copy: int) -> Path:
    """One more copy of the rows, under group ids of its own, as a file for each core."""
    items = np.arange(len(columns["group"]), dtype=np.float64)
    table = pa.table(columns | {"group": columns["group"] + copy * groups, "item": items})
    folder = root / str(copy)
    folder.mkdir()
    step = len(table) // (os.cpu_count() or 1) + 1
    for start in range(0, len(table), step):
        pq.write_table(
            table.slice(start, step), folder / f"{start}.parquet", use_dictionary=["label"]
        )
    return folder
