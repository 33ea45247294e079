"""Which library functions stand for which of Python's, and how each is to be compiled.

A target may have several overloads, and lowering takes the first whose annotations fit. Those of
one file are tried from the top. Where two files have one that fits the same call, the more general
must be declared with `fallback=True`, and is tried after all the others. The order of imports has
no effect.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable
from types import FunctionType
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

IMPLEMENTATIONS: dict[Hashable, list[Any]] = {}
"""Each target's overloads, in the order in which they are tried."""
INLINED: set[object] = set()
CACHED_LOOKUPS: set[object] = set()
FOLDED: dict[object, str] = {}
ORDER_FREE: set[object] = {sorted, min, max, sum, any, all, len, operator.contains}
"""What gives the same whatever the order of a set that it loops over, as a rule."""
BUILDS_A_SET: set[object] = set()
"""The same holds for these, in a program that shows the order of no set."""


_FALLBACKS: set[object] = set()
_CATALOGUE = "twinudf.compute"


def implements(*targets: Hashable, fallback: bool = False) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        if fallback:
            _FALLBACKS.add(function)
        for target in map(_key_of, targets):
            overloads = [*IMPLEMENTATIONS.get(target, ()), function]
            IMPLEMENTATIONS[target] = sorted(overloads, key=_priority)
        return function

    return register


def _priority(overload: Callable[..., Any]) -> tuple[bool, str]:
    return overload in _FALLBACKS, overload.__module__


def overloads_of(target: Hashable) -> list[Any]:
    return IMPLEMENTATIONS.get(_key_of(target), [])


def catalogue_function(name: str) -> Hashable:
    """The target for a function of `twinudf.compute`, which itself imports the compiler."""
    return _CATALOGUE, name


def _key_of(target: Hashable) -> Hashable:
    if type(target) is FunctionType and target.__globals__.get("__name__") == _CATALOGUE:
        return catalogue_function(target.__name__)
    return target


def text_method(name: str) -> Callable[[Function], Function]:
    return implements(getattr(str, name), getattr(bytes, name))


def inline(function: Function) -> Function:
    """So that its constant arguments stay constants."""
    INLINED.add(function)
    return function


def cached_lookup(function: Function) -> Function:
    """Its only list is the row's cache, so it does not keep loops from being fused. It gives
    bytes, and its callers must be content with empty ones, which a program of few calls gets."""
    CACHED_LOOKUPS.add(function)
    return function


def folded(what: str) -> Callable[[Function], Function]:
    """The compiler runs it, on constants. `what` names the argument in a refusal."""

    def register(function: Function) -> Function:
        FOLDED[function] = what
        return function

    return register


# Targets for the syntax that `operator` has no function for.


def slice_of(whole: Any, start: Any, stop: Any, step: Any) -> Any:
    return whole[start:stop:step]


def unpack(whole: Any) -> Any:
    first, *_ = whole
    return first


def spread(whole: Any) -> Any:
    return [*whole]
