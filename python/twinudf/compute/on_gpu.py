"""A function on data that is on a GPU already: CuPy matrices, cuDF series and pylibcudf columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import cupy
import numpy as np
import pyarrow as pa

from twinudf.catalogue import Function
from twinudf.compute import gpus
from twinudf.compute.constants import Constant
from twinudf.compute.signatures import as_row, resolve, result_type
from twinudf.compute.splitting import Call
from twinudf.interop.libraries import library_of
from twinudf.native import arrow_device, gpu
from twinudf.native.column import Buffer, Column, from_arrow

_UNITS = {"seconds": "s", "milliseconds": "ms", "microseconds": "us", "nanoseconds": "ns"}


def evaluate(function: Function, arguments: Sequence[Any], options: Sequence[int]) -> Any:
    read = {i: to_column(a) for i, a in enumerate(arguments) if not isinstance(a, Constant)}
    types = [read[i][0].type if i in read else None for i in range(len(arguments))]
    signature = resolve(function, types, [column.rows for column, _ in read.values()])
    first, ordinal = read[min(read)]
    if any(other != ordinal for _, other in read.values()):
        raise ValueError(f"{function.name}: the columns must be on one GPU.")
    call = Call(function, signature, set(range(len(arguments))) - set(read), options)

    with gpus.current(ordinal):
        columns = [
            read[i][0] if i in read else gpu.upload(from_arrow(as_row(argument, kind)))
            for i, (argument, kind) in enumerate(zip(arguments, signature.arguments, strict=True))
        ]
        kind = result_type(signature, types[0])
        pieces = call.pieces(columns, gpu.GPU, gpu.GPU.call) if first.rows else []
        return like(arguments[min(read)], pieces, kind)


def to_column(value: Any) -> tuple[Column, int]:
    """A view of `value` that CuPy's current stream may read, and the number of its GPU."""
    if library_of(value) == "cudf":
        if hasattr(value.dtype, "categories"):
            value = value.astype(value.dtype.categories.dtype)
        value = value.to_pylibcudf()[0]
    if library_of(value) == "pylibcudf":  # whose Arrow export misplaces the rows of a slice
        cupy.cuda.Stream.null.synchronize()
        column = _from_pylibcudf(value)
        return column, _device_of(column)
    if hasattr(value, "__arrow_c_device_array__"):
        column, _, ordinal, ready = arrow_device.read(value)
        if pa.types.is_dictionary(column.type) or column.type == pa.string_view():
            raise TypeError(f"A column of {column.type} on the GPU must be cast to strings first.")
        if ready:
            with cupy.cuda.Device(ordinal):
                cupy.cuda.runtime.streamWaitEvent(cupy.cuda.get_current_stream().ptr, ready)
        return column, ordinal
    with value.device if library_of(value) == "cupy" else cupy.cuda.Device():
        array = cupy.ascontiguousarray(cupy.asarray(value))
    column = Column(pa.from_numpy_dtype(array.dtype), array.size, values=gpu.GPU.buffer(array))
    for depth in reversed(range(1, array.ndim)):
        rows = int(np.prod(array.shape[:depth]))
        column = Column(pa.list_(column.type, array.shape[depth]), rows, child=column)
    return column, array.device.id


def like(model: Any, pieces: Sequence[Column], kind: pa.DataType) -> Any:
    if library_of(model) != "cudf" and not hasattr(model, "__arrow_c_device_array__"):
        element = kind.value_type if pa.types.is_list(kind) else kind
        if not pa.types.is_primitive(element):
            raise TypeError(f"CuPy cannot hold a result of {kind}. Pass a cuDF series.")
        arrays = [_to_cupy(piece) for piece in pieces] or [cupy.empty(0, element.to_pandas_dtype())]
        return arrays[0] if len(arrays) == 1 else cupy.concatenate(arrays)

    import pylibcudf as plc

    cupy.cuda.get_current_stream().synchronize()  # cuDF reads on a stream of its own
    columns = list(map(to_pylibcudf, pieces)) or [plc.Column.from_arrow(pa.array([], _held(kind)))]
    result = columns[0] if len(columns) == 1 else plc.concatenate.concatenate(columns)
    if library_of(model) != "cudf":
        return result
    import cudf

    if not pa.types.is_decimal(kind) and not pa.types.is_struct(kind):
        return cudf.Series.from_pylibcudf(result, {"name": model.name, "index": model.index})
    # pylibcudf keeps no precision and no names, and `astype` would copy the column to restore them.
    dtype = cudf.StructDtype.from_arrow(kind) if pa.types.is_struct(kind) else model.dtype
    column = cudf.core.column.ColumnBase.create(result, dtype)
    return cudf.Series._from_column(column, name=model.name, index=model.index)


def _held(kind: pa.DataType) -> pa.DataType:
    """cuDF has no binary type."""
    return pa.list_(pa.uint8()) if kind == pa.binary() else kind


def _from_pylibcudf(source: Any) -> Column:
    def buffer(span: Any) -> Buffer | None:
        return Buffer(span.ptr, 0, source) if span is not None and span.ptr else None

    name, parts = source.type().id().name, source.children()
    validity = buffer(source.null_mask()) if source.null_count() else None
    place = source.size(), source.offset(), validity
    if name not in ("STRING", "LIST"):
        return Column(_plain_type(source.type()), *place, values=buffer(source.data()))
    offsets = buffer(parts[0].data()) if parts else None
    if name == "LIST":
        child = _from_pylibcudf(parts[1]) if parts else Column(pa.float32(), 0)
        if child.type == pa.uint8():
            return Column(pa.binary(), *place, offsets, child.values)
        return Column(pa.list_(child.type), *place, offsets, child=child)
    large = parts and parts[0].type().id().name == "INT64"
    return Column(
        pa.large_string() if large else pa.string(), *place, offsets, buffer(source.data())
    )


def _plain_type(kind: Any) -> pa.DataType:
    """A type that no function takes may come back as another that none takes."""
    name = kind.id().name.lower()
    if digits := {"decimal32": 9, "decimal64": 18, "decimal128": 38}.get(name):
        return getattr(pa, name)(digits, -kind.scale())
    if name.startswith(("int", "uint", "float")):
        return getattr(pa, name)()
    family, _, unit = name.partition("_")
    if unit in _UNITS:
        return getattr(pa, family)(_UNITS[unit])
    return pa.bool_() if name == "bool8" else pa.struct([])


def _device_of(column: Column) -> int:
    runtime, buffer = cupy.cuda.runtime, column.offsets or column.values
    return int(
        runtime.pointerGetAttributes(buffer.address).device if buffer else runtime.getDevice()
    )


def _to_cupy(column: Column) -> Any:
    """NaN stands for null. Lists, which have one length, make a matrix."""
    flat = column.child or column
    assert flat.values is not None
    values = cupy.ndarray(flat.rows, flat.type.to_pandas_dtype(), flat.values.owner)
    if not column.validity:
        return values.reshape(column.rows, -1) if column.child else values
    bitmap = cupy.ndarray(column.validity.size, np.uint8, column.validity.owner)
    valid = cupy.unpackbits(bitmap, bitorder="little")[: column.rows] != 0
    if column.child:
        count = int(valid.sum())
        matrix = cupy.empty((column.rows, flat.rows // max(count, 1)), values.dtype)
        matrix[valid] = values.reshape(count, matrix.shape[1])
        values = matrix
    values[~valid] = np.nan
    return values


class _Span(NamedTuple):
    """A Buffer under the names that pylibcudf reads."""

    ptr: int
    size: int
    owner: Any

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        layout = {"shape": (self.size,), "strides": None, "typestr": "|u1"}
        return layout | {"data": (self.ptr, False), "version": 3}


def to_pylibcudf(column: Column) -> Any:
    import pylibcudf as plc

    def span(buffer: Buffer | None) -> Any:
        return buffer and plc.gpumemoryview(_Span(*buffer))

    if column.type == pa.binary():
        child = Column(pa.uint8(), gpu.GPU.span(column)[1], values=column.values)
        column = replace(column, type=_held(column.type), values=None, child=child)
    offsets = column.offsets and Column(pa.int32(), column.rows + 1, values=column.offsets)
    children = list(map(to_pylibcudf, filter(None, (offsets, column.child, *column.fields))))
    mask = span(column.validity)
    nulls = plc.null_mask.null_count(mask, 0, column.rows) if column.validity else 0
    kind = plc.DataType.from_arrow(column.type)
    return plc.Column(kind, column.rows, span(column.values), mask, nulls, 0, children)
