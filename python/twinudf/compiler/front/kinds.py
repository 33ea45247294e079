"""What the compiler knows about a value before the program runs."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, MappingView
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import reduce
from typing import Any

from twinudf.compiler.ir import Rep
from twinudf.compiler.refusal import NotCompiledError

TAGS = (
    *("none", "unbound", "bool", "int", "float", "str", "bytes", "list", "tuple"),
    *("hashed", "record", "date", "span"),
)
"""What a boxed value can be, in the order of the run times' tags."""


class Kind:
    name: str
    """As Python calls the type."""
    rep: Rep = "void"
    tag = ""

    @property
    def members(self) -> tuple[Kind, ...]:
        return (self,)


class Plain(Kind):
    def __init__(self, name: str, tag: str, rep: Rep, python: type | None = None) -> None:
        self.name, self.tag, self.rep, self.python = name, tag, rep, python


NONE = Plain("None", "none", "void", type(None))
UNBOUND = Plain("an unassigned name", "unbound", "void")
BOOL = Plain("bool", "bool", "bool", bool)
INT = Plain("int", "int", "int", int)
FLOAT = Plain("float", "float", "float", float)
STR = Plain("str", "str", "text", str)
BYTES = Plain("bytes", "bytes", "text", bytes)
NUMBERS = (BOOL, INT, FLOAT)
SCALARS: dict[Any, Plain] = {kind.python: kind for kind in (NONE, BOOL, INT, FLOAT, STR, BYTES)}
DATE = Plain("date", "date", "int", date)
SPAN = Plain("timedelta", "span", "int", timedelta)
COUNTED: dict[Any, Plain] = {date: DATE, timedelta: SPAN}
"""Days since 1970, and microseconds."""

BOXED = Plain("Boxed", "", "any")
"""Any value at all, which only the library holds. These are what it finds inside one:"""
BOXED_LIST = Plain("list", "list", "items", list)
BOXED_TUPLE = Plain("tuple", "tuple", "items", tuple)

# These share a representation with the above, and next to none of their behaviour.
VECTOR = Plain("Vector", "list", "items")
NDARRAY = Plain("ndarray", "list", "items")
FLOAT64 = Plain("float64", "float", "float")
CAUGHT = Plain("Exception", "str", "text")


@dataclass(frozen=True)
class Tuple(Kind):
    items: tuple[Kind, ...]
    fields: tuple[str, ...] | None = None
    """Those of a Row, or of a named tuple."""
    python: type | None = tuple
    rep = "items"
    tag = "tuple"

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.python.__name__ if self.python else "Row"


@dataclass(frozen=True)
class Record(Kind):
    """An object of a class that the library implements. Only the library sees its parts."""

    items: tuple[Kind, ...]
    python: type
    notes: frozenset[Hashable] = frozenset()
    """What is known now about the objects that it may be, such as a match's pattern."""
    rep = "items"

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.python.__name__

    @property
    def tag(self) -> str:  # type: ignore[override]
        is_hashed = issubclass(self.python, dict | set | frozenset | MappingView)
        return "hashed" if is_hashed else "record"


@dataclass(frozen=True)
class Union(Kind):
    choices: tuple[Kind, ...]
    rep = "any"

    @property
    def members(self) -> tuple[Kind, ...]:
        return self.choices

    @property
    def name(self) -> str:  # type: ignore[override]
        return " or ".join(kind.name for kind in self.choices) or "nothing"


NEVER = Union(())


class Static(Kind):
    """One object that is known now and has no form at run time, such as a module or a dict."""

    def __init__(self, value: Any) -> None:
        self.value, self.name = value, type(value).__name__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Static) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


class Conflict(Kind):
    """Kinds that no variable can hold in turn. It is an error only once the variable is read."""

    def __init__(self, a: Kind, b: Kind) -> None:
        self.name = f"a {a.name} on one path and a different {b.name} on another"

    def refusal(self) -> NotCompiledError:
        return NotCompiledError(f"a value that is {self.name}", "Give it one type on every path.")


class List(Kind):
    """The lists that may be one and the same. Their element grows as the compiler sees what is put
    in any of them, and code that was lowered with a narrower one is lowered again."""

    name, rep, tag = "list", "items", "list"

    def __init__(self, owner: Lists) -> None:
        self._owner, self._parent = owner, self
        self._element: Kind = NEVER
        self._read_in = -1
        self._uses: set[str] = set()

    @property
    def root(self) -> List:
        return self if self._parent is self else self._parent.root

    def __eq__(self, other: object) -> bool:
        return isinstance(other, List) and other.root is self.root

    def __hash__(self) -> int:
        return 0

    def element(self) -> Kind:
        self.root._read_in = self._owner.round
        return self.root._element

    def hold(self, kind: Kind) -> None:
        wider = join(self.root._element, kind)
        if isinstance(wider, Conflict):
            raise wider.refusal()
        if wider != self.root._element:
            self.root._element = wider
            self._owner.stale |= self.root._read_in == self._owner.round

    def mark(self, *uses: str) -> None:
        """As "changed", "captured", or "shared" if two arguments may be this one list."""
        self.root._uses.update(uses)
        if self.root._uses == {"changed", "shared"}:
            raise NotCompiledError(
                "a change to a list or dict argument, which another argument may share",
                "Change a copy.",
            )
        if self.root._uses >= {"changed", "captured"}:
            raise NotCompiledError(
                "a change to a captured collection, which would last from row to row",
                "Change a copy.",
            )

    def unite(self, other: List) -> None:
        kept, gone = self.root, other.root
        if kept is not gone:
            gone._parent = kept
            kept.hold(gone._element)
            kept.mark(*gone._uses)
            if gone._read_in == self._owner.round:
                self._owner.stale |= gone._element != kept.element()


class Lists:
    """The lists of one function and of those that it hands lists to, by where they are made."""

    def __init__(self) -> None:
        self._by_origin: dict[Hashable, List] = {}
        self.round, self.stale = 0, False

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
            inner = outer.element().members
        elif isinstance(outer, Tuple | Record):
            inner = tuple(member for item in outer.items for member in item.members)
        else:
            inner = outer.choices if isinstance(outer, Union) else ()
        yield from inner
        pending += inner


def holds_itself(kind: Kind) -> bool:
    """As the lists and dicts of JSON do."""
    return isinstance(kind, List | Record) and kind in within(kind)


def python_type(kind: Kind) -> type | None:
    """None where the compiler does not have the class itself."""
    if isinstance(kind, Static):
        return type(kind.value)
    if isinstance(kind, Plain | Tuple | Record):
        return kind.python
    return list if isinstance(kind, List) else None
