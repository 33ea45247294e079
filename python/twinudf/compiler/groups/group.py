"""What is known of a function's group when it is compiled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from twinudf.compiler.library.groups import storage
from twinudf.compiler.lower import kinds
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.intrinsics import handles
from twinudf.compiler.lower.values import Value, constant


@dataclass(frozen=True)
class Group:
    workers: storage.Workers
    truncates: bool = False
    """Whether Arrow cuts the fraction off a result that is declared an integer, or else fails."""
    is_a_frame: bool = False
    """Whether it is a part of a window's partition, which decides its dtypes and labels."""
    names: Sequence[str] | None = None
    """Those of the columns, if the function takes a DataFrame."""
    keys: Sequence[int] | None = None
    """The places of the grouping columns, if it takes their values too."""
    assigns_by_name: bool = True
    is_arrow: bool = False
    """Whether the function takes PyArrow's arrays, in which an integer may be NULL."""


def group_of(flow: Flow) -> Group:
    found: Group = flow.unit.cache[Group]
    return found


def class_of(kind: kinds.Kind) -> type | None:
    """Of one of pandas' objects, and None for any other kind."""
    return (
        kind.python
        if isinstance(kind, kinds.Record) and issubclass(kind.python, storage.Held)
        else None
    )


def any_is_pandas(*operands: Value) -> bool:
    return any(class_of(kind) for value in operands for kind in value.kind.members)


@handles(storage.workers)
def _(flow: Flow) -> Value:
    return constant(group_of(flow).workers)
