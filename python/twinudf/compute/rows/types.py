"""The Arrow types that a compiled function takes and gives, and how a kernel holds each."""

from __future__ import annotations

from typing import Any

import pyarrow as pa

from twinudf.compiler import declared_types
from twinudf.compiler.columns import ColumnType
from twinudf.compiler.refusal import NotCompiledError
from twinudf.compute.signatures import STRING_TYPES, is_list
from twinudf.native.programs import arrow_type
from twinudf.spark_types import INTEGER_BITS, arrow_types

_SPARK_NAMES = {
    **{arrow_types()[name]: name for name in ("boolean", "float", "double", "date")},
    **dict.fromkeys(STRING_TYPES, "string"),
    **dict.fromkeys((pa.binary(), pa.large_binary(), pa.binary_view()), "binary"),
}
_INTEGERS = {bits: name for name, bits in INTEGER_BITS.items()}
_DIGITS = {4: 9, 8: 18, 16: 38}
_RESULTS = (
    "a number, string, binary, boolean, date, timestamp or decimal(p,s), or an array or a struct of"
    " them"
)


def is_time(kind: pa.DataType) -> bool:
    """A kernel holds such a value as its count of ticks."""
    return bool(pa.types.is_timestamp(kind) or pa.types.is_duration(kind))


def of_argument(kind: pa.DataType, *, in_list: bool = False) -> Any:
    """Spark's type with the same layout, for the compiler. A decimal keeps its width."""
    needs_reading = is_time(kind) or pa.types.is_unsigned_integer(kind)
    if kind in _SPARK_NAMES:
        return _SPARK_NAMES[kind]
    if pa.types.is_signed_integer(kind) or (needs_reading and not in_list):
        return _INTEGERS[kind.bit_width]
    if pa.types.is_decimal(kind) and kind.byte_width in _DIGITS and kind.scale >= 0:
        return f"decimal({_DIGITS[kind.byte_width]},{kind.scale})"
    if is_list(kind):
        return declared_types.array_of(of_argument(kind.value_type, in_list=True))
    name = "struct" if pa.types.is_struct(kind) else kind
    raise NotCompiledError(
        f"an argument of {'lists of ' * in_list}{name}",
        "Cast the column, or pass its parts as columns of their own.",
    )


def of_result(kind: pa.DataType) -> Any:
    """Spark's type for what a kernel gives. It raises ValueError for one that none can."""
    if kind in _SPARK_NAMES:
        return _SPARK_NAMES[kind]
    if pa.types.is_signed_integer(kind) or (is_time(kind) and kind.unit == "us"):
        return _INTEGERS[kind.bit_width]
    if pa.types.is_decimal128(kind) and kind.scale >= 0:
        return f"decimal({kind.precision},{kind.scale})"
    if pa.types.is_list(kind):
        return declared_types.array_of(of_result(kind.value_type))
    if pa.types.is_struct(kind) and kind.num_fields:
        return declared_types.struct_of((field.name, of_result(field.type)) for field in kind)
    raise ValueError(f"the return type must be {_RESULTS}, got {kind}.")


def returned(name: Any) -> pa.DataType:
    """Of Spark's DDL, one of its DataTypes or an Arrow type."""
    if isinstance(name, pa.DataType):
        of_result(name)
        return _plain(name)
    if not isinstance(name, str) and (isinstance(name, type) or not hasattr(name, "jsonValue")):
        raise TypeError(f'the return type must be a name such as "double", got {name!r}.')
    return _of_spark(declared_types.of_type(name))


def hint_of(function: Any) -> str | None:
    """Spark's name for the function's return hint, if a result can have that type."""
    hint = declared_types.hints_of(function).get("return")
    name = declared_types.to_ddl(hint) if hint else None
    return None if name is None or "map<" in name else name


def stored(kind: pa.DataType) -> pa.DataType:
    """The layout of a result, with counts of ticks for times and numbers for names."""
    if pa.types.is_struct(kind):
        return pa.struct([(f"_{at}", stored(field.type)) for at, field in enumerate(kind)])
    if pa.types.is_list(kind):
        return pa.list_(stored(kind.value_type))
    return pa.int64() if is_time(kind) else kind


def _plain(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _plain(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(_plain(kind.value_type))
    return {"string": pa.string(), "binary": pa.binary()}.get(_SPARK_NAMES.get(kind, ""), kind)


def _of_spark(described: Any) -> pa.DataType:
    def converted(column: ColumnType) -> pa.DataType:
        if column.name in ("map", "void", "vector"):
            raise ValueError(f"the return type must be {_RESULTS}, got {column.name}.")
        if column.name == "struct":
            return pa.struct(list(zip(column.fields, map(converted, column.children), strict=True)))
        if column.name == "decimal":
            return pa.decimal128(column.precision, column.scale)
        if column.name == "timestamp_ntz":
            return pa.timestamp("us")
        return pa.list_(converted(column.children[0])) if column.children else arrow_type(column)

    try:
        return converted(ColumnType.of(described))
    except NotCompiledError as refusal:
        raise ValueError(f"the return type must be {_RESULTS}, got {refusal.construct}.") from None
