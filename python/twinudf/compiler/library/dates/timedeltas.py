"""`timedelta`."""

from __future__ import annotations

import operator
from datetime import timedelta
from typing import Any

from twinudf.compiler.library import arithmetic
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import implements, inline

SECOND = 1_000_000
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86_400 * SECOND
_MOST_DAYS = timedelta.max.days


@inline
def floor(number: int, unit: int) -> int:
    return number // unit - (number % unit < 0)


@inline
def rest(number: int, unit: int) -> int:
    return number % unit + (unit if number % unit < 0 else 0)


@inline
def micros(span: timedelta) -> Any:
    return p.recast(span, "int")


@inline
def span_of(microseconds: int) -> Any:
    return p.recast(microseconds, "timedelta")


@inline
def _whole(amount: float, unit: int) -> int:
    """Python takes the whole units exactly, and then the whole microseconds of the fraction."""
    if isinstance(amount, int):
        return 0 if p.is_known(amount) and amount == 0 else arithmetic.multiply(amount, unit)
    return arithmetic.add(arithmetic.multiply(int(amount), unit), int(_fraction(amount) * unit))


def _fraction(x: float) -> float:
    return p.c_fmod(x, 1.0)


@inline
def _left_over(amount: float, unit: int) -> float:
    return 0.0 if isinstance(amount, int) else _fraction(_fraction(amount) * unit)


def _check_size(days: float) -> None:
    if arithmetic.is_finite(days) and not -_MOST_DAYS <= days < _MOST_DAYS + 1:
        raise OverflowError


@implements(timedelta)
@inline
def new(
    days: int | float = 0,
    seconds: int | float = 0,
    microseconds: int | float = 0,
    milliseconds: int | float = 0,
    minutes: int | float = 0,
    hours: int | float = 0,
    weeks: int | float = 0,
) -> Any:
    clock = (
        (hours * 60.0 + minutes) * 60 + seconds + milliseconds / 1e3 + microseconds / 1e6
    ) / 86400
    _check_size(weeks * 7.0 + days + clock)
    total, left = 0, 0.0
    for amount, unit in p.unrolled(
        (
            *((microseconds, 1), (milliseconds, 1000), (seconds, SECOND), (minutes, MINUTE)),
            *((hours, HOUR), (days, DAY), (weeks, 7 * DAY)),
        )
    ):
        if not p.is_known(amount) or amount != 0:
            total = arithmetic.add(total, _whole(amount, unit))
            left += _left_over(amount, unit)
    if left != 0:  # a half goes to the even total
        odd = total & 1
        is_half = abs(_fraction(left)) == 0.5
        total = arithmetic.add(total, round(left + odd) - odd if is_half else round(left))
    return span_of(total)


@implements(timedelta.days)
def days(span: timedelta, /) -> int:
    return floor(micros(span), DAY)


@implements(timedelta.seconds)
def seconds(span: timedelta, /) -> int:
    return rest(micros(span), DAY) // SECOND


@implements(timedelta.microseconds)
def microseconds(span: timedelta, /) -> int:
    return rest(micros(span), SECOND)


@implements(timedelta.total_seconds)
def total_seconds(span: timedelta, /) -> float:
    return arithmetic.divide(micros(span), SECOND)


def _of_two(function: Any, targets: tuple[Any, ...], gives_a_span: bool) -> None:
    @implements(*targets)
    def of(a: timedelta, b: timedelta, /) -> Any:
        result = function(micros(a), micros(b))
        return span_of(result) if gives_a_span else result


_of_two(arithmetic.add, (operator.add, operator.iadd), True)
_of_two(arithmetic.subtract, (operator.sub, operator.isub), True)
_of_two(arithmetic.modulo, (operator.mod, operator.imod), True)
_of_two(arithmetic.floor_divide, (operator.floordiv,), False)
_of_two(arithmetic.divide, (operator.truediv,), False)
for _compare in (operator.eq, operator.lt, operator.le, operator.gt, operator.ge):
    _of_two(_compare, (_compare,), False)


@implements(operator.neg)
def negated(span: timedelta, /) -> Any:
    return span_of(arithmetic.negate(micros(span)))


@implements(abs)
def magnitude(span: timedelta, /) -> Any:
    return span_of(arithmetic.magnitude(micros(span)))


@implements(operator.mul, operator.imul)
def times(span: timedelta, factor: int, /) -> Any:
    return span_of(arithmetic.multiply(micros(span), factor))


@implements(operator.mul)
def times_first(factor: int, span: timedelta, /) -> Any:
    return times(span, factor)


@implements(operator.floordiv, operator.ifloordiv)
def floor_share(span: timedelta, parts: int, /) -> Any:
    return span_of(arithmetic.floor_divide(micros(span), parts))


@implements(operator.truediv, operator.itruediv)
def share(span: timedelta, parts: int, /) -> Any:
    if parts == 0:
        raise ZeroDivisionError
    whole, left = arithmetic.divide_whole(micros(span), parts)
    over = left - (parts - left) if parts > 0 else (parts - left) - left
    return span_of(whole + (over > 0 or (over == 0 and whole & 1 == 1)))


@implements(str)
def text_of(span: timedelta, /) -> str:
    count, clock = days(span), seconds(span)
    text = f"{clock // 3600}:{clock // 60 % 60:02}:{clock % 60:02}"
    text = f"{text}.{microseconds(span):06}" if microseconds(span) else text
    return f"{count} day{'' if abs(count) == 1 else 's'}, {text}" if count else text


@implements(repr)
def show(span: timedelta, /) -> str:
    parts = ("days", days(span)), ("seconds", seconds(span)), ("microseconds", microseconds(span))
    return f"datetime.timedelta({', '.join([f'{name}={n}' for name, n in parts if n]) or '0'})"
