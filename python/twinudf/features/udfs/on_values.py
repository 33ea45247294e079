"""Functions of one row's values. Spark and memory run the same wrapper around one."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable, Sequence
from datetime import tzinfo
from functools import lru_cache
from typing import Any

import pyarrow as pa

from twinudf.compute.rows import in_python, on_host, plans
from twinudf.compute.rows.adapter import adapted
from twinudf.features import arrays, sql
from twinudf.features.datatypes import Type, element
from twinudf.features.graph.protocols import Query
from twinudf.features.sql import Sql
from twinudf.features.udfs import source
from twinudf.features.udfs.udf import TIMESTAMP, TIMESTAMP_NTZ, Udf

_LEAST_COMPILED_ROWS = 4096
"""A smaller batch, such as a server's request, never waits for the compiler."""


@lru_cache(256)
def row_function(udf: Udf, kinds: tuple[Type, ...], zone: tzinfo) -> Callable[..., Any]:
    """It skips NULL, and gives the function its timestamps in `zone`.

    Spark passes a naive time in the worker's own zone, which is also how `astimezone` reads it.
    """
    lines = [f"if x{i} is None: return None" for i, skips in enumerate(udf.skips_null) if skips]
    values = [f"x{i}" for i in range(len(kinds))]
    for i, kind in enumerate(kinds):
        if kind == TIMESTAMP:
            values[i] = f"None if x{i} is None else x{i}.astimezone(zone)"
        elif element(kind) == TIMESTAMP:
            values[i] = f"x{i} and [x and x.astimezone(zone) for x in x{i}]"
    own, columns = udf.split(values)
    constants: dict[str, Any] = {f"name{i}": name for i, name in enumerate(udf.names)}
    if columns and _reads_attributes(udf, len(own)):
        constants["Row"] = namedtuple("Row", udf.names, module="__main__")
        own.append(f"Row({', '.join(columns)})")
    elif columns:
        own.append("{" + ", ".join(f"name{i}: {x}" for i, x in enumerate(columns)) + "}")
    lines.append(f"result = function({', '.join(own)})")
    if udf.result == TIMESTAMP:
        lines.append("if result and result.tzinfo is None: return result.replace(tzinfo=zone)")
    lines.append("return bool(result)" if udf.is_filter else "return result")
    return source.wrapper(udf.function, len(kinds), lines, constants | {"zone": zone})


def _reads_attributes(udf: Udf, position: int) -> bool:
    named = source.parameters(udf.function)[position : position + 1]
    return any(source.column_reads(udf.function, p, udf.names).by_attribute for p in named)


def compiled_type(udf: Udf, kinds: Sequence[Type], zone: tzinfo) -> Type | None:
    """The type of its result, if the compiler finds that it suits values of these types."""
    function = row_function(udf, tuple(kinds), zone)
    as_in_spark = [TIMESTAMP_NTZ if kind == TIMESTAMP else kind for kind in kinds]
    plan = plans.Plan(plans.Call(function, None, skip_nulls=False), as_in_spark)
    return plan.result if plan.program and not plan.program.mistyped else None


def evaluate(udf: Udf, zone: tzinfo, inputs: Sequence[pa.Array]) -> pa.Array:
    function = row_function(udf, tuple(x.type for x in inputs), zone)
    call = plans.Call(function, udf.result, skip_nulls=False)
    columns = list(map(arrays.present, inputs))
    if len(inputs[0]) < _LEAST_COMPILED_ROWS:
        return arrays.present(in_python.evaluate(call, columns).combine_chunks())
    return arrays.present(on_host.evaluate(call, columns, "cpu"))


def in_sql(udf: Udf, zone: tzinfo, query: Query, inputs: Sequence[Sql]) -> str | None:
    """As a compiled UDF, unless Spark would convert its values in another way than Arrow does."""
    kinds = tuple(x.type for x in inputs)
    if any(pa.types.is_nested(element(kind)) for kind in (*kinds, udf.result)):
        return None
    function = adapted(row_function(udf, kinds, zone), udf.result, skip_nulls=False)
    column = query.udf(function, list(map(sql.present, inputs)), udf.result)
    return sql.present(Sql(column, udf.result))
