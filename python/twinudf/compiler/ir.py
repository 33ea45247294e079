"""The program that both back ends print: structured jumps over a few representations.

A failing call sets the row's `error` and returns, so the language has no exceptions of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Rep: TypeAlias = Literal["bool", "int", "float", "text", "items", "any", "error", "void"]


@dataclass(eq=False)
class Variable:
    rep: Rep
    hint: str = "t"


@dataclass(eq=False)
class Constant:
    rep: Rep
    value: object


@dataclass(eq=False)
class Operation:
    """An operator, or a method of the run time's Row. It is pure unless it is a whole statement."""

    rep: Rep
    name: str
    operands: tuple[Expression, ...] = ()


@dataclass(eq=False)
class Call:
    rep: Rep
    function: Function
    operands: tuple[Expression, ...]


Expression: TypeAlias = Variable | Constant | Operation | Call


class Label:
    pass


@dataclass
class Assign:
    target: Variable | None
    value: Expression


@dataclass
class If:
    test: Expression
    body: list[Statement]
    otherwise: list[Statement] = field(default_factory=list)


@dataclass
class Block:
    """A Jump to its label leaves it. With no label it only holds statements."""

    label: Label | None
    body: list[Statement]


@dataclass
class Loop:
    """It repeats for ever. A Jump to its label starts the next round."""

    label: Label
    body: list[Statement]


@dataclass
class Jump:
    label: Label


@dataclass
class Return:
    value: Expression | None = None


@dataclass
class Explain:
    """Works out an error's message, which is left out until somebody will read it."""

    body: list[Statement]


Statement: TypeAlias = Assign | If | Block | Loop | Jump | Return | Explain


@dataclass(eq=False)
class Function:
    hint: str
    rep: Rep
    parameters: list[Variable]
    body: list[Statement]
    is_tidy: bool = False


def blocks_of(statement: Statement) -> list[list[Statement]]:
    if isinstance(statement, If):
        return [statement.body, statement.otherwise]
    return [statement.body] if isinstance(statement, Block | Loop | Explain) else []


def walk(body: list[Statement]) -> Iterator[Statement]:
    pending = list(body)
    while pending:
        statement = pending.pop()
        yield statement
        for block in blocks_of(statement):
            pending += block


def expression_of(statement: Statement) -> Expression | None:
    if isinstance(statement, If):
        return statement.test
    return statement.value if isinstance(statement, Assign | Return) else None


def parts(expression: Expression | None) -> Iterator[Expression]:
    pending = [expression] if expression else []
    while pending:
        part = pending.pop()
        yield part
        if isinstance(part, Operation | Call):
            pending += part.operands
