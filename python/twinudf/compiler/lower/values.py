"""Values while a function is lowered, and the names that hold them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any, TypeAlias

from twinudf.compiler.capture.source import Definition, Names
from twinudf.compiler.ir import nodes
from twinudf.compiler.library.arrays import storage as arrays
from twinudf.compiler.library.decimals import storage as decimals
from twinudf.compiler.lower import kinds
from twinudf.compiler.lower.kinds import Kind
from twinudf.compiler.refusal import NotCompiledError

Facts: TypeAlias = Mapping[nodes.Expression, frozenset[str]]
"""The tags that some variables are known to have."""


@dataclass(frozen=True, eq=False)
class Value:
    """`kind` is narrower than the type of `code` after a test."""

    kind: Kind
    code: nodes.Expression | None = None
    items: tuple[Value, ...] | None = None
    """In place of code: those of a tuple, some of which may be Static."""
    if_true: Facts = field(default_factory=dict)
    if_false: Facts = field(default_factory=dict)
    tested: nodes.Expression | None = None
    """For a None that a test has found, the variable that it was found in."""

    @property
    def holder(self) -> nodes.Expression | None:
        return self.tested or self.code

    @property
    def is_constant(self) -> bool:
        return isinstance(self.code, nodes.Constant) and self.kind is not kinds.UNBOUND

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
        assert isinstance(self.code, nodes.Constant)
        return self.code.value


NONE, UNBOUND = (Value(kind, nodes.Constant(kind, None)) for kind in (kinds.NONE, kinds.UNBOUND))
TRUE, FALSE = (Value(kinds.BOOL, nodes.Constant(kinds.BOOL, flag)) for flag in (True, False))
_SMALL_TUPLE = 8


def constant(value: object) -> Value:
    if value is None or isinstance(value, bool):
        return NONE if value is None else TRUE if value else FALSE
    if kind := kinds.SCALARS.get(type(value)) or kinds.COUNTED.get(type(value)):
        return Value(kind, nodes.Constant(kind, value))
    if type(value) is tuple and len(value) <= _SMALL_TUPLE:
        return tuple_of(*map(constant, value))
    if found := as_a_record(value):  # with no identity to keep, it is like one of a row's
        return operation(found[0], "compose", *map(constant, found[1]))
    if vector := arrays.of_a_captured_vector(value):
        size, is_sparse, indices, held = map(constant, vector)
        parts = _record(arrays.Indices, indices), _record(arrays.Floats, held)
        return _record(arrays.Vector, size, is_sparse, *parts)
    return Value(kinds.Static(value))


def _record(python: type, *parts: Value) -> Value:
    return operation(kinds.Record(tuple(part.kind for part in parts), python), "compose", *parts)


def as_a_record(value: object) -> tuple[kinds.Record, tuple[object, ...]] | None:
    """The kind and the parts of a Decimal or of one of NumPy's values."""
    if parts := decimals.of_constant(value):
        return kinds.DECIMAL, parts
    if found := arrays.of_constant(value):
        return kinds.Record((kinds.SCALARS[type(found[1])],), found[0]), found[1:]
    return None


def tuple_of(*items: Value) -> Value:
    return Value(kinds.Tuple(tuple(item.kind for item in items)), items=items)


def operation(kind: Kind, name: str, *operands: Value, attribute: object = None) -> Value:
    return Value(kind, nodes.Operation(kind, name, tuple(map(raw, operands)), attribute))


def cast(kind: Kind, value: Value) -> Value:
    """The same value, as another kind that is stored alike or that has more members."""
    return value if kind is value.kind else operation(kind, "cast", value)


def raw(value: Value) -> nodes.Expression:
    """Its code, with its kind as the type."""
    code, kind = value.code, value.kind
    assert code is not None
    if isinstance(code, nodes.Constant):
        if kind is kinds.STR:
            check_constant(code.value)
        return (
            nodes.Constant(kind, counted(code.value)) if type(code.value) in kinds.COUNTED else code
        )
    return (
        code if code.type is kind or code.type == kind else nodes.Operation(kind, "cast", (code,))
    )


def as_number(value: Value, kind: Kind) -> Value:
    """A bool as an int, or either as a float."""
    if value.kind is kind:
        return value
    if value.is_constant and abs(value.known) < 2**1023:
        return constant(int(value.known) if kind is kinds.INT else float(value.known))
    if value.kind is kinds.BOOL:
        return as_number(operation(kinds.INT, "from_bool", value), kind)
    return operation(kinds.FLOAT, "to_float", value)


def has_tags(value: Value, tags: Sequence[str]) -> Value:
    """`value` must be simple."""
    inside = frozenset(kind.tag for kind in value.kind.members if kind.tag in tags)
    outside = frozenset(kind.tag for kind in value.kind.members) - inside
    if not inside or not outside:
        return constant(bool(inside))
    assert value.code is not None
    test = nodes.Operation(kinds.BOOL, "has_tag", (value.code,), inside)
    return Value(kinds.BOOL, test, None, {value.code: inside}, {value.code: outside})


def counted(value: Any) -> int:
    found: int = (
        (value - date(1970, 1, 1)).days if type(value) is date else value // timedelta.resolution
    )
    return found


def check_constant(value: object) -> None:
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise NotCompiledError(
            "an integer past 64 bits", "Keep it under 2**63, or make it a float."
        )
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise NotCompiledError("a string with a lone surrogate", "Use bytes.") from None


def narrowed(value: Value, facts: Facts) -> Value:
    if value.code not in facts or not isinstance(value.kind, kinds.Union):
        return value
    assert value.code is not None
    tags = facts[value.code]
    found = member(value, kinds.one_of(k for k in value.kind.members if k.tag in tags))
    return found if found.code is value.code else replace(found, tested=value.code)


def member(value: Value, kind: Kind) -> Value:
    if kind is kinds.NONE or kind is kinds.UNBOUND:
        return NONE if kind is kinds.NONE else UNBOUND
    return Value(kind, value.code)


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

    def owner_of(self, name: str) -> Scope | None:
        return self if name in self.names.local else self.parent and self.parent.owner_of(name)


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
    bounds: tuple[Value, ...] = ()
    """The start, stop and step of a range."""


@dataclass(eq=False)
class TypeOf:
    """`type(value)`, of a value that may have several. It can only be compared."""

    value: Value


@dataclass(eq=False)
class Method:
    """Such as `counts.get`, as an argument."""

    callee: Value
    first: tuple[Value, ...]
    named: Mapping[str, Value] = field(default_factory=dict)
    """Those of a `partial`."""


@dataclass(eq=False)
class Keywords:
    """A function's `**named`, which it passes on."""

    named: Mapping[str, Value]


@dataclass(eq=False)
class Super:
    """What `super()` gives in a method of `owner`."""

    owner: type
    holder: Value


def identity(known: Any) -> Hashable:
    """Tells known values apart, with no call of their own `__eq__` or `__repr__`."""
    if type(known) in (tuple, list):
        return type(known), *map(identity, known)
    is_plain = type(known) in kinds.SCALARS or type(known) in kinds.COUNTED
    return kinds.Static(known) if not is_plain and kinds.can_be_chosen(known) else repr(known)


def is_inlined(value: Value) -> bool:
    if value.items is not None:
        return any(map(is_inlined, value.items))
    return isinstance(value.kind, kinds.Static) and isinstance(
        value.known, Closure | Iterator | TypeOf | Method | Keywords | Super
    )


def is_iterator(value: Value) -> bool:
    return isinstance(value.kind, kinds.Static) and isinstance(value.known, Iterator)


def unrolled(items: Sequence[Value]) -> Value:
    """An iterator whose loop has a body for each item."""
    return constant(Iterator(lambda consume: list(map(consume, items))))
