"""The arrow and pandas routes beside a UDF of the same kind that returns its input."""

from __future__ import annotations

from collections.abc import Iterator
from importlib.util import find_spec

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import functions as F

import twinudf
from twinudf.commands.bench import data
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result
from twinudf.commands.bench.tables import SHORT_ROW_BYTES, Query, bench_session, parquet_table
from twinudf.deploy.machine import find_gpu
from twinudf.spark.python_routes import best_route

NEAR_THE_IDLE_UDF = 1 / 1.15


def run(options: Options) -> Iterator[Result]:
    spark = bench_session("cpu")
    route = best_route(spark)
    make = getattr(F, f"{route}_udf")
    for name, kind in (("same_text", "string"), ("same_vector", "array<float>")):
        spark.udf.register(name, make(lambda column: column, kind))
    block, copies = data.blocks(options.rows * SHORT_ROW_BYTES)
    text = data.text("short", block, measured="form")
    plain, form = (pc.sum(pc.binary_length(rows)).as_py() for rows in (text.plain, text.form))
    words = pc.sum(pc.count_substring(text.plain, " ")).as_py()
    vectors = data.vectors(128, block // 4, 1)
    cases = [
        (
            pa.table({"x": text.form}),
            Query("octet_length(same_text(x))", form),
            {"url_decode": Query("octet_length(twin_url_decode(x))", plain)},
        ),
        (
            pa.table({"x": text.plain}),
            Query("octet_length(same_text(x))", plain),
            {
                "url_encode": Query("octet_length(twin_url_encode(x))", form),
                "word_count": Query("twin_word_count(x)", words),
            },
        ),
        (
            pa.table({"x": vectors}),
            Query("size(same_vector(x))", len(vectors.values)),
            {"cosine_similarity": Query("twin_cosine_similarity(x, x)", float(len(vectors)))},
        ),
    ]
    for device in ["cpu", "auto"] if find_gpu() and find_spec("cupy") else ["cpu"]:
        twinudf.register(spark, route=route, device=device)
        for columns, idle, queries in cases:
            with parquet_table(spark, columns, copies) as table:
                times = table.race({"idle": idle, **queries})
            peer = f"an idle {route} UDF"
            for name in queries:
                case = f"{name}, {device}"
                yield Result(
                    "routes", case, table.size, times[name], peer, times["idle"], NEAR_THE_IDLE_UDF
                )
