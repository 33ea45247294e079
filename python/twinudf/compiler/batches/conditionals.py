"""The operations that choose a row's value among several: `where`, `fillna`, `clip` and so on."""

from __future__ import annotations

import math
import operator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from twinudf.compiler.batches import numbers
from twinudf.compiler.batches.batch import Batch, is_nan, may_be_none, unsupported
from twinudf.compiler.batches.operators import binary, inverted, truth
from twinudf.compiler.batches.registry import compiles
from twinudf.compiler.batches.values import BOOL, OBJECT, Column, Dtype, is_constant
from twinudf.compiler.lower import kinds
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import NotCompiledError

_ONE_TYPE = "Give all the values one type, and use None for a string that is missing."
CATEGORIES = "the categories of `pd.cut`"
_MOST_REPLACED = 32
_OMITTED: Any = object()


@compiles("Series.isna", "Series.isnull", "pandas.isna")
def isna(batch: Batch, x: Any, /) -> Column:
    column = batch.operand(x, inferred=True, masked=True)
    if kinds.DECIMAL in column.value.kind.members and not column.dtype.source:  # it may be NaN
        raise unsupported("`isna`", column)
    return batch.made(batch.is_missing(column), BOOL, column)


@compiles("Series.notna", "Series.notnull", "pandas.notna")
def notna(batch: Batch, x: Any, /) -> Column:
    return inverted(batch, isna(batch, x))


def put(batch: Batch, column: Column, test: Column, given: Any) -> Column:
    """The column with `given` where `test` holds. pandas keeps the dtype while the values fit."""
    other, dtype = batch.operand(given), column.dtype
    is_absent = given is None or is_nan(given)
    if dtype.is_number and (other.dtype.is_number or is_absent):
        other = batch.operand(math.nan) if is_absent else other
        dtype = _widened(column, other)
        value = numbers.converted(batch, other, dtype)
    elif dtype.name == "text" and (other.dtype.name == "text" or is_absent):
        value = constant(None) if is_absent else other.value
        if batch.runtime.pandas < 3 and (is_absent or may_be_none(other)):
            dtype = replace(dtype, missing="either", if_all_missing="float")
    elif dtype.name == other.dtype.name == "bool" or dtype.name == other.dtype.name == "datetime":
        value = other.value
    else:
        raise NotCompiledError(f"{other.dtype.shown} among {dtype.shown}", _ONE_TYPE)
    return batch.made(
        batch.choose(test.value, value, column), dtype, column, test, other
    ).or_itself(column)


def _widened(column: Column, other: Column) -> Dtype:
    dtype, common = column.dtype, numbers.promoted("a choice", column, other)
    number = numbers.known(other)
    is_loose = dtype.has_loose_zero or other.dtype.has_loose_zero
    if dtype.name == "float" and dtype.bits == 32:
        is_exact = number is not None and (
            number != number or (number * 256 % 1 == 0 and abs(number) < 2**16)
        )
        if not is_exact and other.dtype != dtype:
            raise NotCompiledError("a choice between float32 and another number", numbers.AS_FLOATS)
    elif dtype.name != "float" and common.name != "float" and common.bits != dtype.bits:
        raise NotCompiledError("a choice between integers of two widths", numbers.AS_FLOATS)
    elif dtype.name != "float" and common.name == "float":
        if other.dtype.bits == 32:
            raise NotCompiledError("a choice between integers and float32", numbers.AS_FLOATS)
        common = replace(dtype, name="whole")
    return replace(dtype, name=common.name, has_loose_zero=is_loose)


@compiles("Series.mask")
def mask(batch: Batch, x: Column, cond: Any, other: Any = math.nan) -> Column:
    may_be_infinite = (
        other.dtype.name == "float" if isinstance(other, Column) else other in (math.inf, -math.inf)
    )
    if x.dtype.name in ("int", "whole") and may_be_infinite:  # pandas 2 then fails for some batches
        raise NotCompiledError("a choice between integers and floats", numbers.AS_FLOATS)
    return put(batch, batch.operand(x), truth(batch, batch.operand(cond)), other)


@compiles("Series.where")
def where(batch: Batch, x: Column, cond: Any, other: Any = math.nan) -> Column:
    return mask(batch, x, inverted(batch, truth(batch, batch.operand(cond))), other)


@compiles("Series.fillna")
def fillna(batch: Batch, x: Column, value: Any) -> Column:
    is_plain = type(value) in (bool, int, float, str) and not is_nan(value)
    column = batch.operand(x, inferred=is_plain, masked=type(value) in (int, bool, str))
    dtype, is_missing = column.dtype, isna(batch, column)
    if value is None:
        raise unsupported("`fillna(None)`")
    if dtype.name in ("int", "bool") and is_plain:
        return column.copy()
    if dtype.name == "flag" and type(value) is bool:
        is_bool = batch.runtime.pandas < 3 and not dtype.is_masked and not dtype.if_all_missing
        return batch.made(_or(batch, column, value), BOOL if is_bool else dtype, column)
    if dtype.name == "text" and type(value) is str:
        if batch.runtime.pandas >= 3 and dtype.if_all_missing:
            dtype = replace(dtype, if_all_missing="object")
        elif not dtype.is_masked:
            dtype = batch.text
        return batch.made(_or(batch, column, value), dtype, column)
    return put(batch, column, is_missing, value)


def _or(batch: Batch, column: Column, other: object) -> Value:
    return batch.unless_none(lambda x: x, column, other=other)


@compiles("Series.clip")
def clip(batch: Batch, x: Column, lower: Any = None, upper: Any = None) -> Column:
    column = found = batch.operand(x)
    bounds = [(n, b) for n, b in (("lt", lower), ("gt", upper)) if b is not None and not is_nan(b)]
    numbers.promoted("`clip`", column, *(batch.operand(bound) for _, bound in bounds))
    if not is_constant((lower, upper)) or (len(bounds) == 2 and lower > upper):
        raise NotCompiledError("`clip` to these bounds", "Use np.minimum and np.maximum.")
    for name, bound in bounds:
        found = put(batch, found, binary(batch, name, column, bound), bound)
    return found.copy()


@compiles("numpy.clip", "ndarray.clip")
def numpy_clip(batch: Batch, x: Any, /, a_min: Any, a_max: Any) -> Column:
    if (found := batch.operand(x)).form == "Series":
        return clip(batch, found, a_min, a_max)
    for name, bound in (("maximum", a_min), ("minimum", a_max)):
        if bound is not None:
            found = numbers.arithmetic(batch, name, found, batch.operand(bound))
    return found.copy()


def _common(batch: Batch, given: list[Any]) -> tuple[Dtype, list[Value]]:
    """Of the values that NumPy puts in one array."""
    operands = [batch.operand(one) for one in given]
    present = [one for one, was in zip(operands, given, strict=True) if was is not None]
    names, has_none = {one.dtype.name for one in present}, len(present) < len(operands)
    if names == {"text"}:
        missing = {one.dtype.missing for one in operands if may_be_none(one)}
        if any("\0" in (numbers.known(one) or "") for one in present):
            raise unsupported("a string with a zero byte in an array")
        held = missing.pop() if len(missing) == 1 else "either" if missing else "None"
        return Dtype("text", missing=held), [one.value for one in operands]
    if names == {"datetime"} and not has_none and all(one.form != "scalar" for one in operands):
        return operands[0].dtype, [one.value for one in operands]
    if not names or not names <= {"int", "whole", "float", "bool"}:
        raise NotCompiledError(f"a choice among {' and '.join(sorted(names))}", _ONE_TYPE)
    dtype = numbers.promoted("a choice", *present)
    if has_none:
        if len(names) > 1 and "bool" in names:
            raise NotCompiledError("a choice among bools, numbers and None", _ONE_TYPE)
        only_returned = "an array of numbers and None, whose dtype is object"
        return replace(OBJECT, only_returned=only_returned), [one.value for one in operands]
    is_loose = any(one.dtype.has_loose_zero for one in operands)
    values = [numbers.converted(batch, one, dtype) for one in operands]
    return replace(dtype, has_loose_zero=is_loose), values


def _selected(batch: Batch, tests: list[Column], given: list[Any]) -> Column:
    dtype, (*values, found) = _common(batch, given)
    for test, value in reversed([*zip(tests, values, strict=True)]):
        found = batch.choose(test.value, value, found)
    columns = [one.view(form="ndarray") for one in (*tests, *given) if isinstance(one, Column)]
    numbers_given = [batch.operand(one) for one in given if type(one) is int]
    return batch.made(found, dtype, *columns, *numbers_given)


@compiles("numpy.where")
def numpy_where(batch: Batch, condition: Any, a: Any, b: Any, /) -> Column:
    return _selected(batch, [truth(batch, condition)], [a, b])


@compiles("numpy.select")
def select(batch: Batch, condlist: Any, choicelist: Any, default: Any = 0) -> Column:
    is_listed = all(type(given) in (list, tuple) for given in (condlist, choicelist))
    if not is_listed or len(condlist) != len(choicelist) or not condlist:
        raise unsupported("this call of `np.select`")
    given = [*choicelist, default]
    if any(isinstance(x, Column) and x.dtype.is_number and x.dtype.bits < 64 for x in given):
        raise NotCompiledError("`np.select` among narrow numbers", numbers.AS_FLOATS)
    return _selected(batch, [truth(batch, batch.operand(test)) for test in condlist], given)


def check_keys(what: str, column: Column, keys: Any) -> None:
    """pandas' lookups agree with Python's for strings, and for numbers that a float holds."""
    if column.dtype.name in ("text", "bool"):
        fits = all(type(key) is (str if column.dtype.name == "text" else bool) for key in keys)
    else:
        is_exact = column.dtype.bits == 64 or column.dtype.name != "float"
        fits = column.dtype.is_number and is_exact
        fits = fits and all(
            type(k) in (int, float) and (abs(k) < 2**53 or math.isinf(k)) for k in keys
        )
    if not fits:
        raise NotCompiledError(
            f"`{what}` of {column.dtype.shown} with these values",
            "List only strings or only numbers, and test for missing values with `.isna()`. Call"
            " `.astype(float)` first on a column of float32.",
        )


@compiles("Series.isin")
def isin(batch: Batch, x: Column, values: Any) -> Column:
    column = batch.operand(x, inferred=True)
    if type(values) not in (list, tuple, set, frozenset, range, type({}.keys())):
        raise NotCompiledError("`isin` of another column, which looks at every row", "Use `==`.")
    check_keys("isin", column, values)
    found = batch.unless_none(
        partial(batch.call, operator.contains, frozenset(values)), column, other=False
    )
    return batch.made(found, BOOL, column)


@compiles("Series.replace")
def replaced(batch: Batch, x: Column, to_replace: Any, value: Any = _OMITTED) -> Column:
    column = found = batch.operand(x)
    keys = to_replace if type(to_replace) is list else [to_replace]
    if type(to_replace) is dict and value is _OMITTED:
        pairs = [*to_replace.items()]
    elif type(value) is list and type(to_replace) is list and len(value) == len(keys):
        pairs = [*zip(keys, value, strict=True)]
    else:
        pairs = [(key, value) for key in keys]
    check_keys("replace", column, [key for key, _ in pairs])
    is_number = column.dtype.is_number
    is_plain = all(
        type(new) in (int, float, str) or (new is None and not is_number) for _, new in pairs
    )
    if not is_plain or len(pairs) > _MOST_REPLACED:
        raise NotCompiledError("this call of `replace`", "Use `.map(lambda x: table.get(x, x))`.")
    for old, new in pairs:
        found = put(batch, found, binary(batch, "eq", column, old), new)
    if not is_number and any(type(new) is not str for _, new in pairs):
        found = found.view(dtype=replace(found.dtype, missing="either", if_all_missing="float"))
    return found.copy()


@compiles("numpy.digitize")
def digitize(batch: Batch, x: Any, bins: Any, right: Any = False) -> Column:
    column = batch.operand(x)
    if type(bins) not in (list, tuple) or not column.dtype.is_number or type(right) is not bool:
        raise unsupported("this call of `np.digitize`")
    check_keys("np.digitize", column, bins)
    if not bins or any(a >= b for a, b in pairwise(bins)):
        raise unsupported("`np.digitize` with edges that do not rise")
    tests = [binary(batch, "le" if right else "lt", column, float(edge)) for edge in bins]
    return _selected(batch, tests, [*range(len(bins) + 1)])


@compiles("pandas.cut")
def cut(
    batch: Batch,
    x: Any,
    bins: Any,
    right: Any = True,
    labels: Any = None,
    *,
    include_lowest: Any = False,
) -> Column:
    column = batch.operand(x)
    if type(bins) not in (list, tuple) or type(labels) not in (list, tuple):
        raise NotCompiledError("`pd.cut` with no list of edges and labels", "Pass both.")
    check_keys("pd.cut", column, bins)
    is_sound = (
        all(a < b for a, b in pairwise(bins)) and len({*labels}) == len(labels) == len(bins) - 1
    )
    if not is_sound or column.form != "Series" or not all(type(label) is str for label in labels):
        raise unsupported("this call of `pd.cut`")
    found = constant(None)
    for at, label in enumerate(labels):
        is_closed = not right or (include_lowest and at == 0)
        above = binary(batch, "ge" if is_closed else "gt", column, float(bins[at]))
        below = binary(batch, "le" if right else "lt", column, float(bins[at + 1]))
        found = batch.choose(binary(batch, "and_", above, below).value, label, found)
    return batch.made(found, Dtype("text", missing="NaN", only_returned=CATEGORIES), column)
