"""Emits the code that takes a value's slots from one type's form to another's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from twinudf.compiler.ir import nodes, types
from twinudf.compiler.ir.nodes import Constant, Expression, Operation, Statement, Variable
from twinudf.compiler.ir.types import ANY, BOOL, FLOAT, INT, NONE, REFERENCE, Record, Tuple, Type
from twinudf.compiler.layout.representation import is_flat, is_reference, slots_of, width_of

Slots: TypeAlias = list[Expression]

_ZEROS: dict[Type, object] = {BOOL: False, INT: 0, FLOAT: 0.0}


def number(value: int) -> Expression:
    return Constant(INT, value)


def tag_of(name: str) -> Expression:
    return number(types.TAGS.index(name))


def zero(slot: Type) -> Expression:
    return Constant(slot, _ZEROS.get(slot))


def _is_tagged(kind: Type) -> bool:
    return kind is ANY or isinstance(kind, types.Union)


def _member(kind: Type, tag: str) -> Type | None:
    return next((member for member in kind.members if member.tag == tag), None)


def _is_stored_alike(a: Type, b: Type) -> bool:
    a, b = types.stored(a), types.stored(b)
    if a is b:
        return True
    if is_flat(a) and is_flat(b):
        return all(map(_is_stored_alike, a.items, b.items))  # type: ignore[attr-defined]
    if isinstance(a, types.Union) and isinstance(b, types.Union):
        return slots_of(a) == slots_of(b) and not _reshaped(a, b)
    return not any(is_flat(kind) or _is_tagged(kind) for kind in (a, b))


def _reshaped(source: Type, target: Type) -> list[Type]:
    """The members that the two store in different ways."""
    if ANY in (source, target):
        return [m for m in (*source.members, *target.members) if is_flat(m)]
    pairs = ((member, _member(target, member.tag)) for member in source.members)
    return [a for a, b in pairs if b and not _is_stored_alike(a, b)]


class Emitter:
    def __init__(self) -> None:
        self.statements: list[Statement] = []

    def compute(self, slot: Type, name: str, *operands: Expression) -> Expression:
        target = None if slot is NONE else Variable(slot)
        self.statements.append(nodes.Assign(target, Operation(slot, name, operands)))
        return target or zero(INT)

    def assign(self, targets: Sequence[Variable], slots: Slots) -> None:
        self.statements += [nodes.Assign(*pair) for pair in zip(targets, slots, strict=True)]

    def block(self, fill: Callable[[], object]) -> list[Statement]:
        outer, self.statements = self.statements, []
        fill()
        inner, self.statements = self.statements, outer
        return inner

    def cheap(self, slots: Slots) -> Slots:
        """The same values, which may now be used twice."""
        copies: Slots = []
        for slot in slots:
            if type(slot) is Operation:
                self.statements.append(nodes.Assign(copy := Variable(slot.type), slot))
                slot = copy
            copies.append(slot)
        return copies

    def switch(
        self,
        selector: Expression,
        cases: Sequence[tuple[Expression, Callable[[], Slots]]],
        kind: Type,
    ) -> Slots:
        """The slots that the case for the selector gives. The last case takes any value."""
        targets = [Variable(slot) for slot in slots_of(kind)]
        chain = self.block(lambda: self.assign(targets, cases[-1][1]()))
        for key, make in reversed(cases[:-1]):
            chosen = self.block(lambda make=make: self.assign(targets, make()))  # type: ignore[misc]
            chain = [nodes.If(Operation(BOOL, "==", (selector, key)), chosen, chain)]
        self.statements += chain
        return list(targets)

    def convert(self, slots: Slots, source: Type, target: Type) -> Slots:
        if source is target:
            return slots
        if _is_tagged(source) and _is_tagged(target):
            return self._retagged(slots, source, target)
        if _is_tagged(source) or _is_tagged(target):
            tagged, plain = (source, target) if _is_tagged(source) else (target, source)
            member = plain if tagged is ANY else _member(tagged, plain.tag)
            if not member:  # no row gets here
                return list(map(zero, slots_of(target)))
            if tagged is source:
                return self.convert(self._untagged(slots, source, member), member, target)
            return self._tagged(self.convert(slots, source, member), member, target)
        if is_flat(source) and is_flat(target):
            assert isinstance(source, Tuple | Record)
            assert isinstance(target, Tuple | Record)
            return [
                slot
                for at, (a, b) in enumerate(zip(source.items, target.items, strict=True))
                for slot in self.convert(field(slots, source, at), a, b)
            ]
        return slots

    def _tagged(self, slots: Slots, member: Type, target: Type) -> Slots:
        if target is ANY and is_flat(member):
            assert isinstance(member, Tuple | Record)
            parts = [(field(slots, member, at), item) for at, item in enumerate(member.items)]
            slots = [self.new_boxes(parts)]
        words, references = _packed(slots)
        return _padded([tag_of(member.tag), *words], references, target)

    def _untagged(self, slots: Slots, source: Type, member: Type) -> Slots:
        words, references = _packed(slots[1:])
        if source is not ANY or not is_flat(member):
            return _unpacked(words, references, slots_of(member))
        assert isinstance(member, Tuple | Record)
        (boxes,) = self.cheap(_unpacked(words, references, (types.ITEMS,)))
        loaded = (self.load(boxes, number(at), ANY, item) for at, item in enumerate(member.items))
        return [slot for item in loaded for slot in item]

    def _retagged(self, slots: Slots, source: Type, target: Type) -> Slots:
        slots = self.cheap(slots)

        def reshape(member: Type) -> Callable[[], Slots]:
            return lambda: self.convert(self._untagged(slots, source, member), member, target)

        def as_it_is() -> Slots:
            return _padded(*_packed(slots), target)

        cases = [(tag_of(member.tag), reshape(member)) for member in _reshaped(source, target)]
        return (
            self.switch(slots[0], [*cases, (slots[0], as_it_is)], target) if cases else as_it_is()
        )

    def new_boxes(self, parts: Sequence[tuple[Slots, Type]]) -> Expression:
        """Items that hold each of these values as ANY."""
        count = number(len(parts))
        boxes = self.compute(types.ITEMS, "new_items", count, count, *map(number, width_of(ANY)))
        for at, (slots, kind) in enumerate(parts):
            self.store(boxes, number(at), ANY, self.convert(slots, kind, ANY))
        return boxes

    def load(self, items: Expression, index: Expression, stored: Type, wanted: Type) -> Slots:
        width = width_of(stored)
        place = (*self.cheap([items, index]), *map(number, width))
        words = [self.compute(INT, "load_word", *place, number(k)) for k in range(width.words)]
        references = [
            self.compute(REFERENCE, "load_reference", *place, number(k))
            for k in range(width.references)
        ]
        return self.convert(_unpacked(words, references, slots_of(stored)), stored, wanted)

    def store(self, items: Expression, index: Expression, stored: Type, slots: Slots) -> None:
        place = (*self.cheap([items, index]), *map(number, width_of(stored)))
        for name, values in zip(("store_word", "store_reference"), _packed(slots), strict=True):
            for k, value in enumerate(values):
                self.compute(NONE, name, *place, number(k), value)


def field(slots: Slots, whole: Tuple | Record, index: int) -> Slots:
    start = sum(len(slots_of(item)) for item in whole.items[:index])
    return slots[start : start + len(slots_of(whole.items[index]))]


def _packed(slots: Slots) -> tuple[Slots, Slots]:
    words, references = [], []
    for slot in slots:
        if is_reference(slot.type):
            is_one = slot.type is REFERENCE
            references.append(slot if is_one else Operation(REFERENCE, "as_reference", (slot,)))
        else:
            name = "from_bool" if slot.type is BOOL else "to_bits"
            words.append(slot if slot.type is INT else Operation(INT, name, (slot,)))
    return words, references


def _unpacked(words: Slots, references: Slots, wanted: Sequence[Type]) -> Slots:
    found: Slots = []
    next_word, next_reference = iter(words).__next__, iter(references).__next__
    for slot in wanted:
        value = next_reference() if is_reference(slot) else next_word()
        if slot is BOOL:
            value = Operation(BOOL, "!=", (value, number(0)))
        elif slot is not value.type:
            value = Operation(slot, "from_bits" if slot is FLOAT else f"as_{slot.name}", (value,))
        found.append(value)
    return found


def _padded(words: Slots, references: Slots, tagged: Type) -> Slots:
    """The slots of a union or of ANY, from as many of these as it has room for."""
    width = width_of(tagged)
    words = [*words, *[zero(INT)] * width.words][: width.words]
    return words + [*references, *[zero(REFERENCE)] * width.references][: width.references]
