from __future__ import annotations

from twinudf.compiler.library.dates.timedeltas import SECOND
from twinudf.spark_functions.dates import timestamp_conversion
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "UnixTimestamp",
    examples={"unix_timestamp": "unix_timestamp(s, 'M/d/yyyy H:mm')"},
    left_to_spark=timestamp_conversion.LEFT_TO_SPARK,
)
@replaces(
    "ToUnixTimestamp",
    examples={"to_unix_timestamp": "to_unix_timestamp(s, 'd MMM yyyy')"},
    left_to_spark=timestamp_conversion.LEFT_TO_SPARK,
)
def unix_timestamp(expression: Expression) -> RowFunction:
    converted = timestamp_conversion.converter(expression)

    def row(value: str | int, pattern: str) -> int | None:
        timestamp = converted(value)
        return None if timestamp is None else timestamp // SECOND  # Spark truncates here too

    return row
