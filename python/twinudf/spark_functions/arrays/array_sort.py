"""Many comparators are not consistent, so their results depend on how Java sorts.

A short array is sorted in Java's very steps. A longer one is too, which any stable sort agrees with
if the comparator is consistent on its items, and that is then checked.
"""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.arrays import lambdas
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces

_SHORT = 32  # from here on, Java merges runs
_LONGEST = 512


@replaces(
    "ArraySort",
    examples={"array_sort": "array_sort(a, (x, y) -> y - x)"},
    left_to_spark=lambdas.LEFT_TO_SPARK,
)
def array_sort(expression: Expression) -> RowFunction:
    comparator = lambdas.compiled(expression.arguments[1])
    null_is_zero = expression.fields["allowNullComparisonResult"]

    def order(columns: Any, a: Any, b: Any) -> int:
        found = comparator(columns, (a, b))
        if found is None and not null_is_zero:
            raise p.HandOver("a comparator gives NULL")
        return 0 if found is None else (found > 0) - (found < 0)

    def check_is_consistent(items: list[Any], columns: Any) -> None:
        for first in range(len(items)):
            expected = 0
            for second in range(first + 1, len(items)):
                for turn in range(3):  # one copy of the comparator's code compiles sooner
                    a = second - 1 if turn == 0 else first if turn == 1 else second
                    found = order(columns, items[a], items[first if turn == 2 else second])
                    expected = min(expected, found) if turn == 0 else expected
                    if turn > 0 and found != (expected if turn == 1 else -expected):
                        raise p.HandOver("a comparator is not consistent on a long array")

    def row(given: list[Any], columns: Any) -> list[Any]:
        items, count = list(given), len(given)
        if count > _LONGEST:
            raise p.HandOver("an array to sort is very long")
        falls, run = False, 1
        while run < count:
            is_lower = order(columns, items[run], items[run - 1]) < 0
            if run > 1 and is_lower != falls:
                break
            falls, run = is_lower, run + 1
        for at in range(run >> 1 if falls else 0):
            items[at], items[run - 1 - at] = items[run - 1 - at], items[at]
        for start in range(run, count):
            item, low, high = items[start], 0, start
            while low < high:
                middle = (low + high) >> 1
                is_lower = order(columns, item, items[middle]) < 0
                low, high = (low, middle) if is_lower else (middle + 1, high)
            for at in range(start, low, -1):
                items[at] = items[at - 1]
            items[low] = item
        if count >= _SHORT:
            check_is_consistent(items, columns)
        return items

    return row
