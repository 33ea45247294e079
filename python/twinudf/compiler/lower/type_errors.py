"""Calls that the library has no function for, such as `len(None)`.

The built-in itself is tried on samples of the arguments' types. If it always raises the same error,
the compiled code raises that too.
"""

from __future__ import annotations

import hashlib
import re
import warnings
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import Any, NoReturn
from urllib.parse import ParseResult, SplitResult, urlparse, urlsplit
from zoneinfo import ZoneInfo

import numpy as np

from twinudf.compiler.capture import environment, seeding, suggestions
from twinudf.compiler.capture.modules import is_within
from twinudf.compiler.capture.objects import is_enum, is_object
from twinudf.compiler.lower import kinds, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value
from twinudf.compiler.refusal import InExpressionError, NotCompiledError

_SAMPLES: dict[Any, tuple[Any, ...]] = {
    bool: (True, False, True),
    int: (1, 0, -2),
    float: (1.0, 0.0, -2.5),
    Decimal: (Decimal(1), Decimal(0), Decimal("-2.5")),
    str: ("a", "", "1 é"),
    bytes: (b"a", b"", b"1 2"),
    type(None): (None,) * 3,
    list: ([1], [], ["a", "b"]),
    dict: ({1: 1}, {}, {"a": "b"}),
    set: ({1}, set(), {"a"}),
    frozenset: (frozenset({1}), frozenset(), frozenset({"a"})),
    date: (date(2000, 1, 1), date(2024, 2, 29), date(1969, 12, 31)),
    datetime: (
        datetime(2000, 1, 1),
        datetime(2024, 2, 29, 1),
        datetime(1999, 1, 2, tzinfo=timezone.utc),
    ),
    time: (time(1), time(), time(23, 59)),
    timedelta: (timedelta(1), timedelta(), timedelta(-2, 5)),
    **dict.fromkeys((tzinfo, timezone, ZoneInfo), (timezone.utc,) * 3),
    re.Match: tuple(re.match("(.?)", text) for text in ("a", "", "1")),
    type(hashlib.sha256()): (hashlib.sha256(),) * 3,
    SplitResult: tuple(map(urlsplit, ("a", "", "a://b/c"))),
    ParseResult: tuple(map(urlparse, ("a", "", "a://b/c"))),
}
_SAMPLES |= {kind: tuple(map(kind, _SAMPLES[dict])) for kind in (Counter, OrderedDict)}
_SAMPLES[defaultdict] = tuple(defaultdict(int, table) for table in _SAMPLES[dict])
for _view in (dict.keys, dict.values, dict.items):
    _SAMPLES[type(_view({}))] = tuple(map(_view, _SAMPLES[dict]))
_TAKE_ITERATORS = (enumerate, zip, map, filter)
_SUGGESTIONS = {
    "zip": "Compare the lengths first, and leave `strict` out.",
    "dict.update": "Pass a display, as in update({'a': 1}).",
    "pow": "With a modulus, write a loop that squares and takes the remainder.",
    "loads": "Leave its options out, and convert the values afterwards.",
}


class _NoSample(Exception):
    pass


def _of_kind(kind: kinds.Kind, turn: int) -> object:
    if isinstance(kind, kinds.Static) and (is_object(kind.value) or is_enum(kind.value)):
        raise _NoSample
    if isinstance(kind, kinds.Tuple) and kind.python is tuple:
        return tuple(_of_kind(item.members[-1], turn) for item in kind.items)
    if isinstance(kind, kinds.Static) and (
        callable(kind.value) or kind.name in ("Closure", "Method")
    ):
        return lambda *_: 1
    if isinstance(kind, kinds.Static) and isinstance(kind.value, re.Pattern | re.RegexFlag):
        return kind.value
    if (python := kinds.python_type(kind)) not in _SAMPLES:
        raise _NoSample
    sample = _SAMPLES[python][turn]
    return sample.copy() if isinstance(sample, list | dict | set) else sample


def _outcome(
    target: Any, arguments: Sequence[Value], keywords: Mapping[str, Value], turn: int
) -> tuple[type[Exception], str] | None:
    def sample(value: Value) -> object:
        if value.is_constant and (value.kind is not kinds.INT or abs(value.known) < 1000):
            return value.known
        if values.is_iterator(value) and target in _TAKE_ITERATORS:
            return [1]
        return _of_kind(value.kind, turn)

    if seeding.is_a_draw(target):  # a trial would move the driver's own stream on
        return _NoSample, ""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            target(*map(sample, arguments), **{name: sample(v) for name, v in keywords.items()})
    except Exception as error:
        return type(error), str(error)
    return None


def raise_as_python(
    flow: Flow,
    target: Any,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
    by_type: tuple[type[Exception], ...] = (TypeError, AttributeError),
) -> NoReturn:
    first, *rest = (_outcome(target, arguments, keywords, turn) for turn in range(3))
    has_none = any(value.kind is kinds.NONE for value in (*arguments, *keywords.values()))
    is_always = all(outcome == first for outcome in rest)
    if getattr(target, "__module__", None) == "re" and arguments and not arguments[0].is_known:
        is_always &= arguments[0].kind is not kinds.STR  # a malformed one raises another error
    if first and is_always and first[0] in (re.error, IndexError):
        raise NotCompiledError(
            f"this call, which always fails: {first[1]}", "Correct it: Python raises too."
        )
    sure = first and first[0] in by_type and is_always
    if (
        first
        and sure
        and callable(target)
        and "<lambda>" not in first[1]
        and "'function'" not in first[1]
    ):
        flow.unit.mistyped |= not has_none and not flow.unit.mixes_types
        flow.fail(first[0])
    name = getattr(target, "__qualname__", getattr(target, "__name__", target))
    is_numpys = isinstance(target, np.ufunc) or is_within(
        str(getattr(target, "__module__", "")), "numpy"
    )
    if has_none and flow.context.is_for_none and (is_numpys or (first and all(rest))):
        flow.hand_over(f"{name} was given None")
    for value in arguments:
        if isinstance(value.kind, kinds.Static) and type(value.known).__module__ == "numpy":
            construct = f"a captured NumPy {value.kind.name}"
            raise NotCompiledError(construct, "Convert it with .tolist(), outside the function.")
        if value.is_known and isinstance(value.known, dict) and type(value.known) is not dict:
            construct = f"a captured {value.kind.name}"
            raise NotCompiledError(
                construct,
                "Make it a plain dict, outside the function, and use get where it had a default.",
            )
    given = [*map(_shown, arguments), *(f"{n}={_shown(v)}" for n, v in keywords.items())]
    construct = f"which needs {name}({', '.join(given)})"
    raise InExpressionError(construct, _suggestion(target, arguments, keywords))


def _shown(value: Value) -> str:
    names = {"Closure": "function", "Method": "function", "Iterator": "iterator"}
    return names.get(value.kind.name, value.kind.name)


def _suggestion(target: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> str:
    if suggestion := _SUGGESTIONS.get(getattr(target, "__qualname__", "")):
        return suggestion
    for value in arguments:
        if values.is_iterator(value) and not keywords:
            return "Wrap the iterator in list(...)."
        is_captured = isinstance(value.kind, kinds.Static) and not values.is_inlined(value)
        if is_captured and not callable(value.known) and not environment.has_methods(value.known):
            return suggestions.OF_A_VALUE
    return ""
