"""Arithmetic, comparison and truth. What needs a check is left to the library."""

from __future__ import annotations

import ast
import inspect
import operator
import re
from collections.abc import Callable, Set
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from types import NoneType, UnionType
from typing import Any

from twinudf.compiler.capture import environment
from twinudf.compiler.ir import nodes
from twinudf.compiler.library import comparisons
from twinudf.compiler.lower import (
    arrays,
    choices,
    formats,
    functions,
    kinds,
    objects,
    protocols,
    values,
)
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.kinds import BOOL, FLOAT, INT
from twinudf.compiler.lower.values import Value, as_number, constant, has_tags, operation
from twinudf.compiler.refusal import NotCompiledError

_OPERATORS: dict[type[ast.AST], tuple[str, str]] = {
    ast.Add: ("add", "+"),
    ast.Sub: ("sub", "-"),
    ast.Mult: ("mul", "*"),
    ast.Div: ("truediv", "/"),
    ast.FloorDiv: ("floordiv", "/"),
    ast.Mod: ("mod", "%"),
    ast.Pow: ("pow", ""),
    ast.MatMult: ("matmul", ""),
    ast.LShift: ("lshift", "<<"),
    ast.RShift: ("rshift", ">>"),
    ast.BitAnd: ("and_", "&"),
    ast.BitOr: ("or_", "|"),
    ast.BitXor: ("xor", "^"),
    ast.Eq: ("eq", "=="),
    ast.NotEq: ("ne", "!="),
    ast.Lt: ("lt", "<"),
    ast.LtE: ("le", "<="),
    ast.Gt: ("gt", ">"),
    ast.GtE: ("ge", ">="),
    ast.USub: ("neg", "-"),
    ast.UAdd: ("pos", "+"),
    ast.Invert: ("invert", "~"),
}
_BITWISE = ast.BitAnd | ast.BitOr | ast.BitXor
_MOST_UNROLLED = 8
_MOST_COMBINATIONS = 6
_LARGEST_FOLDED = 1024
_FAMILIES = (
    NoneType,
    int | float | Decimal,
    str,
    bytes,
    list,
    tuple,
    dict,
    Set,
    datetime,
    date,
    time,
    timedelta,
    tzinfo,
)


def operator_function(op: ast.AST) -> tuple[Callable[..., Any], str]:
    name, symbol = _OPERATORS[type(op)]
    return getattr(operator, name), symbol


def _is_number(value: Value) -> bool:
    return value.kind in kinds.NUMBERS


def _folded(op: ast.AST, *operands: Value) -> Value | None:
    if not all(value.is_constant for value in operands):
        return None
    known = [value.known for value in operands]
    grows = isinstance(op, ast.Pow | ast.LShift) or (
        isinstance(op, ast.Mult | ast.Mod) and not all(map(_is_number, operands))
    )
    if grows and (isinstance(op, ast.Mod) or any(_size(x) > _LARGEST_FOLDED for x in known)):
        return None
    with suppress(ArithmeticError, TypeError, ValueError):
        if (result := constant(operator_function(op)[0](*known))).is_constant:
            return result
    return None


def _size(value: Any) -> float:
    if isinstance(value, str | bytes):
        return len(value)
    return abs(value) if isinstance(value, int | float) else 0


def unary(flow: Flow, op: ast.unaryop, operand: Value) -> Value:
    function, symbol = operator_function(op)

    def one(value: Value) -> Value:
        unchecked = value.kind is INT and (flow.in_library or symbol != "-")
        if unchecked or (value.kind is FLOAT and symbol != "~"):
            name = "negate" if symbol == "-" else symbol
            return value if symbol == "+" else operation(value.kind, name, value)
        return flow.call(function, value)

    return _folded(op, operand) or flow.each([operand], one)


def _for_each_pair(
    flow: Flow, name: str, a: Value, b: Value, then: Callable[[Flow, Value, Value], Value]
) -> Value:
    """Many combinations of two unions' members are lowered once, in a function of their own."""

    def all_pairs(inner: Flow, x: Value, y: Value) -> Value:
        return inner.each([x, y], lambda one, other: then(inner, one, other))

    counts = [len(value.kind.members) for value in (a, b)]
    if min(counts) > 1 and counts[0] * counts[1] > _MOST_COMBINATIONS:
        return functions.call_shared(flow, name, [a, b], all_pairs)
    return all_pairs(flow, a, b)


def binary(flow: Flow, op: ast.operator, left: Value, right: Value) -> Value:
    function, may_be_a_number = operator_function(op)[0], INT in left.kind.members

    def one(flow: Flow, a: Value, b: Value) -> Value:
        if isinstance(op, ast.Mod) and a.kind is kinds.STR and may_be_a_number:
            flow.hand_over("`%` met a str where a number may be")
        return _binary(flow, op, a, b, function)

    return _for_each_pair(flow, function.__name__, left, right, one)


def in_place(flow: Flow, op: ast.operator, left: Value, right: Value) -> Value:
    function = getattr(operator, "i" + operator_function(op)[0].__name__.rstrip("_"))
    return _for_each_pair(
        flow, function.__name__, left, right, lambda flow, a, b: _binary(flow, op, a, b, function)
    )


def _binary(flow: Flow, op: ast.operator, a: Value, b: Value, function: object) -> Value:
    symbol = operator_function(op)[1]
    if folded := _folded(op, a, b):
        return folded
    if function is operator.iadd and kinds.python_type(a.kind) is list and arrays.any_is_numpy(b):
        raise NotCompiledError("`+=` of a list and an array, which adds by item", "Use extend.")
    if isinstance(op, ast.BitOr) and all(_is_class(value) for value in (a, b)) and a is not b:
        return constant(a.known | b.known)
    if all(isinstance(v.kind, kinds.Static) and type(v.known) is re.RegexFlag for v in (a, b)):
        return constant(operator_function(op)[0](a.known, b.known))
    if isinstance(op, ast.Mod) and a.kind in (kinds.STR, kinds.BYTES):
        return formats.percent(flow, a, b)
    if _is_number(a) and _is_number(b) and symbol:
        if FLOAT in (a.kind, b.kind):
            divides = isinstance(op, ast.Div) and (flow.in_library or (b.is_constant and b.known))
            if isinstance(op, ast.Add | ast.Sub | ast.Mult) or divides:
                return operation(FLOAT, symbol, as_number(a, FLOAT), as_number(b, FLOAT))
        elif isinstance(op, _BITWISE) and a.kind is b.kind is BOOL:
            return operation(BOOL, symbol, a, b)
        elif isinstance(op, _BITWISE) or (flow.in_library and not isinstance(op, ast.Div)):
            return operation(INT, symbol, as_number(a, INT), as_number(b, INT))
    return flow.call(function, a, b)


def _is_class(value: Value) -> bool:
    return value.is_known and isinstance(value.known, type | UnionType | None)


def compare(flow: Flow, op: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(op, ast.IsNot | ast.NotIn):
        return negated(
            compare(flow, ast.Is() if isinstance(op, ast.IsNot) else ast.In(), left, right)
        )
    if isinstance(op, ast.In):
        return contains(flow, right, left)
    if isinstance(op, ast.NotEq) and arrays.any_is_numpy(left, right):
        return _for_each_pair(flow, "ne", left, right, _differ)
    if isinstance(op, ast.NotEq) and not (_is_number(left) and _is_number(right)):
        return negated(compare(flow, ast.Eq(), left, right))
    if isinstance(op, ast.Is | ast.Eq) and all(v.is_known for v in (left, right)):
        for one, other in ((left.known, right.known), (right.known, left.known)):
            if isinstance(one, values.TypeOf) and isinstance(other, type):
                members = one.value.kind.members
                return has_tags(
                    one.value, [k.tag for k in members if kinds.python_type(k) is other]
                )
    with_none = isinstance(op, ast.Eq) and kinds.NONE in (left.kind, right.kind)
    if isinstance(op, ast.Is) or (with_none and _is_plain(left) and _is_plain(right)):
        return _identical(flow, left, right)
    name = operator_function(op)[0].__name__
    return _for_each_pair(flow, name, left, right, lambda flow, a, b: _compare(flow, op, a, b))


def _differ(flow: Flow, a: Value, b: Value) -> Value:
    if not arrays.any_is_numpy(a, b):
        return compare(flow, ast.NotEq(), a, b)
    return values.TRUE if _are_unlike(a, b) else flow.call(operator.ne, a, b)


def _is_plain(value: Value) -> bool:
    return (
        not protocols.any_is_user_object(value)
        and not arrays.any_is_numpy(value)
        and all(kinds.python_type(kind) or kind.name == "Row" for kind in value.kind.members)
    )


def _compare(flow: Flow, op: ast.cmpop, a: Value, b: Value) -> Value:
    function, symbol = operator_function(op)
    if folded := _folded(op, a, b):
        return folded
    if isinstance(op, ast.Eq) and all(v.is_known and isinstance(v.known, type) for v in (a, b)):
        return constant(a.known is b.known)
    if isinstance(op, ast.Eq) and not protocols.any_is_user_object(a, b) and _are_unlike(a, b):
        return values.FALSE
    if not (_is_number(a) and _is_number(b)):
        return flow.call(function, a, b)
    kind = FLOAT if FLOAT in (a.kind, b.kind) else INT
    if kind is FLOAT and not (_fits_a_float(a) and _fits_a_float(b)):
        difference = flow.call(comparisons.difference, *((a, b) if b.kind is FLOAT else (b, a)))
        a, b = (difference, constant(0.0)) if b.kind is FLOAT else (constant(0.0), difference)
    return operation(BOOL, symbol, as_number(a, kind), as_number(b, kind))


def _are_unlike(*operands: Value) -> bool:
    """Whether their types alone make them unequal."""
    classes = [kinds.python_type(value.kind) or object for value in operands]
    if arrays.any_is_numpy(*operands):  # a scalar and a list are compared item by item
        is_scalar = any(arrays.is_scalar(value.kind) for value in operands)
        return is_scalar and any(python in (NoneType, str) for python in classes)
    first, second = (next((f for f in _FAMILIES if issubclass(c, f)), None) for c in classes)
    return bool(first and second and first is not second)


def _fits_a_float(value: Value) -> bool:
    return value.kind is not INT or (value.is_constant and abs(value.known) <= 2**53)


def _identical(flow: Flow, a: Value, b: Value) -> Value:
    if a.kind is kinds.NONE or b.kind is kinds.NONE:
        return has_tags(flow.simple(b if a.kind is kinds.NONE else a), ["none"])
    if all(isinstance(v.kind, kinds.Static) and callable(v.known) for v in (a, b)):
        return constant(a.known is b.known)

    def one(x: Value, y: Value) -> Value:
        if x.kind is y.kind is BOOL:
            return _compare(flow, ast.Eq(), x, y)
        if {x.kind, y.kind} & {BOOL, kinds.NONE}:
            return constant(x.kind is y.kind)
        known = [[*filter(kinds.can_be_chosen, choices.options(v.kind))] for v in (x, y)]
        if all(known) and not any(isinstance(option, re.Pattern) for option in known[0]):
            return protocols.identical(flow, x, y)
        is_made_by_the_row = not all(choices.options(v.kind) for v in (x, y))
        may_be_a_copy = any(isinstance(one, tuple) for one in (*known[0], *known[1]))
        if any(known) and is_made_by_the_row and not may_be_a_copy:
            return values.FALSE
        raise NotCompiledError(f"`is` between {x.kind.name} and {y.kind.name}", "Use ==.")

    return flow.each([a, b], one)


def negated(test: Value) -> Value:
    if test.is_constant:
        return constant(not test.known)
    code = nodes.negated(values.raw(test))
    return Value(BOOL, code, None, test.if_false, test.if_true)


def _is_always_true(kind: kinds.Kind) -> bool:
    if isinstance(kind, kinds.Static):
        is_code = inspect.isroutine(kind.value) or environment.is_logger(kind.value)
        return is_code or (environment.has_methods(kind.value) and bool(kind.value))
    if kinds.is_variable_tuple(kind) or arrays.is_vector(kind):
        return False
    if isinstance(kind, kinds.Record) and hasattr(kind.python, "__bool__"):
        return False
    return kind.tag in ("record", "date") or (isinstance(kind, kinds.Tuple) and bool(kind.items))


def truth(flow: Flow, value: Value) -> Value:
    kind = value.kind
    if kind is BOOL:
        return value
    if isinstance(kind, kinds.Union):
        value = flow.simple(value)
        assert value.code
        result = flow.each([value], lambda one: truth(flow, one))
        tags = frozenset(member.tag for member in kind.members)
        full = (m.tag for m in kind.members if _is_always_true(m))
        facts = {value.code: tags - {"none"}}, {value.code: tags.difference(full)}
        return result if result.is_constant else Value(BOOL, result.code, None, *facts)
    if isinstance(kind, kinds.Choice):
        return choices.each(flow, [value], lambda one: truth(flow, one))
    if objects.class_of(kind):
        return protocols.truth(flow, value)
    if isinstance(kind, kinds.Tuple):
        return constant(bool(kind.items))
    if value.is_constant or (value.is_known and environment.is_collection(value.known)):
        return constant(bool(value.known))
    if _is_always_true(kind):
        return values.TRUE
    if kind.tag == "hashed" or kinds.is_variable_tuple(kind) or arrays.is_vector(kind):
        return truth(flow, flow.call(len, value))
    if arrays.is_scalar(kind):
        return truth(flow, arrays.plain(flow, value))
    if kind == kinds.DECIMAL:
        return negated(flow.call(Decimal.is_zero, value))
    if kind in (INT, FLOAT, kinds.SPAN):
        return operation(BOOL, "!=", value, constant(0.0 if kind is FLOAT else 0))
    if kind in (kinds.STR, kinds.BYTES) or isinstance(kind, kinds.List):
        size = flow.compute(INT, "size" if kind in kinds.TEXTS else "count", value)
        return operation(BOOL, "!=", size, constant(0))
    suggestion = "Test a plain value, such as its length or whether it is None."
    if values.is_iterator(value):
        suggestion = "Wrap it in list(...) to test whether it has items."
    raise NotCompiledError(f"the truth of {kind.name}", suggestion)


def contains(flow: Flow, holder: Value, wanted: Value) -> Value:
    both_known = wanted.is_constant and holder.is_known and environment.is_collection(holder.known)
    if both_known and not isinstance(holder.known, range) and wanted.known == wanted.known:
        return constant(wanted.known in holder.known)
    if wanted.is_constant and holder.is_constant and wanted.kind is holder.kind is kinds.STR:
        return constant(wanted.known in holder.known)
    if holder.items is None:
        return flow.call(operator.contains, holder, wanted)
    if len(holder.items) > _MOST_UNROLLED and holder.is_known:
        key = flow.context.node, values.identity(holder.known)
        table = flow.unit.once(key, lambda: holder.known)
        return flow.call(operator.contains, constant(table), wanted)
    wanted = flow.simple(wanted)

    def among(items: tuple[Value, ...]) -> Value:
        if not items:
            return values.FALSE
        if isinstance(items[0].kind, kinds.Static) and isinstance(items[0].known, type):
            same = compare(flow, ast.Eq(), wanted, items[0])
        else:
            same = flow.call(comparisons.same, items[0], wanted)
        return flow.choose(same, lambda: values.TRUE, lambda: among(items[1:]))

    return among(holder.items)
