"""One of Spark's expressions, as io.twinudf.sparkfunctions.Description sends it."""

from __future__ import annotations

import json
from base64 import b64decode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from twinudf.compiler.columns import ColumnType
from twinudf.compiler.refusal import NotCompiledError


class UnsupportedArguments(NotCompiledError):
    """Its construct, such as "a pattern with \\G", is what leaves the expression to Spark."""

    @property
    def cause(self) -> str:
        return f"twinudf does not replace it for {self.construct}."

    def __init__(self, construct: str, suggestion: str = "") -> None:
        super().__init__(construct)
        self.suggestion = suggestion


@dataclass(frozen=True, eq=False)
class Expression:
    """A leaf is a "Literal", a "BoundReference" to a column, or a "NamedLambdaVariable"."""

    _node: Mapping[str, Any]
    _facts: Mapping[str, Any]

    @staticmethod
    def of(facts: Mapping[str, Any]) -> Expression:
        return Expression(facts["expression"], facts)

    @property
    def name(self) -> str:
        """Of its class, or "Class.method" for a call of a method."""
        return str(self._node["class"])

    @property
    def json_type(self) -> Any:
        return json.loads(self._node["type"])

    @property
    def type(self) -> ColumnType:
        return ColumnType.of(self.json_type)

    @property
    def fields(self) -> Mapping[str, Any]:
        """Such as `failOnError`, by their names in Spark's source. An empty Option is missing.
        For a call of an object's method, they include the object's."""
        target = self.children[0] if self.children else None
        of_the_object = target.fields if target and target.json_type == "object" else {}
        return {**self._node.get("fields", {}), **of_the_object}

    @property
    def children(self) -> list[Expression]:
        return [Expression(child, self._facts) for child in self._node.get("children", ())]

    @property
    def arguments(self) -> list[Expression]:
        """What its row function is given. For "Outer(Inner)", those of Inner come first."""
        found = [child for child in self.children if child.json_type != "object"]
        is_pair = self._node is self._facts["expression"] and self._facts["key"].endswith(")")
        return [*found[0].arguments, *found[1:]] if is_pair else found

    @property
    def number(self) -> int:
        """Of a column, or of a lambda's variable."""
        return int(self._node["number"])

    @property
    def is_constant(self) -> bool:
        return "value" in self._node

    @property
    def value(self) -> Any:
        """Of a constant, as a row function gets it."""
        value = self._node["value"]
        if value is None:
            return None
        readers: dict[str, Any] = {"binary": b64decode, "decimal": Decimal}
        readers |= dict.fromkeys(("float", "double"), float.fromhex)
        return readers[self.type.name](value) if self.type.name in readers else value

    def constant(self, what: str) -> Any:
        """`what` names this argument, as in "a pattern"."""
        if not self.is_constant or self.value is None:
            raise UnsupportedArguments(f"{what} that is not a constant")
        return self.value

    @property
    def zone(self) -> Mapping[str, Any]:
        """Its constant `timezone` or the session's, as Zones.java describes it."""
        name = self.fields.get("timezone", self.fields["timeZoneId"])
        zone: Mapping[str, Any] = self._facts["zones"][name]
        return zone

    @property
    def spark(self) -> tuple[int, ...]:
        """Such as (4, 2)."""
        return tuple(self._facts["spark"])

    @property
    def java(self) -> int:
        return int(self._facts["java"])

    def setting(self, key: str, default: str = "") -> str:
        """In lower case. Description.java says which settings are sent."""
        return str(self._facts["settings"].get(key, default)).strip().lower()

    def walk(self) -> Iterator[Expression]:
        yield self
        for child in self.children:
            yield from child.walk()
