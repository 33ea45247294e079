"""A literal of constants, such as `{"a": 1}`, is as good as a captured collection where nothing
can change it. It may then hold patterns and functions, and no row builds it."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from twinudf.compiler.lower import values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant


def lower_looped(flow: Flow, node: ast.expr) -> Value:
    """What a loop runs over."""
    return as_table(flow, node) or flow.lower(node)


def as_table(flow: Flow, node: ast.expr) -> Value | None:
    """Of a list that is only looped over."""
    if not isinstance(node, ast.List) or not node.elts:
        return None
    if any(isinstance(part, ast.Starred) for part in node.elts):
        return None
    found: list[Value] = []
    emitted = flow.block(lambda: found.extend(flow.lower(part) for part in node.elts))
    if emitted or not all(value.is_known and not values.is_inlined(value) for value in found):
        return None
    known = [value.known for value in found]
    return constant(flow.unit.once((node, values.identity(known)), lambda: known))


def as_hashed(
    flow: Flow, node: ast.expr, keys: Sequence[Value], held: Sequence[Value] | None
) -> Value | None:
    """Of a dict or a set. If something changes it, the whole program is lowered again without."""
    is_constant = keys and all(value.is_known for value in (*keys, *(held or ())))
    if not is_constant or flow.unit.builds_literals:
        return None
    known = [key.known for key in keys]
    try:
        made = (
            set(known) if held is None else dict(zip(known, (v.known for v in held), strict=True))
        )
    except TypeError:
        return None
    flow.unit.has_shared_literals = True
    contents = [value.known for value in (*keys, *(held or ()))]
    return constant(flow.unit.once((node, values.identity(contents)), lambda: made))
