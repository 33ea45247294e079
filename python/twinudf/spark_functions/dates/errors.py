"""What an invalid argument gives."""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline


@inline
def invalid(fails: bool) -> int | None:
    """NULL. In ANSI mode Spark's own expression gets the row, and raises its error."""
    if fails:
        raise p.HandOver("an argument is invalid, which is an error in ANSI mode")
    return None
