"""Runs a user's GPU body on host data, in the library that it is written for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import cupy
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.compute.signatures import is_list
from twinudf.errors import UnfitColumnError
from twinudf.interop.containers import to_chunks
from twinudf.interop.libraries import library_of
from twinudf.native import gpu


def run(name: str, body: Callable[..., Any], arrays: Sequence[pa.Array], library: str) -> pa.Array:
    if library == "cudf":
        import cudf

        result = body(*map(cudf.Series.from_arrow, arrays))
    else:
        result = body(*(_to_cupy(name, array) for array in arrays))
    if library_of(result) == "cudf":
        return result.to_arrow()
    if not hasattr(result, "__cuda_array_interface__"):
        raise TypeError(
            f"{name}: the GPU twin must return a GPU array or a cuDF series, "
            f"got {type(result).__name__}."
        )
    array = cupy.ascontiguousarray(cupy.asarray(result))
    host = np.frombuffer(gpu.to_host(gpu.GPU.buffer(array)).owner, array.dtype)
    return to_chunks(host.reshape(array.shape), f"{name}: the GPU twin's result").chunk(0)


def _to_cupy(name: str, array: pa.Array) -> Any:
    kind, shape = array.type, [len(array)]
    if is_list(array.type):
        lengths = pc.unique(pc.list_value_length(array)).to_pylist()
        array, shape = array.flatten(), shape + lengths
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)
    if len(shape) > 2 or array.null_count or not any(test(array.type) for test in tests):
        raise UnfitColumnError(
            f"{name}: CuPy takes numbers, and arrays of them with one length and no NULL. "
            f'For this column of {kind}, write the twin with @{name}.gpu(columns="cudf").'
        )
    host = array.to_numpy(zero_copy_only=False)
    return cupy.ndarray(shape, host.dtype, gpu.to_gpu(host.ctypes.data, host.nbytes).owner)
