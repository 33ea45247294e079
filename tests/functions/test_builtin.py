"""Against Spark's own functions."""

import itertools
import math
import random
import struct
import unicodedata

import pyarrow as pa
import pytest

from support import routes
from support.inputs import PIECES, strings
from twinudf import functions as T


@pytest.fixture
def sparks(queries, setting):
    """Spark's answers to a call on the columns c0, c1 and so on."""

    def answers(call, *arrays):
        setting("spark.twinudf.replaceBuiltins", "false")
        result = queries.table(*arrays).selectExpr("id", f"{call} AS r")
        if result.dtypes[1][1] == "string":
            result = result.selectExpr("id", "binary(r)")
        return [routes.plain(row[1]) for row in sorted(result.collect(), key=lambda row: row[0])]

    return answers


def random_strings(pieces, count=2000, longest=12):
    rng = random.Random(0)
    pieces = [piece.encode() if isinstance(piece, str) else piece for piece in pieces]
    return strings([b"".join(rng.choices(pieces, k=n % longest)) for n in range(count)])


@pytest.mark.parametrize(
    ("name", "pieces", "longest"),
    [
        ("base64", PIECES, 120),
        ("crc32", PIECES, 40),
        ("soundex", [*"abcdhwlmrBHWZ -é[`@{", b"\xc1"], 9),
        ("unhex", [*"0189afAF" * 9, *"gG/:@`é ", b"\xb0"], 9),
        ("luhn_check", [*"0123456789" * 9, *"٣９𝟗 a²"], 20),
        ("mask", [*PIECES, *"ÉǅΣ٣𝐀"], 9),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_of_one_string(twin, sparks, name, pieces, longest):
    column = random_strings(pieces, longest=longest)
    assert twin(name, column) == sparks(f"{name}(c0)", column)


def test_mask_of_every_character(twin, sparks):
    # Python and the JVM may know different versions of Unicode.
    known = [
        c
        for c in map(chr, range(0x10500))
        if unicodedata.ucd_3_2_0.category(c) == unicodedata.category(c) not in ("Cs", "Cn")
    ]
    column = pa.array(["".join(known[at::64]) for at in range(64)])
    found = twin("mask", column, upper="Ü", lower=None, digit="中", other="_")
    assert found == sparks("mask(c0, 'Ü', NULL, '中', '_')", column)


def test_base64_follows_the_setting(route, setting):
    if not isinstance(route, routes.Functions):
        pytest.skip("the setting is read when twinudf.functions or the JVM builds the call")
    data = pa.array([b"x" * 58])
    assert len(route("base64", data)[0]) == 82
    assert len(route("base64", data, lines="one")[0]) == 80
    setting("spark.sql.chunkBase64String.enabled", "false", route.spark)
    assert [len(route("base64", data, **o)[0]) for o in ({}, {"lines": "mime"})] == [80, 82]


def test_unbase64_takes_what_java_takes(twin, spark):
    decoder, sound, faulty = spark._jvm.java.util.Base64.getMimeDecoder(), {}, []
    for text in map(
        "".join, itertools.chain(*(itertools.product("z=\n", repeat=n) for n in range(6)))
    ):
        try:
            sound[text] = bytes(decoder.decode(text))
        except Exception:  # Java's IllegalArgumentException
            faulty.append(text)
    sound["U3Bh\r\ncms+/é9A"] = bytes(decoder.decode("U3Bh\r\ncms+/é9A"))
    assert twin("unbase64", pa.array(list(sound))) == list(sound.values())
    for text in faulty[:: 100 if isinstance(twin, routes.Queries) else 1]:
        with pytest.raises(Exception, match=r"IllegalArgumentException|a row was rejected"):
            twin("unbase64", pa.array(["", text]))


def test_find_in_set(twin, sparks):
    items, lists = random_strings("ab,é", longest=3), random_strings("ab,,é", longest=11)
    assert twin("find_in_set", items, lists) == sparks("find_in_set(c0, c1)", items, lists)


def test_numbers_on_every_route(route):
    codes = pa.array([2**53 + 65, -1, 256, None])
    if isinstance(route, routes.Queries):
        assert route.together([("chr", [codes], {})]) == [[b"A", b"", b"\0", None]]
    else:
        assert route("chr", codes) == [b"A", b"", b"\0", None]
    found = route("atan2", pa.array([math.nan, None, 0.0]), pa.array([1.0, 1.0, -1.0]))
    assert repr(found) == repr([math.nan, None, math.pi]) or getattr(route, "cudf", None)


def test_atan2_to_the_last_bit(twin, sparks):
    rng = random.Random(0)
    odd = [0.0, -0.0, 1.0, -1.0, math.inf, -math.inf, math.nan, 5e-324, 1e308, 2.0**60, -(2.0**-61)]
    points = list(itertools.product(odd, repeat=2))
    points += [(rng.uniform(-9, 9), rng.uniform(-9, 9)) for _ in range(20_000)]
    points += [
        (rng.uniform(-1, 1) * 2.0 ** rng.randint(-70, 70), rng.uniform(-2, 2)) for _ in range(9000)
    ]
    points += [struct.unpack("2d", rng.randbytes(16)) for _ in range(2000)]
    y, x = map(pa.array, zip(*points, strict=True))
    assert list(map(repr, twin("atan2", y, x))) == list(map(repr, sparks("atan2(c0, c1)", y, x)))


def test_integers_and_constants_are_taken_for_numbers(queries):
    table = queries.table(pa.array([65], pa.int8()))
    assert queries.collect(table, T.chr("c0")) == [b"A"]
    assert queries.collect(table, T.atan2("c0", 65)) == [math.pi / 4]
    with pytest.raises(Exception, match="chr: code must be BIGINT, got DOUBLE"):
        table.select(T.chr(table["c0"] / 2))


@pytest.mark.parametrize(
    ("kernel", "degree"),
    [
        *((name, None) for name in ("cosine_similarity", "inner_product", "l2_distance")),
        *itertools.product(("norm", "normalize"), ("inf", "1", "2")),
    ],
)
def test_sparks_vector_functions_to_the_last_bit(kernels, sparks, spark, kernel, degree):
    if spark.version < "4.2":
        pytest.skip("Spark has them from 4.2")
    rng, odd = random.Random(0), [None, math.nan, math.inf, 3e19, 1e-30, 0.0]

    def vector(size):
        scale = rng.choice([1, 1, 1, 0, 1e-21])
        return [
            rng.choice(odd) if rng.random() < 0.005 else rng.gauss(0, 1) * scale
            for _ in range(size)
        ]

    floats = pa.list_(pa.float32())
    columns = [
        pa.array([*map(vector, [*range(40)] * 9), None], floats) for _ in range(1 if degree else 2)
    ]
    options = [["inf", "1", "2"].index(degree)] if degree else []
    expected = sparks(f"vector_{kernel}(c0, {f'float({degree!r})' if degree else 'c1'})", *columns)
    assert repr(kernels(f"vector_{kernel}", *columns, options=options)) == repr(expected)


def test_the_kernel_for_sparks_levenshtein_leaves_the_hard_rows(kernels):
    left = -(2**31)
    a = strings([b"kitten", b"123456\xe2\x82", b"12345\xe2\x82", b"a" * 70_000, b"1234567\xf0"])
    b = strings([b"sitting", b"x", b"\xe2\x82", b"b" * 70_000, None])
    assert kernels("spark_levenshtein", a, b, options=[-1]) == [3, left, 5, left, None]
    assert kernels("spark_levenshtein", a, b, options=[3]) == [3, left, -1, left, None]
