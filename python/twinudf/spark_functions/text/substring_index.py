from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.searching import search, search_back
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces


@replaces("SubstringIndex", examples={"substring_index": "substring_index(s, t, n)"})
def substring_index(expression: Expression) -> RowFunction:
    """The delimiters that Spark counts may overlap."""

    def row(text: str, delimiter: str, count: int) -> Text:
        if not delimiter or count == 0:
            return ""
        if count == -(2**31):
            raise p.HandOver("substring_index was given the least integer")
        at = -1 if count > 0 else p.size(text) - p.size(delimiter) + 1
        for _ in range(abs(count)):
            if count > 0:
                at = search(text, delimiter, at + 1)
            else:
                at = search_back(p.view(text, 0, at + p.size(delimiter) - 1), delimiter)
            if at < 0:
                return text
        return (
            p.view(text, 0, at) if count > 0 else p.view(text, at + p.size(delimiter), p.size(text))
        )

    return row
