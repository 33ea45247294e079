"""DataFrames, and reading or assigning by a column's name or by a mask."""

from __future__ import annotations

import ast
import importlib
from dataclasses import replace
from types import FunctionType
from typing import Any

import numpy as np

from twinudf.compiler.batches import applying, casts, conditionals, numbers, operators
from twinudf.compiler.batches.batch import Batch, unsupported
from twinudf.compiler.batches.equivalence import Equivalence
from twinudf.compiler.batches.registry import compiles, reads
from twinudf.compiler.batches.values import (
    FLOAT,
    Closure,
    Column,
    Frame,
    Index,
    Length,
    Memory,
    Rows,
)
from twinudf.compiler.lower import containers, functions, kinds
from twinudf.compiler.refusal import NotCompiledError

_EVERY_ROW = slice(None)


def rows_of(batch: Batch, frame: Frame) -> Rows:
    if frame.rows is None:
        raise NotCompiledError("this use of an empty frame", "Make the frame from its columns.")
    batch.check_rows(frame.rows)
    return frame.rows


def _labels(given: Any) -> list[Any]:
    labels = given if type(given) is list else [given]
    if not all(type(label) in (str, int) for label in labels) or len({*labels}) < len(labels):
        raise NotCompiledError("these labels of columns", "Name each column once, by a string.")
    return labels


def _column(frame: Frame, label: Any) -> Column:
    if _labels(label)[0] not in frame.columns:
        raise NotCompiledError(f"the column {label!r}, which the frame lacks", "Check its name.")
    return frame.columns[label]


def _made(batch: Batch, columns: dict[Any, Column], rows: Rows | None) -> Frame:
    """Its columns may share their memory with those that they come from."""
    made = {label: column.view(rows=rows) for label, column in columns.items()}
    frame: Frame = batch.owning(Frame(made, rows))
    return frame


def _filtered(batch: Batch, frame: Frame, test: Column) -> Frame:
    if test.rows.mask or (test.form == "Series" and test.rows != frame.rows):
        raise unsupported("a mask that pandas would align by its labels")
    rows = batch.keep(test.value, rows_of(batch, frame))
    return _made(batch, {label: one.copy() for label, one in frame.columns.items()}, rows)


@compiles("DataFrame.__getitem__")
def item(batch: Batch, frame: Frame, key: Any) -> Any:
    if isinstance(key, Column):
        return _filtered(batch, frame, operators.truth(batch, key, skips_na=True))
    if type(key) is not list:
        return _column(frame, key).view()
    return _made(batch, {label: _column(frame, label).copy() for label in _labels(key)}, frame.rows)


@compiles("DataFrame.__setitem__")
def set_item(batch: Batch, frame: Frame, key: Any, given: Any) -> None:
    batch.check_owns(frame)
    if not isinstance(key, str | int):
        raise NotCompiledError("an assignment to several columns", "Assign each column apart.")
    if isinstance(given, Column) and given.form == "key":
        column = given
    elif isinstance(given, Column):
        column = casts.as_series(batch, given)
        if frame.rows is None:
            frame.rows = column.rows
        elif given.form == "Series" and column.rows != frame.rows:
            raise NotCompiledError(
                "a column that pandas would align by its labels", "Assign its `.values`."
            )
    else:
        column = casts.repeated(batch, given, Length(rows_of(batch, frame)))
    frame.columns[key] = column.copy(form="Series", rows=rows_of(batch, frame), items=None)


@compiles("DataFrame.__delitem__")
def delete_item(batch: Batch, frame: Frame, key: Any) -> None:
    batch.check_owns(frame)
    _column(frame, key)
    del frame.columns[key]


@compiles("Series.__getitem__", "ndarray.__getitem__")
def masked(batch: Batch, column: Column, key: Any) -> Column:
    if not isinstance(key, Column):
        raise NotCompiledError(
            "a row that is taken by its place in the batch",
            "Loop over `zip` of the columns. Pass a constant in a variable, and not as a column.",
        )
    test = operators.truth(batch, batch.operand(key))
    if column.rows.mask:
        raise unsupported("a mask of masked values")
    batch.made(test.value, test.dtype, batch.check(column), test)
    return column.copy(rows=replace(column.rows, mask=test.value))


def change(batch: Batch, column: Column, new: Column) -> None:
    """In place. No other name of its memory may be read from here on."""
    if column.memory.is_an_argument:
        raise NotCompiledError(
            "a change to an argument", "Change a `.copy()`, or write `s = s + 1`."
        )
    if column.form == "ndarray" and (column.memory.is_exported or column.dtype.name == "text"):
        raise NotCompiledError("a change to this array", "Use `np.where`.")
    column.memory.is_changed = True
    column.value, column.dtype, column.memory = new.value, new.dtype, Memory()


@compiles("Series.__setitem__", "ndarray.__setitem__")
def set_masked(batch: Batch, column: Column, key: Any, given: Any) -> None:
    masked(batch, column, key)
    test = operators.truth(batch, key)
    if isinstance(given, Column) and (
        given.rows.mask is test.value
        or (given.form == column.form == "Series" and not given.rows.mask)
    ):
        given = given.view(rows=replace(given.rows, mask=None))
    elif isinstance(given, Column):
        raise NotCompiledError("an assignment of other rows than the mask's", "Use `np.where`.")
    if column.memory.is_arrows:
        raise NotCompiledError(
            "an assignment to an input's values, which are read-only in a batch with no NULL",
            "Change a `.copy()` of the frame or the column.",
        )
    found = conditionals.put(batch, batch.operand(column), test, given)
    other = batch.operand(given).dtype
    is_lossy = column.dtype.name in ("int", "whole") and other.name != "int"
    if found.dtype.name != column.dtype.name or is_lossy or found.dtype.bits != column.dtype.bits:
        raise NotCompiledError(
            "an assignment that would change a column's dtype", numbers.AS_FLOATS
        )
    change(batch, column, found)


def _place(key: Any) -> tuple[Any, Any]:
    rows, labels = key if type(key) is tuple and len(key) == 2 else (key, _EVERY_ROW)
    if not isinstance(rows, Column) and not (isinstance(rows, slice) and rows == _EVERY_ROW):
        raise NotCompiledError("a row that is taken by its label", "Use a mask.")
    return rows, labels


@compiles("loc.__getitem__")
def located(batch: Batch, holder: Column | Frame, key: Any) -> Any:
    if isinstance(holder, Column):
        return masked(batch, holder, key)
    rows, labels = _place(key)
    found = (
        holder
        if isinstance(labels, slice) and labels == _EVERY_ROW
        else item(batch, holder, labels)
    )
    if not isinstance(rows, Column):
        return (
            found.view() if isinstance(found, Column) else _made(batch, found.columns, found.rows)
        )
    return masked(batch, found, rows) if isinstance(found, Column) else item(batch, found, rows)


@compiles("loc.__setitem__")
def set_located(batch: Batch, holder: Column | Frame, key: Any, given: Any) -> None:
    if isinstance(holder, Column):
        return set_masked(batch, holder, key, given)
    rows, label = _place(key)
    if not isinstance(rows, Column) or not isinstance(label, str) or label not in holder.columns:
        raise NotCompiledError("this assignment through `.loc`", "Assign `frame[name]` first.")
    batch.check_owns(holder)
    return set_masked(batch, holder.columns[label], rows, given)


@compiles("pandas.DataFrame")
def frame_of(batch: Batch, data: Any = None, index: Any = None, columns: Any = None) -> Frame:
    if index is not None and (not isinstance(index, Index) or index.rows.mask):
        raise unsupported("a frame with labels of its own")
    if isinstance(data, Frame) and index is None and columns is None:
        return _made(batch, data.columns, data.rows)
    if isinstance(data, Column) and data.form in ("list", "iterator"):
        data, columns = _fields_of(batch, data, columns), None
    if columns is not None or not (data is None or type(data) is dict):
        raise NotCompiledError(
            "a frame that is made in this way", "Make it from a dict of columns."
        )
    given = data or {}
    series = [
        one.rows for one in given.values() if isinstance(one, Column) and one.form == "Series"
    ]
    frame = _made(batch, {}, index.rows if index else series[0] if series else None)
    for label in sorted(_labels([*given]), key=lambda one: not isinstance(given[one], Column)):
        set_item(batch, frame, label, given[label])
    frame.columns = {label: frame.columns[label] for label in given}
    return frame


def _fields_of(batch: Batch, rows: Column, labels: Any) -> dict[Any, Column]:
    """Of a list of tuples. pandas infers each column's dtype by itself."""
    items = rows.items or rows.value
    if (
        not isinstance(items.kind, kinds.Tuple)
        or items.kind.python is not tuple
        or batch.rows.filters
    ):
        raise NotCompiledError(
            "a frame of rows that are not all plain tuples of one length",
            "Give a tuple for every row, and pass `columns=`.",
        )
    parts = containers.items_of(batch.flow, items)
    labels = [*range(len(parts))] if labels is None else _labels(labels)
    if len(labels) != len(parts):
        raise NotCompiledError("a frame with too few or too many names of columns", "Mend it.")
    return {
        label: applying.part_of(batch, rows, part)
        for label, part in zip(labels, parts, strict=True)
    }


@compiles("DataFrame.copy")
def deep_copy(batch: Batch, frame: Frame) -> Frame:
    return _made(
        batch, {label: one.deep_copy() for label, one in frame.columns.items()}, frame.rows
    )


def copy(batch: Batch, frame: Frame) -> Frame:
    return item(batch, frame, [*frame.columns])  # type: ignore[no-any-return]


@compiles("DataFrame.assign")
def assign(batch: Batch, frame: Frame, /, **given: Any) -> Frame:
    made = copy(batch, frame)
    for label, one in given.items():
        is_code = isinstance(one, Closure) or callable(one)
        set_item(batch, made, label, batch.follow(one, [made], {}) if is_code else one)
    return made


@compiles("DataFrame.pipe", "Series.pipe")
def pipe(batch: Batch, holder: Any, func: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return batch.follow(func, [holder, *arguments], keywords)


@compiles("DataFrame.drop")
def drop(
    batch: Batch, frame: Frame, labels: Any = None, *, axis: Any = 0, columns: Any = None
) -> Frame:
    if (labels is None) == (columns is None) or (labels is not None and axis not in (1, "columns")):
        raise NotCompiledError("`drop` of rows by their labels", "Filter with a mask.")
    made = copy(batch, frame)
    for label in _labels(columns if labels is None else labels):
        delete_item(batch, made, label)
    return made


@compiles("DataFrame.rename")
def rename(batch: Batch, frame: Frame, *, columns: Any) -> Frame:
    if type(columns) is not dict:
        raise NotCompiledError("`rename` with a function", "Pass a dict of the names.")
    made = copy(batch, frame)
    set_labels(batch, made, [columns.get(label, label) for label in frame.columns])
    return made


def set_labels(batch: Batch, frame: Frame, labels: Any) -> None:
    batch.check_owns(frame)
    if type(labels) is not list or len(_labels(labels)) != len(frame.columns):
        raise NotCompiledError("these labels of columns", "List one name for each column.")
    frame.columns = dict(zip(labels, frame.columns.values(), strict=True))


@compiles("DataFrame.dropna")
def dropna(batch: Batch, frame: Frame, *, subset: Any = None) -> Frame:
    labels = _labels([*frame.columns] if subset is None else subset)
    test, *others = (conditionals.notna(batch, _column(frame, label)) for label in labels)
    for other in others:
        test = operators.binary(batch, "and_", test, other)
    return _filtered(batch, frame, test)


@compiles("DataFrame.fillna")
def fillna(batch: Batch, frame: Frame, value: Any) -> Frame:
    made = copy(batch, frame)
    for label, column in frame.columns.items():
        if type(value) is not dict or label in value:
            one = value[label] if type(value) is dict else value
            made.columns[label] = conditionals.fillna(batch, column, one)
    return made


@compiles("DataFrame.reset_index", "Series.reset_index")
def reset_index(batch: Batch, holder: Column | Frame, *, drop: Any) -> Any:
    if drop is not True or (holder.rows and holder.rows.mask):
        raise NotCompiledError("a column of the rows' places in their batch", "Pass drop=True.")
    rows = replace(batch.rows, is_renumbered=bool(batch.rows.filters))
    if isinstance(holder, Column):
        return batch.check(holder).copy(rows=rows)
    rows_of(batch, holder)
    return _made(batch, copy(batch, holder).columns, rows)


@compiles("Series.to_frame")
def to_frame(batch: Batch, column: Column, name: Any) -> Frame:
    return _made(batch, {_labels([name])[0]: casts.as_series(batch, column)}, column.rows)


@reads("DataFrame.index")
def index_of(batch: Batch, frame: Frame) -> Index:
    return Index(rows_of(batch, frame))


@reads("DataFrame.columns")
def labels_of(batch: Batch, frame: Frame) -> Any:
    return dict.fromkeys(frame.columns).keys()


@compiles("DataFrame.apply")
def apply(batch: Batch, frame: Frame, func: Any, axis: Any = 0) -> Column:
    """pandas gives the function a Series in the columns' common dtype."""
    if axis not in (1, "columns") or rows_of(batch, frame).filters:
        raise NotCompiledError("this call of a frame's `apply`", "Loop over `zip` of the columns.")
    read, likeness = _fields_read(batch, func, frame), Equivalence()
    dtypes = [column.dtype for column in frame.columns.values()]
    if any(dtype.name == "text" and dtype.if_all_missing != "float" for dtype in dtypes):
        parts = [applying.element(batch, frame.columns[label], likeness) for label in read]
        if any(
            frame.columns[label].dtype.name not in ("text", "int", "whole", "float", "bool")
            for label in read
        ) or any(d.name == "object" for d in dtypes):
            raise NotCompiledError("rows with objects", "Loop over `zip` of the columns.")
    elif all(d.is_number for d in dtypes) and any(
        (d.name, d.bits) == ("float", 64) for d in dtypes
    ):
        columns = {label: batch.operand(column) for label, column in frame.columns.items()}
        parts = [
            batch.call(np.float64, numbers.converted(batch, columns[label], FLOAT))
            for label in read
        ]
    else:
        raise NotCompiledError(
            "rows whose dtype depends on the batch", "Loop over `zip` of the columns."
        )
    row = containers.row(batch.flow, tuple(read), parts)
    found = applying.called(batch, func, [row], likeness)
    if found.dtype.name in ("object", "words"):
        raise NotCompiledError(
            "a frame's `apply` that gives objects", "Loop over `zip` of the columns."
        )
    return found.view(form="Series", rows=frame.rows, items=None)


def _fields_read(batch: Batch, function: Any, frame: Frame) -> list[str]:
    """The function may do nothing else with its row."""
    fix = "Read only `row['name']` from it, or loop over `zip` of the columns."
    if isinstance(function, FunctionType):
        definition = functions.definition_of(batch.flow.unit, function)
    elif isinstance(function, Closure):
        definition = function.definition
    else:
        raise NotCompiledError("this function of a frame's rows", fix)
    name = next((parameter.name for _, parameter in definition.parameters), None)
    nodes, read = [*ast.walk(definition.node)], []
    for node in nodes:
        match node:
            case ast.Subscript(ast.Name(holder), ast.Constant(str(label)), ast.Load()) if (
                holder == name
            ):
                read.append(label)
            case ast.Attribute(ast.Name(holder), label, ast.Load()) if holder == name:
                read.append(
                    "" if hasattr(importlib.import_module("pandas").Series, label) else label
                )
    uses = sum(getattr(node, "id", None) == name for node in nodes)
    if len(read) != uses or not read or not {*read} <= frame.columns.keys():
        raise NotCompiledError("this use of a frame's row", fix)
    return [*dict.fromkeys(read)]
