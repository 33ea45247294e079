from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.casts import booleans, datetimes, decimals, floats, integers
from twinudf.spark_functions.dates.errors import invalid
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces
from twinudf.spark_types import INTEGER_BITS

_PARSERS = {
    **dict.fromkeys(INTEGER_BITS, integers.parser),
    **dict.fromkeys(("float", "double"), floats.parser),
    "decimal": decimals.parser,
    "boolean": booleans.parser,
    "date": datetimes.date_parser,
    "timestamp": datetimes.timestamp_parser,
}


@replaces(
    "Cast",
    examples={"try_cast": "try_cast(s AS int)"},
    left_to_spark="any cast but from a string to a number, a boolean, a date or a timestamp",
)
def cast(expression: Expression) -> RowFunction | None:
    """It also serves `cast`, where the plugin's settings switch its own off."""
    if expression.arguments[0].json_type != "string" or expression.type.name not in _PARSERS:
        return None
    parsed, fails = (
        _PARSERS[expression.type.name](expression),
        expression.fields["evalMode"] == "ANSI",
    )

    def row(text: str) -> object:
        value = parsed(p.as_bytes(text))
        return invalid(fails) if value is None else value

    return row
