from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates.timedeltas import SECOND
from twinudf.spark_functions.dates import formatting, patterns
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "FromUnixTime",
    examples={"from_unixtime": "from_unixtime(l, 'MMM d')"},
    left_to_spark=patterns.LEFT_TO_SPARK,
)
def from_unixtime(expression: Expression) -> RowFunction:
    formatted = formatting.formatter(expression)

    def row(seconds: int, pattern: str) -> str:
        return formatted(p.wrapping_mul(seconds, SECOND))  # as in Spark, even in ANSI mode

    return row
