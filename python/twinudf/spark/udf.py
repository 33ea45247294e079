"""`twinudf.udf`, which stands in for PySpark's."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from types import SimpleNamespace
from typing import Any, overload

from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, StringType

from twinudf import compiler
from twinudf.compiler import declared_types
from twinudf.compiler.refusal import NotCompiledError, site_of
from twinudf.service.requests import warn
from twinudf.spark import jar
from twinudf.spark.accelerating import reach_compiler
from twinudf.spark.state import is_connect

Function = Callable[..., Any]
Declared = DataType | str

WITHOUT_A_JVM: dict[str, NotCompiledError] = {}
"""For `explain`: by name, the UDFs that were called where twinudf's jar cannot be reached."""


@overload
def udf(
    f: Function,
    returnType: Declared | None = None,
    *,
    useArrow: bool | None = None,
    strict: bool = False,
) -> CompiledUdf: ...
@overload
def udf(
    f: Declared | None = None,
    returnType: Declared | None = None,
    *,
    useArrow: bool | None = None,
    strict: bool = False,
) -> Callable[[Function], CompiledUdf]: ...
def udf(
    f: Function | Declared | None = None,
    returnType: Declared | None = None,
    *,
    useArrow: bool | None = None,
    strict: bool = False,
) -> CompiledUdf | Callable[[Function], CompiledUdf]:
    """Takes what `pyspark.sql.functions.udf` takes, and compiles the function to Java and CUDA.

    With no `returnType` the result is a string, and a return hint that says otherwise is an error.
    A row that the compiled code cannot finish runs in Python. If it can finish none, the function
    stays the Python UDF that it was, with a warning; with `strict` that is an error.
    """
    if f is None or isinstance(f, DataType | str):
        declared_type = returnType if f is None else f
        return lambda function: CompiledUdf(function, declared_type, useArrow, strict)
    return CompiledUdf(f, returnType, useArrow, strict)


class CompiledUdf:
    """Called on columns or their names, it gives a column. `func` is the plain function."""

    def __init__(
        self, func: Function, return_type: Declared | None, arrow: bool | None, strict: bool
    ) -> None:
        if not callable(func):
            raise TypeError(f"udf takes a function, got {type(func).__name__}.")
        functools.update_wrapper(self, func, updated=())
        self.func, self.strict = func, strict
        if return_type is None:
            declared_types.check_return_hint(func)
        self._return_type, self._arrow = StringType() if return_type is None else return_type, arrow
        self._made: Any = None
        self._context: object = None
        if not isinstance(return_type, str) or SparkSession.getActiveSession():
            self._python()  # PySpark settles its mode now, but needs a session to read DDL

    def _python(self) -> Any:
        self._made = self._made or self._new_python()
        return self._made

    def _new_python(self) -> Any:
        with warnings.catch_warnings():  # PySpark expects hints only on pandas UDFs
            warnings.filterwarnings("ignore", "Cannot infer the eval type")
            return F.udf(self.func, self._return_type, useArrow=self._arrow)

    @property
    def returnType(self) -> DataType:
        found: DataType = self._python().returnType
        return found

    @property
    def evalType(self) -> int:
        return int(self._python().evalType)

    @property
    def deterministic(self) -> bool:
        return bool(self._python().deterministic)

    def asNondeterministic(self) -> CompiledUdf:
        self._made = self._python().asNondeterministic()
        return self

    def __call__(self, *columns: Column | str, **named: Column | str) -> Column:
        spark, python = SparkSession.active(), self._python()
        is_reached = self._reaches_the_compiler(spark, python.__name__)
        if is_reached and not is_connect(spark):
            if self._context not in (None, spark.sparkContext):  # PySpark keeps that one's pickle
                python._unwrapped._judf_placeholder = None
            self._context = spark.sparkContext
            self._want(spark, python._unwrapped._judf)
        with self._marking(spark, is_reached):
            column: Column = python(*columns, **named)
        return column

    def register_as(self, spark: SparkSession, name: str) -> None:
        python = self._new_python()
        python = python if self.deterministic else python.asNondeterministic()
        is_reached = self._reaches_the_compiler(spark, name)
        if not is_reached or is_connect(spark):
            with self._marking(spark, is_reached):
                spark.udf.register(name, python)
            return
        options = python.returnType, name, python.evalType, python.deterministic
        in_jvm = type(python._unwrapped)(self.func, *options)._judf
        self._want(spark, in_jvm)
        spark._jsparkSession.udf().registerPython(name, in_jvm)

    def _want(self, spark: SparkSession, in_jvm: Any) -> None:
        jar.new_instance(spark, "io.twinudf.udf.Compiler").want(in_jvm, self.strict)

    def _marking(self, spark: SparkSession, is_reached: bool) -> AbstractContextManager[None]:
        if not (is_reached and is_connect(spark)):
            return nullcontext()
        from twinudf.spark import connect_udfs

        return connect_udfs.asked_for(strict=self.strict)

    def _reaches_the_compiler(self, spark: SparkSession, name: str) -> bool:
        if not (obstacle := reach_compiler(spark)):
            return True
        refusal = NotCompiledError(*obstacle, site := site_of(self.func))
        if self.strict:
            raise refusal
        WITHOUT_A_JVM[name] = refusal
        warn(name, f"runs as a Python UDF. {refusal}", site.file, site.line)
        return False

    def compile(self, *types: Declared) -> compiler.Program:
        """For arguments of these types, or else of the hinted ones. It needs no session.

        The program's `java` and `cuda` are the twins' sources.
        """
        given = list(map(declared_types.of_type, types))
        if not types:
            hints, needed = (
                declared_types.hints_of(self.func),
                declared_types.required_of(self.func),
            )
            if missing := [name for name in needed if name not in hints]:
                raise TypeError(
                    f'{missing[0]} has no hint. Pass the types, as in compile("string").'
                )
            given = [hints[name] for name in needed]
        result = declared_types.of_type(self._return_type)
        return compiler.compile_function(self.func, given, result, arrow=self._arrow is not False)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker that gets it inside another UDF can use only its `func`."""
        return functools.partial(SimpleNamespace, func=self.func), ()
