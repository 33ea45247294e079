"""Each group's metrics in Python workers, which exchange buckets of groups as Arrow bytes.

It needs no jar, and it leaves even one enormous group as a few plain arrays outside the JVM's heap.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BooleanType, DoubleType, StructField, StructType

from twinudf.metrics import groups, tables
from twinudf.metrics.request import Request
from twinudf.metrics.validation import BadInputError
from twinudf.opting_out import internal

# A worker cuts this many bytes of rows into buckets at a time.
_HELD_BYTES = 32 << 20
_MAX_BUCKETS = 1 << 15


def per_group(rows: DataFrame, request: Request) -> DataFrame:
    """The columns `group`, `weight`, `bad`, `too_large`, and one for each metric."""
    setting = rows.sparkSession.conf.get("spark.sql.shuffle.partitions") or ""
    count = min(max(int(setting) if setting.isdigit() else 0, 64), _MAX_BUCKETS)
    bucket = F.pmod(F.xxhash64("group"), F.lit(count)).cast("short").alias("bucket")
    pack = internal("metrics", _pack)
    packed = rows.select(bucket, "*").mapInArrow(pack, "bucket short, content binary")
    fields = [rows.schema["group"], StructField("bad", BooleanType())]
    names = ["weight", *(metric.name for metric in request.metrics)]
    fields += [StructField(name, DoubleType()) for name in names]
    schema = StructType([StructField(field.name, field.dataType) for field in fields])
    by_role = Request({role: role for role in rows.columns}, request.metrics, request.convention)
    together = packed.repartition("bucket").sortWithinPartitions("bucket")
    found = together.mapInArrow(internal("metrics", partial(_evaluate, by_role)), schema)
    return found.withColumn("too_large", F.lit(False))


def _pack(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        held.append(batch)
        size += batch.nbytes
        if size >= _HELD_BYTES:
            yield _split_by_bucket(pa.Table.from_batches(held))
            held, size = [], 0
    if size:
        yield _split_by_bucket(pa.Table.from_batches(held))


def _split_by_bucket(table: pa.Table) -> pa.RecordBatch:
    buckets = table["bucket"].to_numpy()
    ordered = table.drop_columns("bucket").take(np.argsort(buckets, kind="stable"))
    counts = np.bincount(buckets)
    used = np.flatnonzero(counts)
    contents = []
    for start, count in zip(counts.cumsum()[used] - counts[used], counts[used], strict=True):
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, ordered.schema) as writer:
            writer.write_table(ordered.slice(start, count))
        contents.append(sink.getvalue().to_pybytes())
    return pa.record_batch({"bucket": used.astype(np.int16), "content": contents})


def _evaluate(request: Request, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    parts = (
        pair for b in batches for pair in zip(b["bucket"].to_pylist(), b["content"], strict=True)
    )
    for _, bucket in itertools.groupby(parts, lambda pair: pair[0]):
        table = pa.concat_tables(pa.ipc.open_stream(c.as_buffer()).read_all() for _, c in bucket)
        try:
            found, bad = groups.evaluate(tables.read(table, request), request, 1), False
        except BadInputError:  # the driver counts such rows over the whole table
            found, bad = groups.Groups([0], None, {m.name: [None] for m in request.metrics}), True
        count = len(found.first_rows)
        numbers = {"weight": np.ones(count) if found.weights is None else found.weights}
        columns = {"group": table["group"].take(found.first_rows), "bad": np.full(count, bad)}
        for name, values in (numbers | found.values).items():
            columns[name] = pa.array(values, pa.float64(), from_pandas=True)
        yield from pa.table(columns).to_batches()
