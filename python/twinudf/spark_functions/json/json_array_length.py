from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.json import scanning
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "LengthOfJsonArray",
    "json.JsonExpressionUtils.lengthOfJsonArray",
    examples={"json_array_length": "json_array_length(s)"},
)
def json_array_length(expression: Expression) -> RowFunction:
    def row(text: str) -> int | None:
        count = 0

        def visit(_: int) -> None:
            nonlocal count
            count += 1

        is_whole = scanning.each_member(p.as_bytes(text), scanning.ARRAY, visit)
        return count if is_whole else None

    return row
