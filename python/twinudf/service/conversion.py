"""How Spark would pass values to a Python UDF, which a compiled one must reproduce."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from twinudf.compiler.batches.runtime import Runtime
from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.refusal import NotCompiledError

_LEGACY_PANDAS = "spark.sql.legacy.execution.pythonUDF.pandas.conversion.enabled"
_BINARY_AS_BYTES = "spark.sql.execution.pyspark.binaryAsBytes"
_PROFILER = "spark.sql.pyspark.udf.profiler"
_NULLABLE_INTEGERS = "spark.sql.execution.pythonUDF.pandas.preferIntExtensionDtype"
_BY_NAME = "spark.sql.legacy.execution.pandas.groupedMap.assignColumnsByName"
_TIME_ZONE = "spark.sql.session.timeZone"
_MATCHED = {
    "Spark": ((3, 5), *((4, minor) for minor in range(4))),
    "pandas": ((2, 2), (2, 3), (3, 0), (3, 1)),
    "numpy": ((1, 26), *((2, minor) for minor in range(7))),
}
"""The versions whose conversions and operations the compiler of batches follows."""
_OLDEST_ARROW = {0: 18, 2: 11, 3: 21}
"""By pandas' major version."""


def is_on(facts: Mapping[str, Any], setting: str, default: bool = False) -> bool:
    return bool(facts["settings"].get(setting, str(default)).strip().lower() == "true")


def check_is_reproduced(facts: Mapping[str, Any], types: list[Any]) -> None:
    """Raises NotCompiledError unless Spark pickles the values or passes them by Arrow alone."""
    settings, is_new = facts["settings"], facts["spark"] >= [4, 1]
    if facts["arrow"] and (not is_new or is_on(facts, _LEGACY_PANDAS)):
        raise NotCompiledError("a UDF whose values pass through pandas", "Pass useArrow=False.")
    _check_is_not_profiled(settings)
    if any(map(_holds_binary, types)) and not (is_new and is_on(facts, _BINARY_AS_BYTES, True)):
        construct = "a binary argument that comes as a bytearray"
        raise NotCompiledError(construct, "Use Spark 4.1 or later.")


def runtime_of(facts: Mapping[str, Any], worker: Worker, *, is_arrow: bool = False) -> Runtime:
    """For a function of batches. Raises NotCompiledError for one that has not been matched."""
    settings, spark = facts["settings"], tuple(facts["spark"])
    _check_is_not_profiled(settings)
    _check_is_matched("Spark", spark)
    if is_arrow and spark < (4, 2):
        raise NotCompiledError("an Arrow UDF for Spark 4.1", "Use Spark 4.2, or a pandas UDF.")
    found = {name: numbers_of(version) for name, version in worker.versions().items()}
    for name in () if is_arrow else ("pandas", "numpy"):
        _check_is_matched(name, found[name])
    pandas = 0 if is_arrow else found["pandas"][0]
    if found["pyarrow"] < (_OLDEST_ARROW[pandas],):
        fix = f"Install PyArrow {_OLDEST_ARROW[pandas]} or later on the executors."
        raise NotCompiledError("this UDF for the workers' PyArrow", fix)
    if pandas and spark >= (4, 2) and is_on(facts, _NULLABLE_INTEGERS):
        raise NotCompiledError(
            "integers of pandas' nullable dtypes", f"Unset {_NULLABLE_INTEGERS}."
        )
    return Runtime(
        pandas,
        settings.get(_TIME_ZONE),
        masks_fields=spark >= (4, 2),
        assigns_by_name=is_on(facts, _BY_NAME, True),
        has_numexpr=bool(found["numexpr"]),
    )


def numbers_of(version: str | None) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version or "")[:2]))


def _check_is_matched(name: str, version: tuple[int, ...]) -> None:
    if version not in _MATCHED[name]:
        theirs, *ours = (".".join(map(str, one)) for one in (version, *_MATCHED[name]))
        construct = f"this UDF for {name} {theirs}" if version else f"this UDF without {name}"
        raise NotCompiledError(construct, f"Use {name} {', '.join(ours[:-1])} or {ours[-1]}.")


def _check_is_not_profiled(settings: Mapping[str, str]) -> None:
    if settings.get(_PROFILER):
        raise NotCompiledError("a UDF that Spark is profiling", f"Unset {_PROFILER}.")


def _holds_binary(kind: Any) -> bool:
    if isinstance(kind, str):
        return kind == "binary"
    inner = [field["type"] for field in kind.get("fields", ())]
    inner += [kind.get(part, "") for part in ("elementType", "keyType", "valueType")]
    return any(map(_holds_binary, inner))
