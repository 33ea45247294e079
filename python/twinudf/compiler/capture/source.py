"""A function's syntax tree, proved to be that of its bytecode, and the names in it."""

from __future__ import annotations
import __future__

import ast
import linecache
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, Parameter, Signature
from types import CodeType, FunctionType
from typing import NamedTuple, TypeAlias

from twinudf.compiler.refusal import NotCompiledError, Site, site_of

FunctionNode: TypeAlias = ast.FunctionDef | ast.Lambda

_LIBRARY = "twinudf.compiler.library"
_HISTORY_LINES = 2000
_PROMPT_FILE = "<stdin>"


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
        if a.kwarg and not self.in_library:
            raise NotCompiledError(f"**{a.kwarg.arg}", "Name each parameter.")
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
        if self.is_nested:
            construct = f"`{type(node).__name__.lower()}` in a nested function"
            raise NotCompiledError(construct, "Return the value instead.", self.site(node.lineno))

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
    return str(function.__globals__.get("__name__")).startswith(_LIBRARY)


def definition_of(function: FunctionType) -> Definition:
    if is_library(function):
        return _in_library(function)
    code = function.__code__
    site = site_of(function)
    if code.co_flags & (CO_COROUTINE | CO_ASYNC_GENERATOR):
        raise NotCompiledError("`async def`", "Write a plain function.", site)
    wanted, seen = _fingerprint(code), False
    for tree in _trees(function):
        seen = True
        for node in _candidates(tree, code, anywhere=code.co_filename == _PROMPT_FILE):
            if wanted in map(_fingerprint, _compiled(node, tree, code)):
                return Definition(node, function)
    if seen and code.co_filename != _PROMPT_FILE:
        raise NotCompiledError(
            f"{code.co_name}, whose source does not match its bytecode",
            "If the file has changed, start Python again.",
            site,
        )
    raise NotCompiledError(
        f"{code.co_name}, whose source Python has not kept", "Define it in a file.", site
    )


@cache
def _in_library(function: FunctionType) -> Definition:
    nodes = (_candidates(tree, function.__code__) for tree in _trees(function))
    return Definition(next(next(nodes)), function)


def _trees(function: FunctionType) -> Iterator[ast.Module]:
    file = function.__code__.co_filename
    linecache.checkcache(file)  # the module may have been edited and reloaded
    lines = linecache.getlines(file, function.__globals__)
    texts = ["".join(lines)] if lines else _typed() if file == _PROMPT_FILE else []
    for text in texts:
        with suppress(SyntaxError, ValueError):
            yield _parse(text)


@lru_cache(64)
def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python has given them once
        return ast.parse(text)


def _typed() -> Iterator[str]:
    """What may be statements in the prompt's history, the latest first."""
    if not (readline := sys.modules.get("readline")):
        return
    last = readline.get_current_history_length()
    numbers = range(max(last - _HISTORY_LINES, 0) + 1, last + 1)
    lines = [readline.get_history_item(number) or "" for number in numbers]
    starts = [i for i, line in enumerate(lines) if line[:1] not in " \t)]}"]
    for start, stop in reversed(list(zip(starts, [*starts[1:], len(lines)], strict=False))):
        yield "\n".join(lines[start:stop]) + "\n"


def _candidates(tree: ast.Module, code: CodeType, anywhere: bool = False) -> Iterator[FunctionNode]:
    for node in ast.walk(tree):
        if isinstance(node, FunctionNode) and getattr(node, "name", "<lambda>") == code.co_name:
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            if anywhere or first == code.co_firstlineno:
                yield node


def _compiled(node: FunctionNode, tree: ast.Module, like: CodeType) -> Iterator[CodeType]:
    """Inside a function that has the same free names. A method call on an imported name compiles
    in another way, and a notebook compiles the import apart, so both ways are tried."""
    outer = ast.parse(f"def outer({', '.join(like.co_freevars)}): pass").body[0]
    assert isinstance(outer, ast.FunctionDef)
    if isinstance(node, ast.Lambda):
        outer.body = [ast.Expr(node)]
    else:
        outer.body = [node] if node.name in like.co_freevars else [ast.Global([node.name]), node]
    imports: list[ast.stmt] = [
        ast.Import([ast.alias(part.asname or part.name.partition(".")[0])])
        for part in _own(tree.body)
        if isinstance(part, ast.alias) and part.name != "*"
    ]
    flags = like.co_flags & __future__.annotations.compiler_flag
    for before in (imports, []):
        module = ast.fix_missing_locations(ast.Module([*before, outer], []))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            code = compile(module, like.co_filename, "exec", flags, dont_inherit=True)
        for _ in range(2):
            code = [c for c in code.co_consts if isinstance(c, CodeType)][-1]
        yield code


def _fingerprint(value: object) -> object:
    if isinstance(value, CodeType):
        names = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
        counts = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount
        handlers = getattr(value, "co_exceptiontable", b"")
        constants = value.co_consts
        if sys.version_info < (3, 11):  # a nested function's qualified name follows its code
            pairs = zip((None, *constants), constants, strict=False)
            constants = tuple(c for before, c in pairs if not isinstance(before, CodeType))
        return value.co_code, names, counts, handlers, [_fingerprint(c) for c in constants]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)
