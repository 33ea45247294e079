"""The forms of Python function that Spark runs. Each module compiles some of them, which it
knows by their numbers in PySpark's PythonEvalType."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from inspect import getfullargspec
from typing import NamedTuple

from twinudf.compiler.program import Program
from twinudf.compiler.refusal import NotCompiledError
from twinudf.service.forms import frames, groups, rows, series, tables
from twinudf.service.forms.call import Call

_COMPILERS = {
    number: form.compile_call
    for form in (rows, series, groups, tables)
    for number in form.EVAL_TYPES
}
_NEEDS_WHOLE_GROUPS = "it needs each group whole, and a batch of the plugin's may end inside one"
_IS_NESTED = "its frame has a column of arrays, maps or structs"


class Compiled(NamedTuple):
    program: Program
    traits: Sequence[str] = ()
    """How Spark is to use it, as Verdict.Trait names them."""


def compile_call(call: Call) -> Compiled:
    number = call.facts["evalType"]
    if number == frames.GROUPED_MAP:
        return _of_a_groups_frame(call)
    if number == frames.MAP:
        return _of_rows(frames.compile_call(call))
    if number not in _COMPILERS:
        raise NotCompiledError("a function of this form", "Have it take whole Series.")
    program = _COMPILERS[number](call)
    if number == groups.AGGREGATE:
        return Compiled(program, [*filter(None, [groups.spark_aggregate(call)])])
    return _of_rows(program)


def _of_rows(program: Program) -> Compiled:
    traits = {
        "DROPS_ROWS": program.drops_rows,
        "BY_BATCH": program.by_batch,
        "HANDS_OVER_BATCHES": program.hands_over_batches,
        "CHANGES_OTHER_ROWS": program.changes_other_rows,
    }
    return Compiled(program, [trait for trait, holds in traits.items() if holds])


def _of_a_groups_frame(call: Call) -> Compiled:
    """`applyInPandas` may work on each row alone, or reduce its group to one row."""
    if min(call.facts["keys"], default=0) < 0 and len(getfullargspec(call.functions[0]).args) > 1:
        raise NotCompiledError("a key that is not a column", "Add it with withColumn first.")
    try:
        program = frames.compile_call(call)
        return _of_rows(_on_the_cpu(program, _NEEDS_WHOLE_GROUPS) if program.by_batch else program)
    except NotCompiledError as of_rows:
        try:
            program = groups.compile_call(call)
        except NotCompiledError as of_the_group:
            of_rows.construct += " (if it is to work on each row alone)"
            of_the_group.construct += " (if it is to reduce the group to one row)"
            # The form that got further into the function is more likely the one that was meant.
            first, second = sorted([of_rows, of_the_group], key=_line_of, reverse=True)
            raise first.among([second]) from None
    is_nested = any(array.children[0].children for array in program.arguments)
    return Compiled(_on_the_cpu(program, _IS_NESTED) if is_nested else program, ["REDUCES"])


def _on_the_cpu(program: Program, why: str) -> Program:
    return replace(program, cuda="", no_cuda=program.no_cuda or why)


def _line_of(refusal: NotCompiledError) -> int:
    return refusal.site.line if refusal.site else 0
