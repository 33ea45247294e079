"""Compiled arithmetic on Decimals is that of the default context, so a worker must have it."""

from __future__ import annotations

import ast
import decimal

from twinudf.compiler.capture import modules, probes
from twinudf.compiler.refusal import NotCompiledError

KEY = ("decimal", "getcontext")
"""A program reads the context under this name, whose digest holds the context's settings."""
_WAYS_IN = ("getcontext", "setcontext", "DefaultContext")
_DEFAULT = decimal.Context(
    prec=28,
    rounding=decimal.ROUND_HALF_EVEN,
    Emin=-999_999,
    Emax=999_999,
    capitals=1,
    clamp=0,
    traps=[decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow],
)


def rely_on(reads: modules.Reads) -> None:
    """A worker's is then compared with this thread's, as the values in modules are."""
    if probes.settings_of(decimal.getcontext()) != probes.settings_of(_DEFAULT):
        raise NotCompiledError(
            "Decimals under another context than the default",
            "Leave the context as it is, and pass a rounding to quantize.",
        )
    reads[KEY] = decimal.getcontext


def may_change(node: ast.AST, value: object) -> bool:
    """Whether this name, which has that value if it is captured, gives access to the context."""
    name = node.name if isinstance(node, ast.alias) else getattr(node, "attr", None)
    return name in _WAYS_IN or any(value is getattr(decimal, way) for way in _WAYS_IN)
