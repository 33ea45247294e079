"""The module `math`."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import Any

from twinudf.compiler.library import arithmetic, float_digits
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arithmetic import is_finite
from twinudf.compiler.library.hints import Real
from twinudf.compiler.library.registry import implements, inline

_LOG_2, _DEGREE, _RADIAN = math.log(2), math.pi / 180, 180 / math.pi


def _checked(x: float, result: float) -> float:
    if result != result and x == x:
        raise ValueError
    if p.c_fabs(result) == math.inf and is_finite(x):
        raise OverflowError
    return result


def _checked_version_of(primitive: Any) -> None:
    @implements(getattr(math, primitive.__name__.removeprefix("c_")))
    @inline
    def checked(x: Real, /) -> float:
        return _checked(x, primitive(x))


for _function in (
    *(p.c_sqrt, p.c_exp, p.c_expm1, p.c_sin, p.c_cos, p.c_tan, p.c_asin, p.c_acos, p.c_atan),
    *(p.c_sinh, p.c_cosh, p.c_tanh, p.c_fabs),
):
    _checked_version_of(_function)


@implements(math.log)
def log(x: Real, /) -> float:
    if x <= 0:
        raise ValueError
    return p.c_log(x)


@implements(math.log)
def log_to_base(x: Real, base: Real, /) -> float:
    return arithmetic.divide_floats(log(x), log(base))


@implements(math.log)
def log_to_nothing(x: Real, base: None, /) -> float:
    log(x)
    return math.log(base)  # type: ignore[arg-type]


@implements(math.log10)
def log10(x: Real, /) -> float:
    if x <= 0:
        raise ValueError
    result = p.c_log10(x)
    whole = p.c_rint(result)
    is_near = p.c_fabs(result - whole) < 1e-12 and p.c_fabs(whole) <= 22
    return whole if is_near and arithmetic.plain_power(10.0, whole) == x else result


@implements(math.log2)
def log2(x: Real, /) -> float:
    result = log(x) / _LOG_2
    return p.c_rint(result) if p.to_bits(x) & (2**52 - 1) == 0 else result


@implements(math.log1p)
def log1p(x: Real, /) -> float:
    if x <= -1:
        raise ValueError
    return p.c_log1p(x)


@implements(math.pow)
def power(x: Real, y: Real, /) -> float:
    result = arithmetic.plain_power(x, y)
    if is_finite(x) and is_finite(y) and not is_finite(result):
        if result != result or x == 0:
            raise ValueError
        raise OverflowError
    return result


@implements(math.atan2)
def atan2(y: Real, x: Real, /) -> float:
    return p.c_atan2(y, x)


@implements(math.hypot)
def hypot(x: Real, y: Real, /) -> float:
    if p.c_fabs(y) < p.c_fabs(x) * 2.0**-54 or p.c_fabs(x) < p.c_fabs(y) * 2.0**-54:
        return max(p.c_fabs(x), p.c_fabs(y))  # a GPU would round the largest float up to infinity
    squares = x * x + y * y
    is_exact = x == p.c_floor(x) and y == p.c_floor(y) and squares < arithmetic.EXACT
    return p.c_sqrt(squares) if is_exact else p.c_hypot(x, y)


@implements(math.copysign)
def copysign(x: Real, y: Real, /) -> float:
    if y != y:
        raise p.HandOver("math.copysign of a NaN, whose sign differs from machine to machine")
    return p.c_copysign(x, y)


@implements(math.fmod)
def fmod(x: Real, y: Real, /) -> float:
    return _checked(x if y == y else y, p.c_fmod(x, y))


@implements(math.radians)
@inline
def radians(x: Real, /) -> float:
    return x * _DEGREE


@implements(math.degrees)
@inline
def degrees(x: Real, /) -> float:
    return x * _RADIAN


@implements(math.isnan)
@inline
def isnan(x: Real, /) -> bool:
    return x != x


@implements(math.isinf)
@inline
def isinf(x: Real, /) -> bool:
    return p.c_fabs(x) == math.inf


@implements(math.isfinite)
@inline
def isfinite(x: Real, /) -> bool:
    return is_finite(x)


@implements(math.isclose)
def isclose(a: Real, b: Real, *, rel_tol: Real = 1e-9, abs_tol: Real = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError
    if a == b or isinf(a) or isinf(b):
        return a == b
    gap = abs(a - b)
    return gap <= abs(rel_tol * a) or gap <= abs(rel_tol * b) or gap <= abs_tol


implements(math.floor, math.ceil, math.trunc)(arithmetic.itself)
implements(math.trunc)(arithmetic.truncate)


@implements(math.floor)
def floor(x: float, /) -> int:
    return int(p.c_floor(x))


@implements(math.ceil)
def ceil(x: float, /) -> int:
    return int(-p.c_floor(-x))


@implements(round, fallback=True)
def round_to_int(number: float | int, ndigits: None = None) -> int:
    return int(p.c_rint(number)) if isinstance(number, float) else number


@implements(round)
def round_float(number: float, ndigits: int) -> float:
    if not is_finite(number) or number == 0 or ndigits > 400:
        return number
    result = 0.0 if ndigits < -400 else float_digits.round_to(abs(number), ndigits)
    if result == math.inf:
        raise OverflowError
    return p.c_copysign(result, number)


@implements(round)
def round_int(number: int, ndigits: int) -> int:
    if ndigits >= 0:
        return number
    unit = arithmetic.whole_power(10, arithmetic.negate(ndigits))
    units, rest = divmod(number, unit)
    up = rest > unit - rest or (rest == unit - rest and units & 1 == 1)
    return arithmetic.multiply(units + up, unit)


@implements(math.gcd)
def gcd(a: int, b: int, /) -> int:
    while b != 0:
        a, b = b, p.floor_mod(a, b)
    return abs(a)


@implements(math.lcm)
def lcm(a: int, b: int, /) -> int:
    return 0 if a == 0 or b == 0 else abs(arithmetic.multiply(a // gcd(a, b), b))


@implements(math.factorial)
def factorial(n: int, /) -> int:
    if n < 0:
        raise ValueError
    product = 1
    for factor in range(n, 1, -1):
        product = arithmetic.multiply(product, factor)
    return product


@implements(math.isqrt)
def isqrt(n: int, /) -> int:
    if n < 0:
        raise ValueError
    root = p.to_int(p.c_sqrt(p.to_float(n)))
    return root - 1 if root > 0 and root > n // root else root


@implements(math.prod)
@inline
def prod(factors: Iterable[Any], /, *, start: Any = 1) -> Any:
    product = start
    for factor in factors:
        product = operator.mul(product, factor)
    return product
