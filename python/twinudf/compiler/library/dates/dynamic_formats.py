"""`strptime` and `strftime` with a format that is not a constant, such as a column's.

They take the fields in digits. Any other directive, and a text that does not plainly fit, is left
to Python.
"""

from __future__ import annotations

from datetime import datetime
from typing import Any

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.float_digits import NINE, ZERO
from twinudf.compiler.library.parsing import peek

_LETTERS = "YmdHMSfy"
_YEAR, _FRACTION, _SHORT_YEAR = map(_LETTERS.find, "Yfy")
_WIDTHS = b"\4\2\2\2\2\2\6\2"
_OTHER_FORMAT = "a format that is not a constant has a directive other than %Y %y %m %d %H %M %S %f"
_UNFIT = "a text does not plainly fit a format that is not a constant"


def _field(piece: str) -> int:
    """That of the directive whose letter starts this piece."""
    if not piece or (field := _LETTERS.find(piece[0])) < 0:
        raise p.HandOver(_OTHER_FORMAT)
    return field


def _after(data: bytes, at: int, literal: str) -> int:
    if not p.view(data, at, p.size(data)).startswith(p.as_bytes(literal)):
        raise p.HandOver(_UNFIT)
    return at + p.size(literal)


def parsed(text: str, template: str) -> Any:
    """Python's pattern also prefers the most digits, so where this succeeds they agree."""
    first, *pieces = template.split("%")
    data, found, seen = p.as_bytes(text), [1900, 1, 1, 0, 0, 0, 0], 0
    at = _after(data, 0, first)
    for piece in pieces:
        field, number, start = _field(piece), 0, at
        while at - start < _WIDTHS[field] and ZERO <= peek(data, at) <= NINE:
            number, at = 10 * number + data[at] - ZERO, at + 1
        place = _YEAR if field == _SHORT_YEAR else field
        if at - start < (_WIDTHS[field] if place == _YEAR else 1) or seen >> place & 1:
            raise p.HandOver(_UNFIT)
        for _ in range(at - start, 6 if field == _FRACTION else 0):
            number *= 10
        number += 0 if field != _SHORT_YEAR else 2000 if number <= 68 else 1900
        found[place], seen, at = number, seen | 1 << place, _after(data, at, piece[1:])
    if at < p.size(data) or not seen >> _YEAR & 1:
        raise p.HandOver(_UNFIT)
    try:
        return datetime(found[0], found[1], found[2], found[3], found[4], found[5], found[6])
    except ValueError:
        raise p.HandOver(_UNFIT) from None


def written(moment: datetime, template: str) -> str:
    if moment.year < 1000 or "\0" in template:
        raise p.HandOver("a format that is not a constant holds NUL, or met a year under 1000")
    text, *pieces = template.split("%")
    numbers = [moment.year, moment.month, moment.day, moment.hour, moment.minute, moment.second]
    numbers += [moment.microsecond, moment.year % 100]
    for piece in pieces:
        text += str(numbers[_field(piece)]).zfill(_WIDTHS[_field(piece)]) + piece[1:]
    return text
