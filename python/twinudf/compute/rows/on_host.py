"""A row function on host data: in Python, in a build for the CPU, or by way of the GPU."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.compute import costs, gpus
from twinudf.compute.rows import host_build, in_python, layouts, objects, types
from twinudf.compute.rows.plans import Call, Plan, plan_of
from twinudf.compute.splitting import in_halves
from twinudf.errors import ResultTooLargeError, SetupError
from twinudf.interop import containers
from twinudf.native.memory import HOST, MAX_SIZE, Memory
from twinudf.native.programs import Kernel
from twinudf.opting_out import has_opted_out

_ROWS_AT_ONCE = 1 << 22
"""A kernel needs some tens of bytes for each row while it runs."""


def evaluate(call: Call, arguments: Sequence[Any], device: str) -> Any:
    held = [objects.column_of(column, f"{call.name}: an argument") for column in arguments]
    columns = [column for column, _ in held]
    layouts.check_lengths(call.name, map(len, columns))
    if device == "gpu":
        with gpus.current():  # an error even if there are no rows
            pass
    if any(values for _, values in held):
        if not has_opted_out(call.function):
            call.warn("A column mixes values of several types. Convert them to one first.")
        found = in_python.of_objects(call, held)
        return containers.like(arguments[0], found.chunks, found.type)
    given = [c.type.value_type if pa.types.is_dictionary(c.type) else c.type for c in columns]
    # A column with no value has no type to compile for.
    plan = None if pa.null() in given else plan_of(call, given)
    call = call._replace(result=plan.result) if plan else call
    result = _compiled(call, plan, columns, device) if plan and plan.program else None
    if result is None:
        result = in_python.evaluate(call, columns)
    return containers.like(arguments[0], result.chunks, result.type)


def _compiled(
    call: Call, plan: Plan, columns: Sequence[pa.ChunkedArray], device: str
) -> pa.ChunkedArray | None:
    """None if Python is the faster, or the only one that can."""
    seconds = costs.python_seconds(len(columns[0]), sum(column.nbytes for column in columns))
    plan.python_seconds += seconds
    if device != "gpu" and not costs.compiles(seconds, plan.python_seconds):
        return None
    kernel = None
    if device == "gpu" or (device == "auto" and costs.compiles_for_gpu(len(columns[0]))):
        with gpus.current():
            try:
                kernel = plan.kernel(gpus.import_cupy().cuda.Device().id)
            except SetupError as error:  # such as for want of NVRTC
                if device == "gpu":
                    raise
                if not host_build.compiler():
                    call.warn(str(error))
            if kernel:
                from twinudf.native.gpu import GPU

                return _run(call, kernel, columns, GPU)
    if not host_build.compiler():
        return None
    try:
        kernel = plan.kernel(None)
    except SetupError as error:
        call.warn(str(error))
        return None
    return _run(call, kernel, columns, HOST)


def _run(
    call: Call, kernel: Kernel, columns: Sequence[pa.ChunkedArray], memory: Memory
) -> pa.ChunkedArray:
    assert call.result is not None
    table, chunks = pa.table({str(at): column for at, column in enumerate(columns)}), []
    for batch in table.to_batches(_ROWS_AT_ONCE):
        launch = partial(_launch, kernel, batch, memory)
        for piece, found, rows in in_halves(launch, 0, len(batch)) if len(batch) else ():
            result = found.cast(types.stored(call.result)).view(call.result)
            if len(rows):
                left = [containers.dense(array).take(rows) for array in piece.columns]
                places = np.arange(len(piece))
                places[rows] = len(piece) + np.arange(len(rows))
                both = pa.chunked_array([result, *in_python.evaluate(call, left).chunks])
                chunks += both.take(places).chunks
            else:
                chunks.append(result)
    return pa.chunked_array(chunks, call.result)


def _launch(
    kernel: Kernel, batch: pa.RecordBatch, memory: Memory, start: int, stop: int
) -> tuple[pa.RecordBatch, pa.Array, np.ndarray]:
    """Those rows, the kernel's result for them, and which of them it has handed over."""
    piece = batch.slice(start, stop - start)
    result = kernel.run(kernel.upload([_raw(array) for array in piece.columns]))
    rows = layouts.handed_over(result, memory).tolist() if result.causes else []
    return piece, kernel.download(result), np.array(rows, np.int64)


def _raw(array: pa.Array) -> pa.Array:
    """With a type that can be cast to the one that the kernel reads, whatever its values."""
    if isinstance(array, pa.DictionaryArray) or "_view" in str(array.type):
        array = containers.dense(array)
    if types.is_time(array.type) or pa.types.is_unsigned_integer(array.type):
        return array.view(pa.type_for_alias(f"int{array.type.bit_width}"))
    if array.nbytes > MAX_SIZE:
        raise ResultTooLargeError("A column has over 2 GiB.")
    if "large_" not in str(array.type):
        return array
    return pa.concat_arrays([array]) if array.offset else array  # its offsets then start at 0
