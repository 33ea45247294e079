"""What `holder.name` is: a field, or a method."""

from __future__ import annotations

import inspect
from typing import Any

from twinudf.compiler.capture import environment, suggestions
from twinudf.compiler.library import primitives
from twinudf.compiler.library.lazy_constants import Lazy
from twinudf.compiler.library.registry import IMPLEMENTATIONS
from twinudf.compiler.lower import arrays, containers, kinds, objects, rows, type_errors, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.kinds import Kind
from twinudf.compiler.lower.values import Value, constant


def captured(found: object) -> Value:
    return constant(found.value if isinstance(found, Lazy) else found)


def of_captured(flow: Flow, holder: object, name: str) -> Value:
    def read() -> object:
        return environment.attribute_of(holder, name, flow.unit.reads, in_library=flow.in_library)

    is_loaded = environment.is_broadcast(holder)  # and perhaps anew each time
    return captured(flow.unit.once((kinds.Static(holder), name), read) if is_loaded else read())


def attribute(flow: Flow, holder: Value, name: str) -> Value:
    kind = holder.kind
    if name == "__name__" and holder.is_known and isinstance(holder.known, values.TypeOf):
        return flow.call(primitives.type_name, holder.known.value)
    if found := _of_an_object(flow, holder, name):
        return found
    if isinstance(kind, kinds.Static):
        return of_captured(flow, kind.value, name)
    if isinstance(kind, kinds.Tuple) and name in (kind.fields or ()) and not _row_has(name):
        return containers.item(flow, holder, constant((kind.fields or ()).index(name)))
    if holder.is_constant and hasattr(holder.known, name):
        return constant(getattr(holder.known, name))
    if (key := (kinds.python_type(kind), name)) in IMPLEMENTATIONS:  # not one of its class's
        return flow.call_value(Value(kinds.Static(key)), [holder], {})
    _check_attribute(flow, kind, name)
    field: Any = getattr(kinds.python_type(kind), name, None)
    if field in IMPLEMENTATIONS and inspect.isdatadescriptor(field):
        return flow.call(field, holder)
    if not callable(field) and not arrays.is_vector(kind):
        raise environment.unknown_name(f"{kind.name}.{name}", _of_a_row(kind))
    callee, *first = method(flow, flow.simple(holder), name)
    return constant(values.Method(callee, tuple(first)))


def _of_an_object(flow: Flow, holder: Value, name: str) -> Value | None:
    if isinstance(holder.kind, kinds.Static) and isinstance(holder.known, values.Super):
        return objects.attribute(flow, holder.known.holder, name, holder.known.owner)
    if objects.class_of(holder.kind) or objects.is_class(holder):
        return objects.attribute(flow, holder, name)
    return rows.attribute(flow, holder, name)


def _row_has(name: str) -> bool:
    return name in ("count", "index", "asDict") or name.startswith("__")


def method(flow: Flow, holder: Value, name: str) -> tuple[Value, ...]:
    """What to call, and the arguments that go first."""
    kind = holder.kind
    if found := _of_an_object(flow, holder, name):
        return (found,)
    if isinstance(kind, kinds.Static) and not environment.has_methods(kind.value):
        return (of_captured(flow, kind.value, name),)
    _check_attribute(flow, kind, name)
    python = kinds.python_type(kind)
    target = getattr(python, name) if python else f"{kind.name}.{name}"
    if not python and target not in IMPLEMENTATIONS:
        raise environment.unknown_name(str(target), _of_a_row(kind))
    is_bound = getattr(target, "__self__", python) is python and hasattr(target, "__self__")
    return (constant(target),) if is_bound else (Value(kinds.Static(target)), holder)


def _of_a_row(kind: Kind) -> str:
    if isinstance(kind, kinds.Tuple):
        return "Read each field by its name, as in row['name']."
    if arrays.is_array(kind) or arrays.is_vector(kind):
        return "Write it with lists and loops."
    return suggestions.OUTSIDE


def _check_attribute(flow: Flow, kind: Kind, name: str) -> None:
    python = kinds.python_type(kind)
    if arrays.is_vector(kind) and not hasattr(python, name):
        raise environment.unknown_name(f"Vector.{name}", _of_a_row(kind))
    if python and not hasattr(python, name):
        type_errors.raise_as_python(flow, getattr, [Value(kind), constant(name)], {})
