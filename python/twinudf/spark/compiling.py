"""Compiles a UDF when Spark resolves a call of it, or leaves it to Python and says why."""

from __future__ import annotations

import hashlib
import json
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark import SparkContext
from pyspark.java_gateway import ensure_callback_server_started
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F

from twinudf.compiler import NotCompiledError, Program, compile_function, declared
from twinudf.compiler.backends.nvrtc import KernelCode
from twinudf.compiler.capture import modules
from twinudf.compiler.refusal import SET_ORDER, Site, site_of
from twinudf.deploy.machine import oldest_chip
from twinudf.errors import NotCompiledWarning, SetOrderWarning, SetupError
from twinudf.spark import jar, pickled
from twinudf.spark.conversion import Conversion, conversion, workers_zone
from twinudf.spark.registration import reach_jar
from twinudf.spark.state import is_connect, is_local, version_of

LEFT_TO_PYTHON: dict[str, tuple[str, str, str]] = {}
"""For `explain`: a name, a cause and a way round, by the JVM's identity of a function, or with no
JVM by name."""

_DISPATCHER = "twin_udf"


class Compilation:
    """One UDF, with what it had captured when it was first used, as Spark's own keeps it."""

    def __init__(self, function: Any, python: Any, strict: bool, sql_name: str = "") -> None:
        self._function, self._python = function, python
        self._verdicts = _Verdicts(sql_name or python.__name__, site_of(function), strict)
        self._builder: tuple[SparkContext, Any] | None = None

    def column(
        self, spark: SparkSession, columns: Sequence[Column | str], named: Mapping[str, Any]
    ) -> Column:
        if self._stays_python(spark, named):
            column: Column = self._python(*columns, **named)
            return column
        if not self._builder or self._builder[0] is not spark.sparkContext:
            self._builder = spark.sparkContext, self._new_builder(spark)
        handle, jvm = self._builder[1].handle(spark._jsparkSession), _jvm(spark.sparkContext)
        if version_of(spark) < (4, 0):
            return F.call_function(_DISPATCHER, Column(jvm.Column(handle)), *columns)
        from pyspark.sql.internal import InternalFunction

        first = Column(jvm.org.apache.spark.sql.classic.ExpressionUtils.column(handle))
        return InternalFunction._invoke_internal_function_over_columns(_DISPATCHER, first, *columns)

    def register(self, spark: SparkSession) -> None:
        if self._stays_python(spark, {}):
            spark.udf.register(self._verdicts.name, self._python)
        else:
            self._new_builder(spark).register(spark._jsparkSession)

    def _stays_python(self, spark: SparkSession, named: Mapping[str, Any]) -> bool:
        if is_connect(spark):
            refusal = NotCompiledError("a UDF under Spark Connect", "Use a classic session.")
        elif named:
            refusal = NotCompiledError("a call with named columns", "Pass them by position.")
        elif not reach_jar(spark):
            refusal = NotCompiledError("a UDF without twinudf's jar", 'Register with route="jvm".')
        else:
            return False
        self._verdicts.leave_to_python(self._verdicts.name, refusal)
        return True

    def _new_builder(self, spark: SparkSession) -> Any:
        python = self._python
        options = python.returnType, self._verdicts.name, python.evalType, python.deterministic
        in_jvm = type(python._unwrapped)(self._function, *options)._judf
        ensure_callback_server_started(spark.sparkContext._gateway)
        builder = jar.new_instance(spark, "io.twinudf.catalyst.CompiledBuilder")
        return builder.of(
            in_jvm, _Callback(spark, self._verdicts, modules.snapshot(self._function))
        )


class _Verdicts:
    """Tells the user, once, what became of a UDF."""

    def __init__(self, name: str, site: Site, strict: bool) -> None:
        self.name, self.site, self._strict = name, site, strict
        self._warned: set[str] = set()

    def leave_to_python(self, key: str, refusal: NotCompiledError) -> None:
        site = refusal.site = refusal.site or self.site
        if self._strict:
            raise refusal
        LEFT_TO_PYTHON[key] = self.name, refusal.cause, refusal.way_round
        self.warn(f"runs as a Python UDF. {refusal}", site)

    def warn(self, verdict: str, site: Site, kind: type[Warning] = NotCompiledWarning) -> None:
        if verdict not in self._warned:
            warnings.warn_explicit(f"{self.name} {verdict}", kind, site.file, site.line)
            self._warned.add(verdict)


class _Callback:
    """What CompiledBuilder calls. It holds neither the function nor anything of the builder's,
    since py4j frees it late, and could not free a cycle through both heaps at all."""

    class Java:
        implements = ("java.util.function.BiFunction",)

    def __init__(self, spark: SparkSession, verdicts: _Verdicts, read: modules.Snapshot) -> None:
        self._spark, self._verdicts, self._read = spark, verdicts, read

    def apply(self, builder: Any, described: str) -> Any:
        """The JVM's Program, or Spark's own Python function. An exception would lose its text on
        the way, so it gives that."""
        types = json.loads(described)
        way = conversion(self._spark, builder.python().pythonEvalType(), types)
        key, notes = f"{described} {way}", builder.notes()
        try:
            if key not in notes:
                notes[key] = self._choose(builder, types, way)
        except (NotCompiledError, Warning) as error:
            return str(error)
        return notes[key]

    def _choose(self, builder: Any, types: list[Any], way: Conversion) -> Any:
        context, python = self._spark.sparkContext, builder.python()
        try:
            way.check()
            try:
                broadcasts = python.func().broadcastVars()
                function = pickled.function_of(context, builder.command(), broadcasts)
            except Exception as error:
                construct = f"a captured value that does not load on the driver ({error!r})"
                raise NotCompiledError(construct, "Capture plain data.") from error
            result, zone = json.loads(python.dataType().json()), partial(workers_zone, context)
            with modules.as_in(self._read):
                program = compile_function(
                    function, types, result, arrow=way.arrow, local_zone=zone
                )
            if program.set_loop:
                self._verdicts.warn(SET_ORDER, program.set_loop, SetOrderWarning)
            return self._load(builder, program, types)
        except NotCompiledError as refusal:
            identity = _jvm(context).System.identityHashCode(python.func())
            self._verdicts.leave_to_python(f"python:{identity}", refusal)
            return python

    def _load(self, builder: Any, program: Program, types: list[Any]) -> Any:
        """An equal program that is still in use is taken again, whatever function it came from."""
        context, python = self._spark.sparkContext, builder.python()
        kernel, no_kernel = KernelCode(b""), program.no_cuda or "this session has no RAPIDS plugin"
        if program.cuda and jar.has_plugin(self._spark):
            chip = oldest_chip() if is_local(self._spark) else None  # a cluster's may be any
            try:
                kernel, no_kernel = program.kernel(chip), ""
            except SetupError as error:
                no_kernel = str(error).partition(".")[0]
                self._verdicts.warn(f"runs on the CPU. {error}", self._verdicts.site)
        arguments = json.dumps(declared.struct_of((f"_{at}", t) for at, t in enumerate(types)))
        parts = program.java.encode(), program.constants, *kernel
        declaration = python.name(), arguments, python.dataType().json(), python.udfDeterministic()
        hashes = [hashlib.sha256(part).digest() for part in parts]
        digest = hashlib.sha256(
            repr((context.applicationId, declaration, no_kernel, hashes)).encode()
        ).hexdigest()
        if found := builder.inUse(digest):
            return found
        try:
            with tempfile.TemporaryDirectory(dir=context._temp_dir) as folder:
                files = [Path(folder, str(number)) for number in range(len(parts))]
                for file, part in zip(files, parts, strict=True):
                    file.write_bytes(part)
                return builder.program(
                    context._jsc, digest, arguments, no_kernel, [*map(str, files)]
                )
        except Py4JJavaError as error:
            cause = str(error.java_exception.getMessage()).partition("\n")[0][:200]
            construct = f"a function that the JVM refuses ({cause})"
            raise NotCompiledError(construct, "Split it.") from None


def _jvm(context: SparkContext) -> Any:
    return context._jvm
