"""The column types that a parameter with no known type may have, given how the code uses it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from twinudf.commands.check.captured_names import CapturedNames
from twinudf.commands.check.constants import is_collection

TYPES: dict[str, type] = {
    "string": str,
    "bigint": int,
    "double": float,
    "decimal(18,2)": Decimal,
    "array<string>": list,
    "array<bigint>": list,
    "array<double>": list,
    "timestamp": datetime,
    "date": date,
    "map<string,string>": dict,
    "map<string,double>": dict,
    "binary": bytes,
    "boolean": bool,
}
"""One or more for each class of value that a UDF can be given, the commonest first."""
_ASKS_FOR_A_TYPE = ("isinstance", "type", "hasattr")


class Usage:
    """Of one parameter, up to the line that gives it another value."""

    def __init__(self, names: CapturedNames, parameter: str) -> None:
        self._names = names
        named = [n for n in names.nodes if isinstance(n, ast.Name) and n.id == parameter]
        stores = (n.lineno for n in named if not isinstance(n.ctx, ast.Load))
        last = min(stores, default=float("inf"))
        is_generic = any(getattr(n, "id", "") in _ASKS_FOR_A_TYPE for n in names.nodes)
        self._uses: set[ast.AST] = set() if is_generic else {n for n in named if n.lineno <= last}

    def candidates(self) -> list[str]:
        attributes = [
            node.attr
            for node in self._names.nodes
            if isinstance(node, ast.Attribute) and node.value in self._uses
        ]
        if any(_is_text(value) for value in self._compared_with()):
            return ["string"]
        return [name for name, kind in TYPES.items() if all(hasattr(kind, a) for a in attributes)]

    def may_be_a_struct(self) -> bool:
        return any(
            isinstance(node, ast.Subscript)
            and node.value in self._uses
            and isinstance(self._names.value_of(node.slice), str)
            for node in self._names.nodes
        )

    def _compared_with(self) -> Iterator[Any]:
        """The values and the tables that it is looked for in."""
        for node in self._names.nodes:
            match node:
                case (
                    ast.Compare(used, [_], [other])
                    | ast.Subscript(other, used)
                    | ast.Call(ast.Attribute(other, "get"), [used, *_])
                ) if used in self._uses:
                    is_indexed = isinstance(node, ast.Subscript)
                    value = self._names.value_of(other)
                    yield from [value] if not is_indexed or isinstance(value, dict) else []


def _is_text(value: Any) -> bool:
    """An empty string is left out, since code tests for it beside None whatever the type is."""
    items = [
        item for item in (value if is_collection(value) else [value]) if item not in (None, "")
    ]
    return bool(items) and all(isinstance(item, str) for item in items)
