"""Values whose type the compiler does not follow, such as those of JSON."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from typing import Any

from twinudf.compiler.library.hints import Boxed


# fmt: off
def box(value: Any) -> Boxed: ...
def unbox(boxed: Boxed) -> Any: """To be read only. The items of its containers are Boxed."""
def as_items(items: Any) -> Any: """An unboxed list or tuple, as a list."""
def as_json(boxed: Boxed) -> Any: ...
# fmt: on
