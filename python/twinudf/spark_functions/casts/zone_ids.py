"""The IDs that stand for a fixed offset, as Spark's getZoneId takes them."""

from __future__ import annotations

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.parsing import peek
from twinudf.spark_functions.dates import scanning
from twinudf.spark_functions.dates.scanning import COLON, MINUS, PLUS
from twinudf.spark_functions.dates.zones import LARGEST_OFFSET

_PREFIXES = tuple(scanning.phrase(name, any_case=False) for name in ("UTC", "GMT", "UT"))


def offset_of(name: bytes) -> int | None:
    at = max(scanning.choice(name, 0, _PREFIXES)[0], 0)
    if name == b"Z" or at == p.size(name):
        return 0
    sign, packed = peek(name, at), _hhmmss(name, at + 1)
    hours, minutes, seconds = packed // 10_000, packed // 100 % 100, packed % 100
    offset = hours * 3600 + minutes * 60 + seconds
    if packed < 0 or minutes > 59 or seconds > 59 or offset > LARGEST_OFFSET:
        return None
    return offset if sign == PLUS else -offset if sign == MINUS else None


def _hhmmss(name: bytes, start: int) -> int:
    """Or -1. Hours may have one digit, and so may minutes that end the ID after a colon."""
    at, number = scanning.digits(name, start, 6)
    count = at - start
    if at == p.size(name) and count > 2:
        return number * 100 if count == 4 else number if count == 6 else -1
    if not 1 <= count <= 2:
        return -1
    if at == p.size(name):
        return number * 10_000
    end, minutes = scanning.digits(name, at + 1, 2)
    if name[at] != COLON or end == at + 1:
        return -1
    if end == p.size(name):
        return number * 10_000 + minutes * 100
    seconds = scanning.two_digits(name, end + 1)
    is_whole = end == at + 3 and name[end] == COLON and seconds >= 0 and end + 3 == p.size(name)
    return number * 10_000 + minutes * 100 + seconds if is_whole else -1
