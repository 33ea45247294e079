"""A function's syntax tree, and the names in it."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, Parameter, Signature
from types import FunctionType
from typing import NamedTuple, TypeAlias

from twinudf.compiler.capture import ownership, source_lookup
from twinudf.compiler.refusal import NotCompiledError, Site, site_of

FunctionNode: TypeAlias = source_lookup.FunctionNode

_LIBRARIES = "twinudf.compiler.library", "twinudf.spark_functions"


class Names(NamedTuple):
    local: frozenset[str]
    once: frozenset[str] = frozenset()
    """Those that one statement binds, and so keep a constant that they are given."""


@dataclass(frozen=True, eq=False)
class Definition:
    node: FunctionNode
    function: FunctionType
    """The outermost one, whose globals and closure it sees."""
    is_nested: bool = False

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "<lambda>")

    @cached_property
    def in_library(self) -> bool:
        """There, integers are not checked, `//` and `%` truncate, and indices are trusted."""
        return is_library(self.function)

    def site(self, line: int) -> Site:
        return Site(self.function.__code__.co_filename, line, self.name)

    @cached_property
    def body(self) -> list[ast.stmt]:
        if isinstance(self.node, ast.Lambda):
            return [ast.copy_location(ast.Return(self.node.body), self.node.body)]
        return self.node.body

    @cached_property
    def is_generator(self) -> bool:
        return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in _own(self.body))

    @cached_property
    def parameters(self) -> list[tuple[ast.arg, Parameter]]:
        """Without their defaults."""
        a = self.node.args
        groups = (
            (a.posonlyargs, Parameter.POSITIONAL_ONLY),
            (a.args, Parameter.POSITIONAL_OR_KEYWORD),
            ([a.vararg] if a.vararg else [], Parameter.VAR_POSITIONAL),
            (a.kwonlyargs, Parameter.KEYWORD_ONLY),
            ([a.kwarg] if a.kwarg else [], Parameter.VAR_KEYWORD),
        )
        return [(arg, Parameter(arg.arg, kind)) for args, kind in groups for arg in args]

    def signature(self, defaults: Iterable[tuple[str, object]]) -> Signature:
        given = dict(defaults)
        return Signature(
            [p.replace(default=given.get(p.name, Parameter.empty)) for _, p in self.parameters]
        )

    @cached_property
    def names(self) -> Names:
        bound = Counter(p.name for _, p in self.parameters)
        outside: set[str] = set()
        for node in _own(self.body):
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                bound[node.id] += 1
            elif isinstance(node, ast.alias):
                bound[node.asname or node.name.partition(".")[0]] += 1
            elif isinstance(node, ast.Global | ast.Nonlocal):
                self._check_is_outermost(node)
                outside.update(node.names)
            elif name := getattr(node, "name", None) or getattr(node, "rest", None):
                bound[name] += 1  # def, class, except and case
        once = frozenset(name for name, count in bound.items() if count == 1)
        return Names(frozenset(bound) - outside, once - outside)

    def _check_is_outermost(self, node: ast.Global | ast.Nonlocal) -> None:
        if self.is_nested and isinstance(node, ast.Global):
            raise NotCompiledError(
                "`global` in a nested function", "Pass the value in.", self.site(node.lineno)
            )

    @cached_property
    def passes_keywords_on(self) -> bool:
        """Whether its `**named` is spread in a call."""
        name, nodes = getattr(self.node.args.kwarg, "arg", None), ast.walk(self.node)
        spread = (node.value for node in nodes if isinstance(node, ast.keyword) and not node.arg)
        return any(isinstance(part, ast.Name) and part.id == name for part in spread)

    @cached_property
    def own_calls(self) -> int:
        """How often it names itself."""
        names = (getattr(n, "id", None) or getattr(n, "attr", None) for n in ast.walk(self.node))
        return sum(name == self.name for name in names)

    def check_generator(self) -> None:
        """Its body is put in the place of the loop that reads it, which must not show."""
        for node in _own(self.body):
            inside = _own(node.body) if isinstance(node, ast.Try) else ()
            guards = any(isinstance(part, ast.Yield | ast.YieldFrom) for part in inside)
            if guards and isinstance(node, ast.Try):  # closing it raises GeneratorExit there
                caught = (ast.unparse(h.type) if h.type else "BaseException" for h in node.handlers)
                guards = any("BaseException" in names or "Exit" in names for names in caught)
            may_stop = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "next"
            has_a_result = isinstance(node, ast.Return) and node.value
            finalizes = isinstance(node, ast.Try) and node.finalbody
            if guards or may_stop or has_a_result or finalizes:
                raise NotCompiledError(
                    f"the generator {self.name}, which calls next, returns a value or cleans up",
                    "Build a list and return it.",
                )

    @cached_property
    def changed_alone(self) -> frozenset[str]:
        """The names whose NumPy array may be changed in place."""
        if self.in_library:
            return frozenset()
        found = ownership.uniquely_owned(self.node, {p.name for _, p in self.parameters})
        return found & self.names.local

    @cached_property
    def only_looped(self) -> frozenset[str]:
        """The names that are bound once, and read only as the source of a loop."""
        nodes = list(ast.walk(self.node))
        sources = [node.iter for node in nodes if isinstance(node, ast.For | ast.comprehension)]
        reads = (n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load))
        return self.names.once - {name.id for name in reads if name not in sources}


def _own(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes that bind and yield in this function, and not in one nested in it."""
    for node in body:
        yield node
        if isinstance(node, ast.comprehension):
            yield from _own([node.iter, *node.ifs])
        elif isinstance(node, FunctionNode):
            yield from _own(filter(None, [*node.args.defaults, *node.args.kw_defaults]))
        elif not isinstance(node, ast.ClassDef):
            yield from _own(ast.iter_child_nodes(node))


def is_library(function: FunctionType) -> bool:
    return str(function.__globals__.get("__name__")).startswith(_LIBRARIES)


def definition_of(function: FunctionType) -> Definition:
    if is_library(function):
        return _in_library(function)
    if function.__code__.co_flags & (CO_COROUTINE | CO_ASYNC_GENERATOR):
        raise NotCompiledError("`async def`", "Write a plain function.", site_of(function))
    return Definition(source_lookup.node_of(function), function)


@cache
def _in_library(function: FunctionType) -> Definition:
    return Definition(source_lookup.trusted_node_of(function), function)
