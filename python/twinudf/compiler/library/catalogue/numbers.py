"""The catalogue's `atan2`, `haversine` and `decimal_fraction`."""

from __future__ import annotations

import math
from decimal import Decimal
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.decimals.storage import PRECISION
from twinudf.compiler.library.registry import catalogue_function, implements, inline
from twinudf.errors import BadRowError

_EARTH = 6371.0088


def _number(column: Any, row: int, rows: int) -> float | None:
    """A lone number stands for every row."""
    if isinstance(column, list) and len(column) != rows:
        raise p.HandOver("twinudf's functions take lists of one length")
    value = column[row] if isinstance(column, list) else column
    if isinstance(value, float) or value is None:
        return value
    if type(value) is not int or abs(value) > 2**53:
        raise p.HandOver("twinudf's functions of numbers were given another value")
    return float(value)


@inline
def _each_row(of_one: Any, first: list[Any], *rest: Any) -> list[Any]:
    if not first:
        raise p.HandOver("twinudf's functions of numbers were given an empty list")
    rows = len(first)
    return [
        of_one(*p.map_tuple(lambda column: _number(column, row, rows), (first, *rest)))  # noqa: B023
        for row in range(rows)
    ]


def _atan2(y: float | None, x: float | None) -> float | None:
    return None if y is None or x is None else p.c_atan2(y + 0.0, x + 0.0)


@implements(catalogue_function("atan2"))
@inline
def atan2(y: list[Any], x: list[Any] | float | int) -> list[Any]:
    return _each_row(_atan2, y, x)


def _length(a: float, b: float) -> float:
    return p.c_sqrt(a * a + b * b)


def _haversine(
    lat1: float | None, lon1: float | None, lat2: float | None, lon2: float | None
) -> float | None:
    if lat1 is None or lon1 is None or lat2 is None or lon2 is None:
        return None
    if abs(lat1) > 90 or abs(lat2) > 90 or abs(lon1) > 360 or abs(lon2) > 360:
        raise BadRowError
    half = math.pi / 360
    turn, apart, middle = (lon2 - lon1) * half, (lat2 - lat1) * half, (lat1 + lat2) * half
    if turn != turn or apart != apart:
        return None
    along, across = p.c_cos(turn), p.c_sin(turn)
    near = _length(p.c_sin(apart) * along, p.c_cos(middle) * across)
    far = _length(p.c_cos(apart) * along, p.c_sin(middle) * across)
    return 2 * _EARTH * p.c_atan2(near, far)


@implements(catalogue_function("haversine"))
@inline
def haversine(
    lat1: list[Any],
    lon1: list[Any] | float | int,
    lat2: list[Any] | float | int,
    lon2: list[Any] | float | int,
) -> list[Any]:
    return _each_row(_haversine, lat1, lon1, lat2, lon2)


def _fraction(value: object) -> Any:
    if not isinstance(value, Decimal) or "E" in str(value) or len(str(value)) > PRECISION:
        raise p.HandOver("decimal_fraction was given None, or a Decimal that is long or tiny")
    fraction = value % 1
    return fraction if fraction else abs(fraction)


@implements(catalogue_function("decimal_fraction"))
def decimal_fraction(value: list[Any]) -> list[Any]:
    if len(value) != 1:
        raise p.HandOver("decimal_fraction would give several values one scale")
    return [_fraction(one) for one in value]
