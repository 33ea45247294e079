"""Finds out whether a function takes values, pandas or PyArrow, and the type of its result.

It asks the compiler about values, and calls the function on made-up columns of the other two kinds.
Arithmetic suits all three. It gets pandas, as in NVTabular, so that a division by zero is no error.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timezone
from functools import cache, cached_property
from types import FunctionType
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.compute.rows import types
from twinudf.features import datatypes
from twinudf.features.datatypes import DOUBLE, Type, element, is_list, shaped_like
from twinudf.features.udfs import checks, on_arrow, on_pandas, on_values, samples, source
from twinudf.features.udfs.udf import ARROW, PANDAS, TIMESTAMP, TIMESTAMP_NTZ, VALUES, Udf
from twinudf.interop.containers import to_chunks

_UTC = timezone.utc  # no type depends on the zone
_DECIMAL = pa.decimal128(38, 18)
_SHOWN = {VALUES: "a made-up value", PANDAS: "a made-up Series", ARROW: "an empty PyArrow array"}
_HINTS = {
    PANDAS: r"\b(Series|DataFrame)\b",
    ARROW: r"(?<!ND)(Array|\bTable)\b",
    VALUES: r"^(?!.*(?i:ndarray)).*\b(bool|int|float|str|bytes|date|datetime|Decimal|list|dict)\b",
}


def from_hints(function: Callable[..., Any]) -> tuple[str | None, Type | None]:
    """What it takes and what it returns, as far as its module and its type hints say."""
    if not isinstance(function, FunctionType):
        return None, None
    if function.__module__ == "pyarrow.compute":
        return ARROW, None
    first = str(function.__annotations__.get(next(iter(source.parameters(function)), ""), ""))
    takes = next((kind for kind, hint in _HINTS.items() if re.search(hint, first)), None)
    hinted = types.hint_of(function) if takes in (VALUES, None) else None
    result = None if hinted is None else types.returned(hinted)
    if result is not None and (takes or not is_list(result)):  # a list may also be a column
        return VALUES, result
    return takes, None


def infer(udf: Udf, kinds: Sequence[Type], column: str) -> Udf:
    """With its `takes` and its `result`. `column` is named in errors."""
    checks.columns_exist(udf, kinds)
    with _quietly():
        trial = _Trial(_without_needless_table(udf, kinds), kinds)
        if udf.takes and udf.result is not None:
            return trial.udf
        takes = udf.takes or trial.takes()
        if udf.is_filter and takes == VALUES:
            _check_filter_runs(udf, trial)
        if takes != PANDAS:
            return _with_result(trial, takes, column)
        if udf.takes is None:
            checks.readings_agree(trial.udf, kinds, column)
        checks.rows_are_independent(trial.udf, kinds, column)
        inferred = _with_result(trial, takes, column)
        checks.compiler_finds_no_other_rows(inferred, kinds, column)
        return inferred


def _with_result(trial: _Trial, takes: str, column: str) -> Udf:
    udf = trial.udf
    if udf.result is not None and not (udf.is_filter and takes == PANDAS):
        return replace(udf, takes=takes)
    result = trial.result(takes)
    if udf.is_filter and result not in (None, pa.bool_()):
        raise TypeError(f"Filter: its function must return booleans, got {result}.")
    if udf.result is None and result is None:
        error = trial.errors.get(takes)
        raise TypeError(
            f"LambdaOp cannot tell what type {udf.name} returns for {column!r}. "
            + (f"Called on {_SHOWN[takes]}, it raised {error!r}. " if error else "")
            + 'If the function is right, pass dtype, and takes="values", "pandas" or "arrow".'
        ) from error
    return replace(udf, takes=takes, result=result if udf.result is None else udf.result)


def _check_filter_runs(udf: Udf, trial: _Trial) -> None:
    """A function of values may reject every made-up row. It is refused only if no row could do."""
    if trial.on_values is not None:
        return
    of_values, of_pandas = trial.errors.get(VALUES), trial.errors.get(PANDAS)
    is_flat = not any(map(pa.types.is_nested, trial.kinds))
    match of_pandas:
        case KeyError(args=[str(name)]) if udf.names and is_flat:
            raise checks.no_such_column(udf, name) from of_pandas
        case AttributeError(name=str(name)) if trial.udf.names and trial.is_misused:
            if type(of_pandas.obj).__name__ == "DataFrame":
                raise checks.no_such_column(udf, name) from of_pandas
    if trial.is_misused:
        raise TypeError(
            f"Filter cannot call {udf.name}. On {_SHOWN[VALUES]} it raised {of_values!r}, and on "
            + (
                f"pandas {of_pandas!r}. "
                if of_pandas
                else "pandas it gave no boolean for each row. "
            )
            + 'If the function is right, pass takes="values", "pandas" or "arrow".'
        ) from of_values


@contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


def _without_needless_table(udf: Udf, kinds: Sequence[Type]) -> Udf:
    """A Filter of one column passes the column itself, unless the function looks for it in a
    table."""
    if not (udf.is_filter and len(udf.names) == 1) or udf.takes == ARROW:
        return udf
    for parameter in source.parameters(udf.function)[:1]:
        if source.column_reads(udf.function, parameter, udf.names).names:
            return udf
    table, column = _Trial(udf, kinds), _Trial(replace(udf, names=()), kinds)
    if udf.takes is None and table.on_arrow is not None:
        return udf
    if udf.takes == VALUES or table.on_pandas is None:
        return column.udf
    if on_pandas.returns_rows(column.udf, samples.with_nulls(samples.batches(kinds)[0], [0])):
        return udf
    is_of_column = (
        column.on_pandas is not None
        or isinstance(column.errors.get(PANDAS), _UsedAsValueError)
        or (udf.takes is None and column.on_values is not None)
    )
    return column.udf if is_of_column else udf


class _UsedAsValueError(Exception):
    """A Series was used as only a value should be."""


@cache
def _watched_series() -> type:
    import pandas as pd

    class Watched(pd.Series):  # type: ignore[misc]
        """`s[:2]`, `"a" in s` and `if s` mean something else for a column than for a value."""

        @property
        def _constructor(self) -> type:
            return Watched

        def __getitem__(self, key: Any) -> Any:
            if isinstance(key, int | slice):
                raise _UsedAsValueError
            return super().__getitem__(key)

        def __bool__(self) -> bool:
            raise _UsedAsValueError

        def __contains__(self, key: object) -> bool:
            raise _UsedAsValueError

    return Watched


class _Trial:
    def __init__(self, udf: Udf, kinds: Sequence[Type]) -> None:
        self.udf, self.kinds = udf, tuple(kinds)
        self.errors: dict[str, Exception] = {}
        self._empty = [pa.array([], kind) for kind in kinds]
        self.is_misused = False
        """Whether `on_values` found it to ask a value or a row for an attribute that none has."""

    def takes(self) -> str:
        function, names = self.udf.function, {*source.parameters(self.udf.function)}
        if any(path and path[0] in names for path in source.compared_with_none(function)):
            return VALUES
        is_series = hasattr(self.on_pandas, "index")
        if isinstance(self.errors.get(PANDAS), _UsedAsValueError) and not self._builds_arrow():
            return VALUES
        by_columns = None
        if self.on_arrow is not None and not is_series:
            by_columns = ARROW
        elif self.on_pandas is not None:
            by_columns = PANDAS
        # Branches may test a value in ways that a column passes. pandas holds these as objects.
        are_objects = pa.types.is_nested, pa.types.is_date, pa.types.is_decimal
        if source.has_branches(function):
            is_clear = False
        elif by_columns == ARROW:
            is_clear = isinstance(self.on_arrow, pa.Array | pa.ChunkedArray)
        else:
            is_clear = not any(test(kind) for kind in self.kinds for test in are_objects)
        if by_columns and is_clear:
            return by_columns
        if self.compiled_type is not None or (by_columns == PANDAS and self.on_values is not None):
            return VALUES
        return by_columns or (ARROW if self._is_arrow_that_needs_rows() else VALUES)

    def _builds_arrow(self) -> bool:
        """Whether it returns PyArrow's array, and not just its argument or a slice of that."""
        if not isinstance(self.on_arrow, pa.Array | pa.ChunkedArray):
            return False
        return self.on_arrow.type not in self.kinds

    def _is_arrow_that_needs_rows(self) -> bool:
        for batch in samples.batches(self.kinds):
            with suppress(Exception):
                if len(to_chunks(on_arrow.call(self.udf, batch), "")) == samples.ROWS:
                    return self.on_values is None
        error = self.errors.get(ARROW)
        is_misused = error is None or isinstance(error, TypeError | AttributeError)
        return not is_misused and self.on_values is None and not self.udf.is_filter

    @cached_property
    def compiled_type(self) -> Type | None:
        return on_values.compiled_type(replace(self.udf, result=None), self.kinds, _UTC)

    @cached_property
    def on_arrow(self) -> Any:
        """What it returns for empty arrays, if that is a column."""
        try:
            result = on_arrow.call(self.udf, self._empty)
            return None if len(to_chunks(result, "Its result")) else result
        except Exception as error:
            self.errors[ARROW] = error
            return None

    @cached_property
    def on_pandas(self) -> Any:
        """What it returns for made-up Series, if that is a column of pandas' or NumPy's."""
        for batch in [*samples.batches(self.kinds), self._empty]:
            try:
                columns = [_watched_series()(on_pandas.series(x, _UTC)) for x in batch]
                result = on_pandas.call(self.udf, columns)
            except Exception as error:
                self.errors.setdefault(PANDAS, error)
                if isinstance(error, _UsedAsValueError):
                    break
            else:
                is_column = hasattr(result, "dtype") and np.shape(result) == (len(batch[0]),)
                return result if is_column else None
        return None

    @cached_property
    def on_values(self) -> pa.Array | None:
        """What it returns for those of the made-up rows that it takes."""
        function = on_values.row_function(replace(self.udf, result=None), self.kinds, _UTC)
        results = []
        for batch in samples.batches(self.kinds):
            for row in zip(*(x.to_pylist() for x in batch), strict=True):
                try:
                    results.append(function(*row))
                except Exception as error:
                    self.errors[VALUES] = error
                    if isinstance(error, AttributeError) and error.obj is not None:
                        is_row = self.udf.names and isinstance(error.obj, dict | tuple)
                        self.is_misused |= bool(is_row) or any(error.obj is x for x in row)
        with suppress(pa.ArrowException, OverflowError):
            if any(result is not None for result in results):
                return pa.array(results)
        return None

    def result(self, takes: str) -> Type | None:
        if takes == ARROW:
            kind = None if self.on_arrow is None else to_chunks(self.on_arrow, "").type
        elif takes == PANDAS:
            kind = self._pandas_type()
        elif (kind := self.compiled_type) is None and self.on_values is not None:
            kind = self.on_values.type
        if kind is None or element(kind) == pa.null():
            return None
        kind = datatypes.from_arrow(kind, f"The result of {self.udf.name}")
        if takes != ARROW and pa.types.is_decimal(element(kind)):
            return shaped_like(kind, _DECIMAL)
        if takes != ARROW and kind == TIMESTAMP_NTZ and TIMESTAMP_NTZ not in self.kinds:
            return TIMESTAMP
        return kind

    def _pandas_type(self) -> Type | None:
        if self.on_pandas is None:
            return None
        found = on_pandas.to_arrow(self.udf, self.on_pandas)
        if found.null_count == len(found):  # as when no made-up key is in a dict
            for kind in (pa.string(), DOUBLE):
                if not on_pandas.obstacle(replace(self.udf, result=kind), self.kinds, "UTC"):
                    return kind
            return None
        if pa.types.is_integer(found.type):
            with suppress(Exception):  # it may fill in a fraction
                if self._with_pandas([pa.nulls(1, kind) for kind in self.kinds])[0] % 1:
                    return DOUBLE
        return found.type

    def _with_pandas(self, batch: Sequence[pa.Array]) -> list[Any]:
        result = on_pandas.call(self.udf, [on_pandas.series(x, _UTC) for x in batch])
        return list(on_pandas.to_arrow(self.udf, result).to_pylist())
