"""The table of replaced functions. The optimizer rule, `explain` and the docs derive from it."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, TypeAlias, TypeVar

from twinudf.spark_functions.expression import Expression

RowFunction: TypeAlias = Callable[..., Any]
Builder = TypeVar("Builder", bound=Callable[[Expression], "RowFunction | None"])


@dataclass(frozen=True)
class Replacement:
    keys: tuple[str, ...]
    """The classes of Spark's expression, over all versions. "Class.method" is a call of a method,
    and "Outer(Inner)" an expression together with its first argument."""
    examples: Mapping[str, str]
    """By the name of each SQL function that it serves: a call that the plugin leaves on the CPU."""
    left_to_spark: str = ""
    """The arguments for which it does not replace Spark's function."""
    since: str = "3.5"
    """The first Spark that has its functions."""
    build: Callable[[Expression], RowFunction | None] | None = None
    kernel: str = ""
    """In the place of `build`: the name of a hand-written kernel."""
    takes_nulls: bool = False


_ENTERED: list[Replacement] = []


def enter(replacement: Replacement) -> None:
    _ENTERED.append(replacement)


def replaces(
    *keys: str,
    examples: Mapping[str, str],
    left_to_spark: str = "",
    since: str = "3.5",
    takes_nulls: bool = False,
) -> Callable[[Builder], Builder]:
    """For a function that takes an `Expression`, and gives the function of one row's arguments.

    It raises UnsupportedArguments for constants or types that it has not matched, and gives None
    for an expression that is another entry's. A NULL argument gives NULL, unless it `takes_nulls`.
    """

    def entered(build: Builder) -> Builder:
        enter(Replacement(keys, examples, left_to_spark, since, build, "", takes_nulls))
        return build

    return entered


@cache
def replacements() -> tuple[Replacement, ...]:
    package = import_module(__package__)
    for module in pkgutil.walk_packages(package.__path__, f"{__package__}."):
        import_module(module.name)
    return tuple(sorted(_ENTERED, key=lambda one: [*one.examples]))


def keys() -> dict[str, list[Replacement]]:
    found: dict[str, list[Replacement]] = {}
    for replacement in replacements():
        for key in replacement.keys:
            found.setdefault(key, []).append(replacement)
    return found
