"""Whole queries with levenshtein and the cheap functions, beside Spark's own and the scan alone."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf import compute
from twinudf.commands.bench import names
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result
from twinudf.commands.bench.tables import Query, Table, bench_session, parquet_table

_BLOCK_ROWS = 1_000_000
_NEAR_THE_SCAN = 1 / 1.25


def on_cpu(options: Options) -> Iterator[Result]:
    return _run(options, "cpu")


def on_gpu(options: Options) -> Iterator[Result]:
    return _run(options, "gpu")


def _run(options: Options, device: str) -> Iterator[Result]:
    spark = bench_session(device)
    pairs = names.pairs(options, 40 * min(_BLOCK_ROWS, options.rows))
    for label in filter(lambda label: "names" in label, pairs):
        a, b = (side[: min(_BLOCK_ROWS, options.rows)] for side in pairs[label])
        block = pa.table({"a": a, "b": b, "x": np.random.default_rng(0).uniform(-90, 90, len(a))})
        with parquet_table(spark, block, max(options.rows // len(a), 1)) as table:
            yield from _levenshtein(table, block, f"{label}, {device}", device)
            if device == "gpu" and label == "generated names":
                yield from _cheap(table, block)


def _total(values: pa.ChunkedArray) -> float:
    is_text = values.type in (pa.string(), pa.binary())
    return pc.sum(pc.binary_length(values) if is_text else pc.abs(values)).as_py() or 0


def _levenshtein(table: Table, block: pa.Table, label: str, device: str) -> Iterator[Result]:
    total = _total(compute.levenshtein(block["a"], block["b"], device="cpu"))
    scan = Query("octet_length(a) + octet_length(b)", _total(block["a"]) + _total(block["b"]))
    ours = Query("twin_levenshtein(a, b)", total, device)
    times = table.race({"ours": ours, "scan": scan, "Spark": Query("levenshtein(a, b)", total)}, 3)
    result = partial(Result, "built-ins", f"levenshtein {label}", table.size, times["ours"])
    yield result("the scan alone", times["scan"])
    yield result("Spark's levenshtein", times["Spark"], 15 if device == "gpu" else 3)


def _cheap(table: Table, block: pa.Table) -> Iterator[Result]:
    calls = {name: ["a"] for name in ("base64", "crc32", "mask", "soundex", "strip_accents")}
    calls |= {"atan2": ["x", "x"], "geohash": ["x", "x"]}
    queries = {
        "a": Query("octet_length(a)", _total(block["a"])),
        "x": Query("abs(x)", _total(block["x"])),
    }
    for name, columns in calls.items():
        values = getattr(compute, name)(*(block[column] for column in columns), device="cpu")
        measure = "octet_length" if values.type == pa.string() else "abs"
        queries[name] = Query(
            f"{measure}(twin_{name}({', '.join(columns)}))", _total(values), "gpu"
        )
    times = table.race(queries, 3)
    for name, (column, *_) in calls.items():
        size = block[column].nbytes * table.copies
        yield Result(
            "built-ins", name, size, times[name], "the scan alone", times[column], _NEAR_THE_SCAN
        )
