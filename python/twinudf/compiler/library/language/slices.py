"""Assignment to a slice of a list, and its deletion."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import slices
from twinudf.compiler.library.registry import implements


def assign_slice(whole: Any, start: Any, stop: Any, items: Any) -> None:
    """Syntax as a function, which can be implemented and tried like any other."""
    whole[start:stop] = items


@implements(assign_slice)
def replace_part(
    whole: list[Any], start: int | None, stop: int | None, items: Iterable[Any], /
) -> None:
    p.mark_mutated(whole)
    rest = list(items)  # first, since it may read `whole`
    first, count = slices.resolve(p.count(whole), start, stop, 1)
    for at in range(first + count, p.count(whole)):
        p.push(rest, whole[at])
    p.shrink(whole, first)
    for item in rest:
        p.push(whole, item)
