"""What runs in one of Spark's Python workers, to find what a UDF would see there.

It is pickled by value, so it may import only the standard library.
"""

from __future__ import annotations

import hashlib
import importlib
import pickle
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta, tzinfo
from datetime import time as time_of_day
from types import CodeType, FunctionType, ModuleType
from typing import Any

_PLAIN = (type(None), int, float, str, bytes, range, date, time_of_day, timedelta, tzinfo)
_MOST_SEARCHED = 1000


def function_of(command: bytes, load: Callable[[bytes], Any] = pickle.loads) -> Any:
    """Of the pickle that Spark keeps of a UDF. It sends a large one as a broadcast."""
    found = load(command)
    return (found if isinstance(found, tuple) else load(found.value))[0]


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
        inner = value.__code__, value.__defaults__, value.__kwdefaults__, [*_cells(value)]
    elif isinstance(value, CodeType):
        inner = value.co_code, value.co_names, value.co_consts
    elif isinstance(value, dict):
        inner = list(value), list(value.values())
    elif isinstance(value, list | tuple | set | frozenset):
        inner = value
    elif isinstance(value, ModuleType) or callable(value):
        inner = [getattr(value, "__name__", None)]
    parts = [_plain(part, (*outer, id(value))) for part in inner]
    is_set = isinstance(value, set | frozenset)
    return type(value).__name__, sorted(map(ascii, parts)) if is_set else parts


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
