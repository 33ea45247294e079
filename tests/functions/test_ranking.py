import math
import random
from functools import cache

import numpy as np
import pyarrow as pa
import pytest
from pyspark.errors import AnalysisException

from support import rankings, routes
from support.rankings import BY_RANK, CONVENTIONS
from twinudf import functions as T

NAMES = (*BY_RANK, "auc", "aucpr")
# Sums of a few terms; Simpson's rule in the oracle is good to about 1e-12.
close = lambda values: pytest.approx(values, abs=1e-11)  # noqa: E731


def lists(rows, kind=None):
    return pa.array(rows, pa.list_(kind or pa.float64()))


@cache
def short_lists(convention, nulls=True, negative=False):
    rng, missing = random.Random(4), [None] * nulls
    scores = [-math.inf, -1.5, -0.0, 0.0, 2.0, 3.0, math.inf, *missing]
    labels = [0, 0, -0.0, 0.25, 0.5, 1, 1, 2.5, 3, *missing * (convention == "trec")]
    labels += [-2, -1] * negative
    sizes = [0, 1, 1, 1, *(rng.randrange(2, 8) for _ in range(60))]
    return tuple([rng.choices(values, k=n) for n in sizes] for values in (scores, labels))


def options_of(name, k, convention):
    return {"convention": convention} | ({"k": k} if name in BY_RANK else {})


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("name", NAMES)
def test_kernels_give_the_mean_over_all_orders(kernels, name, convention):
    for k, kind, nulls in ((None, pa.float64(), True), (1, pa.float32(), True), (3, None, False)):
        scores, labels = short_lists(convention, nulls, rankings.takes_negative(name, convention))
        options = options_of(name, k, convention)
        expected = [
            rankings.expected(name, *row, **options) for row in zip(scores, labels, strict=True)
        ]
        assert kernels(name, lists(scores, kind), lists(labels, kind), **options) == close(expected)


@pytest.mark.smoke
@pytest.mark.parametrize("convention", CONVENTIONS)
def test_spark_gives_the_mean_over_all_orders(queries, convention):
    samples = [short_lists(convention, True, negative) for negative in (False, True)]
    table = queries.table(*(a for s, y in samples for a in (lists(s, pa.float32()), lists(y))))
    cases = [
        (name, options_of(name, k, convention), rankings.takes_negative(name, convention))
        for name in NAMES
        for k in (None, 3)
    ]
    columns = ("c0", "c1"), ("c2", "c3")
    calls = [getattr(T, name)(*columns[which], **options) for name, options, which in cases]
    found = zip(*table.select(calls).collect(), strict=True)
    for (name, options, which), values in zip(cases, found, strict=True):
        scores, labels = samples[which]
        expected = [
            rankings.expected(name, *row, **options) for row in zip(scores, labels, strict=True)
        ]
        assert list(values) == close(expected), (name, options)


@pytest.mark.parametrize("name", ["ndcg", "reciprocal_rank"])
def test_a_list_with_nothing_relevant_is_null_on_every_route(route, name):
    assert route(name, lists([[2, 1], [], [2, 1]]), lists([[0, 0], [], [1, 0]])) == [None, None, 1]


def test_options_nulls_and_integer_labels_on_every_route(route):
    if isinstance(route, routes.Hive | routes.Java | routes.Scala):
        pytest.skip("a call by class name takes no options")
    scores, labels = [[4, 3, None, 1], [1, 2], None], [[0, 2, 1, None], [None, None], [1]]
    kind = pa.float64() if isinstance(route, routes.Kernels) else pa.int32()
    found = route("ndcg", lists(scores), lists(labels, kind), k=2, convention="trec")
    assert found == close([2 / math.log2(3) / (2 + 1 / math.log2(3)), None, None])


@pytest.mark.parametrize(
    ("scores", "labels"),
    [([1], [1, 0]), ([math.nan], [1]), ([1], [-1]), ([1], [None]), ([1], [901])],
)
def test_bad_lists_fail(kernels, queries, scores, labels):
    for route in (kernels, queries):
        with pytest.raises(Exception, match=r"a row was rejected|ndcg: .* must"):
            route("ndcg", lists([[1], scores]), lists([[1], labels]))


@pytest.mark.parametrize(
    ("name", "convention"), [("auc", "xgboost"), ("ndcg", "sklearn"), ("recall_at_k", "spark")]
)
def test_a_negative_label_fails_where_the_peer_takes_none(twin, name, convention):
    with pytest.raises(Exception, match=rf"a row was rejected|{name}: .* must"):
        twin(name, lists([[2, 1]]), lists([[1, -1]]), convention=convention)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("ndcg(c0, c0, 0)", "k must be a positive whole number, got 0"),
        ("ndcg(c0, c0, id)", "k must be a positive whole number, got a column"),
        (
            "aucpr(c0, c0, 'nist')",
            "convention must be one of twinudf, xgboost, sklearn, trec, spark",
        ),
        (
            "auc(c0, c0, 'trec', 1)",
            r"takes 2 arguments \(scores, labels\) and options \(convention\)",
        ),
        ("auc(c0, array('a'))", "labels must be ARRAY<DOUBLE>, got ARRAY<STRING>"),
    ],
)
def test_mistakes_fail_in_planning(queries, call, message):
    with pytest.raises(AnalysisException, match=message):
        queries.table(lists([[1]])).selectExpr(call)


@cache
def long_lists():
    """On both sides of the sizes at which each device starts to sort, with ties of every size."""
    rng, scores, labels = np.random.default_rng(6), [], []
    for size in (33, 200, 1024, 1025, 8192, 8193, 30_000):
        for distinct, share in ((1, 0.001), (1, 0.3), (7, 0.01), (size // 20, 0.3), (10**6, 0.3)):
            scores.append((rng.integers(distinct, size=size) - distinct // 2).astype(object))
            scores[-1][rng.random(size) < 0.02] = None
            labels.append((rng.random(size) < share) * rng.integers(1, 4, size))
            labels[-1][0] = 1
    return [row.tolist() for row in scores], [row.tolist() for row in labels]


@pytest.mark.parametrize("name", NAMES)
def test_long_lists_equal_the_plain_sums_in_java(kernels, queries, setting, name):
    setting("spark.rapids.sql.enabled", "false")
    cases = [options_of(name, k, c) for k, c in ((None, "twinudf"), (10, "trec"), (700, "spark"))]
    table = queries.table(*map(lists, long_lists()))
    found = table.select([getattr(T, name)("c0", "c1", **options) for options in cases]).collect()
    for options, plain in zip(cases, zip(*found, strict=True), strict=True):
        for kind in (pa.float32(), pa.float64()):
            columns = [lists(side, kind) for side in long_lists()]
            assert kernels(name, *columns, **options) == pytest.approx(plain, abs=1e-12)


@pytest.mark.parametrize(
    ("name", "convention", "grades"),
    [
        *((name, "twinudf", (0.1, 0.7, 1, 2)) for name in rankings.AREAS),
        *((name, "spark", (-1, 0.5, 0.75, 1)) for name in rankings.AREAS),
        ("auc", "sklearn", (1, 2, 2, 2)),
        ("auc", "sklearn", (-1, -1, 0, -0.0)),
        ("auc", "sklearn", (-1, 0, 1, 2)),
        ("ndcg", "trec", (-2, -1, 1, 3)),
    ],
)
def test_long_lists_of_each_peers_labels(kernels, queries, setting, name, convention, grades):
    setting("spark.rapids.sql.enabled", "false")
    scores, labels = long_lists()
    labels = [np.take(np.float32(grades), row).tolist() for row in labels]
    table = queries.table(lists(scores), lists(labels))
    plain = table.select(getattr(T, name)("c0", "c1", convention=convention)).collect()
    for kind in (pa.float32(), pa.float64()):
        found = kernels(name, lists(scores, kind), lists(labels, kind), convention=convention)
        assert found == pytest.approx([value for (value,) in plain], abs=1e-12)


def test_long_lists_are_checked_too(kernels):
    good = [1.0] * 9000
    with pytest.raises(Exception, match="a row was rejected"):
        kernels("auc", lists([good, [*good, math.nan]]), lists([good, [*good, 0]]))
    assert kernels("ndcg", lists([good]), lists([[None] * 9000]), convention="trec") == [None]
