"""`itertools` and `functools.reduce`. A tuple's length, such as `r`, must be a constant."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Iterable, Iterator
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import OMITTED, CapturedSequence, Items, Omitted, Text
from twinudf.compiler.library.registry import folded, implements, inline
from twinudf.compiler.refusal import NotCompiledError

_LONGEST = 16


@implements(functools.reduce)
@inline
def reduce(function: Any, items: Iterable[Any], initial: Any = OMITTED, /) -> Any:
    found = not isinstance(initial, Omitted)
    if not isinstance(initial, Omitted):
        result = initial
    for item in p.in_visible_order(items):
        result = function(result, item) if found else item
        found = True
    if not found:
        raise TypeError
    return result


@implements(itertools.chain)
def chain(*iterables: Any) -> Iterator[Any]:
    for items in p.unrolled(iterables):
        yield from items


@implements(itertools.chain.from_iterable)
def flattened(iterables: Iterable[Any], /) -> Iterator[Any]:
    for items in iterables:
        yield from items


def _bound(given: Any, default: int) -> int:
    """Bounds are taken as unions, since the iterators of two overloads could not meet."""
    if given is None:
        return default
    if not isinstance(given, int):
        raise p.HandOver("islice was given a bound that is not an int")
    if given < 0:
        raise ValueError
    return int(given)


@implements(itertools.islice)
@inline
def first_few(items: Iterable[Any], stop: Any, /) -> Iterator[Any]:
    return sliced(items, 0, stop)


@implements(itertools.islice)
@inline
def sliced(items: Iterable[Any], start: Any, stop: Any, step: Any = None, /) -> Iterator[Any]:
    first, end, stride = _bound(start, 0), _bound(stop, -1), _bound(step, 1)
    if stride == 0:
        raise ValueError
    return _sliced(items, first, end if end < 0 else max(first, end), stride)


def _sliced(items: Iterable[Any], first: int, end: int, step: int) -> Iterator[Any]:
    """It takes no item past the end, since making that one might raise."""
    at = 0
    if end != 0:
        for item in p.in_visible_order(items):
            if at >= first and (at - first) % step == 0:
                yield item
            at += 1
            if at == end:
                break


@implements(itertools.count)
def count(start: int = 0, step: int = 1) -> Iterator[Any]:
    at = start
    while True:
        yield at
        at = p.checked_add(at, step)


@implements(itertools.repeat)
def repeat(object: Any, times: int | Omitted = OMITTED) -> Iterator[Any]:
    done = 0
    while isinstance(times, Omitted) or done < times:
        yield object
        done += 1


@implements(itertools.cycle)
def cycle(items: Iterable[Any], /) -> Iterator[Any]:
    seen = []
    for item in p.in_visible_order(items):
        seen.append(item)
        yield item
    while seen:
        yield from seen


@implements(itertools.accumulate)
def accumulate(iterable: Iterable[Any], func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    found = initial is not None
    if initial is not None:
        total = initial
        yield total
    for item in p.in_visible_order(iterable):
        if found:
            total = operator.add(total, item) if func is None else func(total, item)
        else:
            found, total = True, item
        yield total


@implements(itertools.pairwise)
def pairwise(items: Iterable[Any], /) -> Iterator[Any]:
    found = False
    for item in p.in_visible_order(items):
        if found:
            yield last, item  # type: ignore[has-type]  # noqa: F821
        found, last = True, item  # noqa: F841


@implements(itertools.takewhile)
def take_while(test: Any, items: Iterable[Any], /) -> Iterator[Any]:
    for item in p.in_visible_order(items):
        if not test(item):
            break
        yield item


@implements(itertools.dropwhile)
def drop_while(test: Any, items: Iterable[Any], /) -> Iterator[Any]:
    drops = True
    for item in p.in_visible_order(items):
        if not drops or not test(item):
            drops = False
            yield item


@implements(itertools.filterfalse)
def filter_false(test: Any, items: Iterable[Any], /) -> Iterator[Any]:
    for item in items:
        if not (item if test is None else test(item)):
            yield item


@implements(itertools.compress)
def compress(data: Iterable[Any], selectors: Iterable[Any]) -> Iterator[Any]:
    for item, is_kept in zip(data, selectors):  # noqa: B905
        if is_kept:
            yield item


@implements(itertools.starmap)
def star_map(function: Any, items: Iterable[Any], /) -> Iterator[Any]:
    for item in items:
        yield function(*item)


@implements(itertools.zip_longest)
def zip_longest(
    a: Items | CapturedSequence | Text,
    b: Items | CapturedSequence | Text,
    /,
    *,
    fillvalue: Any = None,
) -> Iterator[Any]:
    first = a if isinstance(a, (list, tuple)) else list(a)
    second = b if isinstance(b, (list, tuple)) else list(b)
    at, has_first, has_second = 0, True, True
    while True:
        has_first, has_second = has_first and at < len(first), has_second and at < len(second)
        if not has_first and not has_second:
            break
        yield first[at] if has_first else fillvalue, second[at] if has_second else fillvalue
        at += 1


@folded("a tuple's length")
def _places(length: int) -> tuple[int, ...]:
    if not 0 <= length <= _LONGEST:
        raise NotCompiledError(f"tuples of {length} items", "Write loops that build a list.")
    return tuple(range(length))


def _in_turn(size: int, length: int, gap: int | None) -> Iterator[list[int]]:
    """Each choice of indices, in lexical order. One is at least `gap` past the one before."""
    step = 0 if gap is None else gap
    chosen = [at * step for at in range(length)]
    has_more = length == 0 or chosen[length - 1] < size
    while has_more:
        yield chosen
        at = length - 1
        while at >= 0 and chosen[at] == size - 1 - (length - 1 - at) * step:
            at -= 1
        has_more = at >= 0
        if has_more:
            chosen[at] += 1
            for later in range(at + 1, length):
                chosen[later] = 0 if gap is None else chosen[later - 1] + step


def _are_distinct(chosen: list[int]) -> bool:
    return all(chosen[a] != chosen[b] for a in range(len(chosen)) for b in range(a))


def _tuples(pool: list[Any], places: Any, gap: int | None, distinct: bool) -> Iterator[Any]:
    for chosen in _in_turn(len(pool), len(places), gap):
        if not distinct or _are_distinct(chosen):
            yield p.map_tuple(lambda at: pool[chosen[at]], places)  # noqa: B023


def _choices(target: Any, gap: int | None, distinct: bool) -> None:
    @implements(target)
    @inline
    def chosen(iterable: Iterable[Any], r: int) -> Iterator[Any]:
        return _tuples(list(p.in_visible_order(iterable)), _places(r), gap, distinct)


_choices(itertools.combinations, 1, False)
_choices(itertools.combinations_with_replacement, 0, False)
_choices(itertools.permutations, None, True)


@implements(itertools.product)
@inline
def power(items: Iterable[Any], /, *, repeat: int = 1) -> Iterator[Any]:
    if len(_places(repeat)) == 0:
        p.refuse("a product of nothing", "Write [()].")
    return _tuples(list(p.in_visible_order(items)), _places(repeat), None, False)


@implements(itertools.product)
@inline
def product_of_two(a: Iterable[Any], b: Iterable[Any], /) -> Iterator[Any]:
    return _pairs(list(p.in_visible_order(a)), list(p.in_visible_order(b)))


def _pairs(first: list[Any], second: list[Any]) -> Iterator[Any]:
    for x in first:
        for y in second:
            yield x, y


@implements(itertools.product)
@inline
def product_of_three(a: Iterable[Any], b: Iterable[Any], c: Iterable[Any], /) -> Iterator[Any]:
    return _triples(
        list(p.in_visible_order(a)), list(p.in_visible_order(b)), list(p.in_visible_order(c))
    )


def _triples(first: list[Any], second: list[Any], third: list[Any]) -> Iterator[Any]:
    for x, y in _pairs(first, second):
        for z in third:
            yield x, y, z
