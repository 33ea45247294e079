"""Splits a datetime pattern into pieces, by the rules of Spark and of DateTimeFormatterBuilder."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from twinudf.spark_functions.dates.gregorian import MONTHS, SHORT_MONTHS, SHORT_WEEKDAYS, WEEKDAYS
from twinudf.spark_functions.expression import Expression, UnsupportedArguments

POLICY = "spark.sql.legacy.timeParserPolicy"
LEFT_TO_SPARK = "a pattern that is a column, and the `LEGACY` parser policy"

_TOKEN = re.compile(r"([A-Za-z])\1*|'(?:[^']|'')*'|.", re.DOTALL)
_COUNTS = {
    **dict.fromkeys("aF", (1,)),
    **dict.fromkeys("dHhKkms", (1, 2)),
    **dict.fromkeys("EGLMQqz", (1, 2, 3, 4)),
    **dict.fromkeys("XxZ", (1, 2, 3, 4, 5)),
    **dict.fromkeys("Ov", (1, 4)),
    "D": (1, 2, 3),
    "S": tuple(range(1, 10)),
    "V": (2,),
    "y": tuple(range(1, 7)),
}
_QUARTERS = ("Q1", "Q2", "Q3", "Q4"), tuple(f"{n} quarter" for n in ("1st", "2nd", "3rd", "4th"))
_NAMES = {
    **dict.fromkeys("LM", (SHORT_MONTHS, MONTHS)),
    **dict.fromkeys("Qq", _QUARTERS),
    "E": (SHORT_WEEKDAYS, WEEKDAYS),
    "G": (("BC", "AD"), ("Before Christ", "Anno Domini")),
    "a": (("AM", "PM"),),
}


class Piece(NamedTuple):
    letter: str
    """Or a bracket of an optional section. Empty for a literal."""
    width: int = 0
    """How often the letter is repeated."""
    text: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        """Of its values in order, unless it is a number."""
        if self.letter not in _NAMES or (self.letter in "LMQq" and self.width <= 2):
            return ()
        return _NAMES[self.letter][self.width == 4]


def check_policy(expression: Expression) -> None:
    if expression.setting(POLICY) == "legacy":
        raise UnsupportedArguments(f"{POLICY}=LEGACY")


def pattern_of(expression: Expression) -> str:
    check_policy(expression)
    return str(expression.arguments[1].constant("a pattern"))


def for_formatting(pattern: str) -> list[Piece]:
    return _balanced([*_pieces(pattern)])


def for_parsing(pattern: str) -> list[Piece]:
    pieces = _balanced([*(_split_at_quotes if "S" in pattern else _pieces)(pattern)])
    if any(piece.letter in ("E", "F", "Q", "q") for piece in pieces):
        raise _rejected()
    return pieces


def _rejected() -> UnsupportedArguments:
    return UnsupportedArguments("a pattern that Spark rejects")


def _pieces(pattern: str) -> Iterator[Piece]:
    for found in _TOKEN.finditer(pattern):
        token, letter = found[0], found[1]
        if letter == "g":
            raise UnsupportedArguments("the pattern letter g")
        if token in ("'", "{", "}", "#") or (letter and len(token) not in _COUNTS.get(letter, ())):
            raise _rejected()
        if letter or token in ("[", "]"):
            yield Piece(token[0], len(token))
        else:
            yield Piece("", text=token[1:-1].replace("''", "'") or token[0])


def _split_at_quotes(pattern: str) -> Iterator[Piece]:
    """Spark takes a pattern with a fraction apart itself, and reads doubled quotes its own way."""
    if re.search("S.*[\n\r\x85\u2028\u2029]", pattern):
        raise UnsupportedArguments("a pattern with a line break after its fraction")
    for at, part in enumerate(pattern.rstrip("'").split("'")):
        if at % 2 or (at and not part):
            yield Piece("", text=part or "'")
        else:
            yield from _pieces(part)


def _balanced(pieces: list[Piece]) -> list[Piece]:
    """A section that is left open ends with the pattern."""
    depth = 0
    for piece in pieces:
        depth += (piece.letter == "[") - (piece.letter == "]")
        if depth < 0:
            raise _rejected()
    return pieces + [Piece("]")] * depth
