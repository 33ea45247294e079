from __future__ import annotations

from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.regex import matcher, preparing
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "Size(RegExpExtractAll)",
    examples={"regexp_count": "regexp_count(s, '(?i)error')"},
    left_to_spark=preparing.LEFT_AS_FOR_RLIKE,
    takes_nulls=True,
)
def regexp_count(expression: Expression) -> RowFunction:
    """Spark writes it as the size of a list, which this does not build."""
    pattern = preparing.pattern_of(expression)
    preparing.group_of(expression, pattern)
    regex, _ = preparing.prepare(pattern)
    of_null = -1 if expression.fields["legacySizeOfNull"] else None

    def row(text: str | None, _pattern: str, _group: int) -> int | None:
        return of_null if text is None else sum(1 for _ in matcher.each(regex, text))

    return row
