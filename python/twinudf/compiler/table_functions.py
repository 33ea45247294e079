"""A `@udtf`, compiled as a function that gives the list of one input row's rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from inspect import signature
from types import CodeType, FunctionType
from typing import Any

from twinudf.compiler.capture.worker import Worker
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.ir import nodes
from twinudf.compiler.library import table_rows
from twinudf.compiler.lower import entry
from twinudf.compiler.lower.unit import Unit
from twinudf.compiler.program import Program, compile_function, compile_with
from twinudf.compiler.refusal import NotCompiledError, site_of
from twinudf.spark_types import DATETIME_TYPES

_ENDS_ITS_INPUT = "SkipRestOfInputTableException"


def compile_table_function(
    handler: Any,
    arguments: Sequence[Any],
    result: Any,
    *,
    arrow: bool = False,
    worker: Worker | None = None,
    keywords: Sequence[str] = (),
) -> Program:
    """`handler` is the class, and `result` an array of its struct."""
    for method in ("terminate", "cleanup"):
        if hasattr(handler, method):
            construct = f"a table function with a `{method}`"
            suggestion = "Yield every row from `eval`, and aggregate afterwards."
            raise NotCompiledError(construct, suggestion, site_of(getattr(handler, method)))
    if hasattr(handler, "analyze") and signature(handler).parameters:
        construct = "an `__init__` that takes the result of `analyze`"
        raise NotCompiledError(
            construct, "Read the arguments in `eval`.", site_of(handler.__init__)
        )
    if _ENDS_ITS_INPUT in _names_in(handler, set()):
        raise NotCompiledError(_ENDS_ITS_INPUT, "Filter or limit the input instead.")
    if not arrow:
        _check_nothing_is_copied(ColumnType.of(result).children[0])
    evaluate = _instance(handler, worker).eval

    def lower(unit: Unit, **types: Any) -> nodes.Function:
        unit.site = site_of(evaluate)
        return entry.lower(unit, **types, arrow=arrow, keywords=keywords)

    functions = [evaluate, table_rows.through_arrow if arrow else table_rows.pickled]
    program = compile_with(lower, functions, arguments, result, worker=worker)
    if program.keeps_state:
        raise program.obstacles[0].among(program.obstacles)
    return program


def _instance(handler: Any, worker: Worker | None) -> Any:
    """Spark makes one in each task. It is made here only if that compiles, and so is pure."""

    def make() -> bool:
        handler()
        return True

    program = compile_function(make, [], "boolean", worker=worker)
    if obstacles := program.obstacles:
        raise obstacles[0].among(obstacles)
    if program.varies:
        construct = "an `__init__` that reads the clock or draws random numbers"
        raise NotCompiledError(construct, "Pass the value as an argument.")
    try:
        return handler()
    except Exception as error:
        raise NotCompiledError(f"an `__init__` that fails ({error!r})", "Mend it.") from error


def _check_nothing_is_copied(row: ColumnType) -> None:
    """Spark copies such a collection as it is yielded, and `eval` may change it afterwards."""
    for column in row.children:
        is_converted = any(
            node.name in ("date", "struct", *DATETIME_TYPES) for node in column.nodes()
        )
        if column.children and is_converted:
            construct = "a table function's column that nests dates or structs"
            raise NotCompiledError(construct, "Yield plain columns, and nest them in Spark.")


def _names_in(holder: object, seen: set[int]) -> Iterator[str]:
    """Those that a class's or a function's code mentions, and that of what it may call."""
    if id(holder) in seen:
        return
    seen.add(id(holder))
    parts: list[object] = []
    if isinstance(holder, type):
        yield from (base.__name__ for base in holder.__mro__)
        parts += [member for base in holder.__mro__ for member in vars(base).values()]
    elif isinstance(holder, FunctionType):
        names = [*_names_in(holder.__code__, seen)]
        yield from names
        parts += [*map(holder.__globals__.get, names)]
        parts += [cell.cell_contents for cell in holder.__closure__ or ()]
    elif isinstance(holder, CodeType):
        yield from holder.co_names
        parts += holder.co_consts
    for part in parts:
        yield from _names_in(getattr(part, "__func__", part), seen)
