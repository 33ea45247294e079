from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.regex.matches import start_of
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.regex import matcher, preparing
from twinudf.spark_functions.table import RowFunction, replaces
from twinudf.spark_functions.text import utf16


@replaces(
    "RegExpInStr",
    examples={"regexp_instr": "regexp_instr(s, '[0-9]+')"},
    left_to_spark=preparing.LEFT_AS_FOR_RLIKE,
)
def regexp_instr(expression: Expression) -> RowFunction:
    """Spark ignores the group, and counts UTF-16 units."""
    regex, _ = preparing.prepare(preparing.pattern_of(expression))

    def row(text: str, _pattern: str, _group: int) -> int:
        slots = matcher.new_slots(regex, text)
        if not matcher.find(regex, text, slots):
            return 0
        return utf16.length(p.view(text, 0, start_of(slots, 0))) + 1

    return row
