"""What the library is built on: the IR's primitives, `HandOver`, and lowering's intrinsics."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from typing import Any

from twinudf.compiler.ir.primitives import *  # noqa: F403
from twinudf.compiler.library.registry import Boxed, Text


class HandOver(BaseException):
    """Leaves the row to Python, with a constant that says why. No handler catches it."""


# These depend on their arguments' types, so lower/intrinsics.py implements them.
# fmt: off
def parsed_int(low: int, is_wide: bool, text: Text, base: int, remainder: Any) -> int:
    """`low`, unless `is_wide` hands the row over. `remainder` takes these four and a modulus."""
def bounds(numbers: range) -> tuple[int, int, int]: """Its start, stop and step."""
def items_of(items: list[Any]) -> Any: """The iterator of a list."""
def row_cache() -> list[Any]: """The same list throughout a row. One function may use it."""
def as_bytes(text: Text) -> bytes: ...
def like(model: Text, text: Text, ascii_only: bool) -> Text: """`text` as the type of `model`."""
def count(items: Any) -> int: ...
def push(items: list[Any], item: Any) -> None: ...
def will_change(items: list[Any]) -> None: """Refuses a captured list."""
def recast(value: Any, kind: str) -> Any: """As another kind with the same representation."""
def refuse(construct: str, suggestion: str) -> Any: """If this is compiled, the UDF is not."""
def is_known(value: Any) -> bool: """Whether it is a constant."""
def prefer_a_constant() -> None: """Has a helper inlined or a loop unrolled, if one can be."""
def type_name(value: Any) -> str: ...
def entry(table: Any, index: int) -> Any: ...
def value_entry(table: Any, index: int) -> Any: ...
def hash_index(table: Any) -> bytes: ...
def record(kind: type, *parts: Any, note: Any = None) -> Any: """The compiler keeps the note."""
def part(record: Any, index: int) -> Any: ...
def set_part(record: Any, index: int, value: Any) -> None: """With one of the same kind."""
def notes(record: Any) -> Any: """Of all the objects that it may be."""
def viewed(record: Any, kind: type) -> Any: """The same parts, as an object of another class."""
def named(kind: type, items: tuple[Any, ...], fields: Any = None) -> Any: """As a named tuple."""
def mapped(function: Any, items: Any) -> tuple[Any, ...]: """Of a tuple, with no loop."""
def unrolled(items: Any) -> Any: """A loop over this has a body for each item."""
def concatenated(parts: tuple[str, ...]) -> str: ...
def erased(value: Any) -> Boxed: ...
def opened(boxed: Boxed) -> Any: """To be read only. The items of its containers are Boxed."""
def as_items(items: Any) -> Any: """An opened list or tuple, as a list."""
def as_json(boxed: Boxed) -> Any: ...
def may_hold(items: list[Any], classes: tuple[type, ...]) -> bool: """Of these very classes."""
def holds_itself(value: Any) -> bool: """Whether its kind does, so that it may nest to any depth."""

# These tell the program something, so no function that programs share may call them.
def mixes_types(*held: list[Any]) -> None: """The data decides a type, or that of these items."""
def needs_order(items: Any) -> bool: """For a loop over this set: whether its order may show."""
def orders_sets() -> bool: """Whether the program shows the order of any set."""
def in_workers_order(table: Any) -> Any: """A captured set, as a captured list."""
def hash_key() -> tuple[int, int]: """With which Spark's Python workers hash texts."""
def counted_over(items: Any) -> Any: """For a loop in which their order shows."""
def local_zone() -> Any: """That of Spark's Python workers."""
# fmt: on
