"""The objects of the library's own classes. Each is a record of numbered parts."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from typing import Any


# fmt: off
def record(kind: type, *parts: Any, note: Any = None) -> Any: """The compiler keeps the note."""
def part(record: Any, index: int) -> Any: ...
def set_part(record: Any, index: int, value: Any) -> None: """With one of the same kind."""
def notes(record: Any) -> Any: """Of all the objects that it may be."""
def as_class(record: Any, kind: type) -> Any: """The same parts, as an object of another class."""
def recast(value: Any, kind: str) -> Any: """As another kind with the same representation."""
# fmt: on
