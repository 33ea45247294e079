"""The checks of integers that pandas holds as floats in some batches."""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.batches.results import BY_BATCH
from twinudf.compiler.library.registry import inline

EXACT_BITS = 53


@inline
def is_true(flag: bool | None) -> bool:
    return flag is True


@inline
def check_is_no_float(x: Any) -> None:
    if not isinstance(x, int):
        raise p.HandOver(BY_BATCH)


@inline
def check_fits(x: Any, bits: int) -> None:
    if isinstance(x, int) and not -(1 << bits) < x < 1 << bits:
        raise p.HandOver(BY_BATCH)


@inline
def check_agree(whole: int, other: float, minds_zeros: bool) -> None:
    """The results of one operation, on integers and on the floats that equal them."""
    if not abs(other) < 2.0**EXACT_BITS or p.to_float(whole) != other:
        raise p.HandOver(BY_BATCH)
    if minds_zeros and whole == 0 and p.to_bits(other) != 0:
        raise p.HandOver(BY_BATCH)


@inline
def check_zero_has_no_sign(found: Any, factor: Any) -> None:
    if isinstance(found, int) and found == 0 and isinstance(factor, int) and factor < 0:
        raise p.HandOver(BY_BATCH)
