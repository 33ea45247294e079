"""`random`, where nothing has seeded it. The distributions are Python's, and the stream is not."""

from __future__ import annotations

import math
import operator
import random
from itertools import accumulate
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.entropy import below, random_word
from twinudf.compiler.library.hints import CapturedSequence, Items, Real, Text
from twinudf.compiler.library.registry import implements, inline

_FEW = 32


@implements(random.random)
def fraction() -> float:
    return (random_word() & (2**53 - 1)) * 2.0**-53


@implements(random.getrandbits)
def bits(count: int, /) -> int:
    if not 0 <= count < 64:
        raise p.HandOver("getrandbits was asked for a negative count, or for over 63 bits")
    return random_word() & p.wrapping_sub(p.wrapping_shl(1, count), 1)


@implements(random.uniform)
def uniform(a: int | float, b: int | float) -> float:
    return a + operator.sub(b, a) * fraction()  # type: ignore[no-any-return]


@implements(random.randrange)
def up_to(start: int) -> int:
    return in_range(0, start)


@implements(random.randrange)
def in_range(start: int, stop: int, step: int = 1) -> int:
    if step == 0 or start == stop or (start < stop) != (step > 0):
        raise ValueError
    width = abs(operator.sub(stop, start))
    return start + step * below((width - 1) // abs(step) + 1)


@implements(random.randint)
def between(a: int, b: int) -> int:
    return in_range(a, operator.add(b, 1))


@implements(random.gauss, random.normalvariate)
def normal(mu: Real, sigma: Real) -> float:
    """By Box and Muller's transform."""
    radius = p.c_sqrt(-2.0 * p.c_log(1.0 - fraction()))
    return mu + radius * p.c_cos(math.tau * fraction()) * sigma


@implements(random.lognormvariate)
def log_normal(mu: Real, sigma: Real) -> float:
    return math.exp(normal(mu, sigma))


@implements(random.expovariate)
def exponential(lambd: Real) -> float:
    if lambd == 0:
        raise ZeroDivisionError
    return -p.c_log(1.0 - fraction()) / lambd


@implements(random.choice)
@inline
def choice(seq: Items | CapturedSequence | Text) -> Any:
    if len(seq) == 0:
        raise IndexError
    return seq[below(len(seq))]


@implements(random.choice)
@inline
def choice_in_range(seq: range) -> int:
    if len(seq) == 0:
        raise IndexError
    return in_range(*p.bounds(seq))


def _weighted_place(sums: list[Any]) -> int:
    point, low, high = fraction() * sums[len(sums) - 1], 0, len(sums) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if point < sums[middle] else (middle + 1, high)
    return low


@implements(random.choices)
@inline
def choices(
    population: Items | CapturedSequence | Text,
    weights: Items | CapturedSequence | None = None,
    *,
    k: int = 1,
) -> list[Any]:
    if weights is None:
        return [choice(population) for _ in range(k)]
    sums = list(accumulate(weights))
    if len(sums) != len(population) or not 0 < operator.getitem(sums, -1) + 0.0 < math.inf:
        raise ValueError
    return [population[_weighted_place(sums)] for _ in range(k)]


@implements(random.shuffle)
def shuffle(x: list[Any]) -> None:
    p.mark_mutated(x)
    for at in range(len(x) - 1, 0, -1):
        other = below(at + 1)
        x[at], x[other] = x[other], x[at]


def _distinct_places(size: int, count: int) -> list[int]:
    if not 0 <= count <= size:
        raise ValueError
    if count > _FEW or 2 * count > size:
        places = list(range(size))
        shuffle(places)
        return places[:count]
    places = []
    while len(places) < count:
        if (place := below(size)) not in places:
            places.append(place)
    return places


@implements(random.sample)
@inline
def sample(population: Items | CapturedSequence | Text, k: int) -> list[Any]:
    return [population[at] for at in _distinct_places(len(population), k)]


@implements(random.sample)
@inline
def sample_of_range(population: range, k: int) -> list[int]:
    start, _, step = p.bounds(population)
    return [start + step * at for at in _distinct_places(len(population), k)]
