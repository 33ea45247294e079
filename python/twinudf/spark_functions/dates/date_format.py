from __future__ import annotations

from twinudf.spark_functions.dates import formatting, patterns
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "DateFormatClass",
    examples={"date_format": "date_format(ts, 'EEE, d MMM yy')"},
    left_to_spark=patterns.LEFT_TO_SPARK,
)
def date_format(expression: Expression) -> RowFunction:
    formatted = formatting.formatter(expression)

    def row(timestamp: int, pattern: str) -> str:
        return formatted(timestamp)

    return row
