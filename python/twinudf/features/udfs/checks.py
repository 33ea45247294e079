"""Refuses a function that would run, but whose answers could not be relied on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timezone
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.features.datatypes import DOUBLE, Type, is_number
from twinudf.features.schema import suggestion
from twinudf.features.udfs import on_pandas, on_values, samples, source
from twinudf.features.udfs.udf import Udf

_UTC = timezone.utc
_FAILED: Any = object()
_MAY_BE_BY_ROWS = re.compile(
    r"the number of rows|`\.?(at|dot|enumerate|iat|iloc|merge|range|set|transform|unique)`"
)
"""The compiler refuses these too, but they are as often a way to work through each row."""


def columns_exist(udf: Udf, kinds: Sequence[Type]) -> None:
    """Those that its source reads from its table."""
    may_be_the_column = udf.is_filter and len(kinds) == 1 and pa.types.is_nested(kinds[0])
    if udf.names and not may_be_the_column:
        for parameter in source.parameters(udf.function)[len(kinds) - len(udf.names) :][:1]:
            for name in source.keys_read(udf.function, parameter):
                if name not in udf.names:
                    raise no_such_column(udf, name)


def no_such_column(udf: Udf, name: str) -> ValueError:
    return ValueError(
        f"{udf.title}: {udf.name} reads the column {name!r}, and is given only {[*udf.names]}. "
        + suggestion(name, udf.names)
    )


def readings_agree(udf: Udf, kinds: Sequence[Type], column: str) -> None:
    """For a function that is taken to be of pandas, and may be one of values.

    Arithmetic is always given pandas, and only pandas negates a boolean with `~`.
    """
    if all(map(is_number, kinds)) or source.inverts(udf.function):
        return
    of_values = on_values.row_function(replace(udf, result=None), tuple(kinds), _UTC)
    batch = samples.varied(kinds, source.literals(udf.function))
    if udf.is_filter and on_pandas.returns_rows(udf, batch):
        return
    both_run = False
    for row, of_pandas in enumerate(_each_alone(udf, batch)):
        given = [x[row].as_py() for x in batch]
        try:
            result = of_values(*given)
            if of_pandas is _FAILED or (hasattr(result, "dtype") and np.ndim(result)):
                continue
            (result,) = pa.array([result], from_pandas=True).to_pylist()
        except Exception:
            continue
        both_run = True
        if not _is_same(result, of_pandas):
            how = (
                f"For {', '.join(map(repr, given))} it gives {result!r} as a function of values, "
                f"and {of_pandas!r} as one of pandas"
            )
            raise _is_ambiguous(udf, column, how)
    # A comparison after it, as in most filters, can hide the difference from any made-up row.
    if both_run and source.replaces_text(udf.function):
        how = "A string's `replace` changes a part of it, and a Series' only whole values"
        raise _is_ambiguous(udf, column, how)


def _is_ambiguous(udf: Udf, column: str, how: str) -> TypeError:
    return TypeError(
        f"{udf.title}: {udf.name} can be read in two ways for {column!r}. {how}. "
        'Pass takes="values" or takes="pandas".'
    )


def rows_are_independent(udf: Udf, kinds: Sequence[Type], column: str) -> None:
    """Spark and a server would each put other rows in a batch."""
    batch = samples.varied(kinds, source.literals(udf.function))
    if any(_changed_by_the_others(udf, batch)):
        raise _depends_on_rows(udf, column, "its batch, or on chance")
    # So that no row's own dtype depends on the NULLs, as `on_pandas.evaluate` sees to.
    floats = [x.cast(DOUBLE) if pa.types.is_integer(x.type) else x for x in batch]
    nullable = [i for i, kind in enumerate(kinds) if kind != pa.bool_()]
    for changed in _changed_by_the_others(udf, samples.with_nulls(floats, nullable)):
        if None not in changed:
            raise _depends_on_nulls(udf, column)
        raise _depends_on_rows(udf, column, "its batch, or on chance")
    for place, kind in enumerate(kinds):
        if pa.types.is_integer(kind) and _fills_in_a_float(udf, batch, place):
            raise _depends_on_nulls(udf, column)


def compiler_finds_no_other_rows(udf: Udf, kinds: Sequence[Type], column: str) -> None:
    """It sees what few rows may not show, such as `count >= 100`. It does not look at `axis`."""
    from twinudf.compiler.batches.expressions import ManyRowsError

    refusal = on_pandas.obstacle(udf, tuple(kinds), "UTC")
    if refusal is None or source.works_across_columns(udf.function):
        return
    for one in (refusal, *refusal.others):
        if isinstance(one, ManyRowsError) and not _MAY_BE_BY_ROWS.match(one.construct):
            what = one.construct.partition(", which")[0]
            raise _depends_on_rows(udf, column, f"its batch, since it uses {what}") from one


def _depends_on_rows(udf: Udf, column: str, cause: str) -> ValueError:
    return ValueError(
        f"{udf.title}: what {udf.name} gives for a row of {column!r} depends on the other rows of "
        f"{cause}. For a statistic of the column, use a fitted operator such as FillMedian, "
        "Normalize or JoinGroupby."
    )


def _depends_on_nulls(udf: Udf, column: str) -> ValueError:
    return ValueError(
        f"{udf.title}: what {udf.name} gives for {column!r} depends on whether a NULL has made "
        'pandas hold integers as floats, as "0" and "0.0" do. Make them integers again first, as '
        'in col.fillna(0).astype("int64").astype(str).'
    )


def _results(udf: Udf, columns: Sequence[Any]) -> list[Any]:
    """A function may reject made-up rows, which then show nothing."""
    with suppress(Exception):
        results = list(on_pandas.to_arrow(udf, on_pandas.call(udf, columns)).to_pylist())
        if len(results) == len(columns[0]):
            return results
    return [_FAILED] * len(columns[0])


def _series(batch: Sequence[pa.Array]) -> list[Any]:
    return [on_pandas.series(x, _UTC) for x in batch]


def _each_alone(udf: Udf, batch: Sequence[pa.Array]) -> list[Any]:
    rows = ([x.slice(row, 1) for x in batch] for row in range(len(batch[0])))
    return [_results(udf, _series(row))[0] for row in rows]


def _changed_by_the_others(udf: Udf, batch: Sequence[pa.Array]) -> Iterator[list[Any]]:
    """The rows that give another result together than alone."""
    alone = _each_alone(udf, batch)
    rows = [row for row, result in enumerate(alone) if result is not _FAILED]
    taken = [x.take(pa.array(rows, pa.int32())) for x in batch]
    for row, together in zip(rows, _results(udf, _series(taken)), strict=True):
        if not _is_same(alone[row], together):
            yield [x[row].as_py() for x in batch]


def _fills_in_a_float(udf: Udf, batch: Sequence[pa.Array], place: int) -> bool:
    """A NULL among integers is a float, and so is what fills it. Among objects that stays an
    integer, as the other rows are."""
    row = [pa.nulls(1, x.type) if i == place else x[:1] for i, x in enumerate(batch)]
    as_objects = [x.astype(object) if i == place else x for i, x in enumerate(_series(row))]
    if _is_same(*_results(udf, _series(row)), *_results(udf, as_objects)):
        return False
    # Objects differ in other ways too, as in `np.maximum` of NaN.
    as_floats = [x.cast(DOUBLE) if i == place else x for i, x in enumerate(batch)]
    return not all(map(_is_same, _each_alone(udf, batch), _each_alone(udf, as_floats)))


def _is_same(a: Any, b: Any) -> bool:
    if a is _FAILED or b is _FAILED:
        return True
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_is_same, a, b))
    if all(isinstance(x, int | float | Decimal) for x in (a, b)):
        return bool(np.isclose(float(a), float(b), 1e-4))
    if all(isinstance(x, date) for x in (a, b)):  # pandas has a local time for each
        a, b = (x if isinstance(x, datetime) else datetime.combine(x, time()) for x in (a, b))
        a, b = a.replace(tzinfo=None), b.replace(tzinfo=None)
    return bool(a == b)
