import pytest

from support import oracles
from support.inputs import real_column, strings, texts
from support.routes import to_values

R = "\ufffd".encode()
MALFORMED = [b"%-1", b"100%", b"a%2", b"a%20b%zz", b"%", b"%%20", "%中".encode()]
DECODED = {
    b"": b"",
    b"a+b%2Bc%20d": b"a b+c d",
    b"%c3%A9%F0%9F%98%80": "é😀".encode(),
    b"%2541": b"%41",
    b"%00": b"\0",
    b"x%88y": b"x" + R + b"y",
    b"%E4%B8": R,
    b"%C0%80": R + R,
    b"%ED%A0%80": R,
    b"%F4%90%80%80": R * 4,
    b"%C3\xa9": R + R,  # an escape and a raw byte do not make a character together
    b"\xc3%A9": R + R,
    b"\xff": R,
}
# What Java 17 takes and Java 25 does not.
ODD = {b"%+1": b"\x01", b"%-0": b"\0", "%\u0664\u0661".encode(): b"A", "%4\uff21".encode(): b"J"}


@pytest.mark.parametrize("name", ["url_decode", "try_url_decode"])
def test_known_decodings(route, name):
    assert route(name, strings(list(DECODED))) == list(DECODED.values())


def test_malformed_escapes_give_null(route):
    rows = [row for bad in MALFORMED for row in (bad, b"41")]  # an escape never spans two rows
    assert route("try_url_decode", strings(rows)) == [None, b"41"] * len(MALFORMED)


@pytest.mark.smoke
def test_a_malformed_escape_fails(route):
    with pytest.raises(Exception, match=route.bad_url):
        route("url_decode", strings([b"fine", None, b"a%20b%zz", b"fine"]))


def test_odd_escapes_follow_the_jvm(route):
    expected = list(ODD.values()) if route.lenient else [None] * len(ODD)
    assert route("try_url_decode", strings(list(ODD))) == expected


@pytest.mark.parametrize(
    ("name", "expected"), [("url_encode", b"a+b*%7E"), ("url_quote", b"a%20b%2A~")]
)
def test_known_encodings(route, name, expected):
    rows = [b"a b*~", b"", b"\x88", "é+/".encode(), b"\xe4\xb8", b"\xad"]
    replaced = b"%EF%BF%BD"
    assert route(name, strings(rows)) == [expected, b"", replaced, b"%C3%A9%2B%2F", *[replaced] * 2]


def expected_for(route, name, rows):
    options = [route.lenient] if name == "try_url_decode" else []
    return oracles.each(getattr(oracles, name), rows, *options)


@pytest.mark.smoke
@pytest.mark.parametrize("name", ["try_url_decode", "url_encode", "url_quote"])
def test_generated_text(route, name):
    assert route(name, strings(texts())) == expected_for(route, name, texts())


@pytest.mark.parametrize("name", ["try_url_decode", "url_encode"])
def test_real_urls(route, name):
    rows = [
        *to_values(real_column("access-log-urls/requests.parquet", "target")),
        *to_values(real_column("access-log-urls/requests.parquet", "referrer")),
        *to_values(real_column("wikipedia-mars/links.parquet", "url")),
    ]
    assert route(name, strings(rows)) == expected_for(route, name, rows)


@pytest.mark.smoke
def test_the_oracles_are_sparks(queries, setting):
    setting("spark.rapids.sql.enabled", "false")
    digits = [f"%4{chr(c)}".encode() for c in range(0x10000) if not 0xD800 <= c < 0xE000]
    rows = [*texts(), *ODD, *digits]
    decoded = expected_for(queries, "try_url_decode", rows)

    def sparks(name, rows):
        result = queries.table(strings(rows)).selectExpr("id", f"binary({name}(c0))")
        assert "twinudf" not in result._jdf.queryExecution().executedPlan().toString()
        return [value if value is None else bytes(value) for _, value in sorted(result.collect())]

    assert sparks("url_encode", texts()) == oracles.each(oracles.url_encode, texts())
    assert queries.spark.version < "4" or sparks("try_url_decode", rows) == decoded
    sound = [(row, value) for row, value in zip(rows, decoded, strict=True) if value is not None]
    assert sparks("url_decode", [row for row, _ in sound]) == [value for _, value in sound]
