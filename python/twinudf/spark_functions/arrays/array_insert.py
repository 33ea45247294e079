from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces

_MOST_PADDING = 1 << 16


@replaces(
    "ArrayInsert",
    examples={
        "array_insert": "array_insert(a, 2, n)",
        "array_prepend": "array_prepend(a, n)",
        "array_append": "array_append(a, n)",
    },
    left_to_spark="arrays of maps",
    takes_nulls=True,
)
def array_insert(expression: Expression) -> RowFunction:
    last = 0 if expression.fields["legacyNegativeIndex"] else 1

    def row(items: Any, position: int | None, item: Any) -> list[Any] | None:
        if items is None or position is None:
            return None
        count = len(items)
        if position == 0 or abs(position) > count + _MOST_PADDING:
            raise p.HandOver("a position is 0, or far outside its array")
        place = position - 1 if position > 0 else position + count + last
        made = []
        for at in range(min(place, 0), max(place, count) + 1):
            if at == place:
                made.append(item)
            if 0 <= at < count:
                made.append(items[at])
            elif at < 0 or at < place:
                made.append(None)
        return made

    return row
