from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.columns import within
from twinudf.compiler.library.hints import Text
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces

_LEAST_INT = -(2**31)


@replaces("Overlay", examples={"overlay": "overlay(s PLACING t FROM n)"})
def overlay(expression: Expression) -> RowFunction:
    def row(text: Text, new: Text, position: int, length: int) -> Text:
        resumes = within(position + (length if length >= 0 else len(new)), 32, True)
        head = text[: max(within(position - 1, 32, True), 0)]
        tail = text[resumes - 1 if resumes > 0 else resumes :]
        if isinstance(text, str) and resumes == _LEAST_INT:  # Spark's largest length falls short
            tail = text[:-1]
        made = p.buffer(p.size(head) + p.size(new) + p.size(tail))
        p.copy(made, p.copy(made, p.copy(made, 0, head), new), tail)
        return p.like(text, made, False)

    return row
