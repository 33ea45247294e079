"""What `*` and `**` need, of a collection that a row has built."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.registry import inline

_UNFIT = "`**` gave a call other names than it takes"


@inline
def as_a_dict(table: Any) -> Any:
    if not isinstance(table, dict):
        raise TypeError
    return table


@inline
def required(table: Any, name: str) -> Any:
    if name not in table:
        raise p.HandOver(_UNFIT)
    return table[name]


@inline
def check_keys(table: Any, names: Any) -> None:
    """With no names, any string will do."""
    for key in table:
        if not isinstance(key, str) or (names is not None and key not in names):
            raise p.HandOver(_UNFIT)


@inline
def transposed(rows: list[Any]) -> Iterator[Any]:
    """`zip(*rows)`"""
    return _columns([list(row) for row in rows])


def _columns(rows: list[list[Any]]) -> Iterator[Any]:
    for at in range(min([len(row) for row in rows], default=0)):
        yield tuple([row[at] for row in rows])
