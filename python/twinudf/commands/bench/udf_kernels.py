"""Compiled UDFs' kernels alone, on a batch that is already on the device. Imports no Spark."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import cupy
import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_type

from twinudf.commands.bench import udf_results
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import Result, check, race
from twinudf.commands.bench.udf_results import FIRST, SECOND
from twinudf.commands.bench.udfs.cases import Case, chosen
from twinudf.commands.bench.udfs.sample import repeated, sample_of
from twinudf.compiler import compile_function
from twinudf.native.programs import Kernel

_SUITE = "udf-kernels"
_COPY = "a copy of its input"
_BATCH_BYTES = 256 << 20


def run(options: Options) -> Iterator[Result]:
    return kernels_alone(options, chosen(options.only), both_wordings=True)


def kernels_alone(
    options: Options, cases: Sequence[Case], *, both_wordings: bool
) -> Iterator[Result]:
    """Each single UDF on the start of its table, up to 256 MiB of arguments."""
    for case in (case for case in cases if len(case.udfs) == 1):
        udf, sample = case.udfs[0], sample_of(case.table, options.data, options.rows)
        rows = sample.rows.select(list(udf.columns))
        count = min(sample.count, _BATCH_BYTES * len(rows) // rows.nbytes)
        whole = repeated(rows.append_column("answer", sample.answers(udf)), count)
        *arrays, expected = (column.combine_chunks() for column in whole.columns)
        size, types = sum(a.nbytes for a in arrays), [_spark_type(a.type) for a in arrays]

        entrants: dict[str, Callable[[], object]] = {_COPY: cupy.zeros(size, cupy.uint8).copy}
        names = (FIRST, SECOND) if both_wordings else (FIRST,)
        for name, function in zip(names, udf.wordings, strict=False):
            kernel = Kernel(compile_function(function, types, udf.result))
            entrants[name] = _checked(kernel, arrays, expected, f"{case.label}: {name}")
        waited = {name: partial(_to_the_end, entrant) for name, entrant in entrants.items()}
        times = race(waited, rounds=5, budget=0.5)

        extra = {"ns/row": times[FIRST] / count * 1e9, "MiB": size / (1 << 20)}
        label = f"{case.label}, kernel"
        yield Result(_SUITE, label, size, times[FIRST], _COPY, times[_COPY], None, extra)
        if both_wordings:
            yield udf_results.wordings(_SUITE, case, size, times)
    cupy.get_default_memory_pool().free_all_blocks()


def _spark_type(kind: pa.DataType) -> Any:
    return from_arrow_type(kind).jsonValue()


def _checked(
    kernel: Kernel, arrays: list[pa.Array], expected: pa.Array, what: str
) -> Callable[[], object]:
    launch = partial(kernel.run, kernel.upload(arrays))
    check(kernel.download(_to_the_end(launch)).cast(expected.type).equals(expected), what)
    return launch


def _to_the_end(launch: Callable[[], Any]) -> Any:
    result = launch()
    cupy.cuda.Device().synchronize()
    return result
