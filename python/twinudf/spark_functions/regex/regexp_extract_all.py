from __future__ import annotations

from twinudf.compiler.library.regex.matches import text_of
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.regex import matcher, preparing
from twinudf.spark_functions.table import RowFunction, replaces


@replaces(
    "RegExpExtractAll",
    examples={"regexp_extract_all": "regexp_extract_all(s, '(?i)([a-z]+)=')"},
    left_to_spark=preparing.LEFT_WITH_GROUPS,
)
def regexp_extract_all(expression: Expression) -> RowFunction:
    regex, group = preparing.for_extracting(expression)

    def row(text: str, _pattern: str, _group: int) -> list[str]:
        return [text_of(text, slots, group) for slots in matcher.each(regex, text)]

    return row
