from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction, replaces

_LONGEST = 2**24


def _padded(text: str, length: int, pad: str, is_left: bool) -> str:
    lacking = length - len(text)
    if lacking <= 0 or not pad:
        return text[: max(length, 0)]
    if lacking > _LONGEST:
        raise p.HandOver("the padding is millions of characters long")
    times, rest = lacking // len(pad), pad[: lacking % len(pad)]
    made = p.buffer(p.size(text) + times * p.size(pad) + p.size(rest))
    used = 0 if is_left else p.copy(made, 0, text)
    for _ in range(times):
        used = p.copy(made, used, pad)
    used = p.copy(made, used, rest)
    if is_left:
        p.copy(made, used, text)
    return p.as_str(made, False)


@replaces("StringRPad", examples={"rpad": "rpad(s, n, t)"})
@replaces("StringLPad", examples={"lpad": "lpad(s, n, t)"})
def pad(expression: Expression) -> RowFunction:
    is_left = expression.name == "StringLPad"

    def row(text: str, length: int, pad: str) -> str:
        return _padded(text, length, pad, is_left)

    return row


@replaces("StringSpace", examples={"space": "space(n)"})
def space(expression: Expression) -> RowFunction:
    def row(length: int) -> str:
        return _padded("", length, " " * 8, True)

    return row
