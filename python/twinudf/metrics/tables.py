"""A table in memory as arrays: NumPy's, or CuPy's if a column is on a GPU."""

from __future__ import annotations

import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twinudf.compute import gpus
from twinudf.compute.call import is_on_gpu
from twinudf.interop.containers import dense, to_chunks
from twinudf.interop.libraries import library_of
from twinudf.interop.tables import column_names, table_like
from twinudf.metrics import validation
from twinudf.metrics.request import ID_ROLES, Request
from twinudf.metrics.tensors import as_column


@dataclass(frozen=True)
class Rows:
    """Arrays by role. Groups and items become numbers, and tie-breaks keep their order."""

    xp: Any
    values: Mapping[str, Any]
    """0 under a NULL."""
    nulls: Mapping[str, Any]
    """Only for a column that has some."""

    def __len__(self) -> int:
        return len(self.values["score"])

    def take(self, index: Any) -> Rows:
        values, nulls = (
            {role: a[index] for role, a in d.items()} for d in (self.values, self.nulls)
        )
        return replace(self, values=values, nulls=nulls)

    def select(self, roles: Collection[str]) -> Rows:
        values, nulls = (
            {role: a for role, a in d.items() if role in roles} for d in (self.values, self.nulls)
        )
        return replace(self, values=values, nulls=nulls)

    def check(self, request: Request) -> None:
        found = validation.conditions(request, self.values, self.nulls, self.xp.isnan)
        counts = {problem: int(self.xp.count_nonzero(rows)) for problem, rows in found}
        validation.raise_if_any(request, counts)


def names_of(table: Any) -> list[Any]:
    if (names := column_names(table)) is None:
        raise TypeError(
            "metrics needs a DataFrame, a PyArrow table or a dict of arrays, "
            f"got {type(table).__name__}."
        )
    return names


def read(table: Any, request: Request) -> Rows:
    request.check_present(names_of(table))
    columns = {role: as_column(table[name]) for role, name in request.columns.items()}
    on_gpu = {role: is_on_gpu(column) for role, column in columns.items()}
    xp = gpus.import_cupy() if any(on_gpu.values()) else np
    values, nulls = {}, {}
    for role, column in columns.items():
        array, missing = (_from_gpu if on_gpu[role] else _from_host)(column, role, request)
        if array.ndim != 1 or array.dtype.kind not in "fiub":
            raise request.wrong_type(role, array.dtype if array.ndim == 1 else _shape(array))
        if array.dtype == np.float16:  # in which the limits would overflow
            array = array.astype(np.float32)
        # As in Spark, and in the kernels.
        values[role] = xp.asarray(
            array, float if role == "score" and array.dtype.kind != "f" else None
        )
        if missing is not None:
            nulls[role] = xp.asarray(missing)
    if len({len(array) for array in values.values()}) > 1:
        lengths = {request.columns[role]: len(array) for role, array in values.items()}
        raise ValueError(f"The columns must have equal row counts, got {lengths}.")
    return Rows(xp, values, nulls)


def _shape(array: Any) -> str:
    return f"an array of shape {array.shape}. Pass the shape (n,) or (n, 1)"


def _from_host(column: Any, role: str, request: Request) -> tuple[Any, Any]:
    # pandas marks what a merge left out with NaN, and only a TREC run is expected to leave any out.
    keeps_nan = library_of(column) == "pandas" and request.convention != "trec"
    if keeps_nan and isinstance(column.dtype, np.dtype) and column.dtype.kind == "f":
        column = column.to_numpy()
    plain = "iu" if role in ID_ROLES else "fiub"
    if type(column) is np.ndarray and (column.dtype.kind in plain or column.ndim != 1):
        return column, None

    chunks = to_chunks(column, f"The {role} column {request.columns[role]!r}")
    if role == "tie_break" and getattr(chunks.type, "ordered", False):
        chunks = pa.chunked_array([chunks.combine_chunks().indices])
    parts = list(map(dense, chunks.chunks)) or [pa.array([], pa.int64())]
    array = parts[0] if len(parts) == 1 else pa.concat_arrays(parts)
    kind = array.type
    if kind.num_fields:
        raise request.wrong_type(role, kind)
    if role in ID_ROLES and pa.types.is_floating(kind):
        array = pc.if_else(pc.is_nan(array), None, pc.add(array, 0.0))  # no NaN, and one zero
    missing = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else None
    if kind == pa.null() or (role not in ID_ROLES and pa.types.is_decimal(kind)):
        array = array.cast(pa.float64())
    elif role in ("group", "item") and not pa.types.is_integer(kind):
        array = array.dictionary_encode().indices
    elif role == "tie_break" and not pa.types.is_integer(kind):
        array = pc.rank(array, tiebreaker="dense")
    elif pa.types.is_boolean(kind):
        array = array.cast(pa.int8())
    elif not (pa.types.is_integer(kind) or pa.types.is_floating(kind)):
        raise request.wrong_type(role, kind)
    return (array.fill_null(0) if array.null_count else array).to_numpy(), missing


def _from_gpu(column: Any, role: str, request: Request) -> tuple[Any, Any]:
    cupy = gpus.import_cupy()
    if library_of(column) != "cudf":
        array = cupy.asarray(column)
        floats = role in ID_ROLES and array.dtype.kind == "f"
        return array, cupy.isnan(array) if floats and cupy.isnan(array).any() else None
    from twinudf.compute.on_gpu import to_column
    from twinudf.native.gpu import GPU

    if hasattr(column.dtype, "categories"):
        column = column.astype(column.dtype.categories.dtype)
    kind = getattr(column.dtype, "kind", "O")
    if role in ID_ROLES and kind not in "iu":
        codes = cupy.asarray(column.factorize(sort=role == "tie_break")[0])
        return codes, codes < 0 if (codes < 0).any() else None
    if kind == "b" or hasattr(column.dtype, "scale"):
        column = column.astype("int8" if kind == "b" else "float64")
    elif kind not in "fiu":
        raise request.wrong_type(role, column.dtype)
    view = to_column(column)[0]
    if not view.values:
        return cupy.empty(0), None
    first = view.values.address + view.offset * view.type.byte_width
    array = GPU.view(first, view.rows, view.type.to_pandas_dtype(), view.values.owner)
    if not view.validity:
        return array, None
    bitmap = GPU.view(view.validity.address, (view.offset + view.rows + 7) // 8, np.uint8)
    missing = cupy.unpackbits(bitmap, bitorder="little")[view.offset :][: view.rows] == 0
    return cupy.where(missing, 0, array), missing


def result_table(table: Any, key: str, picks: Any, columns: Mapping[str, Any]) -> Any:
    """A table like `table`: the `picks` of its column `key`, in order, beside `columns`.
    Their NaN becomes NULL where the table has one."""
    library, ids = library_of(table), as_column(table[key])
    if is_on_gpu(ids):
        chosen = ids.take(picks).reset_index(drop=True) if library_of(ids) == "cudf" else ids[picks]
        order = chosen.argsort()
        order = order.values if library_of(order) == "cudf" else order
        chosen = chosen.take(order)
    else:
        chunks = list(map(dense, to_chunks(ids, key).chunks)) or [pa.array([], pa.int64())]
        host_picks = picks if isinstance(picks, np.ndarray) else picks.get()
        chosen = pa.chunked_array(chunks).take(host_picks)
        order = pc.sort_indices(chosen).to_numpy()
        chosen = chosen.take(order)
    ordered = {name: values[order] for name, values in columns.items()}
    if isinstance(table, Mapping):
        return {key: chosen if is_on_gpu(ids) else chosen.to_numpy(), **ordered}
    if library == "cudf":
        return sys.modules["cudf"].DataFrame({key: chosen.reset_index(drop=True), **ordered})
    if library == "pyarrow" and not pa.types.is_dictionary(ids.type):
        chosen = chosen.cast(ids.type)
    result = pa.table(
        {key: chosen, **{n: pa.array(v, from_pandas=True) for n, v in ordered.items()}}
    )
    return table_like(table, result)
