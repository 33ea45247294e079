"""From a group's columns to pandas' objects."""

from __future__ import annotations

from math import nan
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays import storage as arrays
from twinudf.compiler.library.arrays.storage import Floats
from twinudf.compiler.library.groups import storage
from twinudf.compiler.library.registry import inline


@inline
def array_of(kind: Any, count: int, items: Any) -> Any:
    made = arrays.new(kind, count)
    for place, x in enumerate(items):
        if x is not None:
            arrays.put(made, place, x)
        elif kind is Floats:
            arrays.put(made, place, nan)
        else:
            raise p.HandOver("a NULL is among bools, or in one of very many integer columns")
    return made


@inline
def index_of(count: int, is_a_frame: bool) -> Any:
    return storage.counting_up(count, storage.Offsets if is_a_frame else arrays.Ints)
