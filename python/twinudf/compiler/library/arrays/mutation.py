"""Changes to an array that one name alone holds, as capture/ownership.py finds."""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays import sequences, storage
from twinudf.compiler.library.arrays.storage import Array, Flags, Floats, Indices, Ints, at, length
from twinudf.compiler.library.registry import inline


def own_copy(items: Any) -> Any:
    if isinstance(items, Indices):
        return p.refuse("a change to an array of int32", "Use astype(int).")
    made = storage.new(storage.kind_of(items), length(items))
    p.copy(p.part(made, 0), 0, p.part(items, 0))
    return made


def _word(items: Any, x: Any) -> int:
    if not isinstance(x, (int, float)) or (isinstance(x, float) and isinstance(items, Ints)):
        raise p.HandOver("an array's item was given a value of another type")
    return (
        p.to_bits(float(x))
        if isinstance(items, Floats)
        else int(storage.as_kind(storage.kind_of(items), x))
    )


@inline
def set_item(items: Any, index: Any, value: Any) -> None:
    if isinstance(value, (Array, list, tuple)) or isinstance(
        index, (list, tuple, Floats, Ints, Indices)
    ):
        p.refuse("an assignment of several items of an array", "Assign each in a loop.")
    word, place = _word(items, storage.plain(value)), storage.plain(index)
    if isinstance(place, Flags) and length(place) == length(items):
        for each in range(length(items)):
            if at(place, each):
                p.overwrite(p.part(items, 0), each, word)
    elif isinstance(place, int) and not isinstance(place, bool):
        p.overwrite(p.part(items, 0), sequences.place(length(items), place), word)
    else:
        raise p.HandOver("an array was changed at what is no int, nor a mask of its length")


@inline
def in_place_of(old: Any, new: Any) -> Any:
    """As after `old += other`, where `new` is `old + other`."""
    if storage.kind_of(new) is not storage.kind_of(old):
        p.refuse("a change of an array's dtype in place", "Write a = a + b: NumPy raises too.")
    if length(new) != length(old):
        raise ValueError
    return new
