"""Compiles a UDF when Spark resolves a call of it, or leaves it to Python and says why."""

from __future__ import annotations

import io
import json
import pickle
import threading
import uuid
import warnings
from collections.abc import Mapping, Sequence
from typing import Any
from weakref import WeakSet

from py4j.protocol import Py4JJavaError
from pyspark import Broadcast, cloudpickle
from pyspark.java_gateway import ensure_callback_server_started
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F

from twinudf.compiler import NotCompiledError, Program, compile_function, declared
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.refusal import site_of
from twinudf.errors import NotCompiledWarning, SetupError
from twinudf.spark import jar
from twinudf.spark.registration import ensure_registered
from twinudf.spark.state import is_connect, version_of

LEFT_TO_PYTHON: dict[str, tuple[str, NotCompiledError]] = {}
"""For `explain`: names and reasons, by the JVM's identity of a function, or with no JVM by name."""

_PICKLED, _ARROW = 100, 101  # PythonEvalType
_MOST_ARGUMENTS = 22  # Scala's
_LEGACY_PANDAS = "spark.sql.legacy.execution.pythonUDF.pandas.conversion.enabled"
_PICKLES_VECTORS = "spark.sql.execution.pythonUDF.arrow.legacy.fallbackOnUDT"
_BINARY_AS_BYTES = "spark.sql.execution.pyspark.binaryAsBytes"

_compiling = threading.RLock()


class Compilation:
    """One UDF, with what it had captured when it was first used, as Spark's own keeps it."""

    def __init__(self, function: Any, python: Any, strict: bool, sql_name: str = "") -> None:
        self._function, self._python, self._strict = function, python, strict
        self._name = sql_name or python.__name__
        self._sql_name = sql_name or f"twin_udf_{uuid.uuid4().hex}"
        self._pickled: tuple[bytes, list[Any]] | None = None
        self._sessions: WeakSet[SparkSession] = WeakSet()
        self._warned: set[str] = set()

    def column(
        self, spark: SparkSession, columns: Sequence[Column | str], named: Mapping[str, Any]
    ) -> Column:
        if refusal := self._unreachable(spark, named):
            self._leave_to_python(self._name, refusal)
            column: Column = self._python(*columns, **named)
            return column
        if spark not in self._sessions:
            self._install(spark)
        return F.call_function(self._sql_name, *columns)

    def register(self, spark: SparkSession) -> None:
        if refusal := self._unreachable(spark, {}):
            self._leave_to_python(self._name, refusal)
            spark.udf.register(self._sql_name, self._python)
        else:
            self._install(spark)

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

    def _install(self, spark: SparkSession) -> None:
        if not self._pickled:
            self._pickled = _pickled(self._function)
        ensure_callback_server_started(spark.sparkContext._gateway)
        builder = jar.new_instance(spark, "io.twinudf.catalyst.CompiledBuilder")
        builder.register(spark._jsparkSession, self._sql_name, _Callback(self, spark, builder))
        self._sessions.add(spark)

    def _leave_to_python(self, key: str, refusal: NotCompiledError) -> None:
        site = refusal.site = refusal.site or site_of(self._function)
        if self._strict:
            raise refusal
        LEFT_TO_PYTHON[key] = self._name, refusal
        self._warn(f"{self._name} runs as a Python UDF. {refusal}", site.file, site.line)

    def _warn(self, message: str, file: str, line: int) -> None:
        if message not in self._warned:
            self._warned.add(message)
            warnings.warn_explicit(message, NotCompiledWarning, file, line)

    def choose(
        self, spark: SparkSession, builder: Any, types: list[Any], arrow: bool | None
    ) -> Any:
        """The JVM's Program, or Spark's own Python function."""
        assert self._pickled
        function = _unpickled(*self._pickled)
        result = self._python.returnType
        try:
            _check_call(spark, types, self._python.evalType, arrow)
            program = compile_function(function, types, result.jsonValue(), arrow=bool(arrow))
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
                no_kernel = "NVRTC is missing on the driver"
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
            raise NotCompiledError(
                f"a function that the JVM refuses ({cause})", "Split it."
            ) from None

    def mode(self, spark: SparkSession, types: list[Any]) -> bool | None:
        """Whether Spark would convert values by Arrow or by pickle. None for any other way."""
        if self._python.evalType != _ARROW:
            return False if self._python.evalType == _PICKLED else None
        if version_of(spark) < (4, 1) or _is_on(spark, _LEGACY_PANDAS):
            return None
        return not ('"udt"' in json.dumps(types) and _is_on(spark, _PICKLES_VECTORS))


class _Callback:
    """What CompiledBuilder calls. An exception would lose its text on the way, so it gives that."""

    class Java:
        implements = ("java.util.function.Function",)

    def __init__(self, compilation: Compilation, spark: SparkSession, builder: Any) -> None:
        self._compilation, self._spark, self._builder = compilation, spark, builder
        self._chosen: dict[object, Any] = {}

    def apply(self, described: str) -> Any:
        try:
            types = json.loads(described)
            arrow = self._compilation.mode(self._spark, types)
            key = described, arrow, '"binary"' in described and _has_bytes(self._spark)
            with _compiling:
                if key not in self._chosen:
                    chosen = self._compilation.choose(self._spark, self._builder, types, arrow)
                    self._chosen[key] = chosen
            return self._chosen[key]
        except (NotCompiledError, Warning) as error:
            return str(error)


def _is_on(spark: SparkSession, setting: str) -> bool:
    return str(spark.conf.get(setting, "false")).lower() == "true"


def _has_bytes(spark: SparkSession) -> bool:
    return version_of(spark) >= (4, 1) and str(spark.conf.get(_BINARY_AS_BYTES)).lower() == "true"


def _check_call(spark: SparkSession, types: list[Any], kind: int, arrow: bool | None) -> None:
    if kind not in (_PICKLED, _ARROW):
        raise NotCompiledError("a UDF of whole series", "Write it for one row.")
    if arrow is None:
        raise NotCompiledError("a UDF whose values pass through pandas", "Pass useArrow=False.")
    if None in types or len(types) > _MOST_ARGUMENTS:
        raise NotCompiledError("named arguments, or more than 22", "Pass one struct.")
    nodes = (node for described in types for node in ColumnType.of(described).nodes())
    if any(node.name == "binary" for node in nodes) and not _has_bytes(spark):
        raise NotCompiledError(
            "a binary argument that comes as a bytearray", "Use Spark 4.1 or later."
        )


def _pickled(function: Any) -> tuple[bytes, list[Any]]:
    """As Spark would send it, but a broadcast stays itself: only a worker can unpickle one."""
    file, broadcasts = io.BytesIO(), []

    base: Any = cloudpickle.CloudPickler

    class Pickler(base):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if not isinstance(value, Broadcast):
                return super().reducer_override(value)
            broadcasts.append(value)
            return _broadcast_at, (len(broadcasts) - 1,)

    Pickler(file).dump(function)
    return file.getvalue(), broadcasts


def _broadcast_at(place: int) -> Any:
    raise AssertionError("_unpickled stands in for this")


def _unpickled(data: bytes, broadcasts: list[Any]) -> Any:
    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            found = super().find_class(module, name)
            return broadcasts.__getitem__ if found is _broadcast_at else found

    return Unpickler(io.BytesIO(data)).load()
