"""A row function on data that is on a GPU already. Only rows that Python must finish leave it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import cupy
import numpy as np
import pyarrow as pa

from twinudf.compute import gpus
from twinudf.compute import on_gpu as gpu_columns
from twinudf.compute.rows import in_python, layouts
from twinudf.compute.rows.plans import Call, plan_of
from twinudf.compute.splitting import in_halves
from twinudf.interop import containers, libraries
from twinudf.native.column import Column
from twinudf.native.gpu import GPU
from twinudf.native.programs import Kernel

_EXACT = 2.0**53


class _Patch(NamedTuple):
    """Python's values for some rows."""

    rows: Any
    values: pa.ChunkedArray


def evaluate(call: Call, arguments: Sequence[Any]) -> Any:
    model, sources = arguments[0], [_series_or_array(argument) for argument in arguments]
    columns, ordinals = zip(*map(gpu_columns.to_column, sources), strict=True)
    layouts.check_lengths(call.name, (column.rows for column in columns))
    if len(set(ordinals)) > 1:
        raise ValueError(f"{call.name}: the columns must be on one GPU.")
    plan = plan_of(call, [_type_of(*pair) for pair in zip(sources, columns, strict=True)])
    call = call._replace(result=plan.result) if plan else call
    gives_cupy = libraries.library_of(sources[0]) == "cupy"
    if gives_cupy and call.result is not None:
        _check_cupy_holds(call.name, call.result)

    with gpus.current(ordinals[0]):
        if plan and plan.program and columns[0].rows:
            pieces, rows = _run(plan.kernel(ordinals[0]), columns, call.result)
        else:
            pieces, rows = [], cupy.arange(columns[0].rows)
        patch = None
        if len(rows) or not pieces:
            patch = _Patch(rows, in_python.evaluate(call, [_to_host(s, rows) for s in sources]))
        kind = patch.values.type if patch else call.result
        if gives_cupy:
            _check_cupy_holds(call.name, kind)
            return _as_cupy(call.name, pieces, patch)
        column = _as_pylibcudf(pieces, patch)
        return _as_series(model, column, kind) if libraries.library_of(model) == "cudf" else column


def _run(kernel: Kernel, columns: Sequence[Column], kind: pa.DataType) -> tuple[list[Column], Any]:
    """The pieces of the result, and the rows that were handed over."""
    left = []

    def launch(start: int, stop: int) -> Column:
        batch = layouts.batch_of([column.slice(start, stop) for column in columns], GPU, cupy)
        result = kernel.run(batch)
        made = layouts.column_of(result, kind, GPU, cupy)
        if result.causes:
            left.append(layouts.handed_over(result, GPU) + start)
        return made

    pieces = in_halves(launch, 0, columns[0].rows)
    return pieces, cupy.concatenate(left) if left else ()


def _series_or_array(value: Any) -> Any:
    library = libraries.library_of(value)
    if library == "cudf":
        categories = getattr(value.dtype, "categories", None)
        # A copy starts at its first row, and cuDF may not heed the offset of a slice's NULLs here.
        return value if categories is None else value.copy().astype(categories.dtype)
    if library == "cupy":
        return value
    if library != "pylibcudf" and not hasattr(value, "__arrow_c_device_array__"):
        return cupy.asarray(value)
    import cudf
    import pylibcudf as plc

    return cudf.Series.from_pylibcudf(
        value if library == "pylibcudf" else plc.Column.from_arrow(value)
    )


def _type_of(source: Any, column: Column) -> pa.DataType:
    """A column knows of no time zone, and takes a list of `uint8` for bytes."""
    if zone := getattr(getattr(source.dtype, "pyarrow_dtype", source.dtype), "tz", None):
        return pa.timestamp(column.type.unit, str(zone))

    def listed(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_list(kind):
            return pa.list_(listed(kind.value_type))
        return pa.list_(pa.uint8()) if kind == pa.binary() else kind

    return listed(column.type)


def _to_host(source: Any, rows: Any) -> Any:
    is_whole = len(rows) == len(source)
    if libraries.library_of(source) == "cupy":
        return containers.to_chunks((source if is_whole else source[rows]).get(), "an argument")
    cupy.cuda.get_current_stream().synchronize()  # cuDF reads on a stream of its own
    return (source if is_whole else source.take(rows)).to_arrow()


def _check_cupy_holds(name: str, kind: pa.DataType) -> None:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_null)
    if not any(test(kind) for test in tests):
        raise TypeError(f"{name}: CuPy cannot hold a result of {kind}. Pass a cuDF series.")


def _as_cupy(name: str, pieces: Sequence[Column], patch: _Patch | None) -> Any:
    """NaN stands for NULL, so a result that has one is of floats."""
    parts, flags = [], []
    for piece in pieces:
        assert piece.values is not None
        parts.append(cupy.ndarray(piece.rows, piece.type.to_pandas_dtype(), piece.values.owner))
    if len(parts) == 1 and not pieces[0].validity:
        return parts[0]
    for piece in pieces:
        bits = piece.validity and cupy.ndarray(piece.validity.size, np.uint8, piece.validity.owner)
        flags.append(
            cupy.ones(piece.rows, bool)
            if bits is None
            else cupy.unpackbits(bits, bitorder="little")[: piece.rows] != 0
        )
    if patch:
        found = patch.values.cast(pa.float64()) if patch.values.type == pa.null() else patch.values
        known = cupy.asarray(found.fill_null(pa.scalar(0).cast(found.type)).to_numpy())
        are_known = cupy.asarray(found.is_valid().to_numpy())
    values = cupy.concatenate(parts) if parts else known
    valid = cupy.concatenate(flags) if parts else are_known
    if patch and parts:
        values[patch.rows], valid[patch.rows] = known, are_known
    if valid.all():
        return values
    floats = values if values.dtype.kind == "f" else values.astype(np.float64)
    if floats is not values and (valid & (abs(floats) >= _EXACT)).any():
        raise TypeError(f"{name}: CuPy cannot hold None beside such large integers. Use cuDF.")
    floats[~valid] = np.nan
    return floats


def _as_pylibcudf(pieces: Sequence[Column], patch: _Patch | None) -> Any:
    import pylibcudf as plc

    def joined(columns: list[Any]) -> Any:
        return columns[0] if len(columns) == 1 else plc.concatenate.concatenate(columns)

    rows = patch.rows.astype(np.int32) if patch else None
    cupy.cuda.get_current_stream().synchronize()  # cuDF reads on a stream of its own
    made = joined(list(map(gpu_columns.to_pylibcudf, pieces))) if pieces else None
    if not patch:
        return made
    kind = pa.string() if patch.values.type == pa.null() else layouts.as_made(patch.values.type)
    chunks = patch.values.chunks or [pa.array([], patch.values.type)]
    values = joined([plc.Column.from_arrow(_as_type(chunk, kind)) for chunk in chunks])
    if made is None:
        return values
    places = plc.Column.from_cuda_array_interface(rows)
    result = plc.copying.scatter(plc.Table([values]), places, plc.Table([made])).columns()[0]
    cupy.cuda.Stream.null.synchronize()  # before CuPy's pool gets back what cuDF is reading
    return result


def _as_type(array: pa.Array, kind: pa.DataType) -> pa.Array:
    return pa.array(array.to_pylist(), kind) if "binary" in str(array.type) else array.cast(kind)


def _as_series(model: Any, column: Any, kind: pa.DataType) -> Any:
    import cudf

    series = cudf.Series.from_pylibcudf(column, {"name": model.name, "index": model.index})
    has_zone = pa.types.is_timestamp(kind) and kind.tz
    if not (has_zone or kind.num_fields or pa.types.is_decimal(kind)):
        return series
    # pylibcudf keeps no zone, precision or names.
    dtype = cudf.Series.from_arrow(pa.array([], kind if has_zone else layouts.as_made(kind))).dtype
    typed = cudf.core.column.ColumnBase.create(series.to_pylibcudf()[0], dtype)
    return cudf.Series._from_column(typed, name=model.name, index=model.index)
