from __future__ import annotations

from twinudf.spark_functions.dates import timestamp_conversion
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "GetTimestamp",
    examples={
        "to_timestamp": "to_timestamp(s, 'M/d/yyyy H:mm')",
        "to_date": "to_date(s, 'd MMM yyyy')",
        "try_to_timestamp": "try_to_timestamp(s, 'M/d/yyyy H:mm')",
    },
    left_to_spark=timestamp_conversion.LEFT_TO_SPARK,
)
@replaces(
    "GetTimestamp",
    examples={"try_to_date": "try_to_date(s, 'M/d/yy')"},
    left_to_spark=timestamp_conversion.LEFT_TO_SPARK,
    since="4.1",
)
def to_timestamp(expression: Expression) -> RowFunction:
    """Spark makes `to_date` a cast of this, and the plugin runs that cast."""
    converted = timestamp_conversion.converter(expression)

    def row(value: str | int, pattern: str) -> int | None:
        return converted(value)

    return row
