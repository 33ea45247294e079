"""The machine values, or slots, that hold a value of each type.

| Type | Slots |
| --- | --- |
| None | none |
| bool, int, float, date, timedelta | one number |
| str, bytes | memory and a span: a view, with no object of its own |
| list, and a record that can change | items |
| a short tuple, and any other record | those of its parts, side by side |
| a long tuple | items, each stored as ANY |
| a union | a tag, then words and references that its members share |
| ANY | a tag, a word and a reference. A short tuple in it is stored as a long one is. |
"""

from __future__ import annotations

from typing import NamedTuple

from twinudf.compiler.ir import types
from twinudf.compiler.ir.types import INT, ITEMS, MEMORY, REFERENCE, Record, Tuple, Type, Union

_LONGEST_SHORT_TUPLE = 8
_REFERENCES = (MEMORY, ITEMS, REFERENCE)
_PLAIN: dict[Type, tuple[Type, ...]] = {
    types.NONE: (),
    types.UNBOUND: (),
    types.STR: (MEMORY, INT),
    types.BYTES: (MEMORY, INT),
    types.ANY: (INT, INT, REFERENCE),
}


class Width(NamedTuple):
    """Of a value in a list or in a union, where a number is a word and all else a reference."""

    words: int
    references: int


def slots_of(kind: Type) -> tuple[Type, ...]:
    kind = types.stored(kind)
    if isinstance(kind, types.Plain):
        return _PLAIN.get(kind, (kind,))
    if isinstance(kind, Union):
        widths = [Width(0, 0), *map(width_of, kind.choices)]
        words, references = max(w.words for w in widths), max(w.references for w in widths)
        return (INT,) * (1 + words) + (REFERENCE,) * references
    if isinstance(kind, Tuple | Record) and is_flat(kind):
        return tuple(slot for item in kind.items for slot in slots_of(item))
    return (ITEMS,)


def width_of(kind: Type) -> Width:
    slots = slots_of(kind)
    references = sum(map(is_reference, slots))
    return Width(len(slots) - references, references)


def is_reference(slot: Type) -> bool:
    return slot in _REFERENCES


def is_flat(kind: Type) -> bool:
    """Whether it is the slots of its parts."""
    if isinstance(kind, Tuple):
        return len(kind.items) <= _LONGEST_SHORT_TUPLE
    return isinstance(kind, Record) and not kind.is_mutable
