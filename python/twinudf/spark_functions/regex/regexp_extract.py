from __future__ import annotations

from twinudf.compiler.library.regex.matches import text_of
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.regex import matcher, preparing
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "RegExpExtract",
    examples={
        "regexp_extract": "regexp_extract(s, '(?<=id=)([0-9]+)')",
        "regexp_substr": "regexp_substr(s, '(?i)[a-z]+')",
    },
    left_to_spark=preparing.LEFT_WITH_GROUPS,
)
def regexp_extract(expression: Expression) -> RowFunction:
    """Spark writes `regexp_substr` with it."""
    regex, group = preparing.for_extracting(expression)

    def row(text: str, _pattern: str, _group: int) -> str:
        slots = matcher.new_slots(regex, text)
        return text_of(text, slots, group) if matcher.find(regex, text, slots) else ""

    return row
