"""Lists, tuples, ranges and texts."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from typing import Any

from twinudf.compiler.library.hints import Text


# fmt: off
def bounds(numbers: range) -> tuple[int, int, int]: """Its start, stop and step."""
def items_of(items: list[Any]) -> Any: """The iterator of a list."""
def row_cache() -> list[Any]: """The same list throughout a row. One function may use it."""
def count(items: Any) -> int: ...
def push(items: list[Any], item: Any) -> None: ...
def mark_mutated(items: list[Any]) -> None: """Refuses a captured list."""
def as_named_tuple(kind: type, items: tuple[Any, ...], fields: Any = None) -> Any:
    """The same items, as an object of that class."""
def map_tuple(function: Any, items: Any) -> tuple[Any, ...]: """Of a tuple, with no loop."""
def unrolled(items: Any) -> Any: """A loop over this has a body for each item."""
def as_bytes(text: Text) -> bytes: ...
def like(model: Text, text: Text, ascii_only: bool) -> Text: """`text` as the type of `model`."""
def concatenated(parts: tuple[str, ...]) -> str: ...
def parsed_int(low: int, is_wide: bool, text: Text, base: int, remainder: Any) -> int:
    """`low`, unless `is_wide` hands the row over. `remainder` takes these four and a modulus."""
# fmt: on
