"""Functions of pandas Series, as NVTabular's are."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timezone, tzinfo
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from twinudf.compiler.refusal import NotCompiledError, site_of
from twinudf.errors import NotCompiledWarning
from twinudf.features import arrays, datatypes, sql
from twinudf.features.datatypes import LONG, Type, is_number, sql_name
from twinudf.features.graph.protocols import Query
from twinudf.features.sql import Sql
from twinudf.features.udfs import source
from twinudf.features.udfs.udf import TIMESTAMP, Udf, has_timestamps


def _widened(kind: Type) -> Type:
    """pandas' narrow integers wrap round, and a column's width may differ from the fitted one."""
    return LONG if pa.types.is_integer(kind) else kind


def series(x: pa.Array, zone: tzinfo) -> Any:
    """As a pandas UDF gets it in a session of that zone, but with dates as datetime64."""
    values = x.cast(_widened(x.type)).to_pandas(date_as_object=False).copy()
    if x.type == TIMESTAMP:
        return values.dt.tz_convert(getattr(zone, "key", zone)).dt.tz_localize(None)
    return values


def call(udf: Udf, columns: Sequence[Any]) -> Any:
    import pandas as pd

    own, table = udf.split(columns)
    if not table:
        return udf.function(*own)
    frame = pd.DataFrame(dict(zip(udf.names, table, strict=True)))
    result = udf.function(*own, frame)
    if not (udf.is_filter and isinstance(result, pd.DataFrame)):
        return result
    kept = pd.Series(frame.index.isin(result.index))
    if not result.equals(frame[kept]):
        raise ValueError(
            "Filter: its function must return booleans, or some rows of the DataFrame with their "
            "index and their values unchanged."
        )
    return kept


def returns_rows(udf: Udf, batch: Sequence[pa.Array]) -> bool:
    """Whether a Filter's function gives the rows to keep, and not booleans."""
    import pandas as pd

    columns = [series(x, timezone.utc) for x in batch]
    with suppress(Exception):
        if udf.names:
            frame = pd.DataFrame(dict(zip(udf.names, columns, strict=True)))
            return isinstance(udf.function(frame), pd.DataFrame)
        result = udf.function(*columns)
        return isinstance(result, pd.Series) and len(result) < len(columns[0])
    return False


def to_arrow(udf: Udf, result: Any) -> pa.Array:
    """With NULL for NaN."""
    if np.ndim(result) != 1:
        raise TypeError(f"{udf.name} must return a Series, got {type(result).__name__}.")
    array = pa.array(result, from_pandas=True)
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    return array.dictionary_decode() if isinstance(array, pa.DictionaryArray) else array


def evaluate(udf: Udf, zone: tzinfo, inputs: Sequence[pa.Array]) -> pa.Array:
    """A NULL changes the dtype of integers and booleans. So that it changes no other row's result,
    the function is called once for each pattern of such NULLs."""
    if not len(inputs[0]):
        return pa.array([], udf.result)
    unstable = (x for x in inputs if pa.types.is_integer(x.type) or x.type == pa.bool_())
    nulls = [arrays.nulls(x) for x in unstable if x.null_count]
    if not nulls:
        return _evaluate_batch(udf, zone, inputs)
    order = np.lexsort(nulls)
    changes = np.diff(np.array(nulls)[:, order]).any(axis=0)
    groups = np.split(order, np.flatnonzero(changes) + 1)
    parts = [_evaluate_batch(udf, zone, [x.take(rows) for x in inputs]) for rows in groups]
    return pa.concat_arrays(parts).take(np.argsort(order))


def _evaluate_batch(udf: Udf, zone: tzinfo, inputs: Sequence[pa.Array]) -> pa.Array:
    result = to_arrow(udf, call(udf, [series(x, zone) for x in inputs]))
    udf.check_length(len(result), len(inputs[0]))
    if result.null_count == len(result):
        return pa.nulls(len(result), udf.result)
    if udf.result == TIMESTAMP and pa.types.is_timestamp(result.type) and not result.type.tz:
        local = result.to_pandas().dt.tz_localize(getattr(zone, "key", zone), ambiguous=False)
        result = pa.array(local)
    given = datatypes.from_arrow(result.type, f"The result of {udf.name}")
    try:
        if _can_store(given, udf.result):
            return result.cast(udf.result, safe=not pa.types.is_floating(udf.result))
    except pa.ArrowInvalid:
        pass
    fix = "" if udf.is_filter else " Convert them in the function, or pass another dtype."
    raise TypeError(
        f"{udf.title}: {udf.name} returned {sql_name(given)} values that do not fit "
        f"{sql_name(udf.result)}.{fix}"
    )


def _can_store(given: Type, wanted: Type) -> bool:
    if datatypes.is_list(given) and datatypes.is_list(wanted):
        return given.value_type == pa.null() or _can_store(given.value_type, wanted.value_type)
    return given == wanted or (is_number(given) and is_number(wanted) and wanted != pa.bool_())


def _spark_function(udf: Udf, kinds: Sequence[Type]) -> Callable[..., Any]:
    """The same as `series` and `call` do, in a form that compiles."""
    import pandas as pd

    values = [f"pd.to_datetime(x{i})" if k == pa.date32() else f"x{i}" for i, k in enumerate(kinds)]
    own, table = udf.split(values)
    if table:
        own.append("pd.DataFrame({%s})" % ", ".join(f"name{i}: {x}" for i, x in enumerate(table)))  # noqa: UP031
    constants = {"pd": pd} | {f"name{i}": name for i, name in enumerate(udf.names)}
    lines = [f"return pd.Series(function({', '.join(own)}))"]
    function = source.mask_of(udf.function) if udf.is_filter and table else udf.function
    return source.wrapper(function, len(kinds), lines, constants)


@lru_cache(256)
def obstacle(udf: Udf, kinds: tuple[Type, ...], zone: str) -> NotCompiledError | None:
    """Why it does not compile. One that does gives each row the same result in any batch."""
    import pandas as pd

    from twinudf.compiler.batches.entry import Calling, compile_batches
    from twinudf.compiler.batches.runtime import Runtime

    given = [datatypes.to_json(_widened(kind)) for kind in kinds]
    runtime = Runtime(int(pd.__version__.partition(".")[0]), zone)
    chain, result = [_spark_function(udf, kinds)], datatypes.to_json(udf.result)
    try:
        compile_batches(chain, given, result, Calling("columns"), runtime)
    except NotCompiledError as refusal:
        return refusal
    return None


def in_sql(udf: Udf, zone: tzinfo, query: Query, inputs: Sequence[Sql]) -> str | None:
    """As a compiled pandas UDF, if that is sure to give what `evaluate` gives."""
    kinds = tuple(x.type for x in inputs)
    if has_timestamps([*kinds, udf.result]) and not query.is_in_zone(zone):
        reason = f"The workflow was fitted in the time zone {zone}, and the session has another."
    elif refusal := obstacle(udf, kinds, query.zone):
        reason = str(refusal)
    else:
        values = [sql.cast(x, LONG) if pa.types.is_integer(x.type) else x.text for x in inputs]
        return query.udf(_spark_function(udf, kinds), values, udf.result, takes_pandas=True)
    site, message = site_of(udf.function), f"{udf.title}: {udf.name} runs in Python. {reason}"
    warnings.warn_explicit(message, NotCompiledWarning, site.file or __file__, site.line)
    return None
