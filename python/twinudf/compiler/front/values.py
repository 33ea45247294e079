"""Values while a function is lowered, and the names that hold them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any, TypeAlias

from twinudf.compiler import ir
from twinudf.compiler.front import kinds
from twinudf.compiler.front.kinds import Kind
from twinudf.compiler.front.source import Definition, Names
from twinudf.compiler.refusal import NotCompiledError

Facts: TypeAlias = Mapping[ir.Expression, frozenset[str]]
"""The tags that some boxed variables are known to have."""


@dataclass(frozen=True, eq=False)
class Value:
    """`code` may be boxed although `kind` is known, after a test has narrowed it."""

    kind: Kind
    code: ir.Expression | None = None
    items: tuple[Value, ...] | None = None
    """In place of code: those of a tuple that has not needed memory yet."""
    if_true: Facts = field(default_factory=dict)
    if_false: Facts = field(default_factory=dict)

    @property
    def is_constant(self) -> bool:
        return isinstance(self.code, ir.Constant) and self.kind not in (kinds.UNBOUND, kinds.BOXED)

    @property
    def is_known(self) -> bool:
        if self.items is not None:
            return all(item.is_known for item in self.items)
        return self.is_constant or isinstance(self.kind, kinds.Static)

    @property
    def known(self) -> Any:
        if self.items is not None:
            return tuple(item.known for item in self.items)
        if isinstance(self.kind, kinds.Static):
            return self.kind.value
        assert isinstance(self.code, ir.Constant)
        return self.code.value


NONE = Value(kinds.NONE, ir.Constant("any", None))
UNBOUND = Value(kinds.UNBOUND, ir.Operation("any", "unbound"))
TRUE, FALSE = (Value(kinds.BOOL, ir.Constant("bool", flag)) for flag in (True, False))
_SMALL_TUPLE = 8


def constant(value: object) -> Value:
    if value is None or isinstance(value, bool):
        return NONE if value is None else TRUE if value else FALSE
    if kind := kinds.SCALARS.get(type(value)) or kinds.COUNTED.get(type(value)):
        return Value(kind, ir.Constant(kind.rep, value))
    if type(value) is tuple and len(value) <= _SMALL_TUPLE:
        return tuple_of(*map(constant, value))
    return Value(kinds.Static(value))


def tuple_of(*items: Value) -> Value:
    return Value(kinds.Tuple(tuple(item.kind for item in items)), items=items)


def operation(kind: Kind, name: str, *operands: ir.Expression) -> Value:
    return Value(kind, ir.Operation(kind.rep, name, operands))


def raw(value: Value) -> ir.Expression:
    """In its kind's own representation."""
    code, kind = value.code, value.kind
    assert code is not None
    if isinstance(code, ir.Constant):
        code = (
            ir.Constant("int", counted(code.value)) if type(code.value) in kinds.COUNTED else code
        )
        check_constant(code.value)
    if code.rep == "any" and kind.rep not in ("any", "void"):
        return ir.Operation(kind.rep, f"unbox_{kind.tag}", (code,))
    return code


def counted(value: Any) -> int:
    found: int = (
        (value - date(1970, 1, 1)).days if type(value) is date else value // timedelta.resolution
    )
    return found


def check_constant(value: object) -> None:
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise NotCompiledError("an integer past 64 bits", "Keep it under 2**63.")
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise NotCompiledError("a string with a lone surrogate", "Use bytes.") from None


def boxed(value: Value) -> ir.Expression:
    assert value.code is not None
    if value.code.rep == "any":
        return value.code
    return ir.Operation("any", f"box_{value.kind.tag}", (raw(value),))


def code_as(kind: Kind, value: Value) -> ir.Expression:
    return boxed(value) if kind.rep == "any" else raw(value)


def narrowed(value: Value, facts: Facts) -> Value:
    if value.code not in facts or not isinstance(value.kind, kinds.Union):
        return value
    assert value.code is not None
    tags = facts[value.code]
    return member(value, kinds.one_of(k for k in value.kind.members if k.tag in tags))


def member(value: Value, kind: Kind) -> Value:
    return (
        NONE
        if kind is kinds.NONE
        else UNBOUND
        if kind is kinds.UNBOUND
        else Value(kind, value.code)
    )


_numbers = itertools.count()


def next_number() -> int:
    return next(_numbers)


@dataclass(eq=False)
class Scope:
    """The local names of one call or comprehension."""

    definition: Definition
    names: Names
    parent: Scope | None = None
    number: int = field(default_factory=next_number)
    _variables: dict[tuple[str, ir.Rep], ir.Variable] = field(default_factory=dict)

    def owner_of(self, name: str) -> Scope | None:
        return self if name in self.names.local else self.parent and self.parent.owner_of(name)

    def variable(self, name: str, rep: ir.Rep) -> ir.Variable:
        """A name has a variable for each representation that it takes."""
        return self._variables.setdefault((name, rep), ir.Variable(rep, name))


@dataclass(eq=False)
class Closure:
    """A lambda or a nested function. Its calls are inlined."""

    definition: Definition
    scope: Scope
    defaults: Mapping[str, Value]


@dataclass(eq=False)
class Iterator:
    """It has no state at run time: `run` emits its loop around the consumer's body."""

    run: Callable[[Callable[[Value], None]], object]
    is_range: bool = False


@dataclass(eq=False)
class TypeOf:
    """`type(value)`, of a value that may have several. It can only be compared."""

    value: Value


@dataclass(eq=False)
class Method:
    """Such as `counts.get`, as an argument."""

    callee: Value
    first: tuple[Value, ...]


def is_inlined(value: Value) -> bool:
    if value.items is not None:
        return any(map(is_inlined, value.items))
    return isinstance(value.kind, kinds.Static) and isinstance(
        value.known, Closure | Iterator | TypeOf | Method
    )


def is_iterator(value: Value) -> bool:
    return isinstance(value.kind, kinds.Static) and isinstance(value.known, Iterator)
