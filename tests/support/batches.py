"""Runs a function of batches as a worker does, with PySpark's own conversions and no Spark."""

import ast
import json
import math
import warnings
from dataclasses import dataclass, field
from datetime import date, datetime, timezone
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyspark
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_type

from support import twins
from support.programs import defined
from twinudf.compiler import declared_types
from twinudf.service.forms import frames, series
from twinudf.service.forms.call import Call

SPARK = [int(part) for part in pyspark.__version__.split(".")[:2]]
PANDAS = int(pd.__version__.partition(".")[0])
ZONE = "America/New_York"
PRELUDE = """
import json, math, re
from datetime import date, datetime, timedelta
from decimal import Decimal
import numpy as np, pandas as pd, pyarrow as pa, pyarrow.compute as pc
"""
_TIMES = [datetime(2024, 2, 29, 23, 30), datetime(1999, 12, 31, 4, 5, 6, 7), datetime(2023, 7, 1)]
_TIMES += [datetime(2023, 11, 5, 5, 30), None, datetime(2021, 1, 1, 3), datetime(2030, 3, 31, 12)]
COLUMNS = {
    "n": ("bigint", [0, 7, -3, None, 250, None, 18, 2, -1, None, 0, 40000]),
    "m": ("bigint", [-2, 2, 0, None, None, 5, 4, 2, 3, None, 0, -7]),
    "i": ("int", [3, 0, -8, None, 12, 100, None, 1, 65, None, 2, 9]),
    "h": ("smallint", [1, 5, -2, None, 0, None, 7, 3, 2, 9, 4, 6]),
    "x": (
        "double",
        [2.5, -0.0, 1e300, None, math.nan, -7.125, 3.0, math.inf, 0.1, 1.005, 0.0, 9.0],
    ),
    "y": ("double", [0.5, 4.0, -2.0, None, 1.0, None, 0.0, 2.0, -math.inf, 3.0, 0.0, 1e-3]),
    "r": ("float", [0.1, 2.5, -3.3, None, 1e30, 0.0, 7.7, math.nan, 9.0, 0.7, 1e-40, 16.0]),
    "f": ("boolean", [True, False, True, None, False, None, True, True, False, None, True, False]),
    "s": (
        "string",
        ["a b", " Ab@c.de ", "", None, "12", None, "É ж", "ßΣ ٣", "a\n", "a", "x-1 y", "-7"],
    ),
    "t": ("string", ["a", "b", "", None, None, "3.5", "zz", "a", "日本", "a", "B", "1"]),
    "d": ("date", [date(2024, 2, 29), date(1970, 1, 1), date(2001, 9, 30), None] * 3),
    "w": ("timestamp", [*_TIMES[:3], None, *_TIMES, datetime(1950, 1, 1)]),
    "v": ("timestamp_ntz", [*_TIMES[2::-1], None, *_TIMES[::-1], datetime(1950, 1, 1)]),
    "c": ("decimal(9,2)", [Decimal("1.25"), Decimal("0.00"), Decimal("-30.10"), None] * 3),
    "xs": ("array<double>", [[1.0, 2.5], [], [None, 4.0], None] * 3),
    "ns": ("array<bigint>", [[1, 2], [], [None, 4], None] * 3),
    "ws": ("array<string>", [["a", "b"], [], ["c"], None, ["a", None], [""]] * 2),
    "p": ("struct<a:bigint,b:double>", [(1, 2.0), (None, 1.5), (4, None), None] * 3),
    "q": ("struct<a:int,b:string>", [(1, "x"), (None, "y"), (4, None), None] * 3),
}
"""The fourth row is NULL in all of them."""


@dataclass
class Case:
    function: object
    names: list
    result: str
    kind: int = series.PANDAS
    keys: list = field(default_factory=list)

    @staticmethod
    def of(source, result, kind=series.PANDAS, names=None, keys=()):
        """`source` is an expression over COLUMNS, or defines `udf`. Its parameters name them."""
        if "def udf" not in source:
            used = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
            source = f"def udf({', '.join(sorted(used & COLUMNS.keys()))}):\n    return {source}"
        function = defined(PRELUDE + source, "udf")
        code = function.__code__
        names = names.split() if names else code.co_varnames[: code.co_argcount]
        return Case(function, [*names], result, kind, [*keys])

    @property
    def rows(self):
        return [*zip(*(COLUMNS[name][1] for name in self.names), strict=True)]

    def compiled(self, **facts):
        settings = {"spark.sql.session.timeZone": ZONE}
        known = {"evalType": self.kind, "spark": SPARK, "settings": settings, "keywords": []}
        known |= {"names": self.names, "keys": self.keys}
        given = [declared_types.of_ddl(COLUMNS[name][0]) for name in self.names]
        chain = self.function if isinstance(self.function, list) else [self.function]
        worker = twins.this_process(chain[0])
        call = Call(chain, given, declared_types.of_ddl(self.result), known | facts, worker)
        return (series if self.kind in series.EVAL_TYPES else frames).compile_call(call)

    def in_python(self, rows, signed=False):
        """For one batch. A function of frames gives fewer results if it drops rows."""
        columns = [*zip(*rows, strict=True)] or [()] * len(self.names)
        arrays = [*map(pa.array, columns, (_in_arrow(COLUMNS[name][0]) for name in self.names))]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                found = self._run(arrays, _type_of(self.result)).to_pylist()
                return found if signed else _plain(found)
            except Exception as error:
                self.error = error
                return twins.RAISED

    def _run(self, arrays, result):
        is_arrow = self.kind in (series.ARROW, series.ARROW_ITERATOR)
        if self.kind == frames.MAP:
            arrays = [pa.StructArray.from_arrays(arrays, self.names)]
        given = arrays if is_arrow else _to_pandas(arrays, self.kind != frames.GROUPED_MAP)
        is_iterator = self.kind in (series.PANDAS_ITERATOR, series.ARROW_ITERATOR, frames.MAP)
        if is_iterator:
            given = [iter([given[0] if len(given) == 1 else tuple(given)])]
        elif self.kind == frames.GROUPED_MAP:
            frame = pd.concat(given, axis=1, keys=self.names)
            given = [tuple(given[at].iloc[0] for at in self.keys), frame] if self.keys else [frame]
        for function in self.function if isinstance(self.function, list) else [self.function]:
            given = [function(*given)]
        (found,) = given[0] if is_iterator else given
        return found.cast(to_arrow_type(result)) if is_arrow else _from_pandas(found, result)


def _type_of(ddl):
    return T._parse_datatype_json_string(json.dumps(declared_types.of_ddl(ddl)))


def _in_arrow(ddl):
    return pa.timestamp("us", ZONE) if ddl == "timestamp" else to_arrow_type(_type_of(ddl))


def _serializer(df_for_struct):
    from pyspark.sql.pandas.serializers import ArrowStreamPandasUDFSerializer

    more = {"arrow_cast": True} if SPARK == [4, 1] else {}
    return ArrowStreamPandasUDFSerializer(ZONE, False, True, df_for_struct, **more)


def _to_pandas(arrays, df_for_struct):
    if SPARK < [4, 2]:
        places = [range(len(arrays))] if SPARK == [4, 1] else []
        return [*map(_serializer(df_for_struct).arrow_to_pandas, arrays, *places)]
    from pyspark.sql.conversion import ArrowBatchTransformer

    batch = pa.RecordBatch.from_arrays(arrays, [f"_{at}" for at in range(len(arrays))])
    return ArrowBatchTransformer.to_pandas(batch, timezone=ZONE, df_for_struct=df_for_struct)


def _from_pandas(found, result):
    if SPARK < [4, 2]:
        return _serializer(True)._create_batch((found, to_arrow_type(result))).column(0)
    from pyspark.sql.conversion import PandasToArrowConversion

    schema = T.StructType([T.StructField("_0", result)])
    options = {"timezone": ZONE, "arrow_cast": True, "assign_cols_by_name": True}
    return PandasToArrowConversion.convert([found], schema, **options).column(0)


def _plain(value):
    """Times are naive and in UTC, and a zero has no sign."""
    if isinstance(value, dict | list | tuple):
        return [*map(_plain, value.values() if isinstance(value, dict) else value)]
    if isinstance(value, datetime):
        moment = value.astimezone(timezone.utc) if value.tzinfo else value
        return datetime.combine(moment.date(), moment.time())
    return value + 0.0 if isinstance(value, float) else value


def _agrees(found, expected):
    return twins.agrees(found, expected, tolerance=1e-12)  # as `log` and `pow` differ by machine


def _lacks_values(case):
    """Whether the last error was that of a column which is float64, since it has only NaN."""
    return any(text in repr(case.error) for text in (".str accessor", "ChunkedArray"))


def each_alone(case):
    """Each row's results in a batch of its own, and the rows that need others beside them.

    It asserts that other batches give the same.
    """
    rows, alone, needy = case.rows, [], []
    for at, row in enumerate(rows):
        alone.append(case.in_python([row]))
        needy += [at] if alone[at] is twins.RAISED and _lacks_values(case) else []
    good = [at for at, found in enumerate(alone) if found is not twins.RAISED]
    for at in sorted({*range(len(rows))} - {*good}) if good else ():
        found = case.in_python([rows[one] for one in (*good, at)])
        if found is not twins.RAISED:
            assert at in needy, f"{rows[at]} raises only by itself"
            alone[at] = found[sum(len(alone[one]) for one in good) :]
    whole = [at for at in good if None not in rows[at]]
    batches = [good[at : at + size] for size in (2, 5) for at in range(0, len(good), size)]
    for batch in [] if case.keys else filter(None, [*batches, good, whole]):
        found = case.in_python([rows[at] for at in batch])
        expected = [result for at in batch for result in alone[at]]
        assert _agrees(found, expected), f"{found} {expected} of {[rows[at] for at in batch]}"
    return alone, [at for at in needy if alone[at] is not twins.RAISED]


def assert_agrees(case, run):
    """`run` gives a twin's results. This returns how many rows that twin finished."""
    (alone, needy), results = each_alone(case), run(case.rows)
    handed_over = [at for at, found in enumerate(results) if isinstance(found, twins.HandedOver)]
    assert not {*needy} & {*handed_over}
    for at in sorted({*range(len(results))} - {*handed_over}):
        is_dropped = results[at] is None and case.kind not in series.EVAL_TYPES
        found = [] if is_dropped else [_plain(results[at])]
        assert _agrees(found, alone[at]), f"{case.rows[at]}: {found}, and in Python {alone[at]}"
    return len(results) - len(handed_over)


def arguments_of(program, rows, has_no_floats=False):
    return [(*row, has_no_floats) for row in rows] if program.by_batch else rows


def in_java(program, rows, has_no_floats=False):
    """Its harness takes and gives the numbers by which Spark stores dates and times."""
    rows = arguments_of(program, rows, has_no_floats)
    found = twins.in_java(program, [[*map(_stored, row)] for row in rows])
    return [_loaded(value, program.result) for value in found]


_EPOCH = datetime(1970, 1, 1)


def _stored(value):
    if isinstance(value, datetime):
        return (value - _EPOCH) // datetime.resolution
    return (value - _EPOCH.date()).days if isinstance(value, date) else value


def _loaded(value, column):
    if value is None or isinstance(value, twins.HandedOver):
        return value
    if column.name == "struct":
        return [*map(_loaded, value, column.children)]
    if column.name == "date":
        return _EPOCH.date() + value * date.resolution
    return _EPOCH + value * datetime.resolution if column.name.startswith("timestamp") else value
