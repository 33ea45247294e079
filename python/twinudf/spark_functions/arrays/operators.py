"""Spark's operators on values that are not NULL, for the bodies of lambdas."""

from __future__ import annotations

import operator

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.batches.numbers import to_single
from twinudf.compiler.library.columns import exact_float
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.expression import Expression, UnsupportedArguments
from twinudf.spark_functions.table import RowFunction
from twinudf.spark_types import DATETIME_TYPES, INTEGER_BITS

_FLOATS = "float", "double"
_ORDERED = *INTEGER_BITS, *DATETIME_TYPES, *_FLOATS, "string", "boolean", "decimal"
_FAILS = "a lambda overflows, or divides by zero"
_COMPARISONS = {
    "EqualTo": operator.eq,
    "LessThan": operator.lt,
    "LessThanOrEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanOrEqual": operator.ge,
}
_ARITHMETIC: dict[str, tuple[RowFunction, RowFunction, RowFunction]] = {
    "Add": (p.checked_add, p.wrapping_add, lambda a, b: a + b),
    "Subtract": (p.checked_sub, p.wrapping_sub, lambda a, b: a - b),
    "Multiply": (p.checked_mul, p.wrapping_mul, lambda a, b: a * b),
}


def operation_of(node: Expression) -> RowFunction:
    given = node.children[0].type.name if node.children else ""
    found = None
    if node.name in _COMPARISONS and given in _ORDERED:
        found = _comparison(_COMPARISONS[node.name], given)
    elif node.name == "Cast":
        found = _cast(node, given, node.type.name)
    elif given in INTEGER_BITS:
        found = _of_integers(node, INTEGER_BITS[given])
    elif given in _FLOATS:
        found = _of_floats(node, given == "float")
    elif node.name == "GetStructField":
        place = node.fields["ordinal"]
        found = inline(lambda struct: struct[place])
    elif not node.fields.get("legacySizeOfNull"):  # which gives -1 for NULL
        found = _OTHERS.get((node.name, given))
    if not found:
        raise UnsupportedArguments(f"a lambda with {node.name}" + (given and f" of {given}"))
    return found


def _order_of_floats(a: float, b: float) -> int:
    """NaN equals itself, and is above all else."""
    return (a > b) - (a < b) + (a != a) - (b != b)


def _comparison(holds: RowFunction, given: str) -> RowFunction:
    return inline(lambda a, b: holds(_order_of_floats(a, b), 0)) if given in _FLOATS else holds


def equality(value: Expression) -> RowFunction:
    if value.type.name not in _ORDERED:
        raise UnsupportedArguments(f"a lambda with IN of {value.type.name}")
    return _comparison(operator.eq, value.type.name)


def extreme(node: Expression) -> RowFunction:
    """`greatest` or `least` of two values, either of which may be NULL."""
    if node.type.name not in _ORDERED:
        raise UnsupportedArguments(f"a lambda with {node.name} of {node.type.name}")
    wins = _comparison(operator.gt if node.name == "Greatest" else operator.lt, node.type.name)
    return inline(lambda a, b: b if a is None or (b is not None and wins(b, a)) else a)


def _is_legacy(node: Expression) -> bool:
    """Whether ANSI is off, so that an integer wraps and a division by zero gives NULL."""
    mode = node.fields.get("evalContext", node.fields).get("evalMode")
    return mode == "LEGACY" if mode else node.fields.get("failOnError") is False


@inline
def _fitted(number: int, bits: int, wraps: bool) -> int:
    kept = p.wrapping_shl(number, 64 - bits) >> 64 - bits
    if kept != number and not wraps:
        raise p.HandOver(_FAILS)
    return kept


@inline
def _by_zero(is_legacy: bool) -> None:
    if not is_legacy:
        raise p.HandOver(_FAILS)


def _of_integers(node: Expression, bits: int) -> RowFunction | None:
    wraps = _is_legacy(node)
    work = _ARITHMETIC.get(node.name, _ARITHMETIC["Subtract"])[wraps]
    found: dict[str, RowFunction] = {
        "UnaryMinus": lambda a: _fitted(work(0, a), bits, wraps),
        "Abs": lambda a: _fitted(work(0, a), bits, wraps) if a < 0 else a,
        "IntegralDivide": lambda a, b: (
            _by_zero(wraps) if b == 0 else work(0, a) if b == -1 else a // b
        ),
        "Remainder": lambda a, b: _by_zero(wraps) if b == 0 else 0 if b == -1 else a % b,
    }
    if node.name in _ARITHMETIC:
        return inline(lambda a, b: _fitted(work(a, b), bits, wraps))
    return inline(found[node.name]) if node.name in found else None


def _of_floats(node: Expression, is_single: bool) -> RowFunction | None:
    is_legacy = _is_legacy(node)
    if node.name in _ARITHMETIC:
        work = _ARITHMETIC[node.name][2]
        return inline(lambda a, b: to_single(work(a, b))) if is_single else work
    if node.name == "Pow":  # other powers may differ in the last bit
        power = node.children[1]
        return (lambda a, _: a * a) if power.is_constant and power.value == 2 else None
    found: dict[str, RowFunction] = {
        "UnaryMinus": lambda a: -a,
        "Abs": p.c_fabs,
        "Sqrt": p.c_sqrt,
        "Divide": inline(lambda a, b: _by_zero(is_legacy) if b == 0 else a / b),
    }
    return found.get(node.name)


def _truncated(x: float, bits: int) -> int:
    if not abs(x) < 2.0**62:
        raise p.HandOver(_FAILS)
    return _fitted(p.to_int(x), bits, False)


def _cast(node: Expression, given: str, wanted: str) -> RowFunction | None:
    bits, wraps = INTEGER_BITS.get(wanted, 0), _is_legacy(node)
    if given in INTEGER_BITS and bits:
        return inline(lambda a: _fitted(a, bits, wraps))
    if given in _FLOATS and bits:
        return inline(lambda x: _truncated(x, bits))
    if given in _FLOATS and wanted in _FLOATS:
        return to_single if wanted == "float" else float
    if given in INTEGER_BITS and wanted == "float":
        return lambda a: to_single(exact_float(a, 53))
    if given in INTEGER_BITS:
        return p.to_float if wanted == "double" else str if wanted == "string" else None
    return int if given == "boolean" and bits else None


_OTHERS: dict[tuple[str, str], RowFunction] = {
    ("Not", "boolean"): lambda a: not a,
    ("Concat", "string"): lambda a, b: a + b,
    ("Length", "string"): len,
    ("Size", "array"): len,
}
