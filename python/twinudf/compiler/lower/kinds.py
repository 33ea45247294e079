"""What lowering knows about a value: its type, or that it is one object that is known now.

A kind is an IR type, or a Static or a Conflict, which no variable can hold.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import partial, reduce
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any

from twinudf.compiler.capture import objects
from twinudf.compiler.ir import types
from twinudf.compiler.ir.types import (
    ANY,
    BOOL,
    BYTES,
    DATE,
    FLOAT,
    INT,
    NEVER,
    NONE,
    SPAN,
    STR,
    TAGS,
    UNBOUND,
    Plain,
    Record,
    Tuple,
    Union,
)
from twinudf.compiler.ir.types import Type as Kind
from twinudf.compiler.library.language.tuples import VaryingTuple
from twinudf.compiler.refusal import KEEP_NO_STATE, NotCompiledError, SharedStateError

__all__ = [
    "ANY",
    "BOOL",
    "BYTES",
    "DATE",
    "FLOAT",
    "INT",
    "NEVER",
    "NONE",
    "SPAN",
    "STR",
    "TAGS",
    "UNBOUND",
    "Kind",
    "Plain",
    "Record",
    "Tuple",
    "Union",
]

NUMBERS = (BOOL, INT, FLOAT)
TEXTS = (STR, BYTES)
SCALARS: dict[Any, Plain] = {kind.python: kind for kind in (NONE, BOOL, INT, FLOAT, STR, BYTES)}
COUNTED: dict[Any, Plain] = {date: DATE, timedelta: SPAN}

# What the library finds inside an ANY.
ANY_LIST = Plain("list", "list", list, types.List(ANY))
ANY_TUPLE = Plain("tuple", "tuple", tuple, ANY_LIST.stored_as)

DECIMAL = Record((BOOL, INT, BYTES, INT), Decimal)
"""As library/decimals/storage.py lays it out."""
CAUGHT = Plain("Exception", "str", stored_as=STR)


class Static(Kind):
    """One object that is known now and has no form at run time, such as a module or a dict."""

    def __init__(self, value: Any) -> None:
        self.value, self.name = value, type(value).__name__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Static) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


@dataclass(frozen=True)
class Choice(Record):
    """One of the known objects that its notes hold as Statics. Its part is that one's number."""

    tag = "choice"
    is_mutable = False

    @property
    def name(self) -> str:  # type: ignore[override]
        return " or ".join(sorted({option.name for option in self.notes}))


@dataclass(frozen=True)
class Instance(Record):
    """An object of one of the user's classes that a row has made."""

    fields: tuple[str, ...] = ()
    has_cells: bool = False
    """Whether each part is a list that holds the attribute, which can then be assigned."""
    tag = "instance"
    is_mutable = False


_CHOSEN = (
    FunctionType,
    MethodType,
    MethodDescriptorType,
    partial,
    type,
    objects.CACHED,
    re.Pattern,
)


def can_be_chosen(known: object) -> bool:
    """A method of a built-in object is made anew each time that it is named, and so cannot."""
    if isinstance(known, BuiltinFunctionType):
        return isinstance(known.__self__, ModuleType)
    return isinstance(known, _CHOSEN) or objects.is_object(known)


def choice_of(options: Iterable[Static]) -> Choice:
    return Choice((INT,), Choice, frozenset(options))


def storable(kind: Kind) -> Kind:
    """The kind that a known object has once it is stored, also inside a tuple."""
    if isinstance(kind, Static) and can_be_chosen(kind.value):
        return choice_of([kind])
    if isinstance(kind, Tuple) and any(storable(item) is not item for item in kind.items):
        return replace(kind, items=tuple(map(storable, kind.items)))
    return kind


def is_variable_tuple(kind: Kind) -> bool:
    """Whether it is a tuple whose length only a row knows."""
    return isinstance(kind, Record) and kind.python is VaryingTuple


def is_of_one_program(kind: Kind) -> bool:
    """Whether it is or holds something that the user has defined. It must have no lists."""
    if isinstance(kind, Static | Choice | Instance) or objects.is_class(python_type(kind)):
        return True
    inner = kind.items if isinstance(kind, Tuple | Record) else kind.members
    return any(part is not kind and is_of_one_program(part) for part in inner)


class Conflict(Kind):
    """Kinds that no variable can hold in turn. It is an error only once the variable is read."""

    def __init__(self, a: Kind, b: Kind) -> None:
        names = ["function" if is_a_function(kind) else kind.name for kind in (a, b)]
        other = "a different" if names[0] == names[1] else "a"
        self.name = f"a {names[0]} on one path and {other} {names[1]} on another"
        self._are_tuples = isinstance(a, Tuple) and isinstance(b, Tuple)

    def refusal(self) -> NotCompiledError:
        suggestion = "Use it inside each branch, and do not keep it in one variable or list."
        if self._are_tuples:
            suggestion = "Give the tuples one length, or use lists."
        return NotCompiledError(f"a value that is {self.name}", suggestion)


def is_a_function(kind: Kind) -> bool:
    return isinstance(kind, Static) and (callable(kind.value) or kind.name in ("Closure", "Method"))


class List(types.List):
    """Its element grows as the compiler sees what is put in any of the lists that it stands for,
    and code that was lowered with a narrower one is lowered again."""

    def __init__(self, owner: Lists) -> None:
        super().__init__()
        self._owner, self._read_in = owner, -1
        self._uses: set[str] = set()

    def read(self) -> Kind:
        """Its element, on which the code of this round now depends."""
        self.root._read_in = self._owner.round
        return self.element

    def hold(self, kind: Kind) -> None:
        wider = join(self.root._element, kind)
        if isinstance(wider, Conflict):
            raise wider.refusal()
        if wider != self.root._element:
            self.root._element = wider
            self._owner.stale |= self.root._read_in == self._owner.round

    @property
    def is_large(self) -> bool:
        return "large" in self.root._uses

    def mark(self, *uses: str) -> None:
        """As "changed", "captured", "large", or "shared" if two arguments may be this one list."""
        self.root._uses.update(uses)
        if self.root._uses >= {"changed", "shared"}:
            raise SharedStateError(
                "a change to a list or dict argument, which another argument may share",
                "Copy it first, as in `xs = list(xs)`.",
            )
        if self.root._uses >= {"changed", "captured"}:
            raise SharedStateError(
                "a change to a captured collection, which would last from row to row",
                KEEP_NO_STATE,
            )

    def unite(self, other: List) -> None:
        kept, gone = self.root, other.root
        if kept is not gone:
            gone._parent = kept
            kept.hold(gone._element)
            kept.mark(*gone._uses)
            if gone._read_in == self._owner.round:
                self._owner.stale |= gone._element != kept.read()


class Lists:
    """The lists of one function and of those that it hands lists to, by where they are made."""

    def __init__(self) -> None:
        self._by_origin: dict[Hashable, List] = {}
        self.round, self.stale = 0, False
        self.lowered: dict[Hashable, Any] = {}
        """This round's functions that take some of these lists."""

    def made_at(self, origin: Hashable) -> List:
        return self._by_origin.setdefault(origin, List(self))

    def adopt(self, kind: Kind, origin: Hashable, copies: dict[int, List]) -> Kind:
        """The result of a function that had lists of its own."""
        if isinstance(kind, Union):
            return Union(tuple(self.adopt(k, origin, copies) for k in kind.choices))
        if isinstance(kind, Tuple | Record):
            return replace(kind, items=tuple(self.adopt(k, origin, copies) for k in kind.items))
        if not isinstance(kind, List):
            return kind
        if id(kind.root) not in copies:
            copy = copies[id(kind.root)] = self.made_at((origin, len(copies)))
            copy.hold(self.adopt(kind.root._element, origin, copies))
            copy.mark(*kind.root._uses)
        return copies[id(kind.root)]


def join(a: Kind, b: Kind) -> Kind:
    if a is b or a == b or b == NEVER or isinstance(a, Conflict):
        return a
    if a == NEVER or isinstance(b, Conflict):
        return b
    by_tag: dict[str, Kind] = {}
    for member in (*a.members, *b.members):
        if not member.tag:
            return Conflict(a, b)
        by_tag[member.tag] = joined = _join_alike(by_tag.get(member.tag, member), member)
        if isinstance(joined, Conflict):
            return joined
    return one_of(by_tag[tag] for tag in TAGS if tag in by_tag)


def _join_alike(a: Kind, b: Kind) -> Kind:
    if isinstance(a, List) and isinstance(b, List):
        a.unite(b)
    elif isinstance(a, Tuple) and isinstance(b, Tuple) and a is not b:
        if (len(a.items), a.fields, a.python) == (len(b.items), b.fields, b.python):
            return _join_parts(a, b)
    elif isinstance(a, Record) and isinstance(b, Record) and a.python is b.python:
        return _join_parts(replace(a, notes=a.notes | b.notes), b)
    return a if a == b else Conflict(a, b)


def _join_parts(a: Tuple | Record, b: Tuple | Record) -> Kind:
    items = tuple(map(join, a.items, b.items))
    return next((k for k in items if isinstance(k, Conflict)), replace(a, items=items))


def join_all(kinds: Iterable[Kind]) -> Kind:
    start: Kind = NEVER
    return reduce(join, kinds, start)


def one_of(members: Iterable[Kind]) -> Kind:
    found = tuple(members)
    return found[0] if len(found) == 1 else Union(found)


def has_a_variable(kind: Kind) -> bool:
    """Whether a value of it is more than its kind says."""
    return kind is not NONE and kind is not UNBOUND and not isinstance(kind, Static | Conflict)


def has_lists(kind: Kind) -> bool:
    inner = kind.items if isinstance(kind, Tuple | Record) else kind.members
    return isinstance(kind, List) or any(k is not kind and has_lists(k) for k in inner)


def within(kind: Kind) -> Iterator[Kind]:
    """All that a value of this kind may hold, at any depth."""
    pending, seen = [kind], set()
    while pending:
        outer = pending.pop()
        if isinstance(outer, List) and id(outer.root) not in seen:
            seen.add(id(outer.root))
            inner = outer.read().members
        elif isinstance(outer, Tuple | Record):
            inner = tuple(member for item in outer.items for member in item.members)
        else:
            inner = outer.choices if isinstance(outer, Union) else ()
        yield from inner
        pending += inner


def is_recursive(kind: Kind) -> bool:
    """As the lists and dicts of JSON do."""
    return isinstance(kind, List | Record) and kind in within(kind)


def python_type(kind: Kind) -> type | None:
    """None where the compiler does not have the class itself."""
    if isinstance(kind, Static):
        return type(kind.value)
    if isinstance(kind, Plain | Tuple | Record):
        return kind.python
    return list if isinstance(kind, List) else None
