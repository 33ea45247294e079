from __future__ import annotations

from twinudf.compiler.library.searching import search
from twinudf.compiler.library.text import index_at, offset
from twinudf.spark_functions.expression import Expression, UnsupportedArguments
from twinudf.spark_functions.table import RowFunction, replaces


def _position(text: str, part: str, start: int) -> int:
    """Both count from 1. Spark finds the empty part at 1, wherever the search starts."""
    return index_at(text, search(text, part, offset(text, start - 1))) + 1 if part else 1


@replaces("StringInstr", examples={"instr": "instr(s, t)"})
def instr(expression: Expression) -> RowFunction:
    if len(expression.arguments) != 2:
        raise UnsupportedArguments("a start or an occurrence")

    def row(text: str, part: str) -> int:
        return _position(text, part, 1)

    return row


@replaces(
    "StringLocate",
    examples={"locate": "locate(t, s)", "position": "position(t, s, n)"},
    takes_nulls=True,
)
def locate(expression: Expression) -> RowFunction:
    def row(part: str | None, text: str | None, start: int | None) -> int | None:
        if start is None:
            return 0
        if part is None or text is None:
            return None
        return _position(text, part, start) if start > 0 else 0

    return row
