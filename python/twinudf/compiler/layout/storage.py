"""Chooses what the elements of each list are stored as.

Values change their form as they flow to a wider type, but a list is shared and cannot. So the
lists that flow into each other form a class with one form. That is their element's own if they all
agree on it, and otherwise ANY, as it is for the lists that the library takes apart as ANY.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from twinudf.compiler.ir import nodes, types
from twinudf.compiler.ir.nodes import Function, Statement
from twinudf.compiler.ir.types import ANY, List, Record, Tuple, Type, Union


class Storage:
    def __init__(self, functions: Iterable[Function]) -> None:
        self._parents: dict[int, List] = {}
        self._erased: set[int] = set()
        for function in functions:
            for statement in nodes.walk(function.body):
                for source, target in _flows(function, statement):
                    self._flow(source, target)

    def element_of(self, kind: Type) -> Type:
        listed = types.stored(kind)
        assert isinstance(listed, List)
        leader = self._leader(listed)
        return ANY if id(leader) in self._erased else leader.element

    def _leader(self, listed: List) -> List:
        found: List = listed.root
        while id(found) in self._parents:
            found = self._parents[id(found)]
        return found

    def _flow(self, source: Type, target: Type) -> None:
        if source is target:
            return
        source, target = types.stored(source), types.stored(target)
        if ANY in (source, target):
            self._erase(target if source is ANY else source)
        elif isinstance(source, Union) or isinstance(target, Union):
            by_tag = {member.tag: member for member in target.members}
            for member in source.members:
                if member.tag in by_tag:
                    self._flow(member, by_tag[member.tag])
        elif isinstance(source, List) and isinstance(target, List):
            self._unite(source, target)
        elif isinstance(source, Tuple | Record) and isinstance(target, Tuple | Record):
            for pair in zip(source.items, target.items, strict=True):
                self._flow(*pair)

    def _unite(self, source: List, target: List) -> None:
        kept, gone = self._leader(source), self._leader(target)
        if kept is gone:
            return
        was_erased = self._erased & {id(kept), id(gone)}
        if was_erased or not _are_alike(kept.element, gone.element):
            self._erase(kept)
            self._erase(gone)
        self._parents[id(gone)] = kept
        if id(kept) not in self._erased:
            self._flow(kept.element, gone.element)

    def _erase(self, kind: Type) -> None:
        for member in map(types.stored, kind.members):
            if isinstance(member, Tuple | Record):
                for item in member.items:
                    self._erase(item)
            elif (
                isinstance(member, List) and id(leader := self._leader(member)) not in self._erased
            ):
                self._erased.add(id(leader))
                self._erase(leader.element)


def _are_alike(a: Type, b: Type) -> bool:
    """But for which lists they hold."""
    if isinstance(a, Union) and isinstance(b, Union):
        return len(a.choices) == len(b.choices) and all(map(_are_alike, a.choices, b.choices))
    if isinstance(a, Tuple | Record) and isinstance(b, type(a)):
        alike = a.tag == b.tag and len(a.items) == len(b.items)
        return alike and all(map(_are_alike, a.items, b.items))
    return a is b or (isinstance(a, List) and isinstance(b, List))


def _flows(function: Function, statement: Statement) -> Iterator[tuple[Type, Type]]:
    """The types between which it moves a value."""
    if type(statement) is nodes.Call:
        results = zip(statement.function.results, statement.targets, strict=False)
        yield from ((result, target.type) for result, target in results)
        given = zip(statement.operands, statement.function.parameters, strict=True)
        yield from ((operand.type, parameter.type) for operand, parameter in given)
    elif type(statement) is nodes.Return:
        returned = zip(statement.values, function.results, strict=True)
        yield from ((value.type, result) for value, result in returned)
    elif type(statement) is nodes.Assign and statement.target:
        yield statement.value.type, statement.target.type
    for part in nodes.parts_of(statement):
        if type(part) is nodes.Operation and part.name == "cast":
            yield part.operands[0].type, part.type
        elif type(part) is nodes.Operation and part.name in ("push", "put"):
            yield part.operands[-1].type, types.stored(part.operands[0].type).element  # type: ignore[attr-defined]
