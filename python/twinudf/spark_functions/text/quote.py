from __future__ import annotations

from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces("ExpressionImplUtils.quote", examples={"quote": "quote(s)"}, since="4.1")
def quote(expression: Expression) -> RowFunction:
    def row(text: str) -> str:
        escaped = text.replace("'", "\\'")
        return f"'{escaped}'"

    return row
