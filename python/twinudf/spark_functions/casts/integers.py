from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.arithmetic import LEAST
from twinudf.compiler.library.float_digits import ZERO
from twinudf.compiler.library.parsing import peek
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.casts.trimming import trim_all
from twinudf.spark_functions.dates import scanning
from twinudf.spark_functions.dates.scanning import MINUS, PLUS, POINT
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction
from twinudf.spark_types import INTEGER_BITS

_LEAST_TENTH = -(2**63 // 10)


def parser(expression: Expression) -> RowFunction:
    least = -(2 ** (INTEGER_BITS[expression.type.name] - 1))
    drops_a_fraction = expression.fields["evalMode"] == "LEGACY"

    @inline
    def parsed(text: bytes) -> int | None:
        return _parsed(trim_all(text), least, drops_a_fraction)

    return parsed


def _parsed(text: bytes, least: int, drops_a_fraction: bool) -> int | None:
    is_negative = peek(text, 0) == MINUS
    at = 1 if is_negative or peek(text, 0) == PLUS else 0
    if at == p.size(text):
        return None
    below = 0  # negative, so that the least integer fits
    while scanning.is_digit(text, at):
        if below < _LEAST_TENTH or 10 * below < LEAST + (text[at] - ZERO):
            return None
        below, at = 10 * below - (text[at] - ZERO), at + 1
    if drops_a_fraction and peek(text, at) == POINT:
        at, _ = scanning.digits(text, at + 1, p.size(text))
    if at < p.size(text) or below < least + (not is_negative):
        return None
    return below if is_negative else -below
