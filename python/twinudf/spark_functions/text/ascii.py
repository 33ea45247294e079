from __future__ import annotations

from twinudf.compiler.library.text import code_at
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces("Ascii", examples={"ascii": "ascii(s)"})
def first_code(expression: Expression) -> RowFunction:
    def row(text: str) -> int:
        return code_at(text, 0) if text else 0

    return row
