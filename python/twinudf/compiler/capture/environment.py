"""What a function takes from outside itself: globals, closures, modules and broadcasts."""

from __future__ import annotations

import builtins
import importlib
import re
from collections import Counter, OrderedDict
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from types import FunctionType, ModuleType
from typing import Any
from zoneinfo import ZoneInfo

from twinudf.compiler.capture.modules import (
    Reads,
    is_refused_function,
    is_refused_namespace,
    is_within,
)
from twinudf.compiler.refusal import NotCompiledError, UndefinedNameError

MODULES = frozenset(
    {"base64", "binascii", "bisect", "builtins", "calendar", "collections", "datetime", "hashlib"}
    | {"json", "json.decoder", "math", "operator", "re", "string", "time", "unicodedata", "urllib"}
    | {"urllib.parse", "zlib", "zoneinfo", "twinudf", "twinudf.compute"}
)
_OURS = "twinudf.compiler"
RECORDS: dict[type, type] = {datetime: datetime, time: time, timezone: tzinfo, ZoneInfo: tzinfo}
"""The classes of captured objects that a row can hold, and what it holds them as."""
_CLASSES = (date, timedelta, Counter, OrderedDict, re.RegexFlag, *RECORDS)
_ROWS = (("pyspark.sql", "Row"), ("pyspark.sql.types", "Row"))
_ROW_BY_ROW = ("now", "utcnow", "today", "time", "time_ns")
VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
COLLECTIONS = (list, tuple, range, set, frozenset, dict, *VIEWS)


def is_collection(value: object) -> bool:
    return type(value) in COLLECTIONS


def has_methods(value: object) -> bool:
    """In the library, under its class."""
    return type(value) in (*COLLECTIONS, *RECORDS, re.Pattern)


def is_foreign(function: FunctionType) -> bool:
    """Whether it belongs to a library that would only be refused further in."""
    module = str(function.__globals__.get("__name__"))
    return is_refused_function(function) and not is_within(module, _OURS)


def value_of(function: FunctionType, name: str, reads: Reads) -> Any:
    """Of a name that the function does not bind."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    try:
        if name in cells:
            reads.note(cells[name].cell_contents)
            return cells[name].cell_contents
        reads.of_globals(function, name)
        if name in function.__globals__:
            return function.__globals__[name]
        return getattr(builtins, name)
    except (ValueError, AttributeError):
        refusal = UndefinedNameError(f"`{name}`, which is not defined", "Define it first.")
        refusal.name = name
        raise refusal from None


def is_broadcast(value: object) -> bool:
    return type(value).__name__ == "Broadcast" and is_within(type(value).__module__, "pyspark")


def attribute_of(holder: Any, name: str, reads: Reads, *, in_library: bool) -> Any:
    """Only of an object whose attributes are the same in every row and every process."""
    if isinstance(holder, ModuleType):
        module = holder.__name__
        if (module, name) in _ROWS:
            return holder.Row
        is_refused = is_refused_namespace(vars(holder))
        if is_refused and module not in MODULES and not is_within(module, _OURS):
            raise unknown_module(f"{module}.{name}")
        if reads.of_a_module(vars(holder), name) is ... and not is_refused:
            _check_is_not_computed(holder, name, reads)
    elif not (
        has_methods(holder)
        or (is_broadcast(holder) and name == "value")
        or any(holder is known for known in _CLASSES)
        or getattr(holder, "__module__", None) == "builtins"
        or (in_library and is_within(type(holder).__module__, _OURS))
    ):
        raise NotCompiledError(
            f"`.{name}` of a captured {type(holder).__name__}",
            "Put its value in a variable outside the function.",
        )
    try:
        return getattr(holder, name)
    except AttributeError:
        raise NotCompiledError(f"`.{name}`, which does not exist", "Check its spelling.") from None


def _check_is_not_computed(module: ModuleType, name: str, reads: Reads) -> None:
    reads.of_a_module(vars(module), "__getattr__")
    if name not in vars(module) and hasattr(module, name):
        raise NotCompiledError(
            f"`{module.__name__}.{name}`, which the module works out each time",
            "Put its value in a variable outside the function.",
        )


def imported(name: str) -> ModuleType:
    if name not in MODULES:
        raise unknown_module(name)
    return importlib.import_module(name)


def unknown_module(module: str) -> NotCompiledError:
    if module.lstrip("_").partition(".")[0] in ("functools", "itertools", "operator"):
        return NotCompiledError(module.lstrip("_"), "Write it as a lambda or a loop.")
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
    if target is tuple:
        return NotCompiledError("tuple", "Use a list.")
    return (
        NotCompiledError(called) if module == "builtins" else unknown_module(f"{module}.{called}")
    )
