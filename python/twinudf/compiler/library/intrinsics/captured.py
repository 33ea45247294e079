"""Captured collections, as lower/tables.py packs them."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from typing import Any


# fmt: off
def entry(table: Any, index: int) -> Any: ...
def value_entry(table: Any, index: int) -> Any: ...
def hash_index(table: Any) -> bytes: ...
# fmt: on
