"""Checks that a function's twins agree on your data."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import pyarrow as pa

from twinudf.catalogue import FUNCTIONS
from twinudf.compute.containers import as_constant, library_of, to_chunks
from twinudf.pairs import Pair


def assert_twins_agree(
    function: Pair | Callable[..., Any],
    data: Any,
    *,
    rtol: float = 1e-6,
    atol: float = 0.0,
    show: int = 10,
) -> None:
    """Runs both twins, and raises AssertionError with the first `show` rows that differ.

    `function` is a pair or a function of twinudf.compute. `data` holds its arguments in order: a
    table, a small Spark DataFrame, a dict or tuple of columns, or one column. Floats may differ by
    `atol + rtol * abs(cpu)`; NaN equals NaN, and NULL only NULL. With no GPU it raises SetupError.
    """
    compute = function.compute if isinstance(function, Pair) else function
    entry = None if isinstance(function, Pair) else FUNCTIONS.get(getattr(function, "__name__", ""))
    arguments = [
        (entry and place < len(entry.parameters) and as_constant(column, entry.takes(place)))
        or to_chunks(column, "assert_twins_agree: data")
        for place, column in enumerate(_columns(data))
    ]
    columns = [argument for argument in arguments if isinstance(argument, pa.ChunkedArray)]
    if not columns or not len(columns[0]):
        raise ValueError("assert_twins_agree: data has no rows, so it would check nothing.")
    gpu, cpu = (compute(*arguments, device=device).to_pylist() for device in ("gpu", "cpu"))
    same = functools.partial(_same, rtol=rtol, atol=atol)
    if rows := [row for row, agrees in enumerate(map(same, cpu, gpu)) if not agrees]:
        lines = [
            f"  row {row}: ({', '.join(f'{_shown(column[row]):.60}' for column in columns)}) "
            f"gives {cpu[row]!r:.60} on the CPU and {gpu[row]!r:.60} on the GPU"
            for row in rows[:show]
        ]
        name = getattr(function, "__name__", "the function")
        raise AssertionError(
            "\n".join([f"The twins of {name} differ in {len(rows)} of {len(cpu)} rows:", *lines])
        )


def _columns(data: Any) -> list[Any]:
    if library_of(data) == "pyspark":
        data = data.toArrow() if hasattr(data, "toArrow") else data.toPandas()
    if isinstance(data, Mapping):
        return list(data.values())
    if isinstance(data, tuple):
        return list(data)
    if isinstance(data, pa.Table | pa.RecordBatch):
        return list(data.columns)
    return [data[name] for name in data.columns] if hasattr(data, "columns") else [data]


def _same(cpu: Any, gpu: Any, rtol: float, atol: float) -> bool:
    if isinstance(cpu, dict) and isinstance(gpu, dict):
        cpu, gpu = list(cpu.items()), list(gpu.items())
    if isinstance(cpu, list | tuple) and isinstance(gpu, list | tuple):
        pairs = zip(cpu, gpu, strict=False)
        return len(cpu) == len(gpu) and all(_same(a, b, rtol, atol) for a, b in pairs)
    if isinstance(cpu, float) and isinstance(gpu, float):
        if not (math.isfinite(cpu) and math.isfinite(gpu)):
            return repr(cpu) == repr(gpu)
        return abs(cpu - gpu) <= atol + rtol * abs(cpu)
    return bool(cpu == gpu)


def _shown(value: pa.Scalar) -> str:
    try:
        return repr(value.as_py())
    except UnicodeDecodeError:
        return repr(value.as_buffer().to_pybytes())
