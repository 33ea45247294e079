"""Pieces of operators on Arrow arrays: the twins of those in `sql`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh64_intdigest

from twinudf.features.datatypes import DOUBLE, Type, is_list, key_type

_SPARK_SEED = 42
_LONG_DIGITS = 18
_WIDEST = pa.string().id, pa.int64().id
_DTYPES = {
    pa.from_numpy_dtype(dtype).id: dtype
    for dtype in (np.int8, np.int16, np.int32, np.int64, np.float32, np.float64)
}


def cast(x: pa.Array, kind: Type) -> pa.Array:
    """Rounds, as Spark's does."""
    if x.type == kind:
        return x
    # Arrow's direct cast of a decimal can be off in the last place.
    return (x.cast(pa.string()) if pa.types.is_decimal(x.type) else x).cast(kind, safe=False)


def whole(column: pa.ChunkedArray) -> pa.Array:
    """With no copy if it has one chunk."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def present(x: pa.Array) -> pa.Array:
    """NULL in place of NaN."""
    return from_numbers(x.to_numpy(zero_copy_only=False), x.type) if _is_float(x) else x


def numbers(x: pa.Array) -> Any:
    """NumPy doubles, with NaN for NULL."""
    if x.type.id not in _DTYPES:
        x = cast(x, DOUBLE)
    return x.to_numpy(zero_copy_only=False).astype(np.float64, copy=False)


def from_numbers(values: Any, kind: Type = DOUBLE) -> pa.Array:
    """Floats, with NULL for NaN."""
    values = np.ascontiguousarray(values, _DTYPES[kind.id])
    missing = np.isnan(values)
    if not np.count_nonzero(missing):
        return wrap(values, kind)
    buffers = np.packbits(~missing, bitorder="little"), values
    return pa.Array.from_buffers(kind, len(values), list(map(pa.py_buffer, buffers)))


def wrap(values: Any, kind: Type) -> pa.Array:
    """Contiguous NumPy numbers of that type. It takes a fraction of `pa.array`'s time."""
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)], 0)


def key(x: pa.Array) -> pa.Array:
    """As wide as it can be, with no NaN and one zero."""
    if x.type.id in _WIDEST:
        return x
    return from_numbers(numbers(x) + 0.0) if _is_float(x) else cast(x, key_type(x.type))


def each(x: pa.Array, function: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Applies `function` to a list's elements, or to the values themselves."""
    return lists(x, lengths(x), function(x.flatten())) if is_list(x.type) else function(x)


def lengths(x: pa.Array) -> Any:
    return pc.list_value_length(x).fill_null(0).to_numpy().astype(np.int64)


def offsets_of(sizes: Any) -> Any:
    return np.concatenate([[0], sizes.cumsum()])


def lists(model: pa.Array, sizes: Any, elements: pa.Array) -> pa.Array:
    """NULL where `model` is."""
    offsets = pa.array(offsets_of(sizes), pa.int32())
    return pa.ListArray.from_arrays(offsets, elements, mask=model.is_null())


def nulls(x: pa.Array) -> Any:
    return x.is_null().to_numpy(zero_copy_only=False) if x.null_count else np.zeros(len(x), bool)


def constant(value: int, rows: int, dtype: Any = np.int32) -> pa.Array:
    return pa.array(np.full(rows, value, dtype))


def row_hash(values: Sequence[pa.Array], rows: int) -> pa.Array:
    parts = (part for i, x in enumerate(values) for part in (x, constant(i, rows)))
    return xxhash64([constant(0, rows), *parts])


def bucket(keys: Sequence[pa.Array], count: int) -> Any:
    if len(keys) > 1:
        keys = [part for i, x in enumerate(keys) for part in (constant(i, len(x), np.int64), x)]
    return xxhash64(keys).to_numpy() % count


def xxhash64(columns: Sequence[pa.Array]) -> pa.Array:
    """Spark's is XXH64 of a value's bytes, seeded with the hash of the values before."""
    hashes = [_SPARK_SEED] * len(columns[0])
    for x in columns:
        if pa.types.is_nested(x.type):
            hashes = [reduce(_chained, *pair) for pair in zip(_leaves(x), hashes, strict=True)]
        else:
            hashes = [
                seed if value is None else xxh64_intdigest(value, seed)
                for value, seed in zip(_bytes(x), hashes, strict=True)
            ]
    return wrap(np.array(hashes, np.uint64), pa.int64())


def _chained(seed: int, value: bytes) -> int:
    return xxh64_intdigest(value, seed)


def _is_float(x: pa.Array) -> bool:
    return bool(pa.types.is_floating(x.type))


def _leaves(x: pa.Array) -> list[list[bytes]]:
    """The bytes of each plain value in each row."""
    if pa.types.is_struct(x.type):
        return [[*chain(*row)] for row in zip(*map(_leaves, x.flatten()), strict=True)]
    if is_list(x.type):
        items = iter(_leaves(x.flatten()))
        return [[*chain(*islice(items, size))] for size in lengths(x)]
    return [[] if value is None else [value] for value in _bytes(x)]


def _bytes(x: pa.Array) -> Any:
    if x.type in (pa.string(), pa.binary()):
        return x.view(pa.binary()).to_numpy(zero_copy_only=False)
    if x.type == pa.null():
        return x.to_pylist()
    if pa.types.is_decimal(x.type):
        held = x.view(pa.binary(x.type.byte_width)).to_pylist()
        return [digits and _decimal_bytes(digits, x.type.precision) for digits in held]
    if _is_float(x):  # with one zero and one NaN
        values = x.to_numpy(zero_copy_only=False)
        x = pa.array(np.where(np.isnan(values), np.nan, values + 0), x.type, mask=nulls(x))
    elif x.type.bit_width < 32:
        x = x.cast(pa.int32())
    return x.view(pa.binary(x.type.byte_width)).to_numpy(zero_copy_only=False)


def _decimal_bytes(digits: bytes, precision: int) -> bytes:
    """Those of a long, if that holds the type, or else of Java's BigInteger."""
    if precision <= _LONG_DIGITS:
        return digits[:8]
    number = int.from_bytes(digits, "little", signed=True)
    return number.to_bytes(max(number, ~number).bit_length() // 8 + 1, "big", signed=True)
