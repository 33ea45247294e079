"""Between columns and what a compiled kernel reads and writes, in either memory."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.compute.signatures import STRING_TYPES
from twinudf.native import abi, library
from twinudf.native.column import Buffer, Column
from twinudf.native.memory import Memory
from twinudf.native.programs import Batch


def check_lengths(name: str, lengths: Iterable[int]) -> None:
    if len(counts := set(lengths)) != 1:
        raise ValueError(f"{name} needs columns of one length, got {sorted(counts)}.")


def batch_of(columns: Sequence[Column], memory: Memory, arrays: Any) -> Batch:
    """No value is copied. `arrays` is NumPy or CuPy, whichever has that memory."""
    held: list[Buffer] = []

    def address(buffer: Buffer | None, skipped: int = 0) -> int:
        if buffer is None:
            return 0
        held.append(buffer)
        return buffer.address + skipped

    def described(column: Column) -> abi.Column:
        column = memory.narrow(column) if column.rows else column
        is_text = column.type in (*STRING_TYPES, pa.binary())
        kind = pa.list_(pa.null()) if column.child else pa.string() if is_text else column.type
        made = library.shape_of(kind, [described(column.child)] if column.child else [])
        made.rows, made.validity = column.rows, address(_validity(column, memory))
        if pa.types.is_fixed_size_list(column.type):
            places = arrays.arange(column.offset, column.offset + column.rows + 1, dtype=np.int32)
            made.offsets = address(memory.buffer(places * column.type.list_size))
        else:
            made.offsets = address(column.offsets, 4 * column.offset)
        if column.child or is_text:
            start, stop = memory.span(column) if column.rows else (0, 0)
            made.width, made.values = stop - start, address(column.values)
        else:
            made.values = address(column.values, max(kind.bit_width // 8, 1) * column.offset)
        return made

    return Batch(columns[0].rows, [*map(described, columns)], dict(enumerate(held)))


def _validity(column: Column, memory: Memory) -> Buffer | None:
    """With the column's first row in its first bit."""
    if not column.validity or not column.rows:
        return None
    skipped, shift = divmod(column.offset, 8)
    first = column.validity.address + skipped
    if not shift:
        return column.validity._replace(address=first)
    bits = memory.view(first, (shift + column.rows + 7) // 8, np.uint8)
    shifted = bits >> np.uint8(shift)
    shifted[:-1] |= bits[1:] << np.uint8(8 - shift)
    return memory.buffer(shifted)


def handed_over(result: Batch, memory: Memory) -> Any:
    """The numbers of those rows, as an array in that memory. The result must have `causes`."""
    return (memory.view(result.causes, result.rows, np.int32, result) >= 0).nonzero()[0]


def as_made(kind: pa.DataType) -> pa.DataType:
    """A result's type as a kernel lays it out and cuDF holds it."""
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, as_made(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(as_made(kind.value_type))
    if pa.types.is_decimal(kind) and kind.precision <= 18:
        return (pa.decimal32 if kind.precision <= 9 else pa.decimal64)(kind.precision, kind.scale)
    if pa.types.is_timestamp(kind):
        return pa.timestamp(kind.unit)
    return pa.list_(pa.uint8()) if kind in (pa.binary(), pa.large_binary()) else kind


def column_of(result: Batch, kind: pa.DataType, memory: Memory, arrays: Any) -> Column:
    """A kernel's result, of the type `as_made(kind)`. It holds none of the kernel's scratch."""
    nodes = iter(result.columns)

    def column(kind: pa.DataType) -> Column:
        node = next(nodes)
        addresses = node.validity, node.offsets, node.values
        validity, offsets, values = map(result.memory.get, addresses)
        made = Column(as_made(kind), node.rows, 0, validity, offsets, values)
        if kind == pa.binary():
            return replace(made, values=None, child=Column(pa.uint8(), node.width, values=values))
        if pa.types.is_decimal128(made.type):  # which comes as a struct of its two words
            words = [memory.view(next(nodes).values, max(node.rows, 1), np.int64) for _ in "lh"]
            return replace(made, values=memory.buffer(arrays.stack(words, axis=1)))
        if pa.types.is_list(kind):
            return replace(made, child=column(kind.value_type))
        is_struct = pa.types.is_struct(kind)
        return replace(made, fields=tuple(column(f.type) for f in kind)) if is_struct else made

    return column(kind)
