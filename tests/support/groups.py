"""Functions of a group, run with the conversions of PySpark's worker and with no Spark."""

import random
import warnings
from datetime import date, timedelta
from math import inf, nan

import pandas as pd
import pyarrow as pa
import pyspark
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import StructField, StructType, _parse_datatype_json_value

from support import programs, twins
from twinudf.compiler.declared_types import of_ddl
from twinudf.service.forms import groups
from twinudf.service.forms.call import Call

SPARK = [int(number) for number in pyspark.__version__.split(".")[:2]]
SAFELY = "spark.sql.execution.pandas.convertToArrowArraySafely"
COLUMNS = {
    **{"x": "double", "y": "double", "n": "bigint", "k": "int"},
    **{"s": "string", "f": "boolean", "d": "date"},
}
ABOVE = """
import math, statistics
from collections import Counter
from datetime import date
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
"""


def call_of(function, given, result, eval_type=groups.AGGREGATE, **facts):
    usual = {"evalType": eval_type, "keywords": [], "settings": {SAFELY: "true"}, "spark": SPARK}
    usual["mayBeNull"] = False
    types = [of_ddl(kind) for kind in given]
    return Call([function], types, of_ddl(result), usual | facts, twins.this_process(function))


def defined(parameters, body):
    lines = body.splitlines() if "return" in body else [f"return {body}"]
    return programs.defined(
        f"{ABOVE}def udf({', '.join(parameters)}):\n    " + "\n    ".join(lines)
    )


def sample(count, seed=0, *, is_odd=True):
    """Groups of each of COLUMNS. Some have NULLs, NaN or ties, and a few have extreme numbers."""
    rng = random.Random(seed)

    def group():
        size = rng.choice([1, 1, 2, 2, 3, 4, 5, 7, 8, 9, 17, 30, 130, 300])
        is_extreme = is_odd and rng.random() < 0.06

        def column(usual, extremes=(), missing=(None,), gaps=0.3):
            share = rng.choice([0.15, 0.15, 0.5, 1]) if rng.random() < gaps else 0
            pool = [usual() for _ in range(rng.choice([3, size, 4 * size, 4 * size]))]
            pool += extremes if is_extreme else ()
            return [rng.choice(missing if rng.random() < share else pool) for _ in range(size)]

        def floats():
            return column(
                lambda: rng.choice(
                    [rng.uniform(-2, 9) ** 3, rng.uniform(0, 9), rng.randint(0, 5) / 2]
                ),
                [inf, -inf, -0.0, 0.0, 1e308],
                (None, nan),
            )

        return {
            "x": floats(),
            "y": floats(),
            "n": column(lambda: rng.randint(-9, 99), [2**63 - 1, -(2**62), 2**53 + 1]),
            "k": column(lambda: rng.randint(-3, 999), [2**31 - 1, -(2**31), 70_000]),
            "s": column(lambda: "".join(rng.choices("abé\uffee😀", k=rng.randint(0, 3)))),
            "f": column(lambda: rng.random() < 0.6, gaps=0.05),
            "d": column(lambda: date(2024, 1, 1) + timedelta(rng.randint(0, 400)), gaps=0.05),
        }

    return [group() for _ in range(count)]


def _spark_type(described):
    return _parse_datatype_json_value(described)


def _batch_of(call, columns):
    names = call.facts.get("names") or [f"_{at}" for at in range(len(columns))]
    types = (to_arrow_type(_spark_type(kind)) for kind in call.arguments)
    return pa.record_batch(list(map(pa.array, columns, types)), names)


def in_arrow(call, columns):
    """For an Arrow UDF, whose result the worker casts safely."""
    try:
        found = pa.array([call.functions[0](*_batch_of(call, columns).columns)])
        return found.cast(to_arrow_type(_spark_type(call.result)))[0].as_py()
    except Exception:
        return twins.RAISED


def series_of(call, columns):
    batch = _batch_of(call, columns)
    if SPARK >= [4, 2]:
        from pyspark.sql.conversion import ArrowBatchTransformer

        return ArrowBatchTransformer.to_pandas(batch, timezone="UTC")
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, batch.schema) as writer:
        writer.write_batch(batch)
    return next(iter(_serializer(call).load_stream(pa.BufferReader(stream.getvalue()))))


def _serializer(call):
    from pyspark.sql.pandas.serializers import ArrowStreamPandasUDFSerializer

    is_safe = call.facts["settings"][SAFELY] == "true"
    more = {"arrow_cast": True} if SPARK == [4, 1] else {}
    return ArrowStreamPandasUDFSerializer("UTC", is_safe, True, **more)


def _stored(call, found):
    """A Series or a DataFrame, as a list."""
    result = _spark_type(call.result)
    if SPARK >= [4, 2]:
        from pyspark.sql.conversion import PandasToArrowConversion

        batch = PandasToArrowConversion.convert(
            [found],
            StructType([StructField("_0", result)]),
            timezone="UTC",
            safecheck=call.facts["settings"][SAFELY] == "true",
            assign_cols_by_name=True,
        )
    else:
        batch = _serializer(call)._create_batch([(found, to_arrow_type(result))])
    return [tuple(x.values()) if isinstance(x, dict) else x for x in batch[0].to_pylist()]


def in_python(call, columns, frames=None):
    """The group's answer, or a list with that of each (start, stop) of a window's partition."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            (function,), series = call.functions, series_of(call, columns)
            if frames:
                found = [function(*(s.iloc[a:b] for s in series)) for a, b in frames]
                return _stored(call, pd.Series(found))
            if call.facts["evalType"] != groups.GROUPED_MAP:
                return _stored(call, pd.Series([function(*series)]))[0]
            key = tuple(series[at].iloc[0] for at in call.facts["keys"])
            given = (key, pd.concat(series, axis=1))[-function.__code__.co_argcount :]
            (row,) = _stored(call, function(*given))
            return row
    except Exception:
        return twins.RAISED


def _in_days(value):
    if isinstance(value, list | tuple):
        return type(value)(map(_in_days, value))
    return (value - date(1970, 1, 1)).days if isinstance(value, date) else value


def in_twins(program, rows, device=None):
    """The Java twin's answers, with which the CUDA twin's must agree if there is a device."""
    found = twins.in_java(program, _in_days(rows))
    for row, java, cuda in zip(rows, found, twins.Kernel(program, device)(rows) if device else ()):  # noqa: B905
        assert twins.agrees(java, cuda if isinstance(cuda, twins.HandedOver) else _in_days(cuda)), (
            row
        )
    return found


def share_handed_over(rows, found, expected, tolerance=0.0):
    """Of the groups for which Python has an answer, which the others must equal."""
    handed = 0
    for row, ours, theirs in zip(rows, found, expected, strict=True):
        if isinstance(ours, twins.HandedOver):
            handed += theirs is not twins.RAISED
            assert "bug" not in ours.cause
        else:
            wanted = theirs if theirs is twins.RAISED else _in_days(theirs)
            assert twins.agrees(ours, wanted, tolerance=tolerance), (ours, wanted, row)
    answered = sum(theirs is not twins.RAISED for theirs in expected)
    assert answered > len(rows) / 3
    return handed / answered
