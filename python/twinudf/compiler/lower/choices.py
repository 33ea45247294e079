"""Values that are one of a few known objects, such as an enum's members or a table's functions.

A row holds the object's number. Code that needs the object itself is lowered once for each.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from twinudf.compiler.lower import kinds, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant, operation
from twinudf.compiler.refusal import NotCompiledError

_MOST_CASES = 512


def chosen(flow: Flow, value: Value) -> Value:
    """A known object, as a variable holds it."""
    return numbered(flow, kinds.storable(value.kind), number(flow, value))


def numbered(flow: Flow, kind: kinds.Kind, which: Value) -> Value:
    return flow.compute(kind, "compose", which)


def number(flow: Flow, value: Value) -> Value:
    """Two are equal if their objects are one and the same."""
    if isinstance(value.kind, kinds.Static):
        return constant(flow.unit.number_of(value.known))
    return flow.compute(kinds.INT, "field", value, attribute=0)


def options(kind: kinds.Kind) -> list[object]:
    """The known objects that a value of this kind may be."""
    if isinstance(kind, kinds.Choice):
        return [option.value for option in kind.notes]
    return [kind.value] if isinstance(kind, kinds.Static) else []


def any_is_choice(*operands: Value) -> bool:
    return any(isinstance(kind, kinds.Choice) for value in operands for kind in value.kind.members)


def each(flow: Flow, operands: Sequence[Value], then: Callable[..., Value | None]) -> Value:
    """As `flow.each`, and also once for each object that an operand may be."""
    return flow.each(operands, lambda *members: _split(flow, members, then, 1))


def _split(
    flow: Flow, operands: Sequence[Value], then: Callable[..., Value | None], cases: int
) -> Value:
    at = next((i for i, v in enumerate(operands) if isinstance(v.kind, kinds.Choice)), None)
    if at is None:
        return then(*operands) or values.NONE
    listed = sorted(options(operands[at].kind), key=flow.unit.number_of)
    if cases * len(listed) > _MOST_CASES:
        raise NotCompiledError(
            f"a choice among over {_MOST_CASES} captured objects",
            "Outside the function, make a dict of the plain values that it reads from them.",
        )
    which = number(flow, operands[at])

    def among(some: list[object]) -> Value:
        if len(some) == 1:
            others = [constant(some[0]) if i == at else v for i, v in enumerate(operands)]
            return _split(flow, others, then, cases * len(listed))
        half = len(some) // 2
        is_low = operation(kinds.BOOL, "<", which, constant(flow.unit.number_of(some[half])))
        return flow.choose(is_low, lambda: among(some[:half]), lambda: among(some[half:]))

    return among(listed)
