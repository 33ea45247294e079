"""Each convention against the peer that it is named for."""

import numpy as np
import pandas as pd
import pytest

from support.inputs import real_file
from twinudf.metrics import evaluate, per_group, xgboost_metric

pytestmark = pytest.mark.rapids_udf_example_native
close = lambda values: pytest.approx(values, abs=1e-6)  # noqa: E731
GROUPS, SIZE = 60, 15


def sample(*, ties, grades):
    """Groups of one size in order, some with nothing relevant."""
    rng = np.random.default_rng(grades)
    group = np.repeat(np.arange(GROUPS), SIZE)
    label = (rng.random(len(group)) < 0.15) * rng.integers(1, grades + 1, len(group))
    score = (label + rng.normal(size=len(group))).astype(np.float32)
    weights = {"row_weight": rng.random(len(group)), "group_weight": rng.random(GROUPS)[group]}
    return {"group": group, "label": label, "score": score.round() if ties else score, **weights}


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_scikit_learn(in_memory, ties, weighted):
    peer = pytest.importorskip("sklearn.metrics")
    data = sample(ties=ties, grades=3)

    def ours(weight, *metrics, **group):
        options = {"weight": weight if weighted else None, "convention": "sklearn"}
        return list(evaluate(in_memory(data), metrics=metrics, **options, **group).values())

    weights = {"sample_weight": data["row_weight"] if weighted else None}
    flat = data["label"] > 0, data["score"]
    areas = [peer.roc_auc_score(*flat, **weights), peer.average_precision_score(*flat, **weights)]
    assert ours("row_weight", "auc", "aucpr") == close(areas)

    weights = data["group_weight"][::SIZE] if weighted else np.ones(GROUPS)
    labels, scores = (data[name].reshape(GROUPS, SIZE) for name in ("label", "score"))
    ndcgs = [peer.ndcg_score(labels, scores, k=k, sample_weight=weights) for k in (None, 4)]
    mixed = labels.any(1)
    aucs = list(map(peer.roc_auc_score, labels[mixed] > 0, scores[mixed]))
    expected = [*ndcgs, np.average(aucs, weights=weights[mixed])]
    assert ours("group_weight", "ndcg", "ndcg@4", "auc", group="group") == close(expected)


@pytest.mark.parametrize("group", [None, "group"])
@pytest.mark.parametrize("classes", [(-1, 1), (1, 2), (-1, 0)])
def test_scikit_learns_classes(anywhere, classes, group):
    peer = pytest.importorskip("sklearn.metrics")
    data = sample(ties=False, grades=1)
    data |= {"label": np.take(classes, data["label"]), "group": data["group"] % 2}
    parts = [data["group"] == id_ for id_ in (0, 1)] if group else [slice(None)]
    peers = {"auc": peer.roc_auc_score}
    if classes == (-1, 1):
        peers |= dict.fromkeys(("aucpr", "map"), peer.average_precision_score)
    expected = {
        name: np.mean([theirs(data["label"][part], data["score"][part]) for part in parts])
        for name, theirs in peers.items()
    }
    found = evaluate(anywhere(data), group=group, metrics=peers, convention="sklearn")
    assert found == close(expected)


@pytest.mark.parametrize("group", [None, "query"])
@pytest.mark.parametrize(
    ("labels", "expected"),
    [  # from pytrec_eval 0.5.11
        ([-2, 0, 1], {"map": 1 / 3, "ndcg": 0.5, "mrr": 1 / 3, "precision@5": 0.2}),
        ([-1, 2, -2, 1, 0], {"map": 0.5, "ndcg": 0.6433224, "mrr": 0.5, "precision@5": 0.4}),
        ([-1, -1], {"map": 0, "ndcg": 0, "mrr": 0, "precision@5": 0}),
    ],
)
def test_trecs_negative_judgments(anywhere, labels, expected, group):
    table = {"query": ["q"] * len(labels), "score": -np.arange(len(labels)), "label": labels}
    found = evaluate(anywhere(table), group=group, metrics=expected, convention="trec")
    assert found == close(expected)


def xgboosts(data, metric, grouped, weight=None):
    xgboost = pytest.importorskip("xgboost")
    matrix = xgboost.DMatrix(np.zeros((GROUPS * SIZE, 1)), data["label"], base_margin=data["score"])
    if grouped:
        matrix.set_group([SIZE] * GROUPS)
    if weight:
        matrix.set_weight(data[weight][:: SIZE if grouped else 1])
    booster = xgboost.train({"eval_metric": metric}, matrix, 0)
    return float(booster.eval(matrix).rpartition(":")[2])


@pytest.mark.parametrize(
    ("metric", "grouped", "weight"),
    [
        *((name, True, None) for name in ("ndcg@5", "ndcg@5-", "map@2", "map@5-", "aucpr")),
        *((name, True, "group_weight") for name in ("ndcg@5-", "pre@3", "pre@20")),
        *((name, False, weight) for name in ("auc", "aucpr") for weight in (None, "row_weight")),
    ],
)
def test_xgboost(in_memory, metric, grouped, weight):
    data = sample(ties=not grouped, grades=3 if "ndcg" in metric else 1)
    options = {"group": "group" if grouped else None, "weight": weight, "metrics": metric}
    expected = close({metric: xgboosts(data, metric, grouped, weight)})
    assert evaluate(in_memory(data), **options, convention="xgboost") == expected
    if metric.endswith("-") or metric.startswith("auc"):
        assert evaluate(in_memory(data), **options) == expected


@pytest.mark.parametrize(("group", "weight"), [(None, None), (None, "row_weight"), ("one", None)])
def test_a_fractional_label_is_a_share_of_a_positive(anywhere, group, weight):
    data = sample(ties=True, grades=3)
    data |= {"label": np.take([0.02, 0.4, 0.9, 1], data["label"]), "one": data["group"] * 0}
    expected = {name: xgboosts(data, name, False, weight) for name in ("auc", "aucpr")}
    found = evaluate(anywhere(data), group=group, weight=weight, metrics=expected)
    assert found == close(expected)


def test_random_scores_of_real_clicks(anywhere):
    peer = pytest.importorskip("sklearn.metrics")
    rows = pd.read_parquet(real_file("open-bandit-clicks/impressions.parquet"))
    minutes = pd.to_datetime(rows["timestamp"]).dt.floor("min").factorize()[0]
    scores = np.random.default_rng(0).random(len(rows))
    rows = pd.DataFrame({"minute": minutes, "score": scores, "label": rows["click"]})
    clicked = [group for _, group in rows.groupby("minute") if group["label"].to_numpy().any()]
    expected = np.mean(
        [peer.ndcg_score([g["label"]], [g["score"]], k=10) if len(g) > 1 else 1 for g in clicked]
    )
    assert expected < 0.65
    assert evaluate(anywhere(rows), group="minute", metrics="ndcg@10") == close(
        {"ndcg@10": expected}
    )


@pytest.mark.parametrize(("metric", "grouped"), [("ndcg@5-", True), ("aucpr", False)])
def test_as_xgboosts_custom_metric(metric, grouped):
    xgboost = pytest.importorskip("xgboost")
    data, history = sample(ties=False, grades=1), {}
    matrix = xgboost.DMatrix(data["score"][:, None], data["label"], base_margin=data["score"])
    if grouped:
        matrix.set_group([SIZE] * GROUPS)
    matrix.set_weight(data["group_weight"][::SIZE] if grouped else data["row_weight"])
    settings = {"eval_metric": metric, "objective": "rank:ndcg" if grouped else "binary:logistic"}
    options = {"evals": [(matrix, "train")], "evals_result": history, "verbose_eval": False}
    xgboost.train(settings, matrix, 1, custom_metric=xgboost_metric(metric), **options)
    theirs, ours = (history["train"][name] for name in (metric, f"twin_{metric}"))
    assert ours == pytest.approx(theirs, abs=2e-6)  # XGBoost logs ours to six decimals


def test_the_custom_metric_leaves_out_groups_with_nothing_relevant():
    xgboost = pytest.importorskip("xgboost")
    matrix = xgboost.DMatrix(np.zeros((4, 1)), [0, 1, 0, 0], group=[2, 2])
    scores = np.array([2.0, 1, 2, 1])
    assert xgboost_metric("map")(scores, matrix) == ("twin_map", 0.5)
    assert xgboost_metric("map", convention="xgboost")(scores, matrix) == ("twin_map", 0.75)


def test_sparks_evaluators(in_spark):
    from pyspark.ml.evaluation import BinaryClassificationEvaluator, RankingEvaluator
    from pyspark.sql import functions as F

    df = in_spark(sample(ties=False, grades=1)).withColumn("score", F.col("score").cast("double"))
    ranked = F.sort_array(F.collect_list("score"), asc=False).alias("prediction")
    relevant = F.collect_list(F.when(F.col("label") > 0, F.col("score"))).alias("label")
    lists = df.groupBy("group").agg(ranked, relevant).localCheckpoint()
    theirs = {
        ours: RankingEvaluator(metricName=name, k=int(ours.partition("@")[2] or 1)).evaluate(lists)
        for ours, name in {
            "ndcg@5": "ndcgAtK",
            "map": "meanAveragePrecision",
            "map@2": "meanAveragePrecisionAtK",
            "precision@20": "precisionAtK",
            "recall@3": "recallAtK",
        }.items()
    }
    assert evaluate(df, group="group", metrics=theirs, convention="spark") == close(theirs)

    # Its classes part at 0.5.
    grades = F.array(*map(F.lit, (-1.0, 0.5, 0.6, 1.0)))
    df = df.withColumns(
        {"score": F.round("score", 1), "label": grades[F.col("label") * 2 + F.col("group") % 2]}
    )
    peer = BinaryClassificationEvaluator(
        rawPredictionCol="score", weightCol="row_weight", numBins=0
    )
    theirs = {
        "auc": peer.evaluate(df),
        "aucpr": peer.evaluate(df, {peer.metricName: "areaUnderPR"}),
    }
    for table in (df, {name: np.array(df.select(name).collect())[:, 0] for name in df.columns}):
        found = evaluate(table, weight="row_weight", metrics=theirs, convention="spark")
        assert found == close(theirs)


@pytest.mark.parametrize("collection", ["adhoc", "trec2024"])
def test_nists_own_results(anywhere, collection):
    def read(suffix, *names):
        path = real_file(f"trec-ranking/{collection}.{suffix}")
        return pd.read_csv(path, sep=r"\s+", names=names, dtype={"query": str})

    run = read("run.gz", "query", "q0", "doc", "rank", "score", "tag")
    judgments = read("qrels.gz", "query", "zero", "doc", "label")
    merged = run.merge(judgments, on=["query", "doc"], how="outer")[
        ["query", "doc", "score", "label"]
    ]
    nists = read("expected.txt", "measure", "query", "value")
    pattern = r"^(map|recip_rank|ndcg|(P|recall|success|ndcg_cut|map_cut)_\d+)$"
    nists = nists[nists["measure"].str.fullmatch(pattern)].astype({"value": float})
    spelling = {"recip_rank": "mrr", "^P_": "precision@", "(_cut)?_": "@"}
    spelling["success"] = "hit_rate"
    for theirs, ours in spelling.items():
        nists["measure"] = nists["measure"].str.replace(theirs, ours, regex=True)
    nists = nists.pivot(index="query", columns="measure", values="value")
    assert len(nists.columns) >= 11

    options = {"group": "query", "tie_break": "doc", "convention": "trec", "metrics": nists.columns}
    four_decimals = pytest.approx(nists.loc["all"].to_dict(), abs=5.0001e-5)
    assert evaluate(anywhere(merged), **options) == four_decimals
    assert evaluate(merged, **options) == four_decimals
    each = per_group(merged, **options).set_index("query").dropna()
    assert len(each) == {"adhoc": 3, "trec2024": 31}[collection]
    for query in nists.index.drop("all"):
        assert each.loc[query].to_dict() == pytest.approx(nists.loc[query].to_dict(), abs=5.0001e-5)
