"""A program: functions of structured statements over typed variables.

A variable is assigned once, except where paths meet, and may be given a value of a subtype. An
operand is an expression with no effect, so an operation that has one is a whole statement.

A row ends in one of three ways. The entry function returns its result. Or it unwinds, for an
exception that nothing caught. Or a statement hands it over, because the twin cannot finish it.
Python then runs each row that has not returned, from its start.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from twinudf.compiler.ir.causes import Cause
from twinudf.compiler.ir.types import BOOL, Type
from twinudf.compiler.refusal import Site


@dataclass(eq=False, slots=True)
class Variable:
    type: Type
    hint: str = "t"


@dataclass(eq=False, slots=True)
class Constant:
    type: Type
    value: Any


@dataclass(eq=False, slots=True)
class Operation:
    """One of `operations.SIGNATURES`, which says what its attribute is."""

    type: Type
    name: str
    operands: tuple[Expression, ...] = ()
    attribute: Any = None


Expression: TypeAlias = Variable | Constant | Operation


class Label:
    __slots__ = ()


@dataclass(eq=False, slots=True)
class Assign:
    target: Variable | None
    value: Expression


@dataclass(eq=False, slots=True)
class Call:
    """If the function unwinds, `on_error` runs, and does not reach its own end."""

    targets: list[Variable]
    function: Function
    operands: tuple[Expression, ...]
    on_error: list[Statement] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class If:
    test: Expression
    body: list[Statement]
    otherwise: list[Statement] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Block:
    """A Jump to its label leaves it. With no label it only holds statements."""

    label: Label | None
    body: list[Statement]


@dataclass(eq=False, slots=True)
class Loop:
    """It repeats for ever. A Jump to its label starts the next round."""

    label: Label
    body: list[Statement]


@dataclass(eq=False, slots=True)
class ForEach:
    """A Loop over a list, which may change meanwhile. It ends after the last item."""

    label: Label
    target: Variable
    items: Expression
    body: list[Statement]


@dataclass(eq=False, slots=True)
class Jump:
    label: Label


@dataclass(eq=False, slots=True)
class Return:
    values: tuple[Expression, ...] = ()


@dataclass(eq=False, slots=True)
class Unwind:
    """Leaves the function with the exception that `fail` has set."""


@dataclass(eq=False, slots=True)
class HandOver:
    cause: Cause


Statement: TypeAlias = (
    Assign | Call | If | Block | Loop | ForEach | Jump | Return | Unwind | HandOver
)


@dataclass(eq=False)
class Function:
    name: str
    parameters: list[Variable]
    results: tuple[Type, ...]
    """At most one, until layout."""
    body: list[Statement]
    site: Site | None = None
    """None for the library's."""
    further_causes: tuple[Cause, ...] = ()
    """Of an entry: the obstacles that no row reaches, since it is handed over at an earlier one."""
    is_cached_lookup: bool = False
    """Whether the only lists that it touches are a cache, which changes no answer."""


_OPPOSITES = {"==": "!=", "!=": "=="}
_NO_BLOCKS: tuple[list[Statement], ...] = ()


def blocks_of(statement: Any) -> tuple[list[Statement], ...]:
    kind = type(statement)
    if kind is Assign:
        return _NO_BLOCKS
    if kind is If:
        return statement.body, statement.otherwise
    if kind is Call:
        return (statement.on_error,)
    return (statement.body,) if kind in (Block, Loop, ForEach) else _NO_BLOCKS


def walk(body: list[Statement]) -> list[Statement]:
    """Every statement, in the order of the text."""
    found: list[Statement] = []

    def visit(block: list[Statement]) -> None:
        for statement in block:
            found.append(statement)
            for inner in blocks_of(statement):
                visit(inner)

    visit(body)
    return found


def inputs_of(statement: Any) -> tuple[Expression, ...]:
    kind = type(statement)
    if kind is Assign:
        return (statement.value,)
    if kind is If or kind is ForEach:
        return (statement.test if kind is If else statement.items,)
    found: tuple[Expression, ...] = (
        statement.operands if kind is Call else statement.values if kind is Return else ()
    )
    return found


def change_inputs(statement: Any, change: Callable[[Expression], Expression]) -> None:
    kind = type(statement)
    if kind is Assign:
        statement.value = change(statement.value)
    elif kind is If:
        statement.test = change(statement.test)
    elif kind is ForEach:
        statement.items = change(statement.items)
    elif kind is Call:
        statement.operands = tuple(map(change, statement.operands))
    elif kind is Return:
        statement.values = tuple(map(change, statement.values))


def targets_of(statement: Any) -> list[Variable]:
    kind = type(statement)
    if kind is Assign or kind is ForEach:
        return [statement.target] if statement.target else []
    return statement.targets if kind is Call else []


def parts_of(statement: Statement) -> list[Expression]:
    """Its inputs and all their operands, at any depth."""
    found = list(inputs_of(statement))
    for part in found:
        if type(part) is Operation:
            found += part.operands
    return found


def reads_of(statement: Statement) -> list[Variable]:
    return [part for part in parts_of(statement) if type(part) is Variable]


def operation_of(statement: Statement) -> str:
    """The name of the operation that it consists of, if it does."""
    if type(statement) is Assign and type(statement.value) is Operation:
        return statement.value.name
    return ""


def negated(test: Expression) -> Expression:
    if type(test) is Operation and test.name == "!":
        return test.operands[0]
    if type(test) is Operation and test.name in _OPPOSITES:
        return Operation(BOOL, _OPPOSITES[test.name], test.operands)
    return Operation(BOOL, "!", (test,))


def reachable(entry: Function) -> Iterator[Function]:
    """Each function once, after those that it calls. There is no recursion."""
    seen: set[Function] = set()

    def visit(function: Function) -> Iterator[Function]:
        seen.add(function)
        for statement in walk(function.body):
            if type(statement) is Call and statement.function not in seen:
                yield from visit(statement.function)
        yield function

    return visit(entry)
