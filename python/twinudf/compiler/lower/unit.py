"""What the functions of one program share while they are lowered."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from twinudf.compiler.refusal import Site
from twinudf.compiler.zones import LocalZone


class Unit:
    """What the functions of one program share."""

    def __init__(
        self, site: Site, local_zone: Callable[[], LocalZone], builds_displays: bool
    ) -> None:
        self.site, self.local_zone = site, local_zone
        self.builds_displays, self.has_displays = builds_displays, False
        """Whether each row builds `{1: 2}`, and whether one was taken for a captured table."""
        self.mixes_types = False
        """Whether only the data can say which of several types a value has, as in JSON."""
        self.set_loop: Site | None = None
        """Where the order of a set may reach the result."""
        self.ignores_order = False
        """Whether the loop that is being lowered feeds `sorted` or the like."""
        self.cache: dict[Hashable, Any] = {}
        self.reads_messages = False
        self.mistyped = False
        """Whether some path is sure to raise for its types."""
        self.returned_at: dict[str, Site | None] = {}
        """For a refusal: the last `return` that gave each type."""
        self.statements = 0

    @contextmanager
    def ignoring_order(self, does: bool) -> Iterator[None]:
        before, self.ignores_order = self.ignores_order, does
        try:
            yield
        finally:
            self.ignores_order = before

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self.cache:
            self.cache[key] = make()
        return self.cache[key]
