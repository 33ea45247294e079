"""Finds the loops over a set in which its order may show.

Python's order costs a hash of each key, so a program is first lowered without it. If that meets
such a loop, the program is lowered again, with sets that can give their order.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from twinudf.compiler.library.registry import BUILDS_A_SET, ORDER_FREE
from twinudf.compiler.lower import kinds
from twinudf.compiler.lower.values import Value


class SetLoops:
    def __init__(self, earlier: SetLoops | None = None) -> None:
        self.are_ordered = bool(earlier and earlier.shows_order)
        self.shows_order: bool = self.are_ordered
        self.ignores_order = False
        """Whether the loop that is being lowered feeds `sorted` or the like."""
        self._not_free: set[Hashable] = earlier._not_free if earlier else set()
        self._looped: list[bool] = []
        self._exits: list[tuple[object, bool]] = []

    @contextmanager
    def ignoring_order(self, does: bool) -> Iterator[None]:
        before, self.ignores_order = self.ignores_order, does
        try:
            yield
        finally:
            self.ignores_order = before

    def needs_order(self, is_captured: bool) -> bool:
        self._looped.append(is_captured)
        self.shows_order |= not self.ignores_order
        return self.are_ordered and not self.ignores_order

    def note_an_exit(self, way: object, is_for_none: bool) -> None:
        """A way in which a loop's body may end the loop, such as the class of an exception."""
        self._exits.append((way, is_for_none))

    def in_a_call(
        self,
        target: object,
        origin: Hashable,
        has_a_key: bool,
        in_library: bool,
        call: Callable[[], Value],
    ) -> Value:
        is_free = isinstance(target, Hashable) and not has_a_key and origin not in self._not_free
        is_free = is_free and (
            target in ORDER_FREE or (target in BUILDS_A_SET and not self.are_ordered)
        )
        loops, exits = len(self._looped), len(self._exits)
        with self.ignoring_order(is_free or (self.ignores_order and in_library)):
            result = call()
        if is_free and not in_library and (looped := self._looped[loops:]):
            # A captured set seldom holds None, so a failure for None is that of every key.
            ways = {way for way, for_none in self._exits[exits:] if not (for_none and all(looped))}
            if _shows_order(target, ways, result):
                self._not_free.add(origin)
                self.shows_order = True
        return result


def _shows_order(target: object, exits: set[object], result: Value) -> bool:
    """By which key fails first, or by how floats round and NaN compares."""
    if target is any or target is all:
        return bool(exits)
    is_of_floats = target in (sum, min, max) and kinds.FLOAT in result.kind.members
    return is_of_floats or sum(isinstance(way, type) for way in exits) > 1
