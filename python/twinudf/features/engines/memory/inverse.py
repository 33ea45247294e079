"""Ids back to values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from twinudf.features import arrays
from twinudf.features.datatypes import LONG, element, shaped_like, sql_name
from twinudf.features.engines.memory.frames import like, read
from twinudf.features.inputs.tables import column_of
from twinudf.features.schema import Encoding, Schema
from twinudf.interop.libraries import library_of
from twinudf.interop.tables import to_pandas


def inverse_transform(schema: Schema, data: Any, names: Sequence[str]) -> Any:
    values = {}
    for name in names:
        column, kind = column_of(data, name)
        encoding = schema[name].encoding
        assert encoding
        if not (pa.types.is_integer(element(kind)) or element(kind) in (pa.null(), pa.float64())):
            raise TypeError(f"The column {name!r} must hold ids, got {sql_name(kind)}.")
        ids = read(name, column, shaped_like(kind, LONG))
        values[name] = arrays.each(ids, partial(_decode, encoding))
    if library_of(data) == "pandas":
        return data.assign(**to_pandas(pa.table(values), data.index))
    if isinstance(data, Mapping):
        return {**data, **values}
    table = pa.table(data)
    pairs = zip(table.column_names, table, strict=True)
    columns = [values[name] if name in values else x.combine_chunks() for name, x in pairs]
    return like(data, table.column_names, [columns], None)


def _decode(encoding: Encoding, ids: pa.Array) -> pa.Array:
    vocabulary, parts = encoding
    *keys, found = vocabulary.lookup([ids], [*vocabulary.keys, "id"], on=["id"])
    keys = [arrays.cast(key, kind) for key, kind in zip(keys, parts.values(), strict=True)]
    if len(keys) == 1:
        return keys[0]
    return pa.StructArray.from_arrays(keys, list(parts), mask=found.is_null())
