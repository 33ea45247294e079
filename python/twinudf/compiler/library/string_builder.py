"""Text of a size that is not known beforehand. The caller keeps the buffer and how much it used."""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.registry import inline

_LEAST_GROWTH = 32


@inline
def with_room(made: bytes, used: int, extra: int) -> bytes:
    lacking = used + extra - p.size(made)
    return p.extended(made, lacking + p.size(made) + _LEAST_GROWTH) if lacking > 0 else made


def finished(model: Text, made: bytes, used: int) -> Text:
    kept = p.view(made, 0, used)
    return p.like(model, kept, kept.isascii())
