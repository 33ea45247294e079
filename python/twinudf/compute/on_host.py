"""A function on host data: on this thread, or by way of the GPU."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from twinudf.catalogue import Function, Kind
from twinudf.compute import costs, gpus
from twinudf.compute.constants import Constant
from twinudf.compute.signatures import as_row, is_list, resolve, result_type
from twinudf.compute.splitting import Call
from twinudf.errors import BadRowError
from twinudf.interop import containers
from twinudf.native.column import ARROW_TYPES, Column, from_arrow, to_arrow
from twinudf.native.memory import HOST


def evaluate(
    function: Function, arguments: Sequence[Any], device: str, options: Sequence[int]
) -> Any:
    columns = {
        i: containers.to_chunks(argument, f"{function.name}: {function.parameters[i]}")
        for i, argument in enumerate(arguments)
        if not isinstance(argument, Constant)
    }
    for i, column in columns.items():  # pandas makes floats of a column that is all missing
        if column.type == pa.float64() and column.null_count == len(column):
            columns[i] = pa.chunked_array([pa.nulls(len(column))])
    types = [columns[i].type if i in columns else None for i in range(len(arguments))]
    signature = resolve(function, types, [len(column) for column in columns.values()])
    kind = result_type(signature, types[0])
    constants = {
        i: as_row(argument, signature.arguments[i])
        for i, argument in enumerate(arguments)
        if i not in columns
    }
    call = Call(function, signature, constants.keys(), options)
    if device == "gpu":
        with gpus.current():  # an error even if there are no rows
            pass

    chunks: list[pa.Array] = []
    first_row = 0
    for batch in pa.table({str(i): column for i, column in columns.items()}).to_batches():
        arrays = constants | dict(zip(columns, batch.columns, strict=True))
        if any(array.null_count == len(array) for array in batch.columns):
            chunks.append(pa.nulls(len(batch), kind))
        else:
            chunks += _batch(call, [arrays[i] for i in sorted(arrays)], device, first_row)
        first_row += len(batch)
    return containers.like(arguments[min(columns)], chunks, kind)


def _batch(call: Call, arrays: list[pa.Array], device: str, first_row: int) -> list[pa.Array]:
    if len(arrays) == 1 and (result := _by_dictionary(call, arrays[0], device)) is not None:
        return [result]
    arrays = list(map(_plain, arrays, call.signature.arguments))
    columns = list(map(from_arrow, arrays))
    if costs.takes_gpu(call.function.name, sum(array.nbytes for array in arrays), device):
        try:
            with gpus.current():
                return call.pieces(columns, HOST, _on_gpu, first_row)
        except MemoryError:  # not even one row fits beside the GPU's other users
            if device == "gpu":
                raise
    return call.pieces(columns, HOST, _on_cpu, first_row)


def _by_dictionary(call: Call, array: pa.Array, device: str) -> pa.Array | None:
    """Evaluates each distinct value once, unless one fails: perhaps no row uses that one."""
    if not isinstance(array, pa.DictionaryArray) or not 0 < len(array.dictionary) <= len(array):
        return None
    try:
        values = _batch(call, [array.dictionary], device, 0)
    except BadRowError:
        return None
    return pa.concat_arrays(list(map(containers.dense, values))).take(array.indices)


def _plain(array: pa.Array, kind: Kind) -> pa.Array:
    """In a layout that the kernels, or Memory.narrow, can read."""
    if array.type not in (pa.string(), pa.binary()):
        array = containers.dense(array)
    element = array.type.value_type if is_list(array.type) else None
    is_decimal = kind is not Kind.DECIMAL and pa.types.is_decimal(element or array.type)
    if pa.null() in (array.type, element) or is_decimal:
        return array.cast(ARROW_TYPES[kind])
    return array


def _on_cpu(kernel: str, columns: Sequence[Column], options: Sequence[int]) -> pa.Array:
    return to_arrow(HOST.call(kernel, columns, options))


def _on_gpu(kernel: str, columns: Sequence[Column], options: Sequence[int]) -> pa.Array:
    from twinudf.native import gpu

    result = gpu.call(kernel, list(map(gpu.upload, columns)), options=options)
    return to_arrow(gpu.download(result))
