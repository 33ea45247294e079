"""The decorators that declare a stub as an operation, with its effects."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from twinudf.compiler.ir.operations import Effect, declare

Text: TypeAlias = Any
"""str or bytes."""
Stub = TypeVar("Stub", bound=Callable[..., Any])

STUBS: list[Callable[..., Any]] = []


def has_effects(effects: Effect) -> Callable[[Stub], Stub]:
    def declared(stub: Stub) -> Stub:
        *operands, result = (hint.partition("[")[0] for hint in stub.__annotations__.values())
        declare(stub.__name__, f"{' '.join(operands)} -> {result}", effects)
        STUBS.append(stub)
        return stub

    return declared


pure, ordered, writes = map(has_effects, (Effect.NONE, Effect.ORDERED, Effect.WRITES))
allocates = checked = has_effects(Effect.ALLOCATES)
varies = has_effects(Effect.VARIES)
