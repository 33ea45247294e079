from __future__ import annotations

import re

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import string_builder
from twinudf.compiler.library.regex.matches import end_of, start_of, text_of
from twinudf.spark_functions.expression import Expression, UnsupportedArguments
from twinudf.spark_functions.regex import anchors, matcher, preparing, surrogates
from twinudf.spark_functions.regex.syntax import Pattern
from twinudf.spark_functions.table import RowFunction, replaces
from twinudf.spark_functions.text import utf16

_PIECE = re.compile(r"([^\\$]+)|\\(.)|\$\{([A-Za-z0-9]+)\}|\$([0-9]+)", re.DOTALL)


def _pieces_of(replacement: str, pattern: Pattern) -> list[str | int]:
    """Its texts, and the numbers of its groups."""
    pieces: list[str | int] = []
    at = 0
    while found := _PIECE.match(replacement, at):
        plain, escaped, name, digits = found.groups()
        at = found.end()
        while digits and len(digits) > 1 and int(digits) > pattern.groups:
            digits, at = digits[:-1], at - 1
        pieces.append(plain or escaped or (int(digits) if digits else pattern.names.get(name, -1)))
    groups = range(pattern.groups + 1)
    if at < len(replacement) or any(isinstance(one, int) and one not in groups for one in pieces):
        raise UnsupportedArguments("a replacement that Java rejects")
    return pieces


def _start_of_the_search(text: str, position: int) -> int:
    """In bytes, or -1 if Spark makes none."""
    at = utf16.offset(text, position - 1)
    if at < 0 or anchors.is_inside_crlf(p.as_bytes(text), at):
        raise p.HandOver("regexp_replace starts inside a character or a line break")
    return at if at < p.size(text) else -1


def _literal(replacement: str) -> str:
    if "$" in replacement or "\\" in replacement:
        raise p.HandOver("a replacement that is a column has a $ or a backslash")
    return replacement


@replaces(
    "RegExpReplace",
    examples={"regexp_replace": "regexp_replace(s, '(?i)(user)=[^&]*', '$1=x')"},
    left_to_spark=preparing.LEFT_WITH_GROUPS,
)
def regexp_replace(expression: Expression) -> RowFunction:
    pattern, given = preparing.pattern_of(expression), expression.arguments[2]
    position = expression.arguments[3].constant("a position")
    listed = _pieces_of(given.constant("a replacement"), pattern) if given.is_constant else None
    regex, numbers = preparing.prepare(
        pattern, [one for one in listed or () if isinstance(one, int)]
    )
    pieces = tuple(numbers[one] if isinstance(one, int) else one for one in listed or ())
    is_constant = given.is_constant
    if listed == [] and all(one.is_empty for one in surrogates.inside_a_pair(pattern.root)):
        regex = regex._replace(matches_inside_pairs=False)  # the two halves stay together

    def row(text: str, _pattern: str, replacement: str, _position: int) -> str:
        start = 0 if position == 1 else _start_of_the_search(text, position)
        if start < 0:
            return text
        region, size = p.view(text, start, p.size(text)), p.size(text)
        made, used, done = b"", 0, -1
        for slots in matcher.each(regex, region):
            gap = p.view(text, max(done, 0), start + start_of(slots, 0))
            done = start + end_of(slots, 0)
            made = string_builder.with_room(made, used, p.size(gap) + size - done)
            used = p.copy(made, used, gap)
            for piece in p.unrolled(pieces if is_constant else (_literal(replacement),)):
                new = text_of(region, slots, piece) if isinstance(piece, int) else piece
                made = string_builder.with_room(made, used, p.size(new) + size - done)
                used = p.copy(made, used, new)
        if done < 0:
            return text
        return p.as_str(p.view(made, 0, p.copy(made, used, p.view(text, done, size))), False)

    return row
