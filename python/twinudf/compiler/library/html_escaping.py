"""`html.escape` and `html.unescape`."""

from __future__ import annotations

import html
import re
from html.entities import html5
from sys import maxunicode

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning
from twinudf.compiler.library.parsing import MOST_DIGITS, digit_value
from twinudf.compiler.library.registry import implements

_IS_SPECIAL = bytes(html.escape(chr(byte)) != chr(byte) for byte in range(256))
_REFERENCE = re.compile(r"&(?:#[0-9]+|#[xX][0-9a-fA-F]+|[^\t\n\f <&#;]{1,32});?")
_FIRST_PLAIN = 0xA0
_BELOW_PLAIN = [html.unescape(f"&#{code};") for code in range(_FIRST_PLAIN)]
_LONGEST_BARE = max(len(name) for name in html5 if not name.endswith(";"))


@implements(html.escape)
def escape(s: str, quote: int | None = True) -> str:
    if scanning.skip_marked(s, 0, _IS_SPECIAL, 0, 0) == p.size(s):
        return s
    made = s.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return made.replace('"', "&quot;").replace("'", "&#x27;") if quote else made


def _by_number(digits: str, base: int) -> str:
    if p.size(digits) > MOST_DIGITS:
        raise p.HandOver("a character reference has thousands of digits")
    code = 0
    for byte in p.as_bytes(digits):
        code = min(code * base + digit_value(byte), maxunicode + 1)
    if code < _FIRST_PLAIN:
        return _BELOW_PLAIN[code]
    if code > maxunicode or 0xD800 <= code <= 0xDFFF:
        return "\ufffd"
    is_noncharacter = 0xFDD0 <= code <= 0xFDEF or code & 0xFFFE == 0xFFFE
    return "" if is_noncharacter else chr(code)


def _resolved(reference: str) -> str:
    name = reference[1:]
    if name.startswith("#"):
        digits = name[1:].removesuffix(";")
        return _by_number(digits[1:], 16) if digits[0] in "xX" else _by_number(digits, 10)
    if (found := html5.get(name)) is not None:
        return found
    for size in range(min(len(name) - 1, _LONGEST_BARE), 1, -1):
        if (found := html5.get(name[:size])) is not None:
            return found + name[size:]
    return reference


@implements(html.unescape)
def unescape(s: str) -> str:
    return _REFERENCE.sub(lambda found: _resolved(found[0]), s) if "&" in s else s
