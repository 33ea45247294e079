from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.searching import search
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces

_LEAST_INT = -(2**31)


@replaces("ElementAt(StringSplitSQL)", examples={"split_part": "split_part(s, ',', n)"})
def split_part(expression: Expression) -> RowFunction:
    """Spark writes it as an element of a list, which this does not build."""

    def row(text: str, delimiter: str, number: int) -> Text:
        if number in (0, _LEAST_INT):
            raise p.HandOver("split_part has no part of that number")
        if not delimiter:
            return text if number in (1, -1) else ""
        if number < 0:
            number += text.count(delimiter) + 2
        start = 0
        while number > 0:
            end = search(text, delimiter, start)
            if number == 1:
                return p.view(text, start, end if end >= 0 else p.size(text))
            if end < 0:
                break
            start, number = end + p.size(delimiter), number - 1
        return ""

    return row
