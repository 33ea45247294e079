"""From what a function returns to what Spark would store.

Spark coerces in one way when it pickles and in another with Arrow. Both are tested.
"""

from __future__ import annotations

from datetime import date, datetime
from enum import Enum
from functools import partial

from twinudf.compiler.columns import ColumnType
from twinudf.compiler.ir.types import OUTPUT
from twinudf.compiler.library import columns, pickled_maps, vectors
from twinudf.compiler.library.dates import days
from twinudf.compiler.library.decimals import columns as decimals
from twinudf.compiler.lower import arrays, choices, construction, containers, kinds, objects, values
from twinudf.compiler.lower.arguments import KINDS, STORED_AS, VECTOR
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant, operation
from twinudf.compiler.refusal import WrongResultError
from twinudf.spark_types import DATETIME_TYPES, INTEGER_BITS

_EXACT_BITS = {"float": 24, "double": 53}
_SHOWN_BY_ARROW = (
    *("float", "Decimal", "bytes", "list", "dict"),
    *("date", "datetime", "time", "timedelta", "UUID"),
)
_TAKEN_BY_ARROW = {
    "float64": ("double", "float"),
    "int64": tuple(INTEGER_BITS),
    "bool_": ("boolean",),
}
"""Spark cannot unpickle NumPy's values."""
_JSON = ("bool", "int", "float", "str", "list", "dict")


def _fits(kind: kinds.Kind, column: ColumnType) -> bool:
    """Whether it can be stored as it is."""
    if isinstance(kind, kinds.Union):
        return all(_fits(member, column) for member in kind.members)
    if kind is kinds.NONE:
        return column.nullable
    if isinstance(kind, kinds.List):
        return column.name == "array" and _fits(kind.read(), column.children[0])
    is_whole = INTEGER_BITS.get(column.name, 64) == 64 and column.name not in DATETIME_TYPES
    return kind is KINDS.get(column.name) and is_whole


def conformed(flow: Flow, value: Value, column: ColumnType, arrow: bool) -> Value:
    if _fits(value.kind, column):
        return value
    several = [kind for kind in value.kind.members if kind is not kinds.NONE][1:]
    is_mixed = flow.unit.mixes_types and bool(several)
    with flow.inside(path=("result", id(column))):
        return choices.each(flow, [value], partial(_coerced, flow, column, arrow, is_mixed))


def _coerced(flow: Flow, column: ColumnType, arrow: bool, is_mixed: bool, value: Value) -> Value:
    kind = value.kind
    if _fits(kind, column):
        return value
    if kind is kinds.NONE:
        flow.hand_over("the result has None where its type allows no NULL")
    if found := (_nested if column.children else _scalar)(flow, value, column, arrow):
        return found
    if not is_mixed:
        construct = f"a result that is {kind.name} where {column.name} is declared"
        site = flow.unit.returned_at.get(kind.name) or flow.unit.site
        flow.hand_over(WrongResultError(construct, _suggestion(kind, column), site))
    if arrow and kind is kinds.FLOAT and column.name in INTEGER_BITS:
        return conformed(flow, flow.call(columns.truncated, value), column, arrow)
    if not arrow and kind is kinds.FLOAT and column.name == "string":
        return flow.call(columns.as_java_shows, value)
    is_converted = any(
        node.name in ("struct", "vector", *DATETIME_TYPES) for node in column.nodes()
    )
    if arrow or is_converted or column.name in ("string", "binary") or kind.name not in _JSON:
        flow.hand_over(f"the result is {kind.name} where {column.name} is declared")
    return conformed(flow, values.NONE, column, arrow)


def _suggestion(kind: kinds.Kind, column: ColumnType) -> str:
    if arrays.is_scalar(kind) or arrays.is_array(kind):
        return "Convert it with .item(), or an array with .tolist()."
    if column.name == "struct":
        return "Return a tuple with one item for each field."
    if column.name == "string":
        return "Wrap it in str(...), or declare its own type as returnType."
    return (
        f"Convert it to what Spark takes for {column.name}, or declare its own type as returnType."
        " As it is, Spark may give NULL or an error."
    )


def _scalar(flow: Flow, value: Value, column: ColumnType, arrow: bool) -> Value | None:
    kind, python = value.kind, kinds.python_type(value.kind)
    if column.name == "vector" and arrays.is_vector(kind):
        return flow.call(vectors.to_fields, value)
    if arrow and column.name in _TAKEN_BY_ARROW.get(kind.tag, ()):
        return conformed(flow, arrays.plain(flow, value), column, arrow)
    if kind is kinds.INT and column.name in INTEGER_BITS:
        options = map(constant, (INTEGER_BITS[column.name], not arrow))
        return flow.call(columns.within, value, *options)
    if kind is kinds.INT and column.name in _EXACT_BITS:
        if not arrow:
            return conformed(flow, values.NONE, column, arrow)
        return flow.call(columns.exact_float, value, constant(_EXACT_BITS[column.name]))
    if column.name == "decimal" and kind == kinds.DECIMAL:
        options = map(constant, (column.precision, column.scale, arrow))
        return flow.call(decimals.to_words, value, *options)
    if column.name == "decimal" and kind is kinds.INT:  # as the sum of no Decimals is
        if arrow:
            flow.hand_over("the result is int where decimal is declared")
        return conformed(flow, values.NONE, column, arrow)
    if column.name == "string" and kind is kinds.BOOL:
        return flow.call(columns.flag_as_text, value)
    if column.name == "string" and (kind is kinds.INT or (arrow and kind.name in _SHOWN_BY_ARROW)):
        return flow.call(str, value)
    if column.name == "string" and arrow and issubclass(objects.class_of(kind) or object, Enum):
        return flow.call(str, value)
    if column.name == "date" and python in (date, datetime):
        return flow.call(days.number_of, flow.stored(value))
    if column.name in DATETIME_TYPES and python is datetime:
        options = map(constant, (column.name == "timestamp", arrow))
        return flow.call(columns.from_datetime, flow.stored(value), *options)
    return None


def _nested(flow: Flow, value: Value, column: ColumnType, arrow: bool) -> Value | None:
    if column.name == "struct":
        value = construction.as_a_struct(flow, value, column.fields) or value
    python = kinds.python_type(value.kind)
    # Spark cannot unpickle the other subclasses.
    is_dict = python is dict or (python and issubclass(python, dict) and (arrow or column.fields))
    if column.name == "map" and is_dict:
        value = flow.call(python.items, value)  # type: ignore[union-attr]
        if not arrow:
            java = constant(flow.unit.worker.java)
            value = flow.call(pickled_maps.as_result, flow.call(list, value), java)
    elif column.name == "struct" and is_dict:
        fields = [flow.call(dict.get, value, constant(name)) for name in column.fields]
        value = values.tuple_of(*map(flow.simple, fields))
    elif column.name != "struct" and not (column.name == "array" and _is_listed(value, arrow)):
        return None
    if column.name != "struct":
        made = containers.new_list(flow, 0)

        def add(item: Value) -> None:
            containers.push(flow, made, conformed(flow, item, column.children[0], arrow))

        flow.iterate(value, add)
        return made
    kind = value.kind
    if not isinstance(kind, kinds.Tuple) or len(kind.items) != len(column.children):
        return None
    pairs = zip(containers.items_of(flow, value), column.children, strict=True)
    return values.tuple_of(*(flow.simple(conformed(flow, *pair, arrow)) for pair in pairs))


def _is_listed(value: Value, arrow: bool) -> bool:
    """Spark unpickles a tuple as an array, and refuses one with Arrow."""
    python = kinds.python_type(value.kind)
    return python is list or (
        not arrow and (python is tuple or kinds.is_variable_tuple(value.kind))
    )


def written(flow: Flow, value: Value, column: ColumnType) -> Value:
    """A conforming value as the output that the caller takes."""
    return flow.each([value], lambda one: _output(flow, one, column))


def _output(flow: Flow, value: Value, column: ColumnType) -> Value:
    if value.kind is kinds.NONE:
        return operation(OUTPUT, "output_null")
    column = VECTOR if column.name == "vector" else column
    name = "output_" + STORED_AS.get(column.name, column.name)
    if column.name == "decimal":
        declared = map(constant, (column.precision, column.scale))
        return flow.compute(OUTPUT, name, *containers.items_of(flow, value), *declared)
    if not column.children and column.name != "struct":
        return flow.compute(OUTPUT, name, value)
    count = flow.call(len, value)
    parts = flow.compute(OUTPUT, "output_parts", count)

    def put(at: Value, child: ColumnType) -> None:
        flow.do(
            "output_put",
            parts,
            at,
            written(flow, containers.unchecked_item(flow, value, at), child),
        )

    if column.name == "struct":
        for at, child in enumerate(column.children):
            put(constant(at), child)
    else:
        flow.iterate(flow.call(range, count), lambda at: put(at, column.children[0]))
    return flow.compute(OUTPUT, name, parts)
