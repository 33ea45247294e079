"""What runs in one of Spark's Python workers, to find what a UDF would see there.

It is pickled by value, so it may import only the standard library.
"""

from __future__ import annotations

import hashlib
import importlib
import pickle
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta, tzinfo
from datetime import time as time_of_day
from types import CodeType, FunctionType, ModuleType
from typing import Any

_PLAIN = (type(None), int, float, str, bytes, range, date, time_of_day, timedelta, tzinfo)
_MOST_SEARCHED = 1000
_OF_CODE = (
    *("code", "consts", "exceptiontable", "flags", "names", "varnames", "freevars"),
    *("argcount", "posonlyargcount", "kwonlyargcount"),
)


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


def digests(names: Iterable[tuple[str, str]]) -> list[str | None]:
    """Of these values of modules. It is None for a module that cannot be imported."""
    found: list[str | None] = []
    for module, name in names:
        try:
            found.append(digest(vars(importlib.import_module(module)).get(name, ...)))
        except Exception:  # the module's own code may raise any
            found.append(None)
    return found


def digest(value: object) -> str:
    """Of all that the compiler could take from it. It is the same in any process."""
    return hashlib.sha256(ascii(_plain(value, ())).encode()).hexdigest()


def _plain(value: Any, outer: tuple[int, ...]) -> object:
    if isinstance(value, _PLAIN) or id(value) in outer:
        return value if isinstance(value, _PLAIN) else None
    inner: Iterable[object] = ()
    if isinstance(value, re.Pattern):
        inner = value.pattern, value.flags
    elif isinstance(value, FunctionType):
        defaults, module = (value.__defaults__, value.__kwdefaults__), value.__globals__
        inner = value.__code__, module.get("__name__"), *defaults, [*_cells(value)]
        inner = *inner, _own_globals(value)
    elif isinstance(value, CodeType):
        inner = [getattr(value, f"co_{part}", None) for part in _OF_CODE]
    elif isinstance(value, type):
        inner = [(base.__name__, _methods_of(base)) for base in value.__mro__]
    elif isinstance(value, dict):
        inner = list(value), list(value.values())
    elif isinstance(value, list | tuple | set | frozenset):
        inner = value
    elif isinstance(value, ModuleType) or callable(value):
        inner = [getattr(value, name, None) for name in ("__module__", "__name__")]
    parts = [_plain(part, (*outer, id(value))) for part in inner]
    is_set = isinstance(value, set | frozenset)
    return type(value).__name__, sorted(map(ascii, parts)) if is_set else parts


def _methods_of(kind: type) -> dict[str, object]:
    """And the classes that are defined in it."""
    members = {name: getattr(held, "__func__", held) for name, held in vars(kind).items()}
    return {
        name: held
        for name, held in members.items()
        if isinstance(held, FunctionType)
        or (isinstance(held, type) and held.__qualname__ == f"{kind.__qualname__}.{name}")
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
        if isinstance(value, _PLAIN) or (key := (id(value), names)) in seen:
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
        pending += [(part, names) for part in inner]
    return found
