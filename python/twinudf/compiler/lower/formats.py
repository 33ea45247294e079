"""f-strings, `format` and `%`. The template is parsed now, so it must be a constant."""

from __future__ import annotations

import operator
import re
import string
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from twinudf.compiler.library import formatting, primitives
from twinudf.compiler.library.decimals import text as decimal_text
from twinudf.compiler.lower import arrays, choices, containers, kinds, objects, type_errors, values
from twinudf.compiler.lower.flow import Flow
from twinudf.compiler.lower.values import Value, constant, operation
from twinudf.compiler.refusal import NotCompiledError

_SPEC = re.compile(
    r"(?:(.)?([<>=^]))?([-+ ])?(#)?(0)?([0-9]+)?([,_])?(?:\.([0-9]+))?([bdeEfFgGosxX%])?", re.DOTALL
)
_OF_A_DECIMAL = re.compile(r"[-+ ]?(0?[1-9][0-9]*)?,?((\.[0-9]+)?[fF%])?")
_PERCENT = re.compile(r"%([-+ #0]*)([0-9]*)(\.[0-9]*)?(.?)", re.DOTALL)
_CONVERSIONS = {"s": str, "r": repr, "a": ascii}
_WIDEST = 10_000


class Spec(NamedTuple):
    fill: str = " "
    align: str = ""
    sign: str = ""
    alternate: bool = False
    width: int = 0
    separator: str = ""
    precision: int = -1
    style: str = ""


def _template(value: Value) -> str:
    if not value.is_constant or value.kind is not kinds.STR:
        raise NotCompiledError(
            "a format that is not a constant str",
            "Write the template in the call. For a width that varies, use rjust, ljust or zfill.",
        )
    return str(value.known)


def concatenated(flow: Flow, parts: Sequence[Value]) -> Value:
    merged: list[Value] = []
    for is_constant, group in groupby(parts, lambda part: part.is_constant):
        run = [flow.simple(part) for part in group]
        merged += [constant("".join(part.known for part in run))] if is_constant else run
    merged = [part for part in merged if not part.is_constant or part.known] or [constant("")]
    if len(merged) == 1:
        return merged[0]
    total, ascii_only = constant(0), values.TRUE
    for part in merged:
        total = operation(kinds.INT, "+", total, operation(kinds.INT, "size", part))
        flag = operation(kinds.BOOL, "is_ascii", part)
        ascii_only = operation(kinds.BOOL, "&&", ascii_only, flag)
    buffer, at = flow.call(primitives.buffer, total), constant(0)
    for part in merged:
        at = flow.call(primitives.copy, buffer, at, part)
    return flow.call(primitives.as_str, buffer, ascii_only)


def field(flow: Flow, value: Value, conversion: str, spec: Value) -> Value:
    if conversion:
        value = flow.call(_CONVERSIONS[conversion], value)
    if any(map(_has_its_own_format, value.kind.members)):
        return flow.each([value], lambda one: flow.call(format, one, spec))
    if not (text := _template(spec)):
        return flow.call(str, value)
    return flow.each([value], lambda one: _formatted(flow, one, text))


def _has_its_own_format(kind: kinds.Kind) -> bool:
    return isinstance(kind, kinds.Choice) or objects.class_of(kind) is not None


def _formatted(flow: Flow, value: Value, text: str) -> Value:
    match = _SPEC.fullmatch(text)
    value = value if value.kind.tag == "bool_" else arrays.plain(flow, value)
    python = kinds.python_type(value.kind)
    if python in (date, datetime, time):
        return flow.call(python.strftime, value, constant(text))
    if value.kind is kinds.NONE or (python is Decimal and value.is_known):
        type_errors.raise_as_python(flow, format, [value, constant(text)], {})
    if not match or max(int(match[6] or 0), int(match[8] or 0)) > _WIDEST:
        raise NotCompiledError(
            f"the format {text!r}",
            "Use one of the types b, d, e, f, g, o, s, x and %, and pad with rjust.",
        )
    try:
        format(
            python() if python in (*kinds.SCALARS, list, tuple, Decimal) and python else 0.0, text
        )
    except (TypeError, ValueError):
        python = None
    if python not in (str, bool, int, float, Decimal):
        arguments = [value, constant(text)]
        type_errors.raise_as_python(flow, format, arguments, {}, (TypeError, ValueError))
    fill, align, sign, alternate, zero, width, separator, precision, style = match.groups("")
    if python is Decimal and (
        align == "=" or not _OF_A_DECIMAL.fullmatch(text[len(fill + align) :])
    ):
        raise NotCompiledError(f"the format {text!r} of a Decimal", "Use the type f or %.")
    align = align or ("<" if value.kind is kinds.STR else "=" if zero else ">")
    spec = Spec(
        fill or ("0" if zero else " "),
        align,
        sign.strip("-"),
        bool(alternate),
        int(width or 0),
        separator,
        int(precision or -1),
        style,
    )
    return _by_spec(flow, value, spec)


def _by_spec(flow: Flow, value: Value, spec: Spec) -> Value:
    layout = map(constant, (spec.fill, spec.align, spec.width))
    if value.kind is kinds.STR:
        return flow.call(formatting.format_str, value, constant(spec.precision), *layout)
    marks = map(constant, (spec.sign, spec.separator))
    if value.kind == kinds.DECIMAL:
        options = map(constant, (spec.style, spec.precision))
        return flow.call(decimal_text.formatted, value, *options, *marks, *layout)
    if value.kind is not kinds.FLOAT and spec.style in "bdoxX":
        prefix = f"0{spec.style}" if spec.alternate and spec.style not in "d" else ""
        options = map(constant, (spec.style or "d", prefix, spec.precision))
        number = values.as_number(value, kinds.INT)
        return flow.call(formatting.format_int, number, *options, *marks, *layout)
    if spec.alternate:
        raise NotCompiledError("`#` in a float's format", "Leave it out.")
    number = values.as_number(value, kinds.FLOAT)
    options = map(constant, (spec.style, spec.precision))
    return flow.call(formatting.format_float, number, *options, *marks, *layout)


def method(flow: Flow, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
    """str.format"""
    template, *listed = arguments
    given = {str(at): value for at, value in enumerate(listed)} | dict(keywords)
    numbered: set[bool] = set()
    automatic = map(str, range(len(listed)))
    refusal = NotCompiledError(f"the template {_template(template)!r}", "Use an f-string.")

    def expand(text: str) -> Value:
        parts = []
        for literal, name, spec, conversion in string.Formatter().parse(text):
            parts.append(constant(literal))
            if name is not None:
                numbered.update([bool(name)] if not name or name.isdigit() else [])
                value = given.get(name or next(automatic, ""))
                if not value or len(numbered) > 1 or (conversion or "s") not in _CONVERSIONS:
                    raise refusal
                parts.append(field(flow, value, conversion or "", expand(spec or "")))
        return concatenated(flow, parts)

    try:
        return expand(template.known)
    except ValueError:
        raise refusal from None


def percent(flow: Flow, template: Value, operand: Value) -> Value:
    text = _template(template)
    refusal = NotCompiledError(f"the template {text!r} with these values", "Use an f-string.")
    is_tuple = isinstance(operand.kind, kinds.Tuple)
    if isinstance(operand.kind, kinds.Static) or (operand.kind.tag == "hashed" and "%(" in text):
        raise refusal
    is_chosen = any(isinstance(option, tuple) for option in choices.options(operand.kind))
    if is_chosen or kinds.is_variable_tuple(operand.kind):
        raise refusal
    pending = containers.items_of(flow, operand) if is_tuple else [operand]
    fields = [match for match in _PERCENT.finditer(text) if match[0] != "%%"]
    if len(fields) != len(pending) or any(m[4] not in [*"srdiuxXoeEfFgGa"] for m in fields):
        raise refusal
    parts, done = [], 0
    for match, value in zip(fields, pending, strict=True):
        parts.append(constant(text[done : match.start()].replace("%%", "%")))
        parts.append(flow.each([value], lambda one, m=match: _percent_field(flow, one, m)))
        done = match.end()
    return concatenated(flow, [*parts, constant(text[done:].replace("%%", "%"))])


def _percent_field(flow: Flow, value: Value, match: re.Match[str]) -> Value:
    flags, width, precision, style = match.groups("")
    spec = Spec(
        align="<" if "-" in flags else ">",
        sign="+" if "+" in flags else " " if " " in flags else "",
        alternate="#" in flags,
        width=int(width or 0),
        precision=int(precision[1:] or 0) if precision else -1,
        style="d" if style in "iu" else style,
    )
    if max(spec.width, spec.precision) > _WIDEST:
        raise NotCompiledError(f"a format wider than {_WIDEST}", "Use rjust.")
    if style in _CONVERSIONS:
        return _by_spec(flow, flow.call(_CONVERSIONS[style], value), spec)
    value = value if value.kind.tag == "bool_" else arrays.plain(flow, value)
    if value.kind in (kinds.FLOAT, kinds.DECIMAL) and spec.style == "d":
        value = flow.call(int, value)
    if value.kind == kinds.DECIMAL and style not in "xXo":
        value = flow.call(float, value)
    if value.kind not in (kinds.BOOL, kinds.INT, *[kinds.FLOAT] * (style not in "xXo")):
        operands = [constant(match[0]), values.tuple_of(value)]
        type_errors.raise_as_python(flow, operator.mod, operands, {})
    zeros = "0" in flags and "-" not in flags
    return _by_spec(flow, value, spec._replace(fill="0", align="=") if zeros else spec)
