"""Loads the native library and calls its kernels. Only the calls on columns need PyArrow."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from ctypes import c_int64
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from twinudf.artifacts import library_path
from twinudf.catalogue import Kind
from twinudf.errors import BadRowError, ResultTooLargeError, SetupError
from twinudf.extras import Deferred
from twinudf.native import abi

if TYPE_CHECKING:
    import pyarrow as pa

    from twinudf.native import column as layout
    from twinudf.native.column import Buffer, Column
else:
    pa, layout = Deferred("pyarrow"), Deferred("twinudf.native.column")

Allocate = Callable[[int], "Buffer"]


@cache
def _types() -> tuple[pa.DataType, ...]:
    """In the order of twin_type."""
    return (
        pa.int32(),
        pa.float32(),
        pa.float64(),
        pa.decimal32(1),
        pa.decimal64(1),
        pa.decimal128(1),
        pa.string(),
        pa.list_(pa.null()),
        pa.int64(),
        pa.bool_(),
        pa.binary(),
        pa.struct([]),
        pa.int8(),
        pa.int16(),
    )


@cache
def _type_codes() -> dict[int, int]:
    codes = {kind.id: code for code, kind in enumerate(_types())}
    return codes | {pa.list_(pa.null(), 1).id: codes[pa.list_(pa.null()).id]}


def shape_of(kind: pa.DataType, children: Sequence[abi.Column] = ()) -> abi.Column:
    """A column of this type, with no rows yet. It keeps its children alive, as `children`."""
    if pa.types.is_temporal(kind):
        kind = pa.int32() if kind.bit_width == 32 else pa.int64()
    stored = {pa.uint8(): pa.int8(), pa.null(): pa.int8()}.get(kind, kind)
    column = abi.Column(_type_codes()[stored.id], width=len(children) * pa.types.is_struct(kind))
    column.children = (abi.Column * len(children))(*children)
    column.child, column.held = ctypes.addressof(column.children), children
    return column


_EXCEPTIONS: dict[int, type[Exception]] = {
    abi.Status.BAD_ARGUMENT: TypeError,
    abi.Status.TOO_LARGE: ResultTooLargeError,
    abi.Status.OUT_OF_MEMORY: MemoryError,
    abi.Status.NO_GPU: SetupError,
}


class Blocks(dict[int, "Buffer"]):
    """The memory of one call, by address, and why the allocator failed if it did."""

    def __init__(self, allocate: Allocate) -> None:
        self.allocate = allocate
        self.failure: BaseException | None = None

    def request(self, rows: int, stream: int | None, **rest: Any) -> abi.Request:
        """For the GPU if there is a stream."""
        on_gpu = stream is not None
        return abi.Request(
            rows=rows, on_gpu=on_gpu, allocate=_ALLOCATE, allocator=self, stream=stream, **rest
        )


def _allocate(blocks: Blocks, size: int) -> int | None:
    try:
        block = blocks.allocate(size)
    except BaseException as failure:  # it cannot cross C; `checked` raises it again
        blocks.failure = failure
        return None
    blocks[block.address] = block
    return block.address


_ALLOCATE = abi.Callback(_allocate)


@cache
def loaded() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(library_path())
    except OSError as error:
        raise SetupError(
            f"twinudf's native library did not load ({error}). Install the wheel that "
            "scripts/release.sh builds, or build twinudf on this system."
        ) from error


def cuda_version() -> int:
    """The CUDA version of the build, such as 13000, or 0 for a build without CUDA."""
    return int(loaded().twin_cuda_version())


def check_gpu() -> None:
    """Raises SetupError, with the cause and the fix, unless kernels can run on a GPU here."""
    error = abi.Error()
    if loaded().twin_check_gpu(ctypes.byref(error)):
        raise SetupError(f"twinudf cannot use the GPU: {error.message.decode()}")


def allocate_host(size: int) -> Buffer:
    buffer = pa.allocate_buffer(size)
    return layout.Buffer(buffer.address, size, buffer)


def checked(name: str, function: Any, *arguments: Any, blocks: Blocks | None = None) -> None:
    """Calls a function whose last argument is a twin_error, and raises what that says."""
    error = abi.Error()
    if (status := function(*arguments, ctypes.byref(error))) == abi.Status.OK:
        return
    if blocks:
        blocks.clear()  # or the traceback would hold the memory that a retry needs
    message = f"{name}: {error.message.decode()}."
    if status == abi.Status.ROW_FAILED:
        raise BadRowError(message, error.row)
    raise getattr(blocks, "failure", None) or _EXCEPTIONS.get(status, RuntimeError)(message)


def call(
    kernel: str,
    columns: Sequence[Column],
    *,
    options: Sequence[int] = (),
    allocate: Allocate = allocate_host,
    stream: int | None = None,
) -> Column:
    """Runs a kernel, without the GIL: on the GPU if a `stream` is given, else on this thread."""
    children: list[abi.Column] = []
    blocks = Blocks(allocate)
    sizes = [column.rows for column in columns]
    request = blocks.request(
        next((size for size in sizes if size != 1), 1),
        stream,
        kernel=kernel.encode(),
        columns=(abi.Column * len(columns))(*[_describe(column, children) for column in columns]),
        options=(c_int64 * len(options))(*options),
        column_count=len(columns),
        option_count=len(options),
        children=(made := (abi.Column * abi.MOST_CHILDREN)()),
    )
    result = abi.Column()
    checked(kernel, loaded().twin_call, ctypes.byref(request), ctypes.byref(result), blocks=blocks)
    column = _read(result, made, blocks)
    return replace(column, type=columns[0].type) if pa.types.is_decimal(column.type) else column


def _read(source: abi.Column, children: Any, blocks: Blocks) -> Column:
    kind = _types()[source.type]
    validity, offsets, values = map(blocks.get, (source.validity, source.offsets, source.values))
    column = layout.Column(kind, source.rows, 0, validity, offsets, values)
    if pa.types.is_list(kind):
        child = _read(children[0], (), blocks)
        return replace(column, type=pa.list_(child.type), child=child)
    if pa.types.is_struct(kind):  # the ABI names no fields, and only one kernel has any
        fields = tuple(_read(field, (), blocks) for field in children[: source.width])
        return replace(column, type=layout.ARROW_TYPES[Kind.QUALITY], fields=fields)
    return column


def _describe(column: Column, children: list[abi.Column]) -> abi.Column:
    child = None
    if column.child:
        children.append(_describe(column.child, children))
        child = ctypes.addressof(children[-1])
    return abi.Column(
        _type_codes()[column.type.id],
        getattr(column.type, "scale", 0),
        column.rows,
        column.offset,
        getattr(column.type, "list_size", 0),
        column.validity and column.validity.address,
        column.offsets and column.offsets.address,
        column.values and column.values.address,
        child,
    )
