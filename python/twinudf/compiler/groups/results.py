"""From a function's value to what PySpark stores."""

from __future__ import annotations

from functools import partial
from types import NoneType

from twinudf.compiler.columns import ColumnType
from twinudf.compiler.groups.group import group_of
from twinudf.compiler.library.groups import results as in_library
from twinudf.compiler.library.groups.arrow import ArrowScalar
from twinudf.compiler.lower import arrays, containers, kinds, records, results, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant
from twinudf.compiler.refusal import NotCompiledError, WrongResultError
from twinudf.spark_types import INTEGER_BITS

_NUMBERS = (*INTEGER_BITS, "float", "double")
_TAKES: dict[kinds.Kind, tuple[str, ...]] = {
    kinds.INT: _NUMBERS,
    kinds.FLOAT: _NUMBERS,
    kinds.BOOL: ("boolean",),
    kinds.STR: ("string",),
    kinds.DATE: ("date",),
}


def conformed(flow: Flow, value: Value, column: ColumnType, *, is_an_item: bool = False) -> Value:
    """PySpark makes a Series of it, so NaN is NULL."""
    with flow.inside(path=(*flow.context.path, "result", id(column))):
        value = arrays.plain(flow, value)
        is_mixed = len(value.kind.members) > 1
        return flow.each([value], partial(_of_one, flow, column, is_an_item, is_mixed))


def of_arrow(flow: Flow, value: Value, column: ColumnType) -> Value:
    """An Arrow UDF's result is cast with no Series, so NaN stays."""
    classes = {kinds.python_type(kind) for kind in value.kind.members} - {NoneType}
    if ArrowScalar in classes and len(classes) > 1 and group_of(flow).is_a_frame:
        raise NotCompiledError("both Arrow's scalars and Python's as results", "Use as_py().")

    def plain(one: Value) -> Value:
        is_arrows = kinds.python_type(one.kind) is ArrowScalar
        return records.part(flow, one, 0) if is_arrows else arrays.plain(flow, one)

    def cast(one: Value) -> Value:
        if one.kind is kinds.FLOAT and column.name in _NUMBERS:
            return _of_a_number(flow, one, column, False, False)
        if one.kind is kinds.NONE or column.name in _TAKES.get(one.kind, ()):
            return _of_one(flow, column, False, False, one)
        return _mismatched(flow, one, column, False)

    return flow.each([flow.each([value], plain)], cast)


def _of_one(
    flow: Flow, column: ColumnType, is_an_item: bool, is_mixed: bool, value: Value
) -> Value:
    kind, group = value.kind, group_of(flow)
    if kind is kinds.NONE:
        return results.conformed(flow, value, column, True)
    if kind is kinds.FLOAT and (
        column.name in _NUMBERS or (is_an_item and column.name == "string")
    ):
        return flow.choose(
            flow.call(in_library.is_nan, value),
            lambda: results.conformed(flow, values.NONE, column, True),
            lambda: _of_a_number(flow, value, column, is_an_item, is_mixed),
        )
    if kind is kinds.INT and group.is_a_frame:
        flow.call(in_library.check_exact, value)
    if column.name in _TAKES.get(kind, ()):
        return results.conformed(flow, value, column, True)
    if column.name == "array" and not is_an_item and kinds.python_type(kind) is list:
        made = containers.new_list(flow, 0)

        def add(item: Value) -> None:
            containers.push(flow, made, conformed(flow, item, column.children[0], is_an_item=True))

        flow.iterate(value, add)
        return made
    return _mismatched(flow, value, column, is_mixed)


def _of_a_number(
    flow: Flow, value: Value, column: ColumnType, is_an_item: bool, is_mixed: bool
) -> Value:
    if column.name == "string" or (is_an_item and column.name in INTEGER_BITS):
        return _mismatched(flow, value, column, is_mixed or column.name != "string")
    if column.name in INTEGER_BITS:
        value = flow.call(in_library.as_integer, value, constant(group_of(flow).truncates))
    return results.conformed(flow, value, column, True)


def _mismatched(flow: Flow, value: Value, column: ColumnType, is_mixed: bool) -> Value:
    """One member of a union may stand only for the missing value, as NaN does among strings."""
    construct = f"a result that is {value.kind.name} where {column.name} is declared"
    if is_mixed and value.kind is kinds.FLOAT:
        flow.hand_over(construct)
    suggestion = "Convert it, as with str, float or tolist, or declare its own type as returnType."
    site = flow.unit.returned_at.get(value.kind.name) or flow.unit.site
    flow.hand_over(WrongResultError(construct, suggestion, site))
