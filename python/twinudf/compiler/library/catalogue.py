"""twinudf's own functions, as `twinudf.compute` offers them for lists."""

from __future__ import annotations

import math
from typing import Any

from twinudf import compute
from twinudf.compiler.library import encoding, unicode, urls
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.parsing import digit_value
from twinudf.compiler.library.registry import implements
from twinudf.errors import BadRowError

_PARTS = 8  # partial sums, as in native/drivers/vectors.hpp
_FULLWIDTH = ord("Ａ") - ord("A")


def _word_count(text: str) -> int:
    words, last = 0, 0
    for byte in text.encode():
        words, last = words + (byte > 32 and last <= 32), byte
    return words


def _url_encode(text: str) -> str:
    return urls.quoted(text.encode(), b"-._*", b"", True)


def _url_quote(text: str) -> str:
    return urls.quoted(text.encode(), urls.UNRESERVED, b"", False)


def _java_digit(code: int) -> int:
    """Or -1."""
    is_wide = 0 <= code - _FULLWIDTH < 128
    if code >= 128 and not is_wide:
        return unicode.decimal_value(code) if code < 0x10000 else -1
    value = digit_value(code - _FULLWIDTH * is_wide)
    return value if value < 16 else -1


def _try_url_decode(text: str) -> str | None:
    """As Java 17's URLDecoder, which takes a sign in an escape, and a surrogate for one fault."""
    data: list[int] = []
    for number, part in enumerate(text.split("%")):
        if number > 0:
            if len(part) < 2:
                return None
            is_signed = part[0] == "+" or (part[0] == "-" and _java_digit(ord(part[1])) == 0)
            high, low = 0 if is_signed else _java_digit(ord(part[0])), _java_digit(ord(part[1]))
            if high < 0 or low < 0:
                return None
            byte, last = high << 4 | low, len(data) - 1
            if 0x80 <= byte < 0xC0 and data and data[last] == 0x100:
                data[last] = 0xFF
            elif 0xA0 <= byte < 0xC0 and data and data[last] == 0xED:
                data[last] = 0x100  # two bytes of a surrogate
            else:
                data.append(byte)
        data.extend(part[2 * (number > 0) :].replace("+", " ").encode())
    return encoding.from_utf8(bytes([min(byte, 0xFF) for byte in data]), encoding.REPLACE)


def _for_lists(target: Any, of_one: Any) -> None:
    @implements(target)
    def of_list(texts: list[Any], /) -> list[Any]:
        if not all(text is None or isinstance(text, str) for text in texts):
            raise p.HandOver("twinudf's text functions take a list of str")
        return [of_one(text) if isinstance(text, str) else None for text in texts]


_for_lists(compute.word_count, _word_count)
_for_lists(compute.url_encode, _url_encode)
_for_lists(compute.url_quote, _url_quote)
_for_lists(compute.try_url_decode, _try_url_decode)


@implements(compute.url_decode)
def url_decode(texts: list[Any], /) -> Any:
    decoded = compute.try_url_decode(texts)
    for row, text in enumerate(texts):
        if isinstance(text, str) and decoded[row] is None:
            raise BadRowError
    return decoded


def _dot(a: list[float], b: list[float]) -> float:
    s = [0.0] * _PARTS
    for at in range(len(a)):
        s[at % _PARTS] += a[at] * b[at]
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]))


def _scaled(vector: list[float]) -> list[float]:
    """By the power of two that brings its largest element near 1."""
    largest = 2.0**-1022
    for x in vector:
        largest = abs(x) if abs(x) > largest else largest
    factor = p.from_bits(2046 - (p.to_bits(min(largest, 2.0**1022)) >> 52) << 52)
    return [x * factor for x in vector]


def _floats(vector: Any) -> list[float]:
    """Without its None."""
    for x in vector if isinstance(vector, list) else [0]:
        if x is not None and not isinstance(x, float):
            p.refuse("cosine_similarity of anything but lists of floats", "Pass [a] and [b].")
    return [x for x in vector if isinstance(x, float)]


def _cosine(first: Any, second: Any) -> float | None:
    if first is None or second is None:
        return None
    a, b = _floats(first), _floats(second)
    if len(first) != len(second):
        raise BadRowError
    if min(len(a), len(b)) < len(first):
        return None
    aa, bb = _dot(a, a), _dot(b, b)
    if not (2.0**-500 < aa < 2.0**500 and 2.0**-500 < bb < 2.0**500):
        a, b = _scaled(a), _scaled(b)
        aa, bb = _dot(a, a), _dot(b, b)
    if aa == 0 or bb == 0:
        return None
    cosine = _dot(a, b) / p.c_sqrt(aa * bb)
    return math.copysign(1.0, cosine) if abs(cosine) > 1 else cosine


@implements(compute.cosine_similarity)
def cosine_similarity(a: list[Any], b: list[Any], /) -> list[Any]:
    if len(a) != len(b):
        raise p.HandOver("cosine_similarity takes lists with equal numbers of vectors")
    return [_cosine(a[row], b[row]) for row in range(len(a))]
