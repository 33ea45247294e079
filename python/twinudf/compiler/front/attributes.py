"""What `holder.name` is: a field, or a method."""

from __future__ import annotations

import inspect
from typing import Any

from twinudf.compiler.front import (
    calls,
    captured,
    containers,
    kinds,
    mistakes,
    values,
)
from twinudf.compiler.front.flow import Flow
from twinudf.compiler.front.kinds import Kind
from twinudf.compiler.front.values import Value, constant
from twinudf.compiler.library import primitives
from twinudf.compiler.library.registry import IMPLEMENTATIONS
from twinudf.compiler.refusal import NotCompiledError


def attribute(flow: Flow, holder: Value, name: str) -> Value:
    kind = holder.kind
    if name == "__name__" and holder.is_known and isinstance(holder.known, values.TypeOf):
        return calls.call(flow, primitives.type_name, holder.known.value)
    if isinstance(kind, kinds.Static):
        return captured.attribute(flow, kind.value, name)
    if isinstance(kind, kinds.Tuple) and name in (kind.fields or ()) and not _row_has(name):
        return containers.item(flow, holder, constant((kind.fields or ()).index(name)))
    if kind in (kinds.VECTOR, kinds.NDARRAY) and name == "size":
        return calls.call(flow, len, holder)
    if holder.is_constant and hasattr(holder.known, name):
        return constant(getattr(holder.known, name))
    _check_attribute(flow, kind, name)
    field: Any = getattr(kinds.python_type(kind), name, None)
    if field in IMPLEMENTATIONS and inspect.isdatadescriptor(field):
        return calls.call(flow, field, holder)
    if not callable(field):
        raise NotCompiledError(f"{kind.name}.{name}")
    callee, *first = method(flow, flow.copy(holder), name)
    return constant(values.Method(callee, tuple(first)))


def _row_has(name: str) -> bool:
    return name in ("count", "index", "asDict") or name.startswith("__")


def method(flow: Flow, holder: Value, name: str) -> tuple[Value, ...]:
    """What to call, and the arguments that go first."""
    kind = holder.kind
    if isinstance(kind, kinds.Static) and not captured.has_methods(kind.value):
        return (captured.attribute(flow, kind.value, name),)
    _check_attribute(flow, kind, name)
    python = kinds.python_type(kind)
    target = getattr(python, name) if python else f"{kind.name}.{name}"
    if not python and target not in IMPLEMENTATIONS:
        raise NotCompiledError(f"{target}")
    is_bound = getattr(target, "__self__", python) is python and hasattr(target, "__self__")
    return (constant(target),) if is_bound else (Value(kinds.Static(target)), holder)


def _check_attribute(flow: Flow, kind: Kind, name: str) -> None:
    python = kinds.python_type(kind)
    if python and not hasattr(python, name):
        mistakes.as_python_would(flow, getattr, [Value(kind), constant(name)], {})
