"""Against RapidFuzz and jellyfish, at each size where the kernels change strategy."""

import random
import unicodedata
from functools import cache

import jellyfish
import pyarrow as pa
import pytest
from pyspark.sql import functions as F
from rapidfuzz import distance, fuzz

from support.inputs import real_column, strings
from twinudf import compute
from twinudf import functions as T


def jaccard(a, b, n=2):
    x, y = ({s[i : i + n] for i in range(max(len(s) - n, 0) + 1)} for s in (a, b))
    return len(x & y) / len(x | y)


ORACLES = {
    "levenshtein": distance.Levenshtein.distance,
    "osa_distance": distance.OSA.distance,
    "damerau_levenshtein": distance.DamerauLevenshtein.distance,
    "hamming": distance.Hamming.distance,
    "jaro": distance.Jaro.similarity,
    "jaro_winkler": distance.JaroWinkler.similarity,
    "fuzz_ratio": fuzz.ratio,
    "jaccard": jaccard,
}
each_measure = pytest.mark.parametrize("name", ORACLES)


@cache
def pairs():
    rng = random.Random(0)

    def edited(text, letters):
        text = list(text)
        for _ in range(rng.randint(0, 2 + len(text) // 8)):
            at = rng.randrange(len(text) + 1)
            part = text[at : at + 2]
            text[at : at + 2] = rng.choice([part[::-1], part[1:], [*part, rng.choice(letters)]])
        return "".join(text)

    found = [("", ""), ("中", "a"), ("a", "a"), ("\0", ""), ("a\0", "a"), ("ab" * 9000, "ba")]
    sizes = [*range(9)] * 30 + [20, 31, 32, 33, 63, 64, 65, 97, 128, 129, 300] * 12
    for size in [*sizes, 1023, 1024, 1025, 1060, 1500]:
        for letters in ("ab", "abcdefghij \0", "aéè中😀"):
            a = "".join(rng.choices(letters, k=size))
            other = "".join(rng.choices(letters, k=rng.randint(0, size + 3)))
            found += [(a, edited(a, letters)), (other, a)]
    return [*found, ("abc" * 1300, "acb" * 1250)]


def assert_right(twin, name, given, **options):
    found = twin(name, *map(pa.array, zip(*given, strict=True)), **options)
    expected = [ORACLES[name](a, b, **options) for a, b in given]
    assert not [
        row for row in zip(given, found, expected, strict=True) if abs(row[1] - row[2]) > 1e-12
    ][:1]


@each_measure
def test_generated_pairs(twin, name):
    assert_right(twin, name, pairs())


@each_measure
def test_real_names_and_text(kernels, name):
    left, right = (
        real_column("fuzzy-names/matches.parquet", c).to_pylist() for c in ("title_l", "title_r")
    )
    texts = [
        text[:900] for text in real_column("wikipedia-mars/paragraphs.parquet", "text").to_pylist()
    ]
    given = [*zip(left, right, strict=True), *zip(texts[::9], texts[1::9], strict=False)]
    assert_right(kernels, name, given)


def test_options(twin):
    a, b = pa.array(["kitten", "same", "a" * 300]), pa.array(["sitting", "same", "b" * 300])
    assert twin("levenshtein", a, b, threshold=2) == [-1, 0, -1]
    assert twin("levenshtein", a, b, threshold=3) == [3, 0, -1]
    assert twin("levenshtein", a, b, threshold=0) == [-1, 0, -1]
    for n in (1, 5):
        assert_right(twin, "jaccard", pairs()[::3], n=n)


def test_invalid_utf8_is_split_as_spark_splits_it(twin, queries):
    rng, pieces = random.Random(1), [b"a", b"\x88", b"\xc3", b"\xe4\xb8", b"\xff", "é".encode()]
    a, b = (
        strings([b"".join(rng.choices(pieces, k=n % 40)) + b"end" for n in range(200)])
        for _ in "ab"
    )
    table = queries.table(a, b)
    queries.spark.conf.set("spark.twinudf.replaceBuiltins", "false")
    expected = sorted(table.selectExpr("id", "levenshtein(c0, c1)").collect())
    queries.spark.conf.unset("spark.twinudf.replaceBuiltins")
    assert twin("levenshtein", a, b) == [row[1] for row in expected]


@pytest.mark.parametrize(("name", "size"), [("levenshtein", 2**16), ("damerau_levenshtein", 2**12)])
def test_the_limit_of_size(twin, name, size):
    a, b = pa.array(["x", "a" * size]), pa.array(["y", "b" * size])
    assert twin(name, a, b) == [1, size]
    with pytest.raises(Exception, match=r"multiply to at most 2\^\d+|a row was rejected"):
        twin(name, a, pa.array(["y", "b" * (size + 1)]))


@pytest.mark.rapids_udf_example_native
def test_a_constant_string(queries):
    assert compute.levenshtein(["kitten", None], "sitting") == [3, None]
    with pytest.raises(ValueError, match=r"got 70000 and 70000 bytes.* Row 1 "):
        compute.jaro(["", "a" * 70_000], "b" * 70_000)
    table = queries.table(pa.array(["kitten", None]))
    assert queries.collect(table, T.levenshtein("c0", F.lit("sitting"))) == [3, None]


def test_nysiis(twin):
    rng = random.Random(2)
    pieces = [
        *"aehknswytdqzmv ßéŉ",
        "mac",
        "kn",
        "ph",
        "pf",
        "sch",
        "ev",
        "ee",
        "ie",
        "nd",
        "ay",
        "😀",
    ]
    names = ["".join(rng.choices(pieces, k=n % 7)) for n in range(20_000)]
    names = [name for name in names if not any(map(unicodedata.combining, name.upper()))]
    assert twin("nysiis", pa.array(names)) == [jellyfish.nysiis(name).encode() for name in names]
