import random
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import pyarrow as pa
import pytest

from support import routes
from twinudf import functions as T


def spellings(count):
    """Addresses, of which about half have a character added, dropped or changed."""
    rng = random.Random(0)
    for _ in range(count):
        six = IPv6Address(sum(rng.choice([0, 0, 1, 0xABCD]) << 16 * i for i in range(8)))
        four = IPv4Address(bytes(rng.choices([0, 10, 10, 255], k=4)))
        mixed = f"{six.exploded[:30]}{four}"
        text = rng.choice(
            [
                str(four),
                str(four),
                str(six),
                str(six).upper(),
                six.exploded,
                mixed,
                f"::{four}",
                f"{six}%eth0",
            ]
        )
        for _ in range(rng.choice([0, 0, 1, 2])):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(["", *"::..01a6g% /٣"]) + text[at + rng.randrange(2) :]
        yield text


def parsed(parse, text, **options):
    try:
        return parse(text, **options)
    except ValueError:
        return None


def test_against_ipaddress(twin):
    rng, texts = random.Random(1), list(spellings(20_000))
    lengths = [
        "",
        "/",
        "/0",
        "/1",
        "/8",
        "/017",
        "/32",
        "/33",
        "/64",
        "/127",
        "/129",
        "/-1",
        "/8/8",
    ]
    masks = ["/255.255.0.0", "/0.0.0.255", "/0.0.0.0", "/255.255.255.255", "/255.0.255.0"]
    networks = {text + rng.choice(lengths + masks) for text in texts}
    sound = sorted(text for text in networks if parsed(ip_network, text, strict=False))
    given = [(text, rng.choice(sound)) for text in texts] + [(n.split("/")[0], n) for n in sound]
    expected = [
        (a := parsed(ip_address, text)) and a in ip_network(n, strict=False) for text, n in given
    ]
    found = twin("ip_in_cidr", *map(pa.array, zip(*given, strict=True)))
    assert not [row for row in zip(given, found, expected, strict=True) if row[1] != row[2]][:3]
    for network in sorted(networks - set(sound))[
        :: 5000 if isinstance(twin, routes.Queries) else 9
    ]:
        with pytest.raises(Exception, match=r"network must be like|a row was rejected"):
            twin("ip_in_cidr", pa.array(["::"]), pa.array([network]))


def test_a_string_is_the_network_itself(route):
    if not isinstance(route, routes.Functions):
        pytest.skip("only twinudf.functions takes column names")
    table = route.table(pa.array(["10.0.0.1", "11.0.0.1"]))
    assert route.collect(table, T.ip_in_cidr("c0", "10.0.0.0/8")) == [True, False]
