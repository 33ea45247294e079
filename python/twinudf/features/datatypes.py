"""Column types. They are Arrow's, narrowed to those that Spark has, and saved as Spark's JSON."""

from __future__ import annotations

import datetime
import re
from typing import Any, TypeAlias

import pyarrow as pa

from twinudf.spark_types import SQL_NAMES, arrow_types

Type: TypeAlias = pa.DataType
Constant = bool | int | float | str | datetime.date

LONG, FLOAT, DOUBLE = pa.int64(), pa.float32(), pa.float64()
INTEGERS = pa.int8(), pa.int16(), pa.int32(), LONG

# Each plain type's name in Spark's JSON, and in its SQL.
_NAMES = {kind: (name, SQL_NAMES[name].upper()) for name, kind in arrow_types().items()}
_BY_JSON = {names[0]: kind for kind, names in _NAMES.items()}
_SPARK_EQUIVALENTS = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): LONG,
    pa.uint64(): LONG,
    pa.float16(): pa.float32(),
    pa.large_string(): pa.string(),
    pa.string_view(): pa.string(),
    pa.large_binary(): pa.binary(),
    pa.binary_view(): pa.binary(),
    pa.date64(): pa.date32(),
}


def from_json(value: Any, what: str) -> Type:
    """`what` names the column in the error."""
    match value:
        case str() if value in _BY_JSON:
            return _BY_JSON[value]
        case str() if digits := re.fullmatch(r"decimal\((\d+),(\d+)\)", value):
            return pa.decimal128(int(digits[1]), int(digits[2]))
        case {"type": "array", "elementType": element}:
            return pa.list_(from_json(element, what))
        case {"type": "map", "keyType": key, "valueType": item}:
            return pa.map_(from_json(key, what), from_json(item, what))
        case {"type": "struct", "fields": fields}:
            return pa.struct([(f["name"], from_json(f["type"], what)) for f in fields])
        case {"type": "udt", "sqlType": stored}:
            return from_json(stored, what)
    raise TypeError(f"{what} has a type that workflows do not take: {value}. Cast it first.")


def to_json(kind: Type) -> Any:
    if pa.types.is_decimal(kind):
        return f"decimal({kind.precision},{kind.scale})"
    if pa.types.is_map(kind):
        parts = {"keyType": to_json(kind.key_type), "valueType": to_json(kind.item_type)}
        return {"type": "map", "valueContainsNull": True, **parts}
    if is_list(kind):
        return {"type": "array", "elementType": to_json(kind.value_type), "containsNull": True}
    if pa.types.is_struct(kind):
        rest = {"nullable": True, "metadata": {}}
        fields = [{"name": field.name, "type": to_json(field.type), **rest} for field in kind]
        return {"type": "struct", "fields": fields}
    return _NAMES[kind][0]


def from_arrow(kind: Type, what: str) -> Type:
    """The type that Spark would hold such values in."""
    if kind in _NAMES:
        return kind
    if kind in _SPARK_EQUIVALENTS:
        return _SPARK_EQUIVALENTS[kind]
    if pa.types.is_dictionary(kind):
        return from_arrow(kind.value_type, what)
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz and "UTC")
    if pa.types.is_decimal(kind) and kind.precision <= 38:
        return pa.decimal128(kind.precision, kind.scale)
    if pa.types.is_map(kind):
        return pa.map_(from_arrow(kind.key_type, what), from_arrow(kind.item_type, what))
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return pa.list_(from_arrow(kind.value_type, what))
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, from_arrow(field.type, what)) for field in kind])
    raise TypeError(f"{what} has a type that workflows do not take: {kind}. Cast it first.")


def sql_name(kind: Type) -> str:
    if is_list(kind):
        return f"ARRAY<{sql_name(kind.value_type)}>"
    if pa.types.is_decimal(kind):
        return str(to_json(kind)).upper()
    return _NAMES[kind][1] if kind in _NAMES else "MAP" if pa.types.is_map(kind) else "STRUCT"


def is_list(kind: Type) -> bool:
    return type(kind) is pa.ListType


def element(kind: Type) -> Type:
    """Of a list, or the type itself."""
    return kind.value_type if is_list(kind) else kind


def shaped_like(model: Type, kind: Type) -> Type:
    return pa.list_(kind) if is_list(model) else kind


def is_number(kind: Type) -> bool:
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean
    return any(test(kind) for test in tests)


def is_key(kind: Type) -> bool:
    return kind in _NAMES and kind not in (pa.null(), pa.binary())


def key_type(kind: Type) -> Type:
    """A value has one id and one hash, however wide its column is."""
    return LONG if pa.types.is_integer(kind) else DOUBLE if pa.types.is_floating(kind) else kind


def integer_range(kind: Type) -> range:
    return range(-(2 ** (kind.bit_width - 1)), 2 ** (kind.bit_width - 1))


def common_type(kind: Type, value: Constant) -> Type | None:
    """The type that holds both a column's values and `value`, if there is one."""
    if not isinstance(value, int | float):
        if isinstance(value, datetime.datetime):
            fits = pa.types.is_timestamp(kind) and bool(kind.tz) == bool(value.tzinfo)
            return kind if fits else None
        return kind if kind == (pa.string() if isinstance(value, str) else pa.date32()) else None
    if not is_number(kind):
        return None
    if pa.types.is_boolean(kind):
        return kind if value in (0, 1) else None
    if pa.types.is_integer(kind) and value % 1 == 0:
        for integer in (kind, LONG):
            if int(value) in integer_range(integer):
                return integer
    return kind if pa.types.is_floating(kind) else DOUBLE


def scalar(value: Constant, kind: Type) -> pa.Scalar:
    """`kind` is one that `common_type` gave."""
    if isinstance(value, int | float):
        value = (bool if kind == pa.bool_() else int if key_type(kind) == LONG else float)(value)
    return pa.scalar(value, kind)


def accepted(given: Type, fitted: Type) -> Type | None:
    """The type to read a column as, if it can stand for the one that was fitted."""
    if given in (fitted, pa.null()):
        return fitted
    if is_list(given) and is_list(fitted):
        inner = accepted(given.value_type, fitted.value_type)
        return None if inner is None else pa.list_(inner)
    if pa.types.is_integer(given) and pa.types.is_integer(fitted):
        return given if given.bit_width > fitted.bit_width else fitted
    if pa.types.is_floating(fitted) and is_number(given) and given != pa.bool_():
        return fitted
    if pa.types.is_decimal(given) and pa.types.is_decimal(fitted):
        return fitted if given.scale <= fitted.scale else given
    return fitted if pa.types.is_timestamp(given) and pa.types.is_timestamp(fitted) else None
