"""Quoting in `urllib.parse`."""

from __future__ import annotations

from urllib import parse

from twinudf.compiler.library import encoding
from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.hints import Text
from twinudf.compiler.library.parsing import digit_value
from twinudf.compiler.library.registry import implements, inline

_HEX = b"0123456789ABCDEF"
_PERCENT, _PLUS, _SPACE = b"%+ "
UNRESERVED = b"_.-~"


def quoted(data: bytes, safe: bytes, also_safe: bytes, space_as_plus: bool) -> str:
    made, used = p.buffer(3 * p.size(data)), 0
    for byte in data:
        if byte == _SPACE and space_as_plus:
            p.store(made, used, _PLUS)
        elif digit_value(byte) < 36 or (byte < 128 and (byte in safe or byte in also_safe)):
            p.store(made, used, byte)
        else:
            p.store(made, used, _PERCENT)
            p.store(made, used + 1, _HEX[byte >> 4])
            p.store(made, used + 2, _HEX[byte & 15])
            used += 2
        used += 1
    return p.as_str(p.view(made, 0, used), True)


@implements(parse.quote)
def quote(string: Text, safe: str = "/") -> str:
    return quoted(p.as_bytes(string), UNRESERVED, safe.encode(), False)


@implements(parse.quote_plus)
def quote_plus(string: Text, safe: str = "") -> str:
    return quoted(p.as_bytes(string), UNRESERVED, safe.encode(), True)


def escape_at(data: bytes, at: int) -> int:
    """The byte that %XX stands for, or -1."""
    if at + 2 >= p.size(data):
        return -1
    high, low = digit_value(data[at + 1]), digit_value(data[at + 2])
    return high << 4 | low if high < 16 and low < 16 else -1


def unquoted(data: bytes, plus_as_space: bool) -> bytes:
    made, used, at, seen = p.buffer(p.size(data)), 0, 0, 0
    while at < p.size(data):
        byte = data[at]
        if byte == _PERCENT and (escaped := escape_at(data, at)) >= 0:
            byte, at = escaped, at + 2
        elif byte == _PLUS and plus_as_space:
            byte = _SPACE
        p.store(made, used, byte)
        used, at, seen = used + 1, at + 1, seen | byte
    return p.as_bytes(p.as_str(p.view(made, 0, used), seen < 128))


@implements(parse.unquote_to_bytes)
def unquote_to_bytes(string: Text) -> bytes:
    return unquoted(p.as_bytes(string), False)


@inline
def _decoded(text: Text, plus_as_space: bool, name: str, errors: str) -> str:
    """Python decodes between the characters past ASCII. Those are whole, so nothing changes."""
    if not p.is_known(name) or name not in encoding.UTF_8 or errors == "strict":
        p.refuse("unquoting with this encoding or handler", "Leave them out.")
    return encoding.from_utf8(unquoted(p.as_bytes(text), plus_as_space), encoding.handling(errors))


@implements(parse.unquote)
@inline
def unquote(string: Text, encoding: str = "utf-8", errors: str = "replace") -> str:
    return _decoded(string, False, encoding, errors)


@implements(parse.unquote_plus)
@inline
def unquote_plus(string: str, encoding: str = "utf-8", errors: str = "replace") -> str:
    return _decoded(string, True, encoding, errors)
