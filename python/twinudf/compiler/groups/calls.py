"""Calls that are given pandas' or PyArrow's objects. What is not listed here is refused."""

from __future__ import annotations

import inspect
import itertools
import math
import operator
import statistics
import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from twinudf.compiler.capture import objects
from twinudf.compiler.groups import frames, int32
from twinudf.compiler.groups.group import any_is_pandas, class_of
from twinudf.compiler.library import registry
from twinudf.compiler.library.arrays import mutation
from twinudf.compiler.library.groups import arrow, elementwise, storage
from twinudf.compiler.library.registry import IMPLEMENTATIONS
from twinudf.compiler.lower import arrays, kinds, overloads, records, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.functions import Arguments
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import InExpressionError, NotCompiledError

_SUGGESTION = "Write it with the methods that the docs list for a group, or with a loop."
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")
_ORDERS = ("lt", "le", "gt", "ge")
_AS_METHODS: dict[Any, str] = {
    **{getattr(operator, f"__{name}__"): f"__{name}__" for name in (*_ARITHMETIC, *_ORDERS)},
    **{operator.neg: "__neg__", operator.invert: "__invert__", operator.getitem: "__getitem__"},
    **{len: "__len__", abs: "__abs__", round: "__round__", registry.slice_of: "__slice__"},
    **{int: "__int__", float: "__float__"},
}
_IN_PLACE = {getattr(operator, f"__i{name}__"): f"__{name}__" for name in _ARITHMETIC}
_LEFT_TO_THE_SERIES: dict[Any, str] = {
    **{getattr(np, name): name for name in ("sum", "mean", "prod", "std", "var", "min", "max")},
    **{getattr(np, name): name for name in ("any", "all", "argmax", "argmin", "round", "clip")},
    **{np.amin: "min", np.amax: "max", np.around: "round"},
    **{np.cumsum: "cumsum", np.cumprod: "cumprod"},
}
"""NumPy calls the Series' own method, so these skip NaN."""
_TAKE_ITS_ARRAY = (
    *(np.array, np.asarray, np.average, np.count_nonzero, np.diff, np.sort, np.where, np.nonzero),
)
_LOOP_OVER_IT = (
    *(all, any, enumerate, filter, frozenset, list, map, max, min, set, sorted, sum, tuple, zip),
    *(Counter, str.join, list.extend, math.prod, itertools.groupby, itertools.accumulate),
    *(statistics.mean, statistics.median, statistics.mode, statistics.fmean),
    *(statistics.stdev, statistics.pstdev, statistics.variance, statistics.pvariance),
)
_OF_ARRAYS: dict[Any, str] = {
    getattr(owner, name.removeprefix("numpy.")): name
    for name in IMPLEMENTATIONS
    if isinstance(name, str) and name.startswith("numpy.")
    for owner in (np, np.ndarray)
    if hasattr(owner, name.removeprefix("numpy."))
}
_ARROW = "pyarrow.compute"
_NAMES = {
    "numpy": (*(name.removeprefix("numpy.") for name in _OF_ARRAYS.values()), "prod", "cumprod"),
    "pyarrow": ("compute",),
    _ARROW: ("count", "max", "mean", "min", "sum"),
}
_OPERATORS = (*_AS_METHODS, *_IN_PLACE, operator.eq, operator.ne, operator.matmul)


def _name_in(module: str, target: object, names: Iterable[str]) -> str | None:
    """pandas and PyArrow may not be loaded, and then no function can have named them."""
    held = getattr(sys.modules.get(module), "__dict__", {})
    return next((name for name in names if held.get(name) is target), None)


def of_a_module(holder: Value, name: str) -> Value | None:
    """What compiles only for a group."""
    is_a_module = isinstance(holder.kind, kinds.Static) and isinstance(holder.known, ModuleType)
    if is_a_module and name in _NAMES.get(holder.known.__name__, ()):
        return constant(getattr(holder.known, name)) if hasattr(holder.known, name) else None
    return None


def refusal(what: str) -> NotCompiledError:
    return InExpressionError(f"which needs {what}", _SUGGESTION)


def method(flow: Flow, owner: Value, name: str, given: Sequence[Value], named: Arguments) -> Value:
    """`given` has the owner among them."""
    if frames.is_frame(owner) and (lower := frames.METHODS.get(name)):
        try:
            inspect.signature(lower).bind(flow, *given, **named)
        except TypeError:
            raise refusal(f"DataFrame.{name} with these options") from None
        return lower(flow, *given, **named)
    if name == "__getitem__" and (found := frames.item(flow, *given)):
        return found
    if (key := f"{owner.kind.name}.{name}") not in IMPLEMENTATIONS:
        raise refusal(key)
    return overloads.call(flow, key, given, named)


def iterator(flow: Flow, value: Value) -> Value:
    return method(flow, value, "__iter__", [value], {}) if class_of(value.kind) else value


def as_list(flow: Flow, value: Value) -> Value:
    """Any other value stays as it is."""
    if not any_is_pandas(value):
        return value
    return flow.each(
        [value], lambda one: flow.call(list, iterator(flow, one)) if any_is_pandas(one) else one
    )


def _as_array(flow: Flow, value: Value) -> Value:
    if class_of(value.kind) is arrow.ArrowArray:
        return flow.call(arrow.as_numpys, value)
    return flow.call(storage.numbers_of, value) if class_of(value.kind) is storage.Series else value


def call(flow: Flow, target: Any, given: Sequence[Value], named: Arguments) -> Value | None:
    """None leaves it to the usual lowering."""
    if objects.is_object(target) or not isinstance(target, Hashable) or isinstance(target, str):
        return None
    everything = [*given, *named.values()]
    again = partial(_again, flow, target, named)
    has_pandas = any_is_pandas(*everything)
    reduces = target in _OF_ARRAYS and bool(given) and not flow.in_library
    is_narrow = int32.is_taken(target, everything, is_an_operator=target in _OPERATORS)
    if _is_compiled_as_written(flow, target) if has_pandas else not (reduces or is_narrow):
        return None
    if any(isinstance(value.kind, kinds.Union) for value in everything):
        return flow.each(everything, lambda *members: again(members))
    if has_pandas:
        return _by_a_method(flow, target, given, named) or _by_its_values(
            flow, target, given, named
        )
    if reduces and arrays.is_array(given[0].kind):
        return overloads.call(flow, _OF_ARRAYS[target], given, named)
    if reduces and (target not in IMPLEMENTATIONS or "weights" in named):
        return overloads.call(
            flow, _OF_ARRAYS[target], [flow.call(np.array, given[0]), *given[1:]], named
        )
    return int32.call(flow, target, everything, again) if is_narrow else None


def _again(flow: Flow, target: Any, named: Arguments, everything: Sequence[Value]) -> Value:
    """The same call with other values, of which the last have those names."""
    count = len(everything) - len(named)
    renamed = dict(zip(named, everything[count:], strict=True))
    return flow.call_value(Value(kinds.Static(target)), everything[:count], renamed)


def _is_compiled_as_written(flow: Flow, target: Any) -> bool:
    """The user's own functions and classes, and all that the library calls apart from operators."""
    if target in _OPERATORS or target is mutation.in_place_of:
        return False
    is_inlined = isinstance(target, values.Closure | values.Method)
    is_written = any(map(objects.has_source, objects.functions_in(target)))
    is_ours = str(getattr(target, "__module__", "")).startswith("twinudf.compiler.library")
    return flow.in_library or is_inlined or is_written or is_ours or objects.is_class(target)


def _by_a_method(flow: Flow, target: Any, given: Sequence[Value], named: Arguments) -> Value | None:
    if not (first := next(filter(any_is_pandas, given), None)):
        return None
    leads = first is given[0]
    if target in _AS_METHODS and (
        leads or target not in (operator.getitem, registry.slice_of, round)
    ):
        return method(flow, first, _AS_METHODS[target], given, named)
    if target in _IN_PLACE and not leads and not arrays.is_array(given[0].kind):
        return method(flow, first, _IN_PLACE[target], given, named)
    if name := _name_in(_ARROW, target, _NAMES[_ARROW]):
        return overloads.call(flow, f"{_ARROW}.{name}", given, named)
    name = _LEFT_TO_THE_SERIES.get(target) or _name_in("pandas", target, ("isna", "notna"))
    # Of these, an Arrow array has only `sum`.
    if name and leads and (class_of(first.kind) is not arrow.ArrowArray or name == "sum"):
        spread = {"ddof": constant(0)} if name in ("std", "var") else {}
        return method(flow, first, name, given, spread | dict(named))
    are_series = {class_of(value.kind) for value in given} <= {storage.Series, None}
    if isinstance(target, np.ufunc) and are_series and not named:
        for other in filter(any_is_pandas, given[1:]):
            flow.call(storage.check_aligned, *(records.part(flow, s, 1) for s in (first, other)))
        found = flow.call(target, *(_as_array(flow, value) for value in given))
        return flow.call(elementwise.checked_length, first, found)
    return None


def _by_its_values(flow: Flow, target: Any, given: Sequence[Value], named: Arguments) -> Value:
    everything = [*given, *named.values()]
    is_a_mask = target is operator.getitem and arrays.is_array(given[0].kind)
    if target in _OF_ARRAYS or target in _TAKE_ITS_ARRAY or is_a_mask:
        converted = [_as_array(flow, value) for value in everything]
        if not any_is_pandas(*converted):
            return _again(flow, target, named, converted)
    is_among_several = target in (min, max, sum) and any_is_pandas(*given[len(given) == 1 :])
    if target in _LOOP_OVER_IT and not is_among_several and not any_is_pandas(*named.values()):
        return _again(flow, target, named, [_listed(flow, *pair) for pair in enumerate(everything)])
    classes = [kinds.python_type(value.kind) for value in given]
    if target is operator.contains and classes == [storage.ObjectArray, str]:
        return flow.call(target, records.part(flow, given[0], 0), given[1])
    shown = ", ".join(value.kind.name for value in everything)
    raise refusal(f"{getattr(target, '__name__', 'a call')}({shown})")


def _listed(flow: Flow, place: int, value: Value) -> Value:
    with flow.inside(path=(*flow.context.path, place)):
        return as_list(flow, value)
