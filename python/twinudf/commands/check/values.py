"""What the interpreter holds for the things that it cannot or must not make.

Constants are themselves. The job's functions are real ones too, which only the compiler reads.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from types import ModuleType
from typing import Any

from pyspark.sql import Row


@dataclass(frozen=True)
class Unknown:
    """Known only when the job runs."""

    path: str = ""
    """How the job got it, such as `spark.udf.register`."""
    why: str = "is known only when the job runs"


class Outside(ModuleType):
    """A name in a library that is not imported, since the compiler refuses it by name alone."""

    is_module = False
    """Whether it is sure to be a module, and no function or constant in one."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        is_row = name == "Row" and self.__name__.startswith("pyspark")
        return Row if is_row else Outside(f"{self.__name__}.{name}")


class JobModule(ModuleType):
    """One of the job's own modules."""


class Consumed(tuple[Any, ...]):
    """The items of an iterator."""


@dataclass(eq=False)
class JobClass:
    name: str
    members: dict[str, Any]
    twinudf_compile: bool = True


@dataclass(eq=False)
class Instance:
    of: JobClass


@dataclass(eq=False)
class Partial:
    """A callable with some of its arguments given."""

    callee: Any
    arguments: Sequence[Any] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)
    is_method: bool = False


@dataclass(eq=False)
class Broadcast:
    value: Any


@dataclass(frozen=True)
class Frame:
    """A DataFrame, or the reader of one."""

    columns: Mapping[str, Any]
    """The types that are certain, as Spark's JSON values, by name in lower case."""


def path_of(value: object) -> str:
    if isinstance(value, Outside):
        return value.__name__
    return value.path if isinstance(value, Unknown) else ""


def either(values: Sequence[Any]) -> Any:
    """What holds for a value that may be any of these."""
    return reduce(_either, values) if values else Unknown()


def _either(one: Any, other: Any) -> Any:
    if one is other:
        return one
    if type(one) is type(other) and type(one) in (str, int, float) and one == other:
        return one
    if isinstance(one, Frame) and isinstance(other, Frame):
        return Frame({n: kind for n, kind in one.columns.items() if other.columns.get(n) == kind})
    if isinstance(one, Outside) and path_of(one) == path_of(other):
        return one
    return Unknown(path_of(one) or path_of(other))
