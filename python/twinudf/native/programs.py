"""Runs a compiled UDF's kernel on Arrow arrays with no Spark, by the calls that the JVM makes."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Iterator, Sequence
from ctypes import byref, c_char_p, c_void_p
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from twinudf.native import abi, library
from twinudf.native.column import Buffer, offset_type
from twinudf.spark_types import arrow_types

if TYPE_CHECKING:
    from twinudf.compiler.columns import ColumnType
    from twinudf.compiler.program import Program

_ARROW = arrow_types() | {"timestamp": arrow_types()["timestamp_ntz"]}


class Batch(NamedTuple):
    """Columns where the kernel can reach them."""

    rows: int
    columns: Sequence[abi.Column]
    """Of a result: its one column, and then all below it, each before its children."""
    memory: dict[int, Buffer]
    causes: int = 0
    """Of a result, the address of twin_run's."""


def arrow_type(column: ColumnType, boolean: pa.DataType = _ARROW["boolean"]) -> pa.DataType:
    """A map is a list of pairs, and a timestamp is in UTC."""
    children = [arrow_type(child, boolean) for child in column.children]
    if column.name == "struct":
        return pa.struct([(f"_{at}", child) for at, child in enumerate(children)])
    if children:
        return pa.list_(children[0])
    if column.name == "decimal":
        kind = pa.decimal32 if column.precision <= 9 else pa.decimal64
        return (pa.decimal128 if column.is_wide else kind)(column.precision, column.scale)
    return boolean if column.name == "boolean" else _ARROW[column.name]


def _as_cudf(column: ColumnType) -> pa.DataType:
    return arrow_type(column, pa.uint8())


def _shapes(column: ColumnType) -> abi.Column:
    return library.shape_of(_as_cudf(column), [*map(_shapes, column.children)])


def _filled(column: abi.Column, shape: abi.Column) -> Iterator[abi.Column]:
    """The call has filled in the copies that each shape holds of its children."""
    yield column
    for child, its_shape in zip(shape.children, shape.held, strict=True):
        yield from _filled(child, its_shape)


def _as_made(column: ColumnType) -> ColumnType:
    """A kernel gives a decimal of 128 bits as a struct of its two words."""
    if column.is_wide:
        word = replace(column, name="long", precision=0)
        return replace(word, name="struct", children=(word, word))
    return replace(column, children=tuple(map(_as_made, column.children)))


class Kernel:
    """On the current GPU, or on the host if `on_host` is the address of a build of its source."""

    def __init__(self, program: Program, on_host: int | None = None) -> None:
        self._program, self._gpu = program, None
        described = abi.Program(on_host, None, program.constants, len(program.constants))
        if on_host is None:
            from twinudf.native import gpu

            self._gpu, code = gpu, program.kernel(gpu.chip())
            described.code = ctypes.cast(c_char_p(code.ptx), c_void_p)
            described.cubin, described.on_gpu = code.cubin or None, True
        self._loaded = c_void_p()
        library.checked("a UDF", library.loaded().twin_load, byref(described), byref(self._loaded))
        weakref.finalize(self, library.loaded().twin_unload, self._loaded)

    def upload(self, arrays: Sequence[pa.Array]) -> Batch:
        memory: dict[int, Buffer] = {}

        def place(buffer: pa.Buffer | None) -> int:
            if buffer is None:
                return 0
            copy = Buffer(buffer.address, buffer.size, buffer)
            copy = self._gpu.to_gpu(buffer.address, buffer.size) if self._gpu else copy
            memory[copy.address] = copy
            return copy.address

        def described(array: pa.Array, column: ColumnType) -> abi.Column:
            is_list, buffers = pa.types.is_list(array.type), array.buffers()
            children = [
                described(array.values if is_list else array.field(at), child)
                for at, child in enumerate(column.children)
            ]
            made = library.shape_of(array.type, children)
            made.rows, made.validity = len(array), place(buffers[0] if array.null_count else None)
            if offset_type(array.type):
                made.offsets = place(buffers[1])
                made.width = memoryview(buffers[1]).cast("i")[len(array)]
            made.values = place(None if children else buffers[-1])
            return made

        pairs = zip(arrays, self._program.arguments, strict=True)
        # Concatenation takes away a slice's offset, which a compiled kernel does not read.
        columns = [described(pa.concat_arrays([a.cast(_as_cudf(c))]), c) for a, c in pairs]
        return Batch(len(arrays[0]), columns, memory)

    def run(self, batch: Batch) -> Batch:
        """A row that is handed over is null."""
        result, causes, count = (
            _shapes(_as_made(self._program.result)),
            c_void_p(),
            len(batch.columns),
        )
        blocks = library.Blocks(self._gpu.allocate if self._gpu else library.allocate_host)
        request = blocks.request(
            batch.rows,
            self._gpu.stream() if self._gpu else None,
            columns=(abi.Column * count)(*batch.columns),
            column_count=count,
        )
        given = byref(request), self._loaded, byref(result), byref(causes)
        library.checked("a UDF", library.loaded().twin_run, *given, blocks=blocks)
        return Batch(batch.rows, [*_filled(result, result)], blocks, causes.value or 0)

    def handed_over(self, result: Batch) -> dict[int, int]:
        """The number of the cause, by row."""
        causes = memoryview(self._fetch(result, result.causes)).cast("i") if result.causes else ()
        return {row: cause for row, cause in enumerate(causes[: result.rows]) if cause >= 0}

    def _fetch(self, result: Batch, address: int) -> pa.Buffer:
        buffer = result.memory[address]
        return pa.foreign_buffer(*(self._gpu.to_host(buffer) if self._gpu else buffer))

    def download(self, result: Batch) -> pa.Array:
        def array(nodes: Iterator[abi.Column], column: ColumnType) -> pa.Array:
            node = next(nodes)
            buffers = [self._fetch(result, at) for at in (node.offsets, node.values) if at]
            buffers.insert(0, self._fetch(result, node.validity) if node.validity else None)
            if column.is_wide:
                halves = (array(nodes, word) for word in _as_made(column).children)
                words = [half.fill_null(0).to_numpy() for half in halves]
                buffers.append(pa.py_buffer(np.stack(words, axis=1)))
            children = [array(nodes, child) for child in column.children] or None
            kind = _as_cudf(column)
            return pa.Array.from_buffers(kind, node.rows, buffers, children=children)

        whole = array(iter(result.columns), self._program.result)
        whole.validate(full=True)
        return whole.cast(arrow_type(self._program.result))
