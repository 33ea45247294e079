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
_XXH64_PRIMES = np.array(
    [
        0x9E3779B185EBCA87,
        0xC2B2AE3D27D4EB4F,
        0x165667B19E3779F9,
        0x85EBCA77C2B2AE63,
        0x27D4EB2F165667C5,
    ],
    np.uint64,
)
_FEW_ROWS = 64  # which a loop hashes sooner than NumPy does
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


def finite(x: pa.Array) -> pa.Array:
    """Doubles, with NULL in place of NaN and the infinities."""
    values = numbers(x)
    return from_numbers(np.where(np.isinf(values), np.nan, values))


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


def explode_outer(x: pa.Array) -> pa.Array:
    """The elements of the lists, and a NULL for each list that has none. Other values stay."""
    if not is_list(x.type):
        return x
    return pa.concat_arrays(
        [x.flatten(), pa.nulls(int((lengths(x) == 0).sum()), x.type.value_type)]
    )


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
    hashes = np.full(len(columns[0]), _SPARK_SEED, np.uint64)
    for x in columns:
        if len(x) > _FEW_ROWS and pa.types.is_primitive(x.type) and x.type != pa.null():
            hashes = np.where(nulls(x), hashes, _xxh64_of_words(_words(x), hashes))
            continue
        if pa.types.is_nested(x.type):
            found = [reduce(_chained, *x) for x in zip(_leaves(x), hashes.tolist(), strict=True)]
        else:
            found = [
                seed if value is None else xxh64_intdigest(value, seed)
                for value, seed in zip(_bytes(x), hashes.tolist(), strict=True)
            ]
        hashes = np.array(found, np.uint64)
    return wrap(hashes, pa.int64())


def _xxh64_of_words(words: Any, seeds: Any) -> Any:
    """XXH64 of each of NumPy's unsigned integers of four or eight bytes, all at once."""
    p1, p2, p3, p4, p5 = _XXH64_PRIMES

    def rotate(x: Any, bits: int) -> Any:
        return x << bits | x >> 64 - bits

    hashes = seeds + (p5 + np.uint64(words.itemsize))
    if words.itemsize == 8:
        hashes = rotate(hashes ^ rotate(words * p2, 31) * p1, 27) * p1 + p4
    else:
        hashes = rotate(hashes ^ words.astype(np.uint64) * p1, 23) * p2 + p3
    hashes = (hashes ^ hashes >> 33) * p2
    hashes = (hashes ^ hashes >> 29) * p3
    return hashes ^ hashes >> 32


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
    x = _as_hashed(x)
    return x.view(pa.binary(x.type.byte_width)).to_numpy(zero_copy_only=False)


def _words(x: pa.Array) -> Any:
    x = _as_hashed(x)
    return x.view(pa.uint64() if x.type.bit_width == 64 else pa.uint32()).fill_null(0).to_numpy()


def _as_hashed(x: pa.Array) -> pa.Array:
    """In four or eight bytes, with one zero and one NaN."""
    if _is_float(x):
        values = x.to_numpy(zero_copy_only=False)
        return pa.array(np.where(np.isnan(values), np.nan, values + 0), x.type, mask=nulls(x))
    return x.cast(pa.int32()) if x.type.bit_width < 32 else x


def _decimal_bytes(digits: bytes, precision: int) -> bytes:
    """Those of a long, if that holds the type, or else of Java's BigInteger."""
    if precision <= _LONG_DIGITS:
        return digits[:8]
    number = int.from_bytes(digits, "little", signed=True)
    return number.to_bytes(max(number, ~number).bit_length() // 8 + 1, "big", signed=True)
