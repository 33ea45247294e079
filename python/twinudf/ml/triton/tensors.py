"""Columns as Triton's flat tensors, which have neither NULL nor lists.

A column `x` is the tensor `x`. A list is `x__offsets` and the column `x__values`. Either may have
`x__null`, which is true for each NULL.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from twinudf.features import arrays
from twinudf.features.datatypes import LONG, Type, is_list, sql_name
from twinudf.ml.layout import list_keys

_BYTES = pa.binary()


class Tensor(NamedTuple):
    name: str
    dtype: Any
    """NumPy's. Text is `object`."""
    optional: bool = False
    shape: tuple[int, ...] = (-1,)


def describe(name: str, kind: Type) -> Iterator[Tensor]:
    if is_list(kind):
        values, offsets = list_keys(name)
        yield Tensor(offsets, np.dtype(np.int64))
        yield from describe(values, kind.value_type)
    elif kind.num_fields or kind == pa.null():
        raise TypeError(
            f"Triton has no tensor for {name!r}, a {sql_name(kind)}. Leave it out with "
            "remove_inputs."
        )
    else:
        yield Tensor(name, np.dtype(_wire_type(kind).to_pandas_dtype()))
    yield Tensor(_null_key(name), np.dtype(bool), optional=True)


def encode(name: str, column: pa.Array) -> dict[str, Any]:
    """It leaves out a `__null` that would be all false."""
    tensors = {_null_key(name): arrays.nulls(column)} if column.null_count else {}
    if is_list(column.type):
        values, offsets = list_keys(name)
        tensors[offsets] = arrays.offsets_of(arrays.lengths(column))
        return tensors | encode(values, column.flatten())
    carrier = _wire_type(column.type)
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.string())
    column = column if column.type == carrier else column.view(carrier)
    if column.null_count and not pa.types.is_floating(carrier):
        column = column.fill_null(b"" if carrier == _BYTES else pa.scalar(0).cast(carrier))
    return tensors | {name: column.to_numpy(zero_copy_only=False)}


def decode(name: str, kind: Type, tensors: Mapping[str, Any]) -> pa.Array:
    """A ValueError names the tensor that is wrong."""
    if is_list(kind):
        values, key = list_keys(name)
        elements, offsets = decode(values, kind.value_type, tensors), tensors[key]
        ends = offsets[[0, -1]].tolist() if len(offsets) else None
        if ends != [0, len(elements)] or (offsets[1:] < offsets[:-1]).any():
            raise ValueError(
                f"The input {key!r} must ascend from 0 to {len(elements)}, the size of {values!r}."
            )
        mask = _mask(name, len(offsets) - 1, tensors)
        starts = pa.array(offsets.astype(np.int32))
        return pa.ListArray.from_arrays(
            starts, elements, mask=None if mask is None else pa.array(mask)
        )
    carrier = _wire_type(kind)
    column = pa.array(tensors[name], carrier, mask=_mask(name, len(tensors[name]), tensors))
    if not pa.types.is_decimal(kind):
        return column if kind == carrier else column.view(kind)
    try:
        return column.cast(pa.string()).cast(kind)
    except pa.ArrowInvalid:
        raise ValueError(f"The input {name!r} has a value that is no {sql_name(kind)}.") from None


def _mask(name: str, rows: int, tensors: Mapping[str, Any]) -> Any:
    mask = tensors.get(_null_key(name))
    if mask is not None and len(mask) != rows:
        raise ValueError(f"The input {_null_key(name)!r} has {len(mask)} values, for {rows} rows.")
    return mask


def _null_key(name: str) -> str:
    return f"{name}__null"


def _wire_type(kind: Type) -> Type:
    """Dates are days, and timestamps microseconds, since 1970. Decimals are text."""
    if pa.types.is_string(kind) or pa.types.is_decimal(kind):
        return _BYTES
    return LONG if pa.types.is_timestamp(kind) else pa.int32() if kind == pa.date32() else kind
