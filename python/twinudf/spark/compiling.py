"""Compiles a UDF when Spark resolves a call of it, or leaves it to Python and says why."""

from __future__ import annotations

import hashlib
import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark import SparkContext
from pyspark.java_gateway import ensure_callback_server_started
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F

from twinudf.compiler import NotCompiledError, Program, compile_function, declared
from twinudf.compiler.refusal import SET_ORDER, site_of
from twinudf.errors import NotCompiledWarning, SetOrderWarning, SetupError
from twinudf.spark import jar
from twinudf.spark.conversion import Conversion, conversion, workers_zone
from twinudf.spark.registration import ensure_registered
from twinudf.spark.snapshot import Snapshot
from twinudf.spark.state import is_connect, version_of

LEFT_TO_PYTHON: dict[str, tuple[str, str, str]] = {}
"""For `explain`: a name, a cause and a way round, by the JVM's identity of a function, or with no
JVM by name."""

_callbacks: dict[SparkContext, dict[str, _Callback]] = {}


class Compilation:
    """One UDF, with what it had captured when it was first used, as Spark's own keeps it."""

    def __init__(self, function: Any, python: Any, strict: bool, sql_name: str = "") -> None:
        self._function, self._python, self._strict = function, python, strict
        self._name = sql_name or python.__name__
        self._warned: set[str] = set()

    def column(
        self, spark: SparkSession, columns: Sequence[Column | str], named: Mapping[str, Any]
    ) -> Column:
        if refusal := self._unreachable(spark, named):
            self._leave_to_python(self._name, refusal)
            column: Column = self._python(*columns, **named)
            return column
        name, callbacks = self._hidden_name, _callbacks.setdefault(spark.sparkContext, {})
        is_old = version_of(spark) < (4, 0)
        if name not in callbacks or is_old:
            callback = callbacks.get(name) or self._callback(spark)
            callback.builder.registerForAll(spark._jsparkSession, name, callback)
            callbacks[name] = callback
        if is_old:
            return F.call_function(name, *columns)
        from pyspark.sql.internal import InternalFunction

        return InternalFunction._invoke_internal_function_over_columns(name, *columns)

    def register(self, spark: SparkSession) -> None:
        if refusal := self._unreachable(spark, {}):
            self._leave_to_python(self._name, refusal)
            spark.udf.register(self._name, self._python)
        else:
            callback = self._callback(spark)
            callback.builder.register(spark._jsparkSession, self._name, callback)

    @cached_property
    def _snapshot(self) -> Snapshot:
        return Snapshot(self._function)

    @cached_property
    def _hidden_name(self) -> str:
        """The same for an equal UDF, so that one made in a loop is compiled and kept once."""
        python = self._python
        options = self._name, self._strict, python.evalType, python.deterministic, python.returnType
        return (
            "twin_udf_" + hashlib.sha256(repr(options).encode() + self._snapshot.data).hexdigest()
        )

    def _unreachable(
        self, spark: SparkSession, named: Mapping[str, Any]
    ) -> NotCompiledError | None:
        if is_connect(spark):
            return NotCompiledError("a UDF under Spark Connect", "Use a classic session.")
        if named:
            return NotCompiledError("a call with named columns", "Pass them by position.")
        if ensure_registered(spark).route != "jvm":
            return NotCompiledError("a UDF without twinudf's jar", 'Register with route="jvm".')
        return None

    def _callback(self, spark: SparkSession) -> _Callback:
        snapshot = self._snapshot
        chosen: dict[object, Any] = {}

        def choose(described: str) -> Any:
            types = json.loads(described)
            key = described, conversion(spark, self._python.evalType, types)
            if key not in chosen:
                chosen[key] = self._choose(spark, builder, snapshot, types, key[1])
            return chosen[key]

        ensure_callback_server_started(spark.sparkContext._gateway)
        builder = jar.new_instance(spark, "io.twinudf.catalyst.CompiledBuilder")
        return _Callback(builder, choose)

    def _leave_to_python(self, key: str, refusal: NotCompiledError) -> None:
        site = refusal.site = refusal.site or site_of(self._function)
        if self._strict:
            raise refusal
        LEFT_TO_PYTHON[key] = self._name, refusal.cause, refusal.way_round
        self._warn(f"{self._name} runs as a Python UDF. {refusal}", site.file, site.line)

    def _warn(
        self, message: str, file: str, line: int, kind: type[Warning] = NotCompiledWarning
    ) -> None:
        if message not in self._warned:
            warnings.warn_explicit(message, kind, file, line)
            self._warned.add(message)

    def _choose(
        self,
        spark: SparkSession,
        builder: Any,
        snapshot: Snapshot,
        types: list[Any],
        way: Conversion,
    ) -> Any:
        """The JVM's Program, or Spark's own Python function."""
        function, result = self._function, self._python.returnType
        try:
            try:
                function = snapshot.function()
            except Exception as error:
                construct = f"a captured value that does not load on the driver ({error!r})"
                raise NotCompiledError(construct, "Capture plain data.") from error
            way.check()
            zone = partial(workers_zone, spark.sparkContext)
            program = compile_function(
                function, types, result.jsonValue(), arrow=way.arrow, local_zone=zone
            )
            if site := program.set_loop:
                self._warn(f"{self._name} {SET_ORDER}", site.file, site.line, SetOrderWarning)
            return self._load(spark, builder, program, types)
        except NotCompiledError as refusal:
            python = type(self._python._unwrapped)(
                function, result, self._name, self._python.evalType, self._python.deterministic
            )._judf
            jvm: Any = spark._jvm
            self._leave_to_python(f"python:{jvm.System.identityHashCode(python.func())}", refusal)
            return python

    def _load(self, spark: SparkSession, builder: Any, program: Program, types: list[Any]) -> Any:
        ptx, no_kernel = b"", program.no_cuda or "this session has no RAPIDS plugin"
        if program.cuda and jar.has_plugin(spark):
            try:
                ptx, no_kernel = program.ptx(), ""
            except SetupError as error:
                no_kernel = str(error).partition(".")[0]
                self._warn(f"{self._name} runs on the CPU. {error}", *site_of(self._function)[:2])
        try:
            return builder.program(
                spark.sparkContext._jsc,
                self._name,
                json.dumps(declared.struct_of((f"_{at}", t) for at, t in enumerate(types))),
                self._python.returnType.json(),
                self._python.deterministic,
                *(program.java.encode(), program.constants, ptx, no_kernel.encode()),
            )
        except Py4JJavaError as error:
            cause = str(error.java_exception.getMessage()).partition("\n")[0][:200]
            construct = f"a function that the JVM refuses ({cause})"
            raise NotCompiledError(construct, "Split it.") from None


class _Callback:
    """What CompiledBuilder calls. An exception would lose its text on the way, so it gives that."""

    class Java:
        implements = ("java.util.function.Function",)

    def __init__(self, builder: Any, choose: Callable[[str], Any]) -> None:
        self.builder, self._choose = builder, choose

    def apply(self, described: str) -> Any:
        try:
            return self._choose(described)
        except (NotCompiledError, Warning) as error:
            return str(error)
