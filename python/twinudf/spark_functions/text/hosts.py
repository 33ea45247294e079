"""The hosts and ports that java.net.URI takes."""

from __future__ import annotations

import string

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library import scanning
from twinudf.compiler.library.searching import search


def marks_of(characters: str) -> bytes:
    """For `skip_marked`: 1 for each of these bytes."""
    return bytes(chr(byte) in characters for byte in range(256))


HEX = marks_of(string.hexdigits)
_DIGITS = marks_of(string.digits)
_IN_A_LABEL = marks_of(string.ascii_letters + string.digits + "-")
_IN_A_SCOPE = marks_of(string.ascii_letters + string.digits + "_.")
_LONGEST_IPV4 = len("255.255.255.255")


def _end_of_number(data: bytes, at: int, most: int) -> int:
    """Or -1, if it is larger."""
    value = 0
    while at < p.size(data) and _DIGITS[data[at]]:
        value, at = 10 * value + data[at] - ord("0"), at + 1
        if value > most:
            return -1
    return at


def _is_ipv4(host: bytes) -> bool:
    start = 0
    for part in range(4):
        end = _end_of_number(host, start, 255)
        if end <= start or (end == p.size(host)) != (part == 3):
            return False
        if part < 3 and host[end] != ord("."):
            return False
        start = end + 1
    return True


def _is_a_name(host: bytes) -> bool:
    start = last = 0
    while start < p.size(host):
        end = scanning.skip_marked(host, start, _IN_A_LABEL, 0, 1)
        if end == start or ord("-") in (host[start], host[end - 1]):
            return False
        if end < p.size(host) and host[end] != ord("."):
            return False
        last, start = start, end + 1
    return last == 0 or not _DIGITS[host[last]]


def _groups_in(part: bytes, may_end_in_ipv4: bool) -> int:
    """Of 16 bits each. For a malformed part it gives more than an address has."""
    start = count = 0
    while part:
        end = scanning.skip_marked(part, start, HEX, 0, 1)
        if may_end_in_ipv4 and end < p.size(part) and part[end] == ord("."):
            if p.size(part) - start > _LONGEST_IPV4:  # on which some versions of Java fail
                raise p.HandOver("an IPv6 address ends in overlong numbers")
            return count + 2 if _is_ipv4(p.view(part, start, p.size(part))) else 9
        if not 0 < end - start <= 4 or (end < p.size(part) and part[end] != ord(":")):
            return 9
        if end == p.size(part):
            return count + 1
        start, count = end + 1, count + 1
    return 0


def _is_ipv6(inside: bytes) -> bool:
    size, end = p.size(inside), scanning.skip_others(inside, 0, ord("%"))
    address = p.view(inside, 0, end)
    gap = search(address, b"::", 0)
    if gap < 0:
        is_valid = _groups_in(address, True) == 8
    else:
        head, tail = p.view(address, 0, gap), p.view(address, gap + 2, end)
        is_valid = _groups_in(head, False) + _groups_in(tail, True) < 8
    return is_valid and (
        end == size
        or (end + 1 < size and scanning.skip_marked(inside, end + 1, _IN_A_SCOPE, 0, 1) == size)
    )


def size_of(server: bytes) -> int:
    """Of the host in a host with an optional port, or 0 if it is not that."""
    if server.startswith(b"["):
        end = scanning.skip_others(server, 0, ord("]")) + 1
        is_valid = end <= p.size(server) and _is_ipv6(p.view(server, 1, end - 1))
    else:
        end = scanning.skip_others(server, 0, ord(":"))
        is_valid = _is_a_name(p.view(server, 0, end)) or _is_ipv4(p.view(server, 0, end))
    if is_valid and end < p.size(server):
        port_end = _end_of_number(server, end + 1, 2**31 - 1)
        is_valid = server[end] == ord(":") and port_end == p.size(server)
    return end if is_valid else 0
