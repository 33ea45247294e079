from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.regex.matches import end_of, start_of
from twinudf.compiler.library.text import width_at
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.regex import matcher, preparing
from twinudf.spark_functions.table import RowFunction, replaces


def _into_characters(drops_the_rest: bool) -> RowFunction:
    """Spark has a rule of its own for the empty pattern."""

    def row(text: str, _pattern: str, limit: int) -> list[str]:
        parts: list[str] = []
        at = 0
        while at < p.size(text) and (limit <= 0 or len(parts) < limit):
            takes_the_rest = not drops_the_rest and len(parts) == limit - 1
            end = p.size(text) if takes_the_rest else at + width_at(text, at)
            parts.append(p.view(text, at, end))
            at = end
        if not text:
            parts.append(text)
        return parts

    return row


@replaces(
    "StringSplit",
    examples={"split": "split(s, '(?<=[.!?]) +')"},
    left_to_spark=preparing.LEFT_AS_FOR_RLIKE,
)
def split(expression: Expression) -> RowFunction:
    pattern = preparing.pattern_of(expression)
    if not pattern.text:
        legacy = expression.setting("spark.sql.legacy.truncateForEmptyRegexSplit") == "true"
        return _into_characters(legacy or expression.spark < (4, 1))
    regex, _ = preparing.prepare(pattern)

    def row(text: str, _pattern: str, limit: int) -> list[str]:
        parts: list[str] = []
        done = 0
        for slots in matcher.each(regex, text):
            if len(parts) == limit - 1:
                break
            if end_of(slots, 0) > 0:  # an empty match at the start makes no part
                parts.append(p.view(text, done, start_of(slots, 0)))
                done = end_of(slots, 0)
        parts.append(p.view(text, done, p.size(text)))
        return parts

    return row
