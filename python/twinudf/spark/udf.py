"""`twinudf.udf`, which stands in for PySpark's."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, overload

from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, StringType

from twinudf.compiler import Program, compile_function, declared
from twinudf.spark.compiling import Compilation

Function = Callable[..., Any]
Declared = DataType | str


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
    What cannot be compiled runs as the Python UDF that it was, with a warning; with `strict` it is
    an error.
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
            declared.check_return_hint(func)
        self._return_type, self._arrow = StringType() if return_type is None else return_type, arrow
        self._made: Any = None
        self._compilation: Compilation | None = None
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
        self._made, self._compilation = self._python().asNondeterministic(), None
        return self

    def __call__(self, *columns: Column | str, **named: Column | str) -> Column:
        if not self._compilation:
            self._compilation = Compilation(self.func, self._python(), self.strict)
        return self._compilation.column(SparkSession.active(), columns, named)

    def register_as(self, spark: SparkSession, name: str) -> None:
        python = self._new_python()
        python = python if self.deterministic else python.asNondeterministic()
        Compilation(self.func, python, self.strict, name).register(spark)

    def compile(self, *types: Declared) -> Program:
        """For arguments of these types, or else of the hinted ones. It needs no session.

        The program's `java` and `cuda` are the twins' sources.
        """
        given = list(map(declared.of_type, types))
        if not types:
            hints, needed = declared.hints_of(self.func), declared.required_of(self.func)
            if missing := [name for name in needed if name not in hints]:
                raise TypeError(
                    f'{missing[0]} has no hint. Pass the types, as in compile("string").'
                )
            given = [hints[name] for name in needed]
        result = declared.of_type(self._return_type)
        return compile_function(self.func, given, result, arrow=self._arrow is not False)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker that gets it inside another UDF can use only its `func`."""
        return functools.partial(SimpleNamespace, func=self.func), ()
