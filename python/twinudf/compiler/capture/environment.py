"""What a function takes from outside itself: globals, closures, modules and broadcasts."""

from __future__ import annotations

import builtins
import importlib
import inspect
import logging
import re
import sys
from collections import Counter, OrderedDict
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from itertools import chain
from types import FunctionType, ModuleType
from typing import Any
from zoneinfo import ZoneInfo

from twinudf.compiler.capture import purity, suggestions
from twinudf.compiler.capture.modules import (
    IMPORTED,
    Reads,
    is_refused,
    is_refused_function,
    is_refused_namespace,
    is_third_party,
    is_within,
)
from twinudf.compiler.refusal import (
    NotCompiledError,
    UndefinedNameError,
    UnknownNameError,
    UnknownObjectError,
)

MODULES = frozenset(
    {"base64", "binascii", "bisect", "builtins", "calendar", "collections", "datetime", "hashlib"}
    | {"json", "json.decoder", "math", "operator", "re", "string", "time", "unicodedata", "urllib"}
    | {"urllib.parse", "zlib", "zoneinfo", "twinudf", "twinudf.compute"}
    | {"ast", "csv", "heapq", "hmac", "html", "ipaddress", "itertools", "os.path", "posixpath"}
    | {"decimal", "random", "statistics", "struct", "uuid"}
)
_FIXED_NAMES: dict[str, tuple[str, ...]] = {
    "os": ("path", "sep"),
    "pandas": ("isna", "isnull", "notna", "notnull"),
}
"""What is compiled of modules that also hold state, or that may not be installed."""
_OF_NUMPY = """
    abs absolute add all amax amin any arccos arcsin arctan arctan2 argmax argmin argsort around
    array asarray average bool_ ceil clip cos count_nonzero cumsum deg2rad degrees diff divide dot
    double e equal exp expm1 float64 floating floor floor_divide greater greater_equal hypot inf
    int64 integer isfinite isinf isnan less less_equal linalg log log10 log1p log2 logical_and
    logical_not logical_or max maximum mean median min minimum mod multiply nan ndarray negative
    nonzero not_equal ones percentile pi power quantile rad2deg radians rint round sign sin sort
    sqrt square std subtract sum tan tanh var where zeros
"""
_VECTORS = "pyspark.ml.linalg"
_FIXED_NAMES |= {
    "numpy": tuple(_OF_NUMPY.split()),
    "numpy.linalg": ("norm",),
    _VECTORS: ("DenseVector", "SparseVector", "Vectors"),
}
_OF_THE_LANGUAGE = frozenset({"dataclasses", "functools", "logging"})
_OF_A_LOGGER = ("debug", "info", "warning", "error", "exception", "critical", "log", "isEnabledFor")
_OURS = "twinudf.compiler", "twinudf.spark_functions"
RECORDS: dict[type, type] = {datetime: datetime, time: time, timezone: tzinfo, ZoneInfo: tzinfo}
"""The classes of captured objects that a row can hold, and what it holds them as."""
_CLASSES = (date, timedelta, Decimal, Counter, OrderedDict, chain, re.RegexFlag, *RECORDS)
_ROWS = (("pyspark.sql", "Row"), ("pyspark.sql.types", "Row"))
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
    return is_refused_function(function) and not module.startswith(_OURS)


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
        refusal = UndefinedNameError(
            f"`{name}`, which is not defined", "Define or import it before the UDF is first used."
        )
        refusal.name = name
        raise refusal from None


def is_broadcast(value: object) -> bool:
    return type(value).__name__ == "Broadcast" and is_within(type(value).__module__, "pyspark")


def is_accumulator(value: object) -> bool:
    return type(value).__name__ == "Accumulator" and is_within(type(value).__module__, "pyspark")


def is_logger(value: object) -> bool:
    """One that a worker finds by its name."""
    if type(value) is not logging.Logger:
        return value is logging.root
    return logging.Logger.manager.loggerDict.get(value.name) is value


def attribute_of(holder: Any, name: str, reads: Reads, *, in_library: bool) -> Any:
    """Only of an object whose attributes are the same in every row and every process."""
    if isinstance(holder, ModuleType):
        module = holder.__name__
        if (module, name) in _ROWS:
            return holder.Row
        is_library = is_refused_namespace(vars(holder))
        is_known = module in MODULES | _OF_THE_LANGUAGE or purity.is_pure(vars(holder).get(name))
        is_known = is_known or name in _FIXED_NAMES.get(module, ())
        is_known = is_known or (in_library and module == "numpy")
        if is_library and not is_known and not module.startswith(_OURS):
            raise unknown_name(f"{module}.{name}")
        if reads.of_a_module(vars(holder), name) is ... and not is_library:
            _check_is_not_computed(holder, name, reads)
    elif not (
        has_methods(holder)
        or (is_broadcast(holder) and name == "value")
        or (is_logger(holder) and name in _OF_A_LOGGER)
        or (isinstance(holder, FunctionType) and name in ("__name__", "__qualname__"))
        or (_is_the_factory_of_vectors(holder) and name in ("dense", "sparse"))
        or any(holder is known for known in _CLASSES)
        or getattr(holder, "__module__", None) == "builtins"
        or (in_library and type(holder).__module__.startswith(_OURS))
    ):
        raise _unknown_attribute(holder, name)
    try:
        return getattr(holder, name)
    except AttributeError:
        raise NotCompiledError(f"`.{name}`, which does not exist", "Check its spelling.") from None


def _is_the_factory_of_vectors(holder: object) -> bool:
    return holder is getattr(sys.modules.get(_VECTORS), "Vectors", ...)


def _check_is_not_computed(module: ModuleType, name: str, reads: Reads) -> None:
    reads.of_a_module(vars(module), "__getattr__")
    if name not in vars(module) and hasattr(module, name):
        raise NotCompiledError(
            f"`{module.__name__}.{name}`, which the module works out each time",
            "Put its value in a variable outside the function.",
        )


def _unknown_attribute(holder: Any, name: str) -> NotCompiledError:
    kind = holder if isinstance(holder, type) else type(holder)
    is_method = inspect.isroutine(inspect.getattr_static(holder, name, None))
    otherwise = suggestions.OF_A_METHOD if is_method else suggestions.OF_A_VALUE
    if is_accumulator(holder):
        otherwise = "Return a flag and sum that column, or keep it on a path that few rows take."
    elif is_method and (is_refused(kind.__module__) or is_third_party(kind.__module__, ())):
        otherwise = suggestions.OUTSIDE
    suggestion = suggestions.suggestion(f"{kind.__module__}.{kind.__name__}.{name}", otherwise)
    if isinstance(holder, dict):
        suggestion = (
            "Make it a plain dict, outside the function, and use get where it had a default."
        )
    elif kind.__module__ == "numpy":
        suggestion = "Convert it with .tolist(), outside the function."
    elif not is_method and not isinstance(holder, type):
        suggestion = otherwise
    what = f"the class {kind.__name__}" if holder is kind else f"a captured {kind.__name__}"
    return UnknownObjectError(f"of {what}", suggestion)


def imported(name: str, reads: Reads) -> ModuleType:
    """Inside a function. One of the user's would run its code here, so it must be loaded."""
    if name in MODULES | _OF_THE_LANGUAGE or (is_refused(name) and name in purity.MODULES):
        return importlib.import_module(name)
    if name in sys.modules and ((name, "Row") in _ROWS or name in _FIXED_NAMES):
        return sys.modules[name]
    if name in sys.modules and not is_refused(name) and name != "__main__":
        reads.of_a_module(vars(sys.modules[name]), IMPORTED)
        return sys.modules[name]
    if is_refused(name) or is_third_party(name, ()):
        raise unknown_name(name)
    raise NotCompiledError(
        f"the import of {name} in a function", "Import it at the top of the file."
    )


def unknown_name(name: str, otherwise: str = suggestions.OUTSIDE) -> NotCompiledError:
    return UnknownNameError(suggestions.public_name(name), suggestions.suggestion(name, otherwise))


def unknown_call(target: object) -> NotCompiledError:
    if isinstance(target, ModuleType):
        return unknown_name(target.__name__)
    owner = getattr(target, "__self__", None) or getattr(target, "__objclass__", None)
    is_method = owner is not None and not isinstance(owner, ModuleType)
    home = (owner if isinstance(owner, type) else type(owner)) if is_method else target
    module = getattr(home, "__module__", None) or "builtins"
    is_the_users = not is_refused(module) and not is_third_party(module, ())
    called = getattr(target, "__qualname__", None) or getattr(target, "__name__", None)
    if not called:
        kind = type(target)
        otherwise = suggestions.OF_A_METHOD if is_the_users else suggestions.OUTSIDE
        suggestion = suggestions.suggestion(f"{kind.__module__}.{kind.__name__}", otherwise)
        return UnknownObjectError(f"a call of a {kind.__name__} object", suggestion)
    if is_the_users and (is_method or isinstance(target, type)):
        what = "method" if is_method else "class"
        suggestion = suggestions.OF_A_METHOD if is_method else suggestions.OF_A_CLASS
        return NotCompiledError(f"a call of the {what} {called}", suggestion)
    if vars(builtins).get(called) is target:
        return unknown_name(called)
    return unknown_name(f"{module}.{called}")
