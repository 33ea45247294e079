"""What the operations of one program share, and the checks that each makes of its operands."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from twinudf.compiler.batches import values as batches
from twinudf.compiler.batches.all_missing import AllMissing
from twinudf.compiler.batches.integers import Integers
from twinudf.compiler.batches.runtime import Runtime
from twinudf.compiler.batches.values import Column, Dtype, Form, Rows
from twinudf.compiler.capture.source import Definition
from twinudf.compiler.library.batches import numbers
from twinudf.compiler.library.batches.integers import EXACT_BITS
from twinudf.compiler.lower import kinds, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.paths import JoinPoint
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import NotCompiledError

BY_ROWS = "Write that step as a function of one value, and pass it to `.apply`."
_FILL_FIRST = "Return a value for every row, or do both steps in one function behind `.apply`."
_SCALARS: dict[type, Dtype] = {
    bool: batches.BOOL,
    int: batches.INT,
    float: batches.FLOAT,
    str: batches.TEXT,
    datetime: batches.DATETIME,
    timedelta: Dtype("timedelta"),
}


class Batch(ABC):
    def __init__(self, flow: Flow, runtime: Runtime, dropped: JoinPoint | None) -> None:
        self.flow, self.runtime = flow, runtime
        self._dropped = dropped
        """Where a row goes that a filter drops, if the function may drop any."""
        self.rows = Rows()
        """Those that are left."""
        self.own: dict[int, object] = {}
        """The lists, dicts and frames that the code may still change, by their ids."""
        self.definition: Definition = flow.context.scope.definition
        self.line = 0
        """The function and the line that are being followed."""
        self.all_missing = AllMissing()
        self.integers = Integers()
        self.has_inferred_integers = False
        """Whether pandas has picked a dtype for integers that Python code has given."""
        self.hands_over_batches = self.changes_other_rows = False
        """See Program."""
        self._places = 0

    @abstractmethod
    def follow(self, callee: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        """A call in the batch's code."""

    @property
    def text(self) -> Dtype:
        """That of a column of strings, as pandas makes it."""
        return Dtype("text", missing="NaN" if self.runtime.pandas >= 3 else "None")

    def owning(self, made: Any) -> Any:
        self.own[id(made)] = made
        return made

    def check_owns(self, changed: object) -> None:
        if id(changed) not in self.own:
            raise NotCompiledError(
                "a change that would last from one row or batch to the next",
                "Make a new list, dict or frame for each batch.",
            )

    @contextmanager
    def apart(self) -> Iterator[Hashable]:
        """Lowering tells lists apart by the calls that led to them."""
        self._places += 1
        place = self.integers.has_no_floats, self._places
        with self.flow.inside(path=("batch", *place)):
            yield place

    def call(self, function: object, *operands: Any) -> Value:
        with self.apart():
            return self.flow.simple(self.flow.call(function, *map(value_of, operands)))

    def each(self, then: Callable[..., Value], *operands: Any) -> Value:
        """Once for each combination of the operands' kinds."""
        return self.flow.simple(self.flow.each([*map(value_of, operands)], then))

    def unless_none(self, then: Callable[..., Value], *operands: Any, other: Any = None) -> Value:
        def one(*found: Value) -> Value:
            is_none = any(value.kind is kinds.NONE for value in found)
            return constant(other) if is_none else then(*found)

        return self.each(one, *operands)

    def mapped(self, function: object, column: Any, *more: Any, other: Any = None) -> Value:
        """`function(value, *more)`, and `other` for None."""
        return self.unless_none(lambda x: self.call(function, x, *more), column, other=other)

    def choose(self, test: Value, then: Any, otherwise: Any) -> Value:
        found = self.flow.choose(test, lambda: value_of(then), lambda: value_of(otherwise))
        return self.flow.simple(found)

    def is_missing(self, column: Any) -> Value:
        return self.call(numbers.is_missing, column)

    def note_needs_values(self, what: str, column: Column) -> None:
        site = self.definition.site(self.line) if self.line else self.flow.unit.site
        self.all_missing.note_a_step(what, column.value, site)

    def guard(self, check: object, column: Column, *more: Any) -> None:
        """`check` may hand a row over for its text."""
        self.all_missing.note_a_guard(column.value)
        self.mapped(check, column, *more)

    def check(self, column: Column) -> Column:
        if column.memory.is_changed:
            raise NotCompiledError(
                "a column that may have been changed through another name", "Change a `.copy()`."
            )
        if column.form != "scalar":
            self.check_rows(column.rows)
        return column

    def check_rows(self, rows: Rows) -> None:
        if rows.filters != self.rows.filters:
            raise NotCompiledError(
                "a column from before a filter", "Take it from the filtered frame, or filter last."
            )

    def operand(
        self, given: Any, *, inferred: bool = False, masked: bool = False, arrow: bool = False
    ) -> Column:
        """A column or a constant. The options say which odd ones the operation is right for."""
        if not isinstance(given, Column):
            return _scalar(given)
        dtype = given.dtype
        if given.form not in ("scalar", *(("Array",) if arrow else ("Series", "ndarray"))):
            fix = "Wrap it in pd.Series." if self.runtime.pandas else "Use pyarrow.compute."
            raise NotCompiledError(f"this use of a column's {given.form}", fix)
        if dtype.only_returned:
            raise NotCompiledError(f"a further step on {dtype.only_returned}", _FILL_FIRST)
        if dtype.if_all_missing and not inferred:
            raise NotCompiledError(
                "this step on a column whose dtype is another in a batch that has no values",
                "Call `.astype(float)` on numbers first, or `.fillna` on strings.",
            )
        if dtype.is_masked and not masked and dtype.name == "text":
            raise NotCompiledError('this step on the dtype "string"', "Leave that cast out.")
        if dtype.is_masked and not masked:
            raise NotCompiledError(
                "this step on integers that are Int64 in a batch with a NULL, and else int64",
                "Call `.astype(float)`, or `.fillna(0).astype('int64')`, first.",
            )
        self.changes_other_rows |= self.has_inferred_integers and dtype.name in ("int", "whole")
        return self.check(given)

    def made(self, value: Value, dtype: Dtype, *operands: Column) -> Column:
        """The result of an operation, whose operands must have the same rows."""
        columns = [one for one in operands if one.form != "scalar"]
        if not columns:
            raise NotCompiledError("this call on constants", "Work it out outside the function.")
        series = [one for one in columns if one.form == "Series"]
        masks = {one.rows.mask for one in columns}
        if len(masks) > 1 or len({one.rows for one in series}) > 1:
            raise NotCompiledError(
                "columns that pandas would align by their labels",
                "Pass `index=` to pd.Series, or use `np.where` in the place of a mask.",
            )
        first, value = (series or columns)[0], self.flow.simple(value)
        if dtype.name == "whole":
            self.integers.note(self.call, value)
            if any(map(_may_be_inexact, operands)):
                self.integers.limit(self.call, value)
        return Column(value, dtype, first.form, first.rows)

    def whole(self, value: Value, *, is_exact: bool = False) -> Value:
        """For a value of that dtype which comes from outside the columns."""
        self.integers.note(self.call, value)
        if not is_exact:
            self.integers.limit(self.call, value)
        return value

    def new(self, value: Value, dtype: Dtype, form: Form) -> Column:
        """A column with new labels."""
        rows = replace(self.rows, is_renumbered=bool(self.rows.filters))
        return Column(self.flow.simple(value), dtype, form, rows)

    def keep(self, test: Value, rows: Rows) -> Rows:
        """The row goes no further unless it passes."""
        if not (dropped := self._dropped):
            raise NotCompiledError(
                "a filter, in a UDF that must give a result for each row", "Use `np.where`."
            )
        self.flow.choose(test, lambda: None, lambda: self.flow.arrive(dropped))
        self.rows = Rows(rows.filters + 1)
        return self.rows


def value_of(operand: Any) -> Value:
    if isinstance(operand, Column):
        return operand.value
    return operand if isinstance(operand, Value) else constant(operand)


def _may_be_inexact(column: Column) -> bool:
    """Whether it has integers that nothing has checked, and that a float may not hold."""
    if column.dtype.name != "int":
        return False
    is_scalar = column.form == "scalar"
    return abs(column.value.known) >= 2**EXACT_BITS if is_scalar else column.dtype.bits == 64


def may_be_none(column: Column) -> bool:
    return kinds.NONE in column.value.kind.members


def is_nan(given: object) -> bool:
    return isinstance(given, float) and math.isnan(given)


def unsupported(what: str, *operands: Column) -> NotCompiledError:
    shown = " and ".join(dict.fromkeys(one.dtype.shown for one in operands))
    return NotCompiledError(f"{what} of {shown}" if shown else what, BY_ROWS)


def check_constants(what: str, kind: Any, *options: object) -> None:
    if not all(isinstance(option, kind) for option in options):
        raise unsupported(f"this argument of `{what}`")


def _scalar(given: Any) -> Column:
    """A constant has 0 `bits` if it takes those of the column that it meets."""
    is_numpys = type(given) in (np.float64, np.int64, np.bool_)
    plain = (
        given.item() if is_numpys else given.span if isinstance(given, batches.Timedelta) else given
    )
    if plain is None:
        return Column(values.NONE, batches.OBJECT, "scalar")
    if type(plain) not in _SCALARS or getattr(plain, "tzinfo", None):
        raise unsupported(f"a {type(given).__name__} beside a column")
    values.check_constant(plain)
    dtype = replace(_SCALARS[type(plain)], bits=64 * is_numpys)
    return Column(constant(plain), dtype, "scalar")
