from __future__ import annotations

import re
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.expression import Expression, UnsupportedArguments
from twinudf.spark_functions.table import RowFunction, replaces
from twinudf.spark_functions.text import format_fields
from twinudf.spark_types import INTEGER_BITS

_FIELD = re.compile(
    r"%(?:([1-9][0-9]{0,3})\$)?([-#+ 0,(<]*)([1-9][0-9]{0,3})?(?:\.([0-9]{1,3}))?(.?)", re.DOTALL
)
_PLAIN = {"%%": "%", "%n": "\n"}
# For each conversion: the flags that Java allows, and the types that are matched.
_CONVERSIONS = {
    **dict.fromkeys(
        "sb", ("-", (*INTEGER_BITS, "string", "boolean", "decimal", "float", "double"))
    ),
    "d": ("-+ 0,(", (*INTEGER_BITS,)),
    "f": ("-+ 0,(", ("float", "double")),
    **dict.fromkeys("xXo", ("-#0", (*INTEGER_BITS,))),
}
_BASES = {"x": "0x", "X": "0X", "o": "0"}


def _field(found: re.Match[str], number: int, expression: Expression) -> format_fields.Field:
    _, flags, width, precision, conversion = found.groups("")
    allowed, types = _CONVERSIONS.get(conversion, ("", ()))
    used = {*flags}
    if (
        not types
        or not 0 < number < len(expression.arguments)
        or len(used) < len(flags)
        or used - {*allowed, "<"}
        or used >= {"+", " "}
        or used >= {"-", "0"}
        or (used & {"-", "0"} and not width)
        or (precision and conversion not in "sbf")
    ):
        raise UnsupportedArguments(f"the format `{found[0]}`")
    kind = expression.arguments[number].type.name
    if kind not in (*types, "void"):
        raise UnsupportedArguments(f"the format `{found[0]}` of a {kind}")
    return format_fields.Field(
        number - 1,
        conversion,
        int(width or 0),
        int(precision or -1),
        is_left="-" in used,
        has_zeros="0" in used,
        is_grouped="," in used,
        opening=_BASES[conversion] if "#" in used else "".join(used & {"+", " "}),
        has_parentheses="(" in used,
        bits=32 if kind == "float" else INTEGER_BITS.get(kind, 64),
    )


def _pieces_of(expression: Expression) -> tuple[str | format_fields.Field, ...]:
    template = expression.arguments[0].constant("a format")
    pieces: list[str | format_fields.Field] = []
    done = in_turn = number = 0
    for found in _FIELD.finditer(template):
        pieces.append(template[done : found.start()])
        done = found.end()
        if found[0] in _PLAIN:
            pieces.append(_PLAIN[found[0]])
            continue
        if "<" not in found[2]:
            in_turn += not found[1]
            number = int(found[1] or in_turn)
        pieces.append(_field(found, number, expression))
    return *pieces, template[done:]


@replaces(
    "FormatString",
    examples={name: f"{name}('%s: %05d, %.2f', s, n, x)" for name in ("format_string", "printf")},
    left_to_spark="a format that is a column, conversions other than `%s`, `%b`, `%d`, `%x`, `%o` "
    "and `%f`, and dates, binaries and nested types",
    takes_nulls=True,
)
def format_string(expression: Expression) -> RowFunction:
    pieces = _pieces_of(expression)

    def row(_format: str, *values: Any) -> str:
        return p.concatenated(
            p.map_tuple(
                lambda piece: (
                    piece
                    if isinstance(piece, str)
                    else format_fields.written(piece, values[piece.argument])
                ),
                pieces,
            )
        )

    return row
