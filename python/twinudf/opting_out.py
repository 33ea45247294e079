"""`twinudf.keep_python`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

_ATTRIBUTE = "twinudf_compile"


def keep_python(function: Function) -> Function:
    """Leaves a function in Python. It may stand above or below `@udf`.

    Code that does not import twinudf can set `function.twinudf_compile = False` instead.
    """
    is_udf = hasattr(function, "asNondeterministic")
    setattr(getattr(function, "func") if is_udf else function, _ATTRIBUTE, False)  # noqa: B009
    return function


def has_opted_out(function: object) -> bool:
    return getattr(function, _ATTRIBUTE, True) is False
