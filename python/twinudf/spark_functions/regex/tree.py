"""A parsed pattern. The flags are already in its leaves."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from twinudf.compiler.library.regex.character_classes import Edges

ENDLESS = 2**31 - 1


@dataclass(frozen=True)
class Characters:
    members: Edges


@dataclass(frozen=True)
class Anchor:
    kind: int
    """One of those in `anchors`."""
    is_positive: bool = True


@dataclass(frozen=True)
class LineBreak:
    """`\\R`."""


@dataclass(frozen=True)
class Sequence:
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Choice:
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Group:
    body: Node
    number: int | None


@dataclass(frozen=True)
class Atomic:
    """A possessive repeat is one around a greedy repeat."""

    body: Node


@dataclass(frozen=True)
class Look:
    body: Node
    is_ahead: bool
    is_positive: bool


@dataclass(frozen=True)
class Repeat:
    body: Node
    least: int
    most: int
    is_greedy: bool = True
    is_loop: bool = True
    """False for `?`, which Java runs as a choice."""


@dataclass(frozen=True)
class Reference:
    group: Group
    ignores_case: bool


Node: TypeAlias = (
    Characters | Anchor | LineBreak | Sequence | Choice | Group | Atomic | Look | Repeat | Reference
)


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Sequence | Choice):
        return node.parts
    return (node.body,) if isinstance(node, Group | Atomic | Look | Repeat) else ()


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def may_be_empty(node: Node) -> bool:
    if isinstance(node, Characters | LineBreak):
        return False
    if isinstance(node, Reference):
        return may_be_empty(node.group)
    if isinstance(node, Look) or (isinstance(node, Repeat) and node.least == 0):
        return True
    return (any if isinstance(node, Choice) else all)(map(may_be_empty, children(node)))
