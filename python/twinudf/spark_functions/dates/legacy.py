"""Whether SimpleDateFormat might take a text that the new parser has refused.

Under the EXCEPTION policy Spark raises for such a text, and gives NULL for any other. A wrong "yes"
only hands the row over, so this follows the legacy parser as far as everyday dirty data needs.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.dates.days import days_in
from twinudf.compiler.library.parsing import peek
from twinudf.compiler.library.registry import inline
from twinudf.spark_functions.dates import scanning
from twinudf.spark_functions.dates.gregorian import MONTHS, SHORT_MONTHS
from twinudf.spark_functions.dates.scanning import MINUS, SPACE

_TOKEN = re.compile(r"([A-Za-z])\1*|''|'(?:[^']|'')*'|.", re.DOTALL)
_ANY = -(2**31), 2**31
_RANGES = {
    **dict.fromkeys("LM", (1, 12)),
    **dict.fromkeys("ms", (0, 59)),
    "y": (1, 2**31),
    "d": (1, 31),
    "D": (1, 366),
    "H": (0, 23),
    "k": (1, 24),
    "K": (0, 11),
    "h": (1, 12),
    "S": (0, 999),
}
_SAME_FIELD = str.maketrans("Lkh", "MHK")
_NAMES = {"M": (*MONTHS, *SHORT_MONTHS), "a": ("AM", "PM")}
_NAN = scanning.phrase("NaN", any_case=False)
_TAB, _EXPONENT = b"\tE"
_FAILED, _UNKNOWN = -1, -2


@dataclass(frozen=True, eq=False)
class Step:
    kind: str
    """One of "literal", "name", "number", and "other", which is not followed."""
    content: Any = None
    field: str = ""
    """Empty if a later step overwrites it."""
    width: int = 0
    """Of a number that another follows directly."""
    bounds: tuple[int, int] = _ANY


def steps_of(pattern: str) -> tuple[Step, ...] | None:
    """None if the legacy parser rejects the pattern, and so every text."""
    tokens = [found[0] for found in _TOKEN.finditer(pattern)]
    if any(re.fullmatch("'|[OVvx]+|X{4,}", token) for token in tokens):
        return None
    return tuple(_step(token, tokens[at + 1 :]) for at, token in enumerate(tokens))


def _is_number(token: str) -> bool:
    return token[0] in _RANGES and (token[0] not in "LM" or len(token) <= 2)


def _step(token: str, later: list[str]) -> Step:
    if not (token.isascii() and token.isalpha()):
        text = token[1:-1].replace("''", "'") or token[0]
        return Step("literal", scanning.phrase(text, any_case=False))
    field = token[0].translate(_SAME_FIELD)
    field *= all(other[0].translate(_SAME_FIELD) != field for other in later)
    if _is_number(token):
        bounds = _ANY if not field else (0, 2**31) if token in ("y", "yy") else _RANGES[token[0]]
        return Step("number", None, field, len(token) * any(map(_is_number, later[:1])), bounds)
    if token[0] in _NAMES:
        return Step("name", tuple(map(scanning.phrase, _NAMES[token[0]])), field)
    return Step("other")


@inline
def might_take(text: bytes, steps: tuple[Step, ...]) -> bool:
    """It reads only the start of a text, and checks each field's range."""
    at, year, month, day = 0, 0, 1, 1
    for step in p.unrolled(steps):
        if step.kind == "other":
            return at < p.size(text)
        if step.kind == "literal":
            at, value = (
                at + step.content.size if scanning.has(text, at, step.content) else _FAILED,
                0,
            )
        elif step.kind == "name":
            at, value = scanning.choice(text, at, step.content)
            value = value % 12 + 1
        else:
            at, value = _number(text, at, step.width, *step.bounds)
        if at < 0:
            return at == _UNKNOWN
        year = value if step.field == "y" else year
        month = value if step.field == "M" else month
        day = value if step.field == "d" else day
    return day <= days_in(year & 3, month)  # any fourth year may be a leap year: a Julian one


def _number(text: bytes, at: int, width: int, least: int, most: int) -> tuple[int, int]:
    if width > 0:
        if at + width > p.size(text):
            return _FAILED, 0
        text = p.view(text, 0, at + width)
    while peek(text, at) == SPACE or peek(text, at) == _TAB:
        at += 1
    if scanning.has(text, at, _NAN):
        return at + _NAN.size if least <= 0 else _FAILED, 0
    start = at + (peek(text, at) == MINUS)
    end, value = scanning.digits(text, start, 18)
    has_exponent = peek(text, end) == _EXPONENT and (
        scanning.is_digit(text, end + 1)
        or peek(text, end + 1) == MINUS
        or peek(text, end + 1) > 127
    )
    is_odd = scanning.is_other_digit(text, end) or (least < 0 and peek(text, end) > 127)  # as is ∞
    if is_odd or (end > start and has_exponent) or scanning.is_digit(text, end):
        return _UNKNOWN, 0
    value = ((-value if start > at else value) + 2**31 & 0xFFFFFFFF) - 2**31  # Java keeps 32 bits
    return end if end > start and least <= value <= most else _FAILED, value
