from __future__ import annotations

from math import inf

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.expression import Expression, UnsupportedArguments
from twinudf.spark_functions.table import RowFunction, replaces

_LARGEST = 2**63 - 1


@replaces(
    "WidthBucket",
    examples={"width_bucket": "width_bucket(x, 0, 100, 10)"},
    left_to_spark="intervals",
)
def width_bucket(expression: Expression) -> RowFunction:
    if expression.arguments[0].json_type != "double":
        raise UnsupportedArguments("intervals")

    def row(x: float, first: float, last: float, buckets: int) -> int | None:
        has_range = first != last and abs(first) < inf and abs(last) < inf
        if not has_range or x != x or not 0 < buckets < _LARGEST:
            return None
        rises = first < last
        if (x < first) if rises else (x > first):
            return 0
        if (x >= last) if rises else (x <= last):
            return buckets + 1
        place = p.to_float(buckets) * abs(x - first) / abs(last - first)
        if not place < 2.0**62:
            raise p.HandOver("a bucket's number overflows")
        return p.to_int(place) + 1

    return row
