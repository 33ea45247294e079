"""What a function takes from outside itself: globals, closures, modules and broadcasts."""

from __future__ import annotations

import ast
import builtins
import re
import sys
from collections import Counter, OrderedDict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from types import FunctionType, ModuleType
from typing import Any
from zoneinfo import ZoneInfo

from twinudf.compiler.front.flow import Flow
from twinudf.compiler.front.values import Value, constant
from twinudf.compiler.library.registry import Lazy
from twinudf.compiler.refusal import NotCompiledError, UndefinedNameError

MODULES = frozenset(
    {"base64", "binascii", "bisect", "builtins", "calendar", "collections", "datetime", "hashlib"}
    | {"json", "json.decoder", "math", "operator", "re", "string", "time", "unicodedata", "urllib"}
    | {"urllib.parse", "zlib", "zoneinfo", "twinudf", "twinudf.compute"}
)
_OURS = ("twinudf.compiler", "twinudf.bench")
RECORDS: dict[type, type] = {datetime: datetime, time: time, timezone: tzinfo, ZoneInfo: tzinfo}
"""The classes of captured objects that a row can hold, and what it holds them as."""
_CLASSES = (date, timedelta, Counter, OrderedDict, re.RegexFlag, *RECORDS)
_ROWS = (("pyspark.sql", "Row"), ("pyspark.sql.types", "Row"))
_ROW_BY_ROW = ("now", "utcnow", "today", "time", "time_ns")
VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
COLLECTIONS = (list, tuple, range, set, frozenset, dict, *VIEWS)

_FOREIGN = ("numpy", "pandas", "pyarrow", "pyspark", "scipy", "sklearn", "torch", "twinudf")


def is_collection(value: object) -> bool:
    return type(value) in COLLECTIONS


def has_methods(value: object) -> bool:
    """In the library, under its class."""
    return type(value) in (*COLLECTIONS, *RECORDS, re.Pattern)


def is_foreign(function: FunctionType) -> bool:
    """Whether it belongs to a library that would only be refused further in."""
    module = str(function.__globals__.get("__name__"))
    return is_refused(module) and not module.startswith(_OURS)


def is_refused(module: str) -> bool:
    return module.partition(".")[0] in (*sys.stdlib_module_names, *_FOREIGN)


def name(flow: Flow, wanted: str) -> Value:
    function = flow.context.scope.definition.function
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    try:
        if wanted in cells:
            return _value(cells[wanted].cell_contents)
        if wanted in function.__globals__:
            return _value(function.__globals__[wanted])
        return constant(getattr(builtins, wanted))
    except (ValueError, AttributeError):
        refusal = UndefinedNameError(f"`{wanted}`, which is not defined", "Define it first.")
        refusal.name = wanted
        raise refusal from None


def _value(found: object) -> Value:
    return constant(found.value if isinstance(found, Lazy) else found)


def attribute(flow: Flow, holder: Any, wanted: str) -> Value:
    kind = type(holder)
    if kind.__name__ == "Broadcast" and kind.__module__.startswith("pyspark") and wanted == "value":
        return constant(flow.unit.once(id(holder), lambda: holder.value))
    if isinstance(holder, ModuleType):
        module = holder.__name__
        if (module, wanted) in _ROWS:
            return constant(holder.Row)
        if is_refused(module) and module not in MODULES and not module.startswith(_OURS):
            raise unknown_module(f"{holder.__name__}.{wanted}")
    elif not (
        has_methods(holder)
        or any(holder is known for known in _CLASSES)
        or getattr(holder, "__module__", None) == "builtins"
        or (flow.in_library and kind.__module__.startswith(_OURS[0]))
    ):
        raise NotCompiledError(
            f"`.{wanted}` of a captured {kind.__name__}",
            "Put its value in a variable outside the function.",
        )
    if not hasattr(holder, wanted):
        raise NotCompiledError(f"`.{wanted}`, which does not exist", "Check its spelling.")
    return _value(getattr(holder, wanted))


def display(
    flow: Flow, node: ast.expr, keys: Sequence[Value], held: Sequence[Value] | None
) -> Value | None:
    """A dict or a set of constants is as good as a captured one, unless something changes it."""
    is_constant = keys and all(value.is_known for value in (*keys, *(held or ())))
    if not is_constant or flow.unit.builds_displays:
        return None
    known = [key.known for key in keys]
    try:
        made = (
            set(known) if held is None else dict(zip(known, (v.known for v in held), strict=True))
        )
    except TypeError:
        return None
    flow.unit.has_displays = True
    return constant(flow.unit.once((node, repr(made)), lambda: made))


def unknown_module(module: str) -> NotCompiledError:
    return NotCompiledError(module, "Do that step with Spark's own functions, outside the UDF.")


def unknown_call(target: object) -> NotCompiledError:
    if isinstance(target, ModuleType):
        return unknown_module(target.__name__)
    module = getattr(target, "__module__", None) or "builtins"
    called = getattr(target, "__qualname__", None) or getattr(target, "__name__", None)
    if not called:
        return NotCompiledError(f"a call of a {type(target).__name__}", "Call a plain function.")
    if called.rpartition(".")[2] in _ROW_BY_ROW and (module == "time" or "date" in called):
        return NotCompiledError(f"{called}()", "Pass current_timestamp() as an argument.")
    if target is print:
        return NotCompiledError("print", "Remove it.")
    return (
        NotCompiledError(called) if module == "builtins" else unknown_module(f"{module}.{called}")
    )
