"""Whole Spark queries (a Parquet scan, one expression and a sum) beside Spark's own functions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from twinudf.commands.bench import data
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result
from twinudf.commands.bench.tables import (
    SHORT_ROW_BYTES,
    Query,
    Table,
    bench_session,
    parquet_table,
)

NEAR_THE_SCAN = 1 / 1.15


def on_cpu(options: Options) -> Iterator[Result]:
    return _run(options, "cpu")


def on_gpu(options: Options) -> Iterator[Result]:
    return _run(options, "gpu")


def _run(options: Options, device: str) -> Iterator[Result]:
    spark = bench_session(device)
    block, copies = data.blocks(options.rows * SHORT_ROW_BYTES)
    for shape in options.shapes:
        text = data.text(shape, block, measured="form")
        with parquet_table(
            spark, pa.table({"url": text.form, "text": text.plain}), copies
        ) as table:
            yield from _text_queries(table, text, shape, device)
    for dimensions in (25, 768):
        a, b = (data.vectors(dimensions, block // 2, seed) for seed in (1, 2))
        with parquet_table(spark, pa.table({"a": a, "b": b}), copies) as table:
            total = float(abs(data.cosines(a, b)).sum())
            yield from _vector_queries(table, total, dimensions, 2 * len(a.values), device)


def _text_queries(table: Table, text: data.Text, shape: str, device: str) -> Iterator[Result]:
    plain, form = (pc.sum(pc.binary_length(rows)).as_py() for rows in (text.plain, text.form))
    words = pc.sum(pc.count_substring(text.plain, " ")).as_py()
    gpu = device == "gpu"
    queries = {
        "url": Query("octet_length(url)", form),
        "url_decode": Query("octet_length(twin_url_decode(url))", plain, device),
        "Spark's url_decode": Query("octet_length(url_decode(url))", plain),
        "text": Query("octet_length(text)", plain),
        "url_encode": Query("octet_length(twin_url_encode(text))", form, device),
        "word_count": Query("twin_word_count(text)", words, device),
    }
    if not gpu:
        queries["Spark's url_encode"] = Query("octet_length(url_encode(text))", form)
    times = table.race(queries)
    for name, column in (("url_decode", "url"), ("url_encode", "text"), ("word_count", "text")):
        size = int(queries[column].block_sum) * table.copies
        result = partial(Result, "queries", f"{name} {shape}, {device}", size, times[name])
        yield result("the scan alone", times[column], NEAR_THE_SCAN if gpu else None)
        if (peer := f"Spark's {name}") in times:
            yield result(peer, times[peer], (10 if gpu else 2) if column == "url" else None)


def _vector_queries(
    table: Table, total: float, dimensions: int, elements: int, device: str
) -> Iterator[Result]:
    queries = {
        "ours": Query("abs(twin_cosine_similarity(a, b))", total, device),
        "the scan alone": Query("size(a) + size(b)", elements),
    }
    targets = {"the scan alone": NEAR_THE_SCAN if device == "gpu" else None}
    if device == "cpu" and table.df.sparkSession.catalog.functionExists("vector_cosine_similarity"):
        queries["Spark's vector cosine"] = Query("abs(vector_cosine_similarity(a, b))", total)
        targets["Spark's vector cosine"] = 1
    times = table.race(queries)
    case = f"cosine_similarity {dimensions}d, {device}"
    for peer, target in targets.items():
        yield Result("queries", case, table.size, times["ours"], peer, times[peer], target)
