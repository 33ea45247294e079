"""Attributes and enums. A cell is a list that holds an attribute's value, or nothing yet."""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline


@inline
def is_filled(cell: list[Any]) -> bool:
    return p.count(cell) > 0


@inline
def content(cell: list[Any]) -> Any:
    return cell[0]


@inline
def fill(cell: list[Any], value: Any) -> None:
    if p.count(cell) > 0:
        cell[0] = value
    else:
        p.push(cell, value)


@inline
def attribute_or(holder: Any, name: str, default: Any) -> Any:
    try:
        return getattr(holder, name)
    except AttributeError:
        return default


@inline
def has_attribute(holder: Any, name: str) -> bool:
    try:
        getattr(holder, name)
    except AttributeError:
        return False
    return True


@inline
def member_of(kind: type, by_value: Any, missing: Any, value: Any) -> Any:
    """`missing` is the enum's own `_missing_`, or None."""
    if isinstance(value, kind):
        return value
    found = by_value.get(value)
    if found is not None:
        return found
    if missing is not None:
        other = missing(value)
        if isinstance(other, kind):
            return other
        if other is not None:
            raise TypeError
    raise ValueError
