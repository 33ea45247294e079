"""The catalogue's functions of vectors."""

from __future__ import annotations

import math
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import catalogue_function, implements
from twinudf.errors import BadRowError

_PARTS = 8  # partial sums, as in native/drivers/vectors.hpp


def _dot(a: list[float], b: list[float]) -> float:
    s = [0.0] * _PARTS
    for at in range(len(a)):
        s[at % _PARTS] += a[at] * b[at]
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]))


def _factor(vector: list[float]) -> float:
    """The power of two that brings its largest element near 1."""
    largest = 2.0**-1022
    for x in vector:
        largest = abs(x) if abs(x) > largest else largest
    return p.from_bits(2046 - (p.to_bits(min(largest, 2.0**1022)) >> 52) << 52)


def _scaled(vector: list[float]) -> list[float]:
    factor = _factor(vector)
    return [x * factor for x in vector]


def _floats(vector: Any) -> list[float]:
    """Without its None."""
    for x in vector if isinstance(vector, list) else [0]:
        if x is not None and not isinstance(x, float):
            p.refuse("a vector function of anything but lists of floats", "Pass [a] and [b].")
    return [x for x in vector if isinstance(x, float)]


def _cosine(a: list[float], b: list[float]) -> float | None:
    aa, bb = _dot(a, a), _dot(b, b)
    if not (_is_moderate(aa) and _is_moderate(bb)):
        a, b = _scaled(a), _scaled(b)
        aa, bb = _dot(a, a), _dot(b, b)
    if aa == 0 or bb == 0:
        return None
    cosine = _dot(a, b) / p.c_sqrt(aa * bb)
    return math.copysign(1.0, cosine) if abs(cosine) > 1 else cosine


def _is_moderate(squares: float) -> bool:
    return 2.0**-500 < squares < 2.0**500


def _length(vector: list[float]) -> tuple[float, float]:
    """That of the vector times a factor, and the factor."""
    if _is_moderate(squares := _dot(vector, vector)):
        return p.c_sqrt(squares), 1.0
    scaled = _scaled(vector)
    return p.c_sqrt(_dot(scaled, scaled)), _factor(vector)


def _norm(vector: list[float]) -> float:
    length, factor = _length(vector)
    return length / factor


def _normalize(vector: list[float]) -> list[float] | None:
    length, factor = _length(vector)
    return None if length == 0 and vector else [x * factor / length for x in vector]


def _l2_distance(a: list[float], b: list[float]) -> float:
    return _norm([a[at] - b[at] for at in range(len(a))])


def _for_pairs(name: str, of_two: Any) -> None:
    def of_row(first: Any, second: Any) -> Any:
        if first is None or second is None:
            return None
        a, b = _floats(first), _floats(second)
        if len(first) != len(second):
            raise BadRowError
        return None if min(len(a), len(b)) < len(first) else of_two(a, b)

    @implements(catalogue_function(name))
    def of_lists(a: list[Any], b: list[Any], /) -> list[Any]:
        if len(a) != len(b):
            raise p.HandOver("a vector function takes lists with equal numbers of vectors")
        return [of_row(a[row], b[row]) for row in range(len(a))]


def _for_vectors(name: str, of_one: Any) -> None:
    def of_row(vector: Any) -> Any:
        if vector is None:
            return None
        whole = _floats(vector)
        return None if len(whole) < len(vector) else of_one(whole)

    @implements(catalogue_function(name))
    def of_list(vectors: list[Any], /) -> list[Any]:
        return [of_row(vector) for vector in vectors]


_for_pairs("cosine_similarity", _cosine)
_for_pairs("dot", _dot)
_for_pairs("l2_distance", _l2_distance)
_for_vectors("norm", _norm)
_for_vectors("normalize", _normalize)
