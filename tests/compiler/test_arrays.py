"""NumPy against NumPy itself, and ML vectors against PySpark's own UDFs."""

import random

import numpy as np
import pytest
from pyspark.ml.linalg import SparseVector, Vectors, VectorUDT

from support import programs, twins
from support.beside_python import assert_same_rows, handed_over
from twinudf.compiler import compile_function
from twinudf.compiler.capture import probes
from twinudf.compiler.declared_types import of_ddl
from twinudf.compiler.refusal import NotCompiledError

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

VECTOR = VectorUDT().jsonValue()
ABOVE = """
import numpy as np
W, RATE, LABELS = np.array([0.5, -2.0, 3.0]), np.float64(1.5), ["a", "b", "c"]
CENTRES, BY_NAME = [W, np.array([1.0, 7.5]), None], {"a": W * 2, "": np.array([3.0, 4])}
MEANS = {"a": np.float64(2.5), np.int64(3): np.int64(7)}
def shown(v): return isinstance(v, (np.floating, np.integer, np.bool_)), v.item()
"""
CASES = {
    "scalars": [
        "shown(np.float64(x) * RATE + n), shown(n - np.int64(m) * 2), shown(np.int64(n) / 4)",
        "shown(np.float64(x) // 3), shown(n % np.int64(7)), shown(np.float64(x) ** 2)",
        "shown(np.sqrt(abs(x))), shown(np.floor(x)), shown(np.sign(y)), shown(-np.abs(n))",
        "shown(np.isnan(x)), shown(x < RATE), shown(np.int64(n) != y), np.float64(x) in (1, 2.5)",
        "shown(round(np.float64(x), 2)), shown(np.round(y, -1)), round(np.float64(x % 9))",
        "str(np.float64(x)), f'{np.int64(n):5d} {np.float64(y):.2f} {x > RATE}', '%.1f' % RATE",
        "float(0.0 if f else RATE / 2), math.floor(RATE) + math.sqrt(RATE)",
        "float(MEANS.get(n, 0) + MEANS['a'])",
        "shown(0 < np.float64(x) < 5), bool(0 < n < RATE), bool(0 < n < m < RATE < y)",
        "match np.int64(n):\n    case 1 | 2: return 'few'\nreturn 'many'",
        "shown(np.clip(x, -1, 2.5)), shown(np.maximum(x, y)), isinstance(RATE, float)",
    ],
    "arrays": [
        "(np.array(xs) * 2 - x).tolist(), (np.array(ns, dtype=float) / 4).tolist()",
        "(np.array(xs) + W).tolist(), (xs - W[:1]).tolist(), shown(W[n])",
        "np.array(xs)[n:m].tolist(), np.array(xs)[::-1].tolist(), np.array(xs).shape, len(W)",
        "a = np.array(xs)\nreturn a[(a > 0) & ~np.isinf(a)].tolist()",
        "np.where(np.array(xs) < 1, 0, xs).tolist(), np.zeros(2).tolist()",
        "shown(np.max(xs)), shown(np.argmin(xs)), LABELS[np.argmax(xs)]",
        "np.argsort(xs, kind='stable').tolist(), np.sort(xs).tolist(), np.argsort(W).tolist()",
        "shown(np.sum(xs)), shown(np.array(ns, int).sum()), np.cumsum(xs).tolist()",
        "[float(a * b) for a, b in zip(xs, W)], float(sum(W)), shown((np.array(xs) > 0).any())",
        "shown(np.dot(np.array(ns[:1], int) % 9, [3])), shown(W @ W), shown(np.linalg.norm(W, 1))",
        "shown(np.median(xs + [1.0])), shown(np.percentile(xs + [0.5], n % 101))",
        "[float(v) for v in CENTRES[n % 2]], (CENTRES[m % 2] * 2).tolist(), CENTRES[n % 3] is None",
        "float(BY_NAME['a' if f else ''].sum()), [len(c) for c in CENTRES[:2]]",
        "np.array([n, x, f]).tolist(), np.array((n, 1)).astype(float).tolist()",
    ],
    "changes": [
        "a = np.zeros(3)\nfor v in ns: a[v % 3] += 1\nreturn a.tolist()",
        "a = np.array(W)\na[n] = x\nreturn a.tolist(), W.tolist()",
        "a = W * 1\na[a < 1] = f\nb = a[0]\na[0] = 7\nreturn float(b), float(a[0])",
        "a = np.ones(2, int)\na[f + 0] = m\na *= 0\na[-1] = n\nreturn a.tolist()",
        "a = np.zeros(3)\nfor v in ns:\n    a += W * (v % 5)\nreturn a.tolist()",
        "a = np.zeros(2)\nb = [float(a[0]) for _ in 'ab']\na[0] = x\nreturn [v for v in b]",
    ],
}


@pytest.mark.parametrize("group", CASES)
def test_answers_are_numpys(group, device):
    programs.assert_agree(CASES[group], ABOVE, programs.rows(400, 0), device, 0.2)


def test_sums_are_in_numpys_order(device):
    def described(xs):
        a = np.array(xs)
        sums = [a.sum(), np.mean(xs), a.std(), np.var(a, ddof=1), np.linalg.norm(a, 1)]
        exact = [*sums, np.median(a), *np.percentile(a, [0, 12.5, 90, 100]), np.quantile(a, 0.3)]
        return [float(x) for x in exact], [float(np.dot(a, a[::-1] + a)), float(np.linalg.norm(a))]

    rng = random.Random(0)
    sizes = [*range(2, 20), 127, 128, 129, 136, 255, 256, 257, 1000, 8192]
    rows = [([rng.uniform(0, 9) ** rng.randint(1, 9) for _ in range(n)],) for n in sizes]
    program = twins.compiled(described, ["array<double>"], "a array<double>, b array<double>")
    java = twins.in_java(program, rows)
    assert twins.Kernel(program, device)(rows) == java
    for found, expected in zip(java, twins.in_python(described, rows), strict=True):
        assert found[0] == expected[0]
        assert found[1] == pytest.approx(expected[1], rel=1e-14)  # BLAS has an order of its own


@pytest.mark.parametrize(
    "body",
    [
        "a = np.array(xs); b = a; a += 1; return float(b[0])",
        "a = np.array(xs); b = a[1:]; a[1] = 0; return float(b[0])",
        "a = np.asarray(W); a[0] = 0; return float(a[0])",
        "xs += W; return float(len(xs))",
        "W[0] = xs[0]; return 1.0",
        "return float(np.array(xs, dtype=np.float32)[0])",
        "return float(np.array([xs, xs]).sum())",
    ],
)
def test_what_would_differ_is_not_compiled(body):
    function = programs.defined(f"{ABOVE}def udf(xs): {body}")
    with pytest.raises(NotCompiledError):
        twins.compiled(function, ["array<double>"], "double")


def test_a_digest_tells_arrays_apart():
    arrays = [np.array([1.0]), np.array([2.0]), np.array([1.0]).view(int), np.int64(1), np.int64(2)]
    assert len(set(map(probes.digest, arrays))) == len(arrays)


def test_vectors_are_as_in_pyspark(spark, arrow):
    given = [
        Vectors.dense([1.0, 2.5, 0.0]),
        Vectors.sparse(3, [1], [4.0]),
        Vectors.sparse(3, [0, 2], [-1.0, 0.5]),
        None,
    ]
    rows = [(a, b) for a in given for b in given[:3]]
    df = spark.createDataFrame(rows, ["a", "b"]).coalesce(1)
    weights = np.array([0.5, 2.0, -1.0])

    def measures(a, b):
        if not a:
            return None
        found = [
            a.dot(b),
            a.dot(weights),
            a.norm(1),
            a.squared_distance(b),
            a.numNonzeros(),
            a[-1],
            isinstance(a, SparseVector),
            isinstance(a, SparseVector) and a.indices[0] < 1,
        ]
        return [float(x) for x in [*found, *a, *b.values, np.argmax(b)]]

    def made(a, b):
        if a is None:
            return Vectors.dense(float(b.size**40), 0)  # which Python answers
        if a[0] < 0:
            return SparseVector(5, dict(zip(a.indices, a.values)))  # noqa: B905
        return Vectors.dense(a.toArray() * weights) if a[0] else Vectors.sparse(9, [2], [b[1]])

    def scalars(b):
        found = np.sum(b.toArray()), np.argmax(b), b.norm(1) > 2
        return found if arrow else (found[0].item(), found[1].item(), found[2].item())

    def query(udf):
        return df.select(
            udf(measures, "array<double>")("a", "b"),
            udf(made, VectorUDT())("a", "b"),
            udf(scalars, "x double, n int, f boolean")("b"),
        )

    ours = assert_same_rows(query, arrow, places={("jvm", "cpu")})
    assert handed_over(ours).total() == 3


def test_captured_vectors():
    dense, sparse = Vectors.dense(1, 2, 4), Vectors.sparse(3, [1], [8.0])

    def measures(xs):
        v = Vectors.dense(xs)
        return [float(x) for x in (v.squared_distance(dense), sparse.dot(v), sparse[0], len(dense))]

    program, rows = (
        twins.compiled(measures, ["array<double>"], "array<double>"),
        [([1.0, 3.0, 0.0],)],
    )
    assert twins.in_java(program, rows) == twins.in_python(measures, rows)
    assert probes.digest(dense) != probes.digest(-dense)


def test_a_vector_of_a_column_that_may_be_null():
    program = compile_function(lambda xs: Vectors.dense(xs), [of_ddl("array<double>")], VECTOR)
    assert not program.obstacles
