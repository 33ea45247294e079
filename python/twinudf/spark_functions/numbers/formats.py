"""The formats of `to_number` and `to_char`. Spark has checked them while it analyzed the query."""

from __future__ import annotations

import re
from typing import NamedTuple

from twinudf.spark_functions.expression import Expression, UnsupportedArguments

_PARTS = re.compile(r"(S|MI)?(\$)?([09,]*)(\.)?([09]*)(S|MI|PR)?")
_MOST_DIGITS = 18
LEFT_TO_SPARK = f"a format of over {_MOST_DIGITS} digits"


class Format(NamedTuple):
    before: str
    """The sign before the number: "S", "MI" or none."""
    has_dollar: bool
    whole: str
    """Such as "9,000"."""
    has_point: bool
    places: int
    after: str
    """Likewise, or "PR"."""


def parsed(argument: Expression) -> Format:
    text = argument.constant("a format").upper().replace("D", ".").replace("G", ",")
    if not (parts := _PARTS.fullmatch(text)):
        raise UnsupportedArguments("this format")
    before, dollar, whole, point, fraction, after = parts.groups("")
    if len(whole.replace(",", "") + fraction) > _MOST_DIGITS:
        raise UnsupportedArguments(LEFT_TO_SPARK)
    return Format(before, bool(dollar), whole, bool(point), len(fraction), after)
