"""The state of a row: its count of steps, its clock and its random key."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from twinudf.compiler.ir.primitives.effects import (
    ordered,
    varies,
    writes,
)


# fmt: off
@writes
def spend(steps: int) -> None: ...
@writes
def check_steps() -> None: """Ends a row that has spent too many, or whose job is cancelled."""

@varies
def clock() -> int: """Nanoseconds since 1970."""
@varies
def next_draw() -> int: """A number that no other draw has under this secret key."""
@ordered
def secret_word(index: int) -> int: """Of the two that make the key of a task or of a batch."""
# fmt: on
