"""Host arrays, series and lists as Arrow arrays, and results back in the container that came in."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.interop.libraries import library_of
from twinudf.native.memory import MAX_SIZE


def to_chunks(value: Any, what: str) -> pa.ChunkedArray:
    """With no copy where the container allows it. `what` names the argument in errors."""
    if hasattr(type(value), "columns"):
        raise TypeError(f"{what} must be one column, got a {type(value).__name__}. Select one.")
    try:
        if isinstance(value, np.ndarray) and value.ndim == 2:
            return pa.chunked_array([_matrix(value)])
        if library_of(value) == "pandas" or isinstance(value, np.ndarray | list | tuple):
            # PyArrow cuts NumPy's fixed-width strings at the first NUL.
            fixed = isinstance(value, np.ndarray) and value.dtype.kind in "UT"
            value = pa.array(value.astype(object) if fixed else value)
        if isinstance(value, pa.ChunkedArray):
            return value
        if hasattr(value, "__arrow_c_array__"):
            return pa.chunked_array([pa.array(value)])
        if hasattr(value, "__arrow_c_stream__"):
            return pa.chunked_array(value)
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
        raise TypeError(f"{what} is not a column of one type that Arrow has.") from error
    raise TypeError(f"{what} must be an array, a series or a list, got {type(value).__name__}.")


def dense(array: pa.Array) -> pa.Array:
    """With no dictionary, and with strings in the layout that can grow past 2 GiB."""
    if isinstance(array, pa.DictionaryArray):
        return dense(array.dictionary).take(array.indices)
    kind = _large(array.type)
    return array if kind == array.type else array.cast(kind)


def with_valid_utf8(array: pa.Array) -> pa.Array:
    """Dense, and with U+FFFD for invalid UTF-8 as in any Python UDF."""
    array = dense(array)
    if array.type != pa.large_string():
        return array
    try:
        array.validate(full=True)
    except pa.ArrowInvalid:
        raw = array.view(pa.large_binary()).to_pylist()
        return pa.array([b if b is None else b.decode(errors="replace") for b in raw], array.type)
    return array


def _large(kind: pa.DataType) -> pa.DataType:
    if isinstance(kind, pa.ListType | pa.LargeListType) and "_view" in str(kind):
        return pa.large_list(_large(kind.value_type))
    if isinstance(kind, pa.StructType):
        return pa.struct([field.with_type(_large(field.type)) for field in kind])
    if kind in (pa.string(), pa.string_view()):
        return pa.large_string()
    return pa.large_binary() if kind == pa.binary_view() else kind


def like(model: Any, chunks: Sequence[pa.Array], kind: pa.DataType) -> Any:
    """The `chunks` as the type `kind`, in a container like `model`."""
    single = hasattr(model, "__arrow_c_array__")
    sizes = [chunk.nbytes for chunk in chunks]
    if (sum(sizes) if single else max(sizes, default=0)) > MAX_SIZE:
        kind = pa.large_list(kind.value_type) if pa.types.is_list(kind) else _large(kind)
    library = library_of(model)
    if library == "polars" and kind == pa.string_view():
        kind = pa.large_string()  # which Polars turns into views faster than PyArrow does
    result = pa.chunked_array([c if c.type == kind else c.cast(kind) for c in chunks], kind)
    if library == "pandas":
        return _series(model, result)
    if library == "polars":
        return sys.modules["polars"].Series(model.name, result)
    if isinstance(model, np.ndarray):
        if model.ndim == 2 and _is_a_matrix(result):
            return _as_matrix(result.combine_chunks())
        if pa.types.is_int64(kind) and result.null_count:  # floats would lose a hash's low bits
            return np.ma.masked_array(result.fill_null(0), result.is_null(), copy=True)
        return np.require(result.to_numpy(), requirements="W")
    if isinstance(model, list | tuple):
        return result.to_pylist()
    if not single:
        return result
    return result.chunk(0) if result.num_chunks == 1 else result.combine_chunks()


def _matrix(matrix: np.ndarray) -> pa.Array:
    mask = np.ma.getmaskarray(matrix).ravel() if np.ma.isMaskedArray(matrix) else None
    values = pa.array(np.asarray(matrix).ravel(), mask=mask)
    kind = pa.list_(values.type, matrix.shape[1])
    return pa.Array.from_buffers(kind, len(matrix), [None], children=[values])


def _is_a_matrix(lists: pa.ChunkedArray) -> bool:
    if not pa.types.is_list(lists.type) or not pa.types.is_primitive(lists.type.value_type):
        return False
    lengths = [length for chunk in lists.chunks for length in chunk.value_lengths().unique()]
    return len({length.as_py() for length in lengths} - {None}) <= 1


def _as_matrix(lists: pa.Array) -> np.ndarray:
    """Lists of one length. A NULL one becomes a row of NaN or, among integers, a masked row."""
    values, present = (
        a.to_numpy(zero_copy_only=False) for a in (lists.flatten(), lists.is_valid())
    )
    matrix = np.zeros((len(lists), len(values) // max(present.sum(), 1)), values.dtype)
    matrix[present] = values.reshape(present.sum(), matrix.shape[1])
    if values.dtype.kind == "f":
        matrix[~present] = np.nan
    elif not present.all():
        return np.ma.masked_array(matrix, np.broadcast_to(~present[:, None], matrix.shape))
    return matrix


def nullable_integers(column: pa.ChunkedArray) -> Any:
    """As pandas' Int64 and the like. By default, integers with a NULL would become floats."""
    dtype = sys.modules["pandas"].api.types.pandas_dtype(str(column.type).title())
    return dtype.__from_arrow__(column)


def _series(model: Any, result: pa.ChunkedArray) -> Any:
    pandas = sys.modules["pandas"]
    text = pa.types.is_string(result.type) or pa.types.is_large_string(result.type)
    if isinstance(model.dtype, pandas.ArrowDtype):
        values = pandas.arrays.ArrowExtensionArray(result)
    elif text and isinstance(model.dtype, pandas.StringDtype):
        values = model.dtype.__from_arrow__(result)
    elif pa.types.is_integer(result.type) and result.null_count:
        values = nullable_integers(result)
    elif result.type == pa.bool_() and result.null_count:
        values = pandas.BooleanDtype().__from_arrow__(result)
    elif pa.types.is_struct(result.type):  # so that .struct.field and .struct.explode work
        values = pandas.arrays.ArrowExtensionArray(result)
    elif pa.types.is_timestamp(result.type):
        values = result.to_pandas().array
    elif pa.types.is_date(result.type):
        values = np.array(result.to_pylist(), object)
    else:
        values = np.require(result.to_numpy(), requirements="W")
    if isinstance(model, pandas.Index):
        return pandas.Index(values, dtype=values.dtype, name=model.name)
    index, name = getattr(model, "index", None), getattr(model, "name", None)
    return pandas.Series(values, index, values.dtype, name, copy=False)
