"""PySpark's conversions: from a row's arguments to columns, and from a column to what is stored."""

from __future__ import annotations

from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from twinudf.compiler.batches import applying, frames
from twinudf.compiler.batches.batch import Batch, may_be_none
from twinudf.compiler.batches.times import session_zone
from twinudf.compiler.batches.values import (
    BOOL,
    DATETIME,
    FLAG,
    OBJECT,
    TEXT,
    Column,
    Dtype,
    Frame,
    Memory,
)
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.library.batches import numbers, results, strings, times
from twinudf.compiler.lower import arrays, containers, kinds, values
from twinudf.compiler.lower.results import conformed
from twinudf.compiler.lower.values import Value, as_number
from twinudf.compiler.refusal import NotCompiledError, WrongResultError
from twinudf.spark_types import INTEGER_BITS

_FLOATS = {"float": 32, "double": 64}
_HELD_BITS = {"byte": 7, "short": 15, "float": 24}
"""Arrow casts a larger integer to one of these in another way than it casts a float."""
_TIMES = ("timestamp", "timestamp_ntz")
_BY_NUMPY = {*INTEGER_BITS, *_FLOATS, *_TIMES, "boolean", "binary", "date", "void", "vector"}
"""From Spark 4.2 on, a struct with a field of any other type brings its integers as Int64."""
_CLASSES: dict[str, type] = {"boolean": bool, "string": str, "binary": bytes, "date": date}


def in_utc(column: ColumnType) -> ColumnType:
    """The same storage, read with no time zone."""
    name = "timestamp_ntz" if column.name == "timestamp" else column.name
    return replace(column, name=name, children=tuple(map(in_utc, column.children)))


def frame_of(batch: Batch, fields: ColumnType, found: list[Value], *, is_a_struct: bool) -> Frame:
    if len({*fields.fields}) < len(fields.fields):
        raise NotCompiledError("columns with the same name", "Rename one of them.")
    is_masked = is_a_struct and batch.runtime.masks_fields
    is_masked = is_masked and any(child.name not in _BY_NUMPY for child in fields.children)
    columns = {
        name: column_of(batch, child, value, is_masked=is_masked).copy()
        for name, child, value in zip(fields.fields, fields.children, found, strict=True)
    }
    frame: Frame = batch.owning(Frame(columns, batch.rows))
    return frame


def argument_of(batch: Batch, column: ColumnType, value: Value) -> Column | Frame:
    if column.name != "struct" or not batch.runtime.pandas:
        return column_of(batch, column, value)
    item, places = partial(containers.unchecked_item, batch.flow), range(len(column.children))
    fields = [batch.unless_none(item, value, at) for at in places]
    return frame_of(batch, column, fields, is_a_struct=True)


def column_of(batch: Batch, column: ColumnType, value: Value, *, is_masked: bool = False) -> Column:
    convert = partial(_in_pandas, is_masked=is_masked) if batch.runtime.pandas else _in_arrow
    value, dtype = convert(batch, column, batch.flow.simple(value))
    form: Any = "Series" if batch.runtime.pandas else "Array"
    is_arrows = batch.runtime.pandas >= 3 and (dtype.is_number or dtype.name == "datetime")
    return Column(value, dtype, form, memory=Memory(is_an_argument=True, is_arrows=is_arrows))


def _passed_on(column: ColumnType) -> Dtype:
    if any(node.name in (*_TIMES, "vector") for node in column.nodes()):
        raise NotCompiledError(f"a {column.name} with times or vectors in it", "Use a plain `udf`.")
    return replace(OBJECT, only_returned=f"a column of the type {column.name}", source=column)


def _in_arrow(batch: Batch, column: ColumnType, value: Value) -> tuple[Value, Dtype]:
    if column.name in INTEGER_BITS or column.name in _FLOATS:
        return value, Dtype(
            "int" if column.name in INTEGER_BITS else "float", (INTEGER_BITS | _FLOATS)[column.name]
        )
    plain = {"string": TEXT, "boolean": BOOL}.get(column.name)
    if column.name in ("date", "binary", "decimal"):
        plain = replace(OBJECT, source=column)
    return value, plain or _passed_on(column)


def _in_pandas(
    batch: Batch, column: ColumnType, value: Value, is_masked: bool
) -> tuple[Value, Dtype]:
    name, has_nulls = column.name, kinds.NONE in value.kind.members
    if name in INTEGER_BITS:
        dtype = Dtype(
            "whole" if has_nulls else "int", INTEGER_BITS[name], is_masked=is_masked and has_nulls
        )
        value = batch.call(numbers.nan_for_none, value)
        is_exact = is_masked or dtype.bits < 64
        return batch.whole(value, is_exact=is_exact) if has_nulls else value, dtype
    if name in _FLOATS:
        return batch.call(numbers.nan_for_none, value), Dtype("float", _FLOATS[name])
    if name in _TIMES:
        zone = session_zone(batch) if name == "timestamp" else None
        return batch.mapped(
            *((times.to_local, value, zone) if zone else (times.checked, value))
        ), DATETIME
    if name in ("boolean", "string"):
        return value, batch.text if name == "string" else FLAG if has_nulls else BOOL
    held = [node.name for node in column.nodes()]
    if held == ["array", "double"]:
        return batch.mapped(np.array, batch.mapped(results.with_nans, value)), OBJECT
    if held == ["array", "string"]:
        return value, Dtype("strings")
    if name in ("date", "binary", "decimal") or held == ["map", "struct", "string", "string"]:
        return value, replace(OBJECT, source=column)
    return value, _passed_on(column)


def stored(batch: Batch, given: Any, declared: ColumnType, *, allows_extra: bool) -> Value:
    """`allows_extra` says whether Spark ignores the columns of a frame after the declared ones."""
    is_framed = bool(batch.runtime.pandas) and declared.name == "struct"
    if not isinstance(given, Frame if is_framed else Column) or (
        isinstance(given, Column) and given.form != ("Series" if batch.runtime.pandas else "Array")
    ):
        wanted = "DataFrame" if is_framed else "Series" if batch.runtime.pandas else "pyarrow.Array"
        raise NotCompiledError(f"a result that is no {wanted}", f"Return a {wanted} of the rows.")
    if isinstance(given, Column):
        return _column(batch, given, declared)
    frames.rows_of(batch, given)
    labels, count = [*given.columns], len(declared.fields)
    by_name = batch.runtime.assigns_by_name and any(isinstance(label, str) for label in labels)
    taken = labels[:count] if allows_extra else labels
    if len(taken) != count or (by_name and {*taken} != {*declared.fields}) or not count:
        raise WrongResultError(
            f"a frame of the columns {labels}, where {[*declared.fields]} are declared",
            "Select the declared columns, as in `frame[names]`.",
        )
    pairs = zip(declared.fields if by_name else taken, declared.children, strict=True)
    return values.tuple_of(*(_column(batch, given.columns[label], field) for label, field in pairs))


def _column(batch: Batch, column: Column, declared: ColumnType) -> Value:
    dtype = batch.check(column).dtype
    if column.rows.mask:
        raise NotCompiledError("a result that has only some of the rows", "Use `np.where`.")
    if declared.name == "struct" and batch.runtime.pandas and not dtype.source:
        raise NotCompiledError("a struct inside a struct result", "Build it outside the UDF.")
    if dtype.only_returned == applying.AFTER_A_FILTER and declared.name not in (
        *INTEGER_BITS,
        *_FLOATS,
        "boolean",
    ):
        raise NotCompiledError(applying.AFTER_A_FILTER, "Work out the column before the filter.")
    if dtype.source and dtype.source.children and _plain(dtype.source) != _plain(declared):
        raise WrongResultError(
            "a nested column that is returned as another type", "Declare its own."
        )
    if dtype.name == "whole" and dtype.bits > (bits := _HELD_BITS.get(declared.name, 64)) + 1:
        batch.integers.limit(batch.call, column.value, bits)
    is_of_python = batch.has_inferred_integers or dtype.only_returned == applying.UNSEEN
    if batch.runtime.pandas and is_of_python and declared.name == "bigint":
        batch.hands_over_batches = True
    if declared.name == "string" and dtype.if_all_missing == "float":
        batch.note_needs_values("a result of strings and NaN", column)
    if declared.children and dtype.missing != "None" and may_be_none(column):
        if dtype.missing == "either":
            raise NotCompiledError("lists among which one may be NaN", "Call `.fillna('')` first.")
        column = column.view(value=batch.call(results.present, column))
    return _Writer(batch, dtype).value(column.value, declared, is_whole=True)


def _plain(column: ColumnType) -> ColumnType:
    return replace(column, nullable=True, children=tuple(map(_plain, column.children)))


class _Writer:
    """It takes only the values that are stored alike whatever else the batch holds."""

    def __init__(self, batch: Batch, dtype: Dtype) -> None:
        self._batch, self._dtype = batch, dtype

    def value(self, value: Value, declared: ColumnType, *, is_whole: bool = False) -> Value:
        batch = self._batch
        value = batch.flow.simple(arrays.plain(batch.flow, value))
        classes = {kinds.python_type(kind) for kind in value.kind.members}
        with batch.apart():
            return batch.each(partial(self._member, declared, classes, is_whole), value)

    def _member(self, declared: ColumnType, classes: set[Any], is_whole: bool, x: Value) -> Value:
        batch, name, python = self._batch, declared.name, kinds.python_type(x.kind)
        finish = partial(conformed, batch.flow, column=in_utc(declared), arrow=True)
        is_number = name in INTEGER_BITS or name in _FLOATS
        if x.kind is kinds.FLOAT and batch.runtime.pandas:
            if is_number or (name in ("string", "boolean") and _CLASSES[name] in classes):
                present = batch.call(numbers.none_for_nan, x)
                return batch.each(lambda one: self._float(one, declared, is_whole), present)
        elif x.kind is kinds.FLOAT and is_number:
            return self._float(x, declared, is_whole)
        if (
            x.kind is kinds.NONE
            or python is _CLASSES.get(name, ...)
            or (python is int and is_number)
        ):
            return finish(x)
        if python is bool and is_number and is_whole and self._dtype.name == "bool":
            return finish(as_number(x, kinds.INT))
        if python is datetime and name in _TIMES and is_whole and self._dtype.name == "datetime":
            zone = session_zone(batch) if name == "timestamp" else None
            if zone and self._dtype.only_returned == applying.UNSEEN:
                raise NotCompiledError(
                    "times from a function that is compiled only in part, which may have zones",
                    "Make all of it compile, or use a plain `udf`.",
                )
            may_mix = bool(zone) and self._dtype.only_returned == applying.TIMES
            batch.changes_other_rows |= may_mix
            x = batch.call(times.checked, batch.call(results.naive, x, may_mix))
            return finish(batch.call(times.from_local, x, zone) if zone else x)
        if python is Decimal and name == "decimal":
            source = self._dtype.source
            is_exact = source and (source.children or source.scale <= declared.scale)
            unit = Decimal((0, (1,), -declared.scale))
            return finish(x if is_exact else batch.call(results.exact, x, unit))
        if declared.children and (found := self._nested(x, declared)):
            return found
        if name == "string" and str in classes:
            batch.flow.hand_over(strings.NO_STRING)
        raise WrongResultError(
            f"a result that is {x.kind.name} where {name} is declared",
            "Convert it, or declare its own type. Use None for a value that is missing.",
        )

    def _float(self, x: Value, declared: ColumnType, is_whole: bool) -> Value:
        batch = self._batch
        if x.kind is kinds.FLOAT and declared.name in INTEGER_BITS:
            if not is_whole:
                raise WrongResultError("a float in a list of integers", "Wrap it in int(...).")
            x = batch.call(numbers.to_whole, x)
        elif x.kind is kinds.FLOAT and declared.name not in _FLOATS:
            batch.flow.hand_over(f"the result is float where {declared.name} is declared")
        return conformed(batch.flow, x, declared, True)

    def _nested(self, x: Value, declared: ColumnType) -> Value | None:
        batch, flow, python = self._batch, self._batch.flow, kinds.python_type(x.kind)
        if declared.name == "struct":
            if python is dict:
                parts = [batch.call(dict.get, x, name) for name in declared.fields]
            elif isinstance(x.kind, kinds.Tuple) and (python is tuple or self._dtype.source):
                parts = containers.items_of(flow, x)
            else:
                return None
            if len(parts) != len(declared.fields):
                return None
            return values.tuple_of(*map(self.value, parts, declared.children))
        if declared.name == "map" and python is dict:
            x = batch.call(dict.items, x)
        elif arrays.is_array(x.kind) and declared.name == "array":
            x = batch.call(np.ndarray.tolist, x)
        elif declared.name != "array" or python not in (list, tuple):
            return None
        made = containers.new_list(flow, 0)
        flow.iterate(
            x, lambda item: containers.push(flow, made, self.value(item, declared.children[0]))
        )
        return made
