"""Arrow arrays as the bytes that PackedColumn.java describes and reads."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.features import arrays
from twinudf.features.datatypes import Type, is_list

_INT_DIGITS, _LONG_DIGITS = 9, 18


def can_pack(kind: Type) -> bool:
    if pa.types.is_struct(kind):
        return len(kind) > 0 and all(can_pack(field.type) for field in kind)
    if is_list(kind):
        return can_pack(kind.value_type)
    return not (pa.types.is_map(kind) or pa.types.is_null(kind))


def pack(x: pa.Array) -> Iterator[bytes]:
    """The pieces, in order."""
    validity = np.packbits(~arrays.nulls(x), bitorder="little") if x.null_count else b""
    offsets, values, children = _parts(x)
    yield struct.pack("<3i", len(x), x.null_count, len(children))
    for buffer in map(bytes, (validity, offsets, values)):
        yield struct.pack("<i", len(buffer))
        yield buffer
    for child in children:
        yield from pack(child)


def _parts(x: pa.Array) -> tuple[Any, Any, list[pa.Array]]:
    """The offsets, the values and the children. A NULL has no elements, as cuDF expects."""
    if pa.types.is_struct(x.type):
        return b"", b"", x.flatten()
    if is_list(x.type):
        return _offsets(arrays.lengths(x)), b"", [x.flatten()]
    if x.type in (pa.string(), pa.binary()):
        x = x.view(pa.binary()).fill_null(b"")
        joined = pc.binary_join(pa.ListArray.from_arrays([0, len(x)], x), b"")
        return _offsets(pc.binary_length(x).to_numpy()), joined[0].as_py(), []
    if x.type == pa.bool_():
        x = x.cast(pa.int8())
    width = x.type.byte_width
    values = memoryview(x.buffers()[1] or b"")[x.offset * width :][: len(x) * width]
    if not pa.types.is_decimal(x.type):
        return b"", values, []
    low, high = np.frombuffer(values, "<i8").reshape(-1, 2).T
    if x.type.precision > _LONG_DIGITS:
        return b"", b"", [pa.array(low), pa.array(high)]
    return b"", low.astype("<i4" if x.type.precision <= _INT_DIGITS else "<i8"), []


def _offsets(sizes: Any) -> Any:
    return arrays.offsets_of(sizes).astype("<i4")
