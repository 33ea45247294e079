"""Constants that are costly to make, such as Unicode's tables."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

T = TypeVar("T")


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
