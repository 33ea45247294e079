"""How Spark would pass values to a Python UDF, which a compiled one must reproduce."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from twinudf.compiler import NotCompiledError

_PICKLED, _ARROW = "100", "101"  # PythonEvalType
_LEGACY_PANDAS = "spark.sql.legacy.execution.pythonUDF.pandas.conversion.enabled"
_BINARY_AS_BYTES = "spark.sql.execution.pyspark.binaryAsBytes"


def uses_arrow(settings: Mapping[str, str], version: tuple[int, ...], types: list[Any]) -> bool:
    """Or else it pickles them. Raises NotCompiledError for any other way."""

    def is_on(setting: str, default: str = "false") -> bool:
        return settings.get(setting, default).strip().lower() == "true" and version >= (4, 1)

    if (eval_type := settings["evalType"]) not in (_PICKLED, _ARROW):
        raise NotCompiledError("a UDF of whole series", "Write it for one row.")
    if eval_type == _ARROW and (version < (4, 1) or is_on(_LEGACY_PANDAS)):
        raise NotCompiledError("a UDF whose values pass through pandas", "Pass useArrow=False.")
    if None in types:
        raise NotCompiledError("a call with named columns", "Pass them by position.")
    if any(map(_holds_binary, types)) and not is_on(_BINARY_AS_BYTES, "true"):
        construct = "a binary argument that comes as a bytearray"
        raise NotCompiledError(construct, "Use Spark 4.1 or later.")
    return eval_type == _ARROW


def _holds_binary(kind: Any) -> bool:
    if isinstance(kind, str):
        return kind == "binary"
    inner = [field["type"] for field in kind.get("fields", ())]
    inner += [kind.get(part, "") for part in ("elementType", "keyType", "valueType")]
    return any(map(_holds_binary, inner))
