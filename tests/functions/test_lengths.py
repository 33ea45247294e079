"""dot, l2_distance, norm and normalize, against exact arithmetic."""

import math
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest

from support import routes
from twinudf import compute
from twinudf import functions as T

pytestmark = pytest.mark.rapids_udf_example_native


def length(vector):
    squares = sum(Fraction(x) ** 2 for x in vector)
    return (Decimal(squares.numerator) / squares.denominator).sqrt()


@pytest.mark.parametrize(
    ("kind", "scales", "tolerance"),  # the rounding of the result, or of a few hundred additions
    [(pa.float32(), [1, 1e18, 1e-18], 1e-7), (pa.float64(), [1, 1e200, 1e-200], 1e-14)],
)
def test_against_exact_arithmetic(kernels, queries, kind, scales, tolerance):
    rng = random.Random(0)
    shapes = [(size, scale) for size in [*range(1, 35), 128, 771] for scale in scales]
    a, b = (
        pa.array([[rng.random() * s for _ in range(n)] for n, s in shapes], pa.list_(kind))
        for _ in "ab"
    )
    calls = [
        ("dot", [a[::3], b[::3]], {}),
        ("l2_distance", [a, b], {}),
        ("norm", [a], {}),
        ("normalize", [a], {}),
    ]
    found = [kernels(name, *arrays) for name, arrays, _ in calls]
    assert queries.together(calls) == found

    rows = [
        [(Fraction(x), Fraction(y)) for x, y in zip(*pair, strict=True)]
        for pair in zip(a.to_pylist(), b.to_pylist(), strict=True)
    ]
    expected = [
        [sum(x * y for x, y in row) for row in rows[::3]],
        [length([x - y for x, y in row]) for row in rows],
        norms := [length(vector) for vector in a.to_pylist()],
        [
            Decimal(x) / norm
            for vector, norm in zip(a.to_pylist(), norms, strict=True)
            for x in vector
        ],
    ]
    found[3] = [x for vector in found[3] for x in vector]
    for ours, exact in zip(found, expected, strict=True):
        assert ours == pytest.approx(list(map(float, exact)), rel=tolerance, abs=0)


def test_odd_vectors(route):
    vectors = pa.array([[], [0.0], [1.0, None], [math.inf], [1.5e308] * 4], pa.list_(pa.float64()))
    first = isinstance(route, routes.Java)  # which cannot tell the type of an empty array
    assert route("norm", vectors[first:]) == [0, 0, None, math.inf, math.inf][first:]
    assert repr(route("normalize", vectors)) == repr([[], None, None, [math.nan], [0.5] * 4])


def test_floats_stay_floats_and_a_constant_is_taken(route):
    if not isinstance(route, routes.Functions):
        pytest.skip("other routes have other types")
    table = route.table(pa.array([[3.0, 4.0], None], pa.list_(pa.float32())))
    result = table.select(T.normalize("c0"), T.l2_distance("c0", [0, 0]), T.dot([1, 2], "c0"))
    assert [kind for _, kind in result.dtypes] == ["array<float>", "float", "float"]
    assert list(result.first()) == [pytest.approx([0.6, 0.8]), 5, 11]


def test_unequal_lengths(twin):
    with pytest.raises(Exception, match=twin.unequal_lengths):
        twin("dot", pa.array([[1.0], [1.0]]), pa.array([[1.0], [1.0, 2.0]]))


def test_a_matrix_stays_a_matrix(device):
    library = pytest.importorskip("cupy") if device == "gpu" else np
    unit = compute.normalize(library.array([[3, 4], [0, 0], [0, 2]], np.float32))
    assert unit.dtype == np.float32
    np.testing.assert_allclose(unit.tolist(), [[0.6, 0.8], [np.nan] * 2, [0, 1]], rtol=1e-7)
