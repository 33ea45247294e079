"""The order of the passes."""

from __future__ import annotations

from collections.abc import Callable
from weakref import WeakSet

from twinudf.compiler.ir import nodes
from twinudf.compiler.ir.nodes import Function
from twinudf.compiler.ir.verify import verify
from twinudf.compiler.passes.common_subexpressions import reuse_calls
from twinudf.compiler.passes.constant_folding import fold_constants
from twinudf.compiler.passes.control_flow import simplify_control_flow
from twinudf.compiler.passes.dead_code import remove_dead_code
from twinudf.compiler.passes.hand_overs import hand_over_wide_integers
from twinudf.compiler.passes.inlining import inline_helpers, inline_producers
from twinudf.compiler.passes.loop_fusion import fuse_loops
from twinudf.compiler.passes.scalar_replacement import replace_lists
from twinudf.compiler.passes.temporaries import remove_temporaries
from twinudf.compiler.passes.wide_integers import keep_low_bits, take_remainders_early

Pass = Callable[[Function], bool | None]

VERIFIES = False
"""Whether to verify a function after every pass, as the tests do."""

_CLEAN_UP: tuple[Pass, ...] = (
    simplify_control_flow,
    fold_constants,
    remove_dead_code,
    simplify_control_flow,
)
_optimized: WeakSet[Function] = WeakSet()  # programs share the library's functions


def optimize(entry: Function) -> None:
    """Callees go first, so that a caller inlines finished code."""
    _optimize_with_callees(entry)
    for function in nodes.reachable(entry):
        if function.site:
            hand_over_wide_integers(function)


def _optimize_with_callees(function: Function) -> None:
    if function in _optimized:
        return
    for statement in nodes.walk(function.body):
        if type(statement) is nodes.Call:
            _optimize_with_callees(statement.function)
        elif nodes.operation_of(statement) == "parsed_int":
            _optimize_with_callees(statement.value.attribute)  # type: ignore[union-attr]
    if VERIFIES:
        verify(function, "lowering")
    _run(function, *_CLEAN_UP)
    for widening in (inline_helpers, inline_producers, fuse_loops, replace_lists, reuse_calls):
        if _run(function, widening):
            _run(function, *_CLEAN_UP, *_CLEAN_UP[1:])
    _run(function, keep_low_bits, take_remainders_early, remove_dead_code)
    _optimized.add(function)


def tidy(function: Function) -> None:
    """After layout, which leaves a copy for each slot of each value."""
    if VERIFIES:
        verify(function, "layout", laid_out=True)
    _run(function, *_CLEAN_UP[1:], remove_temporaries, simplify_control_flow, laid_out=True)


def _run(function: Function, *passes: Pass, laid_out: bool = False) -> bool:
    changed = False
    for one in passes:
        outcome = one(function)  # None from a pass that does not tell
        changed |= bool(outcome)
        if VERIFIES and outcome is not False:
            verify(function, one.__name__, laid_out=laid_out)
    return changed
