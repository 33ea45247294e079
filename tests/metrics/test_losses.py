"""logloss and rmse, against scikit-learn, XGBoost and Spark ML."""

import math

import numpy as np
import pytest

from twinudf import metrics as M
from twinudf.metrics import evaluate, per_group

pytestmark = pytest.mark.rapids_udf_example_native
LOSSES = ["logloss", "rmse"]
same = lambda values: pytest.approx(values, abs=1e-12, rel=0)  # noqa: E731


def sample(*, certain):
    """With `certain`, some rows are certain and right, and some are certain and wrong."""
    rng = np.random.default_rng(0)
    score, group = rng.random(400), rng.integers(5, size=400)
    label = (rng.random(400) < score).astype(int)
    if certain:
        score[:4], label[:4] = [0, 1, 0, 1], [0, 1, 1, 0]
    return {"score": score, "label": label, "g": group, "w": rng.random(400), "gw": group + 0.5}


def scikit_learns(data, rows=slice(None), weight=None):
    peer = pytest.importorskip("sklearn.metrics")
    pair, weights = (data["label"][rows], data["score"][rows]), weight and data[weight]
    return {
        "logloss": peer.log_loss(*pair, sample_weight=weights),
        "rmse": peer.root_mean_squared_error(*pair, sample_weight=weights),
    }


def test_scikit_learn(anywhere):
    data = sample(certain=True)
    table, options = anywhere(data), {"metrics": LOSSES, "convention": "sklearn"}
    assert evaluate(table, **options) == same(scikit_learns(data))
    assert evaluate(table, group="g", weight="w", **options) == same(
        scikit_learns(data, weight="w")
    )

    options["metrics"] = ["rmse", "auc", "logloss"]
    each = per_group(table, group="g", weight="gw", **options)
    each = each.toPandas() if hasattr(each, "toPandas") else each.to_pandas()
    assert list(each.columns) == ["g", "gw", "rmse", "auc", "logloss"]
    assert sorted(each["gw"]) == [0.5, 1.5, 2.5, 3.5, 4.5]
    for id_, row in each.set_index("g").iterrows():
        assert row[LOSSES].to_dict() == same(scikit_learns(data, data["g"] == id_))


@pytest.mark.parametrize("metric", LOSSES)
def test_xgboost(in_memory, metric):
    xgboost = pytest.importorskip("xgboost")
    data = sample(certain=True)
    data |= {"score": data["score"].astype(np.float32), "label": data["label"] * 0.75}
    options = {"base_margin": data["score"], "weight": data["w"]}
    matrix = xgboost.DMatrix(np.zeros((400, 1)), data["label"], **options)
    theirs = float(xgboost.train({"eval_metric": metric}, matrix, 0).eval(matrix).split(":")[1])
    assert evaluate(in_memory(data), weight="w", metrics=metric)[metric] == pytest.approx(theirs)
    assert M.xgboost_metric(metric)(data["score"], matrix)[1] == pytest.approx(theirs)


def test_sparks_evaluators(spark):
    from pyspark.ml.evaluation import MulticlassClassificationEvaluator, RegressionEvaluator
    from pyspark.ml.linalg import Vectors

    columns = (sample(certain=True)[name].tolist() for name in ("score", "label", "w"))
    rows = [
        (Vectors.dense(1 - p, p), p * 3 - 1, float(y), w) for p, y, w in zip(*columns, strict=True)
    ]
    df = spark.createDataFrame(rows, ["probability", "prediction", "label", "w"]).localCheckpoint()
    peers = {
        "logloss": MulticlassClassificationEvaluator(metricName="logLoss", weightCol="w"),
        "rmse": RegressionEvaluator(weightCol="w"),
    }
    for name, peer in peers.items():
        ours = M.MetricEvaluator(metricName=name, weightCol="w", convention="spark")
        assert ours.evaluate(df) == same(peer.evaluate(df))
        assert not ours.isLargerBetter()
    assert ours.setMetricName("auc").isLargerBetter()


def test_bad_rows_are_counted(anywhere):
    table = anywhere({"score": [-0.5, 2, None, math.inf, 0.5], "label": [0, -1, 1, 1, None]})
    with pytest.raises(ValueError, match="sigmoid") as failure:
        evaluate(table, metrics="logloss", convention="trec")
    for phrase in (
        "'score' has 1 row with NULL",
        "'label' has 1 row with NULL",
        "'score' has 3 rows outside 0 to 1",
        "'label' has 1 row outside 0 to 1",
    ):
        assert phrase in str(failure.value)
    with pytest.raises(ValueError, match=r"'score' has 1 row with a value beyond 1e\+38"):
        evaluate(table, metrics="rmse")


def test_large_errors_and_no_weight(anywhere):
    table = anywhere({"score": [3e30, -3e30], "label": [-1e30, 1e30], "w": [0, 0]})
    assert evaluate(table, metrics="rmse") == pytest.approx({"rmse": 4e30})
    with pytest.warns(UserWarning, match="rmse: NaN"):
        assert math.isnan(evaluate(table, weight="w", metrics="rmse")["rmse"])
