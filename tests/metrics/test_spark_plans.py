"""Spark's three ways to each group's metrics. `test_evaluate.py` takes the session's own."""

import datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from twinudf.metrics import evaluate, per_group
from twinudf.metrics.request import Request
from twinudf.metrics.spark import blocks, buckets, columns, lists
from twinudf.spark.registration import ensure_registered

pytestmark = pytest.mark.rapids_udf_example_native
METRICS = ["ndcg@3", "map", "hit_rate@2", "hit_rate", "auc"]


@pytest.fixture
def on_cpu(setting):
    setting("spark.rapids.sql.enabled", "false")


def sample(rows):
    rng = np.random.default_rng(0)
    group = rng.zipf(1.6, rows) % 200
    score, label = (
        pa.array(values, mask=rng.random(rows) < 0.1)
        for values in (rng.normal(size=rows).round(), rng.integers(3, size=rows))
    )
    return pa.table({"group": group, "weight": group % 3, "score": score, "label": label})


def as_matrix(rows):
    return np.array([[np.nan if x is None else x for x in row] for row in sorted(rows)])


@pytest.mark.parametrize("way", [blocks, buckets, lists], ids=["blocks", "buckets", "lists"])
def test_each_way_gives_the_answers_of_memory(spark, frame, request, way):
    if way is not lists:
        request.getfixturevalue("on_cpu")
    ensure_registered(spark)
    table = sample(40_000)  # in which the largest group has several blocks in each partition
    wanted = Request.of(METRICS, "trec", {role: role for role in table.column_names})
    found = way.per_group(columns.by_role(frame(table, files=2), wanted), wanted)
    assert ("MapInArrow" in found._jdf.queryExecution().toString()) == (way is buckets)
    found = found.where("NOT (bad OR too_large)").select("group", "weight", *METRICS)
    expected = per_group(table, group="group", weight="weight", metrics=METRICS, convention="trec")
    rows = [tuple(row.values()) for row in expected.to_pylist()]
    np.testing.assert_allclose(as_matrix(found.collect()), as_matrix(rows), rtol=0, atol=1e-12)


@pytest.mark.parametrize("convention", ["twinudf", "trec"])
def test_dropping_the_rows_beyond_the_cutoff_changes_nothing(frame, on_cpu, convention):
    table = sample(4000)
    label = pc.if_else(
        table["group"].to_numpy() % 2 == 0, table["label"], pa.scalar(None, pa.int64())
    )
    # In the odd groups nothing is relevant, and only the rows with the worst scores are judged.
    worst = pc.if_else(pc.less(table["score"], -1), 0, pa.scalar(None, pa.int64()))
    label = pc.coalesce(label, worst)
    table = table.set_column(3, "label", label if convention == "trec" else label.fill_null(0))
    metrics = ["ndcg@3", "map@2", "precision@3", "recall@3", "mrr@3", "hit_rate@1"]
    options = {"group": "group", "metrics": metrics, "convention": convention}
    expected = [tuple(row.values()) for row in per_group(table, **options).to_pylist()]
    found = per_group(frame(table, files=2), **options).collect()
    np.testing.assert_allclose(as_matrix(found), as_matrix(expected), rtol=0, atol=1e-12)


def test_python_takes_only_a_table_with_a_large_group(frame, on_cpu, monkeypatch):
    table, calls, original = sample(300), [], buckets.per_group
    monkeypatch.setattr(buckets, "per_group", lambda *a: calls.append(1) or original(*a))
    df, options = frame(table), {"group": "group", "metrics": "map", "convention": "trec"}
    expected = pytest.approx(evaluate(table, **options), abs=1e-12)
    largest = np.bincount(table["group"]).max().item()
    for limit, python_runs in ((largest, 0), (largest - 1, 2)):
        monkeypatch.setattr(blocks, "LARGEST_GROUP", limit)
        assert evaluate(df, **options) == expected
        assert {"map": per_group(df, **options).selectExpr("mean(map)").first()[0]} == expected
        assert len(calls) == python_runs


def test_many_text_ids(frame, on_cpu):
    number = np.arange(6000)
    table = {"g": (number % 3000).astype(str), "score": number, "label": number % 7 == 0}
    options = {"group": "g", "metrics": "mrr@1", "convention": "spark"}
    assert evaluate(frame(table), **options) == pytest.approx(evaluate(table, **options), abs=1e-12)


def test_ids_of_any_type(frame, on_cpu):
    ids = {
        "wide": [Decimal("1e30"), Decimal(-1)],
        "day": [datetime.date(2024, 2, 29), datetime.date(1970, 1, 1)],
        "bytes": [b"\xff" * 20, b""],
        "flag": [True, False],
    }
    table = {name: [a, b, a, b] for name, (a, b) in ids.items()}
    df = frame(table | {"score": [2, 2, 1, 1], "label": [1, 0, 0, 1]})
    for name, (a, b) in ids.items():
        found = per_group(df, group=name, metrics="mrr").collect()
        assert sorted(map(tuple, found)) == [(b, 0.5), (a, 1)]
