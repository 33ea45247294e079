"""Why a function, or a part of one, stays Python."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Site(NamedTuple):
    file: str
    line: int
    function: str


def site_of(function: object) -> Site:
    code = getattr(function, "__code__", None)
    return Site(code.co_filename, code.co_firstlineno, code.co_name) if code else Site("", 0, "")


class NotCompiledError(TypeError):
    """A function uses something that the compiler cannot reproduce exactly."""

    def __init__(self, construct: str, way_round: str = "", site: Site | None = None) -> None:
        super().__init__(construct, way_round, site)
        self.construct, self.site = construct, site
        self.others: list[NotCompiledError] = []
        """The function's other obstacles."""
        self.way_round = (
            way_round or "Write it with what docs/language.md and standard-library.md list."
        )

    def among(self, obstacles: Iterable[NotCompiledError]) -> NotCompiledError:
        self.others = [other for other in obstacles if other is not self]
        return self

    @property
    def cause(self) -> str:
        where = f"{self.site.file}:{self.site.line}: " if self.site and self.site.file else ""
        return f"{where}cannot compile {self.construct}."

    def __str__(self) -> str:
        return f"{self.cause} {self.way_round}"


class WrongResultError(NotCompiledError):
    """It may return another type than is declared, which Spark would coerce in its own way."""


class NoSourceError(NotCompiledError):
    """No text was found that compiles to the function's bytecode."""


class UndefinedNameError(NotCompiledError):
    name = ""


class NeedsConstantError(NotCompiledError):
    """Unrolling a loop, or inlining a helper, may make the value a constant."""


class SharedStateError(NotCompiledError):
    """A row could change what later rows read, so no row may be compiled."""
