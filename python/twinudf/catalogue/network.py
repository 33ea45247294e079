"""Functions of network addresses."""

from twinudf.catalogue.entry import Function, Kind, only

ENTRIES = (
    Function(
        name="ip_in_cidr",
        family="network",
        parameters=("address", "network"),
        literals=("network",),
        signatures=only(Kind.STRING, Kind.STRING, Kind.BOOLEAN),
        summary="Whether an IPv4 or IPv6 address lies in a network.",
        details="It is `ip_address(address) in ip_network(network, strict=False)` of Python's "
        "`ipaddress`. So an address of the other version gives false, ::ffff:10.0.0.1 included.",
        bad_input="A malformed address gives NULL. A malformed network fails the query.",
        row_error="network must be like 10.0.0.0/8 or 2001:db8::/32, got {1} other bytes.",
        example=(
            ("10.1.2.3", "10.0.0.0/8", True),
            ("2001:db9::1", "2001:db8::/32", False),
            ("unknown", "10.0.0.0/8", None),
            (None, "10.0.0.0/8", None),
        ),
    ),
)
