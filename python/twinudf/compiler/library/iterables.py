"""Built-ins that make or consume iterators."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from twinudf.compiler.library import arithmetic, text
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arrays.storage import SCALARS
from twinudf.compiler.library.hints import OMITTED, CapturedSequence, Items, Omitted, Text
from twinudf.compiler.library.registry import implements, inline

_COMPENSATES = sys.version_info >= (3, 12)


@implements(range)
def up_to(stop: int, /) -> Iterator[int]:
    at = 0
    while at < stop:
        yield at
        at += 1


@implements(range)
def between(start: int, stop: int, /) -> Iterator[int]:
    at = start
    while at < stop:
        yield at
        at += 1


@implements(range)
@inline
def stepping(start: int, stop: int, step: int, /) -> Iterator[int]:
    if step == 0:
        raise ValueError
    return _stepping(start, stop, step)


def _stepping(start: int, stop: int, step: int) -> Iterator[int]:
    at = start
    while at < stop if step > 0 else at > stop:
        yield at
        following = p.wrapping_add(at, step)
        if (following > at) != (step > 0):
            break
        at = following


@implements(enumerate)
@inline
def numbered(iterable: Iterable[Any], start: int = 0) -> Iterator[tuple[int, Any]]:
    return _numbered(iterable, start)


def _numbered(items: Iterable[Any], start: int) -> Iterator[tuple[int, Any]]:
    done = 0
    for item in p.in_visible_order(items):
        yield done if p.is_known(start) and start == 0 else arithmetic.add(start, done), item
        done += 1  # noqa: SIM113


@implements(reversed)
def backwards(items: Items | CapturedSequence, /) -> Iterator[Any]:
    for at in range(len(items) - 1, -1, -1):
        if at >= len(items):
            break
        yield items[at]


@implements(reversed)
def text_backwards(whole: Text, /) -> Iterator[Any]:
    at = p.size(whole)
    while at > 0:
        end, at = at, text.before(whole, at)
        yield p.view(whole, at, end) if isinstance(whole, str) else whole[at]


@implements(reversed)
def range_backwards(numbers: range, /) -> Iterator[Any]:
    start, _, step = p.bounds(numbers)
    for at in range(len(numbers) - 1, -1, -1):
        yield p.wrapping_add(start, p.wrapping_mul(at, step))


@implements(operator.contains)
@inline
def in_range(numbers: range, wanted: object, /) -> bool:
    if not isinstance(wanted, int):
        return any(number == wanted for number in numbers)
    start, stop, step = p.bounds(numbers)
    is_between = start <= wanted < stop if step > 0 else stop < wanted <= start
    return is_between and (step == 1 or p.floor_mod(wanted, step) == p.floor_mod(start, step))


@implements(len)
@inline
def range_length(numbers: range, /) -> int:
    start, stop, step = p.bounds(numbers)
    if start >= stop if step > 0 else start <= stop:
        return 0
    return (p.checked_sub(stop, start) - (1 if step > 0 else -1)) // step + 1


@inline
def _indexable(items: Any) -> Any:
    return items if isinstance(items, (list, tuple, bytes, range)) else list(items)


@implements(zip)
def pairs(a: Iterable[Any], b: Items | CapturedSequence | Text, /) -> Iterator[tuple[Any, Any]]:
    if isinstance(b, str):
        at = 0
        for first in p.in_visible_order(a):
            if at == p.size(b):
                break
            start, at = at, at + text.width_at(b, at)
            yield first, p.view(b, start, at)
        return
    second = _indexable(b)
    for at, first in enumerate(a):
        if at >= len(second):
            break
        yield first, second[at]


@implements(zip, fallback=True)
def pairs_with_iterator(
    a: Items | CapturedSequence | Text, b: Iterable[Any], /
) -> Iterator[tuple[Any, Any]]:
    first, at = _indexable(a), 0
    if len(first) > 0:
        for second in p.in_visible_order(b):
            yield first[at], second
            at += 1
            if at >= len(first):
                break


@implements(zip)
def triples(
    a: Iterable[Any], b: Items | CapturedSequence | Text, c: Items | CapturedSequence | Text, /
) -> Iterator[tuple[Any, Any, Any]]:
    for (first, second), third in pairs(pairs(a, b), c):
        yield first, second, third


@implements(map)
def mapped(function: Any, items: Iterable[Any], /) -> Iterator[Any]:
    for item in items:
        yield function(item)


@implements(filter)
def filtered(test: Any, items: Iterable[Any], /) -> Iterator[Any]:
    for item in items:
        if item if test is None else test(item):
            yield item


@implements(next)
@inline
def first_of(items: Iterator[Any], default: Any = OMITTED, /) -> Any:
    for item in items:
        return item
    if isinstance(default, Omitted):
        raise p.HandOver("next() found nothing, and has no default")
    return default


@implements(any)
@inline
def any_of(items: Iterable[Any], /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


@implements(all)
@inline
def all_of(items: Iterable[Any], /) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


@implements(sum)
@inline
def total(items: Iterable[Any], /, start: int | float | Decimal | list[Any] = 0) -> Any:
    """From Python 3.12 it carries what each addition of two floats has lost (Neumaier)."""
    result: Any = start
    lost = 0.0
    for item in items:
        if _COMPENSATES and type(result) is float and type(item) is float:
            large, small = (result, item) if abs(result) >= abs(item) else (item, result)
            lost += (large - (result + item)) + small
        elif _COMPENSATES and lost != 0 and type(result) is float and isinstance(item, SCALARS):
            result, lost = result + lost, 0.0
        result = operator.add(result, item)
    if _COMPENSATES and type(result) is float and lost != 0 and arithmetic.is_finite(lost):
        return result + lost
    return result


def _extreme(target: Any, beats: Any) -> None:
    @implements(target)
    @inline
    def of_two(a: Any, b: Any, /) -> Any:
        return b if beats(b, a) else a

    @implements(target)
    @inline
    def of_iterable(items: Iterable[Any], /, *, key: Any = None, default: Any = OMITTED) -> Any:
        found = False
        for item in items:
            score = item if key is None else key(item)
            if not found or beats(score, best_score):  # type: ignore[has-type]  # noqa: F821
                found, best, best_score = True, item, score  # noqa: F841
        if found:
            return best
        if isinstance(default, Omitted):
            raise ValueError
        return default

    @implements(target)
    @inline
    def of_several(a: Any, b: Any, /, *more: Any, key: Any = None) -> Any:
        return of_iterable((a, b, *more), key=key)


_extreme(min, operator.lt)
_extreme(max, operator.gt)
