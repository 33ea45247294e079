"""How Spark would pass values to a Python UDF, which a compiled one must reproduce."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from twinudf.compiler.refusal import NotCompiledError

_LEGACY_PANDAS = "spark.sql.legacy.execution.pythonUDF.pandas.conversion.enabled"
_BINARY_AS_BYTES = "spark.sql.execution.pyspark.binaryAsBytes"
_PROFILER = "spark.sql.pyspark.udf.profiler"


def check_is_reproduced(facts: Mapping[str, Any], types: list[Any]) -> None:
    """Raises NotCompiledError unless Spark pickles the values or passes them by Arrow alone."""
    settings, is_new = facts["settings"], facts["spark"] >= [4, 1]

    def is_on(setting: str, default: str = "false") -> bool:
        return bool(is_new and settings.get(setting, default).strip().lower() == "true")

    if facts["arrow"] and (not is_new or is_on(_LEGACY_PANDAS)):
        raise NotCompiledError("a UDF whose values pass through pandas", "Pass useArrow=False.")
    if settings.get(_PROFILER):
        raise NotCompiledError("a UDF that Spark is profiling", f"Unset {_PROFILER}.")
    if any(map(_holds_binary, types)) and not is_on(_BINARY_AS_BYTES, "true"):
        construct = "a binary argument that comes as a bytearray"
        raise NotCompiledError(construct, "Use Spark 4.1 or later.")


def _holds_binary(kind: Any) -> bool:
    if isinstance(kind, str):
        return kind == "binary"
    inner = [field["type"] for field in kind.get("fields", ())]
    inner += [kind.get(part, "") for part in ("elementType", "keyType", "valueType")]
    return any(map(_holds_binary, inner))
