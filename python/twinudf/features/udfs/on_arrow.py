"""Functions of PyArrow arrays. In Spark they run in a Python worker."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from twinudf.features import datatypes
from twinudf.features.udfs.udf import Udf
from twinudf.interop.containers import to_chunks


def call(udf: Udf, inputs: Sequence[pa.Array]) -> Any:
    own, table = udf.split(inputs)
    return udf.function(*own, *([pa.table(table, list(udf.names))] if table else []))


def evaluate(udf: Udf, inputs: Sequence[pa.Array]) -> pa.Array:
    what = f"The result of {udf.name}"
    result = to_chunks(call(udf, inputs), what)
    udf.check_length(len(result), len(inputs[0]))
    if udf.is_filter and result.type not in (pa.bool_(), pa.null()):
        raise TypeError(f"Filter: its function must return booleans, got {result.type}.")
    kind = datatypes.from_arrow(result.type, what) if udf.result is None else udf.result
    return result.cast(kind).combine_chunks()
