"""`int` of a digest or an account number, which is past 64 bits unless it is cut down at once."""

from __future__ import annotations

import ast
from typing import Any

from twinudf.compiler.front import calls, expressions
from twinudf.compiler.front.flow import Flow
from twinudf.compiler.front.values import Value, constant
from twinudf.compiler.library import digests
from twinudf.compiler.refusal import NotCompiledError

_DIGITS = 32  # of the shortest digest


def _parsed(flow: Flow, node: ast.expr, base: int) -> ast.expr | None:
    """The argument, if it is a user's call of `int` in that base."""
    match node:
        case ast.Call(ast.Name("int"), [text, *rest], []) if not flow.in_library:
            callee, bases = expressions.lower(flow, node.func), list(map(ast.unparse, rest))
            is_int = callee.is_known and callee.known is int and not isinstance(text, ast.Starred)
            return text if is_int and bases == ([] if base == 10 else [str(base)]) else None
    return None


def remainder(flow: Flow, node: ast.BinOp) -> Value | None:
    bases = (16, 10) if isinstance(node.right, ast.Constant) else (16,)
    for base in bases if isinstance(node.op, ast.Mod) else ():
        if text := _parsed(flow, node.left, base):
            operands = expressions.lower_all(flow, [text, node.right])
            return calls.call(flow, digests.remainder, *operands, constant(base))
    return None


def _is_short(node: ast.AST) -> bool:
    if not isinstance(node, ast.Subscript):
        return False
    if not isinstance(part := node.slice, ast.Slice):
        return True
    try:
        bounds: list[Any] = [
            bound and ast.literal_eval(bound) for bound in (part.lower, part.upper, part.step)
        ]
        return all(
            len(range(size)[slice(*bounds)]) <= digests.MOST_DIGITS for size in (_DIGITS, 64)
        )
    except (TypeError, ValueError):
        return False


def check_width(flow: Flow, node: ast.Call) -> None:
    if not (text := _parsed(flow, node, 16)) or _is_short(text):
        return
    parts = list(ast.walk(flow.context.scope.definition.node))
    cut = [part.value for part in parts if isinstance(part, ast.Subscript) and _is_short(part)]
    calls_of = (part for part in parts if isinstance(part, ast.Call) and part not in cut)
    if any(getattr(call.func, "attr", "") == "hexdigest" for call in calls_of):
        raise NotCompiledError(
            "a whole digest as an integer, which is past 64 bits",
            f"Write int(digest, 16) % n in one expression, or keep {digests.MOST_DIGITS} digits.",
        )
