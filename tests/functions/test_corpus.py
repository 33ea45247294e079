"""Against the Python in docs/corpus.md."""

import random
from functools import cache

import numpy as np
import pyarrow as pa
import pytest

from support.inputs import real_column, strings
from support.oracles import corpus
from twinudf import compute


@cache
def texts():
    rng = random.Random(0)
    pieces = [
        *" \n\t#.-•…a1",
        "  ",
        "...",
        "The",
        "with",
        "withs",
        "OF",
        "é",
        "中",
        "😀",
        "e\u0301",
        "٣",
    ]
    found = [
        "".join(rng.choices(pieces, k=size)) for size in [*range(12)] * 25 + [*range(30, 200, 7)]
    ]
    return [*found, "x" * 500, " " * 70 + "a" + " " * 70 + "b", "the cat of mine " * 20, None]


def assert_right(twin, name, given, **options):
    expected = [getattr(corpus, name)(text, **options) for text in given]
    expected = [value.encode() if isinstance(value, str) else value for value in expected]
    found = twin(name, pa.array(given), **options)
    assert not [row for row in zip(given, found, expected, strict=True) if row[1] != row[2]][:1]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("minhash", {}),
        ("minhash", {"size": 3, "unit": "character", "hashes": 130, "seed": 2**63 - 1}),
        ("minhash", {"size": 1, "hashes": 7}),
        ("simhash", {}),
        ("simhash", {"size": 4, "unit": "character"}),
        ("strip_accents", {}),
        ("gopher_quality", {}),
    ],
)
def test_generated_text(twin, name, options):
    assert_right(twin, name, texts(), **options)


@pytest.mark.parametrize("unit", ["word", "character"])
def test_minhash_of_texts_that_are_cut_into_pieces(kernels, unit):
    rng = random.Random(1)
    words = " ".join(f"{rng.getrandbits(20):x}é" for _ in range(2500))
    long = [words[:size] for size in (3600, 4095, 4096, 4097, 9000, len(words))]
    rare = ["a" * at + " b " + "a" * 5000 for at in range(4090, 4100)]
    sparse = [" " * 9000 + "a b", " " * 5000 + words[:5000], "a" + " " * 9000 + "b c", "a" * 8192]
    assert_right(
        kernels, "minhash", [*long, None, "", *rare, *sparse], size=2, unit=unit, hashes=33
    )


@pytest.mark.parametrize("name", ["minhash", "simhash", "strip_accents", "gopher_quality"])
def test_real_text(kernels, name):
    assert_right(
        kernels, name, real_column("wikipedia-mars/paragraphs.parquet", "text").to_pylist()[::8]
    )


def test_the_accent_of_every_letter(twin):
    codes = [*range(0xD800), *range(0xE000, 0x10000), 0x1D15E]
    assert_right(twin, "strip_accents", ["".join(map(chr, codes[at::64])) for at in range(64)])


def test_bands(twin):
    signatures = [[-1, 0, 2**31 - 1, 5, 5, 5], [1, 2, 3], None]
    column = pa.array([*signatures, [1, None, 3]], pa.list_(pa.int32()))
    assert twin("lsh_bands", column, bands=3) == [
        *(corpus.lsh_bands(s, bands=3) for s in signatures),
        None,
    ]
    with pytest.raises(Exception, match=r"multiple of bands, got 3|a row was rejected"):
        twin("lsh_bands", column, bands=2)


@pytest.mark.rapids_udf_example_native
def test_agreement_estimates_the_jaccard_index():
    words = [f"w{i}" for i in range(400)]
    a, b = compute.minhash([" ".join(words[:300]), " ".join(words[100:])], size=1, hashes=4096)
    assert np.mean(np.equal(a, b)) == pytest.approx(0.5, abs=0.03)  # four standard errors


@pytest.mark.rapids_udf_example_native
def test_the_twins_agree_on_invalid_utf8(queries, kernels):
    rng, pieces = (
        random.Random(1),
        [b"a", b" ", b"\x88", b"\xc3", b"\xed\xa0\x80", b"\xf0\x9f", b"\xa9"],
    )
    column = strings([b"".join(rng.choices(pieces, k=n % 12)) for n in range(300)])
    calls = [
        (name, [column], {}) for name in ("simhash", "strip_accents", "gopher_quality", "nysiis")
    ]
    calls.append(("minhash", [column], {"size": 2, "unit": "character", "hashes": 4}))
    assert queries.together(calls) == [
        kernels(name, column, **options) for name, _, options in calls
    ]
