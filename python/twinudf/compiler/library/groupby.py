"""`itertools.groupby`.

Python finds a group's end as the loop's body reads the group, and this finds it beforehand. The
two agree if the body cannot change what the keys are, and if no key raises.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.comparisons import same
from twinudf.compiler.library.hints import CapturedSequence, Items, Text
from twinudf.compiler.library.registry import folded, implements, inline

_grouper: Any = type(next(itertools.groupby("a"))[1])
"""Its part is a list of the items that are left, last first."""


@folded("a key")
def _sees_only_its_argument(key: Any) -> bool:
    """A nested function may also see the UDF's variables. A captured one sees only constants."""
    if key is None or callable(key):
        return True
    if not hasattr(key, "definition") or not all(v.is_constant for v in key.defaults.values()):
        return False
    names = {node.id for node in ast.walk(key.definition.node) if isinstance(node, ast.Name)}
    return not any(map(key.scope.owner_of, names - key.definition.names.local))


@implements(itertools.groupby)
@inline
def group_by(iterable: Items | CapturedSequence | Text, key: Any = None) -> Iterator[Any]:
    if not _sees_only_its_argument(key):
        p.refuse("groupby with a key that reads the UDF's variables", "Group (key, item) pairs.")
    return _groups(iterable, key)


def _groups(source: Any, key: Any) -> Iterator[Any]:
    items = list(source)
    try:
        keys = items if key is None else [key(item) for item in items]
    except Exception:
        raise p.HandOver("the key of a groupby raised") from None
    start = 0
    while start < len(items):
        end = start + 1
        while end < len(items) and same(keys[start], keys[end]):
            end += 1
        left = [items[at] for at in range(end - 1, start - 1, -1)]
        _check_is_unchanged(source, items, start, end)
        yield keys[start], p.record(_grouper, left)
        _check_is_unchanged(source, items, start, end)
        left.clear()
        start = end


@inline
def _check_is_unchanged(source: Any, items: list[Any], start: int, end: int) -> None:
    if isinstance(source, list) and not p.is_known(source):
        places = range(start, min(end + 1, len(items)))
        if len(source) != len(items) or not all(same(source[at], items[at]) for at in places):
            raise p.HandOver("a list changed while groupby ran over it")


@implements(iter)
def each(group: _grouper, /) -> Iterator[Any]:
    left = p.part(group, 0)
    while left:
        yield left.pop()
