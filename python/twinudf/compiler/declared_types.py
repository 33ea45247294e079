"""Spark's types as JSON values, from a hint or from DDL, with no JVM to ask."""

from __future__ import annotations

import inspect
import re
import typing
from datetime import date, datetime
from decimal import Decimal
from types import UnionType
from typing import Any

from twinudf.spark_types import BY_SQL_NAME

_HINTED: dict[object, str] = {
    bool: "boolean",
    int: "long",
    float: "double",
    Decimal: "decimal(38,18)",
    str: "string",
    bytes: "binary",
    date: "date",
    datetime: "timestamp",
}
_MAY_BE_TEXT = re.compile(r"(typing\.)?(str|Any|Literal\[('[^']*'(, )?)+\])")
_TOKEN = re.compile(r"`[^`]*`|\w+(?:\([^)]*\))?|\S")


def array_of(element: Any) -> Any:
    return {"type": "array", "elementType": element, "containsNull": True}


def map_of(key: Any, value: Any) -> Any:
    return {"type": "map", "keyType": key, "valueType": value, "valueContainsNull": True}


def struct_of(fields: typing.Iterable[tuple[str, Any]]) -> Any:
    described = [{"name": n, "type": t, "nullable": True, "metadata": {}} for n, t in fields]
    return {"type": "struct", "fields": described}


def hints_of(function: Any) -> dict[str, Any]:
    """Those that name a type of Spark's, the result's under "return"."""
    found = {}
    for name, hint in getattr(function, "__annotations__", {}).items():
        holder = type("Hint", (), {"__annotations__": {name: hint}})
        try:
            found[name] = _of_hint(
                typing.get_type_hints(holder, localns=function.__globals__)[name]
            )
        except Exception:  # a hint may be any expression
            continue
    return found


def check_return_hint(function: Any) -> None:
    """For a UDF with no returnType, whose column PySpark makes a string whatever the hint says."""
    hint = getattr(function, "__annotations__", {}).get("return", str)
    hinted = hints_of(function).get("return")
    written = hint if isinstance(hint, str) else inspect.formatannotation(hint)
    if hinted == "string" or _MAY_BE_TEXT.fullmatch(written):
        return
    name, meant = getattr(function, "__name__", "the UDF"), to_ddl(hinted) if hinted else "<type>"
    raise TypeError(
        f"{name} is hinted to return {written} and has no returnType, so PySpark would give a "
        f'string column. Write @udf("{meant}") for the hinted type, or @udf("string") to keep that.'
    )


def to_ddl(kind: Any) -> str:
    if isinstance(kind, str):
        return "bigint" if kind == "long" else kind
    inner = [f"{field['name']}:{to_ddl(field['type'])}" for field in kind.get("fields", ())]
    inner += [
        to_ddl(kind[part]) for part in ("elementType", "keyType", "valueType") if part in kind
    ]
    return f"{kind['type']}<{','.join(inner)}>"


def required_of(function: Any) -> list[str]:
    """The parameters that need a column."""
    parameters = inspect.signature(function).parameters.values()
    return [p.name for p in parameters if p.default is p.empty and p.kind is not p.VAR_KEYWORD]


def of_type(kind: Any) -> Any:
    """A DataType, or DDL."""
    return of_ddl(kind) if isinstance(kind, str) else kind.jsonValue()


def _of_hint(hint: Any) -> Any:
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, UnionType) and len(inner) == 2 and type(None) in inner:
        return _of_hint(inner[inner[0] is type(None)])
    if origin is list and inner:
        return array_of(_of_hint(inner[0]))
    if origin is dict and inner:
        return map_of(*map(_of_hint, inner))
    if origin is tuple and inner:
        return struct_of((f"_{at}", _of_hint(item)) for at, item in enumerate(inner, 1))
    if hint not in _HINTED:
        raise TypeError(hint)
    return _HINTED[hint]


def of_ddl(text: str) -> Any:
    """Such as "array<int>" or "name string, age int". Raises ValueError."""
    tokens = ["", *reversed(_TOKEN.findall(text))]

    def take(wanted: str) -> bool:
        return tokens[-1].lower() == wanted and bool(tokens.pop())

    def fields() -> Any:
        found: list[Any] = []
        while not found or take(","):
            name = tokens.pop().strip("`")
            take(":")
            found.append((name, one()))
        return struct_of(found)

    def one() -> Any:
        name = tokens.pop().lower()
        if not take("<"):
            return BY_SQL_NAME.get(name, name)
        made = fields() if name == "struct" else array_of(one())
        if name == "map" and take(","):
            made = map_of(made["elementType"], one())
        if not take(">"):
            raise IndexError
        return made

    try:
        parsed = one() if len(tokens) < 3 or tokens[-2] == "<" else fields()
    except IndexError:
        tokens.clear()
    if tokens != [""]:
        raise ValueError(f"{text!r} is not a type of Spark's.")
    return parsed
