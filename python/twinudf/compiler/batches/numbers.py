"""Arithmetic and NumPy's ufuncs.

A column of the dtype "whole" has integers in one batch and floats in another. Only operations for
which those agree, while the integers fit both, are compiled for it. A row computes with integers
until it meets a float, as it would in a batch of its own.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import Any

from twinudf.compiler.batches.batch import Batch, check_constants, unsupported
from twinudf.compiler.batches.registry import compiles
from twinudf.compiler.batches.values import BOOL, FLOAT, Column, Dtype
from twinudf.compiler.library import columns, primitives
from twinudf.compiler.library.batches import numbers
from twinudf.compiler.lower import kinds
from twinudf.compiler.lower.values import Value, as_number
from twinudf.compiler.refusal import NotCompiledError

AS_FLOATS = "Call `.astype(float)` on the column first."
_KERNELS = {name: getattr(numbers, name) for name in ("add", "sub", "mul", "maximum", "minimum")}
_KERNELS |= {"truediv": numbers.truediv, "floordiv": numbers.floordiv, "mod": numbers.mod}
_KERNELS |= {"pow": numbers.power}
_EXACT = ("add", "sub", "mul", "truediv")
_DIVISIONS = ("floordiv", "mod")
_MOST_PLACES = 15


def depends_on_nulls(what: str) -> NotCompiledError:
    return NotCompiledError(
        f"{what}, which depends on whether a NULL in the batch has made the integers floats",
        "Call `.astype(float)`, or `.fillna(0).astype('int64')`, on the column first.",
    )


def promoted(what: str, *operands: Column) -> Dtype:
    """NumPy's dtype for numbers and bools together, where NumPy 1 and 2 agree on it."""
    if not all(one.dtype.is_number or one.dtype.name == "bool" for one in operands):
        raise unsupported(what, *operands)
    given = [one.dtype for one in operands if one.form != "scalar" and one.dtype.is_number]
    scalars = [one for one in operands if one.form == "scalar" and one.dtype.is_number]
    floats = [dtype.bits for dtype in given if dtype.name == "float"]
    integers = [dtype for dtype in given if dtype.name != "float"]
    if floats or any(one.dtype.name == "float" for one in scalars):
        bits = max([*floats, *(64 if one.bits > 16 else 32 for one in integers)]) if floats else 64
        if bits == 32 and any(dtype.name == "whole" for dtype in integers):
            raise depends_on_nulls(f"{what} of float32 and small integers")
        if bits == 32 and any(
            s.dtype.bits or 1e38 < abs(s.value.known) < math.inf for s in scalars
        ):
            raise NotCompiledError(f"{what} of float32 and a float64 constant", AS_FLOATS)
        return Dtype("float", bits)
    if not given and not scalars:
        return BOOL
    bits = max((dtype.bits for dtype in integers), default=64)
    for scalar in scalars:
        if scalar.dtype.bits > bits or not -(2 ** (bits - 1)) <= scalar.value.known < 2 ** (
            bits - 1
        ):
            fix = "Cast the column to bigint outside the UDF."
            raise NotCompiledError(f"{what} of int{bits} and a wider constant", fix)
    return Dtype("whole" if any(dtype.name == "whole" for dtype in integers) else "int", bits)


def converted(batch: Batch, column: Column, dtype: Dtype) -> Value:
    """Its value in a dtype that it is promoted to."""
    if dtype.name == "bool":
        return column.value

    def one(x: Value) -> Value:
        if dtype.name != "float":
            return as_number(x, kinds.INT) if x.kind is kinds.BOOL else x
        is_single = (column.dtype.name, column.dtype.bits) == ("float", 32)
        x = as_number(x, kinds.FLOAT)
        return batch.call(numbers.to_single, x) if dtype.bits == 32 and not is_single else x

    return batch.unless_none(one, column)


def narrowed(batch: Batch, value: Value, dtype: Dtype) -> Value:
    """As the dtype holds it."""

    def one(x: Value) -> Value:
        if x.kind is kinds.INT:
            return batch.call(columns.within, x, dtype.bits, True)
        return batch.call(numbers.to_single, x) if dtype.name == "float" else x

    return value if dtype.bits == 64 else batch.unless_none(one, value)


def computed(
    batch: Batch, kernel: object, dtype: Dtype, *operands: Column, may_differ: bool = True
) -> Value:
    """The kernel gets integers, or else floats. `may_differ` says whether that could show."""

    def one(*found: Value) -> Value:
        def in_floats() -> Value:
            return batch.call(kernel, *(as_number(x, kinds.FLOAT) for x in found))

        def compared(whole: Value) -> Value:
            if whole.kind is kinds.INT:
                batch.integers.compare(batch.call, whole, in_floats)
            return whole

        if any(x.kind is kinds.FLOAT for x in found):
            return narrowed(batch, in_floats(), dtype)
        value = narrowed(batch, batch.call(kernel, *found), dtype)
        return batch.each(compared, value) if may_differ and is_whole else value

    is_whole = dtype.name == "whole"

    return batch.unless_none(one, *(converted(batch, column, dtype) for column in operands))


def known(column: Column) -> Any:
    return column.value.known if column.form == "scalar" else None


def arithmetic(batch: Batch, name: str, a: Column, b: Column) -> Column:
    dtype = promoted(f"`{name}`", a, b)
    if dtype.name == "bool":
        raise NotCompiledError("arithmetic on two bools", "Use & and |, or `.astype(int)`.")
    is_single = (dtype.name, dtype.bits) == ("float", 32)
    if is_single and (batch.runtime.has_numexpr or name not in (*_EXACT, "maximum", "minimum")):
        raise NotCompiledError(f"`{name}` of float32", AS_FLOATS)
    result = _result_of(name, dtype, a, b)
    dtype = FLOAT if name == "truediv" and dtype.name != "float" else dtype
    result = replace(result, **_oddities(batch, name, result, a, b))
    is_safe = name in ("maximum", "minimum") or (name in _DIVISIONS and (known(b) or 0) > 0)
    value = computed(batch, _KERNELS[name], dtype, a, b, may_differ=not is_safe)
    return batch.made(value, result, a, b)


def _result_of(name: str, dtype: Dtype, a: Column, b: Column) -> Dtype:
    if name in ("truediv", "floordiv") and b.dtype.has_loose_zero:
        raise depends_on_nulls("a division by a product, whose zero may be -0.0")
    if name == "pow" and a.dtype.has_loose_zero and (known(b) or -1) < 0:
        raise depends_on_nulls("a negative power of a product, whose zero may be -0.0")
    if dtype.name == "float":
        return dtype
    if name == "truediv":
        return FLOAT
    if name == "pow" and (known(b) is None or known(b) < 0):
        raise depends_on_nulls("an integer to a power that may be negative")
    if name in _DIVISIONS and not known(b):
        if "Series" not in (a.form, b.form):  # NumPy gives 0 where pandas gives NaN
            raise NotCompiledError(f"`{name}` of arrays of integers", "Use the Series themselves.")
        if "bool" in (a.dtype.name, b.dtype.name):
            raise unsupported(f"`{name}`", a, b)
        return replace(dtype, name="whole")
    return dtype


def _oddities(batch: Batch, name: str, result: Dtype, a: Column, b: Column) -> dict[str, Any]:
    dtypes, divides = (a.dtype, b.dtype), name == "truediv" and not known(b)
    if_all_missing = a.dtype.if_all_missing or b.dtype.if_all_missing
    if if_all_missing and (name not in _EXACT or divides or "Series" not in (a.form, b.form)):
        batch.operand(a if a.dtype.if_all_missing else b, masked=True)  # it raises
    if is_masked := any(dtype.is_masked for dtype in dtypes):
        # pandas 2 keeps a NaN apart from NA, and Spark makes only the NA a NULL.
        is_sure = all(
            x.dtype.is_masked or x.form == "scalar" or x.dtype.name == "int" for x in (a, b)
        )
        may_make_nan = (
            divides or not is_sure or not all(math.isfinite(known(x) or 0) for x in (a, b))
        )
        is_alike = name in _EXACT or (name in _DIVISIONS and known(b))
        if not is_alike or if_all_missing or (may_make_nan and batch.runtime.pandas < 3):
            batch.operand(a if a.dtype.is_masked else b, inferred=True)
    is_scaled = any((known(x) or 0) > 0 for x in ((a, b) if name == "mul" else (b,)))
    makes_one = name in ("mul", "floordiv", "mod") and not is_scaled and a.value is not b.value
    is_loose = (result.name == "whole" and makes_one) or any(d.has_loose_zero for d in dtypes)
    if name in ("add", "sub") and (known(a) or known(b)):
        is_loose = False
    return {"if_all_missing": if_all_missing, "is_masked": is_masked, "has_loose_zero": is_loose}


def _unary(batch: Batch, kernel: Any, given: Any, *, flips: bool = False) -> Column:
    column = batch.operand(given, masked=kernel is not numbers.sign)
    if not (dtype := column.dtype).is_number:
        raise unsupported(f"`{kernel.__name__}`", column)
    is_loose = flips and (dtype.name == "whole" or dtype.has_loose_zero)
    value = computed(batch, kernel, dtype, column, may_differ=kernel is not numbers.sign)
    return batch.made(value, replace(dtype, has_loose_zero=is_loose), column)


@compiles("numpy.negative")
def negative(batch: Batch, x: Any, /) -> Column:
    return _unary(batch, numbers.negative, x, flips=True)


@compiles("Series.abs", "numpy.abs", "builtins.abs")
def absolute(batch: Batch, x: Any, /) -> Column:
    return _unary(batch, numbers.absolute, x)


@compiles("numpy.sign")
def sign(batch: Batch, x: Any, /) -> Column:
    return _unary(batch, numbers.sign, x)


@compiles("numpy.square")
def square(batch: Batch, x: Any, /) -> Column:
    return arithmetic(batch, "mul", batch.operand(x), batch.operand(x))


@compiles("Series.round", "ndarray.round", "numpy.round", "numpy.around")
def rounded(batch: Batch, x: Any, /, decimals: Any = 0) -> Column:
    column = batch.operand(x, masked=True)
    check_constants("round", int, decimals)
    dtype, is_float = column.dtype, column.dtype.name == "float"
    if not dtype.is_number or not (-_MOST_PLACES * is_float <= decimals <= _MOST_PLACES):
        raise unsupported(f"`round` to {decimals} places", column)
    if is_float and dtype.bits == 32:
        raise NotCompiledError("`round` of float32", AS_FLOATS)

    def one(x: Value) -> Value:
        return x if x.kind is kinds.INT else batch.call(numbers.rounded, x, decimals)

    return batch.made(batch.each(one, column), dtype, column).or_itself(column)


@compiles("builtins.round")
def python_round(batch: Batch, x: Any, /, ndigits: Any = 0) -> Column:
    if batch.operand(x, masked=True).form != "Series":
        raise NotCompiledError("`round` of an array", "Use `np.round`.")
    return rounded(batch, x, ndigits)


def _as_doubles(batch: Batch, name: str, *given: Any) -> list[Column]:
    """NumPy computes in float32 or float16 for narrow types."""
    operands = [batch.operand(one) for one in given]
    for one in operands:
        least = 64 if one.dtype.name == "float" else 32
        if not one.dtype.is_number:
            raise unsupported(f"`np.{name}`", one)
        if one.form != "scalar" and one.dtype.bits < least:
            raise NotCompiledError(f"`np.{name}` of numbers of {one.dtype.bits} bits", AS_FLOATS)
    return operands


def _of_doubles(name: str, kernel: tuple[Any, ...], batch: Batch, /, *given: Any) -> Column:
    operands = _as_doubles(batch, name, *given)
    is_loose = any(one.dtype.has_loose_zero for one in operands)
    if len(given) != 1 + (name in ("arctan2", "hypot")):
        raise unsupported(f"this call of `np.{name}`")
    if is_loose and name == "arctan2":
        raise depends_on_nulls("`arctan2` of a product, whose zero may be -0.0")
    value = batch.call(*kernel, *(converted(batch, one, FLOAT) for one in operands))
    return batch.made(value, replace(FLOAT, has_loose_zero=is_loose), *operands)


def _to_a_whole(name: str, kernel: object, batch: Batch, x: Any, /) -> Column:
    column = batch.operand(x)
    if column.dtype.name != "float":  # NumPy's versions disagree on the dtype
        raise NotCompiledError(f"`np.{name}` of {column.dtype.shown}", AS_FLOATS)
    return batch.made(batch.call(kernel, column), column.dtype, column)


def _classified(name: str, batch: Batch, x: Any, /) -> Column:
    column = batch.operand(x)
    if not column.dtype.is_number:
        raise unsupported(f"`np.{name}`", column)
    return batch.made(
        batch.call(getattr(math, name), converted(batch, column, FLOAT)), BOOL, column
    )


def _extreme(name: str, batch: Batch, a: Any, b: Any, /) -> Column:
    return arithmetic(batch, name, batch.operand(a), batch.operand(b))


def _register() -> None:
    poles = {"log": 0.0, "log2": 0.0, "log10": 0.0, "log1p": -1.0}
    plain = ("exp", "expm1", "sin", "cos", "tan", "sinh", "cosh", "tanh", "radians", "degrees")
    named = {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan")}
    named |= {name: name for name in (*poles, *plain)} | {
        "deg2rad": "radians",
        "rad2deg": "degrees",
    }
    kernels: dict[str, tuple[Any, ...]] = {
        name: (numbers.total, getattr(math, theirs), poles.get(name, math.nan))
        for name, theirs in named.items()
    }
    kernels |= {"sqrt": (primitives.c_sqrt,), "fabs": (primitives.c_fabs,)}
    kernels |= {"arctan2": (math.atan2,), "hypot": (primitives.c_hypot,)}
    for name, kernel in kernels.items():
        compiles(f"numpy.{name}")(partial(_of_doubles, name, kernel))
    wholes = {"floor": primitives.c_floor, "ceil": numbers.ceil, "trunc": numbers.trunc}
    for name, function in (wholes | {"rint": primitives.c_rint}).items():
        compiles(f"numpy.{name}")(partial(_to_a_whole, name, function))
    for name in ("isnan", "isinf", "isfinite"):
        compiles(f"numpy.{name}")(partial(_classified, name))
    for name in ("maximum", "minimum"):
        compiles(f"numpy.{name}")(partial(_extreme, name))


_register()
