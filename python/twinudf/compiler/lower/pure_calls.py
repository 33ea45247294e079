"""Works out the calls of pure functions whose arguments are all constants."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from twinudf.compiler.capture import purity
from twinudf.compiler.lower import kinds
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.functions import Arguments
from twinudf.compiler.lower.values import Value, constant

_LARGEST = 10_000
"""Of an integer or a length among the arguments, so that no call takes long."""


def call(flow: Flow, target: Any, arguments: Sequence[Value], keywords: Arguments) -> Value | None:
    """None leaves it to the rows, as it does a call that raises or that makes a list."""
    given = (*arguments, *keywords.values())
    if not purity.is_pure(target) or not all(v.is_known and _is_small(v.known) for v in given):
        return None
    listed, named = [v.known for v in arguments], {name: v.known for name, v in keywords.items()}

    def result() -> Value | None:
        try:
            found = target(*listed, **named)
        except Exception:  # the rows that get here raise it
            return None
        return constant(found) if _is_a_constant(found) else None

    found: Value | None = flow.unit.once((target, repr(listed), repr(named)), result)
    return found


def _is_small(value: Any) -> bool:
    if type(value) in (list, tuple):
        return len(value) <= _LARGEST and all(map(_is_small, value))
    return type(value) in kinds.SCALARS and (type(value) is not int or abs(value) <= _LARGEST)


def _is_a_constant(value: Any) -> bool:
    if type(value) is tuple:
        return all(map(_is_a_constant, value))
    return type(value) in kinds.SCALARS and (type(value) is not int or abs(value) < 2**63)
