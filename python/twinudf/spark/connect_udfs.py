"""Has a Spark Connect client send a UDF's source with its pickle, since the server lacks its file.

PySpark has no hook for that, so this wraps the class that makes the message.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from weakref import WeakSet

from pyspark.sql import SparkSession
from pyspark.sql.connect.expressions import PythonUDF

from twinudf.compiler.capture.source_lookup import sources_of
from twinudf.service.connect_metadata import Mode, trailer

_OF_ONE_ROW = 100, 101  # PythonEvalType

_clients: WeakSet[Any] = WeakSet()
_mode: ContextVar[Mode | None] = ContextVar("mode", default=None)
_start, _to_plan = PythonUDF.__init__, PythonUDF.to_plan


def send_sources(spark: SparkSession) -> None:
    _clients.add(spark.client)


@contextmanager
def asked_for(*, strict: bool) -> Iterator[None]:
    """The UDFs that are called or registered meanwhile are those of `twinudf.udf`."""
    token = _mode.set("s" if strict else "e")
    try:
        yield
    finally:
        _mode.reset(token)


def _start_with_mode(self: Any, *arguments: Any, **named: Any) -> None:
    _start(self, *arguments, **named)
    self._twinudf_mode = _mode.get()


def _to_plan_with_sources(self: Any, session: Any) -> Any:
    message = _to_plan(self, session)
    mode = getattr(self, "_twinudf_mode", None)
    if (mode or session in _clients) and message.eval_type in _OF_ONE_ROW:
        message.command += trailer(sources_of(self._func), mode or "a")
    return message


PythonUDF.__init__ = _start_with_mode  # type: ignore[method-assign]
PythonUDF.to_plan = _to_plan_with_sources  # type: ignore[method-assign]
