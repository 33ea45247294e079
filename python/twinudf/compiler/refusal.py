"""Why a function, or a part of one, stays Python."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterable
from functools import partial
from types import FunctionType, MethodType
from typing import Any, NamedTuple

_LONGEST_QUOTE = 50
KEEP_NO_STATE = (
    "If it is a cache, remove it. If it is filled once, fill it outside the function. If it counts"
    " or collects rows, return the value and aggregate it. If each row needs its own, copy it."
)


class Site(NamedTuple):
    file: str
    line: int
    function: str


def function_behind(target: Any) -> Any:
    """The plain function that a call of a method, a partial, a cache or an object starts in."""
    if isinstance(target, partial | MethodType):
        return function_behind(target.func if isinstance(target, partial) else target.__func__)
    if type(target).__module__ == "functools" and hasattr(target, "cache_info"):
        return function_behind(target.__wrapped__)
    call = inspect.getattr_static(type(target), "__call__", None)
    return call if isinstance(call, FunctionType) else target


def site_of(function: object) -> Site:
    """Of a table function's class, that of its `eval`."""
    function = getattr(function, "eval", None) if isinstance(function, type) else function
    code = getattr(function_behind(function), "__code__", None)
    return Site(code.co_filename, code.co_firstlineno, code.co_name) if code else Site("", 0, "")


class NotCompiledError(TypeError):
    """A function uses something that the compiler cannot reproduce exactly."""

    def __init__(self, construct: str, suggestion: str = "", site: Site | None = None) -> None:
        super().__init__(construct, suggestion, site)
        self.construct, self.site = construct, site
        self.others: list[NotCompiledError] = []
        """The function's other obstacles."""
        self.suggestion = suggestion or (
            "Write it with what docs/what-compiles.md lists, or do that step outside the UDF."
        )

    def among(self, obstacles: Iterable[NotCompiledError]) -> NotCompiledError:
        """Adds those that it does not have yet."""
        known = {one._identity: one for one in (self, *self.others)}
        for other in obstacles:
            known.setdefault(other._identity, other)
        self.others = list(known.values())[1:]
        return self

    @property
    def _identity(self) -> object:
        """Lowering and the search for state both find a change, and word it differently."""
        is_change = self.construct.startswith(("a change to", "an assignment to"))
        return self.site[:2] if is_change and self.site else self.cause

    def reword(self, node: ast.AST, *, in_library: bool) -> None:
        """It is told of each node that it is raised through, the innermost first."""

    @property
    def cause(self) -> str:
        where = f"{self.site.file}:{self.site.line}: " if self.site and self.site.file else ""
        return f"{where}cannot compile {self.construct}."

    def __str__(self) -> str:
        return f"{self.cause} {self.suggestion}"


def quoted(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return f"`{text}`" if len(text) <= _LONGEST_QUOTE else f"`{text[: _LONGEST_QUOTE - 3]}...`"


class UnknownNameError(NotCompiledError):
    """Its construct is a dotted name, which the user may know by another."""

    _is_worded = False

    def reword(self, node: ast.AST, *, in_library: bool) -> None:
        named = node.func if isinstance(node, ast.Call) else node
        is_first, self._is_worded = not self._is_worded, True
        if is_first and not in_library and isinstance(named, ast.Name | ast.Attribute):
            written, package = ast.unparse(named), self.construct.partition(".")[0]
            is_said = f".{self.construct}".endswith(f".{written}")
            if written.replace(".", "_").isidentifier() and not is_said:
                is_plain = written.startswith(f"{package}.")
                self.construct = written if is_plain else f"{written} ({self.construct})"


class InExpressionError(NotCompiledError):
    """Its construct reads on from the user's expression, which is put before it."""

    _is_worded = False

    def reword(self, node: ast.AST, *, in_library: bool) -> None:
        if not in_library and not self._is_worded:
            self.construct, self._is_worded = f"{quoted(node)}, {self.construct}", True


class UnknownObjectError(InExpressionError):
    """Of a call, only what is called is put before it."""

    def reword(self, node: ast.AST, *, in_library: bool) -> None:
        super().reword(node.func if isinstance(node, ast.Call) else node, in_library=in_library)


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
