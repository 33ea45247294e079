from decimal import Decimal
from itertools import product
from random import Random

import pyarrow as pa
import pytest

from support.inputs import real_column
from support.spark_functions import ANSI, Rows

TEXTS = [None, "", "a", "a,b,,c", "aaaaa", "it's é,😀,中", ",x,", "ÿ\\'"]
PARTS = [None, "", ",", "aa", "😀", "é,"]
NUMBERS = [None, -(2**31), -7, -2, -1, 0, 1, 2, 3, 4, 9, 13, 2**31 - 1]
URL_PARTS = ["PROTOCOL", "AUTHORITY", "USERINFO", "HOST", "PATH", "QUERY", "FILE", "REF"]
SUBSTITUTES = {"spark.sql.legacy.codingErrorAction": "true"}


@pytest.fixture(scope="module")
def rows(frame):
    s, t, n = zip(*product(TEXTS, PARTS, NUMBERS), strict=True)
    random = Random(24)
    k = pa.array(random.choices(NUMBERS, k=len(n)), pa.int32())
    return Rows(frame, {"s": s, "t": t, "n": pa.array(n, pa.int32()), "k": k})


def test_parts_and_positions(rows):
    rows.check(
        "overlay(s, t, n)",
        "overlay(s, t, n, k)",
        "overlay(binary(s), binary(t), n, k)",
        "instr(s, t)",
        "locate(t, s, n)",
        "startswith(s, t)",
        "endswith(s, t)",
        "ascii(substr(s, n))",
        "lpad(s, n % 20, t)",
        "rpad(s, n % 20, t)",
        "space(n % 20)",
        *["quote(s)"] * (rows.spark.version >= "4.1"),
    )
    counts = rows.check("split_part(s, t, n % 100)", "substring_index(s, t, n % 100)")
    assert counts["split_part(s, t, n % 100)"]["failed"] == 35  # the part 0


@pytest.mark.parametrize("ansi", [True, False])
def test_elt(rows, ansi):
    call = "elt(n, s, 'x', t)"
    assert ("failed" in rows.check(call, settings={ANSI: str(ansi)})[call]) == ansi


@pytest.fixture(scope="module")
def numbers(frame):
    random = Random(24)
    x = [None, 0.0, -0.0, 0.5, 2.5, 1.005, 0.125, -1e-9, 999.9995, 1e-320, 123456789012.5]
    x += map(float, ["nan", "inf", "-inf"])
    x += [round(random.uniform(-2000, 2000), random.randint(0, 4)) for _ in range(200)]
    x += [random.gauss(0, 10 ** random.randint(-8, 6)) for _ in range(200)]
    whole = [None, 0, -(2**63), 2**63 - 1]
    whole += [random.randint(-(10 ** (at % 19)), 10 ** (at % 19)) for at in range(len(x) - 4)]
    decimals = [None if one is None else Decimal(one % 10**6).scaleb(-9) for one in whole]
    return Rows(
        frame,
        {
            "x": x,
            "l": whole,
            "n": pa.array(random.choices(NUMBERS, k=len(x)), pa.int32()),
            "m": pa.array(decimals, pa.decimal128(12, 9)),
            "s": random.choices(TEXTS, k=len(x)),
        },
    )


def test_format_string(numbers):
    numbers.check(
        "format_string('%d|%<,d|%<+012d|%<-(9d|%<(,015d|%< d', l)",
        "printf('%x %<#020X %<o %2$x %2$#o %3$-6x%%%n', l, n, tinyint(n % 100))",
        "format_string('%s %<12s|%<-9.8s|%s %s %5s %<b %1$b %5$s', s, l, m, n > 0, NULL)",
        "format_string('%f %<.0f %<.2f %<,(012.1f %<+-9.3f|%.2f', x, float(x))",
    )
    numbers.check("format_string('%s %<.15f %<.24f %12s', x, float(x))", handed_over=0.3)


@pytest.mark.parametrize(
    ("call", "phrase"),
    [
        ("format_string(s, n)", "a format that is not a constant"),
        ("format_string('%s', binary(s))", "`%s` of a binary"),
        ("format_string('%d', s)", "`%d` of a string"),
        ("format_string('%e', x)", "`%e`"),
        ("format_string('%-d', n)", "`%-d`"),
        ("format_string('%d %2d', n)", "`%2d`"),
        ("format_string('%d%', n)", "`%`"),
        ("encode(s, 'GBK')", "the character set 'GBK'"),
        ("parse_url(s, 'QUERY', 'a.b')", "a key with the signs of a regular expression"),
    ],
)
def test_arguments_that_are_left_to_spark(numbers, call, phrase):
    numbers.refuses(call, phrase)


def test_encode(rows):
    names = ["utf-8", "US-ASCII", "ISO-8859-1", "UTF-16", "UTF-16LE", "UTF-32"]
    rows.check(*(f"encode(s, '{name}')" for name in names))
    assert "failed" not in rows.check("encode(s, 'US-ASCII')", settings=SUBSTITUTES).popitem()[1]


def test_decode(frame):
    random = Random(24)
    dirt = [bytes([byte]) for byte in b"a\x80\x90\xa0\xbf\xc0\xc3\xe0\xe2\xf0\xf4\xff"]
    dirty = [None, *(b"".join(random.choices(dirt, k=at % 6)) for at in range(400))]
    rows = Rows(frame, {"b": dirty})
    calls = [f"decode(b, '{name}')" for name in ("UTF-8", "US-ASCII", "ISO-8859-1")]
    rows.check(*calls)
    rows.check(*calls[:2], settings=SUBSTITUTES)

    texts = [mark + text for mark in ("", "\ufeff") for text in TEXTS[1:]]
    wide = {
        name.replace("-", ""): [text.encode(name) for text in texts]
        for name in ("utf-16le", "utf-16be", "utf-32be")
    }
    rows = Rows(frame, wide | {"marked": [text.encode("utf-16") for text in texts]})
    rows.check("decode(utf16le, 'UTF-16LE')", "decode(utf32be, 'UTF-32')")
    rows.check("decode(utf16be, 'UTF-16')", "decode(marked, 'UTF-16')")


def random_urls(count):
    random = Random(24)
    choices = [
        ["http://", "https://", "//", "//", "a+b://", "/", "mailto:", "1a:", ":"],
        ["", "", "", "", "ann@", "a:b%20é@", "@", "a@b@"],
        [
            "a.org",
            "x-1.b2.",
            "a_b",
            "a..b",
            "-a",
            "a.1",
            "7",
            "1.2.3.04",
            "1.2.3.256",
            "é.fr",
            "[::1]",
            "[1::2%e0]",
            "[::1.2.3.4]",
            "[1:2:3:4:5:6:7:8]",
            "[1:2:3:4:5:6:7::8]",
            "[1:2]",
            "[::1%]",
            "[]",
            "",
        ],
        ["", "", "", ":80", ":", ":x", ":2147483648"],
        ["", "/", "/a/b;c", "/%C3%A9/é😀", "//"],
        ["", "?", "?k=1&q=", "?aq=1&q=[2]?&q=3"],
        ["", "#", "#top/?"],
    ]
    urls = []
    for _ in range(count):
        url = "".join(map(random.choice, choices))
        at = random.randrange(3 * len(url) + 1)
        dirt = random.choice(["", *" %#:[]@./|\xa0\u2003"]) if at < len(url) else ""
        urls.append(url[:at] + dirt + url[at + random.randrange(2) :])
    return [None, "", *urls]


def test_parse_url(frame):
    rows = Rows(frame, {"s": random_urls(3000)})
    calls = [f"parse_url(s, '{part}')" for part in URL_PARTS] + ["parse_url(s, 'QUERY', 'q')"]
    # In Spark 4 it is a call of a method, which the plugin's own parser would take for some parts.
    counts = rows.check(
        *calls, settings={ANSI: "false", "spark.rapids.sql.expression.Invoke": "false"}
    )
    assert all(count["equal"] > 20 and count["null"] > 500 for count in counts.values())
    assert rows.check(calls[-2], settings={ANSI: "true"})[calls[-2]]["failed"] > 500
    if rows.spark.version >= "4":
        assert "failed" not in rows.check("try_parse_url(s, 'REF')").popitem()[1]


def test_real_rows(frame):
    columns = [
        real_column("access-log-urls/requests.parquet", "referrer")[::5],
        real_column("online-retail/online_retail.parquet", "Description")[::500],
        real_column("wikipedia-mars/links.parquet", "url")[::10],
    ]
    rows = Rows(frame, {"s": pa.concat_arrays(columns)})
    calls = "parse_url(s, 'AUTHORITY')", "parse_url(s, 'FILE')", "split_part(s, '/', -2)"
    rows.check(*calls, settings={ANSI: "false"})
