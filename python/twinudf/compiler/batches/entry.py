"""The function that a back end calls, for each way in which Spark calls a function of batches."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from inspect import getfullargspec
from types import FunctionType
from typing import Any, Literal, cast

from twinudf.compiler.batches import conversion
from twinudf.compiler.batches.all_missing import AllMissing
from twinudf.compiler.batches.integers import Integers
from twinudf.compiler.batches.interpreter import Interpreter
from twinudf.compiler.batches.row_code import RowLowerer
from twinudf.compiler.batches.runtime import Runtime
from twinudf.compiler.batches.values import Batches, Column
from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.ir import nodes
from twinudf.compiler.ir.causes import Cause
from twinudf.compiler.library import columns
from twinudf.compiler.library.batches import integers
from twinudf.compiler.library.batches.results import BY_BATCH
from twinudf.compiler.lower import arguments, functions, kinds, results
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.paths import JoinPoint
from twinudf.compiler.lower.unit import Unit
from twinudf.compiler.lower.values import Value
from twinudf.compiler.passes import hand_overs
from twinudf.compiler.program import Program, compile_with
from twinudf.compiler.refusal import NotCompiledError
from twinudf.spark_types import INTEGER_BITS

_DROPS_ROWS = "it drops rows, so Python's answers could not be put back among a kernel's"
_BY_BATCH = Cause(BY_BATCH)
_SHOW_A_SIGN = ("float", "double", "string")


@dataclass(frozen=True)
class Calling:
    """How the first function is given the columns."""

    shape: Literal["columns", "iterator", "frames", "group"]
    """As for `pandas_udf`, its iterator form, `mapInPandas` and `applyInPandas`."""
    names: Sequence[str] = ()
    """Those of a frame's columns, or else those by which the last of the columns are passed."""
    keys: Sequence[int] = ()

    @property
    def has_a_frame(self) -> bool:
        return self.shape in ("frames", "group")


def compile_batches(
    chain: list[Any],
    given: Sequence[Any],
    result: Any,
    calling: Calling,
    runtime: Runtime,
    worker: Worker | None = None,
) -> Program:
    """Each function takes the result of the one before, and types are Spark's JSON values. For a
    function of frames, the program gives NULL for a row that is dropped.

    A program that is `by_batch` takes one more argument: `Integers.has_no_floats`.
    """
    if not given:
        raise NotCompiledError("a function of no columns", "Pass it a column, or use `udf`.")
    all_missing = AllMissing()
    kinds_given: list[kinds.Kind] = []
    followed: list[Interpreter] = []
    lower = partial(
        _lower,
        calling=calling,
        runtime=runtime,
        all_missing=all_missing,
        note=kinds_given.append,
        followed=followed,
    )
    program = compile_with(lower, chain, given, result, worker=worker)
    all_missing.check(program)
    changes = any(batch.changes_other_rows for batch in followed)
    hands_over = changes or any(batch.hands_over_batches for batch in followed)
    if hands_over or _BY_BATCH in program.causes:
        lower, given = partial(lower, by_batch=True), [*given, "boolean"]
        program = compile_with(lower, chain, given, result, worker=worker, first_cause=_BY_BATCH)
        program = replace(
            program, by_batch=True, hands_over_batches=hands_over, changes_other_rows=changes
        )
    if calling.has_a_frame and kinds.NONE in kinds_given[-1].members:
        return replace(program, cuda="", no_cuda=_DROPS_ROWS, drops_rows=True)
    return program


def _lower(
    unit: Unit,
    given: Sequence[ColumnType],
    result: ColumnType,
    calling: Calling,
    runtime: Runtime,
    all_missing: AllMissing,
    note: Callable[[kinds.Kind], None],
    followed: list[Interpreter],
    by_batch: bool = False,
) -> nodes.Function:
    minds_zeros = any(node.name in _SHOW_A_SIGN for node in result.nodes())

    def row(flow: Flow, found: list[Value], has_no_floats: bool, dropped: JoinPoint) -> Value:
        batch = Interpreter(flow, runtime, dropped if calling.has_a_frame else None)
        followed.append(batch)
        batch.all_missing, batch.integers = all_missing, Integers(has_no_floats, minds_zeros)
        all_missing.of_the_argument = {*found} if len(found) == 1 else set()
        passed, named = _passed(batch, given[: len(found)], found, calling)
        for function in unit.functions:
            passed, named = [batch.follow(function, passed, named)], {}
        made = passed[0]
        if calling.shape in ("iterator", "frames"):
            made = batch.start_batches(made)
        return conversion.stored(batch, made, result, allows_extra=calling.shape != "group")

    def body(flow: Flow, parameters: Mapping[str, Value]) -> Value:
        with flow.inside(site=unit.site):
            types = [*map(conversion.in_utc, given)]
            found = [
                *map(flow.simple, arguments.read_all(flow, parameters["arguments"], types, True))
            ]

            def way(has_no_floats: bool) -> Value:
                return flow.meet(partial(row, flow, found, has_no_floats))

            if by_batch:
                flag = flow.call(integers.is_true, found.pop())
                value = flow.choose(flag, lambda: way(True), lambda: way(False))
            else:
                value = way(False)
            note(value.kind)
            return results.written(flow, value, result)

    in_library = functions.definition_of(unit, cast(FunctionType, columns.check_text))
    main = functions.lower_entry(RowLowerer, unit, in_library, body)
    if not hand_overs.can_return(main):
        raise NotCompiledError("code that raises for every row of these types", "Mend it.")
    return main


def _passed(
    batch: Interpreter, given: Sequence[ColumnType], found: list[Value], calling: Calling
) -> tuple[list[Any], dict[str, Any]]:
    if not calling.has_a_frame:
        passed = [conversion.argument_of(batch, *pair) for pair in zip(given, found, strict=True)]
        if calling.shape == "iterator":
            return [Batches(tuple(passed) if len(passed) > 1 else passed[0])], {}
        for column in passed:
            if isinstance(column, Column):  # Spark still holds it, so pandas would copy it
                column.memory.is_arrows = False
        count = len(passed) - len(calling.names)
        return [*passed[:count]], dict(zip(calling.names, passed[count:], strict=True))
    fields = ColumnType("struct", tuple(given), tuple(calling.names))
    frame = conversion.frame_of(batch, fields, found, is_a_struct=calling.shape == "frames")
    if calling.shape == "frames":
        return [Batches(frame)], {}
    if len(getfullargspec(batch.flow.unit.functions[0]).args) == 1:
        return [frame], {}
    # The values of a group's key are equal, but only these are sure to be the same.
    exact = (*INTEGER_BITS, "string", "boolean", "date")
    keys = [frame.columns[calling.names[at]] for at in calling.keys if given[at].name in exact]
    if len(keys) < len(calling.keys) or not keys:
        raise NotCompiledError("a key of these types", "Take only the frame, and read its columns.")
    only = "a key of the group"
    return [
        tuple(key.copy(form="key", dtype=replace(key.dtype, only_returned=only)) for key in keys),
        frame,
    ], {}
