"""Real rows as a well laid-out Parquet table, and the queries that time and check UDFs on it."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession

from twinudf.commands.bench.tables import parquet_table
from twinudf.commands.bench.udfs.cases import Case
from twinudf.commands.bench.udfs.sample import Sample, repeated

# These are sizes before encoding.
_FILE_BYTES = 512 << 20
_ROW_GROUP_BYTES = 128 << 20
_ROW_GROUP_ROWS = 1 << 20
# PyArrow ends a page only between batches. With its 1,024 rows, a page of documents has 40 MB.
_WRITE_BATCH_BYTES = 128 << 10


def timed_query(df: DataFrame, expressions: Sequence[str]) -> DataFrame:
    """The cheapest aggregate that needs every value: the greatest, or the greatest length."""
    values = df.selectExpr(*(f"{text} AS value{n}" for n, text in enumerate(expressions)))
    measures = {"string": "octet_length", "array<float>": "array_max"}
    sizes = [f"{measures.get(kind, '')}({name})" for name, kind in values.dtypes]
    return values.selectExpr(*(f"max({size})" for size in sizes))


def checksum_query(
    df: DataFrame, columns: Sequence[str], expressions: Sequence[str], times: str = ""
) -> DataFrame:
    """Each row's results are hashed with its arguments, so a result in the wrong row shows.
    Half of each hash is dropped, or the sum would overflow."""
    digest = f"shiftright(xxhash64({', '.join([*columns, *expressions])}), 32)"
    return df.selectExpr(f"sum({digest} * {times})" if times else f"sum({digest})")


@dataclass(frozen=True)
class UdfTable:
    df: DataFrame
    sample: Sample
    block: pa.Table
    """The rows of each file."""
    files: int

    def size(self, case: Case) -> int:
        return int(self.block.select(list(case.columns)).nbytes * self.files)

    def checksum_in_cpython(self, case: Case) -> int:
        """What `checksum_query` must give on the whole table."""
        rows = self.sample.rows
        answers = {f"answer{n}": self.sample.answers(udf) for n, udf in enumerate(case.udfs)}
        whole, rest = divmod(len(self.block), len(rows))
        times = (whole + (np.arange(len(rows)) < rest)) * self.files
        table = pa.table({name: rows[name] for name in case.columns} | answers | {"times": times})
        with tempfile.TemporaryDirectory(prefix="twinudf-bench-") as folder:
            pq.write_table(table, Path(folder, "answers.parquet"))
            df = self.df.sparkSession.read.parquet(folder)
            return int(checksum_query(df, case.columns, list(answers), "times").collect()[0][0])


@contextmanager
def udf_table(spark: SparkSession, sample: Sample, *, dictionary: bool) -> Iterator[UdfTable]:
    """One file is encoded, and copied for each core.

    A `dictionary` is fair only if there are enough real rows to fill a row group. Snappy gains
    nothing from the repeats, which are further apart than the 64 KiB that it looks back.
    """
    cores, row_bytes = os.cpu_count() or 1, sample.rows.nbytes // len(sample.rows)
    files = cores * -(-sample.count * row_bytes // (cores * _FILE_BYTES))
    block = repeated(sample.rows, -(-sample.count // files))
    layout = {
        "use_dictionary": dictionary,
        "row_group_size": min(_ROW_GROUP_BYTES // row_bytes, _ROW_GROUP_ROWS),
        "write_batch_size": max(_WRITE_BATCH_BYTES // row_bytes, 1),
    }
    with parquet_table(spark, block, files, layout) as table:
        yield UdfTable(table.df, sample, block, files)
