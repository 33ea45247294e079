"""Finds the rows for which it matters whether pandas holds a column's integers as floats.

Those are the rows with an integer that a float does not hold, one that wraps round, or a zero that
would be -0.0. A program that may meet one is lowered in two ways, and io.twinudf.udf.InBatches
tries each on a whole batch.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from twinudf.compiler.library.batches import integers
from twinudf.compiler.lower import kinds
from twinudf.compiler.lower.values import Value, constant

Caller = Callable[..., object]
"""It lowers a call of a library's function on these values."""


@dataclass(frozen=True)
class Integers:
    has_no_floats: bool = False
    """Whether it hands over the rows that would turn them, and not those for which that matters."""
    minds_zeros: bool = True
    """Whether the sign of a zero could show in the result."""

    def note(self, call: Caller, value: Value) -> None:
        """For a value of the dtype "whole"."""
        if self.has_no_floats:
            call(integers.check_is_no_float, value)

    def limit(self, call: Caller, value: Value, bits: int = integers.EXACT_BITS) -> None:
        """For one that must have no more bits than this, besides its sign."""
        if not self.has_no_floats and kinds.INT in value.kind.members:
            call(integers.check_fits, value, constant(bits))

    def compare(self, call: Caller, whole: Value, in_floats: Callable[[], Value]) -> None:
        if not self.has_no_floats:
            call(integers.check_agree, whole, in_floats(), constant(self.minds_zeros))

    def of_python(self, call: Caller, op: ast.AST | None, *values: Value) -> None:
        """For a result in a row's own code, and then its operands."""
        found, *operands = values
        for value in values:
            self.limit(call, value)
        if self.minds_zeros and not self.has_no_floats:
            for factor in _signs_of(op, operands):
                call(integers.check_zero_has_no_sign, found, factor)


def _signs_of(op: ast.AST | None, operands: Sequence[Value]) -> Sequence[Value]:
    """The values that make a float's zero -0.0 if they are negative."""
    if isinstance(op, ast.USub):
        return [constant(-1)]
    if isinstance(op, ast.FloorDiv | ast.Mod):
        return operands[-1:]
    return operands if isinstance(op, ast.Mult) else ()
