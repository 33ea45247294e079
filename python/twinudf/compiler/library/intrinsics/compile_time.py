"""What the library may ask of the compiler while it is being compiled."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from typing import Any


# fmt: off
def refuse(construct: str, suggestion: str) -> Any: """If this is compiled, the UDF is not."""
def is_known(value: Any) -> bool: """Whether it is a constant."""
def prefer_a_constant() -> None: """Has a helper inlined or a loop unrolled, if one can be."""
def type_name(value: Any) -> str: ...
def may_hold(items: list[Any], classes: tuple[type, ...]) -> bool: """Of these very classes."""
def is_recursive(value: Any) -> bool: """Whether its kind does, so that it may nest to any depth."""
# fmt: on
