"""Asks one of Spark's own Python workers what a UDF would see there."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from typing import Any

from pyspark import SparkContext, cloudpickle
from pyspark.sql.types import BinaryType

from twinudf.compiler.capture import probes
from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.capture.zones import LocalZone, packed_local_zone
from twinudf.compiler.refusal import NotCompiledError

cloudpickle.register_pickle_by_value(probes)  # so that a worker needs no twinudf

_zones: dict[object, LocalZone] = {}


class SparkWorker(Worker):
    def __init__(self, request: Any, question: Any, functions: Sequence[object]) -> None:
        self._request, self._question = request, question
        self._variables = dict(question.functions()[0].envVars())
        seed = self._variables.get("PYTHONHASHSEED", "0")  # if it is random, any order is Python's
        super().__init__(
            functions, int(seed) if seed.isdigit() else 0, int(request.settings()["java"])
        )

    def run(self, probe: Callable[..., Any], *arguments: object) -> Any:
        command = cloudpickle.dumps((lambda: pickle.dumps(probe(*arguments)), BinaryType()))
        found = self._request.inWorker(self._question, command)
        return found and pickle.loads(found)

    def run_on_functions(self, probe: Callable[..., Any], *arguments: object) -> Any:
        commands = [bytes(self._question.command(one)) for one in self._question.functions()]
        return self.run(lambda: probe([*map(probes.function_of, commands)], *arguments))

    def local_zone(self) -> LocalZone:
        """Python converts timestamps in its process's zone, and not in the session's."""
        context = SparkContext._active_spark_context
        key = context and context.applicationId, self._variables.get("TZ")
        if key not in _zones:
            if not (found := self.run(probes.local_zone)):
                raise NotCompiledError("times, since no Python worker starts", "See Spark's log.")
            _zones[key] = packed_local_zone(*found)
        return _zones[key]
