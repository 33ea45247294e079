"""The function that a back end calls: from a row's arguments to what Spark would store."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import cast

from twinudf.compiler.capture.state import state_of
from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.ir import nodes
from twinudf.compiler.ir.causes import Cause
from twinudf.compiler.library import columns
from twinudf.compiler.lower import arguments, functions, results
from twinudf.compiler.lower.error_recovery import RecoveringLowerer
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.lowerer import Lowerer
from twinudf.compiler.lower.set_loops import SetLoops
from twinudf.compiler.lower.unit import Unit
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import NotCompiledError, SharedStateError, function_behind, site_of


def lower(
    unit: Unit,
    given: Sequence[ColumnType],
    result: ColumnType,
    arrow: bool,
    keywords: Sequence[str] = (),
) -> nodes.Function:
    """Spark passes the result of each of the unit's functions to the next as it is."""

    def body(flow: Flow, parameters: Mapping[str, Value]) -> Value:
        with flow.inside(site=unit.site):
            found = arguments.read_all(flow, parameters["arguments"], given, arrow)
            count = len(found) - len(keywords)
            found, named = found[:count], dict(zip(keywords, found[count:], strict=True))
            for turn, function in enumerate(unit.functions):
                definition = functions.definition_of(flow.unit, function_behind(function))
                site = (
                    unit.site if definition.in_library else definition.site(definition.node.lineno)
                )
                with flow.inside(path=(turn,), site=site):
                    found, named = [flow.call_value(constant(function), found, named)], {}
            return results.written(flow, results.conformed(flow, found[0], result, arrow), result)

    try:
        main = lower_body(Lowerer, unit, body)
    except NotCompiledError as refusal:
        if unit.has_shared_literals:  # it is lowered again
            raise
        refusal.site = refusal.site or unit.site
        raise _with_the_rest(refusal, unit, body) from refusal.__cause__
    statements = (s for function in nodes.reachable(main) for s in nodes.walk(function.body))
    met = {s.cause for s in statements if type(s) is nodes.HandOver}
    if any(cause.refusal for cause in met):
        found = map(Cause.of, _with_recovery(unit.functions, body, unit.worker))
        main.further_causes = tuple(cause for cause in found if cause not in met)
    return main


def obstacles_of(udfs: Sequence[FunctionType]) -> list[NotCompiledError]:
    """Those that can be found without the arguments' types."""
    changes = state_of(udfs).change
    found = [*_with_recovery(udfs, partial(_with_unknown_arguments, udfs))]
    return [changes, *changes.among(found).others] if changes else found


def _with_unknown_arguments(
    udfs: Sequence[FunctionType], flow: Flow, _: Mapping[str, Value]
) -> None:
    assert isinstance(flow, RecoveringLowerer)
    for function in map(function_behind, udfs):
        try:
            flow.block(partial(flow.enter, functions.definition_of(flow.unit, function), {}))
        except NotCompiledError as refusal:
            refusal.site = refusal.site or site_of(function)
            flow.unit.obstacles.setdefault(refusal.cause, refusal)


def lower_body(kind: type[Flow], unit: Unit, body: functions.Body) -> nodes.Function:
    in_library = functions.definition_of(unit, cast(FunctionType, columns.check_text))
    return functions.lower_entry(kind, unit, in_library, body)


def _with_the_rest(refusal: NotCompiledError, unit: Unit, body: functions.Body) -> NotCompiledError:
    """A change is better named from the syntax, which has the collection's name."""
    named = state_of(unit.functions).change if isinstance(refusal, SharedStateError) else None
    return (named or refusal).among([refusal, *_with_recovery(unit.functions, body, unit.worker)])


def _with_recovery(
    udfs: Sequence[FunctionType], body: functions.Body, asked: Worker | None = None
) -> list[NotCompiledError]:
    """In a unit of its own, since no row depends on what it reads, and no worker need be asked."""
    unit = Unit(udfs, Worker(udfs), SetLoops(), builds_literals=True)
    unit.sets.are_ordered = True
    unit.worker.log_levels |= asked.log_levels if asked else {}
    with suppress(Exception):  # what it has found by then still holds
        lower_body(RecoveringLowerer, unit, body)
    return list(unit.obstacles.values())
