"""The parts of a URL and of its query, from `urllib.parse`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import Any
from urllib import parse
from urllib.parse import ParseResult, SplitResult

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning, searching, url_quoting
from twinudf.compiler.library.hints import UrlParts
from twinudf.compiler.library.lazy_constants import lazy
from twinudf.compiler.library.python_versions import accepts
from twinudf.compiler.library.registry import implements, inline

_COLON, _SLASH, _QUESTION, _HASH = b":/?#"
_IN_A_SCHEME = bytes(chr(byte) in parse.scheme_chars for byte in range(256))
_WITH_PARAMS = frozenset(parse.uses_params)
_LOW = "".join(map(chr, range(33)))
_STRIPS = parse.urlsplit(" a").path == "a"
_ANY_FIRST = parse.urlsplit("1a:b").scheme == "1a"
_CHECKS_BRACKETS = not accepts(lambda: parse.urlsplit("//[x]"))
_SIGNED_PORTS = accepts(lambda: parse.urlsplit("//a:+1").port)
_BRACKETED = re.compile(r"(?:[^\[\]]*@)?\[([^\[\]@]*)\](?::[^\[\]@]*)?")
_HEXTETS = re.compile(r"(?:[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4})*)?")
_OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_IPV4_END = re.compile(rf":{_OCTET}(?:\.{_OCTET}){{3}}\Z")
_NO_ADDRESS = re.compile(r"(?!v)[0-9a-fA-F:.]*[^0-9a-fA-F:.%].*|[0-9a-fA-F:]*")
# The characters past ASCII that NFKC turns into something with a delimiter.
_HIDDEN = lazy(
    lambda: frozenset(
        c
        for c in filter(unicodedata.decomposition, map(chr, range(128, 0x30000)))
        if set(unicodedata.normalize("NFKC", c)) & set("/?#@:")
    )
)


def _is_ipv6(host: str) -> bool:
    head, gap, tail = _IPV4_END.sub(":0:0", host).partition("::")
    if not (_HEXTETS.fullmatch(head) and _HEXTETS.fullmatch(tail)):
        return False
    count = head.count(":") + tail.count(":") + bool(head) + bool(tail)
    return count < 8 if gap else count == 8


def _check_brackets(netloc: str) -> None:
    if "[" not in netloc or "]" not in netloc:
        raise ValueError
    found = _BRACKETED.fullmatch(netloc)
    host = found[1] or "" if found else "v"
    if _CHECKS_BRACKETS and not _is_ipv6(host):
        if not _NO_ADDRESS.fullmatch(host):
            raise p.HandOver("a URL has brackets of a kind that versions of Python disagree on")
        raise ValueError


def _split(url: str, scheme: str, has_fragments: bool) -> Any:
    if _STRIPS and url and p.as_bytes(url)[0] <= 32:
        url = url.lstrip(_LOW)
    if scanning.skip_graphic(url, 0) < p.size(url):
        url = url.replace("\t", "").replace("\r", "").replace("\n", "")
    data, size, at = p.as_bytes(url), p.size(url), 0
    while at < size and _IN_A_SCHEME[data[at]]:
        at += 1
    if 0 < at < size and data[at] == _COLON and (_ANY_FIRST or data[0] > ord("9")):
        scheme, at = p.view(url, 0, at).lower(), at + 1
    else:
        at = 0
    start = at = at + 2 if (has_host := p.view(url, at, size).startswith("//")) else at
    has_brackets = False
    while has_host and at < size and data[at] not in (_SLASH, _QUESTION, _HASH):
        has_brackets |= data[at] == ord("[") or data[at] == ord("]")
        at += 1
    netloc, end = p.view(url, start, at), at
    if has_brackets:
        _check_brackets(netloc)
    if not netloc.isascii() and any(c in _HIDDEN for c in netloc):
        raise ValueError
    mark = -1
    while end < size and not (has_fragments and data[end] == _HASH):
        mark = end if mark < 0 and data[end] == _QUESTION else mark
        end += 1
    path = p.view(url, at, end if mark < 0 else mark)
    query = p.view(url, end if mark < 0 else mark + 1, end)
    return p.as_named_tuple(
        SplitResult, (scheme, netloc, path, query, p.view(url, min(end + 1, size), size))
    )


@implements(parse.urlsplit)
@inline
def split(url: str | None, scheme: str = "", allow_fragments: int = True) -> Any:
    """Python takes None for empty bytes."""
    if not p.is_known(scheme) or (scheme and (url is None or not scheme.isalpha())):
        p.refuse("this default scheme", "Test the result's scheme instead.")
    if url is None:
        p.mixes_types()
        return p.as_named_tuple(SplitResult, (b"", b"", b"", b"", b""))
    return _split(url, scheme, allow_fragments != 0)


@implements(parse.urlparse)
@inline
def split_with_params(url: str | None, scheme: str = "", allow_fragments: int = True) -> Any:
    found, netloc, path, query, fragment = split(url, scheme, allow_fragments)
    params = path[:0]
    if isinstance(path, str) and ";" in path and found in _WITH_PARAMS:
        at = path.find(";", max(path.rfind("/"), 0))
        if at >= 0:
            path, params = path[:at], path[at + 1 :]
    return p.as_named_tuple(ParseResult, (found, netloc, path, params, query, fragment))


def _netloc(parts: UrlParts) -> str:
    netloc = parts[1]
    return netloc if isinstance(netloc, str) else ""


def _host_and_port(parts: UrlParts) -> tuple[str, str]:
    both = _netloc(parts).rpartition("@")[2]
    if "[" not in both:
        host, _, port = both.partition(":")
        return host, port
    host, _, rest = both.partition("[")[2].partition("]")
    return host, rest.partition(":")[2]


@implements(SplitResult.hostname)
def hostname(parts: UrlParts, /) -> str | None:
    host, sign, zone = _host_and_port(parts)[0].partition("%")
    return (host.lower() + sign + zone if sign else host.lower()) or None


@implements(SplitResult.port)
def port(parts: UrlParts, /) -> int | None:
    text = _host_and_port(parts)[1]
    if not text:
        return None
    if not (text.isascii() and text.isdigit()):
        if _SIGNED_PORTS:
            raise p.HandOver("a URL has a port that versions of Python disagree on")
        raise ValueError
    if len(text.lstrip("0")) > 5 or int(text) > 65535:
        raise ValueError
    return int(text)


@implements(SplitResult.username)
def username(parts: UrlParts, /) -> str | None:
    user, sign, _ = _netloc(parts).rpartition("@")
    return user.partition(":")[0] if sign else None


@implements(SplitResult.password)
def password(parts: UrlParts, /) -> str | None:
    _, sign, secret = _netloc(parts).rpartition("@")[0].partition(":")
    return secret if sign else None


def _decoded(text: str) -> str:
    for byte in p.as_bytes(text):
        if byte == ord("%") or byte == ord("+"):
            return url_quoting.unquote_plus(text)
    return text


def _fields(query: str | bytes | None, keeps_blanks: int, separator: str) -> Iterator[Any]:
    if not separator:
        raise ValueError
    if isinstance(query, bytes) and query:
        raise p.HandOver("a query is bytes")
    for field in (query if isinstance(query, str) else "").split(separator):
        at = searching.search(field, "=", 0)
        if 0 <= at < p.size(field) - 1 or (field and keeps_blanks):
            at = p.size(field) if at < 0 else at
            value = p.view(field, min(at + 1, p.size(field)), p.size(field))
            yield _decoded(p.view(field, 0, at)), _decoded(value)


@implements(parse.parse_qsl)
def pairs(qs: str | bytes | None, keep_blank_values: int = 0, *, separator: str = "&") -> Any:
    return list(_fields(qs, keep_blank_values, separator))


@implements(parse.parse_qs)
def by_name(qs: str | bytes | None, keep_blank_values: int = 0, *, separator: str = "&") -> Any:
    found: dict[str, list[str]] = {}
    for name, value in _fields(qs, keep_blank_values, separator):
        if name in found:
            found[name].append(value)
        else:
            found[name] = [value]
    return found
