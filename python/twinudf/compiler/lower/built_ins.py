"""Built-ins that the front end lowers itself, since they look at types or at constants."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from datetime import tzinfo
from types import UnionType

from twinudf.compiler.lower import formats, kinds, operators, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.intrinsics import HANDLERS, handles
from twinudf.compiler.lower.values import Value, constant, has_tags
from twinudf.compiler.refusal import NotCompiledError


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


def _comparison(function: Hashable, op: ast.cmpop) -> None:
    @handles(function)
    def _(flow: Flow, a: Value, b: Value, /) -> Value | None:
        numbers = a.kind in kinds.NUMBERS and b.kind in kinds.NUMBERS
        return operators.compare(flow, op, a, b) if numbers else None


for _op in (ast.Eq(), ast.Lt(), ast.LtE(), ast.Gt(), ast.GtE()):
    _comparison(operators.meaning(_op)[0], _op)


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
    if not all(kinds.python_type(kind) for kind in value.kind.members) or values.is_inlined(value):
        raise NotCompiledError(f"the type of {value.kind.name}", "Use isinstance.")
    if isinstance(value.kind, kinds.Union):
        return constant(values.TypeOf(flow.simple(value)))
    return constant(kinds.python_type(value.kind))


@handles(isinstance)
def _(flow: Flow, value: Value, classes: Value, /) -> Value:
    wanted = classes.known if classes.is_known else None
    listed = wanted if isinstance(wanted, tuple) else (wanted,)
    if not all(isinstance(one, type | UnionType) for one in listed):
        raise NotCompiledError("isinstance with this second argument", "Name the classes here.")

    def fits(kind: kinds.Kind) -> bool:
        python = kinds.python_type(kind)
        if not python and flow.in_library:
            return kind.name == "Row" and tuple in listed
        if not python or (values.is_inlined(value) and not flow.in_library):
            raise NotCompiledError(
                f"isinstance of {kind.name}",
                "Its class is the same in every row, so test only whether it is None.",
            )
        if python is tzinfo and not flow.in_library and tzinfo not in listed:
            raise NotCompiledError("isinstance of a time zone", "Compare it with None.")
        return issubclass(python, listed)

    if not isinstance(value.kind, kinds.Union):
        return constant(fits(value.kind))
    return has_tags(flow.simple(value), [k.tag for k in value.kind.members if fits(k)])
