"""The character sets of `encode` and `decode`, and what each version of Spark does with them."""

from __future__ import annotations

from typing import NamedTuple

from twinudf.spark_functions.expression import Expression, UnsupportedArguments

LEFT_TO_SPARK = "a character set that is a column, or other than ASCII, ISO-8859-1 and the UTFs"
BYTE_ORDER_MARK = 0xFEFF


class Charset(NamedTuple):
    unit: int
    """In bytes."""
    limit: int = 0
    """The first code that it lacks, if it is not a UTF."""
    is_little_endian: bool = False
    may_have_a_mark: bool = False
    """Whether a byte order mark at the start is no part of the text."""


_STANDARD = {
    "us-ascii": Charset(1, 128),
    "iso-8859-1": Charset(1, 256),
    "utf-8": Charset(1),
    "utf-16": Charset(2, may_have_a_mark=True),
    "utf-16be": Charset(2),
    "utf-16le": Charset(2, is_little_endian=True),
    "utf-32": Charset(4, may_have_a_mark=True),
}
_ALIASES = {"ascii": "us-ascii", "latin1": "iso-8859-1", "utf8": "utf-8", "utf16": "utf-16"}


def of(expression: Expression) -> tuple[Charset, bool]:
    """Also gives whether Spark fails on what it cannot convert, which Spark 3 never does."""
    _, given, *legacy = expression.arguments
    takes_aliases, substitutes = [one.value for one in legacy] or (True, True)
    name = given.constant("a character set")
    lowered = name.lower() if name.isascii() else name
    charset = _STANDARD.get(_ALIASES.get(lowered, lowered) if takes_aliases else lowered)
    if charset is None:
        raise UnsupportedArguments(f"the character set {name!r}")
    return charset, not substitutes
