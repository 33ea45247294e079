"""Splits and checks a URI as java.net.URI does."""

from __future__ import annotations

import string

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning
from twinudf.compiler.library.text import code_at, width_at
from twinudf.spark_functions.text import hosts

_UNRESERVED = string.ascii_letters + string.digits + "-_.!~*'()"
_LETTERS = hosts.marks_of(string.ascii_letters)
_IN_A_SCHEME = hosts.marks_of(string.ascii_letters + string.digits + "+-.")
_IN_A_USER = hosts.marks_of(_UNRESERVED + ";:&=+$,")
_IN_AN_AUTHORITY = hosts.marks_of(_UNRESERVED + ";:&=+$,@")
_IN_A_PATH = hosts.marks_of(_UNRESERVED + ";:&=+$,@/")
_IN_A_QUERY = hosts.marks_of(_UNRESERVED + ";:&=+$,@/?[]")
_DELIMITERS = hosts.marks_of("/?#")
_DELIMITERS_AND_COLON = hosts.marks_of("/?#:")
_SPACES = (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)
_MALFORMED = (-1, -1, -1, -1, -1)


def _skip(data: bytes, at: int, allowed: bytes) -> int:
    """Also passes escapes, and all that is visible past ASCII."""
    while True:
        at = scanning.skip_marked(data, at, allowed, 0, 1)
        if at == p.size(data):
            return at
        if data[at] == ord("%"):
            if at + 2 >= p.size(data) or not hosts.HEX[data[at + 1]] & hosts.HEX[data[at + 2]]:
                return at
            at += 3
        else:
            code = code_at(p.recast(data, "str"), at)
            if code <= 0xA0 or 0x2000 <= code <= 0x200A or code in _SPACES:
                return at
            at += width_at(p.recast(data, "str"), at)


def _has(data: bytes, at: int, byte: int) -> bool:
    return at < p.size(data) and data[at] == byte


def host_of(authority: bytes) -> tuple[int, int]:
    """Its start and end. Java takes an authority that names no server too, and then it is empty."""
    user = _skip(authority, 0, _IN_A_USER)
    start = user + 1 if _has(authority, user, ord("@")) else 0
    return start, start + hosts.size_of(p.view(authority, start, p.size(authority)))


def _end_of_authority(data: bytes, start: int) -> int:
    """Or -1."""
    plain = _skip(data, start, _IN_AN_AUTHORITY)
    end = scanning.skip_marked(data, plain, _DELIMITERS, 0, 0)
    if plain < end:
        first, last = host_of(p.view(data, start, end))
        return end if first < last else -1
    return end if start < p.size(data) else -1


def split(data: bytes) -> tuple[int, int, int, int, int]:
    """Where the scheme ends, the authority starts, the path starts and ends, and the query ends.

    The first is -1 for a malformed URI. One such as `mailto:a@b` has -1 for the path's start.
    """
    scheme = scanning.skip_marked(data, 0, _DELIMITERS_AND_COLON, 0, 0)
    if not _has(data, scheme, ord(":")):
        scheme = 0
    elif not _LETTERS[data[0]] or scanning.skip_marked(data, 0, _IN_A_SCHEME, 0, 1) < scheme:
        return _MALFORMED
    authority = path = scheme + (scheme > 0)
    if scheme > 0 and not _has(data, path, ord("/")):
        end = query = _skip(data, path, _IN_A_QUERY)
        if end == path:
            return _MALFORMED
        authority = path = -1
    else:
        if _has(data, path, ord("/")) and _has(data, path + 1, ord("/")):
            authority, path = path + 2, _end_of_authority(data, path + 2)
            if path < 0:
                return _MALFORMED
        query = _skip(data, path, _IN_A_PATH)
        end = _skip(data, query, _IN_A_QUERY) if _has(data, query, ord("?")) else query
    last = _skip(data, end + 1, _IN_A_QUERY) if _has(data, end, ord("#")) else end
    return (scheme, authority, path, query, end) if last == p.size(data) else _MALFORMED
