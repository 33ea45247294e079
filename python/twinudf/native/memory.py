"""The host's memory or a GPU's, as arrays, so that what reshapes a column is written once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.errors import ResultTooLargeError
from twinudf.native import library
from twinudf.native.column import Buffer, Column, offset_type

MAX_SIZE = 2**31 - 2
"""The C ABI counts rows, bytes and elements in 32 bits."""


class Memory:
    """The host's. native.gpu has the GPU's."""

    def view(self, address: int, count: int, dtype: Any, owner: object = None) -> Any:
        size = count * np.dtype(dtype).itemsize
        return np.frombuffer(pa.foreign_buffer(address, size, owner), dtype)

    def buffer(self, array: Any) -> Buffer:
        return Buffer(array.ctypes.data, array.nbytes, array)

    def call(self, kernel: str, columns: Sequence[Column], options: Sequence[int]) -> Column:
        return library.call(kernel, columns, options=options)

    def span(self, column: Column) -> tuple[int, int]:
        """Where the column's rows start and stop among its bytes, elements or values."""
        if not column.offsets:
            width = getattr(column.type, "list_size", 1)
            return column.offset * width, (column.offset + column.rows) * width
        offsets = self._offsets(column)  # CuPy would launch a kernel to take both ends at once
        return offsets[0].item(), offsets[-1].item()

    def narrow(self, column: Column) -> Column:
        """The column with 32-bit offsets. Its bytes or elements are not copied."""
        if offset_type(column.type) is not np.int64:
            return column
        start, stop = self.span(column)
        if stop - start > MAX_SIZE:
            raise ResultTooLargeError(f"One value has {stop - start} bytes or elements, over 2 Gi.")
        column = self._rebased(column, start)
        if column.child:
            child = column.child.slice(start, stop)
            return replace(column, type=pa.list_(child.type), child=child)
        values = column.values and Buffer(column.values.address + start, 0, column.values.owner)
        return replace(column, type=pa.string(), values=values)

    def converted(self, column: Column, kind: pa.DataType) -> Column:
        """Numbers, or lists of them, as the type `kind`."""
        start, stop = self.span(column)
        numbers = column.child or column
        if column.child:
            start, stop, kind = start + numbers.offset, stop + numbers.offset, kind.value_type
        if numbers.type == kind:
            return column
        if pa.types.is_decimal(numbers.type):
            raise TypeError("Decimals on the GPU must be cast to doubles first.")
        address = (
            numbers.values.address if numbers.values else 0
        ) + numbers.type.byte_width * start
        given = self.view(address, stop - start, numbers.type.to_pandas_dtype())
        made = given.astype(kind.to_pandas_dtype())
        if pa.types.is_integer(kind) and (made != given).any():
            raise ValueError(f"A column of {numbers.type} holds a number beyond {kind}.")
        values = self.buffer(made)
        values = values._replace(address=values.address - kind.byte_width * start)
        numbers = replace(numbers, type=kind, values=values)
        return replace(column, child=numbers) if column.child else numbers

    def _offsets(self, column: Column) -> Any:
        assert column.offsets is not None
        dtype = np.dtype(offset_type(column.type))
        first = column.offsets.address + column.offset * dtype.itemsize
        return self.view(first, column.rows + 1, dtype)

    def _rebased(self, column: Column, start: int) -> Column:
        # The validity shares the column's offset, so the new buffer keeps it too.
        narrow = self._offsets(column).astype(np.int32)
        if start:  # both wrap round alike, and the difference fits
            narrow -= np.int64(start).astype(np.int32)
        offsets = self.buffer(narrow)
        shifted = offsets._replace(address=offsets.address - 4 * column.offset)
        return replace(column, offsets=shifted)


HOST = Memory()
