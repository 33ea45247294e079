from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.spark_functions.casts.trimming import trim_all
from twinudf.spark_functions.dates import scanning
from twinudf.spark_functions.expression import Expression
from twinudf.spark_functions.table import RowFunction

_TRUE, _FALSE = ("true", "yes", "t", "y", "1"), ("false", "no", "f", "n", "0")
_WORDS = tuple(map(scanning.phrase, _TRUE + _FALSE))


def parser(expression: Expression) -> RowFunction:
    return _parsed


def _parsed(text: bytes) -> bool | None:
    text = trim_all(text)
    end, index = scanning.choice(text, 0, _WORDS)
    return index < len(_TRUE) if end == p.size(text) else None
