"""twinudf.compute on each host container, by both devices."""

import subprocess
import sys
import threading
import time
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from twinudf import BadRowError, compute

pytestmark = pytest.mark.rapids_udf_example_native
URLS, TEXTS = ["a%20b", None, "", "%C3%A9+x+y"], ["a b", None, "", "é x y"]
VECTORS, COSINES = [[3, 4], None, [0, 0], [4, 3]], [1, None, None, pytest.approx(0.96, abs=6e-8)]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()], ids=str)
def test_arrow_strings_keep_their_type(device, kind):
    urls = pa.array(["%"] * 11 + URLS + ["%"], kind)[11:-1]
    assert compute.url_decode(urls, device=device).equals(pa.array(TEXTS, kind))
    chunked = pa.chunked_array([urls[:1], urls[:0], urls[1:2], urls[1:]])
    expected = pa.chunked_array([[*TEXTS[:2], *TEXTS[1:]]], kind)
    assert compute.url_decode(chunked, device=device).equals(expected)
    assert compute.word_count(urls[:0], device=device).equals(pa.array([], pa.int32()))
    assert compute.url_quote(pa.chunked_array([], kind), device=device).type == kind


def test_a_dictionary_fails_only_on_a_value_that_a_row_uses(device):
    def decode(picks, values):
        return compute.url_decode(pa.DictionaryArray.from_arrays(picks, values), device=device)

    assert decode([0, None, 3, 1, 0], URLS).to_pylist() == ["a b", None, "é x y", None, "a b"]
    assert decode([0, 0, None], ["a+b", "%"]).to_pylist() == ["a b", "a b", None]
    with pytest.raises(BadRowError, match="Row 2 "):
        decode([0, 0, 1], ["a+b", "%"])


@pytest.mark.parametrize("element", [pa.float32(), pa.float64()], ids=str)
@pytest.mark.parametrize("make", [pa.list_, pa.large_list, lambda kind: pa.list_(kind, 2)])
def test_arrow_lists(device, make, element):
    vectors = pa.array([[1, None]] * 9 + VECTORS, make(element))[9:]
    doubles = pa.chunked_array([[[3.0, 4.0]], [[3.0, 4.0]] * 3])
    for other, kind in (([3, 4], element), (np.array([3, 4]), element), (doubles, pa.float64())):
        result = compute.cosine_similarity(vectors, other, device=device)
        assert (result.to_pylist(), result.type) == (COSINES, kind)
        assert isinstance(result, pa.Array)
    assert compute.cosine_similarity([1, None], vectors, device=device).null_count == 4


@pytest.mark.parametrize(
    "dtype", [object, "string", pd.ArrowDtype(pa.string()), "category"], ids=str
)
def test_pandas(device, dtype):
    urls = pd.Series(URLS, [7, 5, 3, 1], dtype, "url")
    expected = pd.Series(TEXTS, urls.index, object if dtype == "category" else dtype, "url")
    texts = compute.url_decode(urls, device=device)
    pd.testing.assert_series_equal(texts, expected)
    counts = compute.word_count(texts, device=device)
    assert counts.tolist() == [2, pd.NA, 0, 3]
    counts[7] = 1  # it is writable


def test_pandas_vectors_and_decimals(device):
    vectors = pd.Series([np.float32([3, 4]), None])
    result = compute.cosine_similarity(vectors, [3, 4], device=device)
    pd.testing.assert_series_equal(result, pd.Series([1, None], dtype="float32"))
    prices = pd.Series([Decimal("-1.25"), None])
    assert compute.decimal_fraction(prices, device=device).tolist() == [Decimal("-0.25"), None]


def test_polars(device):
    pl = pytest.importorskip("polars")
    for dtype in (pl.String, pl.Categorical):
        result = compute.url_decode(pl.Series("url", URLS, dtype), device=device)
        assert (result.name, result.dtype, result.to_list()) == ("url", pl.String, TEXTS)
    for dtype in (pl.List(pl.Float32), pl.Array(pl.Float32, 2)):
        vectors = pl.Series(VECTORS, dtype=dtype)
        assert compute.cosine_similarity(vectors, [3, 4], device=device).to_list() == COSINES
    prices = pl.Series([Decimal("1.25")], dtype=pl.Decimal(9, 2))
    assert compute.decimal_fraction(prices, device=device).dtype == prices.dtype


def test_numpy(device):
    matrix = np.float32([[3, 9, 4], [0, 9, 0], [4, 9, 3]])[:, ::2]
    result = compute.cosine_similarity(np.asfortranarray(matrix), matrix[0], device=device)
    np.testing.assert_array_equal(result, np.float32([1, np.nan, 0.96]), strict=True)
    assert np.isnan(
        compute.cosine_similarity(np.ones((2, 0)), np.ones((2, 0)), device=device)
    ).all()
    assert compute.cosine_similarity(np.ones((0, 2)), [1, 2], device=device).shape == (0,)
    assert compute.url_encode(np.array(["a\0 b"]), device=device).tolist() == ["a%00+b"]


def test_lists_and_other_arrow_sources(device):
    class Stream:
        def __arrow_c_stream__(self, requested_schema=None):
            return pa.chunked_array([URLS]).__arrow_c_stream__()

    assert compute.url_decode(Stream(), device=device).to_pylist() == TEXTS
    assert compute.url_decode(URLS, device=device) == TEXTS
    assert compute.word_count([None], device=device) == [None]
    assert compute.word_count([], device=device) == []
    assert compute.cosine_similarity([[], [None]], [[], [1.0]], device=device) == [None, None]


@pytest.mark.parametrize(
    ("name", "arguments", "error", "phrase"),
    [
        ("word_count", [[1]], TypeError, "word_count: text must be STRING, got int64"),
        ("word_count", [[b"a"]], TypeError, "must be STRING, got binary"),
        ("word_count", ["a b"], TypeError, "one argument must be a column"),
        ("word_count", [["a", 1]], TypeError, "text is not a column of one type"),
        ("word_count", [pd.DataFrame({"a": ["b"]})], TypeError, "word_count: text"),
        ("decimal_fraction", [[1.5]], TypeError, "value must be DECIMAL, got double"),
        ("cosine_similarity", [np.ones((2, 2), int), [1, 2]], TypeError, "a must be ARRAY<FLOAT>"),
        ("cosine_similarity", [[1, 2], [1, 2]], TypeError, "one argument must be a column"),
        ("cosine_similarity", [[[1.0]], [[1.0]] * 2], ValueError, "row counts, got 1 and 2"),
        ("cosine_similarity", [np.ones((2, 3)), [1, 2]], BadRowError, "length, got 3 and 2"),
        ("url_decode", [pa.chunked_array([["a"], ["b", "%"]])], BadRowError, "DECODE_URL.* Row 2 "),
    ],
)
def test_mistakes(device, name, arguments, error, phrase):
    with pytest.raises(error, match=phrase):
        getattr(compute, name)(*arguments, device=device)


def test_the_gil_is_released():
    """With switching off, this thread runs before the other one ends only if that one lets go."""
    text, order = pa.array(["é b" * 100] * 100_000), []

    def work():
        order.append("start")
        compute.url_encode(text, device="cpu")
        order.append("end")

    before = sys.getswitchinterval()
    sys.setswitchinterval(60)
    try:
        (thread := threading.Thread(target=work)).start()
        while thread.is_alive():
            order.append("turn")
            time.sleep(0.0001)
    finally:
        sys.setswitchinterval(before)
    assert order[: order.index("end")].count("turn") > 50


def test_importing_starts_nothing():
    program = """
import sys, twinudf, twinudf.testing
assert twinudf.compute.word_count(["a b"]) == [2]
assert not {"pyspark", "cupy", "numba", "cudf"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", program], check=True)
