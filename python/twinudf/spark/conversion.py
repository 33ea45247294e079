"""How Spark would pass values to a Python UDF, which a compiled one must reproduce."""

from __future__ import annotations

import json
from functools import cache
from typing import Any, NamedTuple

from pyspark import SparkContext
from pyspark.sql import SparkSession

from twinudf.compiler import NotCompiledError
from twinudf.compiler.zones import LocalZone, local_zone
from twinudf.spark.state import version_of

_PICKLED, _ARROW = 100, 101  # PythonEvalType
_MOST_ARGUMENTS = 22  # Scala's
_LEGACY_PANDAS = "spark.sql.legacy.execution.pythonUDF.pandas.conversion.enabled"
_PICKLES_VECTORS = "spark.sql.execution.pythonUDF.arrow.legacy.fallbackOnUDT"
_BINARY_AS_BYTES = "spark.sql.execution.pyspark.binaryAsBytes"


class Conversion(NamedTuple):
    arrow: bool = False
    obstacle: tuple[str, str] | None = None
    """A construct and a way round, if the call must stay Python."""

    def check(self) -> None:
        if self.obstacle:
            raise NotCompiledError(*self.obstacle)


def conversion(spark: SparkSession, eval_type: int, types: list[Any]) -> Conversion:
    def is_on(setting: str, default: str = "false") -> bool:
        """In the session that is resolving the call, which need not be `spark`."""
        # py4j would ask the JVM about each part of a dotted name.
        settings = getattr(spark._jvm, "org.apache.spark.sql.internal.SQLConf").get()
        is_true: bool = settings.getConfString(setting, default).lower() == "true"
        return is_true and version_of(spark) >= (4, 1)

    def blocked(construct: str, way_round: str) -> Conversion:
        return Conversion(obstacle=(construct, way_round))

    if eval_type not in (_PICKLED, _ARROW):
        return blocked("a UDF of whole series", "Write it for one row.")
    if eval_type == _ARROW and (version_of(spark) < (4, 1) or is_on(_LEGACY_PANDAS)):
        return blocked("a UDF whose values pass through pandas", "Pass useArrow=False.")
    if None in types or len(types) > _MOST_ARGUMENTS:
        return blocked("named arguments, or more than 22", "Pass one struct.")
    if any(map(_holds_binary, types)) and not is_on(_BINARY_AS_BYTES, "true"):
        return blocked("a binary argument that comes as a bytearray", "Use Spark 4.1 or later.")
    pickles_vectors = '"type": "udt"' in json.dumps(types) and is_on(_PICKLES_VECTORS)
    return Conversion(eval_type == _ARROW and not pickles_vectors)


@cache
def workers_zone(context: SparkContext) -> LocalZone:
    """Python converts timestamps in its process's zone, not the session's, so a worker is asked."""
    return local_zone(lambda probe: context.parallelize([0], 1).map(lambda _: probe()).collect()[0])


def _holds_binary(kind: Any) -> bool:
    if isinstance(kind, str):
        return kind == "binary"
    inner = [field["type"] for field in kind.get("fields", ())]
    inner += [kind.get(part, "") for part in ("elementType", "keyType", "valueType")]
    return any(map(_holds_binary, inner))
