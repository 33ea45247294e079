"""What the functions of one program share while they are lowered."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from types import FunctionType
from typing import Any

from twinudf.compiler.capture import modules
from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.lower.kinds import Static
from twinudf.compiler.lower.set_loops import SetLoops
from twinudf.compiler.lower.values import Value
from twinudf.compiler.refusal import NotCompiledError, Site, site_of


class Unit:
    def __init__(
        self,
        functions: Sequence[FunctionType],
        worker: Worker,
        sets: SetLoops,
        builds_literals: bool,
    ) -> None:
        self.functions, self.site = functions, site_of(functions[-1])
        self.worker, self.sets = worker, sets
        self.builds_literals, self.has_shared_literals = builds_literals, False
        """Whether each row builds `{1: 2}`, and whether one was taken for a captured table."""
        self.mixes_types = False
        """Whether only the data can say which of several types a value has, as in JSON."""
        self.may_find_constants = False
        """Whether what lacks a constant will be lowered again, unrolled or inlined."""
        self.cache: dict[Hashable, Any] = {}
        self.reads = modules.Reads()
        self.entered: set[FunctionType] = set()
        """The functions of installed packages that were compiled."""
        self.mistyped = False
        """Whether some path is sure to raise for its types."""
        self.returned_at: dict[str, Site | None] = {}
        """For a refusal: the last `return` that gave each type."""
        self.statements = 0
        self.recurses = False
        """Whether one of the user's functions has called itself."""
        self._numbers: dict[Static, int] = {}
        self.obstacles: dict[str, NotCompiledError] = {}
        """What error recovery has found, by its cause."""
        self.gaps = 0
        """How often error recovery has met an obstacle or an unknown value."""
        self.surveyed: dict[ast.AST, tuple[int, Value]] = {}
        """When error recovery last lowered each expression, and its value."""

    @contextmanager
    def seeking_constants(self) -> Iterator[None]:
        before, self.may_find_constants = self.may_find_constants, True
        try:
            yield
        finally:
            self.may_find_constants = before

    def is_third_party(self, function: FunctionType) -> bool:
        return modules.is_third_party(str(function.__globals__.get("__name__")), self.functions)

    def number_of(self, known: object) -> int:
        """What stands for a known object in a row."""
        self.reads.note(known)
        self.reads.note(type(known))
        return self._numbers.setdefault(Static(known), len(self._numbers))

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self.cache:
            self.cache[key] = make()
        return self.cache[key]
