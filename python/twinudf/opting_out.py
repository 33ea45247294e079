"""Functions that are meant to stay Python: `twinudf.keep_python`, and twinudf's own."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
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


def internal(part: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that a `part` of twinudf hands to Spark. It is no UDF of the user's, so strict
    accepts it, and Ledger.java leaves it out of the report by its name."""
    named = partial(function)
    vars(named)["__name__"] = f"twinudf.{part}"
    return keep_python(named)


def has_opted_out(function: object) -> bool:
    return getattr(function, _ATTRIBUTE, True) is False
