"""The catalogue's URL codecs, and `word_count`."""

from __future__ import annotations

from typing import Any

from twinudf.compiler.library import encoding, unicode, url_quoting
from twinudf.compiler.library.catalogue.calls import each_text, for_texts
from twinudf.compiler.library.parsing import digit_value
from twinudf.compiler.library.registry import catalogue_function, implements
from twinudf.errors import BadRowError

_FULLWIDTH = ord("Ａ") - ord("A")


def _word_count(text: str) -> int:
    words, last = 0, 0
    for byte in text.encode():
        words, last = words + (byte > 32 and last <= 32), byte
    return words


def _url_encode(text: str) -> str:
    return url_quoting.quoted(text.encode(), b"-._*", b"", True)


def _url_quote(text: str) -> str:
    return url_quoting.quoted(text.encode(), url_quoting.UNRESERVED, b"", False)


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


for_texts("word_count", _word_count)
for_texts("url_encode", _url_encode)
for_texts("url_quote", _url_quote)
for_texts("try_url_decode", _try_url_decode)


@implements(catalogue_function("url_decode"))
def url_decode(texts: list[Any], /) -> Any:
    decoded = each_text(_try_url_decode, texts)
    for row, text in enumerate(texts):
        if isinstance(text, str) and decoded[row] is None:
            raise BadRowError
    return decoded
