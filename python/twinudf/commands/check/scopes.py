"""The names of a module or of one call, and functions that are made in them but never run."""

from __future__ import annotations

import ast
import builtins
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import CellType, CodeType, FunctionType
from typing import Any, TypeAlias

from twinudf.commands.check.values import Unknown, either

FunctionNode: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Bindings: TypeAlias = dict[str, Any]

REBOUND = "<rebound>"
"""Among a module's names: those that a function declares `global`, and so may set at any time."""
_UNBOUND = Unknown()


@dataclass(eq=False)
class Scope:
    file: Path
    globals: Bindings
    cells: dict[str, CellType] = field(default_factory=dict)
    """Its own, and those of the calls around it."""
    own: frozenset[str] | None = None
    """None for a module."""
    results: list[Any] = field(default_factory=list)
    around_class: Scope | None = None
    """For a class's body, whose names its functions do not see."""

    def inner(self, names: Iterable[str]) -> Scope:
        own = {name: CellType(_UNBOUND) for name in names}
        return Scope(self.file, self.globals, self.cells | own, frozenset(own))

    def get(self, name: str) -> Any:
        if name in self.cells:
            value = self.cells[name].cell_contents
        elif name in self.globals[REBOUND]:
            value = Unknown()
        else:
            value = self.globals.get(name, getattr(builtins, name, Unknown()))
        return Unknown(name, value.why) if isinstance(value, Unknown) and not value.path else value

    def bind(self, name: str, value: Any) -> None:
        if name not in self.cells:
            self.globals[name] = value
        else:
            self.cells[name].cell_contents = value if name in (self.own or ()) else Unknown()

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self.bind(name, Unknown())

    def saved(self) -> Bindings:
        if self.own is None:
            return dict(self.globals)
        held = {name: self.cells[name].cell_contents for name in self.own}
        return {name: value for name, value in held.items() if value is not _UNBOUND}

    def restore(self, ways: Sequence[Bindings]) -> None:
        """To what holds after any of several ways through the code."""
        names = {name for way in ways for name in way}
        merged = {name: either([way[name] for way in ways if name in way]) for name in names}
        if self.own is None:
            self.globals.clear()
            self.globals.update(merged)
        for name in self.own or ():
            self.cells[name].cell_contents = merged.get(name, _UNBOUND)

    def function(self, node: FunctionNode) -> FunctionType:
        """Without its defaults and hints."""
        code = _code_of(node, str(self.file), tuple(self.cells))
        closure = tuple(self.cells[name] for name in code.co_freevars)
        return FunctionType(code, self.globals, closure=closure)


@cache
def _code_of(node: FunctionNode, file: str, around: tuple[str, ...]) -> CodeType:
    outer = ast.parse(f"def outer({', '.join(around)}): pass").body[0]
    assert isinstance(outer, ast.FunctionDef)
    if isinstance(node, ast.Lambda):
        outer.body = [ast.Expr(node)]
    else:
        outer.body = [node] if node.name in around else [ast.Global([node.name]), node]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        module = ast.fix_missing_locations(ast.Module([outer], []))
        code = compile(module, file, "exec", dont_inherit=True)
    for _ in range(2):
        code = [part for part in code.co_consts if isinstance(part, CodeType)][-1]
    return code


def stored_names(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Those that the nodes bind in their own scope."""
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
            yield name  # def, class, except and case
        if not isinstance(node, FunctionNode | ast.ClassDef | ast.comprehension):
            yield from stored_names(ast.iter_child_nodes(node))
