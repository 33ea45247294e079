"""From one dtype or container to another: `astype`, `pd.Series`, `tolist` and the like."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from twinudf.compiler.batches import applying, conditionals, numbers
from twinudf.compiler.batches.batch import Batch, may_be_none, unsupported
from twinudf.compiler.batches.equivalence import Equivalence
from twinudf.compiler.batches.registry import compiles, reads
from twinudf.compiler.batches.values import BOOL, FLOAT, Column, Dtype, Index, Length, Zipped
from twinudf.compiler.library import columns
from twinudf.compiler.library.batches import numbers as kernels
from twinudf.compiler.lower import kinds, operators
from twinudf.compiler.lower.values import Value, as_number, constant
from twinudf.compiler.refusal import NotCompiledError

_NULLABLE = {"Int64": ("int", "whole"), "Int32": ("int", "whole"), "Float64": ("float",)}
_HELD_AS = {**_NULLABLE, "boolean": ("bool", "flag"), "string": ("text",)}
_EXTENSION = "a column of one of pandas' nullable dtypes, or of the dtype object"


def _name_of(dtype: Any) -> str:
    if isinstance(dtype, str) and dtype in _HELD_AS:
        return dtype
    if isinstance(dtype, str | type | np.dtype):
        try:
            return np.dtype(dtype).name
        except TypeError:
            pass
    raise unsupported(f"the dtype {dtype!r}")


def _boxed(batch: Batch, column: Column, name: str) -> Column:
    """Spark stores such a column's values as it does those of the plain dtype."""
    dtype = column.dtype
    if name != "object" and dtype.name not in _HELD_AS[name]:
        raise unsupported(f"a cast to {name}", column)

    def checked(x: Value) -> Value:
        if x.kind is kinds.FLOAT:
            x = batch.mapped(kernels.to_whole, batch.call(kernels.none_for_nan, x))
        return batch.mapped(columns.within, x, int(name[3:]), False)

    value = column.value
    if name.startswith("Int"):
        value = batch.call(kernels.nan_for_none, batch.each(checked, column))
    changes: dict[str, Any] = {"name": "flag"} if dtype.name == "bool" else {}
    dtype = replace(dtype, only_returned=dtype.only_returned or _EXTENSION, **changes)
    return column.view(value=value, dtype=dtype, items=None)


@compiles("Series.astype", "ndarray.astype")
def astype(batch: Batch, given: Column, dtype: Any) -> Column:
    name = _name_of(dtype)
    if given.dtype.only_returned == conditionals.CATEGORIES and name == "str":
        given = given.view(dtype=replace(given.dtype, only_returned=""))
    if name == "string" and given.form == "Series" and given.dtype.name == "text":
        column = batch.operand(given, inferred=True, masked=True)
        return batch.made(column.value, Dtype("text", missing="either", is_masked=True), column)
    if name == "object" or name in _HELD_AS:
        return _boxed(batch, batch.check(given), name)
    column = batch.operand(given, inferred=True, masked=True)
    if name == "str":
        return _as_text(batch, column)
    if name == "bool":
        return _as_bool(batch, column)
    kind, bits = name.rstrip("0123456789"), np.dtype(name).itemsize * 8
    source, is_float = column.dtype, name in ("float32", "float64")
    is_text = (
        source.name == "text" and not source.is_masked and column.form == "Series" and bits == 64
    )
    is_decimal = {*column.value.kind.members} == {kinds.NONE, kinds.DECIMAL} and name == "float64"
    is_flag = source.name == "bool" or (source.name == "flag" and bits == 64)
    if not (kind == "int" or is_float) or not (
        source.is_number or is_text or is_flag or is_decimal
    ):
        raise unsupported(f"a cast to {name}", column)
    made = Dtype(kind, bits, has_loose_zero=is_float and source.has_loose_zero)

    def one(x: Value) -> Value:
        if x.kind is kinds.NONE and is_float:
            return constant(math.nan)
        if x.kind is kinds.NONE:
            batch.flow.hand_over("astype met a missing value, which no integer stands for")
        if x.kind not in kinds.NUMBERS:
            return batch.call(float if is_float else int, x)
        if is_float:
            if x.kind is kinds.INT and bits == 32:
                x = batch.call(columns.exact_float, x, 53)
            return numbers.narrowed(batch, as_number(x, kinds.FLOAT), made)
        if x.kind is kinds.FLOAT:
            return batch.call(kernels.truncated, x, bits)
        if source.name == "whole" and bits < source.bits:
            batch.integers.limit(batch.call, x, bits - 1)
        return numbers.narrowed(batch, as_number(x, kinds.INT), made)

    return batch.made(batch.each(one, column), made, column).or_itself(column)


def _as_bool(batch: Batch, column: Column) -> Column:
    dtype, has_none = column.dtype, may_be_none(column)
    is_plain = dtype.is_number and not dtype.if_all_missing
    is_flag = dtype.name in ("bool", "flag") and (dtype.missing != "either" or not has_none)
    if not (is_plain or is_flag) or (dtype.is_masked and (has_none or is_plain)):
        raise unsupported("a cast to bool", column)
    value = batch.unless_none(
        lambda x: operators.truth(batch.flow, x), column, other=dtype.missing == "NaN"
    )
    return batch.made(value, BOOL, column)


def _as_text(batch: Batch, column: Column) -> Column:
    dtype, is_new = column.dtype, batch.runtime.pandas >= 3
    if dtype.name == "whole" or dtype.has_loose_zero:
        raise numbers.depends_on_nulls("`astype(str)`")
    is_plain = dtype.name in ("int", "bool", "text") or (dtype.name, dtype.bits) == ("float", 64)
    is_sure = dtype.name == "text" and (
        is_new or dtype.missing != "either" or not may_be_none(column)
    )
    if column.form != "Series" or not is_plain:
        raise unsupported("a cast to str", column)
    if not is_sure and dtype.name == "text":
        raise NotCompiledError("`astype(str)` of None or NaN", "Call `.fillna` first.")
    column = batch.operand(column, inferred=is_sure, masked=is_sure and not may_be_none(column))
    if is_new:
        value = batch.mapped(str, batch.call(kernels.none_for_nan, column))
    else:
        value = batch.mapped(str, column, other="nan" if dtype.missing == "NaN" else "None")
    return batch.made(value, batch.text, column)


@compiles("pandas.to_numeric")
def to_numeric(batch: Batch, arg: Any, errors: Any = "raise") -> Column:
    column = batch.operand(arg)
    if not column.dtype.is_number or errors not in ("raise", "coerce"):
        raise NotCompiledError(
            "`to_numeric` of strings, which has a parser of its own",
            "Call `float` in a function behind `.apply`, and catch ValueError for bad text.",
        )
    return column.view()


def repeated(batch: Batch, given: Any, length: Length) -> Column:
    """`[given] * length`."""
    batch.check_rows(length.rows)
    if length.rows.mask or isinstance(given, Column):
        raise unsupported("this repeated list")
    items = batch.operand(given).value
    return batch.new(*applying.inferred(batch, items), "list").view(items=items)


def as_series(batch: Batch, given: Any) -> Column:
    """As pandas makes one of a list or an array, with new labels."""
    if not isinstance(given, Column) or given.form in ("Array", "key") or given.rows.mask:
        raise NotCompiledError(
            "a Series that is not made of the batch's rows", "Use a dict, and `.map` with it."
        )
    column = batch.check(given)
    if column.form == "Series":
        return column.view()
    value, dtype = column.value, column.dtype
    if column.form != "ndarray" and not column.items:  # it came from `tolist`
        value, inferred = applying.inferred(batch, applying.element(batch, column, Equivalence()))
        dtype = replace(inferred, has_loose_zero=dtype.has_loose_zero)
    elif column.form == "ndarray" and dtype.name == "text" and batch.runtime.pandas >= 3:
        dtype = replace(
            dtype, missing="either", if_all_missing="object" if may_be_none(column) else ""
        )
    return batch.new(value, dtype, "Series").view(memory=column.memory)


@compiles("pandas.Series")
def series(
    batch: Batch, data: Any, index: Any = None, dtype: Any = None, name: Any = None
) -> Column:
    if index is not None and not isinstance(index, Index):
        raise NotCompiledError("a Series with labels of its own", "Use a dict, and `.map` with it.")
    if index and not isinstance(data, Column):
        if data is None:
            raise NotCompiledError("a Series of None", "Fill it with np.nan or with a string.")
        data = repeated(batch, data, Length(index.rows))
    found = as_series(batch, data)
    if index:
        batch.check_rows(index.rows)
        if index.rows.mask or (data.form == "Series" and data.rows != index.rows):
            raise unsupported("a Series that pandas would align by its labels")
        found.rows = index.rows
    if dtype is None:
        return found
    target = _name_of(dtype)
    if target == "str" and found.dtype.name == "text":
        return _boxed(batch, found, "string")
    is_kept = target.startswith("float") or (target, found.dtype.name) in (
        ("int64", "int"),
        ("bool", "bool"),
    )
    if is_kept and found.dtype.only_returned == applying.AFTER_A_FILTER:
        found.dtype = replace(found.dtype, only_returned="")
    if target == "float64" and found.dtype.is_number and found.dtype.only_returned:
        return found.view(
            value=numbers.converted(batch, found, FLOAT), dtype=replace(found.dtype, name="float")
        )
    if (
        not (is_kept and found.dtype.name != "text")
        and target != "object"
        and target not in _HELD_AS
    ):
        raise NotCompiledError(f"a Series of {found.dtype.shown} as {target}", "Use `.astype`.")
    return astype(batch, found, dtype)


@reads("Series.values")
@compiles("Series.to_numpy", "numpy.asarray")
def to_numpy(batch: Batch, given: Any, /, dtype: Any = None) -> Column:
    if isinstance(given, Column) and given.form == "list":
        given = as_series(batch, given)
        if given.dtype.name == "text" or not (given.dtype.is_number or given.dtype == BOOL):
            raise NotCompiledError("an array of Python's objects", "Use pd.Series.")
    column = batch.operand(given)
    if column.form == "scalar" or column.dtype.name in ("datetime", "timedelta"):
        raise unsupported("an array", column)
    found = column.view(form="ndarray")
    column.memory.is_exported |= column.form == "Series"
    return found if dtype is None else astype(batch, found, dtype).view(memory=column.memory)


@compiles("numpy.array")
def array(batch: Batch, given: Any, /, dtype: Any = None) -> Column:
    return to_numpy(batch, given, dtype).deep_copy()


@compiles("Series.tolist", "Series.to_list", "ndarray.tolist")
def tolist(batch: Batch, given: Any, /) -> Any:
    if isinstance(given, Zipped):
        return given
    if not isinstance(given, Column) or given.form in ("Array", "key"):
        raise unsupported("this call of `list`")
    if given.form == "ndarray" and given.dtype.name != "text" and not given.dtype.is_number:
        raise unsupported("a list of an array", given)
    return batch.check(given).copy(
        form="list", items=given.items if given.form in ("list", "iterator") else None
    )


@compiles("builtins.list")
def listed(batch: Batch, given: Any, /) -> Any:
    if isinstance(given, Column) and given.form == "ndarray" and given.dtype.name != "text":
        raise NotCompiledError("a list of NumPy's scalars", "Use `.tolist()`.")
    return tolist(batch, given)


@compiles("Series.copy", "ndarray.copy")
def copy(batch: Batch, column: Column) -> Column:
    return batch.check(column).deep_copy()


@compiles("Series.rename")
def rename(batch: Batch, column: Column, index: Any) -> Column:
    if not isinstance(index, str):
        raise unsupported("a change of labels")
    return column.view()


@reads("Series.index")
def index_of(batch: Batch, column: Column) -> Index:
    return Index(column.rows)


def _filled(batch: Batch, shape: Any, value: Any, dtype: Any) -> Column:
    if not isinstance(shape, Length) or type(value) not in (bool, int, float):
        raise unsupported("an array that is not of one number for each row")
    return array(batch, repeated(batch, value, shape), dtype)


@compiles("numpy.zeros")
def zeros(batch: Batch, shape: Any, dtype: Any = None) -> Column:
    return _filled(batch, shape, 0.0, dtype)


@compiles("numpy.ones")
def ones(batch: Batch, shape: Any, dtype: Any = None) -> Column:
    return _filled(batch, shape, 1.0, dtype)


@compiles("numpy.full")
def full(batch: Batch, shape: Any, fill_value: Any, dtype: Any = None) -> Column:
    return _filled(batch, shape, fill_value, dtype)
