"""A table's real rows, how far they are repeated, and CPython's answers for them."""

from __future__ import annotations

from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from twinudf.commands.bench.udfs.cases import OF_SALES, Udf
from twinudf.commands.bench.udfs.rows import TABLES
from twinudf.spark_types import arrow_types

ARROW_TYPES = arrow_types() | {"decimal(12,2)": pa.decimal128(12, 2)}
_TEXT_BYTES_FOR_A_SALE = 1e9 / 65e6
_FEWEST_ROWS = 8


class Sample:
    """`rows`, repeated, make a table of `count` rows: `sales` of them, or text in proportion."""

    def __init__(self, table: str, folder: Path, sales: int) -> None:
        rows = TABLES[table](folder)
        texts = sales * _TEXT_BYTES_FOR_A_SALE * len(rows) / rows.column(0).nbytes
        self.count = sales if table in OF_SALES else max(round(texts), _FEWEST_ROWS)
        self.rows = rows.slice(0, self.count)
        self._answers: dict[Udf, pa.Array] = {}

    def answers(self, udf: Udf) -> pa.Array:
        """For each of `rows`, from the first wording."""
        if udf not in self._answers:
            columns = [_as_in_a_worker(self.rows[name]) for name in udf.columns]
            has_lists = any(isinstance(column[0], list) for column in columns)
            values = list(map(udf.wordings[0] if has_lists else cache(udf.wordings[0]), *columns))
            self._answers[udf] = pa.array(values, ARROW_TYPES[udf.result])
        return self._answers[udf]


sample_of = cache(Sample)


def repeated(rows: pa.Table, count: int) -> pa.Table:
    """Copies nothing."""
    return pa.concat_tables([rows] * -(-count // len(rows))).slice(0, count)


def _as_in_a_worker(column: pa.ChunkedArray) -> list[Any]:
    if not pa.types.is_timestamp(column.type):
        return list(column.to_pylist())
    micros = column.cast(pa.int64()).to_pylist()
    return [None if value is None else datetime.fromtimestamp(value / 1e6) for value in micros]
