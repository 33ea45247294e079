"""The thread that serves the JVM's requests to the compiler, for as long as a context runs."""

from __future__ import annotations

import logging
import threading
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from py4j.protocol import Py4JError
from pyspark import SparkContext
from pyspark.sql import SparkSession

from twinudf.compiler import NotCompiledError
from twinudf.deploy.machine import oldest_chip
from twinudf.spark import compiling, jar
from twinudf.spark.state import is_local, version_of

_compilers: WeakKeyDictionary[SparkContext, Any] = WeakKeyDictionary()
_starting = threading.Lock()


def compiler_of(spark: SparkSession) -> Any:
    """The JVM's side of it, with somebody to answer its requests."""
    context = spark.sparkContext
    with _starting:
        if context not in _compilers:
            compiler = _compilers[context] = jar.new_instance(spark, "io.twinudf.udf.Compiler")
            # A cluster's GPUs may be any.
            chip = oldest_chip() if jar.has_plugin(spark) and is_local(spark) else None
            given = compiler, context._jsc.sc(), version_of(spark), chip
            threading.Thread(target=serve, args=given, name="twinudf compiler", daemon=True).start()
        return _compilers[context]


def serve(compiler: Any, context: Any, version: tuple[int, ...], chip: int | None) -> None:
    with suppress(Py4JError):  # the JVM has gone
        while request := compiler.nextRequest(context):
            error = None
            try:
                compiling.answer(request, version, chip)
            except (NotCompiledError, Warning) as refusal:
                error = str(refusal)
            except BaseException:  # what has no answer stays Python
                logging.getLogger(__name__).exception("A fault of twinudf's. Please report it.")
            request.finish(error)
