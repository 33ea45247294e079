"""Hit rate and coverage, against their definitions in every order of the ties."""

import itertools
import math
from statistics import fmean

import numpy as np
import pandas as pd
import pytest

from twinudf import metrics as M
from twinudf.metrics import evaluate, per_group

pytestmark = pytest.mark.rapids_udf_example_native
same = lambda values: pytest.approx(values, abs=1e-12, rel=0)  # noqa: E731
CUTOFFS = {"@1": 1, "@2": 2, "@4": 4, "": None}


def sample(groups, size):
    """Shuffled rows with ties, repeated items, infinite scores and rows that were not retrieved."""
    rng = np.random.default_rng(groups)
    scores = [None, -math.inf, -0.0, 0.0, 1.0, 1.0]
    rows = [
        (f"u{g}", scores[rng.integers(6)], int(rng.random() < 0.3), f"i{rng.integers(7)}")
        for g in range(groups)
        for _ in range(size)
    ]
    return [rows[i] for i in rng.permutation(len(rows))]


def columns(rows):
    return dict(
        zip(["user", "score", "label", "item"], map(list, zip(*rows, strict=True)), strict=True)
    )


def orders(rows, user):
    scored = [row for row in rows if row[0] == user and row[1] is not None]
    every = itertools.permutations(scored)
    return [order for order in every if all(a[1] >= b[1] for a, b in itertools.pairwise(order))]


def test_hit_rate(anywhere):
    rows = sample(40, 6)
    table, users = anywhere(columns(rows)), {row[0] for row in rows}
    with_relevant = {row[0] for row in rows if row[2]}
    assert with_relevant < users
    every = {user: orders(rows, user) for user in users}
    for convention, counted in (("twinudf", with_relevant), ("sklearn", users)):
        expected = {
            f"hit_rate{name}": fmean(
                fmean(any(row[2] for row in order[:k]) for order in every[user]) for user in counted
            )
            for name, k in CUTOFFS.items()
        }
        found = evaluate(table, group="user", metrics=expected, convention=convention)
        assert found == same(expected)


def test_coverage(anywhere):
    rows = sample(3, 6)
    every = list(itertools.product(*(orders(rows, f"u{g}") for g in range(3))))
    assert len(every) > 20
    expected = {
        f"coverage{name}": fmean(len({r[3] for order in each for r in order[:k]}) for each in every)
        for name, k in CUTOFFS.items()
    }
    table = anywhere({name: x for name, x in columns(rows).items() if name != "label"})
    found = evaluate(table, group="user", item="item", catalogue_size=20, metrics=expected)
    assert found == same({name: count / 20 for name, count in expected.items()})


def test_against_pandas_with_a_tie_break(anywhere):
    rng = np.random.default_rng(0)
    ids = {"user": rng.integers(50, size=3000), "item": rng.zipf(1.5, 3000), "at": np.arange(3000)}
    frame = pd.DataFrame({**ids, "score": rng.integers(9, size=3000), "label": ids["item"] == 3})
    top = frame.sort_values(["score", "at"], ascending=False).groupby("user").head(5)
    expected = {
        "coverage@5": top["item"].nunique() / frame["item"].nunique(),
        "hit_rate@5": top.groupby("user")["label"].any().mean(),
    }
    options = {"group": "user", "item": "item", "tie_break": "at", "convention": "spark"}
    assert evaluate(anywhere(frame), metrics=expected, **options) == same(expected)


def test_one_list_in_one_large_tie(in_memory):
    rows = np.arange(100_000)
    table = in_memory({"score": rows * 0, "label": rows < 3000, "item": rows % 500})
    expected = {
        name: 1 - math.comb(len(rows) - count, 10) / math.comb(len(rows), 10)
        for name, count in (("hit_rate@10", 3000), ("coverage@10", 200))
    }
    assert evaluate(table, item="item", metrics=expected) == same(expected)


def test_a_saved_evaluator_of_coverage(in_spark, tmp_path):
    options = {"scoreCol": "score", "itemCol": "item", "catalogueSize": 8}
    M.MetricEvaluator(metricName="coverage@2", **options).save(str(tmp_path / "saved"))
    table = in_spark({"score": [3, 2, 1], "item": [5, 6, 7]})
    assert M.MetricEvaluator.load(str(tmp_path / "saved")).evaluate(table) == 0.25


def test_mistakes(anywhere):
    table = anywhere({"score": [1, 2, 3], "item": [1, 2, 3], "some": ["a", None, None]})
    with pytest.raises(ValueError, match="coverage needs item="):
        evaluate(table, metrics="coverage@1")
    with pytest.raises(ValueError, match="Use evaluate"):
        per_group(table, group="item", metrics="coverage@1")
    with pytest.raises(ValueError, match="catalogue_size must be positive"):
        evaluate(table, item="item", catalogue_size=0, metrics="coverage@1")
    with pytest.raises(ValueError, match=r"catalogue_size is 2, and .* has 3 distinct"):
        evaluate(table, item="item", catalogue_size=2, metrics="coverage@1")
    with pytest.raises(ValueError, match="item column 'some' has 2 rows with NULL"):
        evaluate(table, item="some", metrics="coverage@1")
