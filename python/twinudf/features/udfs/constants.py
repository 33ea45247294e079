"""The values that a function has captured, as JSON. Reading them runs no code."""

from __future__ import annotations

import json
import math
import re
import sys
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np


def _pandas(name: str) -> Any:
    import pandas as pd

    return getattr(pd, name)


# By its saved name: each class, how to take a value apart, and how to put the parts together.
_CLASSES: dict[str, tuple[type, Callable[[Any], Any], Callable[..., Any]]] = {
    "float": (float, lambda x: [str(x)], float),
    "bytes": (bytes, lambda x: [x.hex()], bytes.fromhex),
    "list": (list, list, lambda *items: list(items)),
    "tuple": (tuple, list, lambda *items: items),
    "set": (set, list, lambda *items: set(items)),
    "frozenset": (frozenset, list, lambda *items: frozenset(items)),
    "dict": (dict, dict.items, lambda *items: dict(items)),
    "range": (range, lambda x: [x.start, x.stop, x.step], range),
    "decimal": (Decimal, lambda x: [str(x)], Decimal),
    "date": (date, lambda x: [x.isoformat()], date.fromisoformat),
    "time": (time, lambda x: [x.hour, x.minute, x.second, x.microsecond, x.tzinfo], time),
    "datetime": (
        datetime,
        lambda x: [x.date(), x.timetz(), x.fold],
        lambda day, clock, fold: datetime.combine(day, clock).replace(fold=fold),
    ),
    "timedelta": (timedelta, lambda x: [x.days, x.seconds, x.microseconds], timedelta),
    "timezone": (timezone, lambda x: x.__getinitargs__(), timezone),
    "zone": (ZoneInfo, lambda x: [x.key], ZoneInfo),
    "pattern": (re.Pattern, lambda x: [x.pattern, x.flags], re.compile),
}
_BY_CLASS = {kind: name for name, (kind, _, _) in _CLASSES.items()}
_BUILDERS: dict[str, Callable[..., Any]] = {
    **{name: build for name, (_, _, build) in _CLASSES.items()},
    "dtype": np.dtype,
    "array": lambda items, dtype, shape: np.array(items, dtype).reshape(shape)[()],
    "Timestamp": lambda nanos, zone: _pandas("Timestamp")(nanos, tz=zone),
    "Timedelta": lambda nanos: _pandas("Timedelta")(nanos),
}


def _is_array(value: Any) -> bool:
    is_numpy = type(value) is np.ndarray or isinstance(value, np.generic)
    return is_numpy and value.dtype.kind in "biufSUMm"


def _parts(value: Any) -> tuple[str, Any] | None:
    if name := _BY_CLASS.get(type(value)):
        return name, _CLASSES[name][1](value)
    if isinstance(value, np.dtype) and not value.names:
        return "dtype", [value.str]
    if _is_array(value):
        return "array", [value.tolist(), value.dtype, value.shape]
    pd = sys.modules.get("pandas")
    if pd and type(value) is pd.Timestamp:
        return "Timestamp", [value.value, value.tzinfo]
    if pd and type(value) is pd.Timedelta:
        return "Timedelta", [value.value]
    return None


def is_plain(value: Any) -> bool:
    """Whether `encode` needs no `other` for it."""
    if type(value) in (type(None), bool, int, float, str) or _is_array(value):
        return True
    found = _parts(value)
    return found is not None and all(map(is_plain, found[1]))


def encode(value: Any, other: Callable[[Any], dict[str, Any]]) -> Any:
    """`other` encodes what is not plain data."""
    if type(value) in (type(None), bool, int, str):
        return value
    if type(value) is float and math.isfinite(value):
        return value
    if not (found := _parts(value)):
        return other(value)
    parts = [encode(part, other) for part in found[1]]
    if isinstance(value, set | frozenset):  # their order differs from one process to the next
        parts.sort(key=json.dumps)
    return [found[0], *parts]


def decode(saved: Any, other: Callable[[dict[str, Any]], Any]) -> Any:
    if isinstance(saved, list):
        return _BUILDERS[saved[0]](*(decode(part, other) for part in saved[1:]))
    return other(saved) if isinstance(saved, dict) else saved


def shown(saved: Any, other: Callable[[dict[str, Any]], str]) -> str:
    """For a person to read, with nothing built and nothing left out."""
    match saved:
        case dict():
            return other(saved)
        case ["dict", *items] if all(isinstance(x, list) and len(x) == 3 for x in items):
            pairs = (f"{shown(key, other)}: {shown(item, other)}" for _, key, item in items)
            return f"{{{', '.join(pairs)}}}"
        case ["bytes", str(digits)] if re.fullmatch("([0-9a-f]{2})*", digits):
            return repr(bytes.fromhex(digits))
        case [name, *parts]:
            inner = ", ".join(shown(part, other) for part in parts)
            return f"[{inner}]" if name == "list" else f"{'' if name == 'tuple' else name}({inner})"
    return repr(saved)
