"""Checks on your data that a function's twins agree, or that a UDF compiles to the same answers."""

from __future__ import annotations

import functools
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from twinudf.extras import require

require("twinudf.testing", "arrow")

import pyarrow as pa

from twinudf.catalogue import FUNCTIONS
from twinudf.compiler import NotCompiledError
from twinudf.compute.constants import as_constant
from twinudf.interop.containers import to_chunks
from twinudf.interop.libraries import library_of
from twinudf.interop.tables import column_names
from twinudf.pairs import Pair

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession
    from pyspark.sql.types import DataType, StructType

    from twinudf.compiler import NotCompiledError
    from twinudf.compiler.program import Program

_PICKLED_UDF, _ARROW_UDF = 100, 101  # of PythonEvalType
_OF_COLUMNS = 200, 204, 250, 251


def assert_compiles(
    function: Callable[..., Any],
    rows: Iterable[Any],
    schema: StructType | str,
    returnType: DataType | str | None = None,
    *,
    spark: SparkSession | None = None,
    min_compiled_rows: int = 1,
    rtol: float = 1e-12,
    show: int = 10,
) -> None:
    """Runs the rows through the compiled UDF and through PySpark's own, and compares the results.

    `function` is a plain function, a PySpark UDF or a `twinudf.udf`, and `returnType` replaces the
    type that it declares. It may also be a `pandas_udf` or an `arrow_udf` of columns, with no
    `returnType`. `rows` and `schema` are as for `createDataFrame`, with one column for
    each argument; a row of one column may be a bare value. `spark` defaults to the active session,
    or else to a new one.

    It raises AssertionError with all the obstacles if the function does not compile, with the first
    `show` rows that differ, or if compiled code finishes fewer than `min_compiled_rows` rows and
    hands the rest to Python. Floats may differ by `rtol`, since Java's and CUDA's math functions
    round otherwise than C's. NaN equals NaN, and a row that fails on both sides agrees. The
    results are not compared if the function reads the clock or draws random numbers.
    """
    __tracebackhide__ = True  # for pytest
    comparison = _Comparison(function, list(rows), schema, returnType, spark)
    with comparison.switched_on():
        _compare(comparison, min_compiled_rows, rtol, show)


def _compare(comparison: _Comparison, min_compiled_rows: int, rtol: float, show: int) -> None:
    __tracebackhide__ = True
    name, count = comparison.name, len(comparison.rows)
    if obstacles := comparison.refusals():
        raise AssertionError(_listed(f"{name} does not compile:", obstacles))
    varies = comparison.varies()
    python = comparison.in_python()
    compiled = comparison.compiled(python)

    def agrees(expected: Any, found: Any) -> bool:
        if varies:
            return True
        if isinstance(expected, _Failed) or isinstance(found, _Failed):
            return type(expected) is type(found)
        return _same(expected, found, rtol, 0.0)

    if differing := [row for row in range(count) if not agrees(python[row], compiled[row])]:
        lines = [
            f"row {row}: {comparison.rows[row]!r:.120} gives {python[row]!r:.120} in Python"
            f" and {compiled[row]!r:.120} compiled"
            for row in differing[:show]
        ]
        heading = f"{name} differs from Python in {len(differing)} of {count} rows:"
        raise AssertionError(_listed(heading, lines))
    if comparison.finished < min_compiled_rows:
        heading = (
            f"Compiled code finished {comparison.finished} of {name}'s {count} rows, and"
            f" min_compiled_rows is {min_compiled_rows}. Python got the others:"
        )
        raise AssertionError(_listed(heading, comparison.causes()))


@dataclass(frozen=True, repr=False)
class _Failed:
    error: Exception

    def __repr__(self) -> str:
        raised = re.findall(r"^\s*([\w.]+(?:Error|Exception)\b.*)", str(self.error), re.MULTILINE)
        return f"an error ({raised[-1] if raised else type(self.error).__name__})"


class _Comparison:
    """One function as both kinds of UDF. It imports PySpark, which this module must not need."""

    def __init__(
        self, udf: Any, rows: list[Any], schema: Any, returned: Any, spark: SparkSession | None
    ) -> None:
        from pyspark.sql import SparkSession, functions

        from twinudf.spark.session import session
        from twinudf.spark.udf import CompiledUdf

        kind = getattr(udf, "evalType", None)
        if not callable(udf) or kind not in (None, _PICKLED_UDF, _ARROW_UDF, *_OF_COLUMNS):
            got = "a function of groups or frames" if kind else type(udf).__name__
            fix = " Test that with `twinudf submit --strict --verify`." * bool(kind)
            raise TypeError(
                f"assert_compiles takes a function or a UDF of columns, got {got}.{fix}"
            )
        if kind in _OF_COLUMNS and returned:
            raise TypeError("assert_compiles: a pandas or Arrow UDF keeps its own returnType.")
        if not rows:
            raise ValueError("assert_compiles: there are no rows, so it would check nothing.")
        self._spark = spark or SparkSession.getActiveSession() or session()
        self._function, self._schema = udf.func if kind else udf, schema
        self.name, self.rows = getattr(udf, "__name__", "the function"), rows
        if len(self._spark.createDataFrame([], schema).columns) == 1:
            self.rows = [row if _is_a_row(row) else (row,) for row in rows]
        returned = returned or (udf.returnType if kind else None)
        arrow = kind and kind == _ARROW_UDF
        self._kind = kind
        self._ours: Any = functools.partial(udf)
        self._theirs: Any = udf
        if kind not in _OF_COLUMNS:
            self._ours = CompiledUdf(self._function, returned, arrow, strict=True)
            self._theirs = functions.udf(self._function, self._ours.returnType, useArrow=arrow)
        self.finished = 0
        """The rows that compiled code has finished."""
        self._handed_over: Counter[str] = Counter()

    def switched_on(self) -> ExitStack:
        """Only the session's switch compiles a function of batches."""
        from twinudf.spark.accelerating import accelerate
        from twinudf.spark.plans import setting

        with ExitStack() as settings:
            if self._kind in _OF_COLUMNS:
                for key, value in (("compile", "true"), ("minInputBytes", "0")):
                    settings.enter_context(setting(self._frame([]), f"spark.twinudf.{key}", value))
                accelerate(self._spark)
            return settings.pop_all()

    def refusals(self) -> Sequence[object]:
        """Empty if it compiles."""
        from pyspark.errors import AnalysisException

        from twinudf.spark.explain import explain

        try:
            placements = explain(self._query(self._ours, [0]), show=False)
        except (AnalysisException, NotCompiledError) as error:
            if "cannot compile" not in str(error):
                raise
            lines = [line.strip() for line in str(error).splitlines() if "cannot compile" in line]
            return [*lines, *(one for one in self._obstacles() if one.cause not in str(error))]
        return [placement for placement in placements if placement.route == "python"]

    def in_python(self) -> dict[int, Any]:
        from twinudf.spark.plans import setting

        with setting(self._frame([]), "spark.twinudf.compile", "false"):
            return self._results(self._theirs, range(len(self.rows)))

    def compiled(self, python: Mapping[int, Any]) -> dict[int, Any]:
        """A row that is due to fail gets a query of its own."""
        failing = [row for row, result in python.items() if isinstance(result, _Failed)]
        groups = [sorted(python.keys() - failing), *([row] for row in failing)]
        if failing:
            self._handed_over["the function raised an exception"] += len(failing)
        results = (self._results(self._ours, group) for group in groups if group)
        return {row: result for found in results for row, result in found.items()}

    def causes(self) -> list[object]:
        counts = [f"{rows} of them: {cause}." for cause, rows in self._handed_over.items()]
        return [*counts, *self._obstacles()]

    def varies(self) -> bool:
        """Whether two runs may differ."""
        try:
            return self._program().varies
        except NotCompiledError:  # only a real worker has what it needs
            return False

    def _obstacles(self) -> list[NotCompiledError]:
        try:
            return self._program().obstacles
        except NotCompiledError as refusal:
            return [refusal, *refusal.others]

    def _program(self) -> Program:
        from twinudf.compiler import compile_function
        from twinudf.compiler.capture.worker import Worker
        from twinudf.service.forms import series
        from twinudf.service.forms.call import Call
        from twinudf.spark.state import version_of

        given = [json.loads(field.dataType.json()) for field in self._frame([]).schema]
        result, chain = json.loads(self._theirs.returnType.json()), [self._function]
        if self._kind not in _OF_COLUMNS:
            return compile_function(chain, given, result, arrow=self._ours.evalType == _ARROW_UDF)
        settings = {key: self._spark.conf.get(key) for key in ["spark.sql.session.timeZone"]}
        facts = {"evalType": self._kind, "spark": version_of(self._spark), "settings": settings}
        call = Call(chain, given, result, facts | {"keywords": []}, Worker(chain))
        return series.compile_call(call)

    def _frame(self, rows: Sequence[int]) -> DataFrame:
        return self._spark.createDataFrame([self.rows[row] for row in rows], self._schema)

    def _query(self, udf: Callable[..., Any], rows: Sequence[int]) -> DataFrame:
        frame = self._frame(rows).coalesce(1)
        frame = frame.toDF(*(f"_{place}" for place in range(len(frame.columns))))
        return frame.select(udf(*frame.columns))

    def _results(self, udf: Callable[..., Any], rows: Sequence[int]) -> dict[int, Any]:
        """A query that fails is halved, until the rows that fail are found."""
        query, is_ours = self._query(udf, rows), udf is self._ours
        before = _handed_over(query) if is_ours else Counter()
        try:
            found = [row[0] for row in query.collect()]
        except Exception as error:  # Python's, or the JVM's for a result that it cannot store
            if len(rows) == 1:
                return {rows[0]: _Failed(error)}
            half = len(rows) // 2
            return self._results(udf, rows[:half]) | self._results(udf, rows[half:])
        if is_ours:
            self._handed_over += (handed_over := _handed_over(query) - before)
            self.finished += len(rows) - handed_over.total()
        return dict(zip(rows, found, strict=True))


def _is_a_row(value: object) -> bool:
    """Of one column. A list or a dict is taken for that column's value."""
    return isinstance(value, tuple) and len(value) == 1


def _handed_over(query: DataFrame) -> Counter[str]:
    """In all queries so far."""
    from twinudf.spark.explain import explain

    placements = explain(query, show=False)
    return sum((Counter(placement.handed_over) for placement in placements), Counter())


def _listed(heading: str, lines: Iterable[object]) -> str:
    return "\n  ".join([heading, *map(str, lines)])


def assert_twins_agree(
    function: Pair | Callable[..., Any],
    data: Any,
    *,
    rtol: float = 1e-6,
    atol: float = 0.0,
    show: int = 10,
) -> None:
    """Runs both twins, and raises AssertionError with the first `show` rows that differ.

    `function` is a pair or a function of twinudf.compute. `data` holds its arguments in order: a
    table, a small Spark DataFrame, a dict or tuple of columns, or one column. Floats may differ by
    `atol + rtol * abs(cpu)`; NaN equals NaN, and NULL only NULL. With no GPU it raises SetupError.
    """
    compute = function.compute if isinstance(function, Pair) else function
    entry = None if isinstance(function, Pair) else FUNCTIONS.get(getattr(function, "__name__", ""))
    arguments = [
        (entry and place < len(entry.parameters) and as_constant(column, entry.takes(place)))
        or to_chunks(column, "assert_twins_agree: data")
        for place, column in enumerate(_columns(data))
    ]
    columns = [argument for argument in arguments if isinstance(argument, pa.ChunkedArray)]
    if not columns or not len(columns[0]):
        raise ValueError("assert_twins_agree: data has no rows, so it would check nothing.")
    gpu, cpu = (compute(*arguments, device=device).to_pylist() for device in ("gpu", "cpu"))
    same = functools.partial(_same, rtol=rtol, atol=atol)
    if rows := [row for row, agrees in enumerate(map(same, cpu, gpu)) if not agrees]:
        lines = [
            f"  row {row}: ({', '.join(f'{_shown(column[row]):.60}' for column in columns)}) "
            f"gives {cpu[row]!r:.60} on the CPU and {gpu[row]!r:.60} on the GPU"
            for row in rows[:show]
        ]
        name = getattr(function, "__name__", "the function")
        raise AssertionError(
            "\n".join([f"The twins of {name} differ in {len(rows)} of {len(cpu)} rows:", *lines])
        )


def _columns(data: Any) -> list[Any]:
    if library_of(data) == "pyspark":
        data = data.toArrow() if hasattr(data, "toArrow") else data.toPandas()
    if isinstance(data, tuple):
        return list(data)
    if isinstance(data, pa.Table | pa.RecordBatch):  # whose names may repeat
        return list(data.columns)
    names = column_names(data)
    return [data] if names is None else [data[name] for name in names]


def _same(cpu: Any, gpu: Any, rtol: float, atol: float) -> bool:
    if isinstance(cpu, dict) and isinstance(gpu, dict):
        cpu, gpu = list(cpu.items()), list(gpu.items())
    if isinstance(cpu, list | tuple) and isinstance(gpu, list | tuple):
        pairs = zip(cpu, gpu, strict=False)
        return len(cpu) == len(gpu) and all(_same(a, b, rtol, atol) for a, b in pairs)
    if isinstance(cpu, float) and isinstance(gpu, float):
        if not (math.isfinite(cpu) and math.isfinite(gpu)):
            return repr(cpu) == repr(gpu)
        return abs(cpu - gpu) <= atol + rtol * abs(cpu)
    return bool(cpu == gpu)


def _shown(value: pa.Scalar) -> str:
    try:
        return repr(value.as_py())
    except UnicodeDecodeError:
        return repr(value.as_buffer().to_pybytes())
