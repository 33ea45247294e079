"""Type hints, read without evaluating them, since a hint may be any expression."""

from __future__ import annotations

import ast
from collections.abc import Callable
from datetime import date, datetime, timedelta
from decimal import Decimal
from types import FunctionType, GenericAlias
from typing import Any

from twinudf.commands.check.values import path_of
from twinudf.compiler import declared_types

_CLASSES = (bool, int, float, str, bytes, date, datetime, timedelta, Decimal, list, dict, tuple)
_BY_NAME = {"Decimal": Decimal, "List": list, "Sequence": list, "Dict": dict, "Mapping": dict}
_NOT_COMPILED = {timedelta: "interval"}


def hint_of(node: ast.expr | None, look_up: Callable[[ast.expr], Any]) -> Any:
    """A class, perhaps with parameters, or None. That it is optional is left out."""
    match node:
        case ast.Constant(str(text)):
            try:
                return hint_of(ast.parse(text, mode="eval").body, look_up)
            except (SyntaxError, ValueError):
                return None
        case ast.BinOp(one, ast.BitOr(), ast.Constant(None)) | ast.BinOp(
            ast.Constant(None), ast.BitOr(), one
        ):
            return hint_of(one, look_up)
        case ast.Name() | ast.Attribute():
            value = look_up(node)
            return value if value in _CLASSES else _BY_NAME.get(path_of(value).rpartition(".")[2])
        case ast.Subscript(generic, inner):
            parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            given = [hint_of(p, look_up) for p in parts if ast.unparse(p) != "None"]
            if path_of(look_up(generic)).endswith(("Optional", "Union")):
                return given[0] if len(given) == 1 else None
            origin = hint_of(generic, look_up)
            return GenericAlias(origin, tuple(given)) if origin and all(given) else None
    return None


def hinted_types(function: FunctionType) -> dict[str, Any]:
    """As Spark's JSON values, by parameter."""
    hints = function.__annotations__.items()
    others = {name: _NOT_COMPILED[hint] for name, hint in hints if hint in _NOT_COMPILED}
    return declared_types.hints_of(function) | others
