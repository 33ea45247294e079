"""Kernels on the GPU, with CuPy's memory pool and current stream."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import cupy
import numpy as np
from cupy.cuda import runtime

from twinudf.native import library
from twinudf.native.column import Buffer, Column
from twinudf.native.memory import HOST, Memory

# Copies go through pinned memory in parts of this size, which stay in the CPU's cache.
_PART = 2 << 20


def allocate(size: int) -> Buffer:
    memory = cupy.cuda.alloc(size)
    return Buffer(memory.ptr, size, memory)


def call(
    kernel: str,
    columns: Sequence[Column],
    *,
    options: Sequence[int] = (),
    allocate: library.Allocate = allocate,
) -> Column:
    return library.call(kernel, columns, options=options, allocate=allocate, stream=stream())


def stream() -> int:
    return int(cupy.cuda.get_current_stream().ptr)


def chip() -> int:
    """The compute capability, such as 90."""
    return int(cupy.cuda.Device().compute_capability)


class GpuMemory(Memory):
    def view(self, address: int, count: int, dtype: Any, owner: object = None) -> Any:
        size, device = count * np.dtype(dtype).itemsize, runtime.getDevice()
        memory = cupy.cuda.UnownedMemory(address, size, owner, device)
        return cupy.ndarray(count, dtype, cupy.cuda.MemoryPointer(memory, 0))

    def buffer(self, array: Any) -> Buffer:
        return Buffer(array.data.ptr, array.nbytes, array)

    def call(self, kernel: str, columns: Sequence[Column], options: Sequence[int]) -> Column:
        return call(kernel, columns, options=options)


GPU = GpuMemory()


def upload(column: Column) -> Column:
    """Copies only what the column's rows use. Each address is where its whole buffer would be."""

    def part(buffer: Buffer | None, start: int, stop: int) -> Buffer | None:
        if buffer is None:
            return None
        copy = to_gpu(buffer.address + start, stop - start)
        return copy._replace(address=copy.address - start)

    first, last = column.offset, column.offset + column.rows
    start, stop = HOST.span(column) if column.rows else (0, 0)
    child = None
    if column.child:
        child = upload(column.child.slice(start, stop))
        child = replace(child, offset=column.child.offset, rows=stop)
    width = 1 if column.offsets or child else column.type.byte_width
    return replace(
        column,
        validity=part(column.validity, first // 8, (last + 7) // 8),
        offsets=part(column.offsets, 4 * first, 4 * (last + 1)),
        values=part(column.values, width * start, width * stop),
        child=child,
    )


def download(result: Column) -> Column:
    """Copies a kernel's result."""
    validity, offsets, values = (
        buffer and to_host(buffer) for buffer in (result.validity, result.offsets, result.values)
    )
    child, fields = result.child and download(result.child), tuple(map(download, result.fields))
    return Column(result.type, result.rows, 0, validity, offsets, values, child, fields)


def to_gpu(address: int, size: int) -> Buffer:
    target, stream = allocate(max(size, 1)), cupy.cuda.get_current_stream()
    for at, count, pinned in _parts(size):
        ctypes.memmove(pinned, address + at, count)
        stream.synchronize()  # the part before, whose buffer is filled next
        runtime.memcpyAsync(
            target.address + at, pinned, count, runtime.memcpyHostToDevice, stream.ptr
        )
    return target


def to_host(source: Buffer) -> Buffer:
    target, stream = library.allocate_host(source.size), cupy.cuda.get_current_stream()
    for at, count, pinned in _parts(source.size):
        runtime.memcpyAsync(
            pinned, source.address + at, count, runtime.memcpyDeviceToHost, stream.ptr
        )
        stream.synchronize()
        ctypes.memmove(target.address + at, pinned, count)
    return target


def _parts(size: int) -> Iterator[tuple[int, int, int]]:
    """The start and size of each part, and its pinned buffer: one of two, in turn."""
    pinned = cupy.cuda.alloc_pinned_memory(2 * _PART)
    try:
        for number, at in enumerate(range(0, size, _PART)):
            yield at, min(_PART, size - at), pinned.ptr + number % 2 * _PART
    finally:
        cupy.cuda.get_current_stream().synchronize()
