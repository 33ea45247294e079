"""These tell the program something, so no function that programs share may call them."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from typing import Any


# fmt: off
def mixes_types(*held: list[Any]) -> None: """The data decides a type, or that of these items."""
def needs_order(items: Any) -> bool: """For a loop over this set: whether its order may show."""
def orders_sets() -> bool: """Whether the program shows the order of any set."""
def in_workers_order(table: Any) -> Any: """A captured set, as a captured list."""
def hash_key() -> tuple[int, int]: """With which Spark's Python workers hash texts."""
def in_visible_order(items: Any) -> Any: """For a loop in which their order shows."""
def local_zone() -> Any: """That of Spark's Python workers."""
# fmt: on
