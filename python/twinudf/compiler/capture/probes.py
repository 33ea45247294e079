"""What runs in one of Spark's Python workers, to find what a UDF would see there.

It is pickled by value, so it may import only the standard library.
"""

from __future__ import annotations

import decimal
import hashlib
import importlib
import logging
import os
import pickle
import random
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta, tzinfo
from datetime import time as time_of_day
from enum import Enum
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any

_PLAIN = (type(None), int, float, str, bytes, range, date, time_of_day, timedelta, tzinfo)
_MOST_SEARCHED = 1000
_DEEPEST = 150
_OF_CODE = (
    *("code", "consts", "exceptiontable", "flags", "names", "varnames", "freevars"),
    *("argcount", "posonlyargcount", "kwonlyargcount"),
)
_NAMESPACES = frozenset({"SimpleNamespace", "Namespace"})
_OPEN_BASES = _NAMESPACES.union(
    ("object", "ABC", "Generic", "Protocol", "_AttributeHolder"),
    ("Enum", "IntEnum", "ReprEnum", "StrEnum"),
)
_CLOSED_PACKAGES = frozenset(
    {
        "dateutil",
        "numpy",
        "pandas",
        "py4j",
        "pyarrow",
        "pyspark",
        "pytz",
        "scipy",
        "sklearn",
        "torch",
    }
)
_NEVER_SEED = ("__main__", "__mp_main__", "twinudf", "hypothesis")
"""In a worker. The last restores the state that it found, and runs only in tests."""
_PARTS = {
    "pyspark.ml.linalg.DenseVector": "array",
    "pyspark.ml.linalg.SparseVector": "size indices values",
    "builtins.classmethod": "__func__",
    "builtins.method": "__func__ __self__",
    "builtins.property": "fget fset",
    "builtins.staticmethod": "__func__",
    "dataclasses.Field": "name default default_factory init repr compare kw_only",
    "functools._lru_cache_wrapper": "__wrapped__",
    "functools.cached_property": "func",
    "functools.partial": "func args keywords",
}


def function_of(command: bytes) -> Any:
    """Of the pickle that Spark keeps of a UDF. It sends a large one as a broadcast."""
    found = pickle.loads(command)
    return (found if isinstance(found, tuple) else pickle.loads(found.value))[0]


def periods(state_at: Callable[[int], tuple[Any, str]]) -> list[tuple[int, Any, str]]:
    """Of a time zone: each one's first second since 1970, its offset and its name."""
    first, last, step = -5_364_662_400, 16_756_761_600, 3 * 86_400  # from 1800 to 2501
    found = [(-(2**62), *(state := state_at(first)))]
    for second in range(first, last, step):
        if state_at(second) != state:
            low, high = second - step, second
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if state_at(middle) == state else (low, middle)
            found.append((high, *(state := state_at(high))))
    return found


def local_zone() -> tuple[list[tuple[int, int, str]], tuple[str, ...]]:
    def state_at(second: int) -> tuple[int, str]:
        return (local := time.localtime(second)).tm_gmtoff, local.tm_zone

    return periods(state_at), time.tzname[: 1 + bool(time.daylight)]


def digests(names: Sequence[tuple[str, str]]) -> list[str | None]:
    """Of these values of modules. It is None for a module that cannot be imported."""
    found: list[str | None] = []
    for module, _ in names:  # first, since one may set what another holds, as the decimal context
        with suppress(Exception):
            importlib.import_module(module)
    for module, name in names:
        try:
            found.append(digest(vars(importlib.import_module(module)).get(name, ...)))
        except Exception:  # the module's own code may raise any
            found.append(None)
    return found


def versions() -> dict[str, str | None]:
    """Of the libraries that pandas and Arrow UDFs run on, with None for one that is missing."""
    found: dict[str, str | None] = {}
    for name in ("pandas", "numpy", "pyarrow", "numexpr", "bottleneck"):
        try:
            found[name] = importlib.import_module(name).__version__
        except ImportError:
            found[name] = None
    return found


def lowest_logged(name: str) -> int:
    """The lowest level at which this logger does anything."""
    logger = logging.getLogger(name)
    lowest = max(logger.getEffectiveLevel(), logger.manager.disable + 1)
    return sys.maxsize if logger.disabled else lowest


def settings_of(context: decimal.Context) -> tuple[object, ...]:
    trapped = sorted(signal.__name__ for signal, is_set in context.traps.items() if is_set)
    limits = context.prec, context.Emin, context.Emax, context.clamp
    return *limits, context.rounding, context.capitals, trapped


def seeding_modules() -> list[str]:
    """The loaded ones whose source seeds `random` anywhere. No worker runs the main script."""
    found = []
    for name, module in list(sys.modules.items()):
        package = name.partition(".")[0]
        if package in sys.stdlib_module_names or package in (*_CLOSED_PACKAGES, *_NEVER_SEED):
            continue
        held = dict(vars(module)) if type(module) is ModuleType else {}
        aliases = [alias for alias, value in held.items() if value is random]
        seeds = any(value is random.seed or value is random.setstate for value in held.values())
        file = str(held.get("__file__"))
        if not seeds and file.endswith(".py") and (aliases or "-packages" not in file):
            owners = "|".join(["random", *aliases])
            with suppress(Exception):  # a loader may raise any
                source = held["__loader__"].get_source(name)
                seeds = bool(re.search(rf"(?<![\w.])({owners})\.(seed|setstate)\b", source))
        found += [name] * seeds
    return sorted(found)


def is_inspectable(kind: type) -> bool:
    """Whether the compiler may take attributes from this class and from its objects."""
    bases = {base.__name__ for base in kind.__mro__ if _is_a_librarys(base)} - _OPEN_BASES
    if issubclass(kind, Enum):
        bases -= {"str", "int", "float", "bytes"}
    elif any("_fields" in vars(base) for base in kind.__mro__):
        bases -= {"tuple"}
    is_its_own = not _is_a_librarys(kind) or kind.__name__ in _NAMESPACES
    is_watched = any(
        isinstance(vars(b).get("__getattribute__"), FunctionType) for b in kind.__mro__
    )
    return is_its_own and not bases and not is_watched and _is_a_librarys(type(kind))


def _is_a_librarys(kind: type) -> bool:
    module = str(kind.__module__)
    package = module.partition(".")[0]
    is_ours = package == "twinudf" and not module.startswith("twinudf.commands.bench")
    return is_ours or package in sys.stdlib_module_names or package in _CLOSED_PACKAGES


def attributes_of(value: object) -> dict[str, Any]:
    """Those that an object of an open class holds itself."""
    found: dict[str, Any] = {}
    for base in reversed(type(value).__mro__):
        for name, held in vars(base).items():
            if isinstance(held, MemberDescriptorType | GetSetDescriptorType):
                with suppress(AttributeError):  # a slot is empty
                    if name == "__dict__":
                        found |= held.__get__(value)
                    elif not name.startswith("__"):
                        found[name] = held.__get__(value)
    return found


def digest(value: object) -> str:
    """Of all that the compiler could take from it. It is the same in any process."""
    return hashlib.sha256(ascii(_plain(value, (), {})).encode()).hexdigest()


def _plain(value: Any, outer: tuple[int, ...], seen: dict[int, int]) -> object:
    """`seen` numbers the classes and their objects, which many others may refer to."""
    if isinstance(value, _PLAIN) and not isinstance(value, Enum):
        return value
    if isinstance(value, decimal.Decimal):
        return type(value).__name__, value.as_tuple()
    if type(value).__module__ == "numpy" and hasattr(value, "tobytes") and not callable(value):
        return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if value is decimal.getcontext:
        return settings_of(value())
    if value is random.seed:
        return seeding_modules()
    if id(value) in seen or id(value) in outer:
        return "again", seen.get(id(value))
    if len(outer) > _DEEPEST:
        return os.urandom(16)  # so that nothing which rests on it is trusted
    inner: Iterable[object] = ()
    if isinstance(value, re.Pattern):
        inner = value.pattern, value.flags
    elif isinstance(value, FunctionType):
        defaults, module = (value.__defaults__, value.__kwdefaults__), value.__globals__
        inner = value.__code__, module.get("__name__"), *defaults, [*_cells(value)]
        inner = *inner, _own_globals(value), value.__name__, value.__qualname__
    elif isinstance(value, CodeType):
        inner = [getattr(value, f"co_{part}", None) for part in _OF_CODE]
    elif (parts := _parts_of(value)) is not None:
        inner = parts
        seen[id(value)] = len(seen)
    elif isinstance(value, dict):
        inner = list(value), list(value.values())
    elif isinstance(value, list | tuple | set | frozenset):
        inner = value
    elif isinstance(value, Enum | logging.Logger):
        inner = [value.name, getattr(value, "value", None)]
    elif isinstance(value, BuiltinMethodType) and not isinstance(value.__self__, ModuleType):
        inner = value.__name__, value.__self__
    elif isinstance(value, ModuleType) or callable(value):
        inner = [getattr(value, name, None) for name in ("__module__", "__name__")]
    is_set, outer = isinstance(value, set | frozenset), (*outer, id(value))
    found = [_plain(part, outer, dict(seen) if is_set else seen) for part in inner]
    return type(value).__name__, sorted(map(ascii, found)) if is_set else found


def _parts_of(value: Any) -> list[object] | None:
    """Of a class, of an object of an open one, or of what stands for a function."""
    kind = type(value)
    if kind in (list, tuple, dict):
        return None
    if isinstance(value, type):
        return [(base.__qualname__, _members_of(base)) for base in value.__mro__]
    if names := _PARTS.get(f"{kind.__module__}.{kind.__name__}"):
        return [getattr(value, name, None) for name in names.split()]
    if not is_inspectable(kind):
        return None
    mixed_in: list[Any] = [b for b in (str, int, float, bytes, tuple) if isinstance(value, b)]
    return [kind, attributes_of(value), *(base.__getnewargs__(value) for base in mixed_in)]


def _members_of(kind: type) -> dict[str, object]:
    """Python adds special ones as it runs, such as `__slotnames__` when it pickles."""
    return {
        name: held
        for name, held in ({} if _is_a_librarys(kind) else vars(kind)).items()
        if not (name.startswith("__") and name.endswith("__"))
        or name in ("__dataclass_fields__", "__hash__", "__slots__")
        or isinstance(held, FunctionType | staticmethod | classmethod)
    }


def _own_globals(function: FunctionType) -> list[object]:
    """Of one that `exec` made. Those of a module are compared by their own names."""
    namespace = function.__globals__
    module = sys.modules.get(namespace.get("__name__", ""))
    if getattr(module, "__dict__", None) is namespace:
        return []
    return [namespace.get(name) for name in names_in(function.__code__)]


def _cells(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it is empty
            yield cell.cell_contents


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from names_in(inner)


def equal_sets(functions: Iterable[object], wanted: str) -> list[list[Any]]:
    """The items, in order, of each set with this digest that the functions may read."""
    found, seen = [], set()
    pending: list[tuple[Any, tuple[str, ...]]] = [(function, ()) for function in functions]
    for value, names in pending:  # it grows
        is_plain = isinstance(value, _PLAIN) and not isinstance(value, Enum)
        if is_plain or (key := (id(value), names)) in seen:
            continue
        seen.add(key)
        inner: Iterable[object] = ()
        if isinstance(value, set | frozenset) and digest(value) == wanted:
            found.append(list(value))
        elif isinstance(value, FunctionType):
            names = tuple(names_in(value.__code__))
            inner = *map(value.__globals__.get, names), *_cells(value), value.__defaults__
        elif isinstance(value, ModuleType):
            inner = map(vars(value).get, names)
        elif isinstance(value, dict | list | tuple) and len(value) <= _MOST_SEARCHED:
            inner = value.values() if isinstance(value, dict) else value
        elif type(value).__name__ == "Broadcast":
            inner = [value.value]
        else:
            inner = _parts_of(value) or ()
        pending += [(part, names) for part in inner]
    return found
