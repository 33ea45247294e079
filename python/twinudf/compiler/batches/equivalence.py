"""Proves that a row's code cannot tell two forms of a value apart.

An integer reaches it as an int in one batch and as a float in another, so it is lowered as a value
that may be either. A list of strings reaches it as a NumPy array, and is lowered as a list.
Whatever holds such a value may only be used in the ways that are listed here.
"""

from __future__ import annotations

import ast
import math
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import FunctionType

import numpy as np

from twinudf.compiler.capture import environment
from twinudf.compiler.lower import calls, kinds, values
from twinudf.compiler.lower.values import Value
from twinudf.compiler.refusal import NotCompiledError, quoted

_KEEPS = ast.Return | ast.Assign | ast.AnnAssign | ast.NamedExpr | ast.Tuple | ast.List | ast.Call
_TESTS = ast.If | ast.While | ast.IfExp | ast.BoolOp | ast.Assert | ast.Expr
_LOOPS = ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp
_AS_A_FLOAT = re.compile(r"[^a-zA-Z]*[eEfFgG%]")
_OF_MATH = "ceil floor trunc sqrt exp log log2 log10 log1p sin cos tan tanh fabs pow isnan isinf"
_TAKE_NUMBERS = (
    *(int, float, bool, abs, round, min, max, pow, divmod, sum, len, dict.get, list.append),
    *(getattr(math, name) for name in (*_OF_MATH.split(), "isfinite", "radians", "hypot")),
    *(np.isnan, np.sqrt, np.exp, np.log, np.log1p, np.log2, np.log10),
)
_TAKE_ARRAYS = (len, list, set, frozenset, sorted, tuple, enumerate, zip, str.join, min, max)


@dataclass
class Equivalence:
    of_numbers: bool = False
    arrays: list[kinds.Kind] = field(default_factory=list)

    def has_a_number(self, kind: kinds.Kind) -> bool:
        return self.of_numbers and any(map(_is_either, _parts(kind)))

    def is_a_number(self, kind: kinds.Kind) -> bool:
        return self.of_numbers and _is_either(kind)

    def has_an_array(self, kind: kinds.Kind) -> bool:
        parts = _parts(kind) if self.arrays else ()
        return any(member in self.arrays for part in parts for member in part.members)

    def check_use(self, node: ast.AST, parent: ast.AST | None, value: Value) -> None:
        is_holder = isinstance(parent, ast.Call) and getattr(parent.func, "value", None) is node
        if self.has_a_number(value.kind):
            is_number = _is_either(value.kind)
            if (is_holder and is_number) or not _suits_numbers(node, parent, is_number):
                raise _differs_by_dtype(parent or node)
        if self.has_an_array(value.kind) and (is_holder or not _suits_arrays(node, parent)):
            raise _is_an_array(parent or node)

    def check_operation(self, node: ast.AST, operands: Sequence[Value], result: Value) -> None:
        """An int can index a list or repeat a string, and a float cannot."""
        if not any(self.has_a_number(operand.kind) for operand in operands):
            return
        if isinstance(node, ast.Subscript):
            is_alike = kinds.python_type(operands[0].kind) is dict or not any(
                self.has_a_number(index.kind) for index in operands[1:]
            )
        else:
            members = (member for one in (*operands, result) for member in one.kind.members)
            is_alike = all(member in (*kinds.NUMBERS, kinds.NONE) for member in members)
        if not is_alike:
            raise _differs_by_dtype(node)

    def check_call(self, node: ast.Call, callee: Value, arguments: Sequence[Value]) -> None:
        target = callee.known if callee.is_known else None
        while inner := calls.underlying_call(target):
            target = inner.callee.known if inner.callee.is_known else None
        is_written = isinstance(target, FunctionType) and not environment.is_foreign(target)
        if is_written or isinstance(target, values.Closure):
            return
        pandas = sys.modules.get("pandas")
        allowed = *_TAKE_NUMBERS, getattr(pandas, "isna", int), getattr(pandas, "notna", int)
        if any(self.has_a_number(one.kind) for one in arguments):
            is_places = target is round and self.has_a_number(arguments[-1].kind) and arguments[1:]
            if is_places or not any(target is function for function in allowed):
                raise _differs_by_dtype(node)
        takes_arrays = any(target is function for function in _TAKE_ARRAYS)
        if not takes_arrays and any(self.has_an_array(one.kind) for one in arguments):
            raise _is_an_array(node)


def _is_either(kind: kinds.Kind) -> bool:
    return kinds.INT in kind.members and kinds.FLOAT in kind.members


def _parts(kind: kinds.Kind) -> Iterator[kinds.Kind]:
    """Itself, and all that it holds."""
    found = [kind]
    for one in found:  # it grows
        yield one
        for member in one.members:
            inner = [member.element] if isinstance(member, kinds.List) else []
            inner += member.items if isinstance(member, kinds.Tuple | kinds.Record) else ()
            found += [part for part in inner if part not in found]


def _is_looped(node: ast.AST, parent: ast.AST | None) -> bool:
    loops = parent.generators if isinstance(parent, _LOOPS) else [parent]
    return any(getattr(loop, "iter", None) is node for loop in loops)


def _suits_numbers(node: ast.AST, parent: ast.AST | None, is_number: bool) -> bool:
    if isinstance(parent, ast.FormattedValue):
        spec = [getattr(part, "value", None) for part in getattr(parent.format_spec, "values", ())]
        is_fixed = len(spec) == 1 and isinstance(spec[0], str) and _AS_A_FLOAT.fullmatch(spec[0])
        return bool(is_fixed) and parent.conversion < 0
    if isinstance(parent, ast.UnaryOp | ast.BinOp | ast.AugAssign):
        bitwise = ast.Invert | ast.BitAnd | ast.BitOr | ast.BitXor | ast.LShift | ast.RShift
        return not isinstance(parent.op, bitwise)
    if isinstance(parent, ast.Assign):  # but not as an index on its left
        return parent.value is node or not is_number
    if isinstance(parent, ast.Attribute | ast.For):
        return not is_number
    return isinstance(parent, _KEEPS | _TESTS | _LOOPS | ast.Compare | ast.Subscript | ast.Dict)


def _suits_arrays(node: ast.AST, parent: ast.AST | None) -> bool:
    if isinstance(parent, ast.Compare) and len(parent.ops) == 1:
        is_searched = isinstance(parent.ops[0], ast.In | ast.NotIn) and parent.left is not node
        return is_searched or isinstance(parent.ops[0], ast.Is | ast.IsNot)
    if isinstance(parent, ast.Subscript):
        return parent.value is node and not isinstance(parent.slice, ast.Slice)
    if isinstance(parent, ast.IfExp):
        return parent.test is not node
    if isinstance(parent, ast.Assign):
        return parent.value is node
    return isinstance(parent, ast.Return | ast.Call) or _is_looped(node, parent)


def _differs_by_dtype(node: ast.AST) -> NotCompiledError:
    return NotCompiledError(
        f"{quoted(node)}, which gets an integer in one batch and a float in a batch with a NULL",
        "Test the value with pd.isna and wrap it in int(...), or call"
        " `.fillna(0).astype('int64')` on the column first.",
    )


def _is_an_array(node: ast.AST) -> NotCompiledError:
    return NotCompiledError(
        f"{quoted(node)}, on a NumPy array of strings", "Wrap the array in list(...) first."
    )
