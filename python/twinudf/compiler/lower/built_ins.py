"""Built-ins that the front end lowers itself, since they look at types or at constants."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Hashable
from contextlib import suppress
from datetime import tzinfo
from decimal import Decimal
from functools import partial
from types import UnionType

from twinudf.compiler.capture import environment
from twinudf.compiler.library.language import objects as in_library
from twinudf.compiler.lower import (
    arrays,
    attributes,
    choices,
    construction,
    formats,
    kinds,
    objects,
    operators,
    rows,
    values,
)
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.intrinsics import HANDLERS, handles
from twinudf.compiler.lower.values import Value, constant, has_tags
from twinudf.compiler.refusal import NeedsConstantError, NotCompiledError

_EMPTY = values.tuple_of()


def _view(name: str) -> None:
    @handles(getattr(dict, name))
    def _(flow: Flow, table: Value, /) -> Value | None:
        if not isinstance(table.kind, kinds.Static):
            return None
        return constant(flow.unit.once((name, table.kind), getattr(table.known, name)))


for _name in ("keys", "values", "items"):
    _view(_name)


@handles(bool)
def _(flow: Flow, value: Value = values.FALSE, /) -> Value:
    return operators.truth(flow, value)


@handles(str)
def _(flow: Flow, value: Value, /) -> Value | None:
    return constant(str(value.known)) if value.is_constant else None


@handles(Decimal)
def _(flow: Flow, value: Value, /) -> Value | None:
    with suppress(ArithmeticError, TypeError):  # the rows that get here raise it
        if value.is_constant and (made := constant(Decimal(value.known))).code:
            return made
    return None


def _comparison(function: Hashable, op: ast.cmpop) -> None:
    @handles(function)
    def _(flow: Flow, a: Value, b: Value, /) -> Value | None:
        numbers = a.kind in kinds.NUMBERS and b.kind in kinds.NUMBERS
        return operators.compare(flow, op, a, b) if numbers else None


for _op in (ast.Eq(), ast.Lt(), ast.LtE(), ast.Gt(), ast.GtE()):
    _comparison(operators.operator_function(_op)[0], _op)


@handles(str.maketrans)
def _(flow: Flow, /, *tables: Value) -> Value:
    try:
        if all(table.is_known for table in tables):
            made = str.maketrans(*(table.known for table in tables))
            return constant(flow.unit.once((flow.context.node, repr(made)), lambda: made))
    except (TypeError, ValueError):
        pass
    raise NotCompiledError(
        "str.maketrans of these arguments",
        "Give it constants. If they vary by row, use replace, or a dict and join.",
    )


@handles(format)
def _(flow: Flow, value: Value, spec: Value | None = None, /) -> Value:
    return formats.field(flow, value, "", spec or constant(""))


HANDLERS[str.format] = formats.method


@handles(type)
def _(flow: Flow, value: Value, /) -> Value:
    if choices.any_is_choice(value):
        return choices.each(flow, [value], lambda one: flow.call(type, one))
    has_one = all(
        kinds.python_type(k) and not kinds.is_variable_tuple(k) for k in value.kind.members
    )
    has_one &= not any(arrays.is_array(k) or arrays.is_vector(k) for k in value.kind.members)
    if not has_one or values.is_inlined(value):
        raise NotCompiledError(f"the type of {value.kind.name}", "Use isinstance.")
    if isinstance(value.kind, kinds.Union):
        return constant(values.TypeOf(flow.simple(value)))
    return constant(kinds.python_type(value.kind))


@handles(tuple)
def _(flow: Flow, items: Value = _EMPTY, /) -> Value | None:
    return objects.plain(flow, items) if isinstance(items.kind, kinds.Tuple) else None


@handles(getattr)
def _(flow: Flow, holder: Value, name: Value, default: Value | None = None, /) -> Value:
    if default:
        return flow.call(in_library.attribute_or, holder, _attribute_name(name), default)
    return choices.each(
        flow, [holder], lambda v: attributes.attribute(flow, v, _attribute_name(name).known)
    )


@handles(hasattr)
def _(flow: Flow, holder: Value, name: Value, /) -> Value:
    return flow.call(in_library.has_attribute, holder, _attribute_name(name))


def _attribute_name(name: Value) -> Value:
    if not name.is_constant or name.kind is not kinds.STR:
        raise NeedsConstantError("an attribute whose name is not a constant", "Use a dict.")
    return name


@handles(partial)
def _(flow: Flow, callee: Value, /, *first: Value, **named: Value) -> Value:
    held = {name: flow.simple(value) for name, value in named.items()}
    return constant(values.Method(flow.simple(callee), tuple(map(flow.simple, first)), held))


@handles(dataclasses.replace)
def _(flow: Flow, old: Value, /, **changes: Value) -> Value:
    return choices.each(flow, [old], lambda one: construction.replaced(flow, one, changes))


@handles(dataclasses.asdict)
def _(flow: Flow, value: Value, /) -> Value:
    return choices.each(flow, [value], partial(construction.as_dict, flow))


@handles(super)
def _(flow: Flow, owner: Value | None = None, holder: Value | None = None, /) -> Value:
    scope = flow.context.scope
    definition = scope.definition
    if not owner and not definition.is_nested and definition.parameters:
        owner = constant(environment.value_of(definition.function, "__class__", flow.unit.reads))
        holder = flow.bindings.get((scope, definition.parameters[0][1].name))
    if holder and isinstance(holder.kind, kinds.Choice) and len(holder.kind.notes) == 1:
        holder = constant(*choices.options(holder.kind))
    kind = holder and (holder.known if objects.is_class(holder) else objects.class_of(holder.kind))
    if not (owner and holder and kind and owner.is_known and owner.known in kind.__mro__):
        raise NotCompiledError("`super` here", "Call the base class's method by its name.")
    return constant(values.Super(owner.known, holder))


@handles(isinstance)
def _(flow: Flow, value: Value, classes: Value, /) -> Value:
    wanted = classes.known if classes.is_known else None
    listed = wanted if isinstance(wanted, tuple) else (wanted,)
    if not all(isinstance(one, type | UnionType) for one in listed):
        raise NotCompiledError("isinstance with this second argument", "Name the classes here.")

    def fits(kind: kinds.Kind) -> bool:
        if isinstance(kind, kinds.Choice):
            return any(fits(option) for option in kind.notes)
        python = kinds.python_type(kind)
        if python and objects.class_of(kind) and not isinstance(kind, kinds.Tuple):
            flow.unit.reads.note(python)
            is_taken_for = [one for one in listed if one in (*kinds.SCALARS, tuple)]
            if flow.in_library and issubclass(python, tuple(is_taken_for)):
                raise NotCompiledError(f"a {kind.name} here", "Pass its value, or its fields.")
        if flow.in_library and arrays.is_scalar(kind) and {int, float} & {*listed}:
            raise NotCompiledError(
                f"NumPy's {kind.name} here", "Wrap it in float(...) or int(...)."
            )
        if not python and flow.in_library:
            return kind.name == "Row" and tuple in listed
        python = rows.the_class() if rows.is_row(kind) else python
        if not python or (values.is_inlined(value) and not flow.in_library):
            raise NotCompiledError(
                f"isinstance of {kind.name}",
                "Its class is the same in every row, so test only whether it is None.",
            )
        if python is tzinfo and not flow.in_library and tzinfo not in listed:
            raise NotCompiledError("isinstance of a time zone", "Compare it with None.")
        return issubclass(python, listed)

    def of_a_member(one: Value) -> Value:
        if arrays.is_vector(one.kind):
            return arrays.is_an_instance(flow, one, listed)
        return flow.call(isinstance, one, classes)

    if not flow.in_library and any(map(arrays.is_vector, value.kind.members)):
        return flow.each([value], of_a_member)
    chosen = [kind for kind in value.kind.members if isinstance(kind, kinds.Choice)]
    if any(len({fits(option) for option in kind.notes}) > 1 for kind in chosen):
        return choices.each(flow, [value], lambda one: constant(fits(one.kind)))
    if not isinstance(value.kind, kinds.Union):
        return constant(fits(value.kind))
    return has_tags(flow.simple(value), [k.tag for k in value.kind.members if fits(k)])
