"""NumPy's scalars where Python's own numbers would do. `elementwise` has their arithmetic."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arithmetic import EXACT
from twinudf.compiler.library.arrays.storage import SCALARS, plain, scalar
from twinudf.compiler.library.hints import NumpyScalar, Real
from twinudf.compiler.library.registry import implements, inline


@implements(*(kind.item for kind in SCALARS), *(kind.tolist for kind in SCALARS))
@inline
def item(x: NumpyScalar, /) -> Any:
    return plain(x)


def _of_the_number(function: Any) -> None:
    @implements(function)
    @inline
    def converted(x: NumpyScalar, /) -> Any:
        return function(plain(x))


for _function in (float, int, str):
    _of_the_number(_function)


def _to_an_int(function: Any) -> None:
    @implements(function)
    @inline
    def converted(x: NumpyScalar, /) -> Any:
        if not -EXACT <= plain(x) <= EXACT:
            raise p.HandOver("math rounded one of NumPy's numbers that is huge or NaN")
        return function(float(x))


_to_an_int(math.floor)
_to_an_int(math.ceil)


@implements(round)
@inline
def whole(x: NumpyScalar, /) -> Any:
    if isinstance(x, np.bool_):
        raise p.HandOver("a NumPy bool was rounded")
    return round(plain(x))


@implements(np.float64)
@inline
def as_float(x: Real | NumpyScalar, /) -> Any:
    return scalar(float(x))


@implements(np.int64)
@inline
def as_int(x: int | float | NumpyScalar, /) -> Any:
    if isinstance(x, np.float64) and not abs(plain(x)) < 2.0**62:
        raise p.HandOver("NumPy made an integer of NaN or of a huge float")
    return scalar(int(x))
