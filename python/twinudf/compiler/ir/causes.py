"""Why a row is handed over to Python."""

from __future__ import annotations

from dataclasses import dataclass, field

from twinudf.compiler.refusal import NotCompiledError


@dataclass(frozen=True)
class Cause:
    text: str
    refusal: NotCompiledError | None = field(default=None, compare=False)
    """If the row has reached something that the compiler lacks."""

    @staticmethod
    def of(refusal: NotCompiledError) -> Cause:
        return Cause(refusal.cause.removesuffix("."), refusal.with_traceback(None))


RAISED = Cause("the function raised an exception")
WIDE_INTEGER = Cause("an integer went past 64 bits")
STEPS = Cause("the row took over 268 million steps")
MEMORY = Cause("the row needed over 256 MiB")
UNREACHABLE = Cause("twinudf has a bug: a path that cannot run has run")
FOLLOWS = Cause("an earlier row of the task was handed over")

OF_EVERY_PROGRAM = (RAISED, WIDE_INTEGER, STEPS, MEMORY, UNREACHABLE, FOLLOWS)
"""A program numbers its causes, and these come first. Both run times know their numbers."""
