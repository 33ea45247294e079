"""A pandas or Arrow function that reduces a group: in `agg`, over a window, or in `applyInPandas`.

The program takes one array for each column, with the whole group in it. The compiler of groups is
imported only for such a function, since every question loads this module.
"""

from __future__ import annotations

import inspect
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from twinudf.compiler.columns import ColumnType
from twinudf.compiler.declared_types import array_of
from twinudf.compiler.program import Program, compile_with
from twinudf.compiler.refusal import NotCompiledError
from twinudf.service import conversion
from twinudf.service.forms.call import Call
from twinudf.service.forms.frames import GROUPED_MAP

if TYPE_CHECKING:
    from twinudf.compiler.groups.group import Group

EVAL_TYPES = AGGREGATE, WINDOW, ARROW_AGGREGATE, ARROW_WINDOW = 202, 203, 252, 253

_SAFELY = "spark.sql.execution.pandas.convertToArrowArraySafely"


def compile_call(call: Call) -> Program:
    """For GROUPED_MAP it gives the one row of the result, and refuses a function that may not."""
    from twinudf.compiler.groups import entry

    lower = partial(entry.lower, group=_group_of(call), keywords=call.facts["keywords"])
    arrays = [array_of(column) for column in call.arguments]
    return compile_with(lower, call.functions, arrays, call.result, worker=call.worker)


def spark_aggregate(call: Call) -> str:
    """COUNT_ROWS, COUNT, SUM, MIN or MAX of the one argument if the function is that, or else "".

    A count that is declared int holds for groups of under 2^31 rows.
    """
    from twinudf.compiler.groups import aggregates

    is_plain = len(call.arguments) == 1 and not call.facts["keywords"]
    if not is_plain or call.facts["evalType"] not in (AGGREGATE, WINDOW):
        return ""
    try:
        types = (
            ColumnType.of(call.arguments[0], call.facts["mayBeNull"]),
            ColumnType.of(call.result),
        )
        return aggregates.spark_aggregate(call.functions[0], *types, _group_of(call), call.worker)
    except NotCompiledError:
        return ""


def _group_of(call: Call) -> Group:
    from twinudf.compiler.groups.group import Group
    from twinudf.compiler.library.groups.storage import Workers

    facts, is_arrow = call.facts, call.facts["evalType"] in (ARROW_AGGREGATE, ARROW_WINDOW)
    runtime = conversion.runtime_of(facts, call.worker, is_arrow=is_arrow)
    if len(call.functions) != 1 or not call.arguments:
        raise NotCompiledError("a function of a group with no columns", "Pass it one.")
    versions = call.worker.versions()
    workers = Workers(
        is_pandas_3=runtime.pandas == 3,
        sums_in_chunks=conversion.numbers_of(versions["numpy"]) < (2, 3),
        has_bottleneck=bool(versions["bottleneck"]),
        has_numexpr=runtime.has_numexpr,
    )
    is_a_frame = facts["evalType"] in (WINDOW, ARROW_WINDOW) and facts["isBounded"]
    if is_arrow:
        return Group(workers, is_a_frame=is_a_frame, is_arrow=True)
    import_module("pandas")
    truncates = not conversion.is_on(facts, _SAFELY, default=facts["spark"] >= [4, 1])
    if facts["evalType"] != GROUPED_MAP:
        return Group(workers, truncates, is_a_frame)
    if len(set(facts["names"])) < len(facts["names"]):
        raise NotCompiledError("a DataFrame with two columns of one name", "Rename one.")
    keys = facts["keys"] if _takes_a_key(call.functions[0]) else None
    return Group(workers, truncates, False, facts["names"], keys, runtime.assigns_by_name)


def _takes_a_key(function: Any) -> bool:
    """As PySpark decides it."""
    count = len(inspect.getfullargspec(function).args)
    if count not in (1, 2):
        raise NotCompiledError("a function of neither (df) nor (key, df)", "Wrap it in one.")
    return count == 2
