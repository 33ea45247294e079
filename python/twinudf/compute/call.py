"""Sends a call to the host or to the GPU, by where its columns are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from twinudf.extras import require

require("twinudf.compute", "arrow")

from twinudf.catalogue import FUNCTIONS
from twinudf.compute import gpus, on_host
from twinudf.compute.constants import Constant, as_constant
from twinudf.deploy.machine import check_device
from twinudf.interop.libraries import library_of
from twinudf.native import arrow_device


def call_kernel(name: str, arguments: Sequence[Any], device: str, options: Sequence[int]) -> Any:
    function = FUNCTIONS[name]
    check_device(device)
    passed = [as_constant(a, function.takes(i)) or a for i, a in enumerate(arguments)]
    columns = [argument for argument in passed if not isinstance(argument, Constant)]
    if not columns:
        values = "vectors" if function.takes_vector(0) else "values"
        raise TypeError(f"{name}: one argument must be a column, such as a list of {values}.")
    if not are_on_gpu(name, columns, device):
        return on_host.evaluate(function, passed, device, options)
    gpus.import_cupy()
    from twinudf.compute import on_gpu

    return on_gpu.evaluate(function, passed, options)


def are_on_gpu(name: str, columns: Sequence[Any], device: str) -> bool:
    places = set(map(is_on_gpu, columns))
    if len(places) > 1:
        raise TypeError(f"{name}: one column is on the GPU and one on the host. Move one of them.")
    if True in places and device == "cpu":
        raise ValueError(f'{name}: device="cpu" needs host data. Copy it from the GPU first.')
    return True in places


def is_on_gpu(value: Any) -> bool:
    library = library_of(value)
    if library in ("cudf", "pylibcudf"):
        if library == "cudf" and type(value).__name__ != "Series":
            raise TypeError(f"Pass a cuDF Series, not a {type(value).__name__}.")
        return True
    if library != "pyarrow" and hasattr(value, "__arrow_c_device_array__"):
        return arrow_device.read(value).device_type in arrow_device.CUDA_DEVICE_TYPES
    return hasattr(value, "__cuda_array_interface__")
