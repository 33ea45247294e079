"""An argument that is no column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from twinudf.catalogue import Kind
from twinudf.interop.libraries import library_of


@dataclass(frozen=True)
class Constant:
    """One vector, string or number for every row."""

    value: tuple[float | None, ...] | str | float


def as_constant(value: Any, kinds: Sequence[Kind]) -> Constant | None:
    """A lone string or number is one, and a flat sequence of numbers where a vector is taken."""
    if isinstance(value, Constant):
        return value
    if isinstance(value, str) and Kind.STRING in kinds:
        return Constant(value)
    if isinstance(value, Real) and Kind.DOUBLE in kinds:
        return Constant(float(value))
    if not kinds[0].is_vector:
        return None
    if library_of(value) in ("numpy", "cupy"):
        flat = getattr(value, "ndim", 0) == 1 and value.dtype.kind in "fiu"
        return Constant(tuple(value.tolist())) if flat else None
    if isinstance(value, list | tuple) and any(isinstance(element, Real) for element in value):
        return Constant(tuple(None if element is None else float(element) for element in value))
    return None
