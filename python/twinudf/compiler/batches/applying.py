"""`.apply`, `.map` and loops over the values: what Python code gets from a column, and the dtype
that pandas infers from what it gives."""

from __future__ import annotations

import ast
import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from twinudf.compiler.batches import conditionals, row_code
from twinudf.compiler.batches.batch import Batch, may_be_none, unsupported
from twinudf.compiler.batches.equivalence import Equivalence
from twinudf.compiler.batches.registry import compiles
from twinudf.compiler.batches.row_code import RowChecks
from twinudf.compiler.batches.values import (
    BOOL,
    FLAG,
    FLOAT,
    INT,
    OBJECT,
    WHOLE,
    Column,
    Dtype,
    Form,
    Variables,
    Zipped,
)
from twinudf.compiler.library.batches import numbers, strings
from twinudf.compiler.library.batches.integers import EXACT_BITS
from twinudf.compiler.lower import arrays, assignment, kinds, values
from twinudf.compiler.lower.paths import Exit, JoinPoint
from twinudf.compiler.lower.values import Scope, Value
from twinudf.compiler.refusal import NotCompiledError

_NONE: type = type(None)
_KEPT_AS_OBJECTS = {_NONE, list, tuple, dict, set, bytes, date, Decimal}
_MIXED = "values of several types, from which pandas infers a dtype for each batch"
AFTER_A_FILTER = "the results of Python code after a filter, which have no dtype if no row is left"
TIMES = "times that Python code has made"
UNSEEN = "the results of a function that is compiled only in part"


def element(batch: Batch, given: Column | Zipped, likeness: Equivalence) -> Value:
    """What a loop over the column, or a function behind `.apply`, is given."""
    if isinstance(given, Zipped):
        return values.tuple_of(*(element(batch, one, likeness) for one in given.columns))
    is_listed = given.form in ("list", "iterator")
    if given.form == "Array" or given.rows.mask:
        raise NotCompiledError("a loop over Arrow's scalars or masked values", "Use to_pylist().")
    if is_listed and given.items:
        batch.check(given)
        if given.dtype.only_returned == UNSEEN:
            batch.operand(given.view(form="Series"))
        likeness.of_numbers |= given.dtype.may_hold_either
        return given.items
    # Where a batch has nothing but missing values, its dtype may change what they are.
    is_one_form = given.dtype.name in ("text", "flag", "words") or not _has_nan(given)
    column = batch.operand(
        given.view(form="Series") if is_listed else given,
        inferred=is_one_form,
        masked=given.dtype.name == "text",
    )
    dtype = column.dtype
    if dtype.name in ("datetime", "timedelta") or (
        given.form == "ndarray" and dtype.name in ("bool", "flag", "int", "whole", "float")
    ):
        raise NotCompiledError(
            f"a loop over {dtype.shown} that come as NumPy's or pandas' own scalars",
            "Loop over the Series itself. For times, use `.dt`.",
        )
    if may_be_none(column) and dtype.missing == "either":
        raise NotCompiledError(
            "a function of values that may be None in one batch and NaN in another",
            "Call `.fillna` first, or do both steps in one function.",
        )
    likeness.of_numbers |= dtype.name == "whole"
    if dtype.name == "strings":
        likeness.arrays += [kind for kind in column.value.kind.members if kind is not kinds.NONE]
    if dtype.name == "whole" and column.value.kind in kinds.NUMBERS:
        return batch.flow.simple(values.cast(kinds.one_of([kinds.INT, kinds.FLOAT]), column.value))
    return batch.call(numbers.nan_for_none, column) if dtype.missing == "NaN" else column.value


def _has_nan(column: Column) -> bool:
    return column.dtype.name in ("whole", "float")


def inferred(batch: Batch, value: Value) -> tuple[Value, Dtype]:
    """As a Series holds the results of Python code."""
    is_narrow = any(kind.tag == "int32" for kind in value.kind.members)
    value = batch.flow.simple(arrays.plain(batch.flow, value))
    classes = {kinds.python_type(kind) for kind in value.kind.members}
    has_none, present = _NONE in classes, classes - {_NONE}
    if present and present <= {int, float} and not is_narrow:
        dtype = FLOAT if int not in present else WHOLE if len(classes) > 1 else INT
        value = batch.call(numbers.nan_for_none, value)
        if dtype is WHOLE:
            batch.whole(value)
        elif dtype is INT:  # a row that is handed over may yet give None, or an unsigned integer
            batch.integers.limit(batch.call, value)
        batch.has_inferred_integers |= int in present
        return value, replace(dtype, if_all_missing="object" if has_none else "")
    if present == {bool}:
        return value, FLAG if has_none else BOOL
    if present in ({str}, {str, float}):
        has_nan, is_new = float in present, batch.runtime.pandas >= 3
        missing: Any = (
            "either" if has_none and (has_nan or is_new) else "NaN" if has_nan or is_new else "None"
        )
        otherwise: Any = "float" if has_nan else "object" if has_none and is_new else ""
        return batch.call(strings.only_nan, value), Dtype(
            "text", missing=missing, if_all_missing=otherwise
        )
    if present == {datetime}:
        return value, Dtype("datetime", only_returned=TIMES)
    if present and classes <= _KEPT_AS_OBJECTS:
        lists = [kind for kind in value.kind.members if isinstance(kind, kinds.List)]
        return value, Dtype("words") if present == {list} and lists[
            0
        ].read() is kinds.STR else OBJECT
    return value, replace(OBJECT, only_returned=_MIXED)


def _results(
    batch: Batch, found: row_code.Lowered, likeness: Equivalence, form: Form
) -> list[Column]:
    columns = []
    for items in found.values:
        value, dtype = inferred(batch, items) if batch.runtime.pandas else (items, OBJECT)
        is_held = dtype.name in ("object", "words")
        if likeness.has_an_array(items.kind) or (is_held and likeness.has_a_number(items.kind)):
            dtype = replace(dtype, only_returned=_MIXED if not likeness.arrays else UNSEEN)
        if found.obstacles:
            dtype = replace(dtype, only_returned=UNSEEN)
        elif batch.rows.filters:
            dtype = replace(dtype, only_returned=AFTER_A_FILTER)
        dtype = replace(dtype, may_hold_either=likeness.has_a_number(items.kind))
        columns.append(batch.new(value, dtype, form).view(items=items))
    return columns


def part_of(batch: Batch, rows: Column, items: Value) -> Column:
    """A list of one part of each of these items."""
    value, dtype = inferred(batch, items)
    is_held = dtype.name in ("object", "words") and rows.dtype.may_hold_either
    if is_held or rows.dtype.only_returned == UNSEEN:
        dtype = replace(dtype, only_returned=rows.dtype.only_returned)
    return batch.check(rows).copy(value=value, dtype=dtype, form="list", items=items)


def looped(
    batch: Batch,
    outer: Variables,
    source: Column | Zipped,
    target: ast.expr,
    item: ast.expr,
    form: Form = "list",
) -> Column:
    """`[item for target in source]`."""
    flow, likeness = batch.flow, Equivalence()
    given, local = element(batch, source, likeness), row_code.stored_names([target, item])

    def run(_: Scope) -> list[Value]:
        with flow.inside(node=ast.Return(item)):
            assignment.assign(flow, target, given)
            return [flow.lower(item)]

    found = row_code.lowered(batch, outer, [item], local, RowChecks(likeness), run)
    return _results(batch, found, likeness, form)[0]


def appended(
    batch: Batch, outer: Variables, source: Column | Zipped, loop: ast.For, lists: Sequence[str]
) -> list[Column]:
    """What a `for` over the values leaves in these lists, which were empty."""
    flow, likeness = batch.flow, Equivalence()
    nodes = [node for statement in loop.body for node in ast.walk(statement)]
    appends = [node for node in nodes if list_of(node) in lists]
    if sum(getattr(node, "id", None) in lists for node in nodes) != len(appends):
        raise NotCompiledError("a loop that reads the list that it fills", row_code.ONCE)
    if loop.orelse or _leaves(loop.body, is_own=True):
        raise NotCompiledError("a loop over the values that may end early", row_code.ONCE)
    given = element(batch, source, likeness)

    def one_round(done: JoinPoint) -> None:
        with flow.inside(continues=Exit(done, 0), node=loop):
            assignment.assign(flow, loop.target, given)
            flow.lower_body(loop.body)

    def run(scope: Scope) -> list[Value]:
        flow.meet(one_round)
        found = [flow.bindings.get((scope, name), values.UNBOUND) for name in lists]
        for name, value in zip(lists, found, strict=True):
            if isinstance(value.kind, kinds.Conflict):
                raise value.kind.refusal()
            if kinds.UNBOUND in value.kind.members:
                raise NotCompiledError(f"a loop that may skip a row of `{name}`", row_code.ONCE)
        return found

    local = row_code.stored_names([loop.target, *loop.body]) | {*lists}
    found = row_code.lowered(
        batch, outer, loop.body, local, RowChecks(likeness, appends=appends), run
    )
    return _results(batch, found, likeness, "list")


def list_of(node: ast.AST) -> str | None:
    """The name of the list, if this is a statement that appends to one."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [_], [])):
            return name
    return None


def _leaves(body: Any, *, is_own: bool) -> bool:
    for node in body:
        if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom | ast.Global):
            return True
        if is_own and isinstance(node, ast.Break):
            return True
        is_inner = is_own and not isinstance(node, ast.For | ast.While)
        if not isinstance(node, ast.FunctionDef) and _leaves(
            ast.iter_child_nodes(node), is_own=is_inner
        ):
            return True
    return False


def called(
    batch: Batch,
    function: Any,
    given: Sequence[Value],
    likeness: Equivalence,
    more: Sequence[Any] = (),
    named: dict[str, Any] | None = None,
    skips: tuple[Value, Value] = (values.FALSE, values.NONE),
) -> Column:
    """The function's results, as a list. It is lowered as a call that the user might have written,
    and is not called where the first of `skips` holds, which gives the second."""
    flow, named = batch.flow, named or {}
    parameters = [f"value{at or ''}" for at in range(len(given))]
    name = getattr(function, "__name__", "")
    name = name if name.isidentifier() and name not in parameters else "function"
    held = {name: function} | {f"_{at}": one for at, one in enumerate([*more, *named.values()])}
    names: list[ast.expr] = [ast.Name(one, ast.Load()) for one in (*parameters, *[*held][1:])]
    count = len(given) + len(more)
    keywords = [ast.keyword(key, one) for key, one in zip(named, names[count:], strict=True)]
    call = ast.Call(ast.Name(name, ast.Load()), names[:count], keywords)
    for node in ast.walk(call):
        setattr(node, "lineno", batch.line)  # noqa: B010

    def run(scope: Scope) -> list[Value]:
        flow.bindings |= {(scope, n): value for n, value in zip(parameters, given, strict=True)}
        with flow.inside(node=ast.Return(call)):
            return [flow.choose(skips[0], lambda: skips[1], lambda: flow.lower(call))]

    outer = Variables(batch.definition, frozenset(held), None, held)
    found = row_code.lowered(batch, outer, [call], parameters, RowChecks(likeness), run)
    return _results(batch, found, likeness, "list")[0]


def _as_a_series(results: Column, *sources: Column) -> Column:
    return results.view(form="Series", rows=sources[0].rows, items=None)


@compiles("Series.apply")
def apply(batch: Batch, column: Column, func: Any, /, *, args: Any = (), **named: Any) -> Column:
    if (
        type(args) is not tuple
        or type(func) in (str, list, dict)
        or {"convert_dtype", "by_row"} & {*named}
    ):
        raise unsupported("this call of `apply`")
    if type(func).__name__ == "ufunc":
        return batch.follow(func, [column, *args], named)  # type: ignore[no-any-return]
    likeness = Equivalence()
    given = element(batch, column, likeness)
    return _as_a_series(called(batch, func, [given], likeness, args, named), column)


@compiles("Series.map")
def mapped(batch: Batch, column: Column, arg: Any, /, na_action: Any = None) -> Column:
    if na_action not in (None, "ignore"):
        raise unsupported("this call of `map`")
    if isinstance(arg, dict):
        return _looked_up(batch, column, arg)
    likeness = Equivalence()
    given = element(batch, column, likeness)
    missing = math.nan if column.dtype.is_number or column.dtype.missing == "NaN" else None
    skips = batch.is_missing(given) if na_action else values.FALSE, values.constant(missing)
    return _as_a_series(called(batch, arg, [given], likeness, skips=skips), column)


def _looked_up(batch: Batch, given: Column, table: dict[Any, Any]) -> Column:
    column, classes = batch.operand(given, inferred=True), {*map(type, table.values())}
    conditionals.check_keys("map", column, table)
    is_one_type = classes in ({str}, {int}, {float}, {int, float}, {bool})
    if type(table) is not dict or not is_one_type:
        raise NotCompiledError("`map` with this dict", "Use `.map(lambda x: table.get(x))`.")
    batch.own.pop(id(table), None)
    value = batch.unless_none(lambda key: batch.call(dict.get, table, key), column)
    if classes in ({str}, {bool}):
        return batch.made(value, Dtype("text" if str in classes else "flag", missing="NaN"), column)
    value = batch.unless_none(
        lambda x: batch.call(float, x) if float in classes else x, value, other=math.nan
    )
    if float in classes:
        return batch.made(value, FLOAT, column)
    is_exact = all(abs(number) < 2**EXACT_BITS for number in table.values())
    return batch.made(batch.whole(value, is_exact=is_exact), WHOLE, column)


@compiles("Series.combine")
def combine(batch: Batch, column: Column, other: Any, func: Any) -> Column:
    """It reads NumPy's scalars from numbers, so it is compiled for strings."""
    operands = [batch.operand(column), batch.operand(other)]
    if any(one.dtype.name != "text" or one.form != "Series" for one in operands):
        raise NotCompiledError("`combine` of numbers", "Loop over `zip` of the two columns.")
    batch.made(column.value, column.dtype, *operands)
    likeness = Equivalence()
    found = called(batch, func, [element(batch, one, likeness) for one in operands], likeness)
    if found.dtype.name != "text" and batch.runtime.pandas >= 3:
        raise NotCompiledError("`combine` with this result", "Loop over `zip` of the two columns.")
    dtype = replace(
        found.dtype, only_returned=found.dtype.only_returned or "the results of `combine`"
    )
    return _as_a_series(found.view(dtype=dtype), column)
