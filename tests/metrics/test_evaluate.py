import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from support import rankings
from twinudf import metrics as M
from twinudf.metrics import evaluate, per_group

pytestmark = pytest.mark.rapids_udf_example_native
ALL = ["ndcg", "ndcg@3", "map", "precision@3", "recall@3", "mrr", "auc", "aucpr"]
same = lambda values: pytest.approx(values, abs=1e-12, rel=0)  # noqa: E731
SMALL = {
    "q": ["b", "a", "b", "a", "c", "b"],
    "score": [0.5, 0.9, 0.5, 0.1, 0.3, None],
    "label": [1, 0, 0, 1, 0, 1],
    "doc": ["x", "x", "y", "y", None, "z"],
}


def tied(rows, seed=0):
    """Shuffled rows in groups of every size, with many ties and some rows not retrieved."""
    rng = np.random.default_rng(seed)
    group = rng.zipf(1.3, rows) % 500
    score = pa.array(rng.normal(size=rows).round(2), mask=rng.random(rows) < 0.02)
    label = rng.integers(4, size=rows) * (rng.random(rows) < 0.3)
    return pa.table(
        {
            "group": [f"q{id_}" for id_ in group],
            "score": score,
            "label": label,
            "doc": rng.integers(3, size=rows),
            "row_weight": rng.integers(3, size=rows) * 0.1,
            "group_weight": group % 7 * 0.1,
        }
    )


def rows_of(table):
    if hasattr(table, "collect"):
        return sorted(map(tuple, table.collect()))
    table = table.to_arrow() if hasattr(table, "to_arrow") else table
    return [tuple(row.values()) for row in table.to_pylist()]


@pytest.mark.smoke
def test_known_answers(anywhere):
    table = anywhere(SMALL)
    found = per_group(table, group="q", metrics=["mrr", "recall", "auc"])
    assert rows_of(found) == [("a", 0.5, 1, 0), ("b", 0.75, 0.5, 0.25), ("c", None, None, None)]
    found = evaluate(table, group="q", metrics=["mrr", "auc"], tie_break="doc")
    assert found == same({"mrr": 0.5, "auc": 0})
    lists = SMALL["score"], SMALL["label"]
    expected = {name: rankings.expected(name, *lists) for name in ("aucpr", "ndcg", "auc")}
    assert evaluate(table, metrics=expected) == pytest.approx(expected, abs=1e-11)


def test_groups_with_nothing_relevant_change_no_mean(anywhere):
    table = tied(3000)
    relevant = table.filter(pc.field("label") > 0)["group"]
    fewer = table.filter(pc.field("group").isin(relevant))
    assert len(fewer) < len(table)
    options = {"group": "group", "weight": "group_weight", "metrics": ALL}
    expected = evaluate(fewer, **options, convention="xgboost")
    assert evaluate(anywhere(table), **options) == same(expected)


def test_each_container_gives_its_own_kind():
    columns = {"g": [7, 3, 7, 3], "score": [2, 1, 1, 2], "label": [True, True, False, False]}
    arrays = {name: np.array(values) for name, values in columns.items()}
    found = per_group(arrays, group="g", metrics="mrr")
    assert {name: values.tolist() for name, values in found.items()} == {
        "g": [3, 7],
        "mrr": [0.5, 1],
    }
    frame = pd.DataFrame(columns, [9, 8, 7, 6]).astype({"g": "category", "score": "Float32"})
    expected = pd.DataFrame({"g": [3, 7], "mrr": [0.5, 1]})
    pd.testing.assert_frame_equal(per_group(frame, group="g", metrics="mrr"), expected)
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame(columns).cast({"g": pl.String})
    assert per_group(frame, group="g", metrics="mrr").rows() == [("3", 0.5), ("7", 1)]


@pytest.mark.gpu
def test_cupy_arrays():
    import cupy

    table = tied(50_000).drop_null()
    host = {name: table[name].to_numpy() for name in table.column_names[1:]}
    host["group"] = table["group"].combine_chunks().dictionary_encode().indices.to_numpy()
    for order in (np.arange(len(table)), np.argsort(host["group"]), np.argsort(-host["group"])):
        gpu = {name: cupy.asarray(values[order]) for name, values in host.items()}
        for options in OPTIONS:
            assert evaluate(gpu, **options) == same(evaluate(host, **options))
    found, expected = (per_group(side, group="group", metrics="auc") for side in (gpu, host))
    for name, values in expected.items():
        np.testing.assert_allclose(found[name].get(), values, rtol=0, atol=1e-12)


OPTIONS = [
    {"metrics": ALL, "group": "group", "weight": "group_weight"},
    {"metrics": ALL, "group": "group", "tie_break": "doc", "convention": "trec"},
    {"metrics": ["auc", "aucpr"], "weight": "row_weight"},
    {"metrics": ["auc", "aucpr", "map"], "tie_break": "doc", "convention": "spark"},
]


@pytest.mark.parametrize("options", OPTIONS)
def test_order_and_threads_change_nothing(in_memory, options):
    table = tied(300_000)
    expected = evaluate(table, **options, threads=1)
    assert evaluate(in_memory(table), **options, threads=3) == same(expected)
    ordered = table.sort_by([("group", "descending"), ("label", "ascending")])
    assert evaluate(in_memory(ordered), **options, threads=2) == same(expected)


@pytest.mark.parametrize("options", OPTIONS)
def test_partitions_change_nothing(in_spark, setting, options):
    table = tied(20_000)
    df, expected = in_spark(table), evaluate(table, **options)
    assert evaluate(df, **options) == same(expected)
    setting("spark.sql.shuffle.partitions", "5")
    setting("spark.sql.adaptive.coalescePartitions.enabled", "false")
    assert evaluate(df.repartition(3), **options) == same(expected)


@pytest.mark.parametrize("weight", [None, "row_weight"])
def test_shares_of_a_positive_in_any_order(anywhere, weight):
    table = tied(300_000)
    table = table.append_column("share", [table["label"].to_numpy() * 0.37])
    options = {"label": "share", "weight": weight, "metrics": ["auc", "aucpr"]}
    expected = evaluate(table, **options, threads=1)
    assert evaluate(anywhere(table.sort_by("share")), **options, threads=3) == same(expected)
    if not weight:
        one = table.append_column("one", [np.zeros(len(table), int)]).sort_by("share")
        assert evaluate(anywhere(one), group="one", **options) == same(expected)


def test_a_weight_is_a_repeat(in_memory):
    table = tied(2000)
    counts = np.random.default_rng(0).integers(3, size=len(table))
    weighted, repeats = (
        table.append_column("w", [counts]),
        table.take(np.repeat(np.arange(2000), counts)),
    )
    for convention in rankings.CONVENTIONS:
        options = {"metrics": ["auc", "aucpr"], "convention": convention}
        expected = evaluate(in_memory(repeats), **options)
        assert evaluate(in_memory(weighted), weight="w", **options) == same(expected)


def test_one_large_group_of_equal_scores(anywhere):
    rows = 400_000
    label, zeros = np.arange(rows) % 4 == 0, np.zeros(rows)
    table = anywhere({"g": zeros.astype(int), "score": zeros, "label": label, "w": zeros + 0.1})
    expected = {"precision@10": 0.25, "ndcg@10": 0.25, "auc": 0.5, "aucpr": 0.25}
    assert evaluate(table, group="g", metrics=expected) == same(expected)
    assert evaluate(table, weight="w", metrics=["auc", "aucpr"]) == same(
        {"auc": 0.5, "aucpr": 0.25}
    )


def test_spark_reads_the_rows_once(spark, in_spark):
    from pyspark.sql import functions as F

    reads = spark.sparkContext.accumulator(0)

    @F.udf("double")
    def counted(score):
        reads.add(1)
        return score

    df = in_spark(SMALL).withColumn("score", counted("score"))
    for options in ({"group": "q", "metrics": ALL}, {"metrics": "auc"}, {"metrics": ALL}):
        reads.value = 0
        evaluate(df, **options)
        assert reads.value == 6, options


@pytest.mark.parametrize("group", [None, "q"])
def test_bad_rows_are_counted(anywhere, group):
    bad = {
        "q": ["a", "a", "b", None],
        "s": [math.nan, math.nan, 1, 1],
        "y": [-1, None, 0, 1],
        "w": [1, 1, -2, 1],
    }
    with pytest.raises(ValueError, match="The score column") as failure:
        evaluate(anywhere(bad), score="s", label="y", weight="w", group=group, metrics="auc")
    for phrase in (
        "score column 's' has 2 rows with NaN",
        "label column 'y' has 1 row with NULL",
        "label column 'y' has 1 row with a negative",
        "weight column 'w' has 1 row with a negative",
        *["group column 'q' has 1 row with NULL"] * bool(group),
    ):
        assert phrase in str(failure.value)


def test_more_bad_rows(anywhere):
    table = anywhere({"g": [1, 1, 1], "score": [1.0, 2, 3], "label": [0, 1, 1000], "w": [1, 2, 2]})
    with pytest.raises(ValueError, match="'label' has 1 row with a value over 900"):
        evaluate(table, group="g", metrics="ndcg")
    for group in ("g", None):
        with pytest.raises(ValueError, match="'w' has 2 rows whose weight is not the least"):
            evaluate(table, group=group, weight="w", metrics="map")
    with pytest.raises(ValueError, match=r"no score column 'scores'\. Did you mean 'score'"):
        per_group(table, score="scores", group="g", metrics="map")
    with pytest.raises(TypeError, match="score column 'q' must hold numbers"):
        evaluate(anywhere(SMALL), score="q", metrics="auc")


def test_odd_but_sound_columns():
    doc = pd.Categorical(["high", "low"], ["low", "high"], ordered=True)
    frame = pd.DataFrame({"score": [1, 1], "label": [1, 0], "doc": doc, "w": 1e-170})
    assert evaluate(frame, tie_break="doc", metrics="mrr") == {"mrr": 1}
    assert evaluate(frame, weight="w", metrics="auc") == same({"auc": 0.5})
    tiny = {"score": [1, 2], "label": [1e-17, 0]}
    assert evaluate(tiny, metrics="ndcg") == same({"ndcg": 1 / math.log2(3)})


def test_nan_in_pandas_is_no_missing_score():
    with pytest.raises(ValueError, match="'score' has 1 row with NaN"):
        evaluate(pd.DataFrame(SMALL), group="q", metrics="ndcg")


@pytest.mark.parametrize(
    "name", ["ndgc", "ndcg@0", "ndcg@x", "auc@3", "mrr-", "rmse@2", "map@1; DROP"]
)
def test_unknown_metrics(name):
    with pytest.raises(ValueError, match="There is no metric"):
        evaluate(SMALL, metrics=[name])


@pytest.mark.parametrize("group", [None, "q"])
def test_one_class_or_no_rows(anywhere, group):
    table = pa.table(SMALL | {"label": [0] * 6})
    with pytest.warns(UserWarning, match="auc, aucpr, ndcg: NaN.*no relevant rows.*one class"):
        found = evaluate(anywhere(table), group=group, metrics=["auc", "aucpr", "ndcg"])
    assert all(map(math.isnan, found.values()))
    with pytest.warns(UserWarning, match="no rows"):
        found = evaluate(anywhere(table[:0]), group=group, metrics=["auc", "ndcg"])
    assert all(map(math.isnan, found.values()))
    assert rows_of(per_group(anywhere(table[:0]), group="q", metrics="mrr")) == []


@pytest.mark.slow
def test_the_evaluator_in_a_saved_cross_validator(spark, tmp_path):
    from pyspark.ml.classification import NaiveBayes
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.ml.linalg import Vectors
    from pyspark.ml.tuning import CrossValidator

    rng = np.random.default_rng(0)
    rows = [(Vectors.dense(rng.random() + i % 2 / 2, rng.random()), i % 2) for i in range(80)]
    df = spark.createDataFrame(rows, ["features", "label"])
    options = {"estimator": NaiveBayes(), "estimatorParamMaps": [{}], "numFolds": 2, "seed": 1}
    ours = CrossValidator(evaluator=M.MetricEvaluator(scoreCol="probability"), **options)
    ours.save(str(tmp_path / "saved"))
    peer = BinaryClassificationEvaluator(rawPredictionCol="probability", numBins=0)
    expected = CrossValidator(evaluator=peer, **options).fit(df).avgMetrics
    assert CrossValidator.load(str(tmp_path / "saved")).fit(df).avgMetrics == same(expected)


@pytest.mark.parametrize("name", ["NaiveBayes", "DecisionTreeClassifier", "LinearSVC"])
def test_the_evaluator_ranks_by_a_classifiers_probability(spark, name):
    from pyspark.ml import classification
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.ml.linalg import Vectors

    peer = pytest.importorskip("sklearn.metrics")
    rng = np.random.default_rng(0)
    rows = [(Vectors.dense(x), int(rng.random() < x[0] / x.sum())) for x in rng.random((200, 2))]
    df = spark.createDataFrame(rows, ["features", "label"]).coalesce(1).localCheckpoint()
    options = {"maxIter": 2} if name == "LinearSVC" else {}
    scored = getattr(classification, name)(**options).fit(df).transform(df)
    column = "rawPrediction" if name == "LinearSVC" else "probability"
    labels, vectors = zip(*scored.select("label", column).collect(), strict=True)
    expected = peer.roc_auc_score(labels, [vector[1] for vector in vectors])
    assert M.MetricEvaluator().evaluate(scored) == same(expected)
    if name == "NaiveBayes":
        sparks = BinaryClassificationEvaluator(numBins=0).evaluate(scored)
        assert sparks < expected - 0.05
        for options in ({"convention": "spark"}, {"scoreCol": "rawPrediction"}):
            assert M.MetricEvaluator(**options).evaluate(scored) == same(sparks)


def test_the_evaluator_tells_apart_probabilities_that_round_to_one(spark):
    from pyspark.ml.linalg import Vectors

    rows = [(Vectors.dense(-m, m), Vectors.dense(0, 1), int(m > 55)) for m in (50, 60)]
    df = spark.createDataFrame(rows, ["rawPrediction", "probability", "label"])
    assert M.MetricEvaluator().evaluate(df) == 1


@pytest.mark.filterwarnings("ignore:auc. NaN")
def test_the_evaluator_gives_a_tuner_no_nan(in_spark):
    with pytest.raises(ValueError, match="auc has no value"):
        M.MetricEvaluator(scoreCol="score").evaluate(in_spark(SMALL | {"label": [0] * 6}))


def test_an_evaluator_saved_by_the_first_release(in_spark, request):
    table = in_spark(SMALL)
    evaluator = M.MetricEvaluator.load(str(request.path.with_name("saved-evaluator")))
    assert evaluator.evaluate(table) == same(1 / 3)


def test_a_saved_evaluator_keeps_its_convention(in_spark, tmp_path):
    columns = {"scoreCol": "score", "groupCol": "q", "tieBreakCol": "doc"}
    M.MetricEvaluator(metricName="mrr", **columns).save(str(tmp_path / "saved"))
    evaluator = M.MetricEvaluator.load(str(tmp_path / "saved"))
    assert evaluator.isSet("convention")  # so that no later default can change it
    assert evaluator.evaluate(in_spark(SMALL)) == same(0.5)
