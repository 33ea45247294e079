"""A function with what it has captured now, as Spark keeps a UDF from its first use."""

from __future__ import annotations

import io
import pickle
from typing import Any

from pyspark import Broadcast, cloudpickle

_CloudPickler: Any = cloudpickle.CloudPickler


class Snapshot:
    """Pickled as Spark would send it, but a broadcast stays itself: only workers can load one."""

    def __init__(self, function: Any) -> None:
        file, broadcasts = io.BytesIO(), {}

        class Pickler(_CloudPickler):  # type: ignore[misc]
            def reducer_override(self, value: Any) -> Any:
                if not isinstance(value, Broadcast):
                    return super().reducer_override(value)
                broadcasts[id(value)] = value
                return _broadcast_of, (id(value),)

        Pickler(file).dump(function)
        self.data, self._broadcasts = file.getvalue(), broadcasts

    def function(self) -> Any:
        broadcasts = self._broadcasts

        class Unpickler(pickle.Unpickler):
            def find_class(self, module: str, name: str) -> Any:
                found = super().find_class(module, name)
                return broadcasts.__getitem__ if found is _broadcast_of else found

        return Unpickler(io.BytesIO(self.data)).load()


def _broadcast_of(key: int) -> Any:
    raise AssertionError("Snapshot.function stands in for this")
