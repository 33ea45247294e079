"""Values that nest to any depth, as JSON's do. There is no recursion, so these keep a stack."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from twinudf.compiler.library import hash_index
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hash_index import INDEX, KEYS, VALUES
from twinudf.compiler.library.hints import Boxed
from twinudf.compiler.library.registry import inline

DEEPEST, _FEW_KEYS = 200, 16
LEAF, OPEN, CLOSE = range(3)
_TOO_DEEP = f"a value nests over {DEEPEST} deep"


@inline
def check_depth(stack: list[Any]) -> None:
    if p.count(stack) >= DEEPEST:
        raise p.HandOver(_TOO_DEEP)


def _gapless(boxed: Boxed) -> Boxed:
    """Itself or, for a dict that keys were removed from, a copy to be read by position."""
    table = p.unbox(boxed)
    if not isinstance(table, dict) or hash_index.gaps(index := p.part(table, INDEX)) == 0:
        return boxed
    keys = hash_index.without_gaps(p.as_items(p.part(table, KEYS)), index)
    return p.box(
        p.record(dict, keys, hash_index.without_gaps(p.part(table, VALUES), index), b"", 0)
    )


def walk(whole: Boxed, arranged: Any) -> Iterator[tuple[int, Boxed, int, int, bool, Boxed]]:
    """What happens, to which value, its depth and place, whether a dict holds it, and its key."""
    stack, places = [whole], [0]
    stack.clear()
    places.clear()
    current, place, is_keyed, key, closes = whole, 0, False, whole, False
    while True:
        value = p.unbox(current)
        what = CLOSE if closes else OPEN if isinstance(value, (list, tuple, dict)) else LEAF
        yield what, current, p.count(stack), place, is_keyed, key
        if what == OPEN:
            check_depth(stack)
            p.check_steps()
            stack.append(arranged(_gapless(current)))
            places.append(0)
        if not stack:
            return
        top = p.count(stack) - 1
        current, place = stack[top], places[top]
        holder = p.unbox(current)
        is_keyed = isinstance(holder, dict)
        if isinstance(holder, (list, tuple, dict)):
            items = p.part(holder, VALUES) if isinstance(holder, dict) else p.as_items(holder)
            closes = place >= p.count(items)
            if closes:
                p.shrink(stack, top)
                p.shrink(places, top)
            else:
                current, places[top] = items[place], place + 1
                key = p.part(holder, KEYS)[place] if isinstance(holder, dict) else key


def _shown_leaf(boxed: Boxed) -> str:
    leaf = p.unbox(boxed)
    if leaf is None or isinstance(leaf, (int, float, str)):
        return repr(leaf)
    raise p.HandOver("str() met a date, tuple or bytes that was added to a value from JSON")


def show(whole: Boxed) -> str:
    parts = []
    for what, boxed, _, place, is_keyed, key in walk(whole, lambda same: same):
        value = p.unbox(boxed)
        if what != CLOSE and place > 0:
            parts.append(", ")
        if what != CLOSE and is_keyed:
            parts.append(_shown_leaf(key) + ": ")
        if isinstance(value, (list, dict)):
            pair = "[]" if isinstance(value, list) else "{}"
            parts.append(pair[0] if what == OPEN else pair[1])
        else:
            parts.append(_shown_leaf(boxed))
    return "".join(parts)


def _is_same_leaf(first: Boxed, second: Boxed) -> bool:
    a, b = p.unbox(first), p.unbox(second)
    if isinstance(a, (list, dict)) or isinstance(b, (list, dict)):
        return False
    if (a is None or isinstance(a, (int, float, str))) and (
        b is None or isinstance(b, (int, float, str))
    ):
        if a != a and b != b:
            raise p.HandOver("a container compared two NaNs, which Python does by their identity")
        return a == b
    raise p.HandOver("== met a date, tuple or bytes that was added to a value from JSON")


def equal(first: Boxed, second: Boxed) -> bool:
    pending = [first, second]
    while pending:
        p.check_steps()
        second, first = pending.pop(), pending.pop()
        a, b = p.unbox(_gapless(first)), p.unbox(_gapless(second))
        if isinstance(a, list) and isinstance(b, list):
            if p.count(a) != p.count(b):
                return False
            for at in range(p.count(a)):
                pending.append(a[at])
                pending.append(b[at])
        elif isinstance(a, dict) and isinstance(b, dict):
            if len(a) != len(b):
                return False
            keys, places = p.part(b, KEYS), {}
            for at in range(len(b) if len(b) > _FEW_KEYS else 0):
                if isinstance(name := p.unbox(keys[at]), str):
                    places[name] = at
            for at in range(len(a)):
                key = p.part(a, KEYS)[at]
                other = at if _is_same_leaf(key, keys[at]) else 0
                if isinstance(name := p.unbox(key), str):
                    other = places.get(name, other)
                while other < len(b) and not _is_same_leaf(key, keys[other]):
                    other += 1
                if other == len(b):
                    return False
                pending.append(p.part(a, VALUES)[at])
                pending.append(p.part(b, VALUES)[other])
        elif not _is_same_leaf(first, second):
            return False
    return True
