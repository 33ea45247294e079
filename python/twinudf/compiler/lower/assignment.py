"""Gives a value to a name, an item, or the targets that it is unpacked into."""

from __future__ import annotations

import ast
from functools import partial

from twinudf.compiler.library.arrays import mutation
from twinudf.compiler.library.language import slices
from twinudf.compiler.lower import arrays, choices, containers, objects, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.kinds import Static
from twinudf.compiler.lower.values import Value
from twinudf.compiler.refusal import KEEP_NO_STATE, NotCompiledError


def subscripted(flow: Flow, node: ast.Subscript) -> tuple[Value, Value]:
    if isinstance(node.slice, ast.Slice):
        raise NotCompiledError(
            "this change to a slice", "Assign to it with a plain `=`, and with no step."
        )
    holder = flow.simple(flow.lower(node.value))
    return holder, flow.simple(flow.lower(node.slice))


def is_a_plain_slice(target: ast.expr) -> bool:
    index = target.slice if isinstance(target, ast.Subscript) else None
    return isinstance(index, ast.Slice) and not index.step


def set_attribute(flow: Flow, holder: Value, name: str, value: Value) -> None:
    value = flow.simple(value)
    choices.each(flow, [holder], lambda one: objects.set_attribute(flow, one, name, value))


def set_item(flow: Flow, target: ast.Subscript, holder: Value, index: Value, value: Value) -> None:
    if arrays.may_change(flow, target.value, holder):
        flow.each([index, value], partial(flow.call, mutation.set_item, holder))
    else:
        containers.set_item(flow, holder, index, value)


def assign(flow: Flow, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        bind(flow, target.id, value)
    elif isinstance(target, ast.Attribute):
        value = flow.simple(value)
        set_attribute(flow, flow.lower(target.value), target.attr, value)
    elif isinstance(target, ast.Subscript) and is_a_plain_slice(target):
        index = target.slice
        assert isinstance(index, ast.Slice)
        parts = (target.value, index.lower, index.upper)
        given = [flow.simple(flow.lower(part)) if part else values.NONE for part in parts]
        flow.call(slices.assign_slice, *given, value)
    elif isinstance(target, ast.Subscript):
        set_item(flow, target, *subscripted(flow, target), value)
    elif isinstance(target, ast.Tuple | ast.List):
        star = next((i for i, t in enumerate(target.elts) if isinstance(t, ast.Starred)), None)

        def spread(whole: Value) -> None:
            if isinstance(whole.kind, Static) and issubclass(
                objects.class_of(whole.kind) or object, tuple
            ):
                whole = objects.plain(flow, whole)
            parts = containers.unpack(flow, whole, len(target.elts), star)
            for part, item in zip(target.elts, parts, strict=True):
                assign(flow, part.value if isinstance(part, ast.Starred) else part, item)

        choices.each(flow, [value], spread)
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
