from __future__ import annotations

from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces("StartsWith", examples={"startswith": "startswith(s, t)"})
def startswith(expression: Expression) -> RowFunction:
    def row(text: str, prefix: str) -> bool:
        return text.startswith(prefix)

    return row


@replaces("EndsWith", examples={"endswith": "endswith(s, t)"})
def endswith(expression: Expression) -> RowFunction:
    def row(text: str, suffix: str) -> bool:
        return text.endswith(suffix)

    return row
