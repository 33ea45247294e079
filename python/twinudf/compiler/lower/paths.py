"""Where paths part and meet, and what each name holds there."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from twinudf.compiler.ir import nodes
from twinudf.compiler.lower import kinds, values
from twinudf.compiler.lower.values import Scope, Value
from twinudf.compiler.refusal import Site

Bindings: TypeAlias = dict[tuple[Scope, str], Value]
Classes: TypeAlias = frozenset[type[BaseException]]
Phis: TypeAlias = dict[tuple[Scope, str, kinds.Kind], nodes.Variable]
"""The variables that the paths to one place assign."""


class PathEnded(Exception):
    """The path that was being lowered has jumped or returned."""


class Edge(NamedTuple):
    patch: list[nodes.Statement]
    """Runs just before the jump. It is filled in once all edges are known."""
    bindings: Bindings
    value: Value


@dataclass(eq=False)
class JoinPoint:
    """A place where paths meet."""

    label: nodes.Label = field(default_factory=nodes.Label)
    edges: list[Edge] = field(default_factory=list)
    number: int = field(default_factory=values.next_number)
    """Scopes with higher numbers have ended by then."""
    classes: Classes = frozenset()
    """For a handler: what may have been raised."""


class Exit(NamedTuple):
    junction: JoinPoint
    finalizers: int
    """How many of the enclosing `finally` clauses a jump to it stays inside."""


class Caught(NamedTuple):
    name: str | None
    classes: Classes
    saved: tuple[Value, ...]
    """Its number and its message."""


class Context(NamedTuple):
    scope: Scope
    returns: Exit
    path: tuple[Hashable, ...] = ()
    """The calls that led here."""
    site: Site | None = None
    """The user's line, also inside library code that is inlined there."""
    handler: JoinPoint | None = None
    breaks: Exit | None = None
    continues: Exit | None = None
    finalizers: tuple[tuple[Context, list[ast.stmt]], ...] = ()
    caught: Caught | None = None
    consumer: Callable[[Value], None] | None = None
    node: ast.AST | None = None
    is_for_none: bool = False
    """Whether only the rows in which some value is None get here."""


def is_same(a: Value, b: Value) -> bool:
    if isinstance(a.kind, kinds.Conflict) and isinstance(b.kind, kinds.Conflict):
        return True
    return a is b or (a.holder is b.holder and a.items is b.items and a.kind == b.kind)


def merge(paths: Sequence[Bindings], before: int, phis: Phis) -> Bindings:
    merged: Bindings = {}
    for key in dict.fromkeys(key for path in paths for key in path):
        scope, name = key
        if scope.number > before:
            continue
        first, *rest = held = [path.get(key, values.UNBOUND) for path in paths]
        if all(is_same(value, first) for value in rest):
            merged[key] = first
            continue
        kind = kinds.join_all(kinds.storable(value.kind) for value in held)
        if isinstance(kind, kinds.Conflict):
            merged[key] = Value(kind)
        elif not kinds.has_a_variable(kind):
            merged[key] = values.member(first, kind)
        elif first.code and all(value.holder is first.holder for value in rest):
            merged[key] = Value(kind, first.holder)
        else:
            merged[key] = Value(kind, phis.setdefault((*key, kind), nodes.Variable(kind, name)))
    return merged
