"""Reads a UDF's function back from the pickle that the JVM keeps for Python workers."""

from __future__ import annotations

import io
import pickle
from typing import Any

from pyspark import Broadcast, SparkContext


def function_of(context: SparkContext, command: bytes, java_broadcasts: Any) -> Any:
    """With the values that it had captured when it was pickled."""
    broadcasts = {held.id(): held for held in java_broadcasts}

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if (module, name) == (Broadcast.__module__, "_from_id"):  # which only workers can use
                return lambda number: _on_the_driver(context, broadcasts[number])
            return super().find_class(module, name)

    found = Unpickler(io.BytesIO(command)).load()
    if isinstance(found, Broadcast):  # as PySpark sends a large pickle
        found = Unpickler(io.BytesIO(found.value)).load()
    return found[0]


def _on_the_driver(context: SparkContext, java_broadcast: Any) -> Broadcast[Any]:
    held = java_broadcast.value()
    broadcast: Broadcast[Any] = Broadcast(path=held.path())
    broadcast._sc, broadcast._python_broadcast = context, held
    return broadcast
