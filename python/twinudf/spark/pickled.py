"""Reads a UDF's function back from the pickle that the JVM keeps for Python workers."""

from __future__ import annotations

import importlib
import io
import pickle
import sys
from functools import reduce
from typing import Any

from pyspark import Broadcast, SparkContext
from pyspark.cloudpickle.cloudpickle import subimport

from twinudf.compiler.capture import probes


def function_of(command: bytes, java_broadcasts: Any) -> Any:
    """With the values that it had captured when it was pickled."""
    broadcasts = {held.id(): held for held in java_broadcasts}

    class Unpickler(pickle.Unpickler):
        """An import would wait for ever for a module whose own code is running the query."""

        def find_class(self, module: str, name: str) -> Any:
            if (module, name) == (Broadcast.__module__, "_from_id"):  # which only workers can use
                return lambda number: _on_the_driver(broadcasts[number])
            if (module, name) == (subimport.__module__, subimport.__name__):
                return lambda wanted: sys.modules.get(wanted) or importlib.import_module(wanted)
            if module in sys.modules:
                return reduce(getattr, name.split("."), sys.modules[module])
            return super().find_class(module, name)

    return probes.function_of(command, lambda data: Unpickler(io.BytesIO(data)).load())


def _on_the_driver(java_broadcast: Any) -> Broadcast[Any]:
    held = java_broadcast.value()
    broadcast: Broadcast[Any] = Broadcast(path=held.path())
    broadcast._sc, broadcast._python_broadcast = SparkContext._active_spark_context, held
    return broadcast
