"""`int(digest, 16)`, which is past 64 bits for every row unless it is cut down at once."""

from __future__ import annotations

import ast
from typing import Any

from twinudf.compiler.front import calls, expressions
from twinudf.compiler.front.flow import Flow
from twinudf.compiler.front.values import Value
from twinudf.compiler.library import digests
from twinudf.compiler.refusal import NotCompiledError

_DIGITS = 32  # of the shortest digest


def _hex_text(flow: Flow, node: ast.expr) -> ast.expr | None:
    match node:
        case ast.Call(ast.Name("int"), [text, ast.Constant(16)], []):
            callee = expressions.lower(flow, node.func)
            return text if callee.is_known and callee.known is int else None
    return None


def remainder(flow: Flow, node: ast.BinOp) -> Value | None:
    if (
        flow.in_library
        or not isinstance(node.op, ast.Mod)
        or not (text := _hex_text(flow, node.left))
    ):
        return None
    return calls.call(flow, digests.remainder, *expressions.lower_all(flow, [text, node.right]))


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
    if flow.in_library or not (text := _hex_text(flow, node)) or _is_short(text):
        return
    parts = list(ast.walk(flow.context.scope.definition.node))
    cut = [part.value for part in parts if isinstance(part, ast.Subscript) and _is_short(part)]
    calls_of = (part for part in parts if isinstance(part, ast.Call) and part not in cut)
    if any(getattr(call.func, "attr", "") == "hexdigest" for call in calls_of):
        raise NotCompiledError(
            "a whole digest as an integer, which is past 64 bits",
            f"Write int(digest, 16) % n in one expression, or keep {digests.MOST_DIGITS} digits.",
        )
