"""Spark's types, from the JSON that describes them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from twinudf.compiler.refusal import NotCompiledError
from twinudf.spark_types import SQL_NAMES

_VECTORS = ("org.apache.spark.ml.linalg.VectorUDT",)
_DECIMAL = re.compile(r"(?:decimal|dec|numeric)(?:\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\))?")
_AS_TEXT = "Cast to or from a string outside the UDF, and work on the text inside it."
_IN_ITS_PLACE = {
    "interval": "Cast to or from bigint outside the UDF, and work on the number inside it.",
    "variant": "Use to_json or parse_json outside the UDF, and json inside it.",
}


@dataclass(frozen=True)
class ColumnType:
    name: str
    children: tuple[ColumnType, ...] = ()
    fields: tuple[str, ...] = ()
    nullable: bool = True
    precision: int = 0
    scale: int = 0

    @property
    def is_wide(self) -> bool:
        """Whether it is a decimal that takes 128 bits."""
        return self.precision > 18

    @staticmethod
    def of(described: Any, nullable: bool = True) -> ColumnType:
        name = described if isinstance(described, str) else described["type"]
        if name == "array":
            element = ColumnType.of(described["elementType"], described["containsNull"])
            return ColumnType(name, (element,), (), nullable)
        if name == "map":  # as the GPU holds it: an array of pairs
            key = ColumnType.of(described["keyType"], False)
            value = ColumnType.of(described["valueType"], described["valueContainsNull"])
            if key.children:
                raise NotCompiledError("a map whose keys are nested", "Use an array of structs.")
            pair = ColumnType("struct", (key, value), ("key", "value"), False)
            return ColumnType(name, (pair,), (), nullable)
        if name == "struct":
            fields = described["fields"]
            children = tuple(ColumnType.of(f["type"], f["nullable"]) for f in fields)
            return ColumnType(name, children, tuple(f["name"] for f in fields), nullable)
        if name == "udt" and described.get("class") in _VECTORS:
            return ColumnType("vector", nullable=nullable)
        if digits := _DECIMAL.fullmatch(name):
            return ColumnType(
                "decimal", (), (), nullable, int(digits[1] or 10), int(digits[2] or 0)
            )
        if name not in SQL_NAMES:
            suggestion = _IN_ITS_PLACE.get(name.partition("(")[0].partition(" ")[0], _AS_TEXT)
            raise NotCompiledError(f"the type {name}", suggestion)
        return ColumnType(name, nullable=nullable)

    def nodes(self) -> Iterator[ColumnType]:
        """Itself and all below it, each before its children."""
        yield self
        for child in self.children:
            yield from child.nodes()
