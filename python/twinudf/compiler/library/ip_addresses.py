"""`ipaddress`, for IPv4. An address is its number, and a network adds its prefix's length."""

from __future__ import annotations

import ipaddress
import operator
from bisect import bisect_right
from ipaddress import AddressValueError, IPv4Address, IPv4Network, NetmaskValueError
from typing import Any, TypeAlias

from twinudf.compiler.library import primitives as p
from twinudf.compiler.library.float_digits import NINE, ZERO
from twinudf.compiler.library.registry import folded, implements, inline

CapturedNetwork: TypeAlias = Any

_ALL = 2**32 - 1
_IPV6 = "an address may be IPv6"
_TESTS = "global link_local loopback multicast private reserved unspecified"


def _number(text: str) -> int:
    """Or -1."""
    number, octet, digits, dots = 0, 0, 0, 0
    for byte in p.as_bytes(text):
        if byte == ord(".") and digits > 0 and dots < 3:
            number, octet, digits, dots = number << 8 | octet, 0, 0, dots + 1
        elif ZERO <= byte <= NINE and (digits == 0 or octet > 0) and 10 * octet + byte - ZERO < 256:
            octet, digits = 10 * octet + byte - ZERO, digits + 1
        else:
            return -1
    return number << 8 | octet if digits > 0 and dots == 3 else -1


@inline
def _given(address: int | str | None) -> int:
    if isinstance(address, int):
        return address if address <= _ALL else -1
    return -1 if address is None else _number(address)


@implements(IPv4Address)
def address_v4(address: int | str | None) -> Any:
    if (number := _given(address)) < 0:
        raise AddressValueError
    return p.record(IPv4Address, number)


@implements(ipaddress.ip_address)
def any_address(address: int | str | None) -> Any:
    if (number := _given(address)) >= 0:
        return p.record(IPv4Address, number)
    if address is not None and (address > 0 if isinstance(address, int) else "::" in address):
        raise p.HandOver(_IPV6)
    if isinstance(address, str) and address.count(":") >= 6:
        raise p.HandOver(_IPV6)
    raise ValueError


@implements(int)
@inline
def number_of(address: IPv4Address, /) -> Any:
    return p.part(address, 0)


def _dotted(number: int) -> str:
    return f"{number >> 24}.{number >> 16 & 255}.{number >> 8 & 255}.{number & 255}"


@implements(str, IPv4Address.compressed, IPv4Address.exploded)
def address_text(address: IPv4Address, /) -> str:
    return _dotted(number_of(address))


@implements(IPv4Address.packed)
def packed(address: IPv4Address, /) -> bytes:
    return bytes([number_of(address) >> shift & 255 for shift in range(24, -8, -8)])


@implements((IPv4Address, "version"))
def version(address: IPv4Address, /) -> int:
    return 4


def _comparison(compare: Any) -> None:
    @implements(compare)
    def of(a: IPv4Address, b: IPv4Address, /) -> Any:
        return compare(number_of(a), number_of(b))


for _compare in (operator.eq, operator.lt, operator.le, operator.gt, operator.ge):
    _comparison(_compare)


@folded("a test of an address")
def _changes(name: str) -> list[int]:
    """The numbers at which the answer changes, starting from no. The special ranges differ between
    releases, so Python is asked at the ends of each one that it knows."""
    ends = {0}
    for known in vars(vars(IPv4Address)["_constants"]).values():
        for one in known if isinstance(known, list) else [known]:
            if isinstance(one, IPv4Address | IPv4Network):
                network = IPv4Network(one)
                ends |= {int(network[0]), int(network[-1]) + 1 & _ALL}
    changes: list[int] = []
    for end in sorted(ends):
        if getattr(IPv4Address(end), name) != len(changes) % 2:
            changes.append(end)
    return changes


def _test(name: str) -> None:
    @implements(getattr(IPv4Address, name))
    def test(address: IPv4Address, /) -> bool:
        return bisect_right(_changes(name), number_of(address)) & 1 == 1


for _name in _TESTS.split():
    _test(f"is_{_name}")


@implements(IPv4Network)
def network_v4(address: str, strict: int = True) -> Any:
    host, slash, prefix = address.partition("/")
    if "/" in prefix or (number := _number(host)) < 0:
        raise AddressValueError
    if "." in prefix or p.size(prefix) > 9:
        raise p.HandOver("a network has a mask in the place of a prefix's length")
    if slash and not (prefix.isascii() and prefix.isdigit() and int(prefix) <= 32):
        raise NetmaskValueError
    length = int(prefix) if slash else 32
    if strict and number & _ALL >> length:
        raise ValueError
    return p.record(IPv4Network, number & ~(_ALL >> length), length)


@implements(ipaddress.ip_network)
def any_network(address: str | None, strict: int = True) -> Any:
    if address is None:
        raise ValueError
    if ":" in address:
        raise p.HandOver(_IPV6)
    try:
        return network_v4(address, strict)
    except ValueError:
        raise ValueError from None


@implements(str, IPv4Network.with_prefixlen)
def network_text(network: IPv4Network, /) -> str:
    return f"{_dotted(p.part(network, 0))}/{p.part(network, 1)}"


@implements(IPv4Network.prefixlen)
def prefix_length(network: IPv4Network, /) -> Any:
    return p.part(network, 1)


@implements(IPv4Network.num_addresses)
def size(network: IPv4Network, /) -> Any:
    return 1 << 32 - p.part(network, 1)


@implements((IPv4Network, "network_address"))
def first_address(network: IPv4Network, /) -> Any:
    return p.record(IPv4Address, p.part(network, 0))


@implements((IPv4Network, "broadcast_address"))
def last_address(network: IPv4Network, /) -> Any:
    return p.record(IPv4Address, p.part(network, 0) + size(network) - 1)


@implements(operator.contains)
def contains(network: IPv4Network, address: IPv4Address, /) -> Any:
    return 0 <= number_of(address) - p.part(network, 0) < size(network)


@folded("a network")
def _range_of(network: Any) -> tuple[int, int]:
    return (int(network[0]), int(network[-1]) + 1) if network.version == 4 else (0, 0)


@implements(operator.contains)
def captured_contains(network: CapturedNetwork, address: IPv4Address, /) -> Any:
    first, end = _range_of(network)
    return first <= number_of(address) < end
