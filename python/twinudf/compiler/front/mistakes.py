"""Calls that the library has no function for, such as `len(None)`.

The built-in itself is tried on samples of the arguments' types. If it always raises the same error,
the compiled code raises that too, in this Python's own words.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from twinudf.compiler.front import errors, kinds, values
from twinudf.compiler.front.flow import Flow
from twinudf.compiler.front.values import Value
from twinudf.compiler.refusal import NotCompiledError

_SAMPLES: dict[Any, tuple[object, ...]] = {
    bool: (True, False, True),
    int: (1, 0, -2),
    float: (1.0, 0.0, -2.5),
    str: ("a", "", "1 é"),
    bytes: (b"a", b"", b"1 2"),
    type(None): (None,) * 3,
    list: ([1], [], ["a", "b"]),
    dict: ({1: 1}, {}, {"a": "b"}),
    set: ({1}, set(), {"a"}),
    frozenset: (frozenset({1}), frozenset(), frozenset({"a"})),
}
_TAKE_ITERATORS = (enumerate, zip, map, filter)


class _NoSample(Exception):
    pass


def _of_kind(kind: kinds.Kind, turn: int) -> object:
    if isinstance(kind, kinds.Tuple) and kind.fields is None:
        return tuple(_of_kind(item.members[-1], turn) for item in kind.items)
    if isinstance(kind, kinds.Static) and (callable(kind.value) or kind.name == "Closure"):
        return lambda *_: 1
    if (python := kinds.python_type(kind)) not in _SAMPLES:
        raise _NoSample
    sample = _SAMPLES[python][turn]
    return sample.copy() if isinstance(sample, list) else sample


def _outcome(
    target: Any, arguments: Sequence[Value], keywords: Mapping[str, Value], turn: int
) -> tuple[type[Exception], str] | None:
    def sample(value: Value) -> object:
        if value.is_constant and (value.kind is not kinds.INT or abs(value.known) < 1000):
            return value.known
        if values.is_iterator(value) and target in _TAKE_ITERATORS:
            return [1]
        return _of_kind(value.kind, turn)

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            target(*map(sample, arguments), **{name: sample(v) for name, v in keywords.items()})
    except Exception as error:
        return type(error), str(error)
    return None


def as_python_would(
    flow: Flow,
    target: Any,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
    by_type: tuple[type[Exception], ...] = (TypeError, AttributeError),
) -> NoReturn:
    first, *rest = (_outcome(target, arguments, keywords, turn) for turn in range(3))
    sure = first and first[0] in by_type and all(outcome == first for outcome in rest)
    if (
        first
        and sure
        and callable(target)
        and "<lambda>" not in first[1]
        and "'function'" not in first[1]
    ):
        flow.unit.mistyped |= all(v.kind is not kinds.NONE for v in arguments)
        errors.fail(flow, *first)
    for value in arguments:
        if isinstance(value.kind, kinds.Static) and type(value.known).__module__ == "numpy":
            construct = f"a captured NumPy {value.kind.name}"
            raise NotCompiledError(construct, "Convert it with .tolist(), outside the function.")
        if value.is_known and isinstance(value.known, dict) and type(value.known) is not dict:
            construct = f"a captured {value.kind.name}"
            raise NotCompiledError(construct, "Make it a plain dict, outside the function.")
    given = [v.kind.name for v in arguments] + [f"{n}={v.kind.name}" for n, v in keywords.items()]
    hint = "Test for None first." if "None" in given else ""
    raise NotCompiledError(f"{getattr(target, '__qualname__', target)}({', '.join(given)})", hint)
