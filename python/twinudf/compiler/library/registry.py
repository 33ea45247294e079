"""Which library functions stand for which of Python's, and the hints that choose among them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Generic, TypeAlias, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
T = TypeVar("T")

# A parameter that is annotated `Any` takes a union whole. With any other annotation, `object` too,
# the function is compiled for each member. `int` takes a bool as an int.
Text: TypeAlias = Any
"""str or bytes, and the same in one call."""
Real: TypeAlias = float
"""A float, or an int or a bool made into one."""
Plain: TypeAlias = Any
"""None, a number, a text, a list or a tuple."""
Items: TypeAlias = Any
"""A list, a tuple or a Row that exists at run time."""
RowList: TypeAlias = Any
"""A list that exists at run time. `list` also takes a captured one, which is copied to fit."""
CapturedList: TypeAlias = Any
Table: TypeAlias = Any
"""Any captured collection."""
Listed: TypeAlias = Any
"""A captured list, tuple or range."""
Lookup: TypeAlias = Any
"""A captured dict. `dict` and `set` are those of a row, and a captured one is copied to fit."""
Hashed: TypeAlias = Any
"""A row's dict, set, or view of a dict."""
SetLike: TypeAlias = Any
"""A set, a frozenset or a dict's keys, captured or not."""
Callback: TypeAlias = Any
Split: TypeAlias = Any
"""What urlsplit or urlparse gives."""
Boxed: TypeAlias = Any
"""A value whose type the compiler does not follow."""
Vector: TypeAlias = Any
"""Spark ML's."""
ndarray: TypeAlias = Any
NumpyScalar: TypeAlias = Any
Number: TypeAlias = Any
"""A bool, an int, a float or one of NumPy's scalars, as it is."""
ArrayLike: TypeAlias = Any
"""An array, a vector, a list or a tuple."""


class Omitted:
    """The default of an argument for which None would mean something else."""


OMITTED: Any = Omitted()

IMPLEMENTATIONS: dict[Hashable, list[Any]] = {}
"""The first whose annotations fit is taken."""
INLINED: set[object] = set()
CACHED_LOOKUPS: set[object] = set()
FOLDED: dict[object, str] = {}
ORDER_FREE: set[object] = {sorted, min, max, sum, any, all, len, operator.contains}
"""What gives the same whatever the order of a set that it loops over, as a rule."""
BUILDS_A_SET: set[object] = set()
"""The same holds for these, in a program that shows the order of no set."""


def implements(*targets: Hashable) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        for target in targets:
            IMPLEMENTATIONS.setdefault(target, []).append(function)
        return function

    return register


def text_method(name: str) -> Callable[[Function], Function]:
    return implements(getattr(str, name), getattr(bytes, name))


def inline(function: Function) -> Function:
    """So that its constant arguments stay constants."""
    INLINED.add(function)
    return function


def cached_lookup(function: Function) -> Function:
    """Its only list is the row's cache, so it does not keep loops from being fused."""
    CACHED_LOOKUPS.add(function)
    return function


def folded(what: str) -> Callable[[Function], Function]:
    """The compiler runs it, on constants. `what` names the argument in a refusal."""

    def register(function: Function) -> Function:
        FOLDED[function] = what
        return function

    return register


class Lazy(Generic[T]):
    """A constant that is worked out when a program first needs it."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make

    @cached_property
    def value(self) -> T:
        return self._make()


def lazy(make: Callable[[], T]) -> T:
    found: Any = Lazy(make)
    return found  # type: ignore[no-any-return]


def raises(kind: type[Exception], attempt: Callable[[], object]) -> bool:
    """Whether this Python does, where versions differ."""
    try:
        attempt()
    except Exception as error:
        return isinstance(error, kind)
    return False


def accepts(attempt: Callable[[], object]) -> bool:
    return not raises(ValueError, attempt)


def slice_of(whole: Any, start: Any, stop: Any, step: Any) -> Any:
    """Syntax as a function, which can be implemented and tried like any other."""
    return whole[start:stop:step]


def unpack(whole: Any) -> Any:
    first, *_ = whole
    return first


def spread(whole: Any) -> Any:
    return [*whole]
