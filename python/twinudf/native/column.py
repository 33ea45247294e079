"""A column in Arrow's layout, on the host or on a GPU."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from twinudf.catalogue.entry import QUALITY_FIELDS, Kind
from twinudf.spark_types import BY_SQL_NAME, arrow_types


def _of_sql(name: str) -> pa.DataType:
    if name.startswith("ARRAY<"):
        return pa.list_(_of_sql(name[len("ARRAY<") : -1]))
    return arrow_types()[BY_SQL_NAME[name.lower()]]


_NOT_PLAIN = {
    Kind.DECIMAL: pa.decimal128(10, 0),
    Kind.NUMBER_ARRAY: pa.list_(pa.float64()),
    Kind.QUALITY: pa.struct([(name, _of_sql(kind)) for name, kind in QUALITY_FIELDS.items()]),
}
ARROW_TYPES = {
    kind: _NOT_PLAIN[kind] if kind in _NOT_PLAIN else _of_sql(kind.value) for kind in Kind
}


class Buffer(NamedTuple):
    address: int
    size: int
    """0 where the source does not tell."""
    owner: Any
    """What keeps the memory alive."""


@dataclass(frozen=True)
class Column:
    """The fields of twin_column. A boolean takes a byte, and only a result may be a struct."""

    type: pa.DataType
    rows: int
    offset: int = 0
    validity: Buffer | None = None
    offsets: Buffer | None = None
    values: Buffer | None = None
    child: Column | None = None
    fields: tuple[Column, ...] = ()

    @classmethod
    def of(
        cls,
        kind: pa.DataType,
        rows: int,
        offset: int,
        buffers: Sequence[Buffer | None],
        child: Column | None = None,
    ) -> Column:
        """From the buffers in Arrow's order."""
        fields = ["validity", *["offsets"] * (offset_type(kind) is not None)]
        fields += ["values"] * (child is None)
        named: dict[str, Any] = dict(zip(fields, buffers, strict=False))
        return cls(kind, rows, offset, child=child, **named)

    def slice(self, start: int, stop: int) -> Column:
        return replace(self, offset=self.offset + start, rows=stop - start)


def offset_type(kind: pa.DataType) -> type[np.int32 | np.int64] | None:
    if kind in (pa.string(), pa.binary()) or pa.types.is_list(kind):
        return np.int32
    is_large = kind in (pa.large_string(), pa.large_binary()) or pa.types.is_large_list(kind)
    return np.int64 if is_large else None


def from_arrow(array: pa.Array) -> Column:
    """A view of `array`, with no copy."""
    kind = array.type
    validity, *rest = [
        None if buffer is None else Buffer(buffer.address, buffer.size, buffer)
        for buffer in array.buffers()[: kind.num_buffers]
    ]
    child = from_arrow(array.values) if kind.num_fields else None
    buffers = [validity if array.null_count else None, *rest]
    return Column.of(kind, len(array), array.offset, buffers, child)


def to_arrow(column: Column) -> pa.Array:
    """A kernel's result on the host as an Arrow array, with no copy but of booleans."""
    buffers = [column.validity, *filter(None, (column.offsets, column.values))]
    wrapped = [buffer and pa.foreign_buffer(*buffer) for buffer in buffers]
    if column.type == pa.bool_():
        return pa.Array.from_buffers(pa.uint8(), column.rows, wrapped).cast(pa.bool_())
    children = [to_arrow(child) for child in filter(None, (column.child, *column.fields))]
    return pa.Array.from_buffers(column.type, column.rows, wrapped, children=children or None)
