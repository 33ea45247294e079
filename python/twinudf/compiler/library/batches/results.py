"""The checks of PySpark's conversions to and from pandas."""

from __future__ import annotations

from datetime import datetime
from decimal import Decimal
from math import nan
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline

BY_BATCH = "a row needs its batch, as an integer past 2^53 does beside a NULL"
NO_LIST = "the result is NaN where a list is declared"


@inline
def with_nans(items: list[float | None]) -> list[float]:
    return [nan if item is None else item for item in items]


@inline
def present(items: Any) -> Any:
    if items is None:
        raise p.HandOver(NO_LIST)
    return items


@inline
def naive(moment: datetime, changes_others: bool) -> datetime:
    """Beside an aware time, pandas takes a naive one for UTC and not for the session's zone."""
    if moment.tzinfo is not None:
        if changes_others:
            raise p.HandOver(BY_BATCH)
        raise p.HandOver("the result has a time zone")
    return moment


@inline
def exact(number: Decimal, unit: Decimal) -> Decimal:
    if number.quantize(unit) != number:
        raise p.HandOver("the result has more places than its type")
    return number
