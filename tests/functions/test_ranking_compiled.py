"""The copy of the ranking metrics that compiled UDFs use, against the same definitions."""

import random

import pytest

from support import rankings, twins
from twinudf import compute

pytestmark = pytest.mark.rapids_udf_example_native
NAMES = (*rankings.BY_RANK, *rankings.AREAS)


def metric(name, convention, scores, labels):
    a, b, convention = [scores], [labels], str(convention)
    if name == "default":
        return compute.ndcg(a, b)[0]
    if name == "ndcg":
        return compute.ndcg(a, b, k=3, convention=convention)[0]
    if name == "average_precision":
        return compute.average_precision(a, b, k=3, convention=convention)[0]
    if name == "precision_at_k":
        return compute.precision_at_k(a, b, k=3, convention=convention)[0]
    if name == "recall_at_k":
        return compute.recall_at_k(a, b, k=3, convention=convention)[0]
    if name == "reciprocal_rank":
        return compute.reciprocal_rank(a, b, k=3, convention=convention)[0]
    if name == "auc":
        return compute.auc(a, b, convention=convention)[0]
    return compute.aucpr(a, b, convention=convention)[0]


def test_every_convention_and_kind_of_label(device):
    rng, rows, refused = random.Random(2), [], []
    for name in NAMES:
        for convention in rankings.CONVENTIONS:
            negative = rankings.takes_negative(name, convention)
            grades = [0.0, 0.0, 0.25, 0.5, 1.0, 2.0, *[-1.0] * negative]
            for size in rng.choices(range(1, 6), k=30):
                scores = rng.choices([1.0, 2.0, 3.0, None], k=size)
                rows.append((name, convention, scores, rng.choices(grades, k=size)))
            refused += [(name, convention, [1.0], [-1.0])] * (not negative)
            refused += [(name, convention, [1.0, 2.0], [1.0, None])] * (convention != "trec")
    expected = [rankings.expected(name, *lists, 3, convention) for name, convention, *lists in rows]
    rows.append(("default", "", [2.0, 1.0], [0.0, 0.0]))

    program = twins.compiled(metric, ["string"] * 2 + ["array<double>"] * 2, "double")
    kernel = twins.Kernel(program, device)
    for found in (twins.in_java(program, rows), kernel(rows)):
        assert found == pytest.approx([*expected, None], abs=1e-11)
    assert twins.in_python(metric, refused) == [twins.RAISED] * len(refused)
    for found in (twins.in_java(program, refused), kernel(refused)):
        assert all(isinstance(one, twins.HandedOver) for one in found)
