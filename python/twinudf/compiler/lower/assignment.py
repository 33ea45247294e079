"""Gives a value to a name, an item, or the targets that it is unpacked into."""

from __future__ import annotations

import ast

from twinudf.compiler.lower import containers, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value
from twinudf.compiler.refusal import KEEP_NO_STATE, NotCompiledError


def subscripted(flow: Flow, node: ast.Subscript) -> tuple[Value, Value]:
    if isinstance(node.slice, ast.Slice):
        raise NotCompiledError(
            "a change to a slice", "Build a new list, as in xs = xs[:a] + new + xs[b:]."
        )
    holder = flow.simple(flow.lower(node.value))
    return holder, flow.simple(flow.lower(node.slice))


def assign(flow: Flow, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        bind(flow, target.id, value)
    elif isinstance(target, ast.Subscript):
        containers.set_item(flow, *subscripted(flow, target), value)
    elif isinstance(target, ast.Tuple | ast.List):
        star = next((i for i, t in enumerate(target.elts) if isinstance(t, ast.Starred)), None)

        def spread(whole: Value) -> None:
            parts = containers.unpack(flow, whole, len(target.elts), star)
            for part, item in zip(target.elts, parts, strict=True):
                assign(flow, part.value if isinstance(part, ast.Starred) else part, item)

        flow.each([value], spread)
    else:
        raise NotCompiledError(
            f"an assignment to `{ast.unparse(target)}`",
            "Keep the value in a local variable or a dict of the function's own.",
        )


def bind(flow: Flow, name: str, value: Value) -> None:
    refuse_an_iterator(flow, value)
    if value.is_known and isinstance(value.known, values.TypeOf):
        raise NotCompiledError("a type that is kept for later", "Use isinstance.")
    owner = flow.context.scope.owner_of(name)
    if not owner:
        raise NotCompiledError(f"a change to `{name}`, from outside the function", KEEP_NO_STATE)
    flow.bind(owner, name, value)


def refuse_an_iterator(flow: Flow, value: Value) -> None:
    if values.is_iterator(value) and not flow.in_library:
        raise NotCompiledError(
            "an iterator that is kept for later",
            "Wrap it in list(...), and index the list where you called next.",
        )
